// The circuit's recorded signals at one tick, and the parts that diagrams of them are made of.
import { short } from "shared/numbers.js";
import { COLOUR, add, text } from "shared/svg.js";

/** @typedef {import("shared/svg.js").Point} Point */
/** @typedef {{bits: string, fractionBits: number, value: string, isHigh: boolean}} Word */

/**
 * What each signal was at a tick. One that this circuit lacks is low.
 * @param {import("lab/types.js").Run} run
 * @param {number} tick
 * @returns {(name: string) => Word}
 */
export function signalsAt({ clocks: { signals } }, tick) {
  return (name) => {
    const { bits = 1, fractionBits = 0, values = [] } = signals[name] ?? {};
    return wordOf(BigInt(values[tick] ?? 0), bits, fractionBits);
  };
}

/** @type {(raw: bigint, bits: number, fractionBits: number) => Word} */
export function wordOf(raw, bits, fractionBits) {
  return {
    bits: BigInt.asUintN(bits, raw).toString(2).padStart(bits, "0"),
    fractionBits,
    value: short(Number(raw) / 2 ** fractionBits, 5),
    isHigh: raw !== 0n,
  };
}

export const START = { "text-anchor": "start" };
export const END = { "text-anchor": "end" };
export const STRONG = { fill: COLOUR.ink, "font-weight": 700 };

/**
 * A block of the diagram. A lit one also has a heavier edge.
 * @param {Element} svg
 * @param {Point} corner
 * @param {Point} size
 * @param {boolean} lit
 */
export function block(svg, [x, y], [width, height], lit = false) {
  const paint = lit
    ? { fill: COLOUR.litWash, stroke: COLOUR.lit, "stroke-width": 2, "data-lit": "" }
    : { fill: COLOUR.paper, stroke: COLOUR.edge };
  return add(svg, "rect", { x, y, width, height, rx: 5, ...paint });
}

/**
 * A word's bits as digits that end at `right`, with its binary point.
 * @param {Element} svg
 * @param {Point} end
 * @param {Word} word
 * @param {number} pitch Pixels to a digit.
 * @param {string} fill
 */
export function digits(svg, [right, y], { bits, fractionBits }, pitch, fill) {
  const whole = bits.length - fractionBits;
  const shown = fractionBits ? `${bits.slice(0, whole)}.${bits.slice(whole)}` : bits;
  const x = [...shown].map((_, k) => right - (shown.length - k - 0.5) * pitch).join(" ");
  return add(svg, "text", { x, y, fill, class: "mono", "text-anchor": "middle", "font-size": pitch * 1.55 }, shown);
}

/**
 * A register: a cell to a bit, filled for 1. Bits that differ from `earlier` are underlined.
 * @param {Element} svg
 * @param {Point} corner
 * @param {number} width
 * @param {Word} word
 * @param {Word} earlier
 */
export function cells(svg, [left, top], width, word, earlier = word) {
  const [count, gap] = [word.bits.length, word.fractionBits ? 4 : 0];
  const pitch = Math.min(15, (width - gap) / count);
  const first = left + (width - gap - pitch * count) / 2;
  const group = add(svg, "g", { class: "mono", "data-register": word.bits });
  [...word.bits].forEach((bit, k) => {
    const x = first + k * pitch + (k >= count - word.fractionBits ? gap : 0);
    const [fill, ink] = bit === "1" ? [COLOUR.ink, COLOUR.paper] : [COLOUR.well, COLOUR.grey];
    add(group, "rect", { x, y: top, width: pitch - 1, height: 15, rx: 1.5, fill });
    text(group, [x + pitch / 2 - 0.5, top + 11.5], bit, { fill: ink, "font-size": Math.min(11, pitch * 1.4) });
    if (bit !== earlier.bits[k]) add(group, "rect", { x, y: top + 16, width: pitch - 1, height: 3, fill: COLOUR.lit });
  });
  const point = first + (count - word.fractionBits) * pitch + 1.5;
  if (gap) add(group, "circle", { cx: point, cy: top + 13.5, r: 1.3, fill: COLOUR.ink });
}
