// The lab's page: it sets up the state and the two tabs.
import { fromAddress } from "lab/address.js";
import { startDots } from "lab/dots.js";
import { startMark1 } from "lab/mark1.js";
import { showMessage } from "lab/messages.js";
import { ask } from "lab/server.js";
import { Store, afresh } from "lab/state.js";
import { atStop, startTour } from "lab/tour.js";
import { find, findAll } from "shared/elements.js";

/** @type {import("lab/types.js").Setup} */
const setup = await ask("setup", { key: new URLSearchParams(location.search).get("key") ?? "" });
const { opening } = setup;
const firstStop = atStop(1, setup);
/** @type {import("lab/state.js").State} */
const usual = {
  ...{ ...firstStop, pictures: "letters", trained: true, ink: "", lessons: [] },
  ...(opening?.data && afresh(opening.data)),
  ...(opening && { ...opening, stop: 0, tab: opening.pictures ? "mark1" : "dots" }),
};
const store = new Store(usual);

function followAddress() {
  const state = fromAddress(location.hash, setup);
  const isDamaged = !state && location.hash !== "";
  store.arrive(state ?? store.state);
  if (!isDamaged) return;
  const text = "The dots in that link cannot be read. It may have been cut short: copy it again.";
  showMessage(find("#data-message", HTMLElement), text, true);
}

const tabs = findAll("[data-tab]", HTMLButtonElement);
for (const button of tabs) button.onclick = () => store.edit({ tab: button.dataset.tab });
store.onChange(() => {
  const { tab } = store.state;
  for (const button of tabs) button.ariaPressed = String(button.dataset.tab === tab);
  for (const view of findAll("main", HTMLElement)) view.hidden = view.id !== tab;
  find("#saving", HTMLElement).hidden = tab !== "dots";
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === "text";
  if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  if (event.shiftKey) store.redo();
  else store.undo();
});

startTour(store, setup);
startDots(store, setup);
startMark1(store, setup);
addEventListener("popstate", followAddress);
followAddress();
store.past = [];
store.adjust({});
