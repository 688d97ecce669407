// Bars that stand in pairs: the hardware's filled, and floating point's hollow.
import { keyEntry, keyOf } from "report/figure.js";
import { figures } from "report/unit.js";
import { Chart } from "shared/chart.js";
import { COLOUR, add } from "shared/svg.js";

/** @type {import("shared/elements.js").Attributes[]} */
const PAINTS = [{ fill: COLOUR.grey }, { fill: "none", stroke: COLOUR.float }];

/**
 * @param {import("shared/chart.js").Axes} axes Their range along x is shared out among the bars.
 * @param {{name: string, values: number[]}[]} sides
 * @param {(k: number) => string} nameOf What the bars at a place stand for.
 */
export function drawBars(axes, sides, nameOf) {
  const chart = new Chart({ whole: true, ...axes });
  const length = Math.max(...sides.map(({ values }) => values.length));
  const pitch = (axes.x[1] - axes.x[0]) / length;
  const wide = (pitch * 0.7) / sides.length;
  const hairline = { "stroke-width": Math.min(1.5, axes.width / length / 12) };
  sides.forEach(({ values }, s) =>
    values.forEach((value, k) => {
      const left = axes.x[0] + pitch * (k + 0.15) + wide * s;
      chart.bar([left, left + wide * 0.92], value, { ...PAINTS[s], ...hairline });
    }),
  );
  const spots = Array.from({ length }, (_, k) => {
    const there = sides.filter(({ values }) => k < values.length);
    const words = [nameOf(k), ...there.map(({ name, values }) => `${name}: ${figures(values[k])}`)];
    return { at: chart.at([axes.x[0] + pitch * (k + 0.5), there[0].values[k]]), words: words.join("\n") };
  });
  const box = { x: 6, y: 1, width: 10, height: 12, "stroke-width": 1.5 };
  const entries = sides.map(({ name }, s) => keyEntry(name, (svg) => add(svg, "rect", { ...box, ...PAINTS[s] })));
  return { svg: chart.svg, key: keyOf(entries), spots };
}
