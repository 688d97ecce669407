// Stepping and playing, and the track that shows every correction of the run.
import { END } from "lab/address.js";
import { length, stepped } from "lab/moment.js";
import { find } from "shared/elements.js";
import { COLOUR, add, drawing, path, text } from "shared/svg.js";

/** @typedef {import("lab/moment.js").Moment} Moment */

const STEP_TIME = 800; // milliseconds, at the lowest speed
const ICONS = { Play: "M4 2v12l10-6z", Pause: "M3 2h4v12H3zM9 2h4v12H9z" };

export class Player {
  /** @type {Moment | null} */
  #moment = null;
  #timer = 0;
  #slider = find("#slider", HTMLInputElement);

  /** @param {import("lab/state.js").Store} store */
  constructor(store) {
    this.store = store;
    const by = find("#by", HTMLSelectElement);
    const moves = {
      first: () => store.adjust({ at: 0, tick: null }),
      back: () => this.#step(-1),
      next: () => this.#step(1),
      last: () => store.adjust({ at: END, tick: null }),
    };
    for (const [id, move] of Object.entries(moves)) {
      find(`#${id}`, HTMLButtonElement).onclick = () => {
        this.#pause();
        move();
      };
    }
    find("#play", HTMLButtonElement).onclick = () => (this.#timer ? this.#pause() : this.#play());
    this.#slider.oninput = () => {
      this.#pause();
      store.adjust({ at: this.#slider.valueAsNumber, tick: null });
    };
    by.onchange = () => store.adjust({ by: by.value, tick: by.value === "clock" ? 0 : null });
    store.onChange(() => (by.value = store.state.by));
    this.#pause();
  }

  /** @param {Moment | null} moment */
  show(moment) {
    this.#moment = moment;
    if (!moment || this.store.state.at === END) this.#pause();
    this.#slider.disabled = !moment;
    this.#slider.max = String(moment ? length(moment.run) : 0);
    this.#slider.value = String(moment?.at ?? 0);
    this.#slider.ariaValueText = moment && `Pass ${moment.pass}, dot ${moment.dot + 1}`;
    const marks = find("#marks", HTMLElement);
    marks.replaceChildren(moment ? drawTrack(moment.run, marks.clientWidth) : "");
  }

  get #isAtEnd() {
    const moment = this.#moment;
    return !moment || (moment.done && moment.at === length(moment.run));
  }

  /** @param {1 | -1} way */
  #step(way) {
    if (this.#moment) this.store.adjust(stepped(this.#moment, this.store.state.by, way));
  }

  #play() {
    const goOn = () => {
      if (this.#isAtEnd) return this.#pause();
      this.#timer = setTimeout(goOn, STEP_TIME / Number(find("#speed", HTMLSelectElement).value));
      this.#step(1);
    };
    if (this.#isAtEnd) this.store.adjust({ at: 0, tick: null });
    showOnButton("Pause");
    goOn();
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    showOnButton("Play");
  }
}

/** @param {keyof ICONS} action */
function showOnButton(action) {
  const play = find("#play", HTMLButtonElement);
  play.ariaLabel = play.title = action;
  find("path", SVGPathElement, play).setAttribute("d", ICONS[action]);
}

/**
 * A mark for each correction, the circuit's above float's, on a stripe for each pass.
 * @param {import("lab/types.js").Run} run
 * @param {number} width
 */
function drawTrack(run, width) {
  const svg = drawing(width, 48);
  const [left, perPass] = [48, run.circuit.inputs.length]; // `left` is where the slider begins
  const each = (width - 4 - left) / length(run);
  const across = (/** @type {number} */ samples) => left + samples * each;
  const passes = length(run) / perPass;
  const named = Math.ceil(16 / (each * perPass));
  for (let pass = 0; pass < passes; pass++) {
    const [x, span] = [across(pass * perPass + 0.5), perPass * each];
    add(svg, "rect", { x: x + 0.5, y: 9, width: Math.max(span - 1.5, span / 2), height: 26, rx: 2, fill: COLOUR.well });
    const name = `${span > 48 ? "pass " : ""}${pass + 1}`;
    if ((pass + 1) % named === 0) text(svg, [x + span / 2, 45], name, { "font-size": 10 });
  }
  const rows = /** @type {const} */ ([["circuit", 11, COLOUR.ink], ["float", 23, COLOUR.float]]);
  for (const [name, top, colour] of rows) {
    text(svg, [0, top + 9], name, { "text-anchor": "start", "font-size": 11, fill: colour });
    const d = run[name].steps.map((step, k) => (step.corrected ? `M${across(k + 1)},${top}v10` : "")).join("");
    add(svg, "path", { d, stroke: colour, "stroke-width": Math.min(3, Math.max(0.5, each * 0.7)) });
  }
  const { cycle } = run.learning;
  if (cycle) {
    const [from, to] = cycle.map((pass) => across(pass * perPass + 0.5));
    path(svg, [[from, 8], [from, 4], [to, 4], [to, 8]], COLOUR.alert, 1.5);
    const label = { "font-size": 10, fill: COLOUR.alert, stroke: COLOUR.paper, "stroke-width": 4, "paint-order": "stroke" };
    text(svg, [(from + to) / 2, 7.5], "cycle", label);
  }
  if (run.agreement.parting !== null) {
    const x = across(run.agreement.parting + 1);
    path(svg, [[x - 5, 0], [x + 5, 0], [x, 8]], "none", 0, { fill: COLOUR.alert });
  }
  return svg;
}
