// Draws into a chart of two inputs: the input format's grid, both sides' lines, and the samples.
import { span } from "shared/chart.js";
import { BOLD, DASHED, HALO, START, arrow, circle, fill, group, path, polar, rect, stroke, text } from "shared/svg.js";

/** @import { Chart, Range } from "shared/chart.js" */
/** @import { Point } from "shared/svg.js" */
/** @import { Side, Timeline } from "shared/timeline.js" */

/**
 * @typedef {object} Sample
 * @property {number[]} at Its two inputs, as given.
 * @property {number} label +1 or −1.
 * @property {number} number From 1.
 * @property {number[]} [held] Where the circuit has it, after rounding and clipping.
 * @property {boolean} [current] It is the sample in hand, which gets a ring.
 */

const MOST_NUMBERED = 60;
const CLOSEST_GRID = 7; // pixels
const ARROW_LENGTH = 54; // pixels
const ROOM = 0.18; // of the samples' span, on each side
const MOST_UNEQUAL = 5; // spans that differ more than this get scales of their own
export const POSITIVE_SIDE = fill("positive", 0.12);

/**
 * Return a range on each axis that holds the points, and whether the two should share a scale.
 * The origin is in view too, if it is near.
 * @param {number[][]} points
 */
export function viewOf(points) {
  const ranges = [0, 1].map((j) => {
    const values = points.length ? points.map((point) => point[j]) : [-3, 3];
    let [low, high] = [Math.min(...values), Math.max(...values)];
    if (Math.max(low, -high) <= high - low) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
    const room = (high - low) * ROOM || Math.max(1, Math.abs(high) * ROOM);
    return /** @type {Range} */ ([low - room, high + room]);
  });
  return { ranges, equal: Math.max(...ranges.map(span)) < MOST_UNEQUAL * Math.min(...ranges.map(span)) };
}

/**
 * Shade the positive side behind association units, where it is made of the boxes of a grid.
 * @param {Chart} chart
 * @param {number[][]} edges The values at which boxes begin and end, on each axis.
 * @param {string} boxes 1 for each positive box and 0 for each other, column by column.
 */
export function shadeBoxes(chart, [xs, ys], boxes) {
  const [height, paint] = [ys.length - 1, { ...POSITIVE_SIDE, "shape-rendering": "crispEdges" }];
  for (let i = 0; i < xs.length - 1; i++) {
    for (const ones of boxes.slice(i * height, (i + 1) * height).matchAll(/1+/g)) {
      chart.box([xs[i], xs[i + 1]], [ys[ones.index], ys[ones.index + ones[0].length]], paint);
    }
  }
  chart.explain("positive side", (symbol) => rect(symbol, [1, 1], [20, 12], paint));
}

/**
 * Return the part of a chart that lies on a line's positive side, and the ends of that line.
 * @param {Chart} chart
 * @param {number[]} weights Bias first.
 */
export function cut({ x, y }, [bias, a, b = 0]) {
  const corners = [[x[0], y[0]], [x[1], y[0]], [x[1], y[1]], [x[0], y[1]]];
  const heights = corners.map((corner) => bias + a * corner[0] + b * corner[1]);
  const region = /** @type {number[][]} */ ([]);
  const ends = /** @type {number[][]} */ ([]);
  corners.forEach((corner, k) => {
    const next = (k + 1) % 4;
    if (heights[k] > 0) region.push(corner);
    if (heights[k] > 0 === heights[next] > 0) return; // the line does not cross this edge
    const share = heights[k] / (heights[k] - heights[next]);
    const crossing = corner.map((value, j) => value + (corners[next][j] - value) * share);
    ends.push(crossing);
    region.push(crossing);
  });
  return { region, ends };
}

/**
 * Draw rules at the values that the input format can hold, unless they are too close to tell apart.
 * @type {(chart: Chart, format: Timeline["inputFormat"]) => void}
 */
export function drawGrid(chart, { name, fractionBits, range: [low, high] }) {
  const step = 2 ** -fractionBits;
  const pixelsPerUnit = Math.min(span(chart.across) / span(chart.x), -span(chart.down) / span(chart.y));
  if (step * pixelsPerUnit < CLOSEST_GRID) return;
  const [x, y] = [chart.x, chart.y].map(([from, to]) => [Math.max(from, low), Math.min(to, high)]);
  const paint = { ...stroke("edge"), opacity: 0.25 };
  for (let at = Math.ceil(x[0] / step) * step; at <= x[1]; at += step) chart.curve([[at, y[0]], [at, y[1]]], paint);
  for (let at = Math.ceil(y[0] / step) * step; at <= y[1]; at += step) chart.curve([[x[0], at], [x[1], at]], paint);
  chart.explain(`${name} grid`, (symbol) => rect(symbol, [6, 2], [10, 10], stroke("edge")));
}

