// The weights as bars, where there are too many inputs for a plane.
import { drawBars } from "report/bars.js";
import { ifScaled } from "report/unit.js";
import { extent } from "shared/chart.js";

/**
 * @param {import("report/unit.js").Unit} unit
 * @param {number} frame
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawWeights(unit, frame, width) {
  const { names, sides } = unit;
  const y = extent(sides.flatMap((side) => side.weights.flat()));
  const bars = drawBars(
    { width, height: 200, x: [-0.5, names.length - 0.5], y, xName: ifScaled(unit, "weight"), title: "The weights as bars" },
    sides.map(({ name, weights }) => ({ name, values: weights[frame] })),
    (j) => `w${j} (${names[j]})`,
  );
  const some = names.length < unit.width ? ` These are the first ${names.length} of ${unit.width}.` : "";
  return { ...bars, caption: `Weight 0 is the bias.${some}` };
}
