// Draws the circuit as a diagram, at one tick. Every bit on it is a signal of the simulation.
import { binary, drawWaveform, register } from "shared/bits.js";
import { find } from "shared/elements.js";
import { short } from "shared/numbers.js";
import { BOLD, END, START, add, arrow, circle, drawing, fill, group, path, rect, stroke, text } from "shared/svg.js";

/** @import { Moment } from "lab/run.js" */
/** @import { Association, Run } from "lab/questions.js" */
/** @import { Point } from "shared/svg.js" */
/** @typedef {(name: string) => {bits: string, fractionBits: number, value: string, isHigh: boolean}} Signals */

/** How far down each row begins: in the parallel core, and in the circuit with association units. */
const [INPUT, REGISTER, TIMES, SUM, STEP, ADDER, LIMIT, BOTTOM] = [2, 39, 93, 110, 140, 167, 246, 279];
const [CELLS, UNITS, WEIGHTS, UNITS_SUM, WAVES, UNITS_BOTTOM] = [2, 84, 108, 146, 182, 252];
const [LEFT_RAILS, RIGHT_RAIL, NAMES, LETTER] = [15, 13, 76, 7.6]; // pixels
const HANDSHAKES = ["sample_valid", "units_valid", "result_valid", "weight_done"];
const STRONG = { ...fill("ink"), ...BOLD };
const NAME = { ...START, "font-size": 11 };
const LIT = { ...fill("lit-wash"), ...stroke("lit", 2), "data-lit": "" };
const UNLIT = { ...fill("paper"), ...stroke("edge") };

/**
 * Show the diagram of a moment, with its clock above it and a sentence below.
 * @param {?Moment} moment
 */
export function showDatapath(moment) {
  const [host, clock, story] = [find("#diagram"), find("#clock"), find("#clock-story")];
  if (!moment?.ticks) {
    story.textContent = moment ? "The circuit has stopped. Floating point goes on." : "";
    clock.textContent = host.textContent = "";
    return;
  }
  const { run, firstTick, ticks } = moment;
  const tick = firstTick + (moment.tick ?? (run.association ? ticks - 1 : 0));
  clock.textContent = `clock ${Math.floor(tick / 2) + 1}, ${tick % 2 ? "after" : "before"} its rising edge`;
  const { svg, words } = (run.association ? drawUnits : drawCore)(moment, tick, host.clientWidth);
  host.replaceChildren(svg);
  story.textContent = words;
}

/**
 * Return a function that says what each signal was at a tick. One that this circuit lacks is low.
 * @type {(run: Run, tick: number) => Signals}
 */
function signalsAt({ signals }, tick) {
  return (name) => {
    const { bits = 1, fractionBits = 0, words = [] } = signals[name] ?? {};
    const word = words[tick] ?? 0;
    const value = short(Number(word) / 2 ** fractionBits, 5);
    return { bits: binary(word, bits), fractionBits, value, isHigh: Number(word) !== 0 };
  };
}

/**
 * Draw a block of the diagram. A lit one also has a heavier edge.
 * @type {(svg: Element, corner: Point, size: Point, isLit?: boolean) => void}
 */
function block(svg, corner, size, isLit) {
  rect(svg, corner, size, { rx: 5, ...(isLit ? LIT : UNLIT) });
}

/**
 * Draw the parallel core, with a column for each weight.
 * @type {(moment: Moment, tick: number, room: number) => {svg: SVGElement, words: string}}
 */
function drawCore({ run }, tick, room) {
  const isAfterEdge = tick % 2 === 1;
  const [now, before, after] = [tick, tick & ~1, tick | 1].map((at) => signalsAt(run, at));
  const corrects = before("correct").isHigh;
  // The limit flags every sum that does not fit, but only one that a register takes is an overflow.
  const overflowed = [...run.names.keys()].filter((j) => corrects && before(`overflow${j}`).isHigh);
  const values = run.names.flatMap((_, j) => ["x", "w", "step", "total"].map((name) => now(name + j).value));
  const forBits = 5.2 * Math.max(now("total0").bits.length, now("x0").bits.length) + 48;
  const forValues = LETTER * Math.max(...values.map((value) => value.length)) + (overflowed.length ? 94 : 76);
  const each = Math.max(forBits, forValues, 100, Math.min(Math.floor(room / run.width), 2 * forBits + 30));
  const width = each * run.width;
  const registers = run.names.map((_, j) => `w${j} = ${now(`w${j}`).value}`).join(", ");
  const svg = drawing(width, BOTTOM, `The registers hold ${registers}. The score is ${now("score").value}.`);
  for (let j = 0; j < run.width; j++) {
    const column = group(svg, [j * each + LEFT_RAILS, 0]);
    const isAdding = corrects && !isAfterEdge;
    drawColumn(column, j, each - LEFT_RAILS - RIGHT_RAIL, now, before, isAdding, isAdding && overflowed.includes(j));
  }
  block(svg, [LEFT_RAILS + 6, SUM], [width - LEFT_RAILS - RIGHT_RAIL - 12, 23]);
  const decision = now("correct").isHigh ? "update" : "no update";
  const flow = [`Σ = ${now("score").value}`, `target ${now("sample_target").bits}`, decision].join("\u2003→\u2003");
  text(svg, [Math.min(width, room) / 2, SUM + 16], flow, STRONG);

  if (isAfterEdge && !corrects) return { svg, words: "The edge has passed, and the registers kept their bits." };
  if (!corrects) return { svg, words: "The adders always work, but with no update the registers ignore them." };
  const verb = { saturate: "saturates at", wrap: "wraps to" }[run.overflow];
  const limits = overflowed.map((j) => {
    const [sum, taken] = [before(`total${j}`).value, after(`w${j}`).value];
    return `The sum ${sum} overflows ${run.weightFormat.name}, so w${j} ${verb} ${taken}.`;
  });
  const usual = isAfterEdge ? "The registers took the sums." : "At the edge the registers take the sums.";
  const more = isAfterEdge ? "The bits that flipped are underlined." : `This dot then scores ${after("score").value}.`;
  return { svg, words: `${limits.join(" ") || usual} ${more}` };
}

