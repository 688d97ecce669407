// Draws the report's other pictures: the angle, the bars, the proof's curves and the waveform.
import { actingSide } from "report/tables.js";
import { drawWaveform } from "shared/bits.js";
import { Chart, Picture, extent, span } from "shared/chart.js";
import { figures, plural, short } from "shared/numbers.js";
import { colourOf } from "shared/plane.js";
import { DASHED, END, arrow, circle, fill, group, path, polar, rect, stroke, text } from "shared/svg.js";

/** @import { Proof, Unit } from "report/main.js" */
/** @typedef {(unit: Unit, frame: number, width: number) => Picture} Drawer */

const [NAMES, LETTER, NARROW] = [124, 6.4, 560]; // pixels of a waveform's names, a letter, and a phone

/**
 * Draw the angle between the weights and the sample, before and after the correction. Those three
 * vectors lie in one plane, however many inputs there are.
 * @type {Drawer}
 */
export function drawAngle(unit, frame, width) {
  const picture = new Picture(width, 168, "The angle between the weights and the sample");
  const { svg } = picture;
  const [side, label, reach] = [actingSide(unit, frame), unit.labels[frame], Math.min(125, width / 2 - 10)];
  /** @type {(degrees: number, length?: number) => [number, number]} */
  const tip = (degrees, length = reach) => polar([width / 2, 144], length, (-degrees * Math.PI) / 180);
  const origin = tip(0, 0);
  path(svg, [tip(180), tip(0), origin, tip(90)], stroke("edge"));
  text(svg, tip(90, reach + 5), "90°");
  if (!frame) return Object.assign(picture, { caption: "Step forward to see a correction turn the weights." });

  const arc = Array.from({ length: 19 }, (_, k) => tip((label > 0 ? 0 : 90) + 5 * k));
  path(svg, [origin, ...arc], fill("weights", 0.12));
  arrow(svg, origin, tip(0), stroke(colourOf(label), 2));
  text(svg, tip(0), `sample ${unit.samples[frame]}`, { ...END, dy: 18 });
  const scale = (reach - 12) / Math.max(...side.lengths[frame]);
  const paints = { before: stroke("grey", 2.5, "4 3"), after: stroke("weights", 2.5) };
  Object.entries(paints).forEach(([when, paint], k) => {
    const angle = side.angles[frame][k];
    if (angle !== null) arrow(svg, origin, tip(angle, side.lengths[frame][k] * scale), paint);
    const size = angle === null ? "no angle" : `${angle.toFixed(1)}°`;
    picture.explain(`w ${when}: ${size}`, (symbol) => arrow(symbol, [0, 7], [22, 7], paint));
  });
  picture.explain("where w belongs", (symbol) => rect(symbol, [0, 0], [22, 14], fill("weights", 0.12)));
  picture.caption = label > 0
    ? `${side.name}. A positive sample needs an angle under 90°. Adding it turns w toward it.`
    : `${side.name}. A negative sample needs an angle over 90°. Subtracting it turns w away from it.`;
  return picture;
}

/**
 * Draw the weights as bars, for a unit that has too many inputs for a plane.
 * @type {Drawer}
 */
export function drawWeights({ names, sides, scaled, width: count }, frame, width) {
  const chart = new Chart({
    width, height: 200, title: "The weights as bars",
    x: { range: [-0.5, names.length - 0.5], name: scaled ? "scaled weight" : "weight", ticks: "whole" },
    y: { range: extent(sides.flatMap((side) => side.weights.flat())) },
  });
  const bars = sides.map(({ name, weights }) => ({ name, values: weights[frame] }));
  drawBars(chart, bars, (j) => `w${j} (${names[j]})`);
  chart.caption = "Weight 0 is the bias.";
  if (names.length < count) chart.caption += ` These are the first ${names.length} of ${count}.`;
  return chart;
}

/**
 * Draw the corrections that each pass needed, as bars.
 * @param {{firstPass: number, passesABar: number, sides: {name: string, mistakes: number[]}[]}} run
 * @param {number} width
 */
export function drawPasses({ firstPass, passesABar, sides }, width) {
  const passes = passesABar * Math.max(1, ...sides.map((side) => side.mistakes.length));
  const chart = new Chart({
    width, height: 190, title: "The corrections in each pass, as bars",
    x: { range: [firstPass - 0.5, firstPass - 0.5 + passes], name: "pass", ticks: "whole" },
    y: { range: extent(sides.flatMap((side) => side.mistakes)), name: "corrections", ticks: "whole" },
  });
  /** @type {(k: number) => string} */
  const nameOf = (k) => `${passesABar > 1 ? "From pass" : "Pass"} ${firstPass + k * passesABar}`;
  drawBars(chart, sides.map(({ name, mistakes }) => ({ name, values: mistakes })), nameOf);
  if (passesABar > 1) chart.caption = `Each bar is the mean of ${passesABar} passes.`;
  return chart;
}

/**
 * Fill a chart with bars that stand in pairs: the hardware's solid, and floating point's hollow.
 * @param {Chart} chart
 * @param {{name: string, values: number[]}[]} sides
 * @param {(k: number) => string} nameOf Says what the pair at a place stands for.
 */
