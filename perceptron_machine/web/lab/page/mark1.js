// The Mark I tab: a retina to draw on, the association units that it lights, the answer, and lessons.
import { onClick, showMessage } from "lab/controls.js";
import { areSame, follower, setup } from "lab/questions.js";
import { adjust, edit, state, withPictures } from "lab/state.js";
import { binary, drawCells } from "shared/bits.js";
import { ARROWS, button, element, find, findAll, findOfKind } from "shared/elements.js";
import { plural, short } from "shared/numbers.js";
import { colourOf } from "shared/plane.js";
import { BOLD, circle, drawing, fill, rect, stroke, text } from "shared/svg.js";

/** @import { Point } from "shared/svg.js" */

/**
 * What mark1.py says of a drawing.
 * @typedef {object} Answer
 * @property {string[]} classes
 * @property {number[]} scores
 * @property {number} answer
 * @property {number[]} units 1 for each that is on.
 * @property {number} clocks
 * @property {boolean[]} corrected For each response unit, whether the last lesson corrected it.
 * @property {number[][]} wiring Each unit's cells, from 1, and negative where they inhibit it.
 * @property {number} threshold
 * @property {number} trainedOn
 * @property {string[]} unseen Pictures that it was not trained on.
 */

const [SIDE, LAMPS_ACROSS] = [20, 23]; // photocells in a row of the retina, and units in one of theirs
const PEN_RADIUS = 1; // cells
const DARK = "0".repeat((SIDE * SIDE) / 4);

const [retina, lamps, eraser] = [find("#retina"), find("#lamps"), find("#eraser")];
const pictures = findOfKind("#pictures", HTMLSelectElement);
const trained = findOfKind("#trained", HTMLInputElement);
let answer = /** @type {?Answer} */ (null);
let cells = /** @type {number[]} */ ([]);
let pen = /** @type {?number[]} */ (null); // where it is, while a stroke is under way
let cursor = (SIDE * SIDE + SIDE) / 2; // the cell that the keyboard is at
let picked = -1; // the unit whose wiring is shown
let tried = 0; // how many unseen pictures

const question = () => ({ pictures: state.pictures, trained: state.trained, lessons: state.lessons, ink: state.ink || DARK });
let answered = question(); // what the latest answer or problem is for
let problem = "";

const follow = follower("mark1", (reply, /** @type {ReturnType<question>} */ asked) => {
  [answer, problem, answered] = [reply.problem ? null : reply, reply.problem?.text ?? "", asked];
  adjust(answer && !state.ink && asked.pictures === state.pictures ? { ink: answer.unseen[0] } : {});
});

/** Ask for the answer that the state needs, and draw the tab with the latest that has come. */
export function showMark1() {
  const { tab, lessons } = state;
  follow(tab === "mark1" ? question() : null);
  if (tab !== "mark1") return;
  if (answered.pictures !== state.pictures) answer = null;
  const isCurrent = areSame(answered, question());
  find("#mark1").ariaBusy = String(!isCurrent);
  [pictures.value, trained.checked] = [state.pictures, state.trained];
  for (const undoer of findAll("#unteach, #forget", HTMLButtonElement)) undoer.disabled = !lessons.length;
  if (!pen) cells = [...binary(`0x${question().ink}`, SIDE * SIDE)].map(Number);
  showRetina();

  for (const part of findAll("#mark1 .answer", HTMLElement)) part.hidden = !answer;
  showMessage("#mark1-message", answer ? "" : (isCurrent && problem) || "Building the circuit…", isCurrent && Boolean(problem));
  if (!answer) return;
  showLamps(answer);
  showResponses(answer);
}

/**
 * Return the corner of a cell, in a grid of so many columns.
 * @type {(index: number, columns: number) => Point}
 */
function cornerOf(index, columns) {
  return [index % columns, Math.floor(index / columns)];
}

