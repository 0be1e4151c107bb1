// The controls: what is chosen, and what the panel says about it.

import { aboutFinding, aboutNode, aboutPair, alongRoute, factsOf, outlineOf } from "answers";
import { colouring, faded, INK } from "colours";
import { legendItems, snapshot } from "legend";
import { Network, unpack } from "network";
import { Picture } from "picture";
import { RouteChart, routeList, routeTable } from "routes";
import { Index, SearchBox } from "search";
import { Steering } from "steering";
import { button, csvButton, element, save, tableOf } from "tables";

const part = (id) => document.getElementById(id);

export const network = new Network(await unpack(part("data").textContent));
export const picture = new Picture(part("map"), network, () => hover(-1));
export const chart = new RouteChart(part("routes"), network);
const steering = new Steering(picture, click, hover);
const degrees = network.labels.map((_, node) => network.degree(node));
const columns = [...network.columns, { name: "degree", values: degrees, numeric: true }];
const index = new Index(network);
const boxes = { first: searchBox("first"), second: searchBox("second") };
// `route` is the place in the list of the route that is alone on the map, or -1.
const chosen = { first: -1, second: -1, finding: null, route: -1 };
let prefersRoutes = network.findings.some((finding) => finding.routes);
let answer = null;
let legend = [];

function factList(node) {
  const rows = factsOf(network, node).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  return element("dl", {}, ...rows);
}

function hover(point, spot) {
  const tip = part("tip");
  tip.hidden = point < 0;
  picture.canvas.style.cursor = point < 0 ? "grab" : "pointer";
  if (point < 0) return;
  const node = network.nodeAt(point);
  tip.replaceChildren(element("strong", {}, network.labels[node]), factList(node));
  const inside = (at, size, room) => Math.max(at + 14 + size > room ? at - 14 - size : at + 14, 0);
  tip.style.left = `${inside(spot[0], tip.offsetWidth, picture.width)}px`;
  tip.style.top = `${inside(spot[1], tip.offsetHeight, picture.height)}px`;
}

function click(point, event) {
  const node = point < 0 ? -1 : network.nodeAt(point);
  if (node < 0) return;
  if (event.shiftKey && chosen.first >= 0) choose(chosen.first, node);
  else if (node === chosen.first || node === chosen.second) centreOn(point);
  else choose(node);
}

function centreOn(point) {
  showView(false);
  const others = answer.ends ? picture.answer.marks.map(({ node }) => network.pointsOf(node)) : [];
  steering.centreOn(point, others.flat());
}

function storedFor(first, second) {
  const from = (source, target) =>
    network.findings.find(({ ends, routes }) => routes && ends[0] === source && ends[1] === target);
  return from(first, second) ?? (network.directed ? null : from(second, first)) ?? null;
}

function choose(first, second = -1, finding = storedFor(first, second)) {
  Object.assign(chosen, { first, second: second === first ? -1 : second, finding, route: -1 });
  for (const [end, box] of Object.entries(boxes)) box.set(network.labels[chosen[end]] ?? "");
  part("finding").value = network.findings.indexOf(finding);
  const nodes = [chosen.first, chosen.second].filter((node) => node >= 0);
  if (finding) answer = aboutFinding(network, finding, first);
  else if (nodes.length === 2) answer = aboutPair(network, first, second);
  else answer = nodes.length ? aboutNode(network, nodes[0]) : null;
  say("");
  part("answer").replaceChildren(...(answer ? panel(nodes) : []));
  redraw();
}

function say(notice) {
  part("title").textContent = answer?.title ?? "";
  part("status").textContent = `${notice} ${answer?.text ?? ""}`.trim();
}

function visit(node) {
  choose(node);
  for (const point of network.pointsOf(node).slice(0, 1)) steering.reveal(point);
  part("answer").focus({ preventScroll: true });
}

function panel(nodes) {
  const { first, second, finding } = chosen;
  const actions = nodes.flatMap((node) =>
    network.pointsOf(node).map((point) => {
      const side = network.directed ? (point === node ? " (out)" : " (in)") : "";
      return button(`Centre on ${network.labels[node]}${side}`, () => centreOn(point));
    }),
  );
  const stored = storedFor(first, second);
  const flip = () => {
    choose(first, second, finding === stored ? null : stored);
    part("answer").focus({ preventScroll: true });
  };
  if (stored) actions.push(button(finding === stored ? "Observed paths" : "Probabilities", flip));
  actions.push(button("Clear", () => choose(-1)));
  const { title, table, routes } = answer;
  const name = finding?.routes ? `${title} probabilities` : title;
  const parts = [element("div", { className: "row" }, ...actions)];
  if (nodes.length === 1 && !finding) parts.push(factList(nodes[0]));
  if (routes?.length) {
    const saving = csvButton("Save routes", routeTable(network, routes), `${title} routes`);
    parts[0].append(saving);
    parts.push(routeList(network, routes, pickRoute));
  }
  return [...parts, ...tableOf(table, name, visit)];
}

