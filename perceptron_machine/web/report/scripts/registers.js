// The weight registers, bit by bit, each with its exact value.
import { element } from "shared/elements.js";
import { short } from "shared/numbers.js";

/**
 * @param {HTMLElement} host
 * @param {import("report/unit.js").Unit} unit
 * @param {number} frame
 */
export function fillRegisters(host, { registers, names, scaled, width }, frame) {
  const { format, bits, fraction, before, after } = registers;
  const binary = (/** @type {string} */ word) => BigInt(`0x${word}`).toString(2).padStart(bits, "0");
  const rows = after[frame].map((word, j) => {
    const old = binary(before[frame][j]);
    const cells = [...binary(word)].map((bit, k) => {
      const looks = [bit === "1" && "one", bit !== old[k] && "flipped", k === bits - fraction && "point"];
      return element("span", { class: looks.filter(Boolean).join(" ") }, bit);
    });
    const value = element("b", {}, decimal(BigInt.asIntN(bits, BigInt(`0x${word}`)), fraction));
    const name = element("span", {}, `w${j} (${j && scaled ? "scaled " : ""}${names[j]}) = `, value);
    return element("div", { class: "register" }, name, element("span", { class: "bits" }, ...cells));
  });
  const point = fraction ? `, with the last ${fraction} after the binary point` : "";
  const some = rows.length < width ? ` These are the first ${rows.length} of ${width}.` : "";
  const note = `${format}: ${bits} bits in two’s complement${point}. Underlined bits have just changed.`;
  host.replaceChildren(...rows, element("p", { class: "quiet" }, note + some));
}

/**
 * A raw value with every digit.
 * @param {bigint} raw
 * @param {number} fraction
 */
function decimal(raw, fraction) {
  const digits = ((raw < 0 ? -raw : raw) * 5n ** BigInt(fraction)).toString().padStart(fraction + 1, "0");
  const point = digits.length - fraction;
  const size = `${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
  return short(raw < 0 ? `-${size}` : size);
}
