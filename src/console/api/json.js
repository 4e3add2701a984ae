// JSON that keeps 64-bit integers exact.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** @param {string} token */
function quoteIfLarge(token) {
  const isLarge = /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token));
  return isLarge ? `"${token}"` : token;
}

/**
 * An integer that a number would round comes back as a string of its digits.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text) {
  return JSON.parse(text.replace(STRING_OR_NUMBER, quoteIfLarge));
}

/**
 * As JSON.stringify, but a BigInt is written as an integer.
 * @param {unknown} value
 * @returns {string}
 */
export function writeJson(value) {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(writeJson).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${JSON.stringify(key)}:${writeJson(member)}`);
  return `{${members.join(",")}}`;
}
