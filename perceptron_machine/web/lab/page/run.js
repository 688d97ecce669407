// Keeps a run that goes with the state, and shows it: the verdicts, the player, the step in
// numbers, and the files. The plane and the circuit's diagram are handed the moment to draw.
import { onClick, showDialog, showMessage } from "lab/controls.js";
import { showDatapath } from "lab/datapath.js";
import { isDragging, showEditor, showHandles } from "lab/editor.js";
import { showPlane } from "lab/plane.js";
import { areSame, ask, follower } from "lab/questions.js";
import { showFieldMessages, switchUnits } from "lab/settings.js";
import { TO_THE_END, adjust, edit, redraw, state } from "lab/state.js";
import { button, download, element, find, findAll, findOfKind } from "shared/elements.js";
import { Player } from "shared/player.js";
import { HALO, START, add, drawing, fill, group, path, rect, stroke, text } from "shared/svg.js";
import { workedStep } from "shared/timeline.js";

/** @import { Reply, Run, Verdict } from "lab/questions.js" */

/**
 * A place in a run.
 * @typedef {object} Moment
 * @property {Run} run
 * @property {number} at How many samples have been presented.
 * @property {number} frame The frame in hand, which at the start is the first.
 * @property {number} firstTick Where that frame begins in the recording.
 * @property {number} ticks How many it has, which is 0 once the circuit has stopped.
 * @property {?number} tick The one in hand, counted within the frame, when stepping by clock.
 * @property {boolean} isDone The frame's correction has been made.
 */

const STEP_TIME = 800; // milliseconds, at the lowest speed
const TRACK_LEFT = 48; // pixels to where the slider begins
const TRACK_COLOURS = /** @type {const} */ (["ink", "float"]);

const question = () => ({ data: state.data, options: state.options, units: state.units });

/** The latest run or problem, and the question that it answers. It lags behind the state. */
let run = /** @type {?Run} */ (null);
let problem = "";
let answered = question();
const isCurrent = () => areSame(answered, question());
let shownFor = {}; // the question and the stop of the tour that were last drawn

const follow = follower("run", (reply, /** @type {ReturnType<question>} */ asked) => {
  [run, problem, answered] = [reply.problem ? null : reply, reply.problem?.text ?? "", asked];
  if (isCurrent()) showFieldMessages(reply);
  redraw();
});
const by = findOfKind("#by", HTMLSelectElement);
const player = new Player(find("#player"), {
  go: (at) => adjust({ at, tick: null }),
  step: (way) => run && adjust(stepped(momentOf(run), way)),
  stepTime: () => STEP_TIME / Number(findOfKind("#speed", HTMLSelectElement).value),
});

/** Ask for the run that the state needs, and draw the Dots tab with the latest that has come. */
export function showRun() {
  const isShown = state.tab === "dots";
  follow(isShown ? question() : null);
  if (!areSame(shownFor, [question(), state.tour, isShown])) {
    shownFor = [question(), state.tour, isShown];
    player.pause();
    showMessage("#save-message", "");
    const outdatesFields = problem ? !isCurrent() : !areSame(answered.options, state.options);
    if (outdatesFields) showFieldMessages({});
  }
  const moment = run && areSame(answered.data.names, state.data.names) ? momentOf(run) : null;
  if (!isShown) return;
  find("#dots").ariaBusy = String(!isCurrent());
  by.value = state.by;
  showVerdicts();
  showEditor();
  showPlane(moment, answered.data, isDragging);
  showHandles();
  showStep(moment);
  showDatapath(moment);
}

/**
 * Return the moment of a run that the state is at.
 * @param {Run} shown
 * @returns {Moment}
 */
function momentOf(shown) {
  const at = Math.min(state.at, shown.passes.length - 1);
  const frame = Math.max(at, 1);
  const firstTick = shown.ends[frame - 2] ?? 0;
  const ticks = frame > shown.ends.length ? 0 : shown.ends[frame - 1] - firstTick;
  // By clock there is always a tick in hand: a frame's first, or at the end of the run its last.
  const usual = state.at > at ? Infinity : 0;
  const wanted = state.tick ?? (state.by === "clock" ? usual : null);
  let tick = wanted === null || !ticks ? null : Math.min(wanted, ticks - 1);
  if (!at) tick = 0;
  return { run: shown, at, frame, firstTick, ticks, tick, isDone: tick === null || tick === ticks - 1 };
}

