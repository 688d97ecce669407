// The controls beside the plane: the menu of examples, Open CSV, and the rule's and circuit's fields.
import { dialog, onClick, showDialog, showMessage, showValue } from "lab/controls.js";
import { ask, setup } from "lab/server.js";
import { TO_THE_END, edit, state, withNewDots } from "lab/state.js";
import { button, element, find, findOfKind } from "shared/elements.js";

/** @import { Data, Field, Options, Reply, Run } from "lab/server.js" */

const MOST_BYTES = 250_000;
const TYPING_PAUSE = 500; // milliseconds

const { examples } = setup;
const menu = findOfKind("#example", HTMLSelectElement);
const picker = findOfKind("#file", HTMLInputElement);
const units = findOfKind("#units", HTMLInputElement);
const fields = setup.fields.map(addField);
let shownData = state.data;

/** Bring the controls into line with the state. */
export function showSettings() {
  const dots = JSON.stringify(state.data.dots);
  menu.value = Object.keys(examples).find((name) => JSON.stringify(examples[name].data?.dots) === dots) ?? "";
  if (state.data !== shownData) showMessage("#data-message", "");
  shownData = state.data;
  units.checked = state.units;
  for (const { control, stated } of fields) showValue(control, stated());
}

/**
 * Show a reply's problem or warnings beside the fields that they name, and the formats it chose.
 * @param {Reply & Partial<Run>} reply
 */
export function showFieldMessages({ problem, notes = [], inputFormat, weightFormat }) {
  for (const { name, control } of fields) {
    const own = (problem ? [problem] : notes).filter(({ field }) => field === name);
    showMessage(`#${name}-message`, own.map(({ text }) => text).join(" "), Boolean(problem));
    control.ariaInvalid = String(problem?.field === name);
  }
  find("[name=input_format]").setAttribute("placeholder", `auto ${inputFormat?.name ?? ""}`);
  find("[name=weight_format]").setAttribute("placeholder", `auto ${weightFormat?.name ?? ""}`);
}

/**
 * Change some options, and show the new run as it ends.
 * @param {?Options} options
 */
export function setOptions(options, withUnits = state.units) {
  edit({ options: { ...state.options, ...options }, units: withUnits, ...TO_THE_END });
}

/**
 * Switch the association units on or off.
 * @param {boolean} areOn
 */
export function setUnits(areOn) {
  // Units have inputs and weights of their own, and need more passes than XOR's three.
  const cleared = { input_format: "", weight_format: "", init: "", max_passes: "" };
  setOptions(areOn ? cleared : null, areOn);
}

/**
 * Add an option's field to the page. Return it, with a function that gives the state's text for it.
 * @param {Field} field
 */
function addField({ name, label, group, help, choices, default: usual }) {
  const message = element("p", { class: "message", id: `${name}-message`, role: "status" });
  const attributes = { name, title: help, "aria-describedby": message.id };
  const placeholder = name === "init" ? "zeros, random or 1,-2,3" : usual;
  const control = choices.length
    ? element("select", attributes, ...choices.map((choice) => element("option", {}, choice)))
    : element("input", { ...attributes, placeholder, maxlength: 400, autocomplete: "off", spellcheck: "false" });
  find(`#${group}`).append(element("label", {}, label, control), message);
  const stated = () => state.options[name] || (choices.length ? usual : "");
  const apply = () => control.value === stated() || setOptions({ [name]: control.value });
  let timer = 0;
  control.onchange = apply;
  control.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE);
  };
  return { name, control, stated };
}

/**
 * Take the dots from a CSV file. If it has over two classes, first ask which is the positive one.
 * @type {(file: File, positive?: string) => Promise<void>}
 */
async function open(file, positive) {
  dialog.close();
  if (file.size > MOST_BYTES) {
    return showMessage("#data-message", `${file.name} is over ${MOST_BYTES / 1000} kB. Keep fewer rows.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const contents = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  /** @type {Reply & {data: Data, choose?: string[]}} */
  const { problem, choose, data, notes = [] } = await ask("open", { name: file.name.slice(0, 100), contents, positive });
  if (problem) return showMessage("#data-message", problem.text);
  if (choose) {
    const why = element("p", {}, `One line parts two classes, and ${file.name} has ${choose.length}.`);
    const choices = choose.map((name) => button(name, () => open(file, name)));
    return showDialog("Which class against the rest?", why, ...choices);
  }
  edit(withNewDots(data));
  showMessage("#data-message", notes.map((note) => note.text).join(" "), false);
}

for (const [name, { about }] of Object.entries(examples)) menu.append(element("option", { title: about }, name));
menu.onchange = () => {
  const { data, options } = examples[menu.value];
  edit(data ? { ...withNewDots(data), options } : { tab: "mark1", pictures: menu.value, lessons: [], ink: "" });
};
picker.onchange = () => {
  const [file] = picker.files ?? [];
  picker.value = ""; // so that the same file can be opened again
  if (file) open(file);
};
onClick({ "#open": () => picker.click(), "#units": () => setUnits(units.checked) });
