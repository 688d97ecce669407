// Draws the samples at one frame: in the plane with both lines or, above two inputs, by their scores.
import { POINT_AT } from "report/figure.js";
import { actingSide } from "report/tables.js";
import { Chart, extent, span, widened } from "shared/chart.js";
import { figures, vector } from "shared/numbers.js";
import { POSITIVE_SIDE, drawGrid, drawLines, drawMark, drawSamples, viewOf } from "shared/plane.js";
import { arrow, circle, stroke } from "shared/svg.js";

/** @import { Unit } from "report/main.js" */
/** @import { Axis, Picture } from "shared/chart.js" */

const MOST_NUMBERED = 30;

/**
 * Draw the samples of one or two inputs, with the line of each side.
 * @type {(unit: Unit, frame: number, width: number) => Picture}
 */
export function drawPlane(unit, frame, width) {
  const { scalings, given, held } = /** @type {NonNullable<Unit["plane"]>} */ (unit.plane);
  const [heldInHand, givenInHand] = unit.sides.map(({ inputs }) => inputs.map(([, a, b = 0]) => [a, b]));
  const { ranges, equal } = viewOf([...given, ...(held ?? []), ...givenInHand]);
  const [x, y] = ranges.map((range, j) => ({ range, name: unit.names[j + 1], scaling: scalings[j] }));
  const isFlat = unit.width < 3; // there is one input
  const hasGrid = Boolean(held) && !isFlat;
  const chart = new Chart({
    title: "The samples in the plane, with the line of each side",
    width, height: isFlat ? 190 : Math.min(390, width), equal, unruled: hasGrid,
    x, y: isFlat ? { ...y, ticks: "none" } : y,
  });
  explainClasses(chart, unit);
  if (hasGrid) drawGrid(chart, unit.inputFormat);
  const hasLine = drawLines(chart, unit, frame);

  const samples = samplesAt(unit, frame).map((sample, k) =>
    sample.current
      ? { ...sample, at: givenInHand[frame], held: held ? heldInHand[frame] : undefined }
      : { ...sample, at: given[k], held: held?.[k] },
  );
  drawSamples(chart, samples, held ? unit.inputFormat.name : "");

  /** @type {(at: number[]) => string} */
  const listed = (at) => vector(at.slice(0, unit.width - 1).map((value, j) => unscaled(value, scalings[j])));
  chart.tips = samples.map((sample) => {
    const inputs = sample.held ? `${listed(sample.at)}\nheld as ${listed(sample.held)}` : listed(sample.at);
    return { at: chart.at(sample.at), words: describe(unit, sample, inputs) };
  });
  if (!hasLine) chart.caption += "These weights make no line that lies in the frame. ";
  else if (held) chart.caption += "The solid line was learned from the crosses. ";
  if ((!equal || unit.scaled) && !isFlat) chart.caption += "The axes differ in scale. ";
  chart.caption += howToRead(unit);
  return chart;
}

/**
 * Draw each sample at the height of its score.
 * @type {(unit: Unit, frame: number, width: number) => Picture}
 */
export function drawScores(unit, frame, width) {
  const samples = samplesAt(unit, frame);
  const side = actingSide(unit, frame);
  const range = extent([...samples.flatMap((sample) => sample.scores), frame ? side.score[frame] : 0]);
  const chart = new Chart({
    width, height: Math.min(390, width), title: "The score of each sample",
    x: { range: widened([1, unit.count], unit.count * 1.1), name: "sample", ticks: "whole" },
    y: { range: widened(range, span(range) * 1.12), name: "score" },
  });
  explainClasses(chart, unit);
  chart.box(chart.x, [0, chart.y[1]], POSITIVE_SIDE, "positive side");
  for (const sample of samples) {
    const [ours, theirs] = sample.scores.map((score) => chart.at([sample.number, score ?? 0]));
    if (Math.abs(ours[1] - theirs[1]) > 1) circle(chart.area, theirs, 4, stroke("float"));
    chart.tips.push({ at: ours, words: describe(unit, sample) });
  }
  chart.explain("floating point, where it differs", (symbol) => circle(symbol, [11, 7], 4, stroke("float")));

  // An arrow shows how far the correction moved the score of the sample in hand.
  const [from, to] = [side.score, side.newScore].map((scores) => chart.at([unit.samples[frame], scores[frame]]));
  const gap = to[1] - from[1];
  if (frame && Math.abs(gap) > 28) arrow(chart.area, from, [to[0], to[1] - 18 * Math.sign(gap)], stroke("lit", 2));
  const marks = samples.map((sample) => ({ ...sample, at: [sample.number, sample.scores[0] ?? 0] }));
  drawSamples(chart, marks, "", MOST_NUMBERED);
  chart.caption = `Learning is done when every disc is above 0, and every square below. ${howToRead(unit)}`;
  return chart;
}

/**
 * Add the two kinds of mark to a picture's key.
 * @type {(picture: Picture, names: {classes: string[]}) => void} The positive class comes first.
 */
export function explainClasses(picture, { classes }) {
  classes.forEach((name, k) => picture.explain(name, (symbol) => drawMark(symbol, [11, 7], k ? -1 : 1)));
}

/**
 * Return the samples to draw, each with both sides' scores. They are the `shown` ones, in order,
 * and then the one in hand if it is not among them.
 * @param {Unit} unit
 * @param {number} frame
 */
function samplesAt({ shown, samples, labels, sides }, frame) {
  const all = shown.numbers.map((number, k) => {
    const scores = sides.map((side) => side.scores?.[frame][k]);
    return { number, label: shown.labels[k], current: false, scores };
  });
  if (!frame) return all;
  const scores = sides.map((side) => side.newScore[frame]);
  const inHand = { number: samples[frame], label: labels[frame], current: true, scores };
  const place = shown.numbers.indexOf(inHand.number);
  return place < 0 ? [...all, inHand] : all.with(place, inHand);
}

/**
 * Return the tooltip of a sample.
 * @type {(unit: Unit, sample: ReturnType<typeof samplesAt>[0], ...more: string[]) => string}
 */
function describe({ classes, sides }, { number, label, scores }, ...more) {
  const scored = sides.map(({ name }, k) => `${name} now scores it ${figures(scores[k] ?? null)}`);
  const lines = [`Sample ${number}, ${classes[label > 0 ? 0 : 1]}`, ...more];
  return [...lines, ...(scores[0] === undefined ? [] : scored)].join("\n");
}

/**
 * Return the end of a caption, which says if some samples are left out.
 * @param {Unit} unit
 */
function howToRead({ shown, count }) {
  const [some, all] = [shown.numbers.length, count].map((n) => n.toLocaleString("en"));
  const thinned = some === all ? "" : ` ${some} of ${all} are drawn, and always the one in hand.`;
  return POINT_AT + thinned;
}

/**
 * Return a value in the file's own units, without the digits that its scaled form did not hold.
 * @type {(value: number, scaling: Axis["scaling"]) => number}
 */
function unscaled(value, scaling) {
  if (!scaling) return value;
  const [offset, divisor] = scaling;
  const step = 10 ** (Math.floor(Math.log10(divisor)) - 3);
  return Number((Math.round((value * divisor + offset) / step) * step).toPrecision(15));
}
