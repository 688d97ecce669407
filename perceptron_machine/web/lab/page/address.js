// The state as the part of the address after #, and back. Anything may have been pasted there.

/** @typedef {import("lab/state.js").State} State */

export const END = Infinity;
const INK = /^[0-9a-f]{100}$/;

/** @param {State} state */
export function toAddress(state) {
  const { data, at } = state;
  const entries = [
    ["dots", data.dots.map(({ x, label }) => [...x, label].join(",")).join(";")],
    ...data.names.map((name) => ["input", name]),
    ...data.classes.map((name) => ["class", name]),
    ...Object.entries({
      ...state.options,
      units: state.units && "on",
      proof: state.proof && "on",
      axes: data.names.length > 2 && state.axes.join(","),
      by: state.by !== "sample" && state.by,
      at: at === END ? "end" : String(at),
      tick: state.tick !== null && String(state.tick),
      tour: state.stop && String(state.stop),
      tab: state.tab !== "dots" && state.tab,
      pictures: state.pictures !== "letters" && state.pictures,
      trained: !state.trained && "no",
      ink: state.ink,
    }).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    ...state.lessons.map(({ ink, target }) => ["lesson", `${target},${ink}`]),
  ];
  return `#${new URLSearchParams(entries)}`.replaceAll("%2C", ",").replaceAll("%3B", ";");
}

/**
 * @param {string} address
 * @param {import("lab/types.js").Setup} setup
 * @returns {State | null} Null if it holds no dots that can be read.
 */
export function fromAddress(address, { fields, mostDots }) {
  const given = new URLSearchParams(address.slice(1));
  const [names, classes] = [given.getAll("input"), given.getAll("class")];
  const listed = (given.get("dots") ?? "").split(";").filter(Boolean);
  const rows = listed.map((row) => row.split(",").map((text) => (text.trim() ? Number(text) : NaN)));
  const isDot = (/** @type {number[]} */ row) =>
    row.length === names.length + 1 && row.every(Number.isFinite) && Math.abs(row[names.length]) === 1;
  if (!names.length || classes.length !== 2 || rows.length > mostDots || !rows.every(isDot)) return null;

  const count = (/** @type {string | null} */ text) => (/^\d{1,9}$/.test(text ?? "") ? Number(text) : null);
  const [across, up] = (given.get("axes") ?? "").split(",").map(count);
  const lessons = given.getAll("lesson").map((text) => text.split(","));
  return {
    data: { dots: rows.map((row) => ({ x: row.slice(0, -1), label: row[names.length] })), names, classes },
    options: Object.fromEntries(fields.flatMap(({ name }) => given.getAll(name).map((text) => [name, text]))),
    units: given.has("units"),
    proof: given.has("proof"),
    axes: [across ?? -1, up ?? -1].every((j) => j in names) && across !== up ? [across ?? 0, up ?? 1] : [0, 1],
    by: ["correction", "clock"].find((by) => by === given.get("by")) ?? "sample",
    at: count(given.get("at")) ?? END,
    tick: count(given.get("tick")),
    stop: count(given.get("tour")) ?? 0,
    tab: given.get("tab") === "mark1" ? "mark1" : "dots",
    pictures: given.get("pictures") ?? "letters",
    trained: !given.has("trained"),
    ink: given.get("ink")?.match(INK)?.[0] ?? "",
    lessons: lessons.flatMap(([target, ink]) => (INK.test(ink) ? [{ ink, target: count(target) ?? 0 }] : [])),
  };
}
