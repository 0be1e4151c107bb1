// Colours for nodes, by a column of classes or of numbers, with what a legend needs.

import { counted, exact, grouped } from "tables";

export const INK = "#1d2329";
export const GREY = "#b4bbc4";
export const ACCENT = "#d55e00";
export const BLUE = "#0072b2";
export const OBSERVED = { colour: ACCENT, dashes: [] };
export const GUESSED = { colour: "#b0179b", dashes: [6, 4] };
const OTHERS = "#7c8794";
const NO_VALUE = "#d3d7dc";

/** One of the page's `ramp` of colours, for a share from 0 to 1. */
export function along(ramp, share) {
  return ramp[Math.round(Math.min(Math.max(share, 0), 1) * (ramp.length - 1))];
}

/** The colour of the map behind an answer. */
export function faded(colour) {
  const part = (at) => Math.round(Number.parseInt(colour.slice(at, at + 2), 16) * 0.25 + 184);
  return `#${[1, 3, 5].map((at) => part(at).toString(16)).join("")}`;
}

function byClass(sizes, order, palette) {
  const names = [...sizes.keys()].sort(order);
  const chosen = new Map(names.slice(0, palette.length).map((name, at) => [name, palette[at]]));
  const legend = [...chosen].map(([name, colour]) => ({
    colour,
    text: `${exact(name)} (${grouped(sizes.get(name))})`,
  }));
  const rest = names.slice(palette.length);
  const size = grouped(rest.reduce((sum, name) => sum + sizes.get(name), 0));
  const text = `${counted(rest.length, "other")} (${size})`;
  if (rest.length) legend.push({ colour: OTHERS, text });
  return { colourOf: (value) => chosen.get(value) ?? OTHERS, legend };
}

function byNumber(values, ramp) {
  const known = Float64Array.from(values).sort();
  const [low, high] = [known[0], known.at(-1)];
  // A few huge values, as among degrees, would leave all the others one colour.
  const skewed = low >= 0 && known[known.length >> 1] - low < (high - low) / 20;
  const unit = known.find((value) => value > 0);
  const scaled = (value) => (skewed ? Math.log(Math.max(value, unit / 2)) : value);
  const [from, span] = [scaled(low), scaled(high) - scaled(low)];
  const shareOf = (value) => (span ? (scaled(value) - from) / span : 0);
  const colourOf = (value) => along(ramp, shareOf(value));
  // The legend shows values that occur, with enough digits to tell them apart.
  const marks = [0, 0.25, 0.5, 0.75, 1].map((share) => known.find((x) => shareOf(x) >= share));
  const digits = 3 + Math.min(Math.floor(Math.log10(Math.max(high, -low) / (high - low) + 1)), 12);
  const legend = [...new Set(span ? marks : [low])].map((value) => ({
    colour: colourOf(value),
    text: exact(Number.isInteger(value) ? value : Number(value.toPrecision(digits))),
  }));
  return { colourOf, legend };
}

/** Text names classes, and so do whole numbers if the palette has a colour for each. */
export function colouring({ labels, palette, ramp }, column) {
  if (!column) return { colours: labels.map(() => BLUE), legend: [] };
  const { name, values, numeric } = column;
  const [known, sizes] = [values.filter((value) => value !== null), new Map()];
  for (const value of known) sizes.set(value, (sizes.get(value) ?? 0) + 1);
  const order = numeric ? (a, b) => a - b : (a, b) => sizes.get(b) - sizes.get(a);
  const classes = !numeric || (sizes.size <= palette.length && known.every(Number.isInteger));
  const { colourOf, legend } = classes ? byClass(sizes, order, palette) : byNumber(known, ramp);
  const empty = values.length - known.length;
  if (empty) legend.push({ colour: NO_VALUE, text: `no value (${grouped(empty)})` });
  return {
    colours: values.map((value) => (value === null ? NO_VALUE : colourOf(value))),
    legend: [{ text: name }, ...legend],
  };
}
