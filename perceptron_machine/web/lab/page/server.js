// Asks the lab's server, and says what its replies hold.

/** @import { Word } from "shared/bits.js" */
/** @import { Timeline } from "shared/timeline.js" */

/**
 * @typedef {{x: number[], label: number}} Dot
 * @typedef {{dots: Dot[], names: string[], classes: string[]}} Data The negative class is first.
 * @typedef {Record<string, string>} Options The fields' texts.
 * @typedef {{text: string, field?: ?string}} Message
 * @typedef {{problem?: Message, stale?: true, notes?: Message[]}} Reply What any reply may hold.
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
 * @property {number} mostDots
 */

/**
 * The association units that stand between the dots and the weights.
 * @typedef {object} Association
 * @property {string[]} cells The photocells' names.
 * @property {number[][]} wiring Each unit's cells, from 1, and negative where they inhibit it.
 * @property {number} threshold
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
 * @property {boolean} unfinished These are only the first passes.
 * @property {string} command
 */

/** @typedef {Timeline & MoreOfRun} Run */

const THIS_PAGE = String(Math.random());
let unanswered = 0;

/**
 * Send a question, and return the reply. The page is marked as busy in the meantime.
 * @param {string} topic
 * @param {object} question
 * @param {boolean} supersedes The server drops this page's earlier questions that also had this.
 * @returns {Promise<any>}
 */
export async function ask(topic, question, supersedes = false) {
  const headers = { "Content-Type": "application/json", "Lab-Page": supersedes ? THIS_PAGE : "" };
  unanswered++;
  document.body.ariaBusy = "true";
  try {
    const response = await fetch(`/${topic}`, { method: "POST", headers, body: JSON.stringify(question) });
    return response.ok ? await response.json() : { problem: { text: await response.text() } };
  } catch {
    return { problem: { text: "The lab does not answer. Start perceptron lab again, and reload this page." } };
  } finally {
    unanswered--;
    // The mark is lifted a moment later, as one answer may lead straight to the next question.
    setTimeout(() => (document.body.ariaBusy = String(unanswered > 0)));
  }
}

/**
 * Return a function that takes a question, which may change faster than the circuit can answer.
 *
 * A question that is overtaken while it waits is never sent. An unfinished answer is shown at once
 * and then asked for in full, which the next question breaks off. Null stands for no question.
 * @template {object} Question
 * @param {string} topic
 * @param {(reply: any, question: Question) => void} show
 */
export function follower(topic, show) {
  let wanted = /** @type {?Question} */ (null);
  let isAsking = false;
  return async (/** @type {?Question} */ question) => {
    if (JSON.stringify(question) === JSON.stringify(wanted)) return;
    wanted = question;
    if (isAsking) return;
    isAsking = true;
    let asked, reply;
    while (wanted && asked !== wanted) {
      asked = wanted;
      reply = await ask(topic, { ...asked, quick: true }, true);
      if (!reply.stale) show(reply, asked);
    }
    isAsking = false;
    if (!asked || asked !== wanted || !reply.unfinished) return;
    reply = await ask(topic, asked, true);
    if (!reply.stale && asked === wanted) show(reply, asked);
  };
}

/** @type {Setup} */
export const setup = await ask("setup", { key: new URLSearchParams(location.search).get("key") ?? "" });
