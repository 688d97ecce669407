// Shows the parts of a report that are text: the worked step, the registers and the two traces.
import { binary, register } from "shared/bits.js";
import { button, element, table } from "shared/elements.js";
import { figures, plural, vector } from "shared/numbers.js";
import { cell, equation, term, workedStep } from "shared/timeline.js";

/** @import { Unit } from "report/main.js" */

const TRACE_ROWS = 12;

/**
 * Return the side that a frame is told from: the hardware, unless only floating point corrected.
 * @type {(unit: Unit, frame: number) => Unit["sides"][0]}
 */
export function actingSide({ sides }, frame) {
  return sides.find((side) => side.corrected[frame]) ?? sides[0];
}

/**
 * Show a frame worked out in numbers, with each side's line and, at the last frame, its outcome.
 * @type {(host: HTMLElement, unit: Unit, frame: number) => void}
 */
export function showWorking(host, unit, frame) {
  const [name, y] = unit.labels[frame] > 0 ? [unit.classes[0], "+1"] : [unit.classes[1], "−1"];
  const lead = frame
    ? `Sample ${unit.samples[frame]} belongs to ${name}, so y = ${y}. The first entry of x is for the bias.`
    : "Where y·score is too low for a sample x with the label y, w becomes w + y·rate·x.";
  const note = frame === unit.parting ? element("b", { class: "alert" }, "The first difference. ") : "";
  const isEnd = frame === unit.passes.length - 1 && !unit.title; // an outcome is that of all the units
  const steps = workedStep(unit, frame, (k) => {
    const { lines, weights, outcome } = unit.sides[k];
    return { Line: cell(equation(unit, (lines ?? weights)[frame])), ...(isEnd && { End: cell(outcome) }) };
  });
  const scaling = unit.scaled ? " Here x and w are scaled, and the line is in the file’s own units." : "";
  host.replaceChildren(element("p", {}, note, lead, scaling), steps);
}

/**
 * Show the weight registers bit by bit, each with its exact value.
 * @type {(host: HTMLElement, unit: Unit, frame: number) => void}
 */
export function showRegisters(host, { registers, weightFormat, names, scaled, width }, frame) {
  const { name: format, bits, fractionBits } = weightFormat;
  const rows = registers.after[frame].map((word, j) => {
    const name = `w${j} (${j && scaled ? "scaled " : ""}${names[j]}) = `;
    const value = element("span", {}, name, element("b", {}, figures(registers.values[frame][j])));
    const cells = register(binary(word, bits), binary(registers.before[frame][j], bits), fractionBits);
    return element("div", { class: "register" }, value, cells);
  });
  const point = fractionBits ? `, with the last ${fractionBits} after the binary point` : "";
  const some = rows.length < width ? ` These are the first ${rows.length} of ${width}.` : "";
  const note = `${format}: ${bits} bits in two’s complement${point}. Underlined bits have just changed.`;
  host.replaceChildren(...rows, element("p", { class: "quiet" }, note + some));
}

/**
 * Show both sides' corrections in a table, a page at a time. A row's button goes to its frame.
 * @type {(host: HTMLElement, unit: Unit, frame: number, go: (frame: number) => void) => void}
 */
export function showTraces(host, unit, frame, go) {
  const last = unit.passes.length - 1;
  const first = 1 + TRACE_ROWS * Math.floor(Math.max(0, frame - 1) / TRACE_ROWS);
  const page = `${unit.title} ${first}`;
  // A page is made only once, so that a button which was pressed keeps the focus.
  if (host.dataset.page !== page) {
    const frames = Array.from({ length: Math.min(TRACE_ROWS, last + 1 - first) }, (_, k) => first + k);
    const rows = frames.flatMap((at) => traceRows(unit, at, go));
    const traces = table(["Pass, sample", ...unit.sides.map((side) => side.name)], rows);
    if (last > TRACE_ROWS) traces.createCaption().append(`The table follows the slider, ${TRACE_ROWS} steps at a time.`);
    host.replaceChildren(last ? traces : "No sample needed a correction.");
    host.dataset.page = page;
  }
  host.querySelector("[aria-current]")?.removeAttribute("aria-current");
  host.querySelector(`[data-frame="${frame}"]`)?.setAttribute("aria-current", "step");
}

/**
 * Return a frame's row of the traces, after a row for any corrections that a long run leaves out.
 * @type {(unit: Unit, frame: number, go: (frame: number) => void) => HTMLElement[]}
 */
function traceRows({ passes, samples, labels, sides, parting, width }, frame, go) {
  const cells = sides.map((side) => {
    const score = `score ${figures(side.score[frame])}: `;
    if (side.corrected[frame]) {
      const action = (labels[frame] > 0 ? "add" : "subtract") + (side.overflowed[frame] ? ", overflow " : " ");
      const weights = vector(side.weights[frame].slice(0, side.before[frame].length), width);
      return cell(score, action, term(`→ ${weights}`, "span"));
    }
    const note = frame === parting ? element("b", { class: "alert term" }, "(first difference)") : "";
    return cell(passes[frame] > side.lastPass ? "has stopped " : `${score}keep `, note);
  });
  const place = `${passes[frame]}, ${samples[frame]}`;
  const link = button(place, () => go(frame), { "aria-label": `Go to pass and sample ${place}` });
  const row = element("tr", { "data-frame": frame }, element("th", { scope: "row" }, link), ...cells);
  const counts = sides.map(({ made, corrected }) => made[frame] - made[frame - 1] - Number(corrected[frame]));
  const leftOut = Math.max(...counts);
  const gap = element("td", { colspan: 3, class: "quiet" }, `… ${plural(leftOut, "more correction")}`);
  return leftOut ? [element("tr", {}, gap), row] : [row];
}
