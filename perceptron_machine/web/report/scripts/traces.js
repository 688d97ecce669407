// Both sides' corrections in a table, a page at a time. A row's button goes to its step.
import { figures, listed } from "report/unit.js";
import { element } from "shared/elements.js";
import { plural } from "shared/numbers.js";

/** @typedef {import("report/unit.js").Unit} Unit */

const ROWS = 12;

export class Traces {
  /** @type {Unit | null} */
  #unit = null;
  #first = 0;
  /** @type {HTMLElement[]} */
  #rows = [];

  /**
   * @param {HTMLElement} host
   * @param {(frame: number) => void} go
   */
  constructor(host, go) {
    this.host = host;
    this.go = go;
  }

  /**
   * @param {Unit} unit
   * @param {number} frame
   */
  show(unit, frame) {
    const first = 1 + ROWS * Math.floor(Math.max(0, frame - 1) / ROWS);
    if (unit !== this.#unit || first !== this.#first) this.#fill(unit, first);
    this.#rows.forEach((row, k) => (row.ariaCurrent = first + k === frame ? "step" : null));
  }

  /**
   * @param {Unit} unit
   * @param {number} first
   */
  #fill(unit, first) {
    const steps = unit.passes.length - 1;
    const frames = Array.from({ length: Math.min(ROWS, steps + 1 - first) }, (_, k) => first + k);
    [this.#unit, this.#first] = [unit, first];
    this.#rows = frames.map((frame) => this.#row(unit, frame));
    const names = ["Pass, sample", ...unit.sides.map((side) => side.name)];
    const head = element("tr", {}, ...names.map((name) => element("th", { scope: "col" }, name)));
    const body = frames.flatMap((frame, k) => [...gapBefore(unit, frame), this.#rows[k]]);
    const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
    const note = steps > ROWS ? `The table follows the slider, ${ROWS} steps at a time.` : "";
    this.host.replaceChildren(
      steps ? table : "",
      element("p", { class: "quiet" }, steps ? note : "No sample needed a correction."),
    );
  }

  /**
   * @param {Unit} unit
   * @param {number} frame
   */
  #row(unit, frame) {
    const place = `${unit.passes[frame]}, ${unit.samples[frame]}`;
    const button = element("button", { "aria-label": `Go to pass and sample ${place}` }, place);
    button.onclick = () => this.go(frame);
    const cells = unit.sides.map((side) => element("td", {}, ...action(unit, side, frame)));
    return element("tr", {}, element("th", { scope: "row" }, button), ...cells);
  }
}

/**
 * @param {Unit} unit
 * @param {import("report/unit.js").Side} side
 * @param {number} frame
 */
function action(unit, side, frame) {
  const score = `score ${figures(side.score[frame])}: `;
  if (!side.corrected[frame]) {
    const words = unit.passes[frame] > side.lastPass ? "has stopped" : `${score}keep`;
    const first = frame === unit.parting;
    return first ? [`${words} `, element("b", { class: "alert term" }, "(first difference)")] : [words];
  }
  const done = (unit.labels[frame] > 0 ? "add" : "subtract") + (side.corrected[frame] > 1 ? ", overflow" : "");
  const weights = listed(side.weights[frame].slice(0, side.before[frame].length), unit.width);
  return [`${score}${done} `, element("span", { class: "term" }, `→ ${weights}`)];
}

/**
 * A row for the corrections that a long run's page leaves out.
 * @param {Unit} unit
 * @param {number} frame
 */
function gapBefore({ sides }, frame) {
  const counts = sides.map(({ made, corrected }) => made[frame] - made[frame - 1] - Math.sign(corrected[frame]));
  const words = `… ${plural(Math.max(...counts), "more correction")}`;
  return counts.some(Boolean) ? [element("tr", {}, element("td", { colspan: 3, class: "quiet" }, words))] : [];
}
