// One step of the rule in numbers: the score, the test and the correction, on each side.
import { className, figures, ifScaled, listed } from "report/unit.js";
import { element } from "shared/elements.js";
import { equation } from "shared/numbers.js";

/** @typedef {import("report/unit.js").Unit} Unit */
/** @typedef {import("report/unit.js").Side} Side */
/** @typedef {(Node | string)[]} Words */

const MOST_LINE_TERMS = 12;

/**
 * @param {HTMLElement} host
 * @param {Unit} unit
 * @param {number} frame
 */
export function fillWorking(host, unit, frame) {
  const label = unit.labels[frame];
  const among = unit.several && label < 0 ? "among" : "of";
  const lead = frame
    ? `Sample ${unit.samples[frame]} is ${among} ${className(unit, label)}, so y = ${signed(label)}. ` +
      `Its ${ifScaled(unit, "inputs")} x have a ${unit.sides[0].inputs[frame][0]} in front, for the bias.`
    : `Where y·score is too low for a sample x with the label y, w becomes w + ${change(unit)}.`;
  const note = frame === unit.parting ? [element("b", { class: "alert" }, "The first difference. ")] : [];
  host.replaceChildren(
    element("p", {}, ...note, lead),
    ...unit.sides.map((side) => {
      const rows = Object.entries(working(unit, side, frame)).flatMap(([name, words]) => [
        element("dt", {}, name),
        element("dd", {}, ...words),
      ]);
      const list = element("dl", { class: "facts" }, ...rows);
      return element("div", { class: "side" }, element("b", {}, side.name), list);
    }),
  );
}

/**
 * @param {Unit} unit
 * @param {Side} side
 * @param {number} frame
 * @returns {Record<string, Words>}
 */
function working(unit, side, frame) {
  const last = frame === unit.passes.length - 1 && !unit.several;
  const end = { Line: [line(unit, (side.lines ?? side.weights)[frame])], ...(last && { End: [side.outcome] }) };
  if (!frame) return { Weights: [`${ifScaled(unit, "w")} = ${listed(side.before[0], unit.width)}`], ...end };
  if (unit.passes[frame] > side.lastPass) {
    return { Stopped: [`after pass ${side.lastPass.toLocaleString("en")}`], ...end };
  }
  return {
    Score: score(unit, side, frame),
    Test: test(unit, side, frame),
    Update: side.corrected[frame] ? correction(unit, side, frame) : ["w stays as it is"],
    ...end,
  };
}

/** @typedef {(unit: Unit, side: Side, frame: number) => Words} Row */

/** @type {Row} */
function score(unit, { before, inputs, score: scores }, frame) {
  const factor = (/** @type {number} */ value) => (value < 0 ? `(${figures(value)})` : figures(value));
  const products = before[frame].map((w, j) => `${j ? "+" : "="} ${factor(w)}·${factor(inputs[frame][j])}`);
  const more = unit.width > products.length ? ["+ …"] : [];
  return [...terms("w·x", ...products, ...more), result(scores[frame])];
}

/** @type {Row} */
function test(unit, side, frame) {
  const [product, corrected] = [unit.labels[frame] * side.score[frame], side.corrected[frame]];
  const limit = unit.margin ? `the margin of ${figures(unit.margin)}` : "0";
  const relation = side.ties.includes(frame) ? "a tie with" : corrected ? "below" : "above";
  const answer = !corrected ? "right" : product > 0 ? "too close" : "a mistake";
  return [`y·score = ${figures(product)}, ${relation} ${limit}: `, element("b", {}, answer)];
}

/** @type {Row} */
function correction(unit, side, frame) {
  const [before, steps] = [side.before[frame], (side.steps ?? side.inputs)[frame]];
  const sum = `${unit.labels[frame] > 0 ? "+" : "−"} ${listed(steps, unit.width)}`;
  const after = listed(side.weights[frame].slice(0, before.length), unit.width);
  const words = terms(`w + ${change(unit)}`, `= ${listed(before, unit.width)}`, sum);
  if (side.corrected[frame] === 1) return [...words, element("b", { class: "term" }, `= ${after}`)];
  const { format, overflow } = unit.registers;
  const cause = `overflows ${format}, and ${overflow === "wrap" ? "wraps" : "saturates"} to `;
  return [...words, element("b", { class: "alert" }, cause), element("b", { class: "term" }, after)];
}

/**
 * @param {Unit} unit
 * @param {number[]} weights
 */
function line({ names, width }, weights) {
  if (weights.length === width && !weights.slice(1).some(Boolean)) return "none";
  const written = equation(weights.slice(0, MOST_LINE_TERMS).map(figures), names.slice(1));
  return width > MOST_LINE_TERMS ? written.replace(/= 0$/, "+ … = 0") : written;
}

/** @param {Unit} unit */
function change({ rate }) {
  return rate === 1 ? "y·x" : `y·${figures(rate)}·x`;
}

/** @param {number} label */
function signed(label) {
  return label > 0 ? "+1" : "−1";
}

/** @param {number} value */
function result(value) {
  return element("b", { class: "term" }, `= ${figures(value)}`);
}

/**
 * Lines break between the terms, and within one only if it is wider than a line.
 * @param {...string} parts
 */
function terms(...parts) {
  return parts.flatMap((part) => [element("span", { class: "term" }, part), " "]);
}
