// What stands out on the map for a node, a pair or a stored result. Each answer has `text`, a
// `table`, `marks` on nodes (the first are named first), `lines` between places, and a `legend`.

import { ACCENT, along, BLUE, GREY, INK } from "colours";
import { counted, shown } from "tables";

const NEAREST = 20;
const MOST_LINES = 3000;
const GUESSED = { colour: "#b0179b", dashes: [6, 4] };
const GEODESIC = { colour: INK, dashes: [1.5, 3.5], width: 1.8 };

function linesOf(network, links, style) {
  return links.slice(0, MOST_LINES).map(([tail, head]) => ({
    from: network.place(tail),
    to: network.place(network.incoming(head)),
    width: links.length > 100 ? 0.6 : 1.6,
    ...style,
  }));
}

const endsOf = (nodes) => nodes.map((node) => ({ node, colour: INK, size: 6.5 }));

/** Pairs of a name and a value: all that is known of a node. */
export function factsOf(network, node) {
  const sides = network.directed ? [" out", " in"] : [""];
  const facts = sides.flatMap((side, at) => {
    const point = node + at * network.count;
    const place = `${network.r[point].toFixed(2)}, ${network.theta[point].toFixed(4)}`;
    return [
      [`degree${side}`, network.degrees[point]],
      [`r, θ${side}`, network.isPlaced(point) ? place : "not on the map"],
      [`uncertainty of θ${side}`, network.uncertainty?.[point]],
    ];
  });
  if (network.component?.[node] > 0) facts.push(["component", network.component[node]]);
  for (const { name, values } of network.columns) facts.push([name, values[node]]);
  return facts.map(([name, value]) => [name, shown(value)]).filter(([, value]) => value !== "");
}

export function aboutNode(network, node) {
  const leaving = [...network.successors(node)].map((other) => [node, other]);
  const arriving = network.directed ? [...network.predecessors(node)].map((x) => [x, node]) : [];
  const otherEnd = ([tail, head]) => (tail === node ? head : tail);
  const byDegree = (a, b) => network.degree(otherEnd(b)) - network.degree(otherEnd(a));
  const links = [...leaving.sort(byDegree), ...arriving.sort(byDegree)].sort(byDegree);
  const rows = links.map((link) => [
    network.labels[otherEnd(link)],
    network.degree(otherEnd(link)),
    network.distance(...link),
    ...(network.directed ? [link[0] === node ? "out" : "in"] : []),
  ]);
  const columns = ["node", "degree", "distance", ...(network.directed ? ["link"] : [])];
  const size = links.length > 100 ? 2.2 : 4;
  const cut = Math.max(leaving.length, arriving.length) > MOST_LINES;
  return {
    text: `${counted(links.length, "link")}${cut ? "; those to the best linked are drawn" : ""}.`,
    table: { columns, rows, nodes: links.map(otherEnd) },
    marks: [
      ...endsOf([node]),
      ...links.slice(0, MOST_LINES).map(([tail, head]) => ({
        point: tail === node ? network.incoming(head) : tail,
        colour: tail === node ? ACCENT : BLUE,
        size,
      })),
    ],
    lines: [
      ...linesOf(network, leaving, { colour: ACCENT }),
      ...linesOf(network, arriving, { colour: BLUE }),
    ],
    legend: network.directed
      ? [
          { colour: ACCENT, dashes: [], text: "outgoing link" },
          { colour: BLUE, dashes: [], text: "incoming link" },
        ]
      : [{ colour: ACCENT, dashes: [], text: `link of ${network.labels[node]}` }],
  };
}

export function aboutPair(network, source, target) {
  const [length, nearness] = [network.distance(source, target), network.nearness(source, target)];
  const { count, shares, links, hops } = network.shortestPaths(source, target);
  const isInner = (node) => node !== source && node !== target;
  const nearest = [...nearness.keys()]
    .filter((node) => isInner(node) && !Number.isNaN(nearness[node]))
    .sort((a, b) => nearness[a] - nearness[b])
    .slice(0, NEAREST);
  const onPaths = [...shares.keys()].filter(isInner).sort((a, b) => shares.get(b) - shares.get(a));
  const nodes = [...new Set([...nearest, ...onPaths])];
  const rows = nodes.map((node) => [
    network.labels[node],
    nearness[node],
    shares.get(node) ?? 0,
    shares.has(node) ? hops[node] : null,
    network.degree(node),
  ]);
  const apart = Number.isNaN(length)
    ? "The map does not relate these two, so they have no geodesic."
    : `Hyperbolic distance ${length.toFixed(2)}.`;
  const joined = count
    ? `${counted(count, "observed shortest path")} of ${counted(hops[target], "hop")}.`
    : "No observed path joins them.";
  const columns = ["node", "distance_to_geodesic", "share_of_paths", "hop", "degree"];
  return {
    text: `${apart} ${joined}`,
    table: { columns, rows, nodes },
    marks: [
      ...endsOf([source, target]),
      ...onPaths.map((node) => ({ node, colour: ACCENT, size: 3.5 + 3 * shares.get(node) })),
      ...nearest.filter((x) => !shares.has(x)).map((node) => ({ node, colour: BLUE, size: 4 })),
    ],
    lines: [
      ...linesOf(network, links, { colour: ACCENT }),
      ...linesOf(network, Number.isNaN(length) ? [] : [[source, target]], GEODESIC),
    ],
    legend: [
      { ...GEODESIC, text: "geodesic" },
      { colour: ACCENT, dashes: [], text: "observed shortest path" },
      { colour: BLUE, text: "near the geodesic" },
    ],
  };
}

export function aboutFinding(network, finding) {
  const { text, table, ends, shades, given, links, geodesic, shade, unseen } = finding;
  const isObserved = ([tail, head]) => network.successors(tail).includes(head);
  const [observed, guessed] = [links.filter(isObserved), links.filter((x) => !isObserved(x))];
  const related = ends.length && !Number.isNaN(network.distance(...ends));
  const straight = linesOf(network, related ? [ends] : [], GEODESIC);
  if (geodesic) straight.push({ from: geodesic[0], to: geodesic[1], ...GEODESIC });
  const scale = (shades ? [1, 0.5, 0] : []).map((share) => ({
    colour: along(network.ramp, share),
    text: `${shade} ${share}`,
  }));
  const marks = table.nodes.map((node, row) => ({
    node,
    colour: shades ? along(network.ramp, shades[row] ?? 0) : ACCENT,
    size: 4 + 3 * (shades?.[row] ?? 0),
  }));
  return {
    text,
    table,
    marks: [
      ...endsOf(ends),
      ...marks,
      ...given.map((node) => ({ node, colour: BLUE, size: 4 })),
      ...links.flat().map((node) => ({ node, colour: GREY, size: 3.5 })),
    ],
    lines: [
      ...linesOf(network, observed, { colour: ACCENT }),
      ...linesOf(network, guessed, GUESSED),
      ...straight,
    ],
    legend: [
      straight.length && { ...GEODESIC, text: "geodesic" },
      observed.length && { colour: ACCENT, dashes: [], text: "observed link" },
      guessed.length && { ...GUESSED, text: unseen },
      given.length && { colour: BLUE, text: "given" },
      ...(shades ? scale : [{ colour: ACCENT, text: shade }]),
    ].filter(Boolean),
  };
}
