// A retina of two cells as a plane: the association units' lines, and the side that their votes choose.
import { keyEntry } from "report/figure.js";
import { Chart } from "shared/chart.js";
import { short } from "shared/numbers.js";
import { cut, drawSample, legend } from "shared/plane.js";
import { COLOUR, path } from "shared/svg.js";

/**
 * @typedef {object} Votes
 * @property {number} bias
 * @property {{line: number[], vote: number, words: string}[]} lines
 * @property {[x1: number, x2: number, label: number][]} samples
 */

const DASHES = ["none", "9 5", "2 4", "12 4 2 4"];
const COLOURS = [COLOUR.ink, COLOUR.weights, COLOUR.float];

/**
 * @param {Votes} votes
 * @param {string[]} classes
 * @param {number} room
 * @returns {import("report/figure.js").Picture}
 */
export function drawVotes({ bias, lines, samples }, classes, room) {
  const width = Math.min(room, 440);
  const chart = new Chart({
    ...{ width, height: width - 20, x: [-0.4, 1.4], y: [-0.4, 1.4], xName: "x1", yName: "x2", equal: true },
    title: "The association units’ lines, and where their votes are positive",
  });
  /** @type {(at: number[]) => number} */
  const score = ([x, y]) =>
    lines.reduce((sum, { line: [c, a, b], vote }) => sum + (c + a * x + b * y > 0 ? vote : 0), bias);
  const { left, right, top, bottom } = chart.frame;
  let d = "";
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const from = x;
      while (x < right && score(chart.under([x, y])) > 0) x++;
      if (x > from) d += `M${from},${y}H${x}v1H${from}z`;
    }
  }
  path(chart.area, [], "none", 0, { d, fill: COLOUR.positive, "fill-opacity": 0.2 });
  const key = legend({ positive: `class ${classes[1]}`, negative: `class ${classes[0]}`, side: "positive side" });
  lines.forEach(({ line, words }, k) => {
    const [colour, dashes] = [COLOURS[k % COLOURS.length], { "stroke-dasharray": DASHES[k % DASHES.length] }];
    const { ends } = cut(chart, line);
    if (!ends.length) return;
    chart.curve(ends, colour, 2, dashes);
    key.append(keyEntry(words, (svg) => path(svg, [[0, 7], [22, 7]], colour, 2, dashes)));
  });
  const spots = samples.map(([x, y, label]) => {
    drawSample(chart.area, chart.at([x, y]), { label });
    return { at: chart.at([x, y]), words: `(${x}, ${y}) scores ${short(score([x, y]), 6)}` };
  });
  return { svg: chart.svg, key, spots, caption: `The bias adds ${short(bias, 6)} to the votes.` };
}
