// The two verdicts, each with what can be done about it.
import { button, showDialog } from "lab/messages.js";
import { switchUnits } from "lab/settings.js";
import { TO_THE_END } from "lab/state.js";
import { element, find } from "shared/elements.js";

/** @typedef {import("lab/types.js").Run} Run */
/** @typedef {import("lab/state.js").Store} Store */
/** @typedef {[words: string, action: () => unknown, primary?: boolean]} Action */

/**
 * @param {Store} store
 * @param {Run | null} run
 * @param {string} problem Why there is no run.
 */
export function drawVerdicts(store, run, problem) {
  if (!run) {
    show("#learning", "", problem ? "Nothing ran" : "Starting the circuit…", problem, []);
    return show("#agreement", "", "", "", []);
  }
  const verdicts = [
    { id: "#learning", verdict: run.learning, actions: learningActions(store, run) },
    { id: "#agreement", verdict: run.agreement, actions: agreementActions(store, run) },
  ];
  for (const { id, verdict, actions } of verdicts) {
    const { good, headline, text, details } = verdict;
    const isOpen = run.unfinished && (id === "#learning" ? !good && !run.learning.cycle : good);
    actions.push(["Details", () => showDialog(headline, element("pre", {}, details))]);
    show(id, isOpen ? "" : good ? "good" : "bad", isOpen ? "Still running…" : headline, text, actions);
  }
}

/** @type {(store: Store, run: Run) => Action[]} */
function learningActions(store, { learning, association }) {
  const { proof, data } = store.state;
  if (association) return [["Remove the units", () => switchUnits(store, false)]];
  if (learning.contradiction) return [["Add association units", () => switchUnits(store, true), true]];
  if (data.names.length > 2) return [];
  return [[`${proof ? "Hide" : "Draw"} the margin`, () => store.edit({ proof: !store.state.proof })]];
}

/** @type {(store: Store, run: Run) => Action[]} */
function agreementActions(store, { agreement: { parting, remedy } }) {
  if (parting === null) return [];
  /** @type {Action} */
  const visit = ["Go there", () => store.adjust({ at: parting + 1, tick: null })];
  if (!remedy) return [visit];
  const apply = () => store.edit({ options: { ...store.state.options, ...remedy }, ...TO_THE_END });
  return [[`Fix: use ${remedy.input_format} and ${remedy.weight_format}`, apply, true], visit];
}

/** @type {(id: string, look: string, headline: string, text: string, actions: Action[]) => void} */
function show(id, look, headline, text, actions) {
  const card = find(id, HTMLElement);
  card.className = `verdict ${look}`;
  find(".headline", HTMLElement, card).textContent = headline;
  find(".reason", HTMLElement, card).textContent = text;
  // Buttons are kept where they can be, so that the keyboard's focus stays on them.
  const row = find(".actions", HTMLElement, card);
  while (row.children.length > actions.length) row.firstChild?.remove();
  while (row.children.length < actions.length) row.prepend(button("", () => {}));
  actions.forEach(([words, action, primary], k) => {
    Object.assign(row.children[k], { textContent: words, onclick: action, className: primary ? "primary" : "" });
  });
}