/**
 * Return the place that lies one sample, correction or tick on from a moment, or back.
 * @type {(moment: Moment, way: number) => {at: number, tick: ?number}}
 */
function stepped({ run: { passes, ends, sides }, at, frame, firstTick, tick, isDone }, way) {
  if (state.by === "clock" && tick !== null) {
    const wanted = firstTick + tick + way;
    const index = ends.findIndex((end) => end > wanted);
    if (wanted >= 0 && index >= 0) return { at: index + 1, tick: wanted - (ends[index - 1] ?? 0) };
  }
  /** @type {(samples: number) => number} */
  const within = (samples) => Math.max(0, Math.min(samples, passes.length - 1));
  /** @type {(samples: number) => boolean} */
  const isStop = (samples) => state.by !== "correction" || sides.some((side) => side.corrected[samples]);
  let next = within(way > 0 && !isDone ? frame : at + way);
  while (!isStop(next) && next !== within(next + way)) next += way;
  return next === at && isDone ? { at, tick } : { at: next, tick: null };
}

/**
 * Show a moment on the player, and its step worked out in numbers.
 * @param {?Moment} moment
 */
function showStep(moment) {
  find("#sums").replaceChildren(moment ? workedStep(moment.run, moment.frame) : "");
  find("#marks").replaceChildren(moment ? drawTrack(moment.run, find("#marks").clientWidth) : "");
  if (!moment) {
    find("#step-title").textContent = "The step, in numbers";
    return player.show(0, 0, "");
  }
  const { run: { passes, samples, labels, parting }, at, frame, isDone } = moment;
  const [place, last] = [`Pass ${passes[frame]}, dot ${samples[frame]}`, passes.length - 1];
  const about = `label y = ${labels[frame] > 0 ? "+1" : "−1"}${frame === parting ? " · here they part" : ""}`;
  find("#step-title").replaceChildren(`${place} `, element("span", { class: "quiet" }, about));
  player.show(at, last, place, isDone && at === last);
}

/**
 * Draw the slider's track: a stripe for each pass, and on it marks for corrections and overflows.
 * @type {(run: Run, width: number) => SVGElement}
 */
function drawTrack({ passes, count, sides, cycle, parting }, width) {
  const svg = drawing(width, 48);
  svg.setAttribute("font-size", "10.5");
  const each = (width - 4 - TRACK_LEFT) / (passes.length - 1);
  const across = (/** @type {number} */ frame) => TRACK_LEFT + frame * each;
  const [span, namedEvery] = [count * each, Math.ceil(22 / (count * each))];
  for (let pass = 1; pass * count < passes.length; pass++) {
    const x = across((pass - 1) * count + 0.5);
    rect(svg, [x + 0.5, 9], [Math.max(span - 1.5, span / 2), 26], { rx: 2, ...fill("well") });
    if (pass % namedEvery === 0) text(svg, [x + span / 2, 45], span > 48 ? `pass ${pass}` : String(pass));
  }
  sides.forEach(({ corrected }, k) => {
    const [colour, top] = [TRACK_COLOURS[k], 11 + 12 * k];
    text(svg, [0, top + 9], k ? "float" : "circuit", { ...START, ...fill(colour) });
    const d = corrected.map((isMarked, frame) => (isMarked ? `M${across(frame)},${top}v10` : "")).join("");
    add(svg, "path", { d, ...stroke(colour, Math.min(3, Math.max(0.5, each * 0.7))) });
  });
  const crosses = sides[0].overflowed.map((isMarked, frame) => (isMarked ? `M${across(frame) - 4},12l8,8m0,-8l-8,8` : ""));
  if (crosses.some(Boolean)) {
    add(svg, "path", { d: crosses.join(""), ...stroke("alert", 2), "data-overflows": crosses.filter(Boolean).length });
    text(svg, [0, 45], "× overflow", { ...START, ...HALO, ...fill("alert"), "font-size": 9.5 });
  }
  if (cycle) {
    const [from, to] = cycle.map((pass) => across(pass * count + 0.5));
    path(svg, [[from, 8], [from, 4], [to, 4], [to, 8]], stroke("alert", 1.5));
    text(svg, [Math.min((from + to) / 2, width - 16), 7.5], "cycle", { ...HALO, ...fill("alert") });
  }
  if (parting) path(group(svg, [across(parting), 0]), [[-5, 0], [5, 0], [0, 8]], fill("alert"));
  return svg;
}

