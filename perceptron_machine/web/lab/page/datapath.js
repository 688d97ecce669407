// The parallel core as a diagram, a column to a weight. Every bit on it is a simulated signal.
import { ticksOf } from "lab/moment.js";
import { END, START, STRONG, block, cells, digits, signalsAt } from "lab/signals.js";
import { drawUnits } from "lab/units.js";
import { element, find } from "shared/elements.js";
import { COLOUR, arrow, circle, drawing, path, text } from "shared/svg.js";

/** @typedef {import("lab/moment.js").Moment} Moment */
/** @typedef {ReturnType<typeof signalsAt>} Signals */

/** How far down each row begins. */
const [INPUT, REGISTER, TIMES, SUM, ADDER, BOTTOM] = [2, 44, 108, 124, 160, 232];
const [LEFT_RAILS, RIGHT_RAIL] = [15, 13];

/** @param {Moment | null} moment */
export function drawDatapath(moment) {
  const [title, host, story] = ["#clock-title", "#diagram", "#clock-story"].map((id) => find(id, HTMLElement));
  const ticks = moment && ticksOf(moment.run, moment.index);
  if (!moment || !ticks?.count) {
    title.textContent = "Inside the circuit";
    story.textContent = moment ? "The circuit has stopped. Floating point goes on." : "";
    return host.replaceChildren();
  }
  const { association } = moment.run;
  const tick = ticks.first + (moment.tick ?? (association ? ticks.count - 1 : 0));
  const when = `clock ${Math.floor(tick / 2) + 1}, ${tick % 2 ? "after" : "before"} its rising edge`;
  title.replaceChildren("Inside the circuit ", element("span", { class: "quiet" }, when));
  const { svg, words } = (association ? drawUnits : drawCore)(moment, tick, host.clientWidth);
  host.replaceChildren(svg);
  story.textContent = words;
}

/** @type {(moment: Moment, tick: number, room: number) => {svg: SVGElement, words: string}} */
function drawCore({ run }, tick, room) {
  const isAfterEdge = tick % 2 === 1;
  const [now, before, after] = [tick, tick & ~1, tick | 1].map((at) => signalsAt(run, at));
  const count = run.circuit.start.length;
  const longest = Math.max(now("total0").bits.length, now("x0").bits.length) + 1;
  const width = Math.max(5.2 * longest + 44, 100, Math.min(Math.floor(room / count), 9 * longest + 130));
  const adding = now("correct").isHigh && !isAfterEdge;

  const registers = run.circuit.start.map((_, j) => `w${j} = ${now(`w${j}`).value}`).join(", ");
  const svg = drawing(width * count, BOTTOM, `The registers hold ${registers}. The score is ${now("score").value}.`);
  for (let j = 0; j < count; j++) drawColumn(svg, j, width, now, before, adding);

  block(svg, [LEFT_RAILS + 6, SUM], [width * count - LEFT_RAILS - RIGHT_RAIL - 12, 26]);
  const decision = now("correct").isHigh ? "update" : "no update";
  const parts = [`Σ = ${now("score").value}`, `target ${now("sample_target").bits}`, decision];
  const flow = parts.join("\u2003→\u2003");
  text(svg, [Math.min(width * count, room) / 2, SUM + 17.5], flow, { ...STRONG, "font-weight": 600, "data-flow": "" });

  const corrects = before("correct").isHigh;
  const words = isAfterEdge
    ? corrects
      ? `The registers took the sums. The bits that flipped are underlined.`
      : "The edge has passed, and the registers kept their bits."
    : corrects
      ? `At the edge the registers take the sums, and this dot then scores ${after("score").value}.`
      : "The adders always work, but with no update the registers ignore them.";
  return { svg, words };
}

/**
 * One weight's input, register, multiplier and adder.
 * @param {SVGElement} svg
 * @param {number} j
 * @param {number} width
 * @param {Signals} now
 * @param {Signals} before The signals before this clock's edge.
 * @param {boolean} adding The adder's sum is about to be taken.
 */
