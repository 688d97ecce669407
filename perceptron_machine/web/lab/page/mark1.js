// The Mark I tab: a drawing, the association units that it lights, the answer, and lessons.
import { ARROWS, moved } from "lab/keys.js";
import { button, showMessage } from "lab/messages.js";
import { DARK, Retina } from "lab/retina.js";
import { Follower } from "lab/server.js";
import { element, find, findAll } from "shared/elements.js";
import { plural, short } from "shared/numbers.js";
import { COLOUR, add, circle, drawing } from "shared/svg.js";

/** @typedef {import("lab/types.js").Mark1Answer} Answer */

const [PER_ROW, LAMP] = [23, 18]; // lamps, and pixels to a lamp

/**
 * @param {import("lab/state.js").Store} store
 * @param {import("lab/types.js").Setup} setup
 */
export function startMark1(store, { examples }) {
  let answer = /** @type {Answer | null} */ (null);
  let [picked, tried] = [-1, 0];
  const retina = new Retina((ink) => store.edit({ ink }));
  const [lamps, pictures, trained] = [find("#lamps", HTMLElement), find("#pictures", HTMLSelectElement), find("#trained", HTMLInputElement)];

  const follower = new Follower("mark1", (reply) => {
    showMessage(find("#mark1-message", HTMLElement), reply.problem?.text ?? "", true);
    if (!reply.problem) answer = reply;
    if (answer && !store.state.ink) store.adjust({ ink: answer.unseen[0] });
    if (answer) drawResponses(answer, store);
    draw();
  });

  function draw() {
    retina.show(store.state.ink, answer?.wiring[picked] ?? []);
    if (answer) drawLamps(answer, picked);
  }

  const pick = (/** @type {number} */ unit) => {
    picked = unit;
    draw();
  };
  lamps.onpointermove = lamps.onpointerdown = ({ offsetX, offsetY }) => {
    const [column, row] = [offsetX, offsetY].map((pixels) => Math.floor((pixels / lamps.clientWidth) * PER_ROW));
    pick(row * PER_ROW + column);
  };
  lamps.onpointerleave = ({ pointerType }) => pointerType === "mouse" && pick(-1);
  lamps.onkeydown = (event) => {
    if (!answer || !(event.key in ARROWS)) return;
    event.preventDefault();
    pick(picked < 0 ? 0 : moved(picked, event.key, PER_ROW, answer.units.length));
  };

  for (const [name, { data }] of Object.entries(examples)) if (!data) pictures.append(element("option", {}, name));
  pictures.onchange = () => store.edit({ pictures: pictures.value, lessons: [], ink: "" });
  trained.onchange = () => store.edit({ trained: trained.checked, lessons: [] });
  const actions = {
    wipe: () => store.edit({ ink: DARK }),
    unseen: () => answer && store.edit({ ink: answer.unseen[++tried % answer.unseen.length] }),
    unteach: () => store.edit({ lessons: store.state.lessons.slice(0, -1) }),
    forget: () => store.edit({ lessons: [] }),
  };
  for (const [id, action] of Object.entries(actions)) find(`#${id}`, HTMLButtonElement).onclick = action;

  store.onChange(() => {
    const { state } = store;
    const question = { pictures: state.pictures, trained: state.trained, lessons: state.lessons, ink: state.ink || DARK };
    follower.follow(state.tab === "mark1" ? question : null);
    if (state.tab !== "mark1") return;
    if (!answer) find("#answer", HTMLElement).textContent = "Building the circuit…";
    pictures.value = state.pictures;
    trained.checked = state.trained;
    for (const undoer of findAll("#unteach, #forget", HTMLButtonElement)) undoer.disabled = !state.lessons.length;
    draw();
  });
}

/** @type {(answer: Answer, picked: number) => void} */
function drawLamps({ units, threshold }, picked) {
  const svg = drawing(PER_ROW * LAMP, Math.ceil(units.length / PER_ROW) * LAMP);
  units.forEach((on, k) => {
    const paint = on ? { fill: COLOUR.lit, "data-on": "" } : { fill: COLOUR.faint };
    const ring = k === picked && { stroke: COLOUR.positive, "stroke-width": 3 };
    circle(svg, [((k % PER_ROW) + 0.5) * LAMP, (Math.floor(k / PER_ROW) + 0.5) * LAMP], on || ring ? 7 : 4, { ...paint, ...ring });
  });
  find("#lamps", HTMLElement).replaceChildren(svg);
  find("#lamps-count", HTMLElement).textContent = `${units.filter(Boolean).length} of ${units.length} on`;
  find("#wiring", HTMLElement).textContent =
    picked in units
      ? `Unit ${picked + 1} is ${units[picked] ? "on" : "off"}. It needs ${threshold} more lit cells marked + than marked −.`
      : "Each is wired to a few photocells, and never changes. Point at one to see its wiring on the retina.";
}

/** @type {(answer: Answer, store: import("lab/state.js").Store) => void} */
function drawResponses({ classes, scores, answer, corrected, clocks, trainedOn }, store) {
  const host = find("#responses", HTMLElement);
  const focused = findAll("button", HTMLButtonElement, host).findIndex((own) => own === document.activeElement);
  const reach = Math.max(1, ...scores.map(Math.abs));
  const firstScored = classes.length - scores.length; // two classes share one response unit
  const teach = (/** @type {number} */ target) => {
    const { lessons, ink } = store.state;
    store.edit({ lessons: [...lessons, { ink, target }] });
  };
  host.replaceChildren(
    ...classes.flatMap((name, k) => {
      const [score, bar] = [scores[k - firstScored], drawing(200, 16)];
      const span = (100 * Math.abs(score ?? 0)) / reach;
      bar.setAttribute("preserveAspectRatio", "none");
      add(bar, "rect", { x: score < 0 ? 100 - span : 100, y: 2, width: span, height: 12, fill: k === answer ? COLOUR.positive : COLOUR.edge });
      add(bar, "rect", { x: 99.5, width: 1, height: 16, fill: COLOUR.ink });
      const shown = element("span", { class: "score" }, score === undefined ? "" : short(score));
      return [element(k === answer ? "strong" : "span", {}, name), bar, shown, button(`Teach ${name}`, () => teach(k))];
    }),
  );
  findAll("button", HTMLButtonElement, host)[focused]?.focus();
  find("#answer", HTMLElement).replaceChildren(`After ${clocks} clocks, it says `, element("strong", {}, classes[answer]));

  const { lessons, trained } = store.state;
  const names = classes.slice(firstScored).filter((_, k) => corrected[k]);
  find("#lesson", HTMLElement).textContent = !lessons.length
    ? "Wrong? Teach it the right answer. Each lesson is one step of the rule, so it may take a few."
    : `${plural(lessons.length, "lesson")}. The last ${names.length ? `corrected the weights of ${names.join(", ")}` : "needed no correction"}.`;
  find("#training", HTMLElement).textContent = trained
    ? `It starts with the weights that the bit-exact model learned from ${plural(trainedOn, "picture")}.`
    : "It starts with every weight at 0.";
}
