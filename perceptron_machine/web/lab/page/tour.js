// A few stops for a first visit. Each sets the lab up, and leaves every control free.
import { END } from "lab/address.js";
import { afresh } from "lab/state.js";
import { find } from "shared/elements.js";

/** @type {{title: string, text: string, example: string, state: Partial<import("lab/state.js").State>}[]} */
const STOPS = [
  {
    title: "The rule",
    text: "A perceptron looks for a line between the discs and the squares. It scores one dot at a time. When it gets one wrong, it adds a disc to its weights, or subtracts a square. Press play, or drag a dot.",
    example: "four-dots",
    state: { at: 3 },
  },
  {
    title: "Why the line turns",
    text: "The arrow w points to the positive side. Dot 1 was on the wrong side of the dotted line. Adding it to w swings the arrow toward it and raises its score, and the line swings too. Step back and on to watch.",
    example: "wrong-way",
    state: { at: 1, by: "correction", options: { init: "0,3,-2" } },
  },
  {
    title: "Why it stops",
    text: "Each correction moves w along the best line’s arrow by at least the margin, but adds little to its length. So there can be at most (radius ÷ margin)² of them. Drag a dot into the green band, and see that bound grow.",
    example: "four-dots",
    state: { at: END, proof: true },
  },
  {
    title: "Why XOR never does",
    text: "The two segments cross, and no line can have that point on both its sides. So the corrections undo each other for ever. Add association units: fixed detectors, whose answers a line can part.",
    example: "xor",
    state: { at: 2 },
  },
  {
    title: "What too few bits do",
    text: "With no fraction bits, the circuit holds each dot at the nearest grid point, marked ×. Here it corrects a dot that floating point gets right, and the two lines part. Press Fix to give it the bits it needs.",
    example: "twelve-dots",
    state: { at: 18, options: { input_format: "Q4.0", max_passes: "12" } },
  },
];

/**
 * @param {number} stop From 1.
 * @param {import("lab/types.js").Setup} setup
 */
export function atStop(stop, { examples }) {
  const { example, state } = STOPS[stop - 1];
  const { data, options } = examples[example];
  if (!data) throw new Error(`${example} has no dots.`);
  return { ...afresh(data), options, by: "sample", tab: "dots", stop, ...state };
}

/**
 * @param {import("lab/state.js").Store} store
 * @param {import("lab/types.js").Setup} setup
 */
export function startTour(store, setup) {
  const [start, back, next, close] = ["start-tour", "tour-back", "tour-next", "tour-close"].map((id) =>
    find(`#${id}`, HTMLButtonElement),
  );
  const go = (/** @type {number} */ stop) => {
    store.edit(STOPS[stop - 1] ? atStop(stop, setup) : { stop: 0 });
    (store.state.stop ? next : start).focus();
  };
  start.onclick = () => go(1);
  back.onclick = () => go(store.state.stop - 1);
  next.onclick = () => go(store.state.stop + 1);
  close.onclick = () => go(0);

  let shown = -1;
  store.onChange(() => {
    const { stop } = store.state;
    if (stop === shown) return;
    shown = stop;
    const { title = "", text = "" } = STOPS[stop - 1] ?? {};
    find("#tour", HTMLElement).hidden = !title;
    find("#tour h2", HTMLElement).textContent = title;
    find("#tour p", HTMLElement).textContent = text;
    find("#tour-place", HTMLElement).textContent = `${stop} of ${STOPS.length}`;
    back.disabled = stop === 1;
    next.textContent = stop === STOPS.length ? "Done" : "Next";
  });
}
