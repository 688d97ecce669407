// Holds all that the user has chosen, with undo. The address holds it too, after its #, so Back,
// reload and links work. Every change ends in a "redraw" event on the window.
import { setup } from "lab/questions.js";

/** @import { Data, Options } from "lab/questions.js" */

/**
 * @typedef {object} State
 * @property {Data} data
 * @property {Options} options
 * @property {boolean} fixed The formats are those that Fix chose for these dots and settings.
 * @property {boolean} units Association units stand ahead of the weights.
 * @property {boolean} proof The margin and the radius are drawn.
 * @property {number[]} axes The inputs that go across and up.
 * @property {string} by What a step is: a sample, a correction or a clock.
 * @property {number} at How many samples have been presented. Infinity stands for all.
 * @property {?number} tick Within the last of them. Null stands for all of it.
 * @property {number} tour The tour's stop, from 1, or 0 for none.
 * @property {string} tab
 * @property {string} pictures The Mark I's example.
 * @property {boolean} trained
 * @property {string} ink The picture on its retina.
 * @property {Lesson[]} lessons
 * @property {Aside} aside
 */

/** @typedef {{ink: string, target: number}} Lesson */

/**
 * What the user has made but is not in view. The browser's history holds it, and the address does not.
 * @typedef {object} Aside
 * @property {Partial<State>} [dots] The user's own dots and settings, during the tour.
 * @property {Options} [options] The formats and the start of the circuit with units, or without.
 * @property {Record<string, Lesson[]>} [lessons] Those of the Mark I's other pictures.
 */

/** After a change, the new run is shown as it ends. */
export const TO_THE_END = { at: Infinity, tick: null };

/** What the address leaves unsaid. Each has this same name in the address. */
const USUAL = {
  fixed: false, units: false, proof: false, axes: [0, 1], by: "sample", tour: 0, tab: "dots", ...TO_THE_END,
  pictures: "letters", trained: true, ink: "",
};
const INK = /^[0-9a-f]{100}$/;
const ADDRESS_DELAY = 200; // milliseconds; browsers limit how often an address may change

/** @type {State} */
export let state = { ...USUAL, data: { dots: [], names: [], classes: [] }, options: {}, lessons: [], aside: {} };
export const past = /** @type {State[]} */ ([]);
export const future = /** @type {State[]} */ ([]);
let timer = 0;

/**
 * Make a change that Undo and Back take back.
 * @param {Partial<State>} changes
 */
export function edit(changes) {
  future.length = 0;
  travel([{ ...state, ...changes }], past);
}

/**
 * Make a change that belongs to the last edit: a step, or the rest of a drag.
 * @param {Partial<State>} changes
 */
export function adjust(changes) {
  state = { ...state, ...changes };
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(state.aside, "", toAddress(state)), ADDRESS_DELAY);
  redraw();
}

/**
 * Go to the last state of one list, and leave the present one on the other. From `past` to
 * `future` that is Undo, and the other way it is Redo.
 * @type {(from: State[], to: State[]) => void}
 */
export function travel(from, to) {
  const next = from.pop();
  if (!next) return;
  history.replaceState(state.aside, "", toAddress(state));
  history.pushState(next.aside, "", toAddress(next));
  to.push(state);
  state = next;
  redraw();
}

/** Have the whole page drawn again. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}

/**
 * Return the changes that go with new dots. The two inputs that have the most different values are
 * drawn, so that few dots overlap.
 * @param {Data} data
 */
export function withNewDots(data) {
  const values = data.names.map((_, j) => new Set(data.dots.map(({ x }) => x[j])).size);
  const richest = [...values.keys()].sort((a, b) => values[b] - values[a]).slice(0, 2);
  const axes = values.length > 2 ? richest.sort((a, b) => a - b) : [0, 1];
  const settings = { options: {}, fixed: false, units: false, proof: false, aside: { ...state.aside, options: {} } };
  return { data, axes, ...settings, at: 1, tick: null, tour: 0, tab: "dots" };
}

/** Return the changes that go with a change of dots or settings, which Fix did not choose its formats for. */
export function withNewRun() {
  const options = state.fixed ? { ...state.options, input_format: "", weight_format: "" } : state.options;
  return { options, fixed: false, ...TO_THE_END };
}

/**
 * Return the changes that show the Mark I with a set of pictures. Each set keeps its own lessons.
 * @param {string} pictures
 */
export function withPictures(pictures) {
  const lessons = { ...state.aside.lessons, [state.pictures]: state.lessons };
  const ink = pictures === state.pictures ? state.ink : "";
  return { tab: "mark1", pictures, ink, lessons: lessons[pictures] ?? [], aside: { ...state.aside, lessons } };
}

/**
 * Return a state as the part of an address from its # on.
 * @param {State} state
 */
function toAddress({ data, options, lessons, ...others }) {
  const usual = new Map(Object.entries(USUAL));
  const entries = [
    ["dots", data.dots.map(({ x, label }) => [...x, label].join(",")).join(";")],
    ...data.names.map((name) => ["input", name]),
    ...data.classes.map((name) => ["class", name]),
    ...Object.entries(options).filter(([, text]) => text),
    ...Object.entries(others).filter(([name, value]) => usual.has(name) && String(value) !== String(usual.get(name))),
    ...lessons.map(({ ink, target }) => ["lesson", `${target},${ink}`]),
  ];
  const query = new URLSearchParams(entries.map((entry) => entry.map(String)));
  return `#${query}`.replaceAll("%2C", ",").replaceAll("%3B", ";");
}

/**
 * Return the state that the address holds, or null if it holds no dots that can be read.
 * Anything may have been pasted there, so every part is checked.
 * @returns {?State}
 */
export function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [names, classes] = [given.getAll("input"), given.getAll("class")];
  const listed = (given.get("dots") ?? "").split(";").filter(Boolean);
  const rows = listed.map((row) => row.split(",").map((text) => (text.trim() ? Number(text) : NaN)));
  const isDot = (/** @type {number[]} */ row) =>
    row.length === names.length + 1 && row.every(Number.isFinite) && Math.abs(row[names.length]) === 1;
  if (!names.length || classes.length !== 2 || rows.length > setup.most.dots || !rows.every(isDot)) return null;

  const count = (/** @type {?string} */ text) => (/^\d{1,9}$/.test(text ?? "") ? Number(text) : null);
  const [across, up] = (given.get("axes") ?? "").split(",").map((text) => count(text) ?? -1);
  const lessons = given.getAll("lesson").map((text) => text.split(","));
  return {
    data: { dots: rows.map((row) => ({ x: row.slice(0, -1), label: row[names.length] })), names, classes },
    options: Object.fromEntries([...given].filter(([name]) => setup.fields.some((field) => field.name === name))),
    fixed: given.has("fixed"),
    units: given.has("units"),
    proof: given.has("proof"),
    axes: across in names && up in names && across !== up ? [across, up] : USUAL.axes,
    by: ["correction", "clock"].find((by) => by === given.get("by")) ?? USUAL.by,
    at: count(given.get("at")) ?? USUAL.at,
    tick: count(given.get("tick")),
    tour: count(given.get("tour")) ?? USUAL.tour,
    tab: given.get("tab") === "mark1" ? "mark1" : USUAL.tab,
    pictures: given.get("pictures") ?? USUAL.pictures,
    trained: !given.has("trained"),
    ink: given.get("ink")?.match(INK)?.[0] ?? USUAL.ink,
    lessons: lessons.flatMap(([target, ink]) => (INK.test(ink) ? [{ ink, target: count(target) ?? 0 }] : [])),
    aside: history.state ?? {},
  };
}
