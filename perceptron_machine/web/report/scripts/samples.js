// The samples at one step: in the plane with both lines or, above two inputs, by their scores.
import { keyEntry } from "report/figure.js";
import { acting, className, figures, ifScaled, listed } from "report/unit.js";
import { Chart, extent, unscaled } from "shared/chart.js";
import { cut, drawPlane, drawSample, legend } from "shared/plane.js";
import { COLOUR, HALO, arrow, circle, path, text } from "shared/svg.js";

/** @typedef {import("report/unit.js").Unit} Unit */
/** @typedef {import("shared/svg.js").Point} Point */

const FEW = 30; // samples, which then get their numbers
const NUMBER = { ...HALO, fill: COLOUR.ink, "font-size": 11 };
const RING = { fill: "none", stroke: COLOUR.float };

/**
 * @param {Unit} unit
 * @param {number} frame
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawSamples(unit, frame, width) {
  const picture = unit.plane ? inPlane(unit, unit.plane, frame, width) : byScore(unit, frame, width);
  const [some, all] = [unit.shown.numbers.length, unit.count].map((n) => n.toLocaleString("en"));
  const thinned = some === all ? "" : ` ${some} of ${all} are drawn, and always the one in hand.`;
  return { ...picture, caption: `${picture.caption}Point at a sample to read it.${thinned}` };
}

/**
 * The samples that are always shown, and the one in hand last, so that it lies on top.
 * @param {Unit} unit
 * @param {number} frame
 */
function samplesAt(unit, frame) {
  const { shown, samples, labels, sides } = unit;
  const others = shown.numbers.map((number, k) => {
    const scores = sides.map((side) => side.scores?.[frame][k]);
    return { number, label: shown.labels[k], k, current: false, scores };
  });
  if (!frame) return others;
  const scores = sides.map((side) => side.newScore[frame]);
  const inHand = { number: samples[frame], label: labels[frame], k: -1, current: true, scores };
  return [...others.filter(({ number }) => number !== inHand.number), inHand];
}

/**
 * @param {Unit} unit
 * @param {ReturnType<typeof samplesAt>[0]} sample
 * @param {string[]} more
 */
function describe(unit, { number, label, scores }, more = []) {
  const scored = scores.flatMap((score, s) =>
    score === undefined ? [] : [`${unit.sides[s].name} now scores it ${figures(score)}`],
  );
  return [`Sample ${number}, ${className(unit, label)}`, ...more, ...scored].join("\n");
}

/** @param {Unit} unit */
function classKey(unit) {
  return { positive: className(unit, 1), negative: className(unit, -1) };
}

/**
 * @param {Unit} unit
 * @param {import("report/unit.js").Plane} plane
 * @param {number} frame
 * @param {number} width
 */
function inPlane(unit, { box, equal, given, held, grid, scalings }, frame, width) {
  const [hardware, software] = unit.sides;
  /** @type {(inputs: number[]) => Point} */
  const point = ([, x, y = 0]) => [x, y];
  const samples = samplesAt(unit, frame).map((sample) => ({
    ...sample,
    at: sample.current ? point(software.inputs[frame]) : given[sample.k],
    held: held && sample.current ? point(hardware.inputs[frame]) : held?.[sample.k],
  }));
  const [circuit, float] = unit.sides.map((side) => side.weights[frame]);
  const before = hardware.corrected[frame] ? hardware.before[frame] : undefined;
  const level = unit.width < 3;
  const chart = drawPlane({
    ...{ width, height: level ? 190 : Math.min(390, width), equal, level, scalings },
    ...{ x: [box[0], box[1]], y: [box[2], box[3]], xName: unit.names[1], yName: unit.names[2] },
    ...{ circuit, float, before, grid: level ? undefined : (grid ?? undefined) },
    samples: held ? samples.map(({ at, label, current }) => ({ at, label, current })) : samples,
    title: "The samples in the plane, with the line of each side",
  });
  if (held) drawRounding(chart, samples);
  /** @type {(weights: number[] | undefined, words: string) => string} */
  const ifSeen = (weights, words) => (weights && cut(chart, weights).ends.length ? words : "");
  const key = legend({
    ...classKey(unit),
    current: frame ? "in hand" : "",
    held: held ? `as held in ${unit.inputFormat}` : "",
    circuit: ifSeen(circuit, hardware.name),
    float: ifSeen(float, software.name),
    before: ifSeen(before, "before this step"),
    side: cut(chart, circuit).region.length ? "positive side" : "",
    arrow: ifSeen(circuit, ifScaled(unit, "weights")),
  });
  const inputs = (/** @type {Point} */ at) => listed(at.slice(0, unit.width - 1).map((value, j) => unscaled(value, scalings[j])));
  const spots = samples.map((sample) => {
    const moved = sample.held ? [`held as ${inputs(sample.held)}`] : [];
    return { at: chart.at(sample.at), words: describe(unit, sample, [inputs(sample.at), ...moved]) };
  });
  let caption = held ? `The solid line was learned from the crosses, where ${unit.inputFormat} puts the samples. ` : "";
  if (!ifSeen(circuit, "seen")) {
    caption = circuit.slice(1).some(Boolean)
      ? "The solid line lies outside the frame. "
      : "These weights make no line: every sample has the same score. ";
  }
  if ((!equal || unit.scaled) && !level) caption += "The axes differ in scale. ";
  return { svg: chart.svg, key, spots, caption };
}

