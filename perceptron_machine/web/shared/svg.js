// SVG shapes. Every style is an attribute, so that a saved drawing needs no stylesheet.
import { setAttributes } from "shared/elements.js";

/** @typedef {import("shared/elements.js").Attributes} Attributes */
/** @typedef {[number, number]} Point */

const NAMESPACE = "http://www.w3.org/2000/svg";

/** The colours of look.css, which follow light and dark. */
export const COLOUR = {
  paper: "var(--paper)",
  well: "var(--well)",
  ink: "var(--ink)",
  grey: "var(--grey)",
  edge: "var(--edge)",
  faint: "var(--faint)",
  positive: "var(--positive)",
  negative: "var(--negative)",
  float: "var(--float)",
  weights: "var(--weights)",
  lit: "var(--lit)",
  litWash: "var(--lit-wash)",
  alert: "var(--alert)",
};

export const DASHED = { "stroke-dasharray": "7 6" };

/** Keeps text readable where it crosses a line. */
export const HALO = { stroke: COLOUR.paper, "stroke-width": 3, "paint-order": "stroke" };

/**
 * An empty drawing. Without a title it is decoration, which screen readers pass over.
 * @param {number} width
 * @param {number} height
 */
export function drawing(width, height, title = "") {
  const svg = document.createElementNS(NAMESPACE, "svg");
  setAttributes(svg, { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": 12 });
  setAttributes(svg, title ? { role: "img", "aria-label": title } : { "aria-hidden": "true" });
  return svg;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Attributes} attributes
 */
export function add(parent, tag, attributes = {}, words = "") {
  const node = document.createElementNS(NAMESPACE, tag);
  setAttributes(node, attributes);
  node.textContent = words;
  return parent.appendChild(node);
}

/**
 * Grey and centred, unless `more` says otherwise.
 * @param {Element} parent
 * @param {Point} at
 * @param {string} words
 * @param {Attributes} more
 */
export function text(parent, [x, y], words, more = {}) {
  return add(parent, "text", { x, y, "text-anchor": "middle", fill: COLOUR.grey, ...more }, words);
}

/**
 * Straight lines through the points. One that is not finite is left out.
 * @param {Element} parent
 * @param {Point[]} points
 * @param {string} stroke
 * @param {Attributes} more
 */
export function path(parent, points, stroke, width = 1.5, more = {}) {
  const d = points
    .filter((point) => point.every(Number.isFinite))
    .map(([x, y], k) => `${k ? "L" : "M"}${x.toFixed(1)},${y.toFixed(1)}`)
    .join("");
  return add(parent, "path", { d, stroke, "stroke-width": width, fill: "none", ...more });
}

/**
 * @param {Element} parent
 * @param {Point} from
 * @param {Point} to
 * @param {string} colour
 * @param {Attributes} more For the shaft.
 */
export function arrow(parent, from, to, colour, width = 2, more = {}) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const head = 5 + 2 * width;
  /** @type {(turn: number, length: number) => Point} */
  const back = (turn, length) => [
    to[0] - length * Math.cos(angle + turn),
    to[1] - length * Math.sin(angle + turn),
  ];
  path(parent, [from, back(0, head / 2)], colour, width, more);
  path(parent, [back(0.45, head), to, back(-0.45, head)], "none", 0, { fill: colour });
}

/**
 * @param {Element} parent
 * @param {Point} at
 * @param {number} r
 * @param {Attributes} more
 */
export function circle(parent, [cx, cy], r, more) {
  return add(parent, "circle", { cx, cy, r, ...more });
}

/**
 * The text of an SVG file that shows the drawing in the colours that the page now has.
 * @param {SVGSVGElement} svg
 */
export function standalone(svg) {
  const style = getComputedStyle(svg);
  const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  copy.prepend(add(copy, "rect", { width: "100%", height: "100%", fill: COLOUR.paper }));
  copy.prepend(add(copy, "title", {}, svg.getAttribute("aria-label") ?? ""));
  copy.setAttribute("font-family", style.fontFamily);
  for (const node of copy.querySelectorAll("*")) {
    for (const attribute of node.attributes) {
      const name = attribute.value.match(/^var\((--[\w-]+)\)$/)?.[1];
      if (name) attribute.value = style.getPropertyValue(name);
    }
  }
  return new XMLSerializer().serializeToString(copy);
}
