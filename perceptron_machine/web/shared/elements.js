// Making and finding HTML elements. Text is always set as text, so a user's names stay text.

/** @typedef {Record<string, string | number | undefined>} Attributes One that is undefined is not set. */

/**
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
 * @param {Element} node
 * @param {Attributes} attributes
 */
export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, String(value));
  }
}

/**
 * The first match, which must be of this kind: `find("#play", HTMLButtonElement)`.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} within
 */
export function find(selector, kind, within = document) {
  const node = within.querySelector(selector);
  if (node instanceof kind) return node;
  throw new Error(`The page has no ${kind.name} at ${selector}.`);
}

/**
 * Every match of this kind.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} within
 */
export function findAll(selector, kind, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((node) => (node instanceof kind ? [node] : []));
}

/**
 * Hand the user a file.
 * @param {string} name
 * @param {Blob} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
