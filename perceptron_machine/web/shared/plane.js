// The plane of two inputs: both lines, the positive side, the weight arrow, the grid and the points.
// `host.replaceChildren(drawPlane({...}).svg, legend({...}))` shows it.
import { Chart } from "shared/chart.js";
import { element } from "shared/elements.js";
import { COLOUR, DASHED, HALO, add, arrow, circle, drawing, path, text } from "shared/svg.js";

/** @typedef {import("shared/svg.js").Point} Point */

/**
 * @typedef {object} Sample
 * @property {Point} at As given.
 * @property {number} label +1 or −1.
 * @property {number} [number] Written on the point.
 * @property {Point} [held] Where the circuit has it, after rounding and clipping.
 * @property {boolean} [current] The sample in hand, which gets a ring.
 */

/**
 * Weights come bias first. Whatever is left out is not drawn.
 * @typedef {object} Contents
 * @property {Sample[]} samples
 * @property {number[]} [circuit] The solid line, with its positive side and its arrow.
 * @property {number[]} [float] The dashed line.
 * @property {number[]} [before] The circuit's line before this correction.
 * @property {{step: number, low: number, high: number}} [grid] The input format's values.
 * @property {(chart: Chart) => void} [beneath] Draws more, under the lines and the points.
 */

const MOST_NUMBERED = 60;
const CLOSEST_GRID = 7; // pixels
const ARROW_LENGTH = 54;
const THIN = { "stroke-dasharray": "2 4" };

/**
 * @param {import("shared/chart.js").Axes & Contents} plane
 * @returns {Chart} More can be drawn on it.
 */
export function drawPlane(plane) {
  const { samples, circuit, float, before, grid } = plane;
  const chart = new Chart({ unruled: Boolean(grid), ...plane });
  if (circuit) shade(chart, circuit, COLOUR.positive);
  if (grid) drawGrid(chart, grid);
  plane.beneath?.(chart);
  if (before) chart.curve(cut(chart, before).ends, COLOUR.edge, 1.5, { ...THIN, "data-line": "before" });
  if (circuit) chart.curve(cut(chart, circuit).ends, COLOUR.ink, 2.5, { "data-line": "circuit" });
  if (float) chart.curve(cut(chart, float).ends, COLOUR.float, 3, { ...DASHED, "data-line": "float" });
  if (circuit) drawArrow(chart, circuit);
  for (const sample of samples) drawHeld(chart, sample);
  for (const sample of samples) drawSample(chart.area, chart.at(sample.at), sample, samples.length);
  return chart;
}

/**
 * The part of the frame that scores above 0, and the ends of the line that bounds it.
 * @param {Chart} chart
 * @param {number[]} weights
 */
export function cut({ x, y }, [bias, a, b = 0]) {
  /** @type {Point[]} */
  const corners = [[x[0], y[0]], [x[1], y[0]], [x[1], y[1]], [x[0], y[1]]];
  const scores = corners.map((corner) => bias + a * corner[0] + b * corner[1]);
  const region = /** @type {Point[]} */ ([]);
  const ends = /** @type {Point[]} */ ([]);
  corners.forEach((p, k) => {
    const [q, s, t] = [corners[(k + 1) % 4], scores[k], scores[(k + 1) % 4]];
    if (s > 0) region.push(p);
    if (s > 0 === t > 0) return;
    const share = s / (s - t);
    /** @type {Point} */
    const crossing = [p[0] + (q[0] - p[0]) * share, p[1] + (q[1] - p[1]) * share];
    ends.push(crossing);
    region.push(crossing);
  });
  return { region, ends };
}

/**
 * @param {Chart} chart
 * @param {number[]} weights
 * @param {string} fill
 */
function shade(chart, weights, fill) {
  chart.curve(cut(chart, weights).region, "none", 0, { fill, "fill-opacity": 0.12, "data-side": "" });
}

/**
 * Rules at the values that the input format can hold, unless they are too close to tell apart.
 * @param {Chart} chart
 * @param {NonNullable<Contents["grid"]>} grid
 */
function drawGrid(chart, { step, low, high }) {
  const [origin, next] = [chart.at([0, 0]), chart.at([step, step])];
  if (Math.min(next[0] - origin[0], origin[1] - next[1]) < CLOSEST_GRID) return;
  const [x, y] = [chart.x, chart.y].map(([from, to]) => [Math.max(from, low), Math.min(to, high)]);
  const faint = { opacity: 0.22, "data-grid": "" };
  for (let k = Math.ceil(x[0] / step); k * step <= x[1]; k++) {
    chart.curve([[k * step, y[0]], [k * step, y[1]]], COLOUR.edge, 1, faint);
  }
  for (let k = Math.ceil(y[0] / step); k * step <= y[1]; k++) {
    chart.curve([[x[0], k * step], [x[1], k * step]], COLOUR.edge, 1, faint);
  }
}

/**
 * The direction of (w1, w2), from the middle of the line toward the positive side.
 * @param {Chart} chart
 * @param {number[]} weights
 */
