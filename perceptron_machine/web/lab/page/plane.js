// The plane at one moment, and the part of it that is in view.
import { weightsAfter } from "lab/moment.js";
import { drawContradiction, drawMargin, drawRegions } from "lab/overlays.js";
import { find } from "shared/elements.js";
import { equation } from "shared/numbers.js";
import { drawPlane, legend } from "shared/plane.js";

/** @typedef {import("lab/types.js").Data} Data */
/** @typedef {import("shared/svg.js").Point} Point */
/** @typedef {import("shared/chart.js").Range} Range */

const ROOM = 0.18; // of the dots' span, on each side
const MOST_UNEQUAL = 5; // spans that differ more get scales of their own
const SNAPS_ACROSS = 24; // at least, in the height or width of the view

export class Plane {
  /** @type {import("shared/chart.js").Chart | null} */
  chart = null;
  /** @type {Range[]} */
  #view = [];
  #viewOf = "";
  /** @type {Set<string>} */
  #drawn = new Set();

  /**
   * @param {import("lab/state.js").State} state
   * @param {import("lab/moment.js").Moment | null} moment
   * @param {Data} runOn The dots of the moment's run.
   * @param {boolean} holdStill Keep the view, whatever the dots do.
   */
  draw({ data, axes, proof }, moment, runOn, holdStill) {
    const points = data.dots.map(({ x }) => onAxes(x, axes));
    if (!holdStill) this.#frame(points, JSON.stringify([data.names, axes]));
    const [x, y] = this.#view;
    const { run = null } = moment ?? {};
    const plain = run && !run.association ? run : null;
    const lines = moment && plain ? linesAt(moment, axes) : {};
    const samples = data.dots.map((dot, k) => ({
      at: points[k],
      label: dot.label,
      number: k + 1,
      current: k === moment?.dot,
      held: plain && String(runOn.dots[k]?.x) === String(dot.x) ? onAxes(plain.circuit.inputs[k].slice(1), axes) : undefined,
    }));
    samples.sort((a, b) => Number(a.current) - Number(b.current)); // the dot in hand lies on top
    const [xName, yName = ""] = axes.map((j) => data.names[j]);
    const { clientWidth: width, clientHeight: height } = find("#plane", HTMLElement);
    const isFlat = data.names.length <= 2;
    const showsMargin = Boolean(proof && isFlat && plain?.learning.best);
    const ratio = (x[1] - x[0]) / (y[1] - y[0]);
    this.chart = drawPlane({
      ...{ width, height, x, y, xName, yName, samples, ...lines },
      title: "The dots, and the line that parts them",
      equal: ratio < MOST_UNEQUAL && 1 / ratio < MOST_UNEQUAL,
      grid: plain?.inputFormat,
      beneath: (chart) => {
        if (!moment || !run || !isFlat) return;
        if (run.association) drawRegions(chart, run.association, moment.index + Number(moment.done));
        else if (run.learning.contradiction) drawContradiction(chart, runOn, run.learning.contradiction);
        else if (showsMargin && run.learning.best) drawMargin(chart, runOn, run.learning.best);
      },
    });
    const { svg } = this.chart;
    find("#picture", HTMLElement).replaceChildren(svg);
    const has = (/** @type {string} */ selector) => Boolean(svg.querySelector(selector));
    const hasLine = has("[data-line=circuit][d^=M]");
    const key = legend({
      circuit: hasLine || has("[data-region]") ? "circuit" : "",
      float: has("[data-line=float][d^=M]") ? "float" : "",
      before: has("[data-line=before][d^=M]") ? "before" : "",
      side: has("[data-side][d^=M], [data-region]") ? "positive side" : "",
      arrow: hasLine ? "weights" : "",
      current: run ? "dot in hand" : "",
      margin: showsMargin ? "margin" : "",
      radius: showsMargin ? "radius" : "",
      held: has("[data-held]") ? `as held in ${plain?.inputFormat.name}` : "",
      grid: has("[data-grid]") ? `${plain?.inputFormat.name} grid` : "",
    });
    find("#key", HTMLElement).replaceChildren(key);
    find("#equation", HTMLElement).textContent = moment ? caption(moment, runOn, hasLine) : "\u00a0";
  }

