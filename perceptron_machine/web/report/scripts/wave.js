// The core's ports, clock by clock. Where the clocks do not fit the width, they go on below.
import { short } from "shared/numbers.js";
import { COLOUR, DASHED, add, drawing, path, text } from "shared/svg.js";

/** @typedef {import("report/unit.js").Wave} Wave */
/** @typedef {import("shared/svg.js").Point} Point */
/** @typedef {{left: number, cell: number, row: number}} Measures `left` is 0 if names stand above. */

const [NAMES, HIGH, LETTER, NARROW] = [124, 18, 6.4, 560]; // pixels

/**
 * @param {import("report/unit.js").Unit} unit
 * @param {Wave} wave
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawWave(unit, wave, width) {
  const { clocks, signals, frame, core } = wave;
  const [left, row] = width < NARROW ? [0, 40] : [NAMES, 28];
  const longest = Math.max(...signals.flatMap(({ values }) => values.map((value) => `${value}`.length)));
  const fitting = Math.max(1, Math.floor((width - left - 2) / Math.max(36, LETTER * longest + 12)));
  const strips = Math.ceil(clocks.length / fitting);
  const each = Math.ceil(clocks.length / strips);
  const height = row * (signals.length + 1) + 36;
  const svg = drawing(width, strips * height, "The signals on the core’s ports");
  for (let k = 0; k < strips; k++) {
    const strip = add(svg, "g", { transform: `translate(1,${k * height})` });
    const measures = { left, row, cell: (width - left - 2) / each };
    drawStrip(strip, wave, k * each, Math.min(clocks.length, (k + 1) * each), measures);
  }
  const gap = clocks[clocks.length - 1] - clocks[0] >= clocks.length;
  const caption =
    `Pass ${unit.passes[frame]}, sample ${unit.samples[frame]}` +
    `${unit.several ? `, for class ${unit.classes[0]}` : ""}, on the built-in ${core} core, ` +
    "simulated again in MyHDL. Buses are in real units. Afterwards the weights are read back, " +
    `which holds off new samples.${gap ? " A dashed line marks clocks left out." : ""}`;
  return { svg, caption };
}

/**
 * @param {Element} strip
 * @param {Wave} wave
 * @param {number} from
 * @param {number} to
 * @param {Measures} measures
 */
function drawStrip(strip, { clocks, signals }, from, to, { left, cell, row }) {
  const x = (/** @type {number} */ k) => left + k * cell;
  clocks.slice(from, to).forEach((clock, k) => {
    const skipped = clock > clocks[from + k - 1] + 1;
    const ends = /** @type {Point[]} */ ([[x(k), 4], [x(k), row * (signals.length + 1) + 20]]);
    path(strip, ends, skipped ? COLOUR.alert : COLOUR.faint, 1, skipped ? DASHED : {});
    text(strip, [x(k + 0.5), 14], short(clock), { "font-weight": 600 });
  });
  const ticking = clocks.slice(from, to).flatMap(() => [1, 0]);
  const rows = signals.map(({ name, values }) => ({ name, values: values.slice(from, to) }));
  [{ name: "clk", values: ticking }, ...rows].forEach(({ name, values }, line) => {
    const low = row * (line + 1) + 16;
    const group = add(strip, "g", { "data-signal": name });
    const place = { "text-anchor": left ? "end" : "start", fill: COLOUR.ink };
    text(group, left ? [left - 8, low - 4] : [3, low - HIGH - 4], name, place);
    if (typeof values[0] === "string") return drawBus(group, values.map(String), x, low);
    const at = line ? x : (/** @type {number} */ k) => x(k / 2);
    const corners = values.flatMap((bit, k) =>
      [k, k + 1].map((edge) => /** @type {Point} */ ([at(edge), bit ? low - HIGH : low])),
    );
    path(group, corners, line ? COLOUR.positive : COLOUR.edge, line ? 2 : 1.5);
  });
}

/**
 * @param {Element} group
 * @param {string[]} values
 * @param {(clock: number) => number} x
 * @param {number} low
 */
function drawBus(group, values, x, low) {
  const [high, middle] = [low - HIGH, low - HIGH / 2];
  values.forEach((value, k) => {
    if (value === values[k - 1]) return;
    const next = values.findIndex((other, index) => index > k && other !== value);
    const [a, b] = [x(k), x(next < 0 ? values.length : next)];
    /** @type {Point[]} */
    const outline = [[a, middle], [a + 4, high], [b - 4, high], [b, middle], [b - 4, low], [a + 4, low]];
    path(group, [...outline, outline[0]], COLOUR.edge, 1, { fill: COLOUR.well });
    text(group, [(a + b) / 2, low - 5], short(value), { fill: COLOUR.ink });
  });
}
