// Makes and finds HTML elements. Text is always set as text, so a user's names stay text.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * How far each arrow key leads to the right, and up.
 * @type {Record<string, number[]>}
 */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Return a new element with these attributes and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  setAttributes(node, attributes);
  node.append(...children);
  return node;
}

/**
 * Set several attributes of an element.
 * @param {Element} node
 * @param {Attributes} attributes
 */
export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
}

/**
 * Return a new button that does `action` when it is pressed.
 * @param {string} words
 * @param {() => unknown} action
 * @param {Attributes} attributes
 */
export function button(words, action, attributes = {}) {
  return Object.assign(element("button", attributes, words), { onclick: action });
}

/**
 * Return a new table of these rows, under a heading for each column.
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
export function table(headings, rows) {
  const head = element("tr", {}, ...headings.map((words) => element("th", { scope: "col" }, words)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}

/**
 * Return the first element that matches, which must be of this kind.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind For example, `HTMLInputElement`.
 * @param {ParentNode} within
 */
export function findOfKind(selector, kind, within = document) {
  const node = within.querySelector(selector);
  if (node instanceof kind) return node;
  throw new Error(`The page has no ${kind.name} at ${selector}.`);
}

/**
 * Return the first HTML element that matches, which must exist.
 * @param {string} selector
 * @param {ParentNode} within
 */
export function find(selector, within = document) {
  return findOfKind(selector, HTMLElement, within);
}

/**
 * Return every element of this kind that matches.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} within
 */
export function findAll(selector, kind, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((node) => (node instanceof kind ? [node] : []));
}

/**
 * Hand the user a file to save.
 * @param {string} name
 * @param {Blob} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