/**
 * Draw both sides' lines after a frame, with the hardware's positive side, arrow and earlier line.
 * @param {Chart} chart
 * @param {Timeline} timeline
 * @param {number} frame
 * @param {boolean} isDone If false, the lines are drawn as they were before the frame's correction.
 * @param {(weights: number[], side: Side) => number[]} inPlane Reduces weights to the two axes.
 * @returns {boolean} Whether the hardware's line is in view.
 */
export function drawLines(chart, { sides, scaled }, frame, isDone = true, inPlane = (weights) => weights) {
  const [hardware, software] = sides;
  const [ours, theirs] = sides.map((side) => inPlane((isDone ? side.weights : side.before)[frame], side));
  const { region, ends } = cut(chart, ours);
  chart.curve(region, POSITIVE_SIDE, "positive side");
  if (isDone && hardware.corrected[frame]) {
    const before = inPlane(hardware.before[frame], hardware);
    chart.curve(cut(chart, before).ends, stroke("edge", 1.5, "2 4"), "before");
  }
  chart.curve(ends, stroke("ink", 2.5), hardware.name);
  chart.curve(cut(chart, theirs).ends, stroke("float", 3, DASHED), software.name);
  if (!ends.length) return false;

  // The arrow stands square on the line as it is drawn, even where the axes differ in scale.
  const [, a, b = 0] = ours;
  const angle = Math.atan2((b * span(chart.y)) / span(chart.down), (a * span(chart.x)) / span(chart.across));
  const foot = chart.at([0, 1].map((j) => (ends[0][j] + ends[1][j]) / 2));
  const paint = stroke("weights", 2.5);
  arrow(chart.area, foot, polar(foot, ARROW_LENGTH, angle), paint);
  const letter = { ...HALO, ...BOLD, ...fill("weights"), "font-size": 14, dy: 4 };
  text(chart.area, polar(foot, ARROW_LENGTH + 10, angle), "w", letter);
  chart.explain(scaled ? "scaled weights" : "weights", (symbol) => arrow(symbol, [0, 7], [22, 7], paint));
  return true;
}

/**
 * Draw the samples, with the one in hand on top.
 * @param {Chart} chart
 * @param {Sample[]} samples
 * @param {string} heldIn The input format, if it moves samples. A cross then marks where it holds
 *   each. The cross may lie close, so the samples are small and their numbers stand aside.
 */
export function drawSamples(chart, samples, heldIn = "", mostNumbered = MOST_NUMBERED) {
  for (const sample of samples.toSorted((a, b) => Number(a.current) - Number(b.current))) {
    const { label, number, current } = sample;
    const [at, held] = [chart.at(sample.at), chart.at(sample.held ?? sample.at)];
    const isNumbered = current || samples.length <= mostNumbered;
    const isLarge = isNumbered && !heldIn;
    const small = samples.length > 200 ? 3 : 5;
    const radius = isLarge ? 10 : small;
    if (current) circle(chart.area, at, radius + 7, { ...stroke("lit", 3), "data-current": number });
    drawMark(chart.area, at, label, radius);
    if (isLarge) {
      const size = Math.min(11, 26 / String(number).length);
      text(chart.area, at, String(number), { ...BOLD, ...fill("paper"), "font-size": size, dy: size / 3 });
    } else if (isNumbered) {
      text(chart.area, [at[0] + 7, at[1] - 6], String(number), { ...HALO, ...START, ...fill("ink") });
    }
    if (Math.hypot(at[0] - held[0], at[1] - held[1]) < 1) continue;
    path(chart.area, [at, held], stroke("ink", small / 6));
    drawCross(chart.area, held, small * 0.7).dataset.held = String(number);
  }
  if (samples.some((sample) => sample.current)) {
    chart.explain("in hand", (symbol) => circle(symbol, [11, 7], 5.5, stroke("lit", 2)));
  }
  if (heldIn) chart.explain(`as held in ${heldIn}`, (symbol) => drawCross(symbol, [11, 7], 3.5));
}

/**
 * Draw a sample's mark: a disc if it is positive, and a square if it is negative.
 * @param {Element} parent
 * @param {Point} at
 * @param {number} label
 */
export function drawMark(parent, [x, y], label, radius = 5) {
  const paint = { ...fill(colourOf(label)), ...stroke("paper", radius > 3 ? 1.5 : 0.5) };
  if (label > 0) circle(parent, [x, y], radius + 0.5, paint);
  else rect(parent, [x - radius, y - radius], [2 * radius, 2 * radius], { rx: 1.5, ...paint });
}

/**
 * Return the colour of the samples that have this label.
 * @param {number} label
 */
export function colourOf(label) {
  return label > 0 ? "positive" : "negative";
}

/** @type {(parent: Element, at: Point, reach: number) => SVGElement} */
function drawCross(parent, at, reach) {
  const cross = group(parent, at, reach);
  for (const way of [1, -1]) path(cross, [[-1, -way], [1, way]], stroke("ink", 0.5));
  return cross;
}
