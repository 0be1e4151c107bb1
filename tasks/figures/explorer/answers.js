// What stands out on the map for a node, a pair or a stored result. Each answer has a `title`,
// `text`, a `table`, `marks` on nodes (the first are named first), `lines` between places, and a
// `legend`. A pair's also has its `ends`, its `routes` and their `routeLegend`.

import { ACCENT, along, BLUE, GREY, GUESSED, INK, OBSERVED } from "colours";
import { shortestPaths } from "paths";
import { linksOf } from "routes";
import { counted, exact, grouped, shown } from "tables";

const NEAREST = 20;
const MOST_LINES = 3000;
const GEODESIC = { colour: INK, dashes: [1.5, 3.5], width: 1.8 };

function linesOf(network, links, style) {
  return links.slice(0, MOST_LINES).map(([tail, head]) => ({
    from: network.place(tail),
    to: network.place(network.incoming(head)),
    width: links.length > 100 ? 0.6 : 1.6,
    ...style,
  }));
}

const cutNote = (links) =>
  links.length > MOST_LINES
    ? ` The map draws ${grouped(MOST_LINES)} of the ${counted(links.length, "link")}.`
    : "";

const titleOf = (network, ends) => ends.map((node) => network.labels[node]).join(" to ");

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
      [`uncertainty of θ${side}`, shown(network.uncertainty?.[point])],
    ];
  });
  if (network.component?.[node] > 0) facts.push(["component", network.component[node]]);
  for (const { name, values } of network.columns) facts.push([name, values[node]]);
  return facts.map(([name, value]) => [name, exact(value)]).filter(([, value]) => value !== "");
}

/** The size of the network, and what the map leaves out. */
export function outlineOf(network) {
  const { count, tails, drawn, labels, component } = network;
  const some = drawn.length < tails.length ? `, of which ${grouped(drawn.length)} are drawn` : "";
  const unplaced = labels.filter((_, node) => !network.pointsOf(node).length).length;
  const apart = component?.filter((number) => number > 0).length;
  return [
    `${counted(count, "node")} and ${counted(tails.length, "link")}${some}.`,
    unplaced && `Not on the map: ${grouped(unplaced)} of the nodes.`,
    apart && `The angles of ${grouped(apart)} nodes outside the largest component are arbitrary.`,
  ]
    .filter(Boolean)
    .join(" ");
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
    ...(network.weights ? [network.weightOf(...link)] : []),
    network.distance(...link),
    ...(network.directed ? [link[0] === node ? "out" : "in"] : []),
  ]);
  const columns = ["node", "degree", ...(network.weights ? [network.weightName] : [])];
  columns.push("map_distance", ...(network.directed ? ["link"] : []));
  const size = links.length > 100 ? 2.2 : 4;
  const cut = Math.max(leaving.length, arriving.length) > MOST_LINES;
  return {
    title: `Links of ${network.labels[node]}`,
    text: `${counted(links.length, "link")}${cut ? "; those to the best linked are drawn" : ""}.`,
    table: { columns, rows, nodes: links.map(otherEnd), given: network.weights && 2 },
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
  const { count, shares, links, routes, far } = shortestPaths(network, source, target);
  const inHops = network.meaning === "hops";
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
    shares.has(node) ? far[node] : null,
    network.degree(node),
  ]);
  const apart = Number.isNaN(length)
    ? "The map does not relate these two, so they have no geodesic."
    : `Hyperbolic distance ${length.toFixed(2)}.`;
  const long = inHops
    ? `of ${counted(far[target], "hop")}`
    : `by ${network.lengthName}, with a total of ${exact(far[target])}`;
  const some = routes.length < count ? `, of which ${routes.length} are listed` : "";
  const joined = count
    ? `${counted(count, "observed shortest path")} ${long}${some}.`
    : "No observed path joins them.";
  const place = inHops ? "hop" : `${network.lengthName} so far`;
  const columns = ["node", "distance_to_geodesic", "share_of_paths", place, "degree"];
  return {
    title: titleOf(network, [source, target]),
    text: `${apart} ${joined}${cutNote(links)}`,
    ends: [source, target],
    routes,
    routeLegend: [{ ...OBSERVED, text: "observed link" }],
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
      { colour: BLUE, text: `the ${nearest.length} nearest the geodesic` },
    ],
  };
}

