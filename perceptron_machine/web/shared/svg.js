// Draws SVG shapes. Their paint is all in attributes, so that a saved drawing needs no stylesheet.
import { setAttributes } from "shared/elements.js";

/** @import { Attributes } from "shared/elements.js" */
/** @typedef {[number, number]} Point */

/**
 * The name of a colour in look.css, which follows the light or dark theme.
 * @typedef {"paper" | "well" | "ink" | "grey" | "edge" | "faint" | "positive" | "negative"
 *   | "float" | "weights" | "lit" | "lit-wash" | "alert"} Colour
 */

const NAMESPACE = "http://www.w3.org/2000/svg";
export const DASHED = "7 6";
export const BOLD = { "font-weight": 700 };
export const START = { "text-anchor": "start" };
export const END = { "text-anchor": "end" };

/** A rim in the paper's colour, which keeps text readable where it crosses a line. */
export const HALO = { ...stroke("paper", 3), "paint-order": "stroke" };

/**
 * Return the attributes that draw a shape's outline.
 * @param {Colour} colour
 */
export function stroke(colour, width = 1, dashes = "none") {
  return { stroke: `var(--${colour})`, "stroke-width": width, "stroke-dasharray": dashes };
}

/**
 * Return the attributes that fill a shape or a text.
 * @param {Colour} colour
 */
export function fill(colour, opacity = 1) {
  return { fill: `var(--${colour})`, "fill-opacity": opacity };
}

/**
 * Return an empty drawing. Without a title it is decoration, which screen readers pass over.
 * @param {number} width
 * @param {number} height
 */
export function drawing(width, height, title = "") {
  const svg = document.createElementNS(NAMESPACE, "svg");
  setAttributes(svg, { width, height, viewBox: `0 0 ${width} ${height}`, fill: "none", "font-size": 12 });
  setAttributes(svg, title ? { role: "img", "aria-label": title } : { "aria-hidden": "true" });
  return svg;
}

/**
 * Add an SVG element to `parent`, and return it.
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
 * Add a group whose own origin lies at this point, and return it.
 * @param {Element} parent
 * @param {Point} origin
 */
export function group(parent, [x, y], scale = 1) {
  return add(parent, "g", { transform: `translate(${x},${y}) scale(${scale})` });
}

/**
 * Add a text, which is grey and centred unless `paint` says otherwise.
 * @type {(parent: Element, at: Point, words: string, paint?: Attributes) => SVGTextElement}
 */
export function text(parent, [x, y], words, paint = {}) {
  return add(parent, "text", { x, y, "text-anchor": "middle", ...fill("grey"), ...paint }, words);
}

/**
 * Add straight lines through the points. A point that is not finite is left out.
 * @type {(parent: Element, points: number[][], paint: Attributes) => void}
 */
export function path(parent, points, paint) {
  const finite = points.filter((point) => point.every(Number.isFinite));
  const moves = finite.map(([x, y], k) => `${k ? "L" : "M"}${x.toFixed(1)},${y.toFixed(1)}`);
  add(parent, "path", { d: moves.join(""), ...paint });
}

/**
 * Add an arrow, whose shaft has this `stroke` and whose head is filled in the same colour.
 * @type {(parent: Element, from: Point, to: Point, paint: ReturnType<typeof stroke>) => void}
 */
export function arrow(parent, from, to, paint) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const head = 5 + 2 * paint["stroke-width"];
  /** @type {(turn: number, length: number) => Point} */
  const behindTip = (turn, length) => polar(to, -length, angle + turn);
  path(parent, [from, behindTip(0, head / 2)], paint);
  path(parent, [behindTip(0.45, head), to, behindTip(-0.45, head)], { fill: paint.stroke });
}

/** @type {(parent: Element, centre: Point, radius: number, paint: Attributes) => void} */
export function circle(parent, [cx, cy], r, paint) {
  add(parent, "circle", { cx, cy, r, ...paint });
}

/** @type {(parent: Element, corner: Point, size: Point, paint: Attributes) => void} */
export function rect(parent, [x, y], [width, height], paint) {
  add(parent, "rect", { x, y, width, height, ...paint });
}

/**
 * Return the point that lies so far from `origin`, at an angle in radians from the x axis.
 * @type {(origin: Point, distance: number, angle: number) => Point}
 */
export function polar([x, y], distance, angle) {
  return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
}
