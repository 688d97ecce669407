// Draws the plane at one moment, and keeps the part of it that is in view.
import { state } from "lab/state.js";
import { Chart } from "shared/chart.js";
import { find } from "shared/elements.js";
import { plural } from "shared/numbers.js";
import { colourOf, cut, drawGrid, drawLines, drawSamples, shadeBoxes, viewOf } from "shared/plane.js";
import { fill, polar, stroke } from "shared/svg.js";
import { equation } from "shared/timeline.js";

/** @import { Moment } from "lab/run.js" */
/** @import { Association, Data, Dot } from "lab/questions.js" */
/** @import { Point } from "shared/svg.js" */

/** @type {Chart} The latest drawing, which turns the dots' values into pixels and back. */
export let chart;

/** The index of the dot in hand, which the plane cuts through. */
export let ringed = 0;

let view = viewOf([]);

/** What was last drawn: the inputs on the axes, and the places of the dots. */
let drawn = { inputs: "", places: new Set() };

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
  const hasLines = moment && !moment.run.association;
  const titles = hasLines ? moment.run.names.slice(1) : names; // the run's are cut to fit
  const [x, y] = view.ranges.map((range, j) => ({ range, name: titles[state.axes[j]] }));
  const { clientWidth: width, clientHeight: height } = find("#plane");
  const title = "The dots, and the line that parts them";
  chart = new Chart({ width, height, title, x, y, equal: view.equal, unruled: Boolean(hasLines) });
  find("#equation").textContent = moment ? drawBorder(moment, runOn) : "\u00a0";
  for (const part of chart.area.children) part.classList.add("answer");
  if (moment) ringed = Math.min(moment.run.samples[moment.frame], dots.length) - 1;
  const held = moment?.run.held;
  const samples = dots.map((dot, k) => ({
    at: onAxes(dot.x),
    label: dot.label,
    number: k + 1,
    current: Boolean(moment) && k === ringed,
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
  const newcomers = [...places].filter((place) => !drawn.places.has(place));
  const isWellInside = (/** @type {Point} */ point) =>
    [chart.x, chart.y].every(([low, high], j) => Math.abs(point[j] - (low + high) / 2) < (high - low) * 0.47);
  if (inputs !== drawn.inputs || newcomers.length > 1 || !points.every(isWellInside)) view = viewOf(points);
  drawn = { inputs, places };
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
    return `The border of ${plural(association.wiring.length, "association unit")}`;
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
  const radius = Math.hypot(...farthest);
  const ring = Array.from({ length: 181 }, (_, k) => polar([0, 0], radius, (k * Math.PI) / 90));
  chart.curve(ring, stroke("edge"));
  chart.curve([[0, 0], farthest], stroke("edge", 1.5), "radius");
}

/**
 * Draw the photocells' cuts, and the positive boxes between them with a heavy border.
 * @type {(association: Association, frame: number) => void}
 */
function drawRegions({ cuts: [across, up = []], positive }, frame) {
  const [xs, ys] = [[chart.x[0], ...across, chart.x[1]], [chart.y[0], ...up, chart.y[1]]];
  const [boxes, perColumn] = [positive[Math.min(frame, positive.length - 1)], up.length + 1];
  const border = (/** @type {boolean} */ parts) => (parts ? stroke("ink", 2.5) : stroke("faint"));
  shadeBoxes(chart, [xs, ys], boxes);
  [...boxes].forEach((side, k) => {
    const [i, j] = [Math.floor(k / perColumn), k % perColumn];
    if (i) chart.curve([[xs[i], ys[j]], [xs[i], ys[j + 1]]], border(side !== boxes[k - perColumn]));
    if (j) chart.curve([[xs[i], ys[j]], [xs[i + 1], ys[j]]], border(side !== boxes[k - 1]));
  });
}
