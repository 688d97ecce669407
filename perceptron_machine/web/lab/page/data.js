// Where the dots come from: an example, or a CSV.
import { button, showDialog, showMessage } from "lab/messages.js";
import { ask } from "lab/server.js";
import { afresh } from "lab/state.js";
import { element, find } from "shared/elements.js";

/** @typedef {import("lab/types.js").Reply} Reply */

const MOST_BYTES = 250_000;

/**
 * @param {import("lab/state.js").Store} store
 * @param {import("lab/types.js").Setup} setup
 */
export function startData(store, { examples }) {
  const menu = find("#example", HTMLSelectElement);
  const picker = find("#file", HTMLInputElement);
  const message = find("#data-message", HTMLElement);

  menu.append(element("option", { value: "", hidden: "" }, "Your dots"));
  for (const [name, { about }] of Object.entries(examples)) {
    menu.append(element("option", { value: name, title: about }, name));
  }
  menu.onchange = () => {
    const { data, options } = examples[menu.value];
    if (data) store.edit({ ...afresh(data), options, stop: 0 });
    else store.edit({ tab: "mark1", pictures: menu.value, lessons: [], ink: "" });
  };

  let shown = /** @type {import("lab/types.js").Data | null} */ (null);
  store.onChange(() => {
    const { data } = store.state;
    const dots = JSON.stringify(data.dots);
    menu.value = Object.keys(examples).find((name) => JSON.stringify(examples[name].data?.dots) === dots) ?? "";
    if (data !== shown) showMessage(message, "");
    shown = data;
  });

  /** @type {(file: File, positive?: string) => Promise<void>} */
  async function open(file, positive) {
    if (file.size > MOST_BYTES) {
      return showMessage(message, `${file.name} is over ${MOST_BYTES / 1000} kB. Keep fewer rows.`, true);
    }
    const bytes = new Uint8Array(await file.arrayBuffer());
    const contents = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    /** @type {Reply & {data: import("lab/types.js").Data, choose?: string[]}} */
    const reply = await ask("open", { name: file.name.slice(0, 100), contents, positive });
    if (reply.problem) return showMessage(message, reply.problem.text, true);
    if (reply.choose) return choose(file, reply.choose);
    store.edit({ ...afresh(reply.data), stop: 0 });
    showMessage(message, (reply.notes ?? []).map((note) => note.text).join(" "));
  }

  /** @type {(file: File, classes: string[]) => void} */
  function choose(file, classes) {
    const pick = (/** @type {string} */ name) => {
      dialog.close();
      open(file, name);
    };
    const dialog = showDialog(
      "Which class against the rest?",
      element("p", {}, `One line parts two classes, and ${file.name} has ${classes.length}.`),
      element("div", { class: "row" }, ...classes.map((name) => button(name, () => pick(name)))),
    );
  }

  find("#open", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    const [file] = picker.files ?? [];
    picker.value = ""; // so that the same file can be opened again
    if (file) open(file);
  };
}
