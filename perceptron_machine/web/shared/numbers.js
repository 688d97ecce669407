// Writes numbers as text, with a true minus sign.

/**
 * Return a number with just the digits that it came with. Python has rounded it already, and
 * rounding it again could change the last digit.
 * @param {number | string | null} value Null stands for what is not a number.
 */
export function figures(value) {
  return String(value ?? "?").replaceAll("-", "−");
}

/**
 * Return a number rounded to so many digits. A whole number of everyday size stays whole.
 * @param {number} value
 */
export function short(value, digits = 4) {
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return figures(value);
  const rounded = Number(value.toPrecision(digits));
  const isExtreme = Math.abs(rounded) >= 1e9 || Math.abs(rounded) < 1e-4;
  return figures(isExtreme ? rounded.toExponential() : rounded);
}

/**
 * Return a vector as "(1, −2, 0.5)", or as "(1, −2, …)" if it has more entries than are given.
 * @param {number[]} values
 * @param {number} length How many entries it has in all.
 */
export function vector(values, length = values.length) {
  return `(${values.map(figures).join(", ")}${length > values.length ? ", …" : ""})`;
}

/**
 * Return a count with its noun, as in "1 correction" and "1,200 corrections".
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
