// The controls, the registers and the table of one comparison. Text only ever goes in as text.
function action(c, side, frame) {
  if (!side.corrected[frame]) return "–";
  return (c.labels[frame] > 0 ? "add" : "subtract") + (side.corrected[frame] > 1 ? ", overflow" : "");
}

function describeFrame(c, frame) {
  if (!frame) {
    const thinned = c.sides.some((side) => side.corrected.filter(Boolean).length < side.made.at(-1));
    return "The start weights." + (thinned ? ` The run is long, so ${c.passes.length - 1} of its steps are shown.` : "");
  }
  const said = c.sides.map((side) => side.corrected[frame]
    ? `${side.name}: score ${short(side.score[frame])}, ${action(c, side, frame)} (correction ${side.made[frame]}).`
    : `${side.name}: no correction.`);
  return `Pass ${c.passes[frame]}, sample ${c.samples[frame]}. ${said.join(" ")}` + (frame === c.parting ? " First difference." : "");
}

function fillRegisters(box, c, frame) {
  const { format, bits, fraction, before, after } = c.registers;
  const binary = (word) => BigInt("0x" + word).toString(2).padStart(bits, "0");
  box.replaceChildren();
  const table = add(box, "table");
  after[frame].forEach((word, j) => {
    const row = add(table, "tr"), old = binary(before[frame][j]);
    add(row, "td", { title: c.names[j] }, `w${j}`);
    add(row, "td", {}, short(c.sides[0].weights[frame][j], 6)).style.minWidth = "5em";
    const cell = add(row, "td", { class: "bits" });
    [...binary(word)].forEach((bit, k) => {
      const looks = [bit === "1" && "one", bit !== old[k] && "flipped", k === bits - fraction && "point"];
      add(cell, "span", { class: looks.filter(Boolean).join(" ") }, bit);
    });
  });
  const some = after[frame].length < c.width ? ` The first ${after[frame].length} of ${c.width}.` : "";
  add(box, "p", {}, `${format}, two's complement. Underlined bits have just changed.${some}`);
}

function fillTraces(table, c) {
  table.replaceChildren();
  const head = add(table, "thead"), names = add(head, "tr"), columns = add(head, "tr"), body = add(table, "tbody");
  add(names, "th", { colspan: 2 });
  for (const side of c.sides) add(names, "th", { colspan: 3 }, side.name);
  for (const name of ["pass", "sample", ...c.sides.flatMap(() => ["score", "action", "new weights"])]) add(columns, "th", {}, name);
  for (let frame = 1; frame < c.passes.length; frame++) {
    const skipped = Math.max(...c.sides.map((side) => side.made[frame] - side.made[frame - 1] - Boolean(side.corrected[frame])));
    if (skipped) add(add(body, "tr", { class: "gap" }), "td", { colspan: 8 }, `… ${skipped} more`);
    const row = add(body, "tr", { "data-frame": frame, class: frame === c.parting ? "first" : "" });
    const cells = c.sides.flatMap((side) => {
      const weights = side.weights[frame].slice(0, 5).map((w) => short(w)).join(", ") + (c.width > 5 ? ", …" : "");
      if (!side.corrected[frame]) return ["", "–", frame === c.parting ? "first difference" : ""];
      return [short(side.score[frame]), action(c, side, frame), `(${weights})`];
    });
    for (const text of [c.passes[frame], c.samples[frame], ...cells]) add(row, "td", {}, text);
  }
}

function fillProof(box, c) {
  const { none, certificate, margin, radius, ruleMargin, bound, exact } = c.proof;
  box.replaceChildren();
  add(box, "p", {}, none ??
    `The best line w*, of length 1, has the margin γ = ${short(margin, 3)} on the inputs as the circuit holds them, and the ` +
    `longest sample has the length R = ${short(radius)}. With exact steps and no overflow` +
    `${ruleMargin ? `, and the rule's own margin of ${short(ruleMargin)}` : ""}, that allows at most ` +
    `${short(bound)} corrections. This run made ${c.sides[0].made.at(-1)}.` +
    (exact ? "" : " It had rounded steps or overflow, which the proof does not cover, so a curve may cross its limit."));
  if (certificate) add(box, "pre", {}, certificate);
}

function start(article) {
  const one = (selector) => article.querySelector(selector);
  const units = JSON.parse(one("script").textContent), slider = one("input"), play = one(".play");
  const figures = Object.fromEntries([...article.querySelectorAll("figure")].map((f) => [f.dataset.figure, f]));
  let c, frame = 0, timer = null;

  function show(wanted) {
    slider.value = frame = Math.max(0, Math.min(wanted, c.passes.length - 1));
    one(".status").textContent = describeFrame(c, frame);
    if (c.plane) {
      drawPlane(figures.plane, c, frame);
    } else {
      drawScores(figures.scores, c, frame);
      drawWeights(figures.weights, c, frame);
    }
    drawAngle(figures.angle, c, frame);
    if (!c.proof.none) drawProof(figures, c, frame);
    fillRegisters(one(".registers"), c, frame);
    one(".now")?.classList.remove("now");
    const row = one(`tr[data-frame="${frame}"]`), pane = one(".traces");
    row?.classList.add("now");
    const top = row ? row.offsetTop : 0;
    if (top < pane.scrollTop + 50 || top > pane.scrollTop + pane.clientHeight - 30) pane.scrollTop = top - pane.clientHeight / 2;
  }

  function draw(wanted) {
    drawMistakes(figures.mistakes, c);
    if (units[0].wave) drawWave(figures.wave, units[0]);
    show(wanted);
  }

  function stop() {
    clearInterval(timer);
    [timer, play.textContent] = [null, "Play"];
  }

  function open(index) {
    stop();
    c = units[index];
    for (const figure of Object.values(figures)) figure.hidden = true;
    slider.max = c.passes.length - 1;
    one(".parting").hidden = c.parting === null;
    fillTraces(one(".traces table"), c);
    fillProof(one(".proof"), c);
    draw(c.parting ?? c.passes.length - 1);
  }

  function go(wanted) {
    stop();
    show(wanted);
  }

  play.onclick = () => {
    if (timer) return stop();
    const last = c.passes.length - 1;
    if (frame === last) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(frame + 1);
      if (frame === last) stop();
    }, Math.max(60, Math.min(900, 15000 / last)));
  };
  slider.oninput = () => go(Number(slider.value));
  one(".back").onclick = () => go(frame - 1);
  one(".forward").onclick = () => go(frame + 1);
  one(".parting").onclick = () => go(c.parting);
  one("select").onchange = (event) => open(event.target.selectedIndex);
  article.onclick = ({ target }) => {
    if (target.dataset.save) save(target.closest("figure"), target.dataset.save);
    if (target.closest("tr[data-frame]")) go(Number(target.closest("tr").dataset.frame));
  };
  addEventListener("resize", () => draw(frame));
  open(0);
}

document.querySelectorAll("article").forEach(start);
