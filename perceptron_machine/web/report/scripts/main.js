// The report: each run's parts, drawn again whenever its controls move.
import { drawAngle } from "report/angle.js";
import { Controls } from "report/controls.js";
import { Figure, onResize } from "report/figure.js";
import { drawPasses } from "report/passes.js";
import { drawProof, explainProof } from "report/proof.js";
import { fillRegisters } from "report/registers.js";
import { drawSamples } from "report/samples.js";
import { Traces } from "report/traces.js";
import { describeFrame } from "report/unit.js";
import { drawWave } from "report/wave.js";
import { drawWeights } from "report/weights.js";
import { fillWorking } from "report/working.js";
import { find } from "shared/elements.js";

/** @typedef {import("report/unit.js").Unit} Unit */

/** @param {HTMLElement} article */
function start(article) {
  const part = (/** @type {string} */ selector) => find(selector, HTMLElement, article);
  /** @type {Unit[]} */
  const units = JSON.parse(part("script").textContent ?? "");
  const figures = Figure.allIn(article);
  const controls = new Controls(article, units, showUnit, showFrame);
  const traces = new Traces(part(".traces"), (frame) => controls.go(frame));

  /** @param {Unit} unit */
  function subject(unit) {
    const which = unit.several ? [`${unit.classes[0]} against the rest`] : [];
    return [article.dataset.title ?? "", ...which];
  }

  /** @param {Unit} unit */
  function showUnit(unit) {
    const steps = unit.passes.length - 1;
    const made = Math.max(...unit.sides.map((side) => side.made[steps] - side.made[0]));
    const kept = Math.max(...unit.sides.map((side) => side.corrected.filter(Boolean).length));
    part(".thinned").hidden = kept === made;
    part(".thinned").textContent = `The run is long, so ${steps} of its steps are shown.`;
    figures.passes.show(drawPasses(unit, figures.passes.width), subject(unit));
    explainProof(part(".proof"), unit);
    part(".three").hidden = "none" in unit.proof;
    part(".clocks").hidden = !unit.wave;
    if (unit.wave) figures.wave.show(drawWave(unit, unit.wave, figures.wave.width), subject(unit));
  }

  /**
   * @param {Unit} unit
   * @param {number} frame
   */
  function showFrame(unit, frame) {
    const drawers = {
      samples: drawSamples,
      angle: drawAngle,
      ...(unit.plane ? {} : { weights: drawWeights }),
      ...("none" in unit.proof ? {} : drawProof(unit.proof)),
    };
    const about = [...subject(unit), describeFrame(unit, frame)];
    for (const [name, draw] of Object.entries(drawers)) {
      figures[name].show(draw(unit, frame, figures[name].width), about);
    }
    fillWorking(part(".working"), unit, frame);
    fillRegisters(part(".registers"), unit, frame);
    traces.show(unit, frame);
  }

  controls.restore();
  onResize(() => controls.redraw());
}

document.querySelectorAll("article").forEach(start);
