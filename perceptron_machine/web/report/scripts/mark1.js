// The Mark I's page.
import { Figure, onResize } from "report/figure.js";
import { drawDials, drawRetinas } from "report/panels.js";
import { drawPasses } from "report/passes.js";
import { drawVotes } from "report/votes.js";
import { find } from "shared/elements.js";

/**
 * What mark1.py says of the machine.
 * @typedef {object} Machine
 * @property {string[]} classes
 * @property {number} retinaWidth
 * @property {{target: number, retina: string, lit: string}[]} examples Cells and units, as 0s and 1s.
 * @property {number[][]} weights The first of each response unit, without the bias.
 * @property {number} full The weight that turns a dial by `fullTurn`, in radians.
 * @property {number} fullTurn
 * @property {number} firstPass
 * @property {number} passesABar
 * @property {{name: string, mistakes: number[]}[]} sides
 * @property {?import("report/votes.js").Votes} votes
 */

const article = find("article", HTMLElement);
/** @type {Machine} */
const machine = JSON.parse(find("script", HTMLElement, article).textContent ?? "");
const { votes, retinas, dials, passes } = Figure.allIn(article);

function draw() {
  const about = [`The Mark I: ${article.dataset.title}`];
  if (machine.votes) votes.show(drawVotes(machine.votes, machine.classes, votes.width), about);
  retinas.show(drawRetinas(machine, retinas.width), about);
  dials.show(drawDials(machine, dials.width), about);
  passes.show(drawPasses(machine, passes.width), about);
}

draw();
onResize(draw);
