// Numbers as text, with a true minus sign.

/**
 * A number to so many digits; a whole one in full. A string is exact already, and keeps its digits.
 * @param {number | string | null} value Null stands for what is not a number.
 */
export function short(value, digits = 4) {
  if (value === null) return "?";
  if (typeof value === "string") return value.replaceAll("-", "−");
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return short(String(value));
  const rounded = Number(value.toPrecision(digits));
  const extreme = Math.abs(rounded) >= 1e9 || Math.abs(rounded) < 1e-4;
  return short(extreme ? rounded.toExponential() : String(rounded));
}

/**
 * "(1, −2, 0.5)"
 * @param {(number | string | null)[]} values
 */
export function vector(values, digits = 4) {
  return `(${values.map((value) => short(value, digits)).join(", ")})`;
}

/**
 * "−1 − 4·x1 + 5·x2 = 0"
 * @param {(number | string | null)[]} weights Bias first.
 * @param {string[]} names The inputs' names.
 */
export function equation(weights, names, digits = 4) {
  const [bias, ...rest] = weights.map((weight) => short(weight, digits));
  const terms = rest.map((weight, j) =>
    weight.startsWith("−") ? ` − ${weight.slice(1)}·${names[j]}` : ` + ${weight}·${names[j]}`,
  );
  return `${bias}${terms.join("")} = 0`;
}

/**
 * "1 pass", "1,200 passes"
 * @param {number} count
 * @param {string} one
 */
export function plural(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * A long name loses its middle, since names that are alike mostly differ at one end.
 * @param {string} name
 * @param {number} most
 */
export function shorten(name, most) {
  const letters = [...name];
  if (letters.length <= most) return name;
  const tail = Math.floor((most - 1) / 2);
  return [...letters.slice(0, most - 1 - tail), "…", ...letters.slice(-tail)].join("");
}
