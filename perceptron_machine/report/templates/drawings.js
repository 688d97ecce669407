// Each drawing takes its figure, a unit (one response unit's data) and the frame to show.
const DASHED = { "stroke-dasharray": "7 5" };
const sideNames = (c) => [[`━ ${c.sides[0].name}`, INK], [`╍ ${c.sides[1].name}`, "#9a6f00"]];
const classNames = (c) => [[`● ${clip(c.classes[1], 20)}`, POSITIVE], [`■ ${clip(c.classes[0], 20)}`, NEGATIVE]];

function mark(chart, [x, y], label, size) {
  if (!Number.isFinite(x + y)) return;
  if (label > 0) chart.dot([x, y], size, { fill: POSITIVE });
  else add(chart.svg, "rect", { x: x - size, y: y - size, width: 2 * size, height: 2 * size, fill: NEGATIVE });
}

// The part of the frame that scores above 0, and the ends of the line that bounds it.
function cut([bias, a, b = 0], [left, right, bottom, top]) {
  const corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
  const scores = corners.map(([x, y]) => bias + a * x + b * y), region = [], ends = [];
  corners.forEach((p, k) => {
    const q = corners[(k + 1) % 4], [s, t] = [scores[k], scores[(k + 1) % 4]];
    if (s > 0) region.push(p);
    if (s > 0 === t > 0) return;
    ends.push(p.map((value, axis) => value + ((q[axis] - value) * s) / (s - t)));
    region.push(ends.at(-1));
  });
  return { region, ends };
}

function drawPlane(figure, c, frame) {
  const { box, points, at } = c.plane, [hardware, software] = c.sides;
  const shape = (box[1] - box[0]) / (box[3] - box[2]), equal = shape > 0.25 && shape < 4;
  const chart = new Chart(figure, {
    x: box.slice(0, 2), y: box.slice(2), xName: c.names[1], yName: c.names[2], equal,
    height: Math.min(460, Math.max(330, innerWidth * 0.8)), legend: [...sideNames(c), ...classNames(c)],
  });
  const now = cut(hardware.weights[frame], chart.box);
  chart.curve(now.region, "none", 0, { fill: POSITIVE, "fill-opacity": 0.07 });
  if (hardware.corrected[frame]) chart.curve(cut(hardware.before[frame], chart.box).ends, "#aab3bd", 1.5);
  chart.curve(now.ends, INK, 3.5);
  chart.curve(cut(software.weights[frame], chart.box).ends, SECOND, 2, DASHED);
  if (now.ends.length === 2) {
    const [, a, b = 0] = hardware.weights[frame], [p, q] = now.ends;
    const foot = chart.at((p[0] + q[0]) / 2, (p[1] + q[1]) / 2);
    const way = [a * (chart.box[1] - chart.box[0]), b * (chart.box[3] - chart.box[2])];
    const [dx, dy] = equal ? [a, b] : way, scale = 52 / Math.hypot(dx, dy);
    chart.arrow(foot, [foot[0] + dx * scale, foot[1] - dy * scale], GREEN, 2.5);
  }
  points.forEach((point, k) => mark(chart, chart.at(...point), c.shownLabels[k], points.length > 80 ? 2.5 : 5.5));
  if (frame) {
    mark(chart, chart.at(...at[frame]), c.labels[frame], 5.5);
    chart.dot(chart.at(...at[frame]), 12, { fill: "none", stroke: INK, "stroke-width": 1.5 });
  }
  chart.caption.textContent =
    "The green arrow is the direction of the weight vector, toward the positive side. The ring is " +
    "the sample in hand, and the grey line the one before its correction." +
    (points.length < c.count ? ` ${points.length} of ${c.count} samples are drawn.` : "");
}

function drawScores(figure, c, frame) {
  const [ours, theirs] = c.sides.map((side) => side.scores[frame]);
  const chart = new Chart(figure, {
    x: [-1, ours.length], y: extent([...ours, ...theirs]), bare: true, yName: "score", height: 260,
    xName: "samples, the positive ones first", legend: [...classNames(c), [`○ ${c.sides[1].name}`, "#9a6f00"]],
  });
  theirs.forEach((score, k) => chart.dot(chart.at(k, score), 4.5, { fill: "none", stroke: SECOND }));
  ours.forEach((score, k) => mark(chart, chart.at(k, score), c.shownLabels[k], 2.5));
  chart.caption.textContent = "Learning is done when every blue point is above 0, and every red one below." +
    (ours.length < c.count ? ` ${ours.length} of ${c.count} samples are drawn.` : "");
}

