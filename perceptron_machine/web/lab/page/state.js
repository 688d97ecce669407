// All that the user has chosen, with undo. The address holds it, so Back and reload work too.
import { END, toAddress } from "lab/address.js";

/**
 * @typedef {object} State
 * @property {import("lab/types.js").Data} data
 * @property {import("lab/types.js").Options} options
 * @property {boolean} units Association units stand ahead of the weights.
 * @property {boolean} proof The margin and the radius are drawn.
 * @property {number[]} axes The inputs that go across and up.
 * @property {string} by What a step is: a sample, a correction or a clock.
 * @property {number} at How many samples have been presented.
 * @property {number | null} tick Within the last of them; null stands for all of it.
 * @property {number} stop Of the tour, from 1; 0 is none.
 * @property {string} tab
 * @property {string} pictures The Mark I's example.
 * @property {boolean} trained
 * @property {string} ink On its retina.
 * @property {{ink: string, target: number}[]} lessons
 */

/**
 * What goes with new data. The two inputs with the most values are drawn, so that few dots overlap.
 * @param {import("lab/types.js").Data} data
 */
export function afresh(data) {
  const values = data.names.map((_, j) => new Set(data.dots.map(({ x }) => x[j])).size);
  const richest = [...values.keys()].sort((a, b) => values[b] - values[a]).slice(0, 2);
  const axes = values.length > 2 ? richest.sort((a, b) => a - b) : [0, 1];
  return { data, axes, options: {}, units: false, proof: false, at: 1, tick: null };
}

/** After a change, the new run is shown as it ends. */
export const TO_THE_END = { at: END, tick: null };
const ADDRESS_DELAY = 200; // milliseconds; browsers limit how often an address may change

export class Store {
  /** @type {State[]} */ past = [];
  /** @type {State[]} */ future = [];
  /** @type {(() => void)[]} */ #listeners = [];
  #timer = 0;

  /** @param {State} state */
  constructor(state) {
    this.state = state;
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  /**
   * A change that Undo and Back take back.
   * @param {Partial<State>} changes
   */
  edit(changes) {
    this.past.push(this.state);
    this.future = [];
    this.#visit({ ...this.state, ...changes });
  }

  /**
   * A change that belongs to the last edit: a step, or the rest of a drag.
   * @param {Partial<State>} changes
   */
  adjust(changes) {
    this.state = { ...this.state, ...changes };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#writeAddress(), ADDRESS_DELAY);
    this.#tell();
  }

  /** @param {State} state What the address holds after Back or Forward, or a pasted link. */
  arrive(state) {
    this.past.push(this.state);
    this.future = [];
    this.adjust(state);
  }

  undo() {
    this.#move(this.past, this.future);
  }

  redo() {
    this.#move(this.future, this.past);
  }

  /** @type {(from: State[], to: State[]) => void} */
  #move(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.#visit(state);
  }

  /** @param {State} state */
  #visit(state) {
    this.#writeAddress();
    this.state = state;
    history.pushState(null, "", toAddress(state));
    this.#tell();
  }

  #writeAddress() {
    clearTimeout(this.#timer);
    if (location.hash !== toAddress(this.state)) history.replaceState(null, "", toAddress(this.state));
  }

  #tell() {
    for (const listener of this.#listeners) listener();
  }
}