function drawArrow(chart, weights) {
  const [p, q] = cut(chart, weights).ends;
  if (!q) return;
  const [, a, b = 0] = weights;
  const [origin, unit] = [chart.under([0, 0]), chart.under([1, 1])];
  const [dx, dy] = [a * (unit[0] - origin[0]), b * (unit[1] - origin[1])]; // the score per pixel
  const foot = chart.at([(p[0] + q[0]) / 2, (p[1] + q[1]) / 2]);
  const scale = 1 / Math.hypot(dx, dy);
  /** @type {(pixels: number) => Point} */
  const along = (pixels) => [foot[0] + dx * scale * pixels, foot[1] + dy * scale * pixels];
  if (!along(1).every(Number.isFinite)) return;
  arrow(chart.area, foot, along(ARROW_LENGTH), COLOUR.weights, 2.5);
  const name = { fill: COLOUR.weights, "font-size": 14, "font-weight": 700, dy: 4, ...HALO };
  text(chart.area, along(ARROW_LENGTH + 10), "w", name);
}

/**
 * A cross where the circuit holds a sample, if that is not where it was given.
 * @param {Chart} chart
 * @param {Sample} sample
 */
function drawHeld(chart, { at, held, label }) {
  if (!held) return;
  const [from, to] = [chart.at(at), chart.at(held)];
  if (Math.hypot(from[0] - to[0], from[1] - to[1]) < 1) return;
  path(chart.area, [from, to], colourOf(label), 1);
  drawCross(chart.area, to, colourOf(label));
}

/** @type {(parent: Element, at: Point, colour: string) => void} */
function drawCross(parent, [x, y], colour) {
  path(parent, [[x - 4, y - 4], [x + 4, y + 4]], colour, 2, { "data-held": "" });
  path(parent, [[x - 4, y + 4], [x + 4, y - 4]], colour, 2);
}

/** @param {number} label */
export function colourOf(label) {
  return label > 0 ? COLOUR.positive : COLOUR.negative;
}

/**
 * A positive sample is a disc and a negative one a square. Among many, it is small and has no number.
 * @param {Element} parent
 * @param {Point} pixel
 * @param {Omit<Sample, "at">} sample
 * @param {number} among
 */
export function drawSample(parent, [x, y], { label, number, current }, among = 1) {
  const numbered = number !== undefined && (among <= MOST_NUMBERED || current);
  const r = numbered ? 10 : among > 200 ? 3 : 5;
  const group = add(parent, "g", { transform: `translate(${x},${y})` });
  const paint = { fill: colourOf(label), stroke: COLOUR.paper, "stroke-width": r > 3 ? 1.5 : 0.5 };
  if (current) circle(group, [0, 0], r + 7, { fill: "none", stroke: COLOUR.lit, "stroke-width": 3 });
  if (label > 0) circle(group, [0, 0], r + 0.5, paint);
  else add(group, "rect", { x: -r, y: -r, width: 2 * r, height: 2 * r, rx: 1.5, ...paint });
  if (numbered) {
    const size = Math.min(11, 26 / String(number).length);
    const digits = { fill: COLOUR.paper, "font-size": size, "font-weight": 700 };
    text(group, [0, size * 0.36], String(number), digits);
  }
  return group;
}

/** How the legend draws each thing, in 22 by 14 pixels. */
const SYMBOLS = /** @satisfies {Record<string, (svg: Element) => unknown>} */ ({
  positive: (svg) => drawSample(svg, [11, 7], { label: 1 }),
  negative: (svg) => drawSample(svg, [11, 7], { label: -1 }),
  circuit: (svg) => path(svg, [[0, 7], [22, 7]], COLOUR.ink, 2.5),
  float: (svg) => path(svg, [[1, 7], [22, 7]], COLOUR.float, 3, DASHED),
  before: (svg) => path(svg, [[0, 7], [22, 7]], COLOUR.edge, 1.5, THIN),
  side: (svg) => add(svg, "rect", { width: 22, height: 14, fill: COLOUR.positive, opacity: 0.2 }),
  arrow: (svg) => arrow(svg, [0, 7], [22, 7], COLOUR.weights),
  held: (svg) => drawCross(svg, [11, 7], COLOUR.grey),
  grid: (svg) => add(svg, "path", { d: "M4 4h16M4 10h16M9 0v14M15 0v14", stroke: COLOUR.edge, opacity: 0.6 }),
  margin: (svg) => add(svg, "rect", { width: 22, height: 14, fill: COLOUR.weights, opacity: 0.25 }),
  radius: (svg) => add(svg, "path", { d: "M2 13 16 3M11 0a14 14 0 0 1 9 13", stroke: COLOUR.edge, fill: "none" }),
  current: (svg) => circle(svg, [11, 7], 5.5, { fill: "none", stroke: COLOUR.lit, "stroke-width": 2 }),
});

/**
 * The key to a plane: `legend({ positive: "spam", circuit: "circuit" })`. Empty words are left out.
 * @param {Partial<Record<keyof SYMBOLS, string>>} entries
 */
export function legend(entries) {
  const list = element("ul", { class: "legend" });
  for (const [name, words] of Object.entries(entries)) {
    if (!words) continue;
    const symbol = drawing(22, 14);
    SYMBOLS[/** @type {keyof SYMBOLS} */ (name)](symbol);
    list.append(element("li", {}, symbol, words));
  }
  return list;
}