/**
 * Draw one weight's input, register and multiplier, and its update unit: step, adder and limit.
 * @param {SVGElement} svg
 * @param {number} j
 * @param {number} width That of the blocks.
 * @param {Signals} now
 * @param {Signals} before The signals before this clock's edge.
 * @param {boolean} isAdding The register is about to take the update unit's result.
 * @param {boolean} overflows That result is not the adder's sum.
 */
function drawColumn(svg, j, width, now, before, isAdding, overflows) {
  const [x, w, step, total, updated] = ["x", "w", "step", "total", "updated"].map((name) => now(name + j));
  const plain = stroke("edge");
  const [wire, ink] = isAdding ? [stroke("lit", 1.3), fill("ink")] : [plain, fill("grey")];
  const pitch = Math.min(7.4, (width - 16) / (Math.max(total.bits.length, x.bits.length) + 1));
  /** @type {(y: number, word: {bits: string, fractionBits: number}, row: string, paint?: object) => void} */
  const digits = (y, { bits, fractionBits }, row, paint = ink) => {
    const shown = fractionBits ? [...bits].toSpliced(-fractionBits, 0, ".").join("") : bits;
    text(svg, [width - 5, y], shown, { ...END, ...paint, class: "mono", "font-size": pitch * 1.6, "data-row": row });
  };
  /** @type {(top: number, height: number, name: string, value: string, isLit?: boolean, paint?: object) => void} */
  const namedBlock = (top, height, name, value, isLit, paint) => {
    block(svg, [0, top], [width, height], isLit);
    text(svg, [5, top + 14], name, { ...NAME, ...paint });
    text(svg, [width - 5, top + 14], value, { ...END, ...STRONG });
  };
  /** @type {(word: string, value: string) => string} Puts a word ahead of a short name, if both fit. */
  const ifRoom = (word, value) => (width > 82 + LETTER * value.length ? `${word} ` : "");

  // The input and the weight run down the left to the update unit, and its result comes up the right.
  const centre = width / 2 - 14;
  path(svg, [[0, INPUT + 17], [-11, INPUT + 17], [-11, STEP + 10]], wire);
  arrow(svg, [-11, STEP + 10], [0, STEP + 10], wire);
  path(svg, [[0, REGISTER + 30], [-6, REGISTER + 30], [-6, ADDER + 24], [0, ADDER + 24]], wire);
  for (const top of [ADDER, LIMIT]) arrow(svg, [centre, top - 7], [centre, top], wire);
  const back = isAdding ? wire : stroke("edge", 1, "2 3");
  path(svg, [[width, LIMIT + 16], [width + 9, LIMIT + 16], [width + 9, REGISTER + 21]], back);
  arrow(svg, [width + 9, REGISTER + 21], [width, REGISTER + 21], wire);

  namedBlock(INPUT, 31, `${ifRoom("input", x.value)}x${j}`, x.value);
  digits(INPUT + 27, x, "input", fill("ink"));
  namedBlock(REGISTER, 40, `${ifRoom("register", w.value)}w${j}`, w.value, w.bits !== before(`w${j}`).bits);
  const place = { x: 4, y: REGISTER + 19, width: width - 7, height: 20, "font-size": Math.min(11, width / w.bits.length) };
  add(svg, "foreignObject", place).append(register(w.bits, before(`w${j}`).bits, w.fractionBits));

  arrow(svg, [centre, REGISTER + 40], [centre, SUM], plain);
  text(svg, [centre + (j ? 13 : 6), TIMES + 4], j ? now(`product${j}`).value : "bias", NAME);
  if (j) {
    arrow(svg, [-11, TIMES], [centre - 9, TIMES], plain);
    circle(svg, [-11, TIMES], 2, { fill: wire.stroke });
    circle(svg, [centre, TIMES], 9, UNLIT);
    text(svg, [centre, TIMES + 4.5], "×", { ...fill("ink"), "font-size": 14 });
  }

  namedBlock(STEP, 20, `${ifRoom("step:", step.value)}rate·x`, step.value);
  namedBlock(ADDER, 72, "adder", total.value, isAdding);
  const sign = now("sample_target").isHigh ? "+" : "−";
  digits(ADDER + 28, { ...w, bits: w.bits.padStart(total.bits.length, w.bits[0]) }, "weight"); // sign-extended
  text(svg, [8, ADDER + 40], sign, { ...STRONG, ...ink, "data-row": "sign" });
  digits(ADDER + 40, step, "step");
  if (now(`round_up${j}`).isHigh) {
    text(svg, [8, ADDER + 52], sign, { ...STRONG, ...ink });
    text(svg, [16, ADDER + 52], "rounding", { ...NAME, "font-size": 10 });
    digits(ADDER + 52, now(`round_up${j}`), "rounding");
  }
  path(svg, [[5, ADDER + 56], [width - 5, ADDER + 56]], plain);
  digits(ADDER + 68, total, "sum");
  namedBlock(LIMIT, 31, overflows ? "overflow" : "limit", updated.value, overflows, overflows ? fill("alert") : {});
  digits(LIMIT + 27, updated, "limit");
}

