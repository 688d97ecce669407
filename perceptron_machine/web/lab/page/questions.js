// Asks the lab's Python, and says what its replies hold.
import { find } from "shared/elements.js";
import { send } from "transport";

/** @import { Word } from "shared/bits.js" */
/** @import { Timeline } from "shared/timeline.js" */

/**
 * @typedef {{x: number[], label: number}} Dot
 * @typedef {{dots: Dot[], names: string[], classes: string[]}} Data The negative class is first.
 * @typedef {Record<string, string>} Options The fields' texts.
 * @typedef {{text: string, field?: ?string}} Message
 * @typedef {{problem?: Message, notes?: Message[]}} Reply What any reply may hold.
 * @typedef {{name: string, label: string, group: string, help: string, default: string, choices: string[]}} Field
 * @typedef {{headline: string, severity: string, text: string, details: string[]}} Verdict
 */

/**
 * The reply to a page's first question.
 * @typedef {object} Setup
 * @property {Field[]} fields
 * @property {Record<string, {about: string, data: ?Data, options: Options}>} examples
 *   Those with no data are pictures for the Mark I.
 * @property {?{data?: Data, options?: Options, pictures?: string}} opening
 * @property {{dots: number, inputs: number, lessons: number}} most The lab's limits.
 */

/**
 * The association units that stand between the dots and the weights.
 * @typedef {object} Association
 * @property {string[]} cells The photocells' names.
 * @property {number[][]} wiring Each unit's cells, from 1, and negative where they inhibit it.
 * @property {number[][]} cuts For each input, the values at which its photocells change.
 * @property {string[]} positive For each frame, a 1 or a 0 for each box between the cuts.
 * @property {[on: number, tick: number][][]} answers For each sample presented, each unit's answer.
 */

/**
 * What runs.py adds to a timeline that has a frame for every sample. A tick is half a clock, and
 * the even ticks come before a rising edge.
 * @typedef {object} MoreOfRun
 * @property {?number[][]} held The dots in the input format, if that visibly moves any.
 * @property {number[]} ends After how many ticks the circuit was done with each sample.
 * @property {Record<string, {bits: number, fractionBits: number, words: Word[]}>} signals By tick.
 * @property {?Association} association
 * @property {Verdict} learning
 * @property {Verdict} agreement
 * @property {?number[]} cycle Two passes, from 0, that begin with the same weights.
 * @property {?number[]} contradiction The numbers of dots that no line can part.
 * @property {?{line: number[], margin: number}} best
 * @property {?Options} remedy Formats that remove the difference.
 * @property {number} mostPasses
 * @property {boolean} unfinished These are only the first passes.
 * @property {string} command
 */

/** @typedef {Timeline & MoreOfRun} Run */

const REST = 150; // milliseconds that a question must stand before a long run is begun for it
let unfinished = 0;

/**
 * Return the result of some work. The page is marked as busy in the meantime.
 * @template Result
 * @param {Promise<Result>} work
 */
async function whileBusy(work) {
  unfinished++;
  document.body.ariaBusy = "true";
  try {
    return await work;
  } finally {
    document.body.ariaBusy = String(--unfinished > 0);
  }
}

/**
 * Send a question, and return the reply.
 * @type {(topic: string, question: object) => Promise<any>}
 */
export function ask(topic, question) {
  const reply = send(topic, JSON.stringify(question)).then(JSON.parse);
  return whileBusy(reply.catch(({ message }) => ({ problem: { text: message } })));
}

/**
 * Tell whether two values have the same contents.
 * @type {(first: unknown, second: unknown) => boolean}
 */
export function areSame(first, second) {
  return JSON.stringify(first) === JSON.stringify(second);
}

/**
 * Return a function that takes a question, which may change faster than the circuit can answer.
 * Its promise is kept once the latest question has its whole answer. Null stands for no question.
 *
 * A question that is overtaken while it waits is never sent. An unfinished answer is shown at once
 * and then asked for in full, a part at a time, until the next question comes.
 * @template {object} Question
 * @param {string} topic
 * @param {(reply: any, question: Question) => void} show
 */
export function follower(topic, show) {
  let wanted = /** @type {?Question} */ (null);
  let work = /** @type {?Promise<void>} */ (null);
  let wake = () => {};

  /** @param {Question} question */
  async function answer(question) {
    const first = await ask(topic, { ...question, quick: true });
    show(first, question);
    if (!first.unfinished || question !== wanted) return;
    await new Promise((done) => {
      wake = () => done(null);
      setTimeout(wake, REST);
    });
    while (question === wanted) {
      const reply = await ask(topic, question);
      if (!reply.working) return show({ ...reply, notes: first.notes }, question); // warnings come at the start
    }
  }

  async function catchUp() {
    let asked;
    while (wanted && wanted !== asked) await answer((asked = wanted));
    work = null;
  }

  return (/** @type {?Question} */ question) => {
    if (areSame(question, wanted)) return work;
    wanted = question;
    wake();
    if (question) work ??= whileBusy(catchUp());
    return work;
  };
}

/** @type {Setup & Reply} */
export const setup = await ask("setup", { key: new URLSearchParams(location.search).get("key") ?? "" });
find("#loading").hidden = !setup.problem;
if (setup.problem) {
  find("#loading").textContent = setup.problem.text;
  throw new Error(setup.problem.text); // no other script can start
}