/** Show the two verdicts, each with the buttons for what can be done about it. */
function showVerdicts() {
  const { learning, agreement, unfinished, cycle, parting, association, contradiction, remedy } = run ?? {};
  const waiting = problem && isCurrent() ? { headline: "Nothing ran", text: problem } : { headline: "Running…" };
  const running = { headline: "Still running…", severity: "plain" };
  const mayYetLearn = unfinished && learning?.severity !== "good" && !cycle;
  showVerdict("#learning", { ...(learning ?? waiting), ...(mayYetLearn && running) });
  showVerdict("#agreement", { ...agreement, ...(unfinished && !parting && running) });
  find("#switch-units").hidden = !state.units && !contradiction;
  find("#switch-units").textContent = state.units ? "Remove the units" : "Add association units";
  find("#switch-units").classList.toggle("primary", !state.units);
  find("#margin").hidden = !run?.best || Boolean(association) || state.data.names.length > 2;
  find("#margin").textContent = state.proof ? "Hide the margin" : "Draw the margin";
  find("#fix").hidden = !remedy;
  find("#fix").textContent = `Fix: use ${remedy?.input_format} and ${remedy?.weight_format}`;
  find("#go-there").hidden = !parting;
}

/** Return the run that goes with the state, once it is whole. There is none after a problem. */
async function currentRun() {
  await follow(question());
  return isCurrent() ? run : null;
}

/** Apply the formats that remove the difference from floating point. */
async function fix() {
  const remedy = (await currentRun())?.remedy;
  if (remedy) edit({ options: { ...state.options, ...remedy }, fixed: true, ...TO_THE_END });
}

/**
 * Fill in one verdict's card.
 * @type {(selector: string, verdict: Partial<Verdict>) => void}
 */
function showVerdict(selector, { headline = "", severity = "plain", text: reason = "", details = [] }) {
  find(`${selector} .verdict`).className = `verdict ${severity}`;
  find(`${selector} .headline`).textContent = headline;
  find(`${selector} .reason`).textContent = reason;
  find(`${selector} .details`).hidden = !details.length;
  find(`${selector} .details`).onclick = () => showDialog(headline, element("pre", {}, details.join("\n")));
}

/**
 * Ask for one of the run's files, and hand it to the user.
 * @param {string} [kind]
 */
async function save(kind) {
  showMessage("#save-message", "Making the file…", false);
  /** @type {Reply & {name: string, contents: string}} */
  const reply = await ask("save", { kind, question: question() });
  showMessage("#save-message", reply.problem?.text ?? "");
  if (reply.problem) return;
  download(reply.name, new Blob([Uint8Array.from(atob(reply.contents), (byte) => byte.charCodeAt(0))]));
}

/** Show the command that repeats the run, with buttons to copy it and to save the files it reads. */
async function showCommand() {
  showMessage("#save-message", "Waiting for the run…", false);
  const command = (await currentRun())?.command;
  showMessage("#save-message", command ? "" : "There is no run to repeat.");
  if (!command) return;
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(command);
    copy.textContent = "Copied";
  });
  copy.hidden = !navigator.clipboard; // a page that came by plain HTTP from another computer has none
  const files = [["csv", "dots.csv"], ["plugboard", "plugboard.txt"]].filter(([, name]) => command.includes(` ${name}`));
  const savers = files.map(([kind, name]) => button(`Save ${name}`, () => save(kind)));
  showDialog("The command that repeats this run", element("pre", {}, command), copy, ...savers);
}

by.onchange = () => adjust({ by: by.value, tick: by.value === "clock" ? 0 : null });
for (const saver of findAll("[data-save]", HTMLElement)) saver.onclick = () => save(saver.dataset.save);
onClick({
  "#switch-units": switchUnits,
  "#margin": () => edit({ proof: !state.proof }),
  "#fix": fix,
  "#go-there": () => adjust({ at: run?.parting ?? 0, tick: null }),
  "#command": showCommand,
});
