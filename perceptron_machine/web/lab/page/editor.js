// Adding, moving, relabelling and deleting dots: by mouse, touch or keyboard.
// A clear button lies over each dot. It outlasts the drawings, so it keeps the focus and the pointer.
import { ARROWS } from "lab/keys.js";
import { showMessage } from "lab/messages.js";
import { onAxes } from "lab/plane.js";
import { TO_THE_END } from "lab/state.js";
import { element, find, findAll } from "shared/elements.js";
import { vector } from "shared/numbers.js";
import { drawSample } from "shared/plane.js";
import { drawing } from "shared/svg.js";

/** @typedef {import("lab/types.js").Dot} Dot */
/** @typedef {import("shared/svg.js").Point} Point */

const DRAG_FROM = 4; // pixels

export class Editor {
  isDragging = false;
  #pen = 1;
  #picked = -1;
  #builtFor = "";
  #handles = find("#handles", HTMLElement);
  #message = find("#dot-message", HTMLElement);

  /**
   * @param {import("lab/state.js").Store} store
   * @param {import("lab/plane.js").Plane} plane
   * @param {number} mostDots
   */
  constructor(store, plane, mostDots) {
    this.store = store;
    this.plane = plane;
    this.mostDots = mostDots;
    const actions = {
      add: () => this.#addInFreePlace(),
      clear: () => this.#setDots([]),
      undo: () => store.undo(),
      redo: () => store.redo(),
      relabel: () => this.#relabel(this.#picked),
      delete: () => this.#delete(this.#picked),
    };
    for (const [id, action] of Object.entries(actions)) find(`#${id}`, HTMLButtonElement).onclick = action;
    for (const pen of findAll("[data-pen]", HTMLButtonElement)) {
      pen.onclick = () => {
        this.#pen = Number(pen.dataset.pen);
        this.drawTools();
      };
    }
    findAll("#axes select", HTMLSelectElement).forEach((menu, k) => {
      menu.onchange = () => {
        const { axes } = store.state; // to choose the other axis's input swaps them
        store.edit({ axes: axes[1 - k] === menu.selectedIndex ? axes.toReversed() : axes.with(k, menu.selectedIndex) });
      };
    });
    find("#plane", HTMLElement).onclick = (event) => {
      const isOnHandle = event.target instanceof HTMLButtonElement;
      const point = this.plane.under(event);
      if (!isOnHandle && this.plane.isInView(point)) this.#add(this.plane.snapped(point));
    };
  }