function pickRoute(number) {
  chosen.route = number === chosen.route && !showsRoutes() ? -1 : number;
  showView(false);
  steering.reset();
  picture.canvas.scrollIntoView({ block: "nearest" });
}

function showView(routes) {
  if (answer?.routes?.length) prefersRoutes = routes;
  redraw();
}

const showsRoutes = () => prefersRoutes && answer?.routes?.length > 0;

function mapLegend(byColumn) {
  const sides = [
    { colour: INK, text: "outgoing point" },
    { colour: INK, text: "incoming point", square: true },
  ];
  const fade = (entry) => ({ ...entry, colour: entry.colour && faded(entry.colour) });
  const behind = answer ? byColumn.map(fade) : byColumn;
  return [...(network.directed ? sides : []), ...(picture.answer?.legend ?? []), ...behind];
}

function redraw() {
  const routes = showsRoutes();
  document.body.classList.toggle("shows-routes", routes);
  part("views").hidden = !answer?.routes?.length;
  part("as-routes").ariaPressed = routes;
  part("as-map").ariaPressed = !routes;
  for (const [number, each] of document.querySelectorAll(".routes button").entries()) {
    each.ariaPressed = !routes && number === chosen.route;
  }
  const found = colouring(network, columns[part("colour").value]);
  picture.answer = chosen.route < 0 ? answer : alongRoute(network, answer, chosen.route);
  picture.setColours(found.colours);
  picture.refresh();
  if (routes) chart.paint(answer);
  legend = routes ? answer.routeLegend : mapLegend(found.legend);
  part("legend").replaceChildren(...legendItems(legend));
}

function searchBox(end) {
  const take = (node) => {
    const { first, second } = { ...chosen, [end]: node };
    choose(first, second);
    for (const point of node < 0 ? [] : network.pointsOf(node).slice(0, 1)) steering.reveal(point);
  };
  return new SearchBox(part(end), part(`${end}-matches`), index, take, say);
}

function showFinding(number) {
  const finding = network.findings[number] ?? null;
  choose(finding?.ends[0] ?? -1, finding?.ends[1] ?? -1, finding);
}

function wireControls() {
  const settings = { model: "value", sides: "value", showsLinks: "checked", showsNames: "checked" };
  for (const [name, property] of Object.entries(settings)) {
    picture[name] = part(name)[property];
    part(name).addEventListener("change", () => {
      picture[name] = part(name)[property];
      picture.refresh();
    });
  }
  part("colour").prepend(...columns.map(({ name }, at) => new Option(name, at)));
  part("colour").value = network.colour;
  part("colour").addEventListener("change", redraw);
  part("finding").append(...network.findings.map(({ title }, at) => new Option(title, at)));
  part("finding").addEventListener("change", (event) => showFinding(event.target.value));
  part("finding").parentElement.hidden = !network.findings.length;
  part("sides").parentElement.hidden = !network.directed;
  part("closer").addEventListener("click", () => steering.zoomBy(1.6));
  part("farther").addEventListener("click", () => steering.zoomBy(1 / 1.6));
  part("reset").addEventListener("click", () => steering.reset());
  part("as-routes").addEventListener("click", () => showView(true));
  part("as-map").addEventListener("click", () => showView(false));
  part("meaning").parentElement.hidden = !network.weights;
  for (const meaning of ["lengths", "strengths"]) {
    part("meaning").append(new Option(`${network.weightName}, as ${meaning}`, meaning));
  }
  part("meaning").value = network.meaning;
  part("meaning").addEventListener("change", (event) => {
    network.meaning = event.target.value;
    choose(chosen.first, chosen.second, chosen.finding);
  });
  part("save").addEventListener("click", async () => {
    picture.paint();
    const [view, { canvas }] = showsRoutes() ? ["routes", chart] : ["map", picture];
    save(await snapshot(canvas, legend), `${answer?.title ?? ""} ${view}`, "png");
  });
  document.addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || event.isComposing || event.target.matches("select");
    if (event.key === "Escape" && !isTaken) choose(-1);
    if (event.key !== "/" || event.target.type === "search") return;
    event.preventDefault();
    part("first").select();
  });
}

function wireChart() {
  const under = (event) => chart.nodeAt(event.offsetX, event.offsetY);
  chart.canvas.addEventListener("click", (event) => under(event) >= 0 && visit(under(event)));
  chart.canvas.addEventListener("pointerleave", () => hover(-1));
  chart.canvas.addEventListener("pointermove", (event) => {
    chart.canvas.style.cursor = under(event) < 0 ? "" : "pointer";
    hover(under(event), [event.pageX, event.pageY]);
  });
}

function resize() {
  picture.resize();
  if (showsRoutes()) chart.paint(answer);
}

part("outline").textContent = outlineOf(network);
wireChart();
wireControls();
showFinding(0);
resize();
new ResizeObserver(resize).observe(picture.canvas);
document.body.ariaBusy = false;
