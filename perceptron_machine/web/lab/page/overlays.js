// What the plane shows beneath its dots: why no line exists, the margin, or the units' regions.
import { colourOf, cut } from "shared/plane.js";
import { COLOUR } from "shared/svg.js";

/** @typedef {import("shared/chart.js").Chart} Chart */
/** @typedef {import("shared/svg.js").Point} Point */
/** @typedef {import("lab/types.js").Data} Data */

/**
 * The segment or triangle between the positive dots that contradict, and that between the negative.
 * @param {Chart} chart
 * @param {Data} data
 * @param {number[]} indices
 */
export function drawContradiction(chart, { dots }, indices) {
  for (const label of [1, -1]) {
    const own = indices.map((k) => dots[k]).filter((dot) => dot.label === label);
    const corners = own.map(({ x }) => /** @type {Point} */ ([x[0], x[1] ?? 0]));
    const paint = { fill: colourOf(label), "fill-opacity": 0.1, opacity: 0.6, "data-contradiction": "" };
    if (own.length > 1) chart.curve([...corners, corners[0]], colourOf(label), 4, paint);
  }
}

/**
 * The band around the best line that holds no dot, and a circle through the farthest dot.
 * @param {Chart} chart
 * @param {Data} data
 * @param {{line: number[], margin: number}} best
 */
export function drawMargin(chart, { dots }, { line: [bias, ...weights], margin }) {
  const edges = [-margin, margin].map((level) => cut(chart, [bias - level, ...weights]));
  const [outer, inner] = edges.map(({ region }) => [...region, ...region.slice(0, 1)]);
  const band = { fill: COLOUR.weights, "fill-opacity": 0.16, "fill-rule": "evenodd", "data-margin": "" };
  chart.curve([...outer, ...inner], "none", 0, band);
  for (const { ends } of edges) chart.curve(ends, COLOUR.weights, 1);

  const [farthest] = dots.map(({ x }) => x).sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  const [reach, end] = [Math.hypot(...farthest), /** @type {Point} */ ([farthest[0], farthest[1] ?? 0])];
  const turns = Array.from({ length: 181 }, (_, k) => (k * Math.PI) / 90);
  chart.curve(turns.map((turn) => [reach * Math.cos(turn), reach * Math.sin(turn)]), COLOUR.edge, 1);
  chart.curve([[0, 0], end], COLOUR.edge, 1.5);
}

/**
 * Behind association units, the positive side is some of the boxes between the photocells' cuts.
 * @param {Chart} chart
 * @param {import("lab/types.js").Association} association
 * @param {number} samples How many have been presented.
 */
export function drawRegions(chart, { cuts: [across, up = []], positive }, samples) {
  const boxes = positive[Math.min(samples, positive.length - 1)];
  /** @type {(cuts: number[], range: number[]) => number[]} */
  const bounded = (cuts, [low, high]) => [low, ...cuts.map((at) => Math.max(low, Math.min(at, high))), high];
  const [xs, ys] = [bounded(across, chart.x), bounded(up, chart.y)];
  /** @type {(i: number, j: number) => string} */
  const side = (i, j) => boxes[i * (up.length + 1) + j];
  const shade = { fill: COLOUR.positive, "fill-opacity": 0.12, "shape-rendering": "crispEdges", "data-region": "" };
  /** @type {(from: Point, to: Point, isBorder: boolean) => void} */
  const edge = (from, to, isBorder) => {
    chart.curve([from, to], isBorder ? COLOUR.ink : COLOUR.faint, isBorder ? 2.5 : 1, { "stroke-linecap": "square" });
  };
  for (let i = 0; i <= across.length; i++) {
    for (let j = 0; j <= up.length; j++) {
      const [left, right, low, high] = [xs[i], xs[i + 1], ys[j], ys[j + 1]];
      if (side(i, j) === "1") chart.curve([[left, low], [right, low], [right, high], [left, high]], "none", 0, shade);
      if (i) edge([left, low], [left, high], side(i, j) !== side(i - 1, j));
      if (j) edge([left, low], [right, low], side(i, j) !== side(i, j - 1));
    }
  }
}
