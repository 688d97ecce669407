// The weights against the sample, before and after. The three lie in one plane, whatever the inputs.
import { keyEntry, keyOf } from "report/figure.js";
import { acting } from "report/unit.js";
import { colourOf } from "shared/plane.js";
import { COLOUR, add, arrow, drawing, path, text } from "shared/svg.js";

/** @typedef {import("shared/svg.js").Point} Point */

const GOAL = { fill: COLOUR.weights, "fill-opacity": 0.12 };
const LOOKS = [
  { when: "before", colour: COLOUR.grey, more: { "stroke-dasharray": "4 3" } },
  { when: "after", colour: COLOUR.weights, more: { "stroke-dasharray": "none" } },
];

/**
 * @param {import("report/unit.js").Unit} unit
 * @param {number} frame
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawAngle(unit, frame, width) {
  const [side, label] = [acting(unit, frame), unit.labels[frame]];
  const svg = drawing(width, 168, "The angle between the weights and the sample");
  const reach = Math.min(125, width / 2 - 10);
  /** @type {(degrees: number, length: number) => Point} */
  const tip = (degrees, length) => {
    const turn = (degrees * Math.PI) / 180;
    return [width / 2 + length * Math.cos(turn), 144 - length * Math.sin(turn)];
  };
  const origin = tip(0, 0);
  path(svg, [tip(180, reach), tip(0, reach), origin, tip(90, reach)], COLOUR.edge, 1);
  text(svg, tip(90, reach + 5), "90°");
  if (!frame) return { svg, caption: "Step forward to see a correction turn the weights." };

  const arc = Array.from({ length: 19 }, (_, k) => tip((label > 0 ? 0 : 90) + 5 * k, reach));
  path(svg, [origin, ...arc], "none", 0, GOAL);
  arrow(svg, origin, tip(0, reach), colourOf(label));
  text(svg, tip(0, reach), `sample ${unit.samples[frame]}`, { "text-anchor": "end", dy: 18 });
  const scale = (reach - 12) / Math.max(...side.lengths[frame]);
  const entries = LOOKS.map(({ when, colour, more }, k) => {
    const angle = side.angles[frame][k];
    if (angle !== null) arrow(svg, origin, tip(angle, side.lengths[frame][k] * scale), colour, 2.5, more);
    const words = `w ${when}: ${angle === null ? "no angle" : `${angle.toFixed(1)}°`}`;
    return keyEntry(words, (symbol) => arrow(symbol, [0, 7], [22, 7], colour, 2, more));
  });
  entries.push(keyEntry("where w belongs", (symbol) => add(symbol, "rect", { width: 22, height: 14, ...GOAL })));
  const why =
    label > 0
      ? "A positive sample needs an angle under 90°. Adding it turns w toward it."
      : "A negative sample needs an angle over 90°. Subtracting it turns w away from it.";
  return { svg, key: keyOf(entries), caption: `${side.name}. ${why}` };
}
