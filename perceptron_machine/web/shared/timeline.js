// The frames of a run, as payload.py sends them to both pages, and one frame worked out in numbers.
// Frame 0 is the start, and each later frame is one sample. Weights and inputs come bias first.
import { element, table } from "shared/elements.js";
import { figures, vector } from "shared/numbers.js";

/**
 * What the hardware, or floating point, did. Each list has an entry for each frame.
 * @typedef {object} Side
 * @property {string} name
 * @property {number} rate As this side holds it.
 * @property {number} lastPass After this pass the side has stopped.
 * @property {number[][]} inputs The sample's first few inputs, as this side holds them.
 * @property {number[][]} before The weights of those inputs, before the correction.
 * @property {number[]} score
 * @property {number[]} signedScore The label times the score.
 * @property {string[]} relation How that compares with the margin: <, = or >.
 * @property {boolean[]} corrected
 * @property {boolean[]} rounded The correction's steps were rounded to the weight format.
 * @property {boolean[]} overflowed
 * @property {number[][]} weights After the correction.
 */

/** @typedef {{name: string, bits: number, fractionBits: number, range: number[]}} Format */

/**
 * The frames of one response unit.
 * @typedef {object} Timeline
 * @property {string[]} names The first weights' names: "bias", and then the inputs'.
 * @property {boolean} scaled The weights are for scaled inputs.
 * @property {number} width The number of weights.
 * @property {number} count The number of samples.
 * @property {number} margin The rule's margin.
 * @property {"saturate" | "wrap"} overflow
 * @property {Format} inputFormat
 * @property {Format} weightFormat
 * @property {number[]} passes Each frame's pass, from 1.
 * @property {number[]} samples Each frame's sample, from 1.
 * @property {number[]} labels Each frame's label.
 * @property {?number} parting The frame of the first difference.
 * @property {Side[]} sides The hardware, and then floating point.
 */

/** @typedef {Record<string, HTMLElement>} Column One side's cells, by the names of their rows. */

const ROWS = ["Input x", "Weights w", "Score w·x", "Test y·score", "w + y·rate·x", "New w", "Line", "End"];
const MOST_LINE_TERMS = 12;

/**
 * Return a table that works a frame out in numbers, with a column for each side.
 * @param {Timeline} timeline
 * @param {number} frame
 * @param {(side: number) => Column} more Gives a side's cells for the last rows, if they are wanted.
 */
export function workedStep(timeline, frame, more = () => ({})) {
  const columns = timeline.sides.map((side, k) => ({ ...column(timeline, side, frame), ...more(k) }));
  const rows = ROWS.filter((name) => columns.some((cells) => name in cells)).map((name) => {
    const cells = columns.map((own) => own[name] ?? cell());
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  });
  return table(["Step", ...timeline.sides.map((side) => side.name)], rows);
}

/**
 * Return one side's cells for a frame.
 * @type {(timeline: Timeline, side: Side, frame: number) => Column}
 */
function column({ width, margin, passes, labels, parting, weightFormat, overflow }, side, frame) {
  const [x, w] = [side.inputs[frame], side.before[frame]];
  const [inputs, before] = [vector(x, width), vector(w, width)];
  if (!frame) return { "Weights w": cell(before) };
  if (passes[frame] > side.lastPass) return { "Input x": cell("has stopped"), "Weights w": cell(before) };

  const factor = (/** @type {number} */ value) => (value < 0 ? `(${figures(value)})` : figures(value));
  const products = w.map((weight, j) => `${figures(weight)}·${factor(x[j])}`).join(" + ");
  const sum = products.replaceAll("+ −", "− ") + (width > w.length ? " + …" : "");
  const test = cell(`${figures(side.signedScore[frame])} ${side.relation[frame]} ${figures(margin)}: `);
  test.classList.toggle("parted", frame === parting);
  const cells = {
    "Input x": cell(inputs),
    "Weights w": cell(before),
    "Score w·x": cell(`${sum} `, term(`= ${figures(side.score[frame])}`)),
    "Test y·score": test,
  };
  if (!side.corrected[frame]) {
    test.append(term("right"));
    return { ...cells, "w + y·rate·x": cell("no correction"), "New w": cell(before) };
  }
  test.append(term(side.signedScore[frame] > 0 ? "too close" : "a mistake"));
  const [sign, rate] = [labels[frame] > 0 ? "+" : "−", side.rate === 1 ? "" : `${figures(side.rate)}·`];
  const weights = vector(side.weights[frame].slice(0, w.length), width);
  const after = element("td", { class: "corrected" }, term(weights));
  if (side.overflowed[frame]) after.prepend(`overflows ${weightFormat.name}, and ${overflow}s to `);
  else if (side.rounded[frame]) after.append(" rounded");
  return { ...cells, "w + y·rate·x": cell(`${before} `, term(`${sign} ${rate}${inputs}`, "span")), "New w": after };
}

/**
 * Return the equation of the line that some weights make, as in "−1 − 4·x1 + 5·x2 = 0".
 * @type {(timeline: Timeline, weights: number[]) => string}
 */
export function equation({ names, width }, weights) {
  const [bias, ...others] = weights.slice(0, MOST_LINE_TERMS);
  if (width <= MOST_LINE_TERMS && !others.some(Boolean)) return "No line: the inputs’ weights are all 0";
  const terms = others.map((weight, j) => ` ${weight < 0 ? "−" : "+"} ${figures(Math.abs(weight))}·${names[j + 1]}`);
  return `${figures(bias)}${terms.join("")}${width > MOST_LINE_TERMS ? " + …" : ""} = 0`;
}

/**
 * Return a new cell of a table.
 * @param {...(Node | string)} contents
 */
export function cell(...contents) {
  return element("td", {}, ...contents);
}

/**
 * Return words that a line break does not part, unless they are wider than a whole line.
 * @param {string} words
 * @param {"b" | "span"} tag
 */
export function term(words, tag = "b") {
  return element(tag, { class: "term" }, words);
}
