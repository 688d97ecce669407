// Starts the lab, and draws the tabs and the tour. Every change of state draws the page again.
import { onClick, showMessage } from "lab/controls.js";
import { showMark1 } from "lab/mark1.js";
import { showRun } from "lab/run.js";
import { areSame, setup } from "lab/questions.js";
import { showSettings } from "lab/settings.js";
import { adjust, edit, fromAddress, future, past, redraw, state, travel, withNewDots } from "lab/state.js";
import "lab/upload.js";
import { find, findAll } from "shared/elements.js";

/** @import { Data } from "lab/questions.js" */

const stops = findAll("#stops > div", HTMLElement);

/**
 * Return the changes that set the lab up for a stop of the tour. Every control stays free.
 * @param {number} tour From 1.
 */
function atStop(tour) {
  const { example = "", changes = "" } = stops[tour - 1].dataset;
  const { data, options } = setup.examples[example];
  return { ...withNewDots(/** @type {Data} */ (data)), options, by: "sample", tour, ...JSON.parse(changes) };
}

/**
 * Go to a stop of the tour, or leave the tour if there is no such stop. The user's own dots are put
 * aside during the tour, and come back at its end.
 * @param {number} tour
 */
function goToStop(tour) {
  const { data, options, fixed, units, proof, axes, by, at, tick, aside } = state;
  const shown = { data, options, fixed, units, proof, axes, by, at, tick };
  const areOwn = !stops[state.tour - 1] || (!aside.dots && !areSame(data, atStop(state.tour).data));
  const dots = areOwn ? { ...shown, aside: { options: aside.options } } : aside.dots;
  const changes = stops[tour - 1] ? atStop(tour) : { aside, ...dots, tour: 0 };
  edit({ ...changes, aside: { ...changes.aside, lessons: aside.lessons, dots: changes.tour ? dots : undefined } });
  find(state.tour ? "#tour-next" : "#start-tour").focus();
}

/** Bring the whole page into line with the state. */
function draw() {
  for (const view of findAll("main", HTMLElement)) {
    view.hidden = view.id !== state.tab;
    find(`[data-tab=${view.id}]`).ariaPressed = String(!view.hidden);
  }
  find("#saving").hidden = state.tab !== "dots";
  stops.forEach((stop, k) => (stop.hidden = k + 1 !== state.tour));
  find("#tour").hidden = !stops[state.tour - 1];
  find("#tour-place").textContent = `${state.tour} of ${stops.length}`;
  find("#tour-back").toggleAttribute("disabled", state.tour === 1);
  find("#tour-next").textContent = state.tour === stops.length ? "Done" : "Next";
  showSettings();
  showRun();
  showMark1();
}

/**
 * Take up what the address holds after Back, Forward or a pasted link.
 * @param {object} otherwise The changes to make if it holds nothing that can be read.
 */
function followAddress(otherwise) {
  const found = fromAddress();
  adjust(found ?? otherwise);
  if (found || !location.hash) return;
  showMessage("#data-message", "The dots in that link cannot be read. It may have been cut short: copy it again.");
}

onClick({
  "[data-tab=dots]": () => edit({ tab: "dots" }),
  "[data-tab=mark1]": () => edit({ tab: "mark1" }),
  "#start-tour": () => goToStop(1),
  "#tour-back": () => goToStop(state.tour - 1),
  "#tour-next": () => goToStop(state.tour + 1),
  "#tour-close": () => goToStop(0),
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === "text";
  if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  if (event.shiftKey) travel(future, past);
  else travel(past, future);
});
addEventListener("popstate", () => {
  past.push(state);
  future.length = 0;
  followAddress({});
});
addEventListener("redraw", draw);

// With no dots in its address, the page shows what the command was given, or else the tour.
const { opening } = setup;
const given = opening?.data ? withNewDots(opening.data) : { tour: 0, tab: "mark1" };
followAddress(opening ? { ...atStop(1), ...given, ...opening } : atStop(1));
new ResizeObserver(() => requestAnimationFrame(redraw)).observe(find("#plane"));