/**
 * Draw the circuit that has association units: photocells, units, weights in RAM, and handshakes.
 * @type {(moment: Moment, tick: number, room: number) => {svg: SVGElement, words: string}}
 */
function drawUnits({ run, frame, isDone, firstTick, ticks }, tick, room) {
  const { cells, wiring, answers } = /** @type {Association} */ (run.association);
  const width = Math.max(room, NAMES + 56 * run.width, NAMES + 76 * cells.length);
  const [earlier, weights] = [frame - 1, isDone ? frame : frame - 1].map((at) => run.sides[0].weights[at]);
  const on = answers[frame - 1].map(([answer, at]) => (at <= tick ? String(answer) : "?"));
  const svg = drawing(width, UNITS_BOTTOM, `The units answer ${on.join(", ")}. The weights are ${weights.join(", ")}.`);
  /** @type {(k: number, among: number) => number} */
  const across = (k, among) => NAMES + ((k + 0.5) * (width - NAMES)) / among;
  const rows = { photocells: CELLS + 17, units: UNITS + 4, "weight RAM": WEIGHTS + 16 };
  for (const [name, y] of Object.entries(rows)) text(svg, [0, y], name, NAME);
  text(svg, [across(0, run.width), UNITS - 16], "bias", { "font-size": 11 });

  // The photocells come in on the sample port, one at each rising edge that has the handshake.
  const all = Array.from({ length: ticks }, (_, k) => signalsAt(run, firstTick + k));
  const soFar = all.slice(0, tick - firstTick + 1);
  const beats = soFar.filter((at, k) => k % 2 === 0 && at("sample_valid").isHigh && at("sample_ready").isHigh);
  const lit = beats.map((at) => at("sample_data").isHigh);
  wiring.forEach((unit, k) => {
    for (const cell of new Set(unit)) {
      const [index, dashes] = [Math.abs(cell) - 1, cell < 0 ? "3 3" : "none"];
      const ends = [[across(index, cells.length), CELLS + 26], [across(k + 1, run.width), UNITS - 11]];
      path(svg, ends, lit[index] ? stroke("lit", 1.6, dashes) : stroke("edge", 0.8, dashes));
    }
  });
  cells.forEach((name, k) => {
    block(svg, [across(k, cells.length) - 36, CELLS], [72, 26], lit[k]);
    const paint = { ...fill("ink"), "font-size": Math.min(12, 120 / name.length) };
    text(svg, [across(k, cells.length), CELLS + 17], name, paint);
  });
  ["1", ...on].forEach((answer, j) => {
    const [x, paint] = [across(j, run.width), answer === "1" ? LIT : UNLIT];
    path(svg, [[x, UNITS], [x, UNITS_SUM]], paint);
    circle(svg, [x, UNITS], 11, paint);
    text(svg, [x, UNITS + 4], answer, STRONG);
    block(svg, [x - 26, WEIGHTS], [52, 24], weights[j] !== earlier[j]);
    text(svg, [x, WEIGHTS + 16], short(weights[j], 3), STRONG);
  });

  // A result at the frame's first tick is still that of the sample before.
  const result = soFar.slice(1).findLast((at) => at("result_valid").isHigh);
  const sum = result ? `Σ = ${result("result_score").value}, corrected = ${result("result_corrected").bits}` : "Σ = …";
  const right = Math.min(width, room) - 2;
  block(svg, [NAMES, UNITS_SUM], [width - NAMES - 1, 26]);
  text(svg, [(NAMES + right) / 2, UNITS_SUM + 17.5], sum, STRONG);
  const traces = HANDSHAKES.map((name) => ({ name, values: all.map((at) => Number(at(name).isHigh)) }));
  drawWaveform(group(svg, [0, WAVES]), traces, { left: NAMES, right, row: 16, height: 9 });
  const cursor = NAMES + ((soFar.length - 0.5) * (right - NAMES)) / ticks;
  path(svg, [[cursor, WAVES + 2], [cursor, UNITS_BOTTOM]], stroke("lit", 2));
  return { svg, words: "A unit is on when all its solid wires are lit, and no dashed one is. Only the weights learn." };
}
