// The controls beside the plane: the menu of examples, and the rule's and circuit's fields.
import { onClick, showMessage, showValue } from "lab/controls.js";
import { areSame, setup } from "lab/questions.js";
import { edit, state, withNewDots, withNewRun, withPictures } from "lab/state.js";
import { element, find, findOfKind } from "shared/elements.js";

/** @import { Field, Reply, Run } from "lab/questions.js" */

const FORMATS = ["input_format", "weight_format"];
const TYPING_PAUSE = 500; // milliseconds

const { examples } = setup;
const menu = findOfKind("#example", HTMLSelectElement);
const units = findOfKind("#units", HTMLInputElement);
const fields = setup.fields.map(addField);
let shownData = state.data;

/** Bring the controls into line with the state. */
export function showSettings() {
  menu.value = Object.keys(examples).find((name) => areSame(examples[name].data?.dots, state.data.dots)) ?? "";
  if (state.data !== shownData) showMessage("#data-message", "");
  shownData = state.data;
  units.checked = state.units;
  for (const { control, stated } of fields) showValue(control, stated());
}

/**
 * Show a reply's problem or warnings beside the fields that they name, and what it chose for empty ones.
 * @param {Reply & Partial<Run>} reply
 */
export function showFieldMessages({ problem, notes = [], inputFormat, weightFormat, mostPasses }) {
  for (const { name, control } of fields) {
    const own = (problem ? [problem] : notes).filter(({ field }) => field === name);
    showMessage(`#${name}-message`, own.map(({ text }) => text).join(" "), Boolean(problem));
    control.ariaInvalid = String(problem?.field === name);
  }
  const chosen = { input_format: inputFormat?.name, weight_format: weightFormat?.name, max_passes: mostPasses };
  for (const [name, value = ""] of Object.entries(chosen)) find(`[name=${name}]`).setAttribute("placeholder", `auto ${value}`);
}

/**
 * Give an option the text that was typed for it. Typing a format makes both formats the user's own.
 * @type {(name: string, text: string) => void}
 */
function setOption(name, text) {
  const changes = withNewRun();
  edit({ ...changes, options: { ...(FORMATS.includes(name) ? state : changes).options, [name]: text } });
}

/** Switch the association units on or off. The circuit with them has formats and a start of its own. */
export function switchUnits() {
  const changes = withNewRun();
  const { input_format = "", weight_format = "", init = "", ...shared } = changes.options;
  const aside = { ...state.aside, options: { input_format, weight_format, init } };
  edit({ ...changes, units: !state.units, options: { ...shared, ...state.aside.options }, aside });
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
  const apply = () => control.value === stated() || setOption(name, control.value);
  let timer = 0;
  control.onchange = apply;
  control.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE);
  };
  return { name, control, stated };
}

for (const [name, { about }] of Object.entries(examples)) menu.append(element("option", { title: about }, name));
menu.onchange = () => {
  const { data, options } = examples[menu.value];
  edit(data ? { ...withNewDots(data), options } : withPictures(menu.value));
};
onClick({ "#units": switchUnits });