/** The links along a result's one route, or else those from its given nodes to any of its nodes. */
function linksIn(network, { table: { nodes }, ends, routes, given }) {
  if (routes) return [];
  if (ends.length) return nodes.slice(1).map((head, step) => [nodes[step], head]);
  const [isGiven, listed] = [new Set(given), new Set(nodes)];
  const isWanted = (tail, head) => (isGiven.has(head) ? tail < head : listed.has(head));
  return given.flatMap((tail) =>
    [...network.successors(tail)]
      .filter((head) => isWanted(tail, head))
      .map((head) => [tail, head]),
  );
}

/** A stored result. An undirected pair's may be read from its other end, the node `first`. */
export function aboutFinding(network, finding, first) {
  const { text, table, given, geodesic, shade } = finding;
  const links = linksIn(network, finding);
  const shaded = table.columns.indexOf(shade);
  const shades = shaded < 0 ? null : table.rows.map((row) => row[shaded]);
  const inOrder = (nodes) => (nodes[0] === first ? nodes : nodes.toReversed());
  const ends = inOrder(finding.ends);
  const routes = finding.routes?.map((route) => ({ ...route, nodes: inOrder(route.nodes) }));
  const isObserved = (link) => network.links(...link);
  const [observed, guessed] = [links.filter(isObserved), links.filter((x) => !isObserved(x))];
  const related = ends.length && !Number.isNaN(network.distance(...ends));
  const straight = linesOf(network, related ? [ends] : [], GEODESIC);
  const [from, to] = (geodesic ?? []).map(([r, theta]) => ({ r, theta }));
  if (geodesic) straight.push({ from, to, ...GEODESIC });
  const scale = [1, 0.75, 0.5, 0.25, 0].map((share) => ({
    colour: along(network.ramp, share),
    text: `${share}`,
  }));
  const key = shades ? [{ text: shade }, ...scale] : [{ colour: ACCENT, text: shade }];
  const marks = table.nodes.map((node, row) => ({
    node,
    colour: shades ? along(network.ramp, shades[row] ?? 0) : ACCENT,
    size: 4 + 3 * (shades?.[row] ?? 0),
  }));
  const unlisted = routes?.some(({ nodes }) =>
    nodes.slice(1, -1).some((node) => !table.nodes.includes(node)),
  );
  return {
    title: routes ? titleOf(network, ends) : finding.title,
    text: text + cutNote(observed) + (routes?.length === 0 ? " No route was found." : ""),
    table,
    ends,
    routes,
    routeLegend: [
      { ...OBSERVED, text: "observed link" },
      { ...GUESSED, text: "guessed link" },
      ...key,
      ...(unlisted ? [{ colour: GREY, text: "not in the table" }] : []),
    ],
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
      guessed.length && { ...GUESSED, text: "link not in the topology" },
      given.length && { colour: BLUE, text: "given" },
      ...key,
    ].filter(Boolean),
  };
}

/** A pair's answer with one route alone on the map, where several would run along the same rays. */
export function alongRoute(network, answer, number) {
  const route = answer.routes[number];
  const nodes = new Set(route.nodes);
  const unplaced = route.nodes.filter((node) => !network.pointsOf(node).length).length;
  const gaps = unplaced ? `, without ${counted(unplaced, "node")} that the map lacks` : "";
  const marks = answer.marks.filter(({ node }) => nodes.has(node));
  return {
    ...answer,
    marks: [...marks, ...route.nodes.map((node) => ({ node, colour: GREY, size: 4 }))],
    lines: linksOf(network, route).flatMap(({ tail, head, observed }) =>
      linesOf(network, [[tail, head]], observed ? OBSERVED : GUESSED),
    ),
    legend: [{ text: `route ${number + 1}${gaps}` }, ...answer.routeLegend],
  };
}
