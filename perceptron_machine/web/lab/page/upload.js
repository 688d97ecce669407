// Open CSV: takes the dots from a file, and lets the user choose its label and its columns.
import { onClick, showMessage } from "lab/controls.js";
import { ask, setup } from "lab/questions.js";
import { edit, withNewDots } from "lab/state.js";
import { element, find, findAll, findOfKind } from "shared/elements.js";

/** @import { Data, Reply } from "lab/questions.js" */
/** @typedef {{number: number, name: string, values: string[], isNumeric: boolean}} Column */

const MOST_BYTES = 250_000;

const picker = findOfKind("#file", HTMLInputElement);
const dialog = findOfKind("#columns-dialog", HTMLDialogElement);
const [label, positive] = ["#label", "#positive"].map((id) => findOfKind(id, HTMLSelectElement));
const readingMenus = findAll("#reading select", HTMLSelectElement);
let upload = { name: "", contents: "" };
let columns = /** @type {Column[]} */ ([]);

/**
 * Have Python read the file as the dialog's menus say.
 * @param {object} choices The label and the columns, if the user has chosen them.
 * @returns {Promise<Reply & {data?: Data, columns?: Column[]}>}
 */
function read(choices = {}) {
  const stated = readingMenus.map(({ name, value }) => [name, JSON.parse(value)]);
  return ask("open", { ...upload, choices: { ...Object.fromEntries(stated), ...choices } });
}

/**
 * Show a file's dots and warnings, or its problem.
 * @param {Awaited<ReturnType<read>>} reply
 */
function take({ data, problem, notes = [] }) {
  if (data) {
    dialog.close();
    edit(withNewDots(data));
  }
  showMessage("#columns-message", problem?.text ?? "");
  showMessage("#data-message", problem?.text ?? notes.map(({ text }) => text).join(" "), Boolean(problem));
}

/**
 * Open a file as the commands would. If that fails, ask for the user's choices.
 * @param {File} file
 */
async function open(file) {
  find("#columns").hidden = true;
  if (file.size > MOST_BYTES) return take({ problem: { text: `${file.name} is over ${MOST_BYTES / 1000} kB. Keep fewer rows.` } });
  const bytes = new Uint8Array(await file.arrayBuffer());
  upload = { name: file.name.slice(0, 100), contents: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
  for (const menu of readingMenus) menu.selectedIndex = 0;
  const reply = await read();
  take(reply);
  if (!reply.columns) return;
  find("#columns").hidden = false;
  listColumns(reply.columns, !reply.data);
  if (!reply.data) dialog.showModal();
}

/**
 * Offer a file's columns in the dialog, with the last as the label.
 * @param {Column[]} found
 * @param {boolean} suggests The columns of text, and those past the lab's limit, are ticked to be left out.
 */
function listColumns(found, suggests = true) {
  columns = found;
  const kept = suggests ? columns.filter(({ isNumeric }) => isNumeric).slice(0, setup.most.inputs) : columns;
  const ticks = columns.map((column) => {
    const box = Object.assign(element("input", { type: "checkbox" }), { checked: !kept.includes(column) });
    return element("label", {}, box, column.name);
  });
  find("#left-out").replaceChildren(...ticks);
  label.replaceChildren(...columns.map(({ name }) => element("option", {}, name)));
  label.selectedIndex = columns.length - 1;
  listClasses();
}

/** Offer the values of the label's column as the positive class. Of two, the second is usual. */
function listClasses() {
  const values = columns[label.selectedIndex]?.values ?? [];
  positive.replaceChildren(...values.map((value) => element("option", { value }, value)));
  positive.selectedIndex = values.length - 1;
  findAll("#left-out label", HTMLElement).forEach((tick, k) => (tick.hidden = k === label.selectedIndex));
}

/** Open the file with the label and the columns that the dialog shows. */
async function openAsChosen() {
  const ticked = findAll("#left-out input", HTMLInputElement).map((box, k) => box.checked && k !== label.selectedIndex);
  const drop = columns.filter((_, k) => ticked[k]).map(({ number }) => number);
  take(await read({ label: columns[label.selectedIndex]?.number, drop, positive: positive.value || null }));
}

picker.onchange = () => {
  const [file] = picker.files ?? [];
  picker.value = ""; // so that the same file can be opened again
  if (file) open(file);
};
dialog.onchange = () => showMessage("#columns-message", "");
label.onchange = listClasses;
for (const menu of readingMenus) {
  menu.onchange = async () => {
    const { columns: found = [], problem } = await read();
    if (!found.length) take({ problem });
    if (String(found.map(({ name }) => name)) !== String(columns.map(({ name }) => name))) listColumns(found);
  };
}
onClick({ "#open": () => picker.click(), "#columns": () => dialog.showModal(), "#open-chosen": openAsChosen });
