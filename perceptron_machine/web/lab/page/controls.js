// Small tools for the lab's controls: buttons, fields, messages and the dialog.
import { find, findOfKind } from "shared/elements.js";

/**
 * Say what some buttons do.
 * @param {Record<string, () => unknown>} actions By the buttons' selectors.
 */
export function onClick(actions) {
  for (const [selector, action] of Object.entries(actions)) find(selector).addEventListener("click", action);
}

/**
 * Put a value in a field, unless it was last given that same one. That spares what is being typed.
 * @type {(field: HTMLInputElement | HTMLSelectElement, value: string) => void}
 */
export function showValue(field, value) {
  if (field.dataset.shown === value) return;
  field.value = field.dataset.shown = value;
  field.ariaInvalid = "false";
}

/**
 * Show a message beside a control.
 * @param {string} selector
 * @param {string} text
 */
export function showMessage(selector, text, isProblem = true) {
  find(selector).textContent = text;
  find(selector).classList.toggle("alert", isProblem);
}

/**
 * Open the dialog, which is for longer texts.
 * @param {string} title
 * @param {...(Node | string)} contents
 */
export function showDialog(title, ...contents) {
  find("#dialog-title").textContent = title;
  find("#dialog-body").replaceChildren(...contents);
  findOfKind("#dialog", HTMLDialogElement).showModal();
}
