// A card with a title, a drawing, its key and caption, and the buttons that save it.
import { addTips } from "report/tips.js";
import { save } from "report/save.js";
import { element, find } from "shared/elements.js";
import { drawing } from "shared/svg.js";

/**
 * @typedef {object} Picture
 * @property {SVGSVGElement} svg
 * @property {HTMLElement} [key]
 * @property {string} [caption]
 * @property {import("report/tips.js").Spot[]} [spots]
 */

export class Figure {
  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node;
    this.host = find(".drawing", HTMLElement, node);
  }

  /**
   * The figures by their names.
   * @param {HTMLElement} within
   * @returns {Record<string, Figure>}
   */
  static allIn(within) {
    const nodes = [...within.querySelectorAll("figure")];
    return Object.fromEntries(nodes.map((node) => [node.dataset.figure, new Figure(node)]));
  }

  get width() {
    return this.host.clientWidth;
  }

  /**
   * @param {Picture} picture
   * @param {string[]} about The run, and the class or step, which a saved copy has to name.
   */
  show({ svg, key, caption = "", spots = [] }, about) {
    this.host.replaceChildren(svg, key ?? "");
    if (spots.length) addTips(this.host, svg, spots);
    find("figcaption", HTMLElement, this.node).textContent = caption;
    const title = find(".title", HTMLElement, this.node).textContent ?? "";
    const name = [...about, this.node.dataset.figure].join(" ");
    for (const button of this.node.querySelectorAll("button")) {
      button.onclick = () => save({ svg, key, title, about }, name, button.dataset.save ?? "svg");
    }
  }
}

/**
 * An entry of a key, for what `legend` in shared/plane.js has no symbol.
 * @param {string} words
 * @param {(svg: SVGSVGElement) => unknown} draw In 22 by 14 pixels.
 */
export function keyEntry(words, draw) {
  const symbol = drawing(22, 14);
  draw(symbol);
  return element("li", {}, symbol, words);
}

/** @param {HTMLElement[]} entries */
export function keyOf(entries) {
  return element("ul", { class: "legend" }, ...entries);
}

/**
 * Drawings are made to measure. A phone's height changes as it scrolls, which needs no new ones.
 * @param {() => void} redraw
 */
export function onResize(redraw) {
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(document.body);
}
