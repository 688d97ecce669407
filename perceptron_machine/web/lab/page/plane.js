// Draws the plane at one moment, and keeps the part of it that is in view.
import { state } from "lab/state.js";
import { Chart, span } from "shared/chart.js";
import { find } from "shared/elements.js";
import { POSITIVE_SIDE, colourOf, cut, drawGrid, drawLines, drawSamples } from "shared/plane.js";
import { fill, polar, stroke } from "shared/svg.js";
import { equation } from "shared/timeline.js";

/** @import { Moment } from "lab/run.js" */
/** @import { Association, Data, Dot } from "lab/server.js" */
/** @import { Range } from "shared/chart.js" */
/** @import { Point } from "shared/svg.js" */

const ROOM = 0.18; // of the dots' span, on each side
const MOST_UNEQUAL = 5; // spans that differ more get scales of their own

/** @type {Chart} The latest drawing, which turns the dots' values into pixels and back. */
export let chart;

/** What the view was chosen for: the inputs on its axes, and the places of the dots. */
let view = { inputs: "", places: new Set(), ranges: /** @type {Range[]} */ ([]) };

/**
 * Return the two of a dot's inputs, or of a line's weights, that are on the axes.
 * @param {number[]} values
 * @returns {Point}
 */
export function onAxes(values) {
  return [values[state.axes[0]], values[state.axes[1]] ?? 0];
}

/**
 * Draw the dots, with a run's lines or regions beneath them.
 * @param {?Moment} moment
 * @param {Data} runOn The dots of the moment's run.
 * @param {boolean} holdStill Keep the view, whatever the dots do.
 */
export function showPlane(moment, runOn, holdStill) {
  const { dots, names } = state.data;
  if (!holdStill) chooseView(dots.map(({ x }) => onAxes(x)));
  const [x, y] = view.ranges.map((range, j) => ({ range, name: names[state.axes[j]] }));
  const { clientWidth: width, clientHeight: height } = find("#plane");
  const equal = Math.max(...view.ranges.map(span)) < MOST_UNEQUAL * Math.min(...view.ranges.map(span));
  const unruled = Boolean(moment && !moment.run.association); // the format's grid takes their place
  chart = new Chart({ width, height, x, y, equal, unruled, title: "The dots, and the line that parts them" });
  find("#equation").textContent = moment ? drawBorder(moment, runOn) : "\u00a0";
  const held = moment?.run.held;
  const samples = dots.map((dot, k) => ({
    at: onAxes(dot.x),
    label: dot.label,
    number: k + 1,
    current: k + 1 === moment?.run.samples[moment.frame],
    held: held && String(runOn.dots[k]?.x) === String(dot.x) ? onAxes(held[k]) : undefined,
  }));
  drawSamples(chart, samples, held ? moment.run.inputFormat.name : "");
  find("#picture").replaceChildren(chart.svg);
  find("#key").replaceChildren(chart.key);
}

/**
 * Fit the view to the dots. It stays as it is while they change one at a time, and stay well inside.
 * @param {Point[]} points
 */
function chooseView(points) {
  const [inputs, places] = [JSON.stringify([state.data.names, state.axes]), new Set(points.map(String))];
  const newcomers = [...places].filter((place) => !view.places.has(place));
  const isWellInside = (/** @type {Point} */ point) =>
    [chart.x, chart.y].every(([low, high], j) => Math.abs(point[j] - (low + high) / 2) < (high - low) * 0.47);
  const stays = inputs === view.inputs && newcomers.length <= 1 && points.every(isWellInside);
  view = { inputs, places, ranges: stays ? view.ranges : [0, 1].map((j) => around(points.map((point) => point[j]))) };
}

/**
 * Return a range around some values, with the origin too if that is near.
 * @param {number[]} values
 * @returns {Range}
 */
function around(values) {
  if (!values.length) return [-4, 4];
  let [low, high] = [Math.min(...values), Math.max(...values)];
  if (Math.max(low, -high) <= high - low) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
  const room = (high - low) * ROOM || Math.max(1, Math.abs(high) * ROOM);
  return [low - room, high + room];
}

