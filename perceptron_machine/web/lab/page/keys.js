// The arrow keys.

/**
 * How far each leads to the right, and up.
 * @type {Record<string, import("shared/svg.js").Point>}
 */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Where an arrow key leads, among so many things in rows.
 * @type {(index: number, key: string, perRow: number, count: number) => number}
 */
export function moved(index, key, perRow, count) {
  const [right, up] = ARROWS[key];
  return (index + right - up * perRow + count) % count;
}
