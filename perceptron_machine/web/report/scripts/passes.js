// The corrections that each pass needed.
import { drawBars } from "report/bars.js";
import { extent } from "shared/chart.js";

/**
 * @param {{firstPass: number, passesABar: number, sides: {name: string, mistakes: number[]}[]}} run
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawPasses({ firstPass, passesABar, sides }, width) {
  const length = Math.max(1, ...sides.map((side) => side.mistakes.length));
  const bars = drawBars(
    {
      ...{ width, height: 190, xName: "pass", yName: "corrections", counts: true },
      x: [firstPass - 0.5, firstPass - 0.5 + length * passesABar],
      y: extent(sides.flatMap((side) => side.mistakes)),
      title: "The corrections in each pass, as bars",
    },
    sides.map(({ name, mistakes }) => ({ name, values: mistakes })),
    (k) => `${passesABar > 1 ? "From pass" : "Pass"} ${firstPass + k * passesABar}`,
  );
  return { ...bars, caption: passesABar > 1 ? `Each bar is the mean of ${passesABar} passes.` : "" };
}
