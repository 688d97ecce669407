// The Mark I's report: the association units' votes, the retina beside the lit units, and the dials.
import { drawPasses } from "report/charts.js";
import { onResize, showFigure } from "report/figure.js";
import { explainClasses } from "report/samples.js";
import { drawCells } from "shared/bits.js";
import { Chart, Picture } from "shared/chart.js";
import { find } from "shared/elements.js";
import { figures } from "shared/numbers.js";
import { colourOf, cut, drawMark, shadeBoxes } from "shared/plane.js";
import { START, circle, fill, group, path, polar, stroke, text } from "shared/svg.js";

/** @import { Range } from "shared/chart.js" */
/** @import { Colour, Point } from "shared/svg.js" */

/**
 * A retina of two cells, as a plane in which each association unit is a line.
 * @typedef {object} Votes
 * @property {number[]} edges Those of a fine grid of boxes, the same on both axes.
 * @property {number} bias
 * @property {{line: number[], words: string}[]} lines
 * @property {string} positive 1 for each box that scores above 0.
 * @property {[x1: number, x2: number, label: number, score: number][]} samples
 */

/**
 * What mark1.py says of the machine.
 * @typedef {object} Machine
 * @property {string[]} classes
 * @property {number} retinaWidth
 * @property {{target: number, retina: number[], lit: number[]}[]} examples
 * @property {number[][]} weights The first of each response unit, without the bias.
 * @property {number} full The weight that turns a dial by `fullTurn`, in radians.
 * @property {number} fullTurn
 * @property {number} firstPass
 * @property {number} passesABar
 * @property {{name: string, mistakes: number[]}[]} sides
 * @property {?Votes} votes
 */

const [GAP, TITLE] = [14, 20]; // pixels between panels, and for a panel's name
const DASHES = ["none", "9 5", "2 4", "12 4 2 4"];
/** @type {Colour[]} */
const COLOURS = ["ink", "weights", "float"];

const article = find("article");
/** @type {Machine} */
const machine = JSON.parse(find("script", article).textContent ?? "");
const { classes, votes } = machine;

/**
 * Return a picture with a named panel for each name, in as many columns as fit, with the panels'
 * width and the corner of each.
 * @param {string} title
 * @param {string[]} names
 * @param {number} width
 * @param {Range} widths The least and the most that a panel may have.
 * @param {number} shape A panel's height over its width.
 */
function panels(title, names, width, [narrowest, widest], shape) {
  const across = Math.max(1, Math.min(names.length, Math.floor((width + GAP) / (narrowest + GAP))));
  const wide = Math.min(widest, (width + GAP) / across - GAP);
  const high = TITLE + wide * shape + GAP;
  const picture = new Picture(width, Math.ceil(high * Math.ceil(names.length / across)), title);
  const corners = names.map((_, k) => [(k % across) * (wide + GAP), Math.floor(k / across) * high + TITLE]);
  corners.forEach(([x, y], k) => text(picture.svg, [x, y - 5], names[k], { ...START, ...fill("ink") }));
  return { picture, wide, corners };
}

/**
 * Draw a training picture of each class, beside the association units that it lights.
 * @param {number} width
 */
function drawRetinas(width) {
  const names = machine.examples.map(({ target }) => classes[target]);
  const title = "A picture of each class, beside its lit units";
  const { picture, wide, corners } = panels(title, names, width, [width < 600 ? 145 : 200, 260], 0.5);
  const size = wide / 2 - 2;
  machine.examples.forEach(({ retina, lit }, k) => {
    const [x, y] = corners[k];
    const [columns, perRow] = [machine.retinaWidth, Math.ceil(Math.sqrt(lit.length))];
    const longerSide = Math.max(columns, retina.length / columns);
    drawCells(group(picture.svg, [x, y], size / longerSide), retina, columns, "ink");
    drawCells(group(picture.svg, [x + size + 4, y], size / perRow), lit, perRow, "lit");
    const words = `${names[k]} lights ${lit.filter(Boolean).length} of ${lit.length} units`;
    picture.tips.push({ at: [x + wide * 0.75, y + size / 2], words });
  });
  picture.caption = "On the left, a training picture. On the right, the association units in order, with those filled that the plugboard says it lights.";
  return picture;
}

/**
 * Draw each response unit's weights as a panel of dials.
 * @param {number} width
 */
function drawDials(width) {
  const { weights, full } = machine;
  const names = classes.slice(-weights.length); // two classes share one response unit
  const columns = Math.min(weights[0].length, 16);
  const shape = Math.ceil(weights[0].length / columns) / columns;
  const title = "The weights of each response unit, as dials";
  const { picture, wide, corners } = panels(title, names, width, [16 * columns, 44 * columns], shape);
  const pitch = wide / columns;
  corners.forEach(([x, y], unit) => {
    weights[unit].forEach((weight, j) => {
      /** @type {Point} */
      const at = [x + ((j % columns) + 0.5) * pitch, y + (Math.floor(j / columns) + 0.5) * pitch];
      drawDial(picture.svg, at, pitch * 0.46, weight);
      picture.tips.push({ at, words: `${names[unit]}: w${j + 1} = ${figures(weight)}` });
    });
  });
  [`${figures(-full)}, against the class`, "0", `${figures(full)}, for the class`].forEach((words, k) => {
    picture.explain(words, (symbol) => drawDial(symbol, [11, 7], 7, (k - 1) * full));
  });
  return picture;
}

/** @type {(parent: Element, centre: Point, radius: number, weight: number) => void} */
function drawDial(parent, centre, radius, weight) {
  const tip = polar(centre, radius, (weight / machine.full) * machine.fullTurn - Math.PI / 2);
  circle(parent, centre, radius, fill("well"));
  path(parent, [centre, tip], weight ? stroke(colourOf(weight), 2) : stroke("edge"));
}

/**
 * Draw the association units' lines, and shade the side that their votes make positive.
 * @type {(votes: Votes, room: number) => Picture}
 */
function drawVotes({ edges, bias, lines, positive, samples }, room) {
  const width = Math.min(room, 440);
  const range = /** @type {Range} */ ([edges[0], edges[edges.length - 1]]);
  const title = "The association units’ lines, and where their votes are positive";
  const chart = new Chart({ width, height: width, title, x: { range, name: "x1" }, y: { range, name: "x2" } });
  explainClasses(chart, { classes: [`class ${classes[1]}`, `class ${classes[0]}`] });
  shadeBoxes(chart, [edges, edges], positive);
  lines.forEach(({ line, words }, k) => {
    const paint = stroke(COLOURS[k % COLOURS.length], 2, DASHES[k % DASHES.length]);
    chart.curve(cut(chart, line).ends, paint, words);
  });
  for (const [x, y, label, score] of samples) {
    drawMark(chart.area, chart.at([x, y]), label);
    chart.tips.push({ at: chart.at([x, y]), words: `(${x}, ${y}) scores ${figures(score)}` });
  }
  chart.caption = `The bias adds ${figures(bias)} to the votes.`;
  return chart;
}

/** Draw all the page's pictures. */
function draw() {
  if (votes) showFigure(article, "votes", (width) => drawVotes(votes, width));
  showFigure(article, "retinas", drawRetinas);
  showFigure(article, "dials", drawDials);
  showFigure(article, "passes", (width) => drawPasses(machine, width));
}

draw();
onResize(draw);
