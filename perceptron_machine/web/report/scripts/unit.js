// What page_data.py says of one response unit, and its numbers as text.
// A frame is the start (frame 0), or a sample that some side corrected. Weights come bias first.
import { short } from "shared/numbers.js";

/** @typedef {import("shared/svg.js").Point} Point */

/**
 * The hardware, or floating point. Each list but `mistakes` and `ties` has an entry for a frame.
 * @typedef {object} Side
 * @property {string} name
 * @property {string} outcome
 * @property {number} lastPass
 * @property {number[]} corrected 0 for no, 1 for yes, 2 for yes with overflow.
 * @property {number[]} made The corrections so far.
 * @property {number[][]} inputs The sample's first few, as this side holds them.
 * @property {number[][]} before Their weights, before the correction.
 * @property {number[]} score
 * @property {number[]} ties The frames whose score is exactly on the boundary.
 * @property {?number[][]} steps The rate times the inputs, unless that is just the inputs.
 * @property {number[][]} weights After the correction.
 * @property {?number[][]} lines Where the weights are scaled: their line in the file's own units.
 * @property {number[]} newScore The sample's score after it.
 * @property {?number[][]} scores Those of the `shown` samples after it.
 * @property {Point[]} lengths Of the weights, before and after.
 * @property {(number | null)[][]} angles Between weights and sample, before and after.
 * @property {number[]} mistakes The corrections a pass, for each bar.
 */

/**
 * @typedef {object} Plane
 * @property {import("shared/chart.js").Scaling[]} scalings Each input's, or none.
 * @property {number[]} box Left, right, bottom and top.
 * @property {boolean} equal
 * @property {Point[]} given
 * @property {?Point[]} held Null if the input format moves no sample visibly.
 * @property {?{step: number, low: number, high: number}} grid
 */

/**
 * @typedef {object} Registers
 * @property {string} format
 * @property {"wrap" | "saturate"} overflow
 * @property {number} bits
 * @property {number} fraction
 * @property {string[][]} before In hexadecimal.
 * @property {string[][]} after
 */

/**
 * @typedef {object} Proof
 * @property {string} samples What it speaks of, in words.
 * @property {number} margin
 * @property {number} radius
 * @property {number} rate
 * @property {number} growth
 * @property {boolean} exact No step was rounded, and no weight overflowed.
 * @property {number} bound
 * @property {number[]} along
 * @property {number[]} length
 * @property {number[]} cosine
 */

/**
 * @typedef {object} Wave
 * @property {number} frame
 * @property {string} core
 * @property {number[]} clocks
 * @property {{name: string, values: number[] | string[]}[]} signals Bits, or a bus as text.
 */

/**
 * @typedef {object} Unit
 * @property {[positive: string, negative: string]} classes
 * @property {boolean} several Whether other classes have units too.
 * @property {boolean} resumed
 * @property {string[]} names Of the first weights.
 * @property {boolean} scaled Whether the weights are for scaled inputs.
 * @property {number} width The number of weights.
 * @property {number} count The number of samples.
 * @property {number} rate
 * @property {number} margin The rule's.
 * @property {string} inputFormat
 * @property {{numbers: number[], labels: number[]}} shown The samples that are always drawn.
 * @property {number[]} passes Each frame's pass,
 * @property {number[]} samples its sample's number,
 * @property {number[]} labels and that sample's label.
 * @property {?number} parting The frame of the first difference.
 * @property {number} firstPass
 * @property {number} passesABar
 * @property {[Side, Side]} sides
 * @property {?Plane} plane
 * @property {Registers} registers
 * @property {Proof | {none: string, certificate?: string[]}} proof
 * @property {?Wave} wave
 */

/**
 * A number with just the digits that it came with. Rounding it again could change the last.
 * @param {number | null} value
 */
export function figures(value) {
  return short(value === null ? null : String(value));
}

/**
 * "(1, −2, …)"
 * @param {number[]} values
 * @param {number} width How many there are in all.
 */
export function listed(values, width = values.length) {
  return `(${[...values.map(figures), ...(width > values.length ? ["…"] : [])].join(", ")})`;
}

/**
 * "weights", or "scaled weights"
 * @param {Unit} unit
 * @param {string} words
 */
export function ifScaled({ scaled }, words) {
  return scaled ? `scaled ${words}` : words;
}

/**
 * "class spam", or "the rest"
 * @param {Unit} unit
 * @param {number} label
 */
export function className({ classes, several }, label) {
  return label < 0 && several ? classes[1] : `class ${classes[label > 0 ? 0 : 1]}`;
}

/**
 * The side that a frame is told from: the hardware, unless only floating point corrected.
 * @param {Unit} unit
 * @param {number} frame
 */
export function acting({ sides }, frame) {
  return sides.find((side) => side.corrected[frame]) ?? sides[0];
}

/**
 * "Correction 2 of 7: pass 1, sample 3"
 * @param {Unit} unit
 * @param {number} frame
 */
export function describeFrame(unit, frame) {
  if (!frame) return unit.resumed ? "The weights of the saved run" : "The start";
  const side = acting(unit, frame);
  const [made, total, pass] = [side.made[frame], side.made.at(-1) ?? 0, unit.passes[frame]].map(
    (count) => count.toLocaleString("en"),
  );
  const whose = side === unit.sides[0] ? "Correction" : "Floating point’s correction";
  const since = unit.resumed && unit.several ? " since the saved run" : "";
  return `${whose} ${made} of ${total}${since}: pass ${pass}, sample ${unit.samples[frame]}`;
}
