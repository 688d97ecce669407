// Axes with ticks, and the way between values and pixels.
import { short, shorten } from "shared/numbers.js";
import { COLOUR, add, drawing, path, text } from "shared/svg.js";

/** @typedef {import("shared/svg.js").Point} Point */
/** @typedef {[low: number, high: number]} Range */
/** @typedef {[offset: number, divisor: number]} Scaling */

/**
 * @typedef {object} Axes
 * @property {number} width In pixels, with the ticks and names.
 * @property {number} height
 * @property {string} title What a screen reader says.
 * @property {Range} x
 * @property {Range} y
 * @property {string} [xName]
 * @property {string} [yName]
 * @property {Scaling[]} [scalings] Those of x and y. The ticks then give the values before scaling.
 * @property {boolean} [equal] Widen one range until both have the same scale.
 * @property {boolean} [whole] Ticks along x stand at whole numbers only.
 * @property {boolean} [bare] No ticks along x.
 * @property {boolean} [level] No ticks along y.
 * @property {boolean} [counts] Ticks along y stand at whole numbers only.
 * @property {boolean} [unruled] No rules across the chart, but those through 0.
 */

/**
 * A range that holds 0 and all the values, with a little room.
 * @param {(number | null)[]} values
 * @returns {Range}
 */
export function extent(values) {
  let [low, high] = [0, 0];
  for (const value of values) [low, high] = [Math.min(low, value ?? 0), Math.max(high, value ?? 0)];
  const room = (high - low) * 0.06 || 1;
  return [low < 0 ? low - room : 0, high + room];
}

/**
 * About so many round numbers within a range.
 * @param {Range} range
 * @param {number} about
 */
export function ticks([low, high], about, whole = false) {
  const rough = (high - low) / about;
  const power = 10 ** Math.floor(Math.log10(rough));
  const multiple = [1, 2, 5].find((m) => m * power >= rough * 0.999) ?? 10;
  const step = Math.max(whole ? 1 : 0, power * multiple);
  const first = Math.ceil(low / step);
  const length = Math.min(20, Math.floor(high / step) - first + 1);
  return Array.from({ length }, (_, k) => Number(((first + k) * step).toPrecision(12)));
}

/**
 * A value before its scaling, without the digits that the scaled one did not hold.
 * @param {number} value
 * @param {Scaling} [scaling]
 */
export function unscaled(value, scaling) {
  if (!scaling) return value;
  const [offset, divisor] = scaling;
  const step = 10 ** (Math.floor(Math.log10(divisor)) - 3);
  return Number((Math.round((value * divisor + offset) / step) * step).toPrecision(15));
}

/**
 * @param {Range} range
 * @param {Scaling} [scaling]
 * @returns {Range}
 */
function unscaledRange([low, high], scaling) {
  return [unscaled(low, scaling), unscaled(high, scaling)];
}

/** Put `svg` into the page, and draw into `area`, which cuts off what leaves the frame. */
export class Chart {
  /** @param {Axes} axes */
  constructor(axes) {
    const { width, height, x, y } = axes;
    this.frame = { left: 30 + 7 * longestTick(unscaledRange(y, axes.scalings?.[1])), right: width - 8, top: 8, bottom: height - 34 };
    const { left, right, top, bottom } = this.frame;
    const scale = Math.max((x[1] - x[0]) / (right - left), (y[1] - y[0]) / (bottom - top));
    /** @type {(range: Range, pixels: number) => Range} */
    const widen = ([a, b], pixels) => [(a + b - scale * pixels) / 2, (a + b + scale * pixels) / 2];
    this.x = axes.equal ? widen(x, right - left) : x;
    this.y = axes.equal ? widen(y, bottom - top) : y;
    this.svg = drawing(width, height, axes.title);
    this.#drawAxes(axes);
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    add(this.svg, "rect", { ...box, fill: "none", stroke: COLOUR.faint });
    this.area = add(this.svg, "svg", { ...box, viewBox: Object.values(box).join(" ") });
  }

  /**
   * The pixel of a pair of values.
   * @param {Point} values
   * @returns {Point}
   */
  at([a, b]) {
    const { x, y, frame } = this;
    return [
      frame.left + ((a - x[0]) / (x[1] - x[0])) * (frame.right - frame.left),
      frame.bottom - ((b - y[0]) / (y[1] - y[0])) * (frame.bottom - frame.top),
    ];
  }

  /**
   * The values under a pixel.
   * @param {Point} pixel
   * @returns {Point}
   */
  under([across, down]) {
    const { x, y, frame } = this;
    return [
      x[0] + ((across - frame.left) / (frame.right - frame.left)) * (x[1] - x[0]),
      y[0] + ((frame.bottom - down) / (frame.bottom - frame.top)) * (y[1] - y[0]),
    ];
  }

  /**
   * @param {Point[]} values
   * @param {string} stroke
   * @param {import("shared/elements.js").Attributes} more
   */
  curve(values, stroke, width = 1.5, more = {}) {
    const pixels = values.map((pair) => this.at(pair));
    return path(this.area, pixels, stroke, width, more);
  }

  /**
   * A bar from 0 up or down to `value`.
   * @param {Range} across
   * @param {number} value
   * @param {import("shared/elements.js").Attributes} paint
   */
  bar([from, to], value, paint) {
    return this.curve([[from, 0], [from, value], [to, value], [to, 0]], "none", 1.5, paint);
  }

  /** @param {Axes} axes */
  #drawAxes({ height, xName = "", yName = "", whole, bare, level, counts, unruled, scalings = [] }) {
    const { left, right, top, bottom } = this.frame;
    /** @type {(tick: number, from: Point, to: Point) => void} */
    const rule = (tick, from, to) => {
      if (!tick || !unruled) path(this.svg, [from, to], tick ? COLOUR.well : COLOUR.edge, 1);
    };
    const [x, y] = [unscaledRange(this.x, scalings[0]), unscaledRange(this.y, scalings[1])];
    /** @type {(tick: number, scaling?: Scaling) => number} */
    const scaled = (tick, [offset, divisor] = [0, 1]) => (tick - offset) / divisor;
    for (const tick of level ? [] : ticks(y, Math.max(4, (bottom - top) / 50), counts)) {
      const down = this.at([0, scaled(tick, scalings[1])])[1];
      rule(tick, [left, down], [right, down]);
      text(this.svg, [left - 5, down + 4], short(tick, 12), { "text-anchor": "end" });
    }
    const spacing = 36 + 7 * longestTick(x);
    for (const tick of bare ? [] : ticks(x, Math.max(2, (right - left) / spacing), whole)) {
      const across = this.at([scaled(tick, scalings[0]), 0])[0];
      rule(tick, [across, top], [across, bottom]);
      text(this.svg, [across, bottom + 14], short(tick, 12));
    }
    text(this.svg, [(left + right) / 2, height - 4], shorten(xName, 50));
    const upright = `translate(12,${(top + bottom) / 2}) rotate(-90)`;
    text(this.svg, [0, 0], shorten(yName, 36), { transform: upright });
  }
}

/** @param {Range} range */
function longestTick(range) {
  return Math.max(2, ...ticks(range, 6).map((tick) => short(tick, 12).length));
}
