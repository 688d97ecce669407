// The buttons that give the run's files, and the command that repeats it.
import { button, showDialog, showMessage } from "lab/messages.js";
import { ask } from "lab/server.js";
import { download, element, find, findAll } from "shared/elements.js";

/**
 * @param {() => object} question
 * @param {() => import("lab/types.js").Run | null} run
 */
export function startSaving(question, run) {
  const message = find("#save-message", HTMLElement);

  /** @param {string | undefined} kind */
  async function save(kind) {
    showMessage(message, "Making the file…");
    /** @type {import("lab/types.js").Reply & {name: string, contents: string}} */
    const { problem, name, contents } = await ask("save", { kind, question: question() });
    showMessage(message, problem?.text ?? "", true);
    if (!problem) download(name, new Blob([Uint8Array.from(atob(contents), (c) => c.charCodeAt(0))]));
  }

  for (const saver of findAll("[data-save]", HTMLButtonElement)) saver.onclick = () => save(saver.dataset.save);

  find("#command", HTMLButtonElement).onclick = () => {
    const command = run()?.command;
    showMessage(message, command ? "" : "There is no run to repeat.", true);
    if (!command) return;
    const copy = button("Copy", async () => {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    });
    const needsFile = command.includes(" dots.csv");
    showDialog(
      "The command that repeats this run",
      element("pre", {}, command),
      element("div", { class: "row" }, copy, needsFile ? button("Save dots.csv", () => save("csv")) : ""),
    );
  };
}