  /**
   * The values under the pointer.
   * @param {MouseEvent} event
   * @returns {Point}
   */
  under({ clientX, clientY }) {
    const { left, top } = find("#plane", HTMLElement).getBoundingClientRect();
    return this.chart?.under([clientX - left, clientY - top]) ?? [0, 0];
  }

  /** The view, widened to the shape of the frame. */
  get #seen() {
    return this.chart ? [this.chart.x, this.chart.y] : [];
  }

  /** @param {Point} point */
  isInView(point) {
    return this.#seen.every(([low, high], j) => low <= point[j] && point[j] <= high);
  }

  /** Dots land on multiples of a power of two, which a few bits hold exactly. */
  snapSteps() {
    const spans = this.#seen.map(([low, high]) => high - low);
    const alike = Math.max(...spans) < 3 * Math.min(...spans);
    return spans.map((span) => 2 ** Math.floor(Math.log2((alike ? Math.min(...spans) : span) / SNAPS_ACROSS)));
  }

  /**
   * The nearest such place in view.
   * @param {Point} point
   * @returns {Point}
   */
  snapped(point) {
    const [x, y] = this.snapSteps().map((step, j) => {
      const [low, high] = this.#seen[j].map((end) => end / step);
      return Math.max(Math.ceil(low), Math.min(Math.round(point[j] / step), Math.floor(high))) * step;
    });
    return [x, y];
  }

  /**
   * The view stays as it is while the dots change one at a time, and stay well inside it.
   * @param {Point[]} points
   * @param {string} subject Which inputs they are.
   */
  #frame(points, subject) {
    const isInside = (/** @type {Point} */ point) =>
      this.#seen.every(([low, high], j) => Math.abs(point[j] - (low + high) / 2) < (high - low) * 0.47);
    const drawn = new Set(points.map(String));
    const newcomers = [...drawn].filter((point) => !this.#drawn.has(point));
    this.#drawn = drawn;
    if (subject === this.#viewOf && newcomers.length <= 1 && points.every(isInside)) return;
    this.#viewOf = subject;
    this.#view = [0, 1].map((j) => around(points.map((point) => point[j])));
  }
}

/** @type {(moment: import("lab/moment.js").Moment, data: Data, isInView: boolean) => string} */
function caption({ run, index, done }, { names }, isInView) {
  if (run.association) return `${run.association.wiring.length} association units bend the border`;
  const weights = weightsAfter(run.circuit, index + Number(done));
  if (!weights.slice(1).some(Boolean)) return "No line: the inputs’ weights are all 0";
  return `${equation(weights, names)}${isInView ? "" : ", out of view"}`;
}

/** @type {(x: number[], axes: number[]) => Point} */
export function onAxes(x, [across, up]) {
  return [x[across], x[up] ?? 0];
}

/**
 * A range around the values, with the origin too if that is near.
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
 * With more than two inputs, the lines are those of the slice through the dot in hand.
 * @param {import("lab/moment.js").Moment} moment
 * @param {number[]} axes
 * @returns {Pick<import("shared/plane.js").Contents, "circuit" | "float" | "before">}
 */
function linesAt({ run, index, dot, done }, axes) {
  /** @type {(side: import("lab/types.js").Side, samples: number) => number[]} */
  const line = (side, samples) => {
    const [bias, ...weights] = weightsAfter(side, samples);
    const unseen = weights.map((weight, j) => (axes.includes(j) ? 0 : weight * side.inputs[dot][j + 1]));
    return [unseen.reduce((sum, part) => sum + part, bias), ...onAxes(weights, axes)];
  };
  const samples = index + Number(done);
  const moved = done && run.circuit.steps[index]?.corrected;
  return {
    circuit: line(run.circuit, samples),
    float: line(run.float, samples),
    before: moved ? line(run.circuit, index) : undefined,
  };
}
