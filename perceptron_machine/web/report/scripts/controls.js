// The buttons, the slider and the class menu. The history holds where they stand, for Back and reload.
import { describeFrame } from "report/unit.js";
import { find } from "shared/elements.js";

/** @typedef {import("report/unit.js").Unit} Unit */

const PLAY_TIME = 15_000; // milliseconds for a whole run, within the two paces below
const [QUICKEST, SLOWEST] = [80, 1_400];

export class Controls {
  #index = 0;
  #frame = 0;
  #timer = 0;

  /**
   * @param {HTMLElement} article
   * @param {Unit[]} units
   * @param {(unit: Unit) => void} showUnit
   * @param {(unit: Unit, frame: number) => void} showFrame
   */
  constructor(article, units, showUnit, showFrame) {
    const button = (/** @type {string} */ name) => find(name, HTMLButtonElement, article);
    this.key = article.id;
    this.units = units;
    this.showUnit = showUnit;
    this.showFrame = showFrame;
    this.play = button(".play");
    this.slider = find("input", HTMLInputElement, article);
    this.menu = find("select", HTMLSelectElement, article);
    this.status = find(".status", HTMLElement, article);
    this.play.onclick = () => (this.#timer ? this.go(this.#frame) : this.#start());
    button(".back").onclick = () => this.go(this.#frame - 1);
    button(".forward").onclick = () => this.go(this.#frame + 1);
    this.slider.oninput = () => this.#stopAt(this.slider.valueAsNumber);
    this.slider.onchange = () => this.#remember();
    this.menu.onchange = () => this.go(1, this.menu.selectedIndex);
    const parted = units.findIndex((unit) => unit.parting !== null);
    if (parted < 0) return;
    button(".parting").onclick = () => {
      this.go(units[parted].parting ?? 0, parted);
      find(".section", HTMLElement, article).scrollIntoView();
    };
  }

  /** Open where the reader was, or else at the first correction. */
  restore() {
    const [index, frame] = history.state?.[this.key] ?? [0, 1];
    [this.#index, this.#frame] = index < this.units.length ? [index, frame] : [0, 1];
    this.redraw();
  }

  redraw() {
    this.menu.selectedIndex = this.#index;
    this.slider.max = String(this.#last);
    this.showUnit(this.units[this.#index]);
    this.#show(this.#frame);
  }

  /** @param {number} frame */
  go(frame, index = this.#index) {
    if (index !== this.#index) {
      this.#index = index;
      this.redraw();
    }
    this.#stopAt(frame);
    this.#remember();
  }

  get #last() {
    return this.units[this.#index].passes.length - 1;
  }

  /** @param {number} frame */
  #show(frame) {
    const unit = this.units[this.#index];
    this.#frame = Math.max(0, Math.min(frame, this.#last));
    this.slider.value = String(this.#frame);
    this.status.textContent = this.slider.ariaValueText = describeFrame(unit, this.#frame);
    this.showFrame(unit, this.#frame);
  }

  /** @param {number} frame */
  #stopAt(frame) {
    clearInterval(this.#timer);
    [this.#timer, this.play.textContent, this.status.ariaLive] = [0, "Play", "polite"];
    this.#show(frame);
  }

  #start() {
    [this.play.textContent, this.status.ariaLive] = ["Pause", "off"];
    if (this.#frame === this.#last) this.#show(0);
    const next = () => (this.#frame + 1 < this.#last ? this.#show(this.#frame + 1) : this.go(this.#last));
    this.#timer = setInterval(next, Math.max(QUICKEST, Math.min(SLOWEST, PLAY_TIME / this.#last)));
  }

  #remember() {
    history.replaceState({ ...history.state, [this.key]: [this.#index, this.#frame] }, "");
  }
}
