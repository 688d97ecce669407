// One step worked out in numbers, the circuit beside floating point. Every number is the server's.
import { weightsAfter } from "lab/moment.js";
import { element, find } from "shared/elements.js";
import { short, vector } from "shared/numbers.js";

/** @typedef {import("lab/moment.js").Moment} Moment */
/** @typedef {import("lab/types.js").Side} Side */

const ROWS = ["Input x", "Weights w", "Score w·x", "Test y·score", "w + y·rate·x", "New w"];
const DIGITS = 5;
const MOST_TERMS = 9;
const ONE_LINE = 13; // characters, on a phone

/**
 * @param {Moment | null} moment
 * @param {import("lab/types.js").Data} data
 */
export function drawWorking(moment, data) {
  const [title, host] = [find("#step-title", HTMLElement), find("#sums", HTMLElement)];
  if (!moment) {
    title.textContent = "The step, in numbers";
    return host.replaceChildren();
  }
  const { run, index, dot, pass } = moment;
  const label = data.dots[dot].label > 0 ? "+1" : "−1";
  const parts = index === run.agreement.parting;
  const about = `label y = ${label}${parts ? " · here they part" : ""}`;
  title.replaceChildren(`Pass ${pass}, dot ${dot + 1} `, element("span", { class: "quiet" }, about));

  const sides = [run.circuit, run.float];
  const columns = sides.map((side) => column(side, moment));
  const rows = ROWS.map((name, k) => {
    const cells = sides.map(({ steps }, side) => {
      const isNew = name === "New w" && steps[index]?.corrected;
      const look = isNew ? "corrected" : name === "Test y·score" && parts ? "parted" : "";
      return element("td", { class: look }, ...[columns[side][k] ?? ""].flat());
    });
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  });
  const heads = ["Circuit", "Floating point"].map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, element("td"), ...heads));
  host.replaceChildren(element("table", {}, head, element("tbody", {}, ...rows)));
}

/**
 * One side's cell for each of the rows.
 * @param {Side} side
 * @param {Moment} moment
 * @returns {(string | (string | Node)[])[]}
 */
function column(side, { run, index, dot }) {
  const [x, w, step] = [side.inputs[dot], weightsAfter(side, index), side.steps[index]];
  if (!step) return ["has stopped", listed(w)];
  const strong = (/** @type {string} */ words) => element("strong", {}, words);
  const factor = (/** @type {number} */ value) => (value < 0 ? `(${short(value, DIGITS)})` : short(value, DIGITS));
  const terms = w.map((weight, j) => `${short(weight, DIGITS)}·${factor(x[j])}`);
  const sum = (terms.length > MOST_TERMS ? [...terms.slice(0, 3), "…"] : terms).join(" + ").replaceAll("+ −", "− ");
  const test = `${short(step.signedScore, DIGITS)} ${step.relation} ${short(run.margin)}: `;
  const move = `${step.label > 0 ? "+" : "−"} ${side.rate === 1 ? "" : `${short(side.rate, DIGITS)}·`}`;
  const remark = step.overflow ? " overflowed" : step.rounded ? " rounded" : "";
  return [
    listed(x),
    listed(w),
    [`${sum} = `, strong(short(step.score, DIGITS))],
    [test, strong(!step.corrected ? "right" : step.signedScore > 0 ? "too close" : "a mistake")],
    step.corrected ? `${listed(w)} ${move}${listed(x)}` : "no correction",
    step.corrected ? [strong(listed(step.weights)), remark] : listed(w),
  ];
}

/** @param {number[]} values */
function listed(values) {
  const written = vector(values.length > MOST_TERMS ? [...values.slice(0, 6), "…"] : values, DIGITS);
  return written.length > ONE_LINE ? written : written.replaceAll(" ", "\u00a0");
}
