// The Dots tab: it keeps a run that goes with the state, and hands each view its moment.
import { startData } from "lab/data.js";
import { drawDatapath } from "lab/datapath.js";
import { Editor } from "lab/editor.js";
import { momentOf } from "lab/moment.js";
import { Plane } from "lab/plane.js";
import { Player } from "lab/player.js";
import { startSaving } from "lab/saving.js";
import { Follower } from "lab/server.js";
import { Settings } from "lab/settings.js";
import { drawVerdicts } from "lab/verdicts.js";
import { drawWorking } from "lab/working.js";
import { find } from "shared/elements.js";

/** @typedef {import("lab/types.js").Run} Run */
/** @typedef {Pick<import("lab/state.js").State, "data" | "options" | "units">} Question */

/**
 * @param {import("lab/state.js").Store} store
 * @param {import("lab/types.js").Setup} setup
 */
export function startDots(store, setup) {
  /** The latest run, and the dots that it was made on. During a drag it lags behind the state. */
  let run = /** @type {Run | null} */ (null);
  let runOn = store.state.data;
  let problem = "";

  const plane = new Plane();
  const editor = new Editor(store, plane, setup.mostDots);
  const player = new Player(store);
  const settings = new Settings(store, setup.fields);
  const question = () => {
    const { data, options, units } = store.state;
    return { data, options, units };
  };

  /** @type {Follower<Question>} */
  const follower = new Follower("run", (reply, asked) => {
    [run, runOn, problem] = [reply.problem ? null : reply, asked.data, reply.problem?.text ?? ""];
    settings.showReply(reply);
    draw();
  });

  function draw() {
    const { state } = store;
    const fits = runOn.names.length === state.data.names.length;
    const moment = run && fits ? momentOf(run, state) : null;
    player.show(state.tab === "dots" ? moment : null);
    if (state.tab !== "dots") return;
    drawVerdicts(store, run, problem);
    editor.drawTools();
    plane.draw(state, moment, runOn, editor.isDragging);
    editor.drawHandles();
    drawWorking(moment, runOn);
    drawDatapath(moment);
  }

  startData(store, setup);
  startSaving(question, () => run);
  store.onChange(() => {
    follower.follow(store.state.tab === "dots" ? question() : null);
    draw();
  });
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(find("#plane", HTMLElement));
}
