// Adds, moves, relabels and deletes dots: by mouse, touch or keyboard.
// A clear button, its handle, lies over each dot. It outlasts the drawings, so it keeps the focus
// and the pointer.
import { onClick, showMessage, showValue } from "lab/controls.js";
import { chart, onAxes, ringed } from "lab/plane.js";
import { setup } from "lab/questions.js";
import { adjust, edit, future, past, redraw, state, travel, withNewRun } from "lab/state.js";
import { span } from "shared/chart.js";
import { ARROWS, element, find, findAll } from "shared/elements.js";
import { vector } from "shared/numbers.js";
import { drawMark } from "shared/plane.js";
import { drawing } from "shared/svg.js";

/** @import { Dot } from "lab/questions.js" */

const DRAG_FROM = 4; // pixels
const SNAPS_ACROSS = 24; // at least, in the height or width of the view

const pens = findAll("[data-pen]", HTMLButtonElement);
const menus = findAll("#axes select", HTMLSelectElement);
const valueFields = () => findAll("#values input", HTMLInputElement);
const handles = /** @type {HTMLElement[]} */ ([]);
export let isDragging = false;
let pen = 1; // the label of new dots
let picked = -1; // the index of the dot whose values are shown
let builtFor = "";
let shownDots = state.data.dots;

/** Bring the controls around the plane into line with the state. */
export function showEditor() {
  const { dots, names, classes } = state.data;
  if (builtFor !== JSON.stringify([names, classes])) build(names, classes);
  for (const button of pens) button.ariaPressed = String(Number(button.dataset.pen) === pen);
  find("#axes").hidden = names.length <= 2;
  menus.forEach((menu, k) => (menu.selectedIndex = state.axes[k]));
  find(".undo").toggleAttribute("disabled", !past.length);
  find(".redo").toggleAttribute("disabled", !future.length);
  if (dots !== shownDots) dropTyped();
  shownDots = dots;
  find("#editor").classList.toggle("has-dot", picked in dots);
  find("#picked strong").textContent = `Dot ${picked + 1}`;
  valueFields().forEach((input, j) => showValue(input, String(dots[picked]?.x[j] ?? "")));
}

/** Forget what was typed but refused, with its message. */
function dropTyped() {
  for (const input of valueFields()) delete input.dataset.shown;
  showMessage("#dot-message", "");
}

/** Lay a handle over each dot of the latest drawing. */
export function showHandles() {
  const { dots, classes } = state.data;
  for (const spare of handles.splice(dots.length)) spare.remove();
  find("#handles").classList.toggle("many", dots.length > 60);
  dots.forEach(({ x, label }, k) => {
    const handle = (handles[k] ??= find("#handles").appendChild(handleFor(k)));
    const [left, top] = chart.at(onAxes(x));
    Object.assign(handle.style, { left: `${left}px`, top: `${top}px` });
    handle.ariaLabel = handle.title = `Dot ${k + 1}: ${vector(x)}, class ${classes[Number(label > 0)]}`;
    handle.ariaPressed = String(k === picked);
  });
}

/**
 * Make the controls that bear the names of the inputs and the classes.
 * @type {(names: string[], classes: string[]) => void}
 */
function build(names, classes) {
  for (const button of pens) {
    const [label, symbol] = [Number(button.dataset.pen), drawing(14, 14)];
    const name = (String(classes) === "-1,1" ? ["−1", "+1"] : classes)[Number(label > 0)];
    drawMark(symbol, [7, 7], label);
    button.replaceChildren(symbol, element("span", {}, name));
  }
  for (const menu of menus) menu.replaceChildren(...names.map((name) => element("option", {}, name)));
  const fields = names.map((name, j) => {
    const input = element("input", { autocomplete: "off", "aria-describedby": "dot-message" });
    input.onchange = () => takeTyped(input, j);
    input.onfocus = () => input.select();
    input.addEventListener("keydown", ({ key }) => key === "Escape" && handles[picked].focus());
    return element("label", {}, `${name} `, input);
  });
  find("#values").replaceChildren(...fields);
  builtFor = JSON.stringify([names, classes]);
  picked = -1;
}

/**
 * Return a new handle for the dot of this index.
 * @param {number} k
 */
function handleFor(k) {
  const handle = element("button");
  const pick = () => {
    // A press comes before the field loses the focus, so what was typed has yet to go to its own dot.
    for (const input of valueFields()) input.blur();
    if (picked !== k) dropTyped();
    picked = k;
    showEditor();
    showHandles();
  };
  handle.onfocus = handle.onclick = pick;
  handle.ondblclick = relabel;
  handle.onpointerdown = (down) => {
    if (down.button) return;
    handle.setPointerCapture(down.pointerId);
    pick();
    handle.onpointermove = (event) => {
      if (!isDragging && Math.hypot(event.x - down.x, event.y - down.y) < DRAG_FROM) return;
      const [point, continues] = [snapped(under(event)), isDragging];
      if (String(point) === String(onAxes(state.data.dots[k].x))) return;
      isDragging = true;
      changePicked(placed(point), continues);
    };
  };
  handle.onlostpointercapture = () => {
    handle.onpointermove = null;
    isDragging = false;
    redraw();
  };
  handle.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    picked = k;
    if (event.key in ARROWS) changePicked(placed(nudged(ARROWS[event.key])), event.repeat);
    else if (event.key === "Enter") valueFields()[0].focus();
    else if (event.key.toLowerCase() === "r") relabel();
    else if (["Delete", "Backspace"].includes(event.key)) remove();
    else return;
    event.preventDefault();
  };
  return handle;
}

