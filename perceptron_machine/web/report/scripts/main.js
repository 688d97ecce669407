// The report of a comparison: it draws each run's parts again whenever that run's controls move.
import { drawAngle, drawPasses, drawProof, drawWave, drawWeights } from "report/charts.js";
import { onResize, showFigure } from "report/figure.js";
import { drawPlane, drawScores } from "report/samples.js";
import { actingSide, showRegisters, showTraces, showWorking } from "report/tables.js";
import { element, find, findOfKind } from "shared/elements.js";
import { Player } from "shared/player.js";

/** @import { Axis } from "shared/chart.js" */
/** @import { Trace, Word } from "shared/bits.js" */
/** @import { Side, Timeline } from "shared/timeline.js" */

/**
 * What page_data.py adds to a side. Each list but `mistakes` has an entry for each frame.
 * @typedef {object} MoreOfSide
 * @property {string} outcome
 * @property {number[]} made The corrections so far.
 * @property {?number[][]} lines If the weights are scaled, their line in the file's own units.
 * @property {number[]} newScore The sample's score after the correction.
 * @property {?number[][]} scores The scores of the `shown` samples after it.
 * @property {number[][]} lengths The length of the weights, before and after.
 * @property {(number | null)[][]} angles The angle between weights and sample, before and after.
 * @property {number[]} mistakes The corrections in a pass, for each bar.
 */

/**
 * The convergence proof in words and, if a line separates the samples, its three quantities.
 * @typedef {{text: string, certificate?: string[]}} NoProof
 * @typedef {NoProof & {margin: number, rate: number, growth: number}
 *   & Record<"along" | "length" | "cosine", number[]>} Proof
 */

/**
 * What page_data.py adds to a response unit's timeline.
 * @typedef {object} MoreOfUnit
 * @property {string[]} classes What the positive and the negative samples are called.
 * @property {string} title "b against the rest", or nothing if this is the only unit.
 * @property {boolean} resumed
 * @property {{numbers: number[], labels: number[]}} shown The samples that are always drawn.
 * @property {number} firstPass
 * @property {number} passesABar
 * @property {(Side & MoreOfSide)[]} sides
 * @property {?{scalings: Axis["scaling"][], given: number[][], held: ?number[][]}} plane
 * @property {{before: Word[][], after: Word[][], values: string[][]}} registers
 * @property {Proof | NoProof} proof
 * @property {?{about: string, clocks: number[], signals: Trace[]}} wave
 */

/** @typedef {Omit<Timeline, "sides"> & MoreOfUnit} Unit */

const PLAY_TIME = 15_000; // milliseconds for a whole run, within the two paces below
const [QUICKEST, SLOWEST] = [80, 1_400];

/**
 * Bring one run's part of the page to life.
 * @param {HTMLElement} article
 */
function start(article) {
  /** @type {Unit[]} */
  const units = JSON.parse(find("script", article).textContent ?? "");
  const menu = findOfKind("select", HTMLSelectElement, article);
  const status = find(".status", article);

  // The browser's history holds the reader's place, for Back and reload.
  const [savedIndex, savedFrame] = history.state?.[article.id] ?? [0, 1];
  let [unit, frame] = savedIndex in units ? [units[savedIndex], savedFrame] : [units[0], 1];
  const remember = () =>
    history.replaceState({ ...history.state, [article.id]: [menu.selectedIndex, frame] }, "");
  article.onclick = article.onchange = remember;

  const player = new Player(find(".controls", article), {
    go: showFrame,
    step: (way) => showFrame(frame + way),
    stepTime: () => Math.max(QUICKEST, Math.min(SLOWEST, PLAY_TIME / unit.passes.length)),
  });

  /** @type {(wanted: Unit, at: number) => void} */
  function go(wanted, at) {
    player.pause();
    unit = wanted;
    menu.selectedIndex = units.indexOf(unit);
    showUnit(article, unit);
    showFrame(at);
  }

  /** @param {number} wanted */
  function showFrame(wanted) {
    const last = unit.passes.length - 1;
    frame = Math.max(0, Math.min(wanted, last));
    const words = describeFrame(unit, frame);
    player.show(frame, last, words);
    if (frame === last) remember();
    status.ariaLive = player.timer ? "off" : "polite"; // play is too quick to be read aloud
    status.textContent = words;
    const drawers = {
      angle: drawAngle,
      ...(unit.plane ? { samples: drawPlane } : { samples: drawScores, weights: drawWeights }),
      ...("along" in unit.proof && drawProof(unit.proof)),
    };
    for (const [name, draw] of Object.entries(drawers)) {
      showFigure(article, name, (width) => draw(unit, frame, width), [unit.title, words]);
    }
    showWorking(find(".working", article), unit, frame);
    showRegisters(find(".registers", article), unit, frame);
    showTraces(find(".traces", article), unit, frame, (at) => go(unit, at));
  }

  menu.onchange = () => go(units[menu.selectedIndex], 1);
  article.querySelector(".parting")?.addEventListener("click", () => {
    const parted = units.find(({ parting }) => parting !== null) ?? unit;
    go(parted, parted.parting ?? 0);
    find(".section", article).scrollIntoView();
  });
  go(unit, frame);
  onResize(() => go(unit, frame));
}

/**
 * Show the parts that depend on the response unit, and not on the frame.
 * @type {(article: HTMLElement, unit: Unit) => void}
 */
function showUnit(article, unit) {
  const { sides, proof, wave, title } = unit;
  const last = unit.passes.length - 1;
  const isWhole = sides.every(({ made, corrected }) => made[last] - made[0] === corrected.filter(Boolean).length);
  find(".thinned", article).textContent = isWhole ? "" : `The run is long, so ${last} of its steps are shown.`;
  showFigure(article, "passes", (width) => drawPasses(unit, width), [title]);
  const certificate = proof.certificate ? element("pre", { class: "card" }, proof.certificate.join("\n")) : "";
  find(".proof", article).replaceChildren(element("p", {}, proof.text), certificate);
  find(".three", article).hidden = !("along" in proof);
  find(".clocks", article).hidden = !wave;
  if (wave) showFigure(article, "wave", (width) => drawWave(wave, width), [title]);
}

/**
 * Return a frame's place in words, as in "Correction 2 of 7: pass 1, sample 3".
 * @type {(unit: Unit, frame: number) => string}
 */
function describeFrame(unit, frame) {
  if (!frame) return unit.resumed ? "The weights of the saved run" : "The start";
  const side = actingSide(unit, frame);
  const counts = [side.made[frame], side.made[side.made.length - 1], unit.passes[frame]];
  const [made, total, pass] = counts.map((count) => count.toLocaleString("en"));
  const whose = side === unit.sides[0] ? "Correction" : "Floating point’s correction";
  const since = unit.resumed && unit.title ? " since the saved run" : "";
  return `${whose} ${made} of ${total}${since}: pass ${pass}, sample ${unit.samples[frame]}`;
}

document.querySelectorAll("article").forEach(start);