function drawColumn(svg, j, width, now, before, adding) {
  const [left, right] = [j * width + LEFT_RAILS, (j + 1) * width - RIGHT_RAIL];
  const [inner, middle] = [right - left, (left + right) / 2];
  const [x, w, step, total] = ["x", "w", "step", "total"].map((name) => now(name + j));
  const [wire, weight] = adding ? [COLOUR.lit, 1.4] : [COLOUR.edge, 1];
  const small = { "font-size": 11 };

  // The input and the weight run down the left to the adder, and its sum comes back up the right.
  path(svg, [[left, INPUT + 17], [left - 11, INPUT + 17], [left - 11, ADDER + 44]], wire, weight);
  arrow(svg, [left - 11, ADDER + 44], [left, ADDER + 44], wire, 1);
  path(svg, [[left, REGISTER + 30], [left - 6, REGISTER + 30], [left - 6, ADDER + 27], [left, ADDER + 27]], wire, weight);
  const idle = adding ? {} : { "stroke-dasharray": "2 3" };
  path(svg, [[right, ADDER + 60], [right + 9, ADDER + 60], [right + 9, REGISTER + 21]], wire, weight, idle);
  arrow(svg, [right + 9, REGISTER + 21], [right, REGISTER + 21], wire, 1);

  const pitch = Math.min(7.4, (inner - 16) / (Math.max(total.bits.length, x.bits.length) + 1));
  block(svg, [left, INPUT], [inner, 34]);
  text(svg, [left + 6, INPUT + 14], `input x${j}`, { ...START, ...small });
  text(svg, [right - 6, INPUT + 14], x.value, { ...END, ...STRONG });
  digits(svg, [right - 5, INPUT + 28], x, pitch, COLOUR.ink);

  block(svg, [left, REGISTER], [inner, 42], w.bits !== before(`w${j}`).bits);
  text(svg, [left + 6, REGISTER + 14], inner > 110 ? `register w${j}` : `w${j}`, { ...START, ...small });
  text(svg, [right - 6, REGISTER + 14], w.value, { ...END, ...STRONG });
  cells(svg, [left + 4, REGISTER + 20], inner - 7, w, before(`w${j}`));

  const centre = middle - 14;
  arrow(svg, [centre, REGISTER + 42], [centre, SUM], COLOUR.edge, 1);
  if (j) {
    arrow(svg, [left - 11, TIMES - 5], [centre - 10, TIMES - 5], COLOUR.edge, 1);
    circle(svg, [left - 11, TIMES - 5], 2, { fill: wire });
    circle(svg, [centre, TIMES - 5], 10, { fill: COLOUR.paper, stroke: COLOUR.edge });
    text(svg, [centre, TIMES - 0.5], "×", { fill: COLOUR.ink, "font-size": 14 });
  }
  text(svg, [centre + (j ? 14 : 6), TIMES - 1], j ? now(`product${j}`).value : "bias", { ...START, ...small });

  const ink = adding ? COLOUR.ink : COLOUR.grey;
  const overflows = now(`overflow${j}`).isHigh;
  const name = overflows ? "overflow!" : now(`round_up${j}`).isHigh ? "rounds up" : inner > 110 ? "w ± rate·x" : "adder";
  block(svg, [left, ADDER], [inner, 70], adding);
  text(svg, [left + 6, ADDER + 14], name, { ...START, ...small, ...(overflows && adding && { fill: COLOUR.alert }) });
  text(svg, [right - 6, ADDER + 14], total.value, { ...END, ...STRONG, fill: ink });
  const signExtended = { ...w, bits: w.bits.padStart(total.bits.length, w.bits[0]) };
  digits(svg, [right - 5, ADDER + 31], signExtended, pitch, ink);
  text(svg, [left + 7, ADDER + 46], now("sample_target").isHigh ? "+" : "−", { ...STRONG, fill: ink });
  digits(svg, [right - 5, ADDER + 46], step, pitch, ink);
  path(svg, [[left + 5, ADDER + 51], [right - 5, ADDER + 51]], COLOUR.edge, 1);
  digits(svg, [right - 5, ADDER + 64], total, pitch, ink);
}