function drawBars(chart, sides, nameOf) {
  const length = Math.max(...sides.map(({ values }) => values.length));
  const pitch = span(chart.x) / length;
  const wide = (pitch * 0.7) / sides.length;
  const outline = stroke("float", Math.min(1.5, span(chart.across) / length / 10));
  const paints = [fill("grey"), { fill: "none", ...outline }];
  for (let k = 0; k < length; k++) {
    const lines = [nameOf(k)];
    sides.forEach(({ name, values }, s) => {
      if (k >= values.length) return; // this side has stopped
      const left = chart.x[0] + pitch * (k + 0.15) + wide * s;
      chart.box([left, left + wide * 0.92], [0, values[k]], paints[s], k ? "" : name);
      lines.push(`${name}: ${figures(values[k])}`);
    });
    const value = sides[0].values[k] ?? sides[1].values[k];
    chart.tips.push({ at: chart.at([chart.x[0] + pitch * (k + 0.5), value]), words: lines.join("\n") });
  }
}

/**
 * Return what draws each of the convergence proof's three charts, by the names of their cards.
 * @param {Proof} proof
 */
export function drawProof({ margin, growth, rate, along, length, cosine }) {
  const floor = (/** @type {number} */ k) => along[0] + k * rate * margin;
  const ceiling = (/** @type {number} */ k) => Math.hypot(length[0], rate * growth * Math.sqrt(k));
  const most = `Each correction adds at most ${short((rate * growth) ** 2)} to its square.`;
  const why = "β is the angle between w and w*, so cos β = w*·w / ‖w‖. " +
    "Its limit rises with every correction, so the corrections must end.";
  return {
    along: boundedCurve("w*·w", along, "at least", floor, "Each correction adds at least rate × γ."),
    length: boundedCurve("‖w‖", length, "at most", ceiling, most),
    cosine: boundedCurve("cos β", cosine, "at least", (k) => floor(k) / ceiling(k), why, 1),
  };
}

/**
 * Return what draws one of the proof's quantities against the corrections, beside its limit.
 * @param {string} name
 * @param {number[]} values One for each frame.
 * @param {string} relation How the quantity stands to its limit, in words.
 * @param {(corrections: number) => number} limit
 * @param {string} caption
 * @param {number} [top] A value that the quantity can never pass.
 * @returns {Drawer}
 */
function boundedCurve(name, values, relation, limit, caption, top) {
  return ({ sides: [{ made, name: who }] }, frame, width) => {
    const count = Math.max(1, made[made.length - 1] - made[0]);
    // The limits bend most at the start, so their points lie closest there.
    const places = Array.from({ length: 81 }, (_, k) => count * (k / 80) ** 2);
    const limits = places.map((k) => [made[0] + k, limit(k)]).filter(([, value]) => Number.isFinite(value));
    const chart = new Chart({
      width, height: 200, title: `${name} against the corrections, with the proof’s limit`,
      x: { range: [made[0], made[0] + count * 1.03], name: "corrections", ticks: "whole" },
      y: { range: extent([...values, ...limits.map(([, value]) => value), top]) },
    });
    const points = made.map((k, index) => [k, values[index]]).filter(([, value]) => value !== null);
    if (top) chart.curve(chart.x.map((end) => [end, top]), stroke("alert", 1.5));
    chart.curve(points, stroke("ink", 2), who);
    chart.curve(limits, stroke("weights", 2.5, DASHED), relation);
    if (values[frame] !== null) circle(chart.svg, chart.at([made[frame], values[frame]]), 5, fill("lit"));
    chart.explain("this step", (symbol) => circle(symbol, [11, 7], 5, fill("lit")));
    for (const [k, value] of points) {
      const words = `${name} = ${figures(value)} after ${plural(k, "correction")}`;
      chart.tips.push({ at: chart.at([k, value]), words });
    }
    return Object.assign(chart, { caption });
  };
}

/**
 * Draw the core's ports, clock by clock. Clocks that do not fit the width go on in a strip below.
 * @type {(wave: NonNullable<Unit["wave"]>, width: number) => Picture}
 */
export function drawWave({ about, clocks, signals }, width) {
  const [left, row] = width < NARROW ? [0, 40] : [NAMES, 28];
  const longest = Math.max(...signals.flatMap(({ values }) => values.map((value) => String(value).length)));
  const fitting = Math.max(1, Math.floor((width - left - 2) / Math.max(36, LETTER * longest + 12)));
  const strips = Math.ceil(clocks.length / fitting);
  const each = Math.ceil(clocks.length / strips);
  const [pitch, height] = [(width - left - 2) / each, row * (signals.length + 1) + 36];
  const picture = new Picture(width, strips * height, "The signals on the core’s ports");
  for (let first = 0; first < clocks.length; first += each) {
    const strip = group(picture.svg, [1, (first / each) * height + 16]);
    const own = clocks.slice(first, first + each);
    own.forEach((clock, k) => {
      const [x, followsGap] = [left + k * pitch, clock > clocks[first + k - 1] + 1];
      path(strip, [[x, -12], [x, height - 32]], followsGap ? stroke("alert", 1, DASHED) : stroke("faint"));
      text(strip, [x + pitch / 2, -2], short(clock), { "font-weight": 600 });
    });
    const rows = signals.map(({ name, values }) => ({ name, values: values.slice(first, first + each) }));
    const clk = { name: "clk", values: own.flatMap(() => [1, 0]) };
    drawWaveform(strip, [clk, ...rows], { left, right: left + own.length * pitch, row, height: 18 });
  }
  return Object.assign(picture, { caption: about });
}