/** Draw the photocells, with the picked unit's wiring and the keyboard's place. */
function showRetina() {
  const svg = drawing(SIDE, SIDE);
  drawCells(svg, cells, SIDE, "ink");
  rect(svg, [3, 3], [14, 14], stroke("edge", 0.05, "0.2 0.2"));
  for (const cell of answer?.wiring[picked] ?? []) {
    const [x, y] = cornerOf(Math.abs(cell) - 1, SIDE);
    circle(svg, [x + 0.5, y + 0.5], 0.4, fill(colourOf(cell)));
    text(svg, [x + 0.5, y + 0.75], cell > 0 ? "+" : "−", { ...fill("paper"), ...BOLD, "font-size": 0.75 });
  }
  if (retina.matches(":focus-visible")) rect(svg, cornerOf(cursor, SIDE), [1, 1], stroke("positive", 0.15));
  retina.replaceChildren(svg);
}

/**
 * Draw the association units as lamps, and say what the picked one does.
 * @param {Answer} answer
 */
function showLamps({ units, threshold }) {
  const svg = drawing(LAMPS_ACROSS, Math.ceil(units.length / LAMPS_ACROSS));
  drawCells(svg, units, LAMPS_ACROSS, "lit");
  if (picked in units) rect(svg, cornerOf(picked, LAMPS_ACROSS), [1, 1], stroke("positive", 0.17));
  lamps.replaceChildren(svg);
  find("#lamps-count").textContent = `${units.filter(Boolean).length} of ${units.length} on`;
  find("#wiring").textContent = picked in units
    ? `Unit ${picked + 1} is ${units[picked] ? "on" : "off"}. It needs ${threshold} more lit cells marked + than marked −.`
    : "Each is wired to a few photocells, and never changes. Point at one to see its wiring on the retina.";
}

/**
 * Return a class's row among the response units: places for its name, bar and score, and its Teach button.
 * @type {(name: string, target: number) => HTMLElement[]}
 */
function responseRow(name, target) {
  const teach = button(`Teach ${name}`, () => edit({ lessons: [...state.lessons, { ink: state.ink, target }] }));
  return [element("span"), element("span"), element("span", { class: "score" }), teach];
}

/**
 * Show the answer, each class's score and Teach button, and what the last lesson did.
 * @param {Answer} answer
 */
function showResponses({ classes, scores, answer: winner, corrected, clocks, trainedOn }) {
  // The rows outlast the answers, so that a button keeps the focus and a press is never lost.
  const host = find("#responses");
  if (host.dataset.pictures !== answered.pictures) host.replaceChildren(...classes.flatMap(responseRow));
  host.dataset.pictures = answered.pictures;
  const isFull = state.lessons.length >= setup.most.lessons;
  for (const teach of host.querySelectorAll("button")) teach.disabled = isFull || !state.ink;
  const reach = Math.max(1, ...scores.map(Math.abs));
  const firstScored = classes.length - scores.length; // two classes share one response unit
  classes.forEach((name, target) => {
    const [nameCell, barCell, scoreCell] = [...host.children].slice(4 * target);
    const [score, bar] = [scores[target - firstScored], drawing(200, 16)];
    const length = (100 * (score ?? 0)) / reach;
    bar.setAttribute("preserveAspectRatio", "none");
    rect(bar, [100 + Math.min(length, 0), 2], [Math.abs(length), 12], fill(target === winner ? "positive" : "edge"));
    rect(bar, [99.5, 0], [1, 16], fill("ink"));
    nameCell.replaceChildren(target === winner ? element("strong", {}, name) : name);
    barCell.replaceChildren(bar);
    scoreCell.textContent = score === undefined ? "" : short(score);
  });
  find("#answer").replaceChildren(`After ${clocks} clocks, it says `, element("strong", {}, classes[winner]));

  const names = classes.slice(firstScored).filter((_, k) => corrected[k]);
  const effect = names.length ? `corrected the weights of ${names.join(", ")}` : "needed no correction";
  const limit = isFull ? " The lab keeps no more: undo one, or forget them all." : "";
  find("#lesson").textContent = answered.lessons.length
    ? `${plural(answered.lessons.length, "lesson")}. The last ${effect}.${limit}`
    : "Wrong? Teach it the right answer. Each lesson is one step of the rule, so it may take a few.";
  find("#training").textContent = answered.trained
    ? `It starts with the weights that the bit-exact model learned from ${plural(trainedOn, "picture")}.`
    : "It starts with every weight at 0.";
}

