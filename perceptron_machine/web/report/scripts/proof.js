// The convergence proof on this run's own weights, or why there is none.
import { keyEntry, keyOf } from "report/figure.js";
import { figures } from "report/unit.js";
import { Chart, extent } from "shared/chart.js";
import { element } from "shared/elements.js";
import { plural, short } from "shared/numbers.js";
import { COLOUR, DASHED, circle, path } from "shared/svg.js";

/** @typedef {import("report/unit.js").Unit} Unit */
/** @typedef {import("shared/svg.js").Point} Point */

const DOT = { fill: COLOUR.lit, stroke: COLOUR.paper };

/**
 * @param {HTMLElement} host
 * @param {Unit} unit
 */
export function explainProof(host, { proof, margin: wanted, resumed }) {
  if ("none" in proof) {
    const rows = (proof.certificate ?? []).map((line) => element("pre", {}, line.trim()));
    host.replaceChildren(element("p", {}, proof.none), rows.length ? element("div", { class: "card" }, ...rows) : "");
    return;
  }
  const { samples, margin, radius, bound, exact } = proof;
  const words = [
    `A line does separate ${samples}.`,
    `The best, with the weights w* of length 1, clears them all by the margin γ = ${short(margin)}.`,
    `The longest sample has the length R = ${short(radius)}.`,
    wanted ? `The rule asks for a margin of its own, ${figures(wanted)}.` : "",
    `That allows at most ${plural(bound ?? Infinity, "correction")}${resumed ? " after the saved run" : ""}, as the three charts show.`,
    exact ? "" : "This run had rounded steps or overflow, which the proof does not cover, so a curve may cross its limit.",
  ];
  host.replaceChildren(element("p", {}, words.join(" ")));
}

/**
 * What draws each of the three charts.
 * @param {import("report/unit.js").Proof} proof
 */
export function drawProof({ margin, growth, rate, along, length, cosine }) {
  const floor = (/** @type {number} */ k) => along[0] + k * rate * margin;
  const ceiling = (/** @type {number} */ k) => Math.hypot(length[0], rate * growth * Math.sqrt(k));
  return {
    along: curveOf("w*·w", along, "at least", floor, "Each correction adds at least rate × γ."),
    length: curveOf("‖w‖", length, "at most", ceiling,
      `Each correction adds at most ${short((rate * growth) ** 2)} to its square.`),
    cosine: curveOf("cos β", cosine, "at least", (k) => floor(k) / ceiling(k),
      "β is the angle between w and w*, so cos β = w*·w / ‖w‖. Its limit rises with every " +
      "correction, so the corrections must end.", 1),
  };
}

/**
 * @param {string} name
 * @param {number[]} values One for each frame.
 * @param {string} relation
 * @param {(corrections: number) => number} limit
 * @param {string} caption
 * @param {number} [top] A value that the curve can never pass.
 * @returns {(unit: Unit, frame: number, width: number) => import("report/figure.js").Picture}
 */
function curveOf(name, values, relation, limit, caption, top) {
  return ({ sides: [{ made, name: who }] }, frame, width) => {
    const span = Math.max(1, made[made.length - 1] - made[0]);
    const limits = Array.from({ length: 81 }, (_, k) => span * (k / 80) ** 2)
      .map((k) => /** @type {Point} */ ([made[0] + k, limit(k)]))
      .filter(([, value]) => Number.isFinite(value));
    const chart = new Chart({
      ...{ width, height: 200, xName: "corrections", whole: true },
      x: [made[0], made[0] + span * 1.03],
      y: extent([...values, ...limits.map(([, value]) => value), top ?? 0]),
      title: `${name} against the corrections, with the proof’s limit`,
    });
    const points = made.map((k, index) => /** @type {Point} */ ([k, values[index] ?? NaN]));
    if (top) chart.curve([[chart.x[0], top], [chart.x[1], top]], COLOUR.alert, 1.5);
    chart.curve(points, COLOUR.ink, 2);
    chart.curve(limits, COLOUR.weights, 2.5, DASHED);
    if (values[frame] !== null) circle(chart.svg, chart.at(points[frame]), 5, DOT);
    const key = keyOf([
      keyEntry(who, (svg) => path(svg, [[0, 7], [22, 7]], COLOUR.ink, 2)),
      keyEntry(relation, (svg) => path(svg, [[1, 7], [22, 7]], COLOUR.weights, 2.5, DASHED)),
      keyEntry("this step", (svg) => circle(svg, [11, 7], 5, DOT)),
    ]);
    const spots = points
      .filter(([, value]) => Number.isFinite(value))
      .map(([k, value]) => ({
        at: chart.at([k, value]),
        words: `${name} = ${figures(value)} after ${plural(k, "correction")}`,
      }));
    return { svg: chart.svg, key, caption, spots };
  };
}
