// format.js - numbers as the terminal writes them, in any browser's locale.

/** @param {number} value */
function threeDigits(value) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

/** @param {number} value */
function seconds(value) {
  if (value >= 7200) return `${threeDigits(value / 3600)} h`;
  if (value < 5e-9) return "0 s";
  if (value >= 0.0995) return `${threeDigits(value)} s`;
  if (value >= 0.0009995) return `${threeDigits(value * 1e3)} ms`;
  return `${threeDigits(value * 1e6)} \u00b5s`;
}

/** @param {number} value */
function bytes(value) {
  if (value < 999.5) return `${Math.round(value)} B`;
  const power = Math.min(Math.floor(Math.log10(value / 0.9995) / 3), 5);
  return `${threeDigits(value / 1000 ** power)} ${" kMGTP"[power]}B`;
}

/** @param {number} value */
function share(value) {
  const percent = 100 * value;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  if (percent >= 99.05 && percent < 100) {
    return `${Math.min(percent, 99.9).toFixed(1)}%`;
  }
  return `${percent.toFixed(percent > 0 && percent < 9.95 ? 1 : 0)}%`;
}

/** @param {Measure} value @param {string | null} unit @returns {string} */
export function quantity(value, unit) {
  if (value === null || !Number.isFinite(value)) return "\u2013";
  switch (unit) {
    case "s": return seconds(value);
    case "ns": return seconds(value / 1e9);
    case "uJ": return `${threeDigits(value / 1e6)} J`;
    case "bytes": return bytes(value);
    case "share": return share(value);
    case "index": return String(value);
    case "count": return Math.round(value).toLocaleString("en-US");
    default: return Number.isInteger(value)
      ? quantity(value, "count") : value.toPrecision(3);
  }
}

/** The first rank of a list such as "4-7,9". @param {string} ranks */
export function firstRank(ranks) {
  return ranks ? parseInt(ranks, 10) : null;
}
