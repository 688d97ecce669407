// The fields of the rule and the circuit, each with its message.
import { showMessage } from "lab/messages.js";
import { TO_THE_END } from "lab/state.js";
import { element, find } from "shared/elements.js";

/** @typedef {import("lab/types.js").Field} Field */
/** @typedef {import("lab/state.js").Store} Store */

const TYPING_PAUSE = 500; // milliseconds

/**
 * Association units have their own inputs and weights, and need more passes than XOR's three.
 * @param {Store} store
 * @param {boolean} units
 */
export function switchUnits(store, units) {
  const cleared = units && { input_format: "", weight_format: "", init: "", max_passes: "" };
  store.edit({ units, options: { ...store.state.options, ...cleared }, ...TO_THE_END });
}

export class Settings {
  /** @type {Map<string, {control: HTMLInputElement | HTMLSelectElement, message: HTMLElement}>} */
  #fields = new Map();

  /**
   * @param {Store} store
   * @param {Field[]} fields
   */
  constructor(store, fields) {
    for (const field of fields) this.#add(store, field);
    const units = find("#units", HTMLInputElement);
    units.onchange = () => switchUnits(store, units.checked);
    store.onChange(() => (units.checked = store.state.units));
  }

  /** @type {(store: Store, field: Field) => void} */
  #add(store, { name, label, group, help, choices, default: usual }) {
    const message = element("p", { class: "message", id: `${name}-message`, role: "status" });
    const attributes = { name, title: help, "aria-describedby": message.id };
    const placeholder = name === "init" ? "zeros, random or 1,-2,3" : usual || "auto";
    const control = choices.length
      ? element("select", attributes, ...choices.map((choice) => element("option", {}, choice)))
      : element("input", { ...attributes, placeholder, maxlength: 400, autocomplete: "off", spellcheck: "false" });
    const unset = choices.length ? usual : "";
    const stated = () => store.state.options[name] || unset;

    let [timer, shown] = [0, unset];
    control.onchange = () => {
      clearTimeout(timer);
      if (control.value === stated()) return;
      store.edit({ options: { ...store.state.options, [name]: control.value }, ...TO_THE_END });
    };
    control.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => control.dispatchEvent(new Event("change")), TYPING_PAUSE);
    };
    store.onChange(() => {
      if (shown !== stated() && control.value !== stated()) control.value = stated(); // spare what is being typed
      shown = stated();
    });
    find(`#${group}`, HTMLElement).append(element("label", {}, label, control), message);
    this.#fields.set(name, { control, message });
  }

  /** @param {import("lab/types.js").Reply & Partial<import("lab/types.js").Run>} reply */
  showReply({ problem, notes = [], inputFormat, weightFormat }) {
    const chosen = new Map([["input_format", inputFormat], ["weight_format", weightFormat]]);
    for (const [name, { control, message }] of this.#fields) {
      const isWrong = problem?.field === name;
      const own = (problem ? [problem] : notes).filter(({ field }) => field === name);
      showMessage(message, own.map(({ text }) => text).join(" "), isWrong);
      control.ariaInvalid = String(isWrong);
      if (chosen.has(name)) control.setAttribute("placeholder", `auto ${chosen.get(name)?.name ?? ""}`);
    }
  }
}
