// The Mark I's rows of small panels: the retina beside the lit units, and the dials.
import { keyEntry, keyOf } from "report/figure.js";
import { figures } from "report/unit.js";
import { COLOUR, add, drawing, path, text } from "shared/svg.js";

/** @typedef {import("report/mark1.js").Machine} Machine */
/** @typedef {import("shared/svg.js").Point} Point */

const [GAP, TITLE] = [14, 20]; // pixels

/**
 * Named panels, in as many columns as fit.
 * @param {string[]} names
 * @param {{width: number, narrowest: number, widest: number, shape: number, title: string}} layout
 *   `shape` is a panel's height over its width.
 */
function panelsFor(names, { width, narrowest, widest, shape, title }) {
  const across = Math.max(1, Math.min(names.length, Math.floor((width + GAP) / (narrowest + GAP))));
  const wide = Math.min(widest, (width + GAP) / across - GAP);
  const high = TITLE + wide * shape + GAP;
  const svg = drawing(width, Math.ceil(high * Math.ceil(names.length / across)), title);
  const panels = names.map((name, k) => {
    const [x, y] = [(k % across) * (wide + GAP), Math.floor(k / across) * high + TITLE];
    const group = add(svg, "g", { transform: `translate(${x},${y})` });
    text(group, [0, -5], name, { "text-anchor": "start", fill: COLOUR.ink, "font-size": 13 });
    return { group, x, y };
  });
  return { svg, panels, wide };
}

/**
 * @param {Machine} machine
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawRetinas({ classes, examples, retinaWidth }, width) {
  const { svg, panels, wide } = panelsFor(
    examples.map(({ target }) => classes[target]),
    { width, narrowest: width < 600 ? 145 : 200, widest: 260, shape: 0.5, title: "A picture of each class, beside its lit units" },
  );
  const size = wide / 2 - 2;
  const spots = examples.map(({ target, retina, lit }, k) => {
    const { group, x, y } = panels[k];
    drawCells(group, retina, retinaWidth, [0, size], COLOUR.ink);
    drawCells(group, lit, Math.ceil(Math.sqrt(lit.length)), [size + 4, size], COLOUR.lit);
    const words = `${classes[target]} lights ${lit.replaceAll("0", "").length} of ${lit.length} units`;
    return { at: /** @type {Point} */ ([x + wide * 0.75, y + size / 2]), words };
  });
  const caption = "On the left, a training picture. On the right, the association units in order, with those filled that the plugboard says it lights.";
  return { svg, spots, caption };
}

/**
 * @param {Element} parent
 * @param {string} bits
 * @param {number} columns
 * @param {[left: number, size: number]} place
 * @param {string} colour
 */
function drawCells(parent, bits, columns, [left, size], colour) {
  const scale = size / Math.max(columns, Math.ceil(bits.length / columns));
  const group = add(parent, "g", { transform: `translate(${left},0) scale(${scale})` });
  const cells = [...bits].map((_, k) => `M${k % columns},${Math.floor(k / columns)}h.9v.9h-.9z`);
  add(group, "path", { d: cells.filter((_, k) => bits[k] === "0").join(""), fill: COLOUR.well });
  add(group, "path", { d: cells.filter((_, k) => bits[k] === "1").join(""), fill: colour });
}

/**
 * @param {Machine} machine
 * @param {number} width
 * @returns {import("report/figure.js").Picture}
 */
export function drawDials({ classes, weights, full, fullTurn }, width) {
  const count = weights[0].length;
  const columns = Math.min(count, 16);
  const names = classes.slice(-weights.length);
  const { svg, panels, wide } = panelsFor(names, {
    ...{ width, narrowest: 16 * columns, widest: 44 * columns },
    ...{ shape: Math.ceil(count / columns) / columns, title: "The weights of each response unit, as dials" },
  });
  const pitch = wide / columns;
  const spots = weights.flatMap((row, unit) =>
    row.map((weight, j) => {
      const { group, x, y } = panels[unit];
      const [across, down] = [((j % columns) + 0.5) * pitch, (Math.floor(j / columns) + 0.5) * pitch];
      drawDial(group, [across, down], pitch * 0.46, (weight / full) * fullTurn);
      return { at: /** @type {Point} */ ([x + across, y + down]), words: `${names[unit]}: w${j + 1} = ${figures(weight)}` };
    }),
  );
  const key = keyOf(
    [`${figures(-full)}, against the class`, "0", `${figures(full)}, for the class`].map((words, k) =>
      keyEntry(words, (symbol) => drawDial(symbol, [11, 7], 7, (k - 1) * fullTurn)),
    ),
  );
  return { svg, key, spots };
}

/** @type {(parent: Element, centre: Point, r: number, turn: number) => void} */
function drawDial(parent, [cx, cy], r, turn) {
  add(parent, "circle", { cx, cy, r, fill: COLOUR.well });
  const colour = turn > 0 ? COLOUR.positive : turn < 0 ? COLOUR.negative : COLOUR.edge;
  path(parent, [[cx, cy], [cx + r * Math.sin(turn), cy - r * Math.cos(turn)]], colour, turn ? 2 : 1);
}
