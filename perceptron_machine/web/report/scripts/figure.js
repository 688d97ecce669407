// Shows a picture on its card, with its key, its tooltips, and the buttons that save it.
import { ARROWS, download, element, find, setAttributes } from "shared/elements.js";
import { START, add, drawing, fill, group, text } from "shared/svg.js";

/** @import { Picture } from "shared/chart.js" */

const REACH = 30; // pixels from the pointer to a tooltip's place
const [EDGE, LINE, LETTER] = [14, 19, 7]; // pixels of a saved drawing's margin, a line and a letter
export const POINT_AT = "Point at a sample to read it."; // which a saved drawing leaves out
const MOST_NAME_BYTES = 200;

/**
 * Draw a picture to fit the card of this name, and show it there.
 * @param {HTMLElement} article
 * @param {string} name
 * @param {(width: number) => Picture} draw
 * @param {string[]} about The class and the step, which a saved copy has to name.
 */
export function showFigure(article, name, draw, about = []) {
  const card = find(`[data-figure=${name}]`, article);
  const host = find(".drawing", card);
  const picture = draw(host.clientWidth);
  host.replaceChildren(picture.svg, picture.key);
  if (picture.tips.length) addTips(host, picture);
  find("figcaption", card).textContent = picture.caption;
  const subject = [article.dataset.title ?? "", ...about.filter(Boolean)];
  for (const button of card.querySelectorAll("button")) {
    button.onclick = async () => {
      const source = asSvgFile(picture, [find(".title", card).textContent ?? "", ...subject]);
      const file = button.value === "svg" ? new Blob([source], { type: "image/svg+xml" }) : await asPng(source);
      if (file) download(`${fileName([...subject, name])}.${button.value}`, file);
    };
  }
}

/**
 * Call `redraw` when the page's width changes, as pictures are made to measure. A phone's height
 * changes as it scrolls, which needs no new pictures.
 * @param {() => void} redraw
 */
export function onResize(redraw) {
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width !== document.body.clientWidth) requestAnimationFrame(redraw);
    width = document.body.clientWidth;
  }).observe(document.body);
}

/**
 * Show the tooltip that the pointer is nearest to. A tap and the arrow keys show tooltips too.
 * @type {(host: HTMLElement, picture: Picture) => void}
 */
function addTips(host, { svg, tips }) {
  const tip = host.appendChild(element("div", { class: "tip", role: "status" }));
  let index = -1;

  /** @param {number} wanted An index into `tips`, or −1 for none. */
  function show(wanted) {
    index = wanted;
    const { at: [x, y], words } = tips[index] ?? { at: [0, 0], words: "" };
    tip.textContent = words;
    const left = Math.min(x - tip.offsetWidth / 2, host.clientWidth - tip.offsetWidth);
    const above = y - 16 - tip.offsetHeight;
    Object.assign(tip.style, { left: `${Math.max(0, left)}px`, top: `${above < 0 ? y + 16 : above}px` });
  }

  svg.onpointermove = svg.onpointerdown = ({ clientX, clientY }) => {
    const { left, top } = svg.getBoundingClientRect();
    const gaps = tips.map(({ at }) => Math.hypot(left + at[0] - clientX, top + at[1] - clientY));
    show(gaps.indexOf(Math.min(REACH, ...gaps.filter(Number.isFinite))));
  };
  svg.onpointerleave = ({ pointerType }) => pointerType === "touch" || show(-1);
  svg.tabIndex = 0;
  svg.onblur = () => show(-1);
  svg.onkeydown = (event) => {
    if (event.key === "Escape") show(-1);
    if (!ARROWS[event.key]?.[0] || event.altKey) return;
    event.preventDefault();
    show(Math.max(0, Math.min(tips.length - 1, index + ARROWS[event.key][0])));
  };
}

/**
 * Return a file's name, made of the letters and digits of some words. If it is too long, it loses
 * its start, since the end tells the drawings apart.
 * @param {string[]} words
 */
function fileName(words) {
  const letters = [...words.join(" ").replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-/, "").toLowerCase()];
  while (new Blob(letters).size > MOST_NAME_BYTES) letters.shift();
  return letters.join("");
}

/**
 * Return the text of an SVG file that has the picture, under these headings and above its key and caption.
 * @type {(picture: Picture, headings: string[]) => string}
 */
function asSvgFile({ svg, key, caption }, headings) {
  // The sheet stands in the page for a moment, so that its texts can be measured.
  const sheet = document.body.appendChild(drawing(1, 1));
  add(sheet, "title", {}, headings.join(". "));
  add(sheet, "rect", { width: "100%", height: "100%", ...fill("paper") });
  const lengths = headings.map((words, k) => {
    const paint = k ? { "font-size": 13 } : { ...fill("ink"), "font-size": 16, "font-weight": 600 };
    return text(sheet, [EDGE, EDGE + 12 + k * LINE], words, { ...START, ...paint }).getComputedTextLength();
  });
  const top = EDGE + headings.length * LINE;
  group(sheet, [EDGE, top]).append(svg.cloneNode(true));
  const { width: across, height: down } = svg.viewBox.baseVal;
  let [x, y] = [0, top + down + 6];
  for (const entry of key.children) {
    const copy = add(sheet, "g");
    copy.append(entry.children[0].cloneNode(true));
    const length = 28 + text(copy, [28, 11], entry.textContent ?? "", START).getComputedTextLength();
    if (x && x + length > across) [x, y] = [0, y + LINE];
    copy.setAttribute("transform", `translate(${EDGE + x},${y})`);
    x += length + EDGE;
  }
  let line = /** @type {?SVGTextElement} */ (null);
  for (const word of caption.replace(POINT_AT, "").match(/\S+/g) ?? []) {
    if (line && line.getComputedTextLength() + LETTER * (word.length + 1) < across) line.append(` ${word}`);
    else line = text(sheet, [EDGE, (y += LINE) + 11], word, START);
  }
  const [width, height] = [Math.ceil(Math.max(across, ...lengths)) + 2 * EDGE, y + LINE + EDGE];
  const { fontFamily } = getComputedStyle(sheet);
  setAttributes(sheet, { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": fontFamily });
  sheet.removeAttribute("aria-hidden");

  // The file has no stylesheet, so each colour's name gives way to its value in the present theme.
  for (const name of /** @type {const} */ (["fill", "stroke"])) {
    for (const node of sheet.querySelectorAll(`[${name}^=var]`)) node.setAttribute(name, getComputedStyle(node)[name]);
  }
  sheet.remove();
  return new XMLSerializer().serializeToString(sheet);
}

/**
 * Return the text of an SVG file as a PNG of twice its size.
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
