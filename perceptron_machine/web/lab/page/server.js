// Asking the lab's server.

/** @typedef {import("lab/types.js").Reply} Reply */

const THIS_PAGE = String(Math.random());
let unanswered = 0;

/**
 * @param {string} topic
 * @param {object} question
 * @param {boolean} supersedes The server drops this page's earlier questions of this kind.
 * @returns {Promise<any>}
 */
export async function ask(topic, question, supersedes = false) {
  const headers = { "Content-Type": "application/json", "Lab-Page": supersedes ? THIS_PAGE : "" };
  unanswered++;
  document.body.ariaBusy = "true";
  try {
    const response = await fetch(`/${topic}`, { method: "POST", headers, body: JSON.stringify(question) });
    return response.ok ? await response.json() : problem(await response.text());
  } catch {
    return problem("The lab does not answer. Start perceptron lab again, and reload this page.");
  } finally {
    unanswered--;
    setTimeout(() => (document.body.ariaBusy = String(unanswered > 0))); // one answer may lead to the next question
  }
}

/** @type {(text: string) => Reply} */
export function problem(text) {
  return { problem: { text, field: null } };
}

/**
 * Keeps a view up to date with a question that changes faster than the circuit can answer.
 * Questions that are overtaken while they wait are never sent. An unfinished answer is shown at
 * once and then asked for in full, which the next question breaks off.
 * @template {object} Question
 */
export class Follower {
  /** @type {Question | null} */
  #wanted = null;
  #asking = false;

  /**
   * @param {string} topic
   * @param {(reply: any, question: Question) => void} show
   */
  constructor(topic, show) {
    this.topic = topic;
    this.show = show;
  }

  /** @param {Question | null} question Null while the view is hidden. */
  async follow(question) {
    if (JSON.stringify(question) === JSON.stringify(this.#wanted)) return;
    this.#wanted = question;
    if (this.#asking) return;
    this.#asking = true;
    let [asked, unfinished] = [/** @type {Question | null} */ (null), false];
    while (this.#wanted && asked !== this.#wanted) {
      asked = this.#wanted;
      const reply = await ask(this.topic, { ...asked, quick: true }, true);
      if (!reply.stale) this.show(reply, asked);
      unfinished = reply.unfinished;
    }
    this.#asking = false;
    if (!unfinished || !asked || asked !== this.#wanted) return;
    const reply = await ask(this.topic, asked, true);
    if (!reply.stale && asked === this.#wanted) this.show(reply, asked);
  }
}
