// The Mark I's retina, to draw on with a pointer or the keyboard.
import { ARROWS, moved } from "lab/keys.js";
import { find } from "shared/elements.js";
import { COLOUR, add, circle, drawing, text } from "shared/svg.js";

const [SIDE, CELL] = [20, 20]; // cells, and pixels to a cell
const PEN = 1; // half its width, in cells
export const DARK = "0".repeat((SIDE * SIDE) / 4);

export class Retina {
  /** @type {boolean[]} */
  #cells = [];
  /** @type {number[]} */
  #wiring = [];
  #cursor = (SIDE * SIDE + SIDE) / 2;
  #isDrawing = false;
  #host = find("#retina", HTMLElement);

  /** @param {(ink: string) => void} drawn Called when a stroke ends. */
  constructor(drawn) {
    const [host, eraser] = [this.#host, find("#eraser", HTMLButtonElement)];
    eraser.onclick = () => (eraser.ariaPressed = String(eraser.ariaPressed !== "true"));
    host.onpointerdown = (down) => {
      let last = this.#under(down);
      host.setPointerCapture(down.pointerId);
      this.#isDrawing = true;
      host.onpointermove = (event) => {
        this.#stroke(last, this.#under(event), eraser.ariaPressed !== "true");
        last = this.#under(event);
      };
      host.onpointermove(down);
    };
    host.onlostpointercapture = () => {
      host.onpointermove = null;
      this.#isDrawing = false;
      drawn(toInk(this.#cells));
    };
    host.onkeydown = (event) => {
      if (event.key in ARROWS) this.#cursor = moved(this.#cursor, event.key, SIDE, SIDE * SIDE);
      else if (event.key === " ") drawn(toInk(this.#cells.with(this.#cursor, !this.#cells[this.#cursor])));
      else return;
      event.preventDefault();
      this.#draw();
    };
    host.onfocus = host.onblur = () => this.#draw();
  }

  /**
   * @param {string} ink
   * @param {number[]} wiring The cells of one association unit, to mark with + and −.
   */
  show(ink, wiring) {
    if (!this.#isDrawing) this.#cells = fromInk(ink || DARK);
    this.#wiring = wiring;
    this.#draw();
  }

  /** @type {(event: PointerEvent) => number[]} */
  #under({ clientX, clientY }) {
    const { left, top, width } = this.#host.getBoundingClientRect();
    return [clientX - left, clientY - top].map((pixels) => (pixels / width) * SIDE - 0.5);
  }

  /** @type {(from: number[], to: number[], lit: boolean) => void} */
  #stroke(from, to, lit) {
    const dabs = Math.ceil(4 * Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
    for (let k = 0; k <= dabs; k++) {
      const [x, y] = from.map((start, j) => start + ((to[j] - start) * k) / dabs);
      const isUnderPen = (/** @type {number} */ cell) => Math.hypot((cell % SIDE) - x, Math.floor(cell / SIDE) - y) <= PEN;
      this.#cells = this.#cells.map((was, cell) => (isUnderPen(cell) ? lit : was));
    }
    this.#draw();
  }

  #draw() {
    const svg = drawing(SIDE * CELL, SIDE * CELL);
    const corner = (/** @type {number} */ cell) => ({ x: (cell % SIDE) * CELL + 1, y: Math.floor(cell / SIDE) * CELL + 1 });
    const size = { width: CELL - 2, height: CELL - 2, rx: 2 };
    this.#cells.forEach((lit, cell) => add(svg, "rect", { ...corner(cell), ...size, fill: lit ? COLOUR.ink : COLOUR.well }));
    const guide = { x: 3 * CELL, y: 3 * CELL, width: 14 * CELL, height: 14 * CELL };
    add(svg, "rect", { ...guide, fill: "none", stroke: COLOUR.edge, "stroke-dasharray": "4 4" });
    for (const cell of this.#wiring) {
      const { x, y } = corner(Math.abs(cell) - 1);
      circle(svg, [x + 9, y + 9], 8, { fill: cell > 0 ? COLOUR.positive : COLOUR.negative, stroke: COLOUR.paper });
      text(svg, [x + 9, y + 14], cell > 0 ? "+" : "−", { fill: COLOUR.paper, "font-size": 15, "font-weight": 700 });
    }
    if (this.#host.matches(":focus-visible")) {
      add(svg, "rect", { ...corner(this.#cursor), ...size, fill: "none", stroke: COLOUR.positive, "stroke-width": 3 });
    }
    this.#host.replaceChildren(svg);
  }
}

/** @param {string} ink Four cells to a hexadecimal digit. */
function fromInk(ink) {
  return [...ink].flatMap((digit) => [8, 4, 2, 1].map((bit) => (parseInt(digit, 16) & bit) > 0));
}

/** @param {boolean[]} cells */
function toInk(cells) {
  return BigInt(`0b${cells.map(Number).join("")}`).toString(16).padStart(DARK.length, "0");
}
