// Shows bits: as the cells of a register, as a grid of photocells or lamps, and as a waveform.
import { element } from "shared/elements.js";
import { figures } from "shared/numbers.js";
import { START, add, fill, path, stroke, text } from "shared/svg.js";

/** @import { Colour } from "shared/svg.js" */

/**
 * A raw word. One that is too wide for a JavaScript number comes as text.
 * @typedef {number | string} Word
 */

/**
 * A signal's value at evenly spaced times: 0 or 1 for a bit, and text for a bus.
 * @typedef {{name: string, values: number[] | string[]}} Trace
 */

/**
 * Return a word in two's complement, as so many binary digits.
 * @type {(word: Word, bits: number) => string}
 */
export function binary(word, bits) {
  return BigInt.asUintN(bits, BigInt(word)).toString(2).padStart(bits, "0");
}

/**
 * Return a register as a cell for each binary digit. Digits that differ from `earlier` are underlined.
 * @type {(digits: string, earlier: string, fractionBits: number) => HTMLElement}
 */
export function register(digits, earlier, fractionBits) {
  const cells = [...digits].map((digit, k) => {
    const cell = element("span", {}, digit);
    cell.classList.toggle("one", digit === "1");
    cell.classList.toggle("flipped", digit !== earlier[k]);
    cell.classList.toggle("point", k === digits.length - fractionBits);
    return cell;
  });
  return element("span", { class: "bits" }, ...cells);
}

/**
 * Draw bits in rows, as squares one unit apart. Those that are 1 get the colour.
 * @type {(parent: Element, bits: number[], columns: number, colour: Colour) => void}
 */
export function drawCells(parent, bits, columns, colour) {
  const squares = bits.map((_, k) => `M${(k % columns) + 0.05},${Math.floor(k / columns) + 0.05}h.9v.9h-.9z`);
  add(parent, "path", { d: squares.filter((_, k) => !bits[k]).join(""), ...fill("well") });
  add(parent, "path", { d: squares.filter((_, k) => bits[k]).join(""), ...fill(colour) });
}

/**
 * Draw a waveform, with a row for each signal.
 * @param {Element} parent
 * @param {Trace[]} signals
 * @param {{left: number, right: number, row: number, height: number}} layout In pixels. Each row
 *   has a trace of this `height` at its foot. If `left` is 0, the names stand above the traces.
 */
export function drawWaveform(parent, signals, { left, right, row, height }) {
  signals.forEach(({ name, values }, line) => {
    const low = row * (line + 1);
    const [high, middle] = [low - height, low - height / 2];
    const across = (/** @type {number} */ time) => left + (time * (right - left)) / values.length;
    text(parent, [0, left ? middle + 4 : high - 4], name, { ...START, ...fill("ink"), "font-size": 11 });
    if (typeof values[0] === "number") {
      const corners = values.flatMap((bit, k) => [k, k + 1].map((time) => [across(time), bit ? high : low]));
      return path(parent, corners, stroke(name === "clk" ? "edge" : "positive", 1.5));
    }
    const changes = [...values.keys()].filter((k) => values[k] !== values[k - 1]);
    changes.forEach((time, k) => {
      const [a, b] = [across(time), across(changes[k + 1] ?? values.length)];
      const outline = [[a, middle], [a + 4, high], [b - 4, high], [b, middle], [b - 4, low], [a + 4, low]];
      path(parent, [...outline, outline[0]], { ...stroke("edge"), ...fill("well") });
      text(parent, [(a + b) / 2, middle + 4], figures(values[time]), fill("ink"));
    });
  });
}