/**
 * Draw what parts the classes at a moment, and return a caption for it.
 * @type {(moment: Moment, runOn: Data) => string}
 */
function drawBorder({ run, frame, isDone }, { dots, names }) {
  const { association, contradiction, best } = run;
  const [isFlat, settled] = [names.length <= 2, isDone ? frame : frame - 1];
  if (association) {
    if (isFlat) drawRegions(association, settled);
    return `${association.wiring.length} association units bend the border`;
  }
  drawGrid(chart, run.inputFormat);
  if (isFlat && contradiction) drawContradiction(contradiction.map((number) => dots[number - 1]));
  if (isFlat && best && state.proof) drawMargin(dots, best);
  // With more than two inputs, the plane is the slice that goes through the dot in hand.
  const isInView = drawLines(chart, run, frame, isDone, ([bias, ...weights], { inputs }) => {
    const hidden = weights.map((weight, j) => (state.axes.includes(j) ? 0 : weight * inputs[frame][j + 1]));
    return [hidden.reduce((sum, part) => sum + part, bias), ...onAxes(weights)];
  });
  const line = equation(run, run.sides[0].weights[settled]);
  return isInView || !line.endsWith("= 0") ? line : `${line}, out of view`;
}

/**
 * Draw the segment or triangle between the positive dots, and that between the negative ones.
 * @param {Dot[]} dots They contradict each other, so the two shapes meet.
 */
function drawContradiction(dots) {
  for (const label of [1, -1]) {
    const corners = dots.filter((dot) => dot.label === label).map(({ x }) => onAxes(x));
    const paint = { ...fill(colourOf(label), 0.1), ...stroke(colourOf(label), 4), opacity: 0.6 };
    if (corners.length > 1) chart.curve([...corners, corners[0]], paint);
  }
}

/**
 * Draw the band around the best line that holds no dot, and a circle through the farthest dot.
 * @type {(dots: Dot[], best: {line: number[], margin: number}) => void}
 */
function drawMargin(dots, { line: [bias, ...weights], margin }) {
  const edges = [-margin, margin].map((level) => cut(chart, [bias - level, ...weights]));
  const outlines = edges.flatMap(({ region }) => [...region, ...region.slice(0, 1)]);
  chart.curve(outlines, { ...fill("weights", 0.16), "fill-rule": "evenodd" }, "margin"); // what only one covers
  for (const { ends } of edges) chart.curve(ends, stroke("weights"));
  const [farthest] = dots.map(({ x }) => onAxes(x)).sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  const ring = Array.from({ length: 181 }, (_, k) => polar([0, 0], Math.hypot(...farthest), (k * Math.PI) / 90));
  chart.curve(ring, stroke("edge"));
  chart.curve([[0, 0], farthest], stroke("edge", 1.5), "radius");
}

/**
 * Draw the positive side behind association units: some of the boxes between the photocells' cuts.
 * @type {(association: Association, frame: number) => void}
 */
function drawRegions({ cuts: [across, up = []], positive }, frame) {
  /** @type {(cuts: number[], range: Range) => number[]} */
  const bounded = (cuts, [low, high]) => [low, ...cuts.map((at) => Math.max(low, Math.min(at, high))), high];
  const [xs, ys] = [bounded(across, chart.x), bounded(up, chart.y)];
  const [boxes, perColumn] = [positive[Math.min(frame, positive.length - 1)], up.length + 1];
  const border = (/** @type {boolean} */ parts) => (parts ? stroke("ink", 2.5) : stroke("faint"));
  [...boxes].forEach((side, k) => {
    const [i, j] = [Math.floor(k / perColumn), k % perColumn];
    const [left, right, low, high] = [xs[i], xs[i + 1], ys[j], ys[j + 1]];
    if (side === "1") chart.box([left, right], [low, high], POSITIVE_SIDE, k === boxes.indexOf("1") ? "positive side" : "");
    if (i) chart.curve([[left, low], [left, high]], border(side !== boxes[k - perColumn]));
    if (j) chart.curve([[left, low], [right, low]], border(side !== boxes[k - 1]));
  });
}