function drawWeights(figure, c, frame) {
  const count = c.names.length;
  const chart = new Chart(figure, {
    x: [-0.6, count - 0.4], y: (c.range ??= extent(c.sides.flatMap((side) => side.weights.flat()))),
    xName: "weight, from the bias at 0", whole: true, height: 260, legend: sideNames(c),
  });
  c.sides.forEach((side, s) =>
    side.weights[frame].forEach((w, j) => chart.bar(j - 0.4 + 0.4 * s, j + 0.4 * s, w, s ? SECOND : INK)));
  chart.caption.textContent = count < c.width ? `The first ${count} of ${c.width} weights.`
    : count <= 12 ? c.names.map((name, j) => `${j}: ${name}`).join(", ") : "";
}

// The old weights, the new ones and the sample lie in one plane, whatever the number of inputs.
function drawAngle(figure, c, frame) {
  const side = c.sides[0].corrected[frame] || !c.sides[1].corrected[frame] ? c.sides[0] : c.sides[1];
  const sheet = new Sheet(figure, 190), origin = [sheet.width / 2, 170], reach = Math.min(135, sheet.width / 2 - 20);
  const [lengthBefore, before, lengthAfter, after] = side.turn[frame], label = c.labels[frame];
  const tip = (degrees, r) => [origin[0] + r * Math.cos((degrees * Math.PI) / 180), origin[1] - r * Math.sin((degrees * Math.PI) / 180)];
  const degrees = (angle) => (angle === null ? "none, as w = 0" : `${angle.toFixed(1)}°`);
  if (frame) {
    const right = Array.from({ length: 19 }, (_, k) => tip((label > 0 ? 0 : 90) + 5 * k, reach));
    sheet.path([origin, ...right], "none", 0, { fill: GREEN, "fill-opacity": 0.1 });
    sheet.legend([[`before: ${degrees(before)}`, GREY], [`after: ${degrees(after)}`, GREEN]]);
  }
  sheet.path([tip(180, reach), origin, tip(90, reach)], FAINT, 1);
  sheet.text(...tip(90, reach + 3), "90°");
  sheet.arrow(origin, tip(0, reach), !frame ? FAINT : label > 0 ? POSITIVE : NEGATIVE);
  sheet.text(origin[0] + reach, origin[1] + 16, frame ? `sample ${c.samples[frame]}` : "", "end");
  const scale = reach / Math.max(lengthBefore, lengthAfter);
  if (frame && before !== null) sheet.arrow(origin, tip(before, lengthBefore * scale), GREY);
  if (frame && after !== null) sheet.arrow(origin, tip(after, lengthAfter * scale), GREEN, 2.5);
  sheet.caption.textContent = !frame ? "Step forward to see a correction turn the weight vector."
    : `${side.name}: the weights against the sample, bias included. A ` +
      (label > 0 ? "positive sample needs less than 90°." : "negative sample needs more than 90°.");
}

function drawMistakes(figure, c) {
  const wide = c.passesABar, first = c.firstPass - 0.5, bars = Math.max(1, ...c.sides.map((s) => s.mistakes.length));
  const chart = new Chart(figure, {
    x: [first, first + bars * wide], y: extent(c.sides.flatMap((side) => side.mistakes)),
    xName: "pass", yName: "corrections", whole: true, height: 200, legend: sideNames(c),
  });
  c.sides.forEach((side, s) => side.mistakes.forEach((count, k) =>
    chart.bar(first + wide * (k + 0.1 + 0.4 * s), first + wide * (k + 0.5 + 0.4 * s), count, s ? SECOND : INK)));
  chart.caption.textContent = wide > 1 ? `Each bar is the mean of ${wide} passes.` : "";
}

