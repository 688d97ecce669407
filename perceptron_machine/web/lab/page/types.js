// What the lab's server sends. Weights and inputs come bias first, and indices count from 0.

/**
 * @typedef {{x: number[], label: number}} Dot
 * @typedef {{dots: Dot[], names: string[], classes: string[]}} Data The negative class is first.
 * @typedef {Record<string, string>} Options The fields' texts.
 * @typedef {{text: string, field: string | null}} Message
 */

/**
 * What any reply may hold in place of its answer.
 * @typedef {{problem?: Message, stale?: true, notes?: Message[]}} Reply
 */

/**
 * @typedef {{name: string, label: string, group: string, help: string, default: string, choices: string[]}} Field
 * @typedef {object} Setup
 * @property {Field[]} fields
 * @property {Record<string, {about: string, data: Data | null, options: Options}>} examples
 *   Those with no data are pictures for the Mark I.
 * @property {{data?: Data, options?: Options, pictures?: string} | null} opening
 * @property {number} mostDots
 */

/**
 * What one engine did with one sample.
 * @typedef {object} Step
 * @property {number} dot
 * @property {number} label
 * @property {number} score
 * @property {number} signedScore The label times the score.
 * @property {string} relation Of that to the margin: <, = or >.
 * @property {boolean} corrected
 * @property {boolean} overflow
 * @property {boolean} rounded
 * @property {number[]} weights Afterwards.
 */

/**
 * @typedef {{start: number[], rate: number, inputs: number[][], steps: Step[]}} Side
 * @typedef {{name: string, low: number, high: number, step: number, bits: number}} Format
 * @typedef {{bits: number, fractionBits: number, values: (number | string)[]}} Signal
 *   A raw value for each tick, which is half a clock. The even ticks come before a rising edge.
 * @typedef {{good: boolean, headline: string, text: string, details: string}} Verdict
 */

/**
 * @typedef {object} Association
 * @property {string[]} cells The photocells' names.
 * @property {number[][]} wiring Each unit's cells, from 1, and negative where they inhibit it.
 * @property {number} threshold
 * @property {number[][]} cuts For each input, where its photocells change.
 * @property {string[]} positive At the start and after each step, 1 or 0 for each box between cuts.
 * @property {[on: number, tick: number][][]} answers For each step and unit.
 */

/**
 * @typedef {object} Run
 * @property {Side} circuit
 * @property {Side} float
 * @property {number} margin
 * @property {Format} inputFormat
 * @property {Format} weightFormat
 * @property {{ends: number[], signals: Record<string, Signal>}} clocks `ends` has each step's.
 * @property {Association | null} association
 * @property {Verdict & {cycle: number[] | null, contradiction: number[] | null, best: {line: number[], margin: number} | null}} learning
 * @property {Verdict & {parting: number | null, remedy: Options | null}} agreement
 * @property {boolean} unfinished It is only the first passes.
 * @property {string} command
 */

/**
 * @typedef {object} Mark1Answer
 * @property {string[]} classes
 * @property {number[]} scores
 * @property {number} answer
 * @property {number[]} units 1 for each that is on.
 * @property {number} clocks
 * @property {boolean[]} corrected Each response unit, by the last lesson.
 * @property {number[][]} wiring
 * @property {number} threshold
 * @property {number} trainedOn
 * @property {string[]} unseen
 */

export {};