/**
 * Return the values under the pointer.
 * @param {MouseEvent} event
 */
function under({ clientX, clientY }) {
  const { left, top } = find("#plane").getBoundingClientRect();
  return chart.under([clientX - left, clientY - top]);
}

/** Return the step on each axis at which dots land: a power of two, which a few bits hold exactly. */
function snapSteps() {
  const spans = [chart.x, chart.y].map(span);
  const areAlike = Math.max(...spans) < 3 * Math.min(...spans);
  return spans.map((own) => 2 ** Math.floor(Math.log2((areAlike ? Math.min(...spans) : own) / SNAPS_ACROSS)));
}

/**
 * Return the nearest place in view at which a dot may land.
 * @param {number[]} point
 */
function snapped(point) {
  return snapSteps().map((step, j) => {
    const [low, high] = [chart.x, chart.y][j].map((end) => end / step);
    return Math.max(Math.ceil(low), Math.min(Math.round(point[j] / step), Math.floor(high))) * step;
  });
}

/**
 * Return the place that lies one step from the picked dot.
 * @param {number[]} way How many steps to the right, and up.
 */
function nudged(way) {
  const point = onAxes(state.data.dots[picked].x);
  return snapSteps().map((step, j) => (way[j] ? (Math.round(point[j] / step) + way[j]) * step : point[j]));
}

/**
 * Return the inputs of a dot at this point. Off the axes they are those of the dot `like`, or else 0.
 * @param {number[]} point
 */
function placed(point, like = picked) {
  const { dots, names } = state.data;
  return { x: names.map((_, j) => point[state.axes.indexOf(j)] ?? dots[like]?.x[j] ?? 0) };
}

/**
 * Give the picked dot the value that was typed for one of its inputs.
 * @type {(input: HTMLInputElement, j: number) => void}
 */
function takeTyped(input, j) {
  const value = input.value.trim() ? Number(input.value.replace("−", "-")) : NaN;
  const isNumber = Math.abs(value) <= 1e9;
  input.ariaInvalid = String(!isNumber);
  if (isNumber) changePicked({ x: state.data.dots[picked].x.with(j, value) });
  else showMessage("#dot-message", "Give a number such as 0.5, up to a billion.");
}

/**
 * Add a dot of the pen's class, and pick it.
 * @param {number[]} point
 */
function addDot(point) {
  const { dots } = state.data;
  if (dots.length >= setup.most.dots) return showMessage("#dot-message", `The lab takes up to ${dots.length} dots.`);
  const dot = { ...placed(point, ringed), label: pen };
  picked = dots.length;
  setDots([...dots, dot]);
  handles[picked].focus({ preventScroll: true });
}

/** Add a dot in the middle of the view, or in the first free place to the right of it. */
function addInFreePlace() {
  const taken = state.data.dots.map(({ x }) => String(onAxes(x)));
  const point = snapped([chart.x, chart.y].map(([low, high]) => (low + high) / 2));
  while (taken.includes(String(point))) point[0] += 2 * snapSteps()[0];
  addDot(point);
}

/** Give the picked dot the other label. */
function relabel() {
  changePicked({ label: -state.data.dots[picked].label });
}

/** Delete the picked dot, and pick the one that takes its place. */
function remove() {
  const others = state.data.dots.toSpliced(picked, 1);
  picked = Math.min(picked, others.length - 1);
  setDots(others);
  (handles[picked] ?? find("#add")).focus({ preventScroll: true });
}

/**
 * Change the picked dot's inputs or label.
 * @type {(changes: Partial<Dot>, continues?: boolean) => void}
 */
function changePicked(changes, continues) {
  setDots(state.data.dots.with(picked, { ...state.data.dots[picked], ...changes }), continues);
}

/**
 * Replace the dots.
 * @param {Dot[]} dots
 * @param {boolean} continues The change goes on from the last one, and one Undo takes both back.
 */
function setDots(dots, continues = false) {
  const change = continues ? adjust : edit;
  change({ data: { ...state.data, dots }, ...withNewRun() });
}

onClick({
  "#add": addInFreePlace,
  "#clear": () => setDots([]),
  ".undo": () => travel(past, future),
  ".redo": () => travel(future, past),
  "#relabel": relabel,
  "#delete": remove,
});
for (const button of pens) {
  button.onclick = () => {
    pen = Number(button.dataset.pen);
    showEditor();
  };
}
menus.forEach((menu, k) => {
  // To choose the input that the other axis has swaps the two.
  const isSwap = () => state.axes[1 - k] === menu.selectedIndex;
  menu.onchange = () => edit({ axes: isSwap() ? state.axes.toReversed() : state.axes.with(k, menu.selectedIndex) });
});
find("#plane").onclick = (event) => {
  const point = under(event);
  const isInView = [chart.x, chart.y].every(([low, high], j) => low <= point[j] && point[j] <= high);
  const isSecondClick = event.detail > 1;
  if (isInView && !isSecondClick && !(event.target instanceof HTMLButtonElement)) addDot(snapped(point));
};