/**
 * Return the place of the pointer in a grid, in cells from its corner.
 * @type {(event: PointerEvent, grid: HTMLElement, columns: number) => number[]}
 */
function under({ clientX, clientY }, grid, columns) {
  const { left, top, width } = grid.getBoundingClientRect();
  return [clientX - left, clientY - top].map((pixels) => (pixels / width) * columns);
}

/**
 * Return the cell that an arrow key leads to, among so many in rows.
 * @type {(index: number, key: string, columns: number, count: number) => number}
 */
function moved(index, key, columns, count) {
  const [right, up] = ARROWS[key];
  return (index + right - up * columns + count) % count;
}

/**
 * Move the pen to the pointer. It lights the cells that it passes, or darkens them as the eraser.
 * @param {PointerEvent} event
 */
function movePen(event) {
  const to = under(event, retina, SIDE);
  const from = pen ?? to;
  const dabs = Math.ceil(4 * Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
  for (let k = 0; k <= dabs; k++) {
    const [x, y] = from.map((start, j) => start + ((to[j] - start) * k) / dabs - 0.5);
    /** @type {(cell: number) => boolean} */
    const isUnderPen = (cell) => Math.hypot((cell % SIDE) - x, Math.floor(cell / SIDE) - y) <= PEN_RADIUS;
    cells = cells.map((was, cell) => (isUnderPen(cell) ? Number(eraser.ariaPressed !== "true") : was));
  }
  pen = to;
  showRetina();
}

/**
 * Make these cells the picture that the machine is asked about.
 * @param {number[]} picture
 */
function submit(picture) {
  edit({ ink: BigInt(`0b${picture.join("")}`).toString(16).padStart(DARK.length, "0") });
}

/**
 * Show an association unit's wiring on the retina.
 * @param {number} unit Its index, or −1 for none.
 */
function pick(unit) {
  picked = unit;
  showRetina();
  if (answer) showLamps(answer);
}

/**
 * Pick the unit that the pointer is on.
 * @param {PointerEvent} event
 */
function pickUnder(event) {
  const [column, row] = under(event, lamps, LAMPS_ACROSS).map(Math.floor);
  pick(row * LAMPS_ACROSS + column);
}

retina.addEventListener("pointerdown", (event) => {
  retina.setPointerCapture(event.pointerId);
  movePen(event);
});
retina.addEventListener("pointermove", (event) => pen && movePen(event));
retina.addEventListener("lostpointercapture", () => {
  pen = null;
  submit(cells);
});
retina.addEventListener("keydown", (event) => {
  if (event.key in ARROWS) cursor = moved(cursor, event.key, SIDE, cells.length);
  else if (event.key === " ") submit(cells.with(cursor, 1 - cells[cursor]));
  else return;
  event.preventDefault();
  showRetina();
});
retina.onfocus = retina.onblur = showRetina;

lamps.onpointermove = lamps.onpointerdown = pickUnder;
lamps.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && pick(-1));
lamps.addEventListener("keydown", (event) => {
  if (!answer || !(event.key in ARROWS)) return;
  event.preventDefault();
  pick(picked < 0 ? 0 : moved(picked, event.key, LAMPS_ACROSS, answer.units.length));
});

pictures.onchange = () => edit(withPictures(pictures.value));
onClick({
  "#trained": () => edit({ trained: trained.checked }),
  "#eraser": () => (eraser.ariaPressed = String(eraser.ariaPressed !== "true")),
  "#wipe": () => edit({ ink: DARK }),
  "#unseen": () => answer && edit({ ink: answer.unseen[++tried % answer.unseen.length] }),
  "#unteach": () => edit({ lessons: state.lessons.slice(0, -1) }),
  "#forget": () => edit({ lessons: [] }),
});
