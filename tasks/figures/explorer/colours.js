// Colours for nodes, by a column of names or of numbers, with what a legend needs.

import { shown } from "tables";

export const INK = "#1d2329";
export const GREY = "#b4bbc4";
export const ACCENT = "#d55e00";
export const BLUE = "#0072b2";

/** One of the page's `ramp` of colours, for a share from 0 to 1. */
export function along(ramp, share) {
  return ramp[Math.round(Math.min(Math.max(share, 0), 1) * (ramp.length - 1))];
}

function byName(values, palette) {
  const sizes = new Map();
  for (const value of values) if (value !== null) sizes.set(value, (sizes.get(value) ?? 0) + 1);
  const names = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a));
  const chosen = new Map(names.slice(0, palette.length).map((name, at) => [name, palette[at]]));
  const legend = [...chosen].map(([name, colour]) => ({
    colour,
    text: `${name} (${shown(sizes.get(name))})`,
  }));
  return { colours: values.map((value) => chosen.get(value) ?? GREY), legend };
}

function byNumber(values, ramp) {
  const known = Float64Array.from(values.filter((value) => value !== null)).sort();
  const [low, high] = [known[0], known.at(-1)];
  // A few huge values, as among degrees, would leave all the others one colour.
  const skewed = low >= 0 && known[known.length >> 1] - low < (high - low) / 20;
  const unit = known.find((value) => value > 0);
  const scaled = (value) => (skewed ? Math.log(Math.max(value, unit / 2)) : value);
  const [from, span] = [scaled(low), scaled(high) - scaled(low)];
  const colourOf = (value) => along(ramp, span ? (scaled(value) - from) / span : 0);
  const inner = [0.25, 0.5, 0.75].map((share) => {
    const value = from + share * span;
    return Number((skewed ? Math.exp(value) : value).toPrecision(skewed ? 2 : 3));
  });
  const marks = new Set(span ? [low, ...inner, high] : [low]);
  return {
    colours: values.map((value) => (value === null ? GREY : colourOf(value))),
    legend: [...marks].map((value) => ({ colour: colourOf(value), text: shown(value) })),
  };
}

export function colouring(network, column) {
  if (!column) return { colours: network.labels.map(() => BLUE), legend: [] };
  const { values, numeric } = column;
  const found = numeric ? byNumber(values, network.ramp) : byName(values, network.palette);
  if (found.colours.includes(GREY)) {
    found.legend.push({ colour: GREY, text: numeric ? "no value" : "others" });
  }
  return found;
}
