// The circuit with association units, as a diagram: photocells, units, weights in RAM, and ports.
import { ticksOf, weightsAfter } from "lab/moment.js";
import { START, STRONG, block, signalsAt } from "lab/signals.js";
import { short } from "shared/numbers.js";
import { COLOUR, circle, drawing, path, text } from "shared/svg.js";

/** How far down each row lies. */
const [CELLS, UNITS, WEIGHTS, SUM, WAVES, BOTTOM] = [2, 84, 108, 146, 186, 252];
const WAVE_NAMES = ["sample_valid", "units_valid", "result_valid", "weight_done"];
const LEFT = 76;

/** @type {(moment: import("lab/moment.js").Moment, tick: number, room: number) => {svg: SVGElement, words: string}} */
export function drawUnits({ run, index, done }, tick, room) {
  const { cells, wiring, answers, threshold } = /** @type {import("lab/types.js").Association} */ (run.association);
  const { first, count } = ticksOf(run, index);
  const width = Math.max(room, LEFT + 40 * (wiring.length + 1), LEFT + 76 * cells.length);
  const weights = weightsAfter(run.circuit, index + Number(done));
  const earlier = weightsAfter(run.circuit, index);
  const on = answers[index].map(([answer, at]) => (at <= tick ? String(answer) : "?"));
  const svg = drawing(width, BOTTOM, `The units answer ${on.join(", ")}. The weights are ${weights.join(", ")}.`);
  /** @type {(k: number, among: number) => number} */
  const across = (k, among) => LEFT + ((k + 0.5) * (width - LEFT)) / among;
  const rows = /** @type {const} */ ([["photocells", CELLS + 17], ["units", UNITS + 4], ["weight RAM", WEIGHTS + 16]]);
  for (const [name, y] of rows) text(svg, [0, y], name, { ...START, "font-size": 11 });

  // The photocells come in on the sample port, one to a clock.
  const ticks = Array.from({ length: count }, (_, k) => signalsAt(run, first + k));
  const lit = cellsTaken(ticks.slice(0, tick - first + 1));
  wiring.forEach((unit, k) => {
    for (const cell of unit) {
      const isLit = lit[Math.abs(cell) - 1] === "1";
      const ends = /** @type {import("shared/svg.js").Point[]} */ ([
        [across(Math.abs(cell) - 1, cells.length), CELLS + 26],
        [across(k + 1, weights.length), UNITS - 11],
      ]);
      path(svg, ends, isLit ? COLOUR.lit : COLOUR.edge, isLit ? 1.6 : 0.8, cell < 0 ? { "stroke-dasharray": "3 3" } : {});
    }
  });
  cells.forEach((name, k) => {
    block(svg, [across(k, cells.length) - 36, CELLS], [72, 26], lit[k] === "1");
    text(svg, [across(k, cells.length), CELLS + 17], name, { fill: COLOUR.ink, "font-size": Math.min(12, 120 / name.length) });
  });

  weights.forEach((weight, j) => {
    const [x, answer] = [across(j, weights.length), j ? on[j - 1] : "1"];
    const [fill, stroke] = answer === "1" ? [COLOUR.litWash, COLOUR.lit] : [COLOUR.paper, COLOUR.edge];
    path(svg, [[x, UNITS], [x, SUM]], stroke, answer === "1" ? 1.8 : 0.8);
    circle(svg, [x, UNITS], 11, { fill, stroke, "stroke-width": answer === "1" ? 2 : 1 });
    text(svg, [x, UNITS + 4], answer, STRONG);
    if (!j) text(svg, [x, UNITS - 16], "bias", { "font-size": 11 });
    block(svg, [x - 18, WEIGHTS], [36, 24], weight !== earlier[j]);
    text(svg, [x, WEIGHTS + 16], short(weight, 3), STRONG);
  });

  const result = ticks.slice(0, tick - first + 1).findLast((at, k) => k && at("result_valid").isHigh);
  const sum = result ? `Σ = ${result("result_score").value}, corrected = ${result("result_corrected").bits}` : "Σ = …";
  block(svg, [LEFT, SUM], [width - LEFT - 1, 26]);
  text(svg, [(LEFT + Math.min(width, room)) / 2, SUM + 17.5], sum, { ...STRONG, "font-weight": 600 });
  drawWaves(svg, ticks, tick - first, Math.min(width, room));
  const words = `A unit is on when its lit solid wires outnumber its lit dashed ones by ${threshold}. Only the weights learn.`;
  return { svg, words };
}

/**
 * The bits that the sample port has taken so far.
 * @param {ReturnType<typeof signalsAt>[]} ticks Every other one, from the first, is before an edge.
 */
function cellsTaken(ticks) {
  const taken = ticks.filter((at, k) => k % 2 === 0 && at("sample_valid").isHigh && at("sample_ready").isHigh);
  return taken.map((at) => at("sample_data").bits);
}

/**
 * The handshakes during this sample, with a cursor.
 * @param {SVGElement} svg
 * @param {ReturnType<typeof signalsAt>[]} ticks
 * @param {number} cursor
 * @param {number} width
 */
function drawWaves(svg, ticks, cursor, width) {
  const each = (width - LEFT - 2) / ticks.length;
  WAVE_NAMES.forEach((name, row) => {
    const base = WAVES + 12 + row * 16;
    text(svg, [0, base], name, { ...START, "font-size": 11 });
    const corners = ticks.flatMap((at, k) => [k, k + 1].map((edge) => [LEFT + edge * each, base - 9 * Number(at(name).isHigh)]));
    path(svg, /** @type {import("shared/svg.js").Point[]} */ (corners), COLOUR.ink, 1.2);
  });
  const x = LEFT + (cursor + 0.5) * each;
  path(svg, [[x, WAVES - 2], [x, BOTTOM]], COLOUR.lit, 2);
}
