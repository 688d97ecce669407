// Saving a drawing as SVG or PNG, with a title and a key, so that it can stand alone.
import { download, element } from "shared/elements.js";
import { COLOUR, add, drawing, standalone, text } from "shared/svg.js";

/** @typedef {{svg: SVGSVGElement, key?: HTMLElement, title: string, about: string[]}} Contents */

const [EDGE, LINE] = [14, 19]; // pixels
const LEFT = { "text-anchor": "start" };
const MOST_BYTES = 200; // of a file's name

/**
 * @param {Contents} contents
 * @param {string} name Words for the file's name.
 * @param {string} kind
 */
export async function save(contents, name, kind) {
  const source = sheet(contents);
  const letters = [...name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-/, "").toLowerCase()];
  while (new Blob(letters).size > MOST_BYTES) letters.shift();
  const file = kind === "svg" ? new Blob([source], { type: "image/svg+xml" }) : await asPng(source);
  if (file) download(`${letters.join("")}.${kind}`, file);
}

/**
 * The text of an SVG file. It stands in the page for a moment, to be measured.
 * @param {Contents} contents
 */
function sheet({ svg, key, title, about }) {
  const page = document.body.appendChild(drawing(1, 1, [title, ...about].join(". ")));
  const { width, height } = svg.viewBox.baseVal;
  let y = EDGE + 12;
  text(page, [EDGE, y], title, { ...LEFT, fill: COLOUR.ink, "font-size": 16, "font-weight": 600 });
  for (const line of about) text(page, [EDGE, (y += LINE)], line, { ...LEFT, "font-size": 13 });
  /** @type {(node: Node, left: number, top: number) => Element} */
  const place = (node, left, top) => {
    const group = add(page, "g", { transform: `translate(${left},${top})` });
    group.append(node.cloneNode(true));
    return group;
  };
  place(svg, EDGE, y + 8);
  y += height + 14;
  let x = 0;
  for (const entry of key?.children ?? []) {
    const words = text(page, [0, 0], entry.textContent ?? "", LEFT);
    const length = 28 + words.getComputedTextLength();
    if (x && x + length > width) [x, y] = [0, y + LINE];
    text(place(entry.children[0], EDGE + x, y), [28, 11], words.textContent ?? "", LEFT);
    words.remove();
    x += length + EDGE;
  }
  const lines = [...page.querySelectorAll(":scope > text")].map((line) => line.getBoundingClientRect());
  const across = Math.ceil(Math.max(width, ...lines.map((line) => line.width))) + 2 * EDGE;
  const down = y + EDGE + (key ? LINE : 0);
  page.setAttribute("width", String(across));
  page.setAttribute("height", String(down));
  page.setAttribute("viewBox", `0 0 ${across} ${down}`);
  const source = standalone(page);
  page.remove();
  return source;
}

/**
 * @param {string} source
 * @returns {Promise<Blob | null>}
 */
async function asPng(source) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
  await image.decode();
  const canvas = element("canvas", { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}
