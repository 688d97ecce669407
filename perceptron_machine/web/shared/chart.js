// A picture with its key, and a chart: a picture with axes, which turns values into pixels.
import { element } from "shared/elements.js";
import { short } from "shared/numbers.js";
import { END, add, drawing, path, rect, stroke, text } from "shared/svg.js";

/** @import { Attributes } from "shared/elements.js" */
/** @import { Point } from "shared/svg.js" */
/** @typedef {[low: number, high: number]} Range */

/**
 * @typedef {object} Axis
 * @property {Range} range
 * @property {string} [name]
 * @property {"whole" | "none"} [ticks] Ticks stand at whole numbers only, or are left out.
 * @property {[offset: number, divisor: number]} [scaling] The ticks give the values before it.
 */

/**
 * @typedef {object} Axes
 * @property {number} width In pixels, with the ticks and names.
 * @property {number} height
 * @property {string} title What a screen reader says.
 * @property {Axis} x
 * @property {Axis} y
 * @property {boolean} [equal] One range is widened until both have the same scale.
 * @property {boolean} [unruled] Only the ticks at 0 get a rule across the chart.
 */

/** A drawing, with the key, the caption and the tooltips that go with it. */
export class Picture {
  key = element("ul", { class: "legend" });
  caption = "";
  /** @type {{at: Point, words: string}[]} The words to show when the pointer is near each pixel. */
  tips = [];

  /**
   * @param {number} width
   * @param {number} height
   * @param {string} title What a screen reader says.
   */
  constructor(width, height, title) {
    this.svg = drawing(width, height, title);
  }

  /**
   * Add an entry to the key.
   * @param {string} words
   * @param {(symbol: Element) => unknown} draw Draws its symbol, in 22 by 14 pixels.
   */
  explain(words, draw) {
    const symbol = drawing(22, 14);
    draw(symbol);
    this.key.append(element("li", {}, symbol, words));
  }
}

/** A picture with two axes. What is drawn into its `area` is cut off at the frame. */
export class Chart extends Picture {
  /** @param {Axes} axes */
  constructor({ width, height, title, x, y, equal, unruled }) {
    super(width, height, title);
    const [left, right, top, bottom] = [30 + 7 * longestTick(y), width - 8, 8, height - 34];
    const scale = Math.max(span(x.range) / (right - left), span(y.range) / (bottom - top));
    /** @type {Range} The pixels at the ends of `x`. */
    this.across = [left, right];
    /** @type {Range} The pixels at the ends of `y`. */
    this.down = [bottom, top];
    this.x = equal ? widened(x.range, scale * (right - left)) : x.range;
    this.y = equal ? widened(y.range, scale * (bottom - top)) : y.range;

    /** @type {(tick: number, ends: Point[]) => void} */
    const rule = (tick, ends) => {
      if (!tick || !unruled) path(this.svg, ends, stroke(tick ? "well" : "edge"));
    };
    for (const { tick, value } of ticks({ ...y, range: this.y }, Math.max(4, (bottom - top) / 50))) {
      const [, down] = this.at([0, value]);
      rule(tick, [[left, down], [right, down]]);
      text(this.svg, [left - 5, down + 4], short(tick, 12), END);
    }
    const fitting = Math.max(2, (right - left) / (36 + 7 * longestTick(x)));
    for (const { tick, value } of ticks({ ...x, range: this.x }, fitting)) {
      const [across] = this.at([value, 0]);
      rule(tick, [[across, top], [across, bottom]]);
      text(this.svg, [across, bottom + 14], short(tick, 12));
    }
    text(this.svg, [(left + right) / 2, height - 4], x.name ?? "");
    text(this.svg, [-(top + bottom) / 2, 12], y.name ?? "", { transform: "rotate(-90)" });

    const box = { x: left, y: top, width: right - left, height: bottom - top };
    add(this.svg, "rect", { ...box, ...stroke("faint") });
    this.area = add(this.svg, "svg", { ...box, viewBox: Object.values(box).join(" ") });
  }

  /**
   * Return the pixel of a pair of values.
   * @param {number[]} values
   * @returns {Point}
   */
  at([x, y]) {
    return [rescaled(x, this.x, this.across), rescaled(y, this.y, this.down)];
  }

  /**
   * Return the pair of values under a pixel.
   * @param {Point} pixel
   * @returns {Point}
   */
  under([across, down]) {
    return [rescaled(across, this.across, this.x), rescaled(down, this.down, this.y)];
  }

  /**
   * Draw a line through pairs of values, or the shape that they outline if `paint` has a fill.
   * @param {number[][]} values
   * @param {Attributes} paint
   * @param {string} words Its entry in the key. With no words, or no values, it gets none.
   */
  curve(values, paint, words = "") {
    path(this.area, values.map((pair) => this.at(pair)), paint);
    if (!words || !values.length) return;
    if ("fill" in paint) this.explain(words, (symbol) => rect(symbol, [1, 1], [20, 12], paint));
    else this.explain(words, (symbol) => path(symbol, [[0, 7], [22, 7]], paint));
  }

  /**
   * Draw a box that covers a range on each axis.
   * @type {(x: Range, y: Range, paint: Attributes, words?: string) => void}
   */
  box([left, right], [low, high], paint, words) {
    this.curve([[left, low], [left, high], [right, high], [right, low]], paint, words);
  }
}

/**
 * Return a range that holds 0 and all the values, with a little room.
 * @param {(number | null | undefined)[]} values
 * @returns {Range}
 */
export function extent(values) {
  let [low, high] = [0, 0];
  for (const value of values) [low, high] = [Math.min(low, value ?? 0), Math.max(high, value ?? 0)];
  const room = (high - low) * 0.06 || 1;
  return [low < 0 ? low - room : 0, high + room];
}

/**
 * Return the length of a range.
 * @param {Range} range
 */
export function span([low, high]) {
  return high - low;
}

/**
 * Return the range of this length that has the same middle.
 * @type {(range: Range, length: number) => Range}
 */
export function widened([low, high], length) {
  return [(low + high - length) / 2, (low + high + length) / 2];
}

/**
 * Return the number that lies as far along `to` as `value` lies along `from`.
 * @type {(value: number, from: Range, to: Range) => number}
 */
function rescaled(value, from, to) {
  return to[0] + ((value - from[0]) / span(from)) * span(to);
}

/**
 * Return about so many ticks for an axis: each one's round number, and the value where it stands.
 * @param {Axis} axis
 * @param {number} about
 */
function ticks({ range, ticks: kind, scaling: [offset, divisor] = [0, 1] }, about) {
  const [low, high] = range.map((end) => end * divisor + offset);
  const rough = (high - low) / about;
  const power = 10 ** Math.floor(Math.log10(rough));
  const multiple = [1, 2, 5].find((m) => m * power >= rough * 0.999) ?? 10;
  const step = Math.max(kind === "whole" ? 1 : 0, power * multiple);
  const first = Math.ceil(low / step);
  const length = kind === "none" ? 0 : Math.min(20, Math.floor(high / step) - first + 1);
  const round = Array.from({ length }, (_, k) => Number(((first + k) * step).toPrecision(12)));
  return round.map((tick) => ({ tick, value: (tick - offset) / divisor }));
}

/**
 * Return how many characters the longest tick of an axis has.
 * @param {Axis} axis
 */
function longestTick(axis) {
  return Math.max(2, ...ticks(axis, 6).map(({ tick }) => short(tick, 12).length));
}