function drawProof(figures, c, frame) {
  const { margin, growth, ruleMargin, rate, along, length } = c.proof, made = c.sides[0].made, last = Math.max(1, made.at(-1));
  const floor = (k) => along[0] + k * rate * margin;
  const ceiling = (k) => Math.hypot(length[0], rate * growth * Math.sqrt(k));
  const grid = Array.from({ length: 81 }, (_, k) => last * (k / 80) ** 2);
  const panels = [
    [figures.along, along, floor, "Each correction adds at least rate × γ."],
    [figures.length, length, ceiling, `Each correction adds at most (rate × R)²${ruleMargin ? ` + 2 × rate × ${short(ruleMargin)}` : ""} to the square.`],
    [figures.cosine, along.map((a, k) => (length[k] ? a / length[k] : null)), (k) => floor(k) / ceiling(k),
      "β is the angle between w and w*. The ratio of the two limits rises, and must stop by 1."],
  ];
  for (const [figure, values, limit, caption] of panels) {
    const limits = grid.map((k) => [k, limit(k)]).filter(([, value]) => Number.isFinite(value));
    const cosine = figure === figures.cosine;
    const chart = new Chart(figure, {
      x: [0, last * 1.03], y: extent([...values, ...limits.map(([, value]) => value), cosine ? 1 : 0]),
      xName: "corrections", whole: true, legend: [[`━ ${c.sides[0].name}`, INK], ["╍ the proof's limit", GREEN]],
    });
    if (cosine) chart.curve([[0, 1], [last * 1.03, 1]], ALERT, 1.5);
    chart.curve(made.map((k, index) => [k, values[index]]), INK, 2);
    chart.curve(limits, GREEN, 2.5, DASHED);
    chart.dot(chart.at(made[frame], values[frame]), 4.5, { fill: POSITIVE });
    chart.caption.textContent = caption;
  }
}

function drawWave(figure, c) {
  const { clocks, signals, frame, core } = c.wave, left = 116, row = 28;
  const longest = Math.max(...signals.flatMap((signal) => signal.values.map((value) => String(value).length)));
  const sheet = new Sheet(figure, row * (signals.length + 2), left + clocks.length * Math.max(44, 7 * longest + 12));
  const step = Math.min(150, (sheet.width - left - 2) / clocks.length), x = (k) => left + k * step;
  clocks.forEach((clock, k) => {
    const skipped = k && clock > clocks[k - 1] + 1;
    sheet.path([[x(k), 4], [x(k), sheet.height - 6]], skipped ? ALERT : "#eef1f4", 1, skipped ? DASHED : {});
    sheet.text(x(k + 0.5), 14, String(clock));
  });
  [{ name: "clk" }, ...signals].forEach(({ name, values }, line) => {
    const high = row * line + 24, low = high + 18, middle = high + 9;
    sheet.text(left - 8, low - 4, name, "end", { fill: INK });
    if (!values) {
      sheet.path(clocks.flatMap((_, k) => [[x(k), low], [x(k), high], [x(k + 0.5), high], [x(k + 0.5), low], [x(k + 1), low]]), GREY);
    } else if (typeof values[0] === "number") {
      sheet.path(values.flatMap((bit, k) => [[x(k), bit ? high : low], [x(k + 1), bit ? high : low]]), POSITIVE, 2);
    } else {
      values.forEach((value, k) => {
        if (value === values[k - 1]) return;
        const next = values.findIndex((other, index) => index > k && other !== value);
        const [a, b] = [x(k), x(next < 0 ? values.length : next)];
        const outline = [[a, middle], [a + 4, high], [b - 4, high], [b, middle], [b - 4, low], [a + 4, low], [a, middle]];
        sheet.path(outline, INK, 1, { fill: "#f4f6f8" });
        sheet.text((a + b) / 2, low - 5, value, "middle", { fill: INK });
      });
    }
  });
  sheet.caption.textContent =
    `Pass ${c.passes[frame]}, sample ${c.samples[frame]}, on the built-in ${core} core, simulated again in MyHDL. ` +
    "Buses are in real units. Afterwards the weights are read back, which holds off new samples." + (clocks.at(-1) - clocks[0] >= clocks.length ? " A red line marks clocks left out." : "");
}
