// Messages beside a control, and the dialog for longer texts.
import { element, find } from "shared/elements.js";

/**
 * @param {HTMLElement} place
 * @param {string} text
 */
export function showMessage(place, text, isProblem = false) {
  place.textContent = text;
  place.classList.toggle("problem", isProblem);
}

const dialog = find("dialog", HTMLDialogElement);
find("#dialog-close", HTMLButtonElement).onclick = () => dialog.close();

/**
 * @param {string} title
 * @param {...Node} contents
 */
export function showDialog(title, ...contents) {
  find("#dialog-title", HTMLElement).textContent = title;
  find("#dialog-body", HTMLElement).replaceChildren(...contents);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} words
 * @param {() => unknown} action
 * @param {import("shared/elements.js").Attributes} attributes
 */
export function button(words, action, attributes = {}) {
  const made = element("button", attributes, words);
  made.onclick = action;
  return made;
}