  get #dots() {
    return this.store.state.data.dots;
  }

  /** The controls around the plane. */
  drawTools() {
    const { data, axes } = this.store.state;
    const subject = JSON.stringify([data.names, data.classes]);
    if (subject !== this.#builtFor) this.#build(data);
    this.#builtFor = subject;
    for (const pen of findAll("[data-pen]", HTMLButtonElement)) {
      pen.ariaPressed = String(Number(pen.dataset.pen) === this.#pen);
    }
    find("#axes", HTMLElement).hidden = data.names.length <= 2;
    findAll("#axes select", HTMLSelectElement).forEach((menu, k) => (menu.selectedIndex = axes[k]));
    find("#undo", HTMLButtonElement).disabled = !this.store.past.length;
    find("#redo", HTMLButtonElement).disabled = !this.store.future.length;

    const dot = data.dots[this.#picked];
    find("#hint", HTMLElement).hidden = Boolean(dot);
    find("#picked", HTMLElement).hidden = !dot;
    if (!dot) return;
    find("#picked strong", HTMLElement).textContent = `Dot ${this.#picked + 1}`;
    findAll("#values input", HTMLInputElement).forEach((input, j) => {
      if (input.defaultValue === String(dot.x[j])) return; // spare what is being typed
      input.value = input.defaultValue = String(dot.x[j]);
      input.ariaInvalid = "false";
    });
  }

  drawHandles() {
    const { data, axes } = this.store.state;
    const handles = findAll("button", HTMLButtonElement, this.#handles);
    for (const spare of handles.splice(data.dots.length)) spare.remove();
    this.#handles.classList.toggle("many", data.dots.length > 60);
    data.dots.forEach(({ x, label }, k) => {
      const handle = handles[k] ?? this.#handles.appendChild(this.#handle(k));
      const [left, top] = this.plane.chart?.at(onAxes(x, axes)) ?? [0, 0];
      Object.assign(handle.style, { left: `${left}px`, top: `${top}px` });
      handle.ariaLabel = handle.title = `Dot ${k + 1}: ${vector(x, 6)}, class ${data.classes[Number(label > 0)]}`;
      handle.ariaPressed = String(k === this.#picked);
    });
  }

  /** @param {import("lab/types.js").Data} data */
  #build({ names, classes }) {
    for (const pen of findAll("[data-pen]", HTMLButtonElement)) {
      const [label, symbol] = [Number(pen.dataset.pen), drawing(14, 14)];
      drawSample(symbol, [7, 7], { label });
      const name = classes[Number(label > 0)];
      pen.replaceChildren(symbol, element("span", {}, { 1: "+1", "-1": "−1" }[name] ?? name));
    }
    for (const menu of findAll("#axes select", HTMLSelectElement)) {
      menu.replaceChildren(...names.map((name) => element("option", {}, name)));
    }
    const fields = names.map((name, j) => {
      const input = element("input", { autocomplete: "off", "aria-describedby": this.#message.id });
      input.onchange = () => this.#type(input, j);
      return element("label", {}, `${name} `, input);
    });
    find("#values", HTMLElement).replaceChildren(...fields);
    this.#picked = -1;
  }

  /** @param {number} k */
  #handle(k) {
    const handle = element("button");
    handle.onfocus = handle.onclick = () => this.#pick(k);
    handle.ondblclick = () => this.#relabel(k);
    handle.onpointerdown = (event) => this.#drag(handle, k, event);
    handle.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in ARROWS) this.#nudge(k, ARROWS[event.key], event.repeat);
      else if (event.key.toLowerCase() === "r") this.#relabel(k);
      else if (["Delete", "Backspace"].includes(event.key)) this.#delete(k);
      else return;
      event.preventDefault();
    };
    return handle;
  }

  /** @param {number} k */
  #pick(k) {
    this.#picked = k;
    this.drawTools();
    this.drawHandles();
  }

  /** @type {(handle: HTMLElement, k: number, down: PointerEvent) => void} */
  #drag(handle, k, down) {
    if (down.button) return;
    handle.setPointerCapture(down.pointerId);
    this.#pick(k);
    handle.onpointermove = (event) => {
      const distance = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
      if (!this.isDragging && distance < DRAG_FROM) return;
      const dot = this.#placed(this.#dots[k], this.plane.snapped(this.plane.under(event)));
      if (String(dot.x) === String(this.#dots[k].x)) return;
      const continues = this.isDragging;
      this.isDragging = true;
      this.#setDots(this.#dots.with(k, dot), continues);
    };
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
      this.isDragging = false;
      this.store.adjust({});
    };
  }

  /** @type {(k: number, way: Point, continues: boolean) => void} */
  #nudge(k, way, continues) {
    const [point, steps] = [onAxes(this.#dots[k].x, this.store.state.axes), this.plane.snapSteps()];
    const [x, y] = point.map((value, j) => (way[j] ? (Math.round(value / steps[j]) + way[j]) * steps[j] : value));
    this.#setDots(this.#dots.with(k, this.#placed(this.#dots[k], [x, y])), continues);
  }

  /** @type {(input: HTMLInputElement, j: number) => void} */
  #type(input, j) {
    const value = input.value.trim() ? Number(input.value.replace("−", "-")) : NaN;
    const isNumber = Math.abs(value) <= 1e9;
    input.ariaInvalid = String(!isNumber);
    if (!isNumber) return showMessage(this.#message, "Give a number such as 0.5, up to a billion.", true);
    const dot = this.#dots[this.#picked];
    this.#setDots(this.#dots.with(this.#picked, { ...dot, x: dot.x.with(j, value) }));
  }

  /** @param {Point} point */
  #add(point) {
    if (this.#dots.length >= this.mostDots) {
      return showMessage(this.#message, `The lab takes up to ${this.mostDots} dots.`, true);
    }
    const others = this.#dots[this.#picked]?.x ?? this.store.state.data.names.map(() => 0);
    this.#picked = this.#dots.length;
    this.#setDots([...this.#dots, this.#placed({ x: others, label: this.#pen }, point)]);
    this.#focus(this.#picked);
  }

  #addInFreePlace() {
    const { chart } = this.plane;
    if (!chart) return;
    const taken = this.#dots.map(({ x }) => String(onAxes(x, this.store.state.axes)));
    const [x, y] = this.plane.snapped([(chart.x[0] + chart.x[1]) / 2, (chart.y[0] + chart.y[1]) / 2]);
    let across = x;
    while (taken.includes(String([across, y]))) across += 2 * this.plane.snapSteps()[0];
    this.#add([across, y]);
  }

  /** @param {number} k */
  #relabel(k) {
    this.#setDots(this.#dots.with(k, { ...this.#dots[k], label: -this.#dots[k].label }));
  }

  /** @param {number} k */
  #delete(k) {
    this.#picked = Math.min(k, this.#dots.length - 2);
    this.#setDots(this.#dots.toSpliced(k, 1));
    this.#focus(this.#picked);
  }

  /** @param {number} k */
  #focus(k) {
    const handle = findAll("button", HTMLButtonElement, this.#handles)[k];
    (handle ?? find("#add", HTMLButtonElement)).focus({ preventScroll: true });
  }

  /** @type {(dots: Dot[], continues?: boolean) => void} */
  #setDots(dots, continues = false) {
    const changes = { data: { ...this.store.state.data, dots }, ...TO_THE_END };
    showMessage(this.#message, "");
    if (continues) this.store.adjust(changes);
    else this.store.edit(changes);
  }

  /** @type {(dot: Dot, point: Point) => Dot} */
  #placed(dot, point) {
    const { axes } = this.store.state;
    return { ...dot, x: dot.x.map((value, j) => point[axes.indexOf(j)] ?? value) };
  }
}
