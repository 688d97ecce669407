// A place in a run, and the way from one place to the next.

/** @typedef {import("lab/types.js").Run} Run */
/** @typedef {import("lab/types.js").Side} Side */
/** @typedef {Pick<import("lab/state.js").State, "at" | "tick">} Place */

/**
 * @typedef {object} Moment
 * @property {Run} run
 * @property {number} at Within the run's length.
 * @property {number} index The step in hand, from 0.
 * @property {number} dot Its dot.
 * @property {number} pass From 1.
 * @property {number | null} tick Within the step, when stepping by clock.
 * @property {boolean} done The step's correction has been made.
 */

/** The samples of the side that ran longer. @param {Run} run */
export function length(run) {
  return Math.max(run.circuit.steps.length, run.float.steps.length);
}

/**
 * The ticks of one step. It has none once the circuit has stopped.
 * @param {Run} run
 * @param {number} index
 */
export function ticksOf({ clocks: { ends } }, index) {
  const first = ends[Math.min(index, ends.length) - 1] ?? 0;
  return { first, count: (ends[index] ?? first) - first };
}

/** @type {(run: Run, place: Place) => Moment} */
export function momentOf(run, place) {
  const at = Math.min(place.at, length(run));
  const index = Math.max(at - 1, 0);
  const last = ticksOf(run, index).count - 1;
  const tick = at === 0 ? 0 : place.tick === null || last < 0 ? null : Math.min(place.tick, last);
  const { dot } = run.circuit.steps[index] ?? run.float.steps[index];
  const pass = Math.floor(index / run.circuit.inputs.length) + 1;
  return { run, at, index, dot, pass, tick, done: tick === null || tick === last };
}

/**
 * One side's weights after so many samples.
 * @param {Side} side
 * @param {number} samples
 */
export function weightsAfter({ start, steps }, samples) {
  return steps[Math.min(samples, steps.length) - 1]?.weights ?? start;
}

/**
 * The place one step on, or back, from a moment.
 * @param {Moment} moment
 * @param {string} by
 * @param {1 | -1} way
 * @returns {Place}
 */
export function stepped({ run, at, index, tick, done }, by, way) {
  const within = (/** @type {number} */ samples) => Math.max(0, Math.min(samples, length(run)));
  if (by === "clock") {
    const { count } = ticksOf(run, index);
    const next = (tick ?? (way > 0 ? count - 1 : count)) + way;
    if (next >= 0 && next < count) return { at: index + 1, tick: next };
    const beside = within(index + 1 + way);
    if (beside === at || beside === 0) return { at: beside, tick: null };
    return { at: beside, tick: way > 0 ? 0 : Math.max(0, ticksOf(run, beside - 1).count - 1) };
  }
  const corrects = (/** @type {number} */ samples) =>
    [run.circuit, run.float].some((side) => side.steps[samples - 1]?.corrected);
  let next = within(way > 0 && !done ? index + 1 : at + way);
  while (by === "correction" && !corrects(next) && next !== within(next + way)) next += way;
  return { at: next, tick: null };
}