/**
 * A cross where the circuit holds each sample. It may lie close, so the number stands aside.
 * @param {Chart} chart
 * @param {{at: Point, held?: Point, number: number, current: boolean}[]} samples
 */
function drawRounding(chart, samples) {
  for (const { at, held = at, number, current } of samples) {
    const [from, [x, y]] = [chart.at(at), chart.at(held)];
    if (current || samples.length <= FEW) {
      text(chart.area, [from[0] + 7, from[1] - 6], String(number), { ...NUMBER, "text-anchor": "start" });
    }
    if (at.every((value, axis) => value === held[axis])) continue;
    const r = samples.length <= FEW ? 3.5 : 2;
    path(chart.area, [from, [x, y]], COLOUR.ink, r / 4);
    path(chart.area, [[x - r, y - r], [x + r, y + r]], COLOUR.ink, r / 2, { "data-held": number });
    path(chart.area, [[x - r, y + r], [x + r, y - r]], COLOUR.ink, r / 2);
  }
}

/**
 * @param {Unit} unit
 * @param {number} frame
 * @param {number} width
 */
function byScore(unit, frame, width) {
  const samples = samplesAt(unit, frame);
  const side = acting(unit, frame);
  const scores = samples.flatMap((sample) => sample.scores.map((score) => score ?? null));
  const [low, high] = extent([...scores, frame ? side.score[frame] : 0]);
  const chart = new Chart({
    ...{ width, height: Math.min(390, width), whole: true, xName: "sample", yName: "score" },
    x: [1 - unit.count * 0.05, unit.count * 1.05],
    y: [low - (high - low) * 0.06, high + (high - low) * 0.06],
    title: "The score of each sample",
  });
  chart.bar(chart.x, chart.y[1], { fill: COLOUR.positive, "fill-opacity": 0.12 });
  const spots = samples.map((sample) => {
    const [ours, theirs] = sample.scores.map((score) => chart.at([sample.number, score ?? 0]));
    if (Math.abs(ours[1] - theirs[1]) > 1) circle(chart.area, theirs, 4, RING);
    if (sample.current) {
      const [from, to] = [side.score, side.newScore].map((s) => chart.at([sample.number, s[frame]]));
      const gap = to[1] - from[1];
      if (Math.abs(gap) > 28) arrow(chart.area, from, [to[0], to[1] - 18 * Math.sign(gap)], COLOUR.lit);
    }
    const mark = drawSample(chart.area, ours, sample, samples.length > FEW ? Infinity : 1);
    if (sample.current) mark.dataset.current = String(sample.number);
    return { at: ours, words: describe(unit, sample) };
  });
  const key = legend({ ...classKey(unit), current: frame ? "in hand" : "", side: "positive side" });
  key.append(keyEntry("floating point, where it differs", (svg) => circle(svg, [11, 7], 4, RING)));
  const caption = "Learning is done when every disc is above 0, and every square below. ";
  return { svg: chart.svg, key, spots, caption };
}
