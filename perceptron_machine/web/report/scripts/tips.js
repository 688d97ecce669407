// A few words about whatever the pointer is near. A tap and the arrow keys show them too.
import { element } from "shared/elements.js";

/** @typedef {{at: import("shared/svg.js").Point, words: string}} Spot `at` is in pixels. */

const REACH = 30; // pixels
/** @type {Record<string, number>} */
const KEYS = { ArrowRight: 1, ArrowLeft: -1 };

/**
 * @param {HTMLElement} host
 * @param {SVGSVGElement} svg
 * @param {Spot[]} spots
 */
export function addTips(host, svg, spots) {
  const tip = host.appendChild(element("div", { class: "tip", role: "status" }));
  let index = -1;

  /** @param {number} wanted */
  function show(wanted) {
    index = wanted;
    tip.textContent = spots[index]?.words ?? "";
    if (index < 0) return;
    const [x, y] = spots[index].at;
    const left = Math.min(x - tip.offsetWidth / 2, host.clientWidth - tip.offsetWidth);
    const above = y - 16 - tip.offsetHeight;
    Object.assign(tip.style, { left: `${Math.max(0, left)}px`, top: `${above < 0 ? y + 16 : above}px` });
  }

  svg.onpointermove = svg.onpointerdown = ({ clientX, clientY }) => {
    const { left, top } = svg.getBoundingClientRect();
    const gaps = spots.map(({ at }) => Math.hypot(left + at[0] - clientX, top + at[1] - clientY));
    show(gaps.indexOf(Math.min(REACH, ...gaps.filter(Number.isFinite))));
  };
  svg.onpointerleave = ({ pointerType }) => pointerType === "touch" || show(-1);
  svg.tabIndex = 0;
  svg.onblur = () => show(-1);
  svg.onkeydown = (event) => {
    if (event.key === "Escape") show(-1);
    if (!(event.key in KEYS) || event.altKey) return;
    event.preventDefault();
    show(Math.max(0, Math.min(spots.length - 1, index + KEYS[event.key])));
  };
}
