// The controls: what is chosen, and what the panel says about it.

import { aboutFinding, aboutNode, aboutPair, factsOf } from "answers";
import { colouring, INK } from "colours";
import { Network, unpack } from "network";
import { drawKey, Picture } from "picture";
import { Steering } from "steering";
import { button, element, save, tableOf } from "tables";

const MOST_MATCHES = 8;
const part = (id) => document.getElementById(id);

export const network = new Network(await unpack(part("data").textContent));
export const picture = new Picture(part("map"), network);
const steering = new Steering(picture, click, hover);
const degrees = network.labels.map((_, node) => network.degree(node));
const columns = [...network.columns, { name: "degree", values: degrees, numeric: true }];
const chosen = { first: -1, second: -1, finding: null };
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
  else if (node === chosen.first || node === chosen.second) steering.flyTo(network.place(point));
  else choose(node);
}

function storedFor(first, second) {
  const isThisPair = ({ ends, answersPair }) =>
    answersPair && ends[0] === first && ends[1] === second;
  return network.findings.find(isThisPair) ?? null;
}

function choose(first, second = -1, finding = storedFor(first, second)) {
  Object.assign(chosen, { first, second: second === first ? -1 : second, finding });
  for (const end of ["first", "second"]) part(end).value = network.labels[chosen[end]] ?? "";
  part("finding").value = network.findings.indexOf(finding);
  explain();
  recolour();
}

function visit(node) {
  choose(node);
  for (const point of network.pointsOf(node).slice(0, 1)) steering.reveal(point);
  part("answer").focus({ preventScroll: true });
}

function explain() {
  const { first, second, finding } = chosen;
  const nodes = [first, second].filter((node) => node >= 0);
  if (finding) picture.answer = aboutFinding(network, finding);
  else if (nodes.length === 2) picture.answer = aboutPair(network, first, second);
  else picture.answer = nodes.length ? aboutNode(network, nodes[0]) : null;
  part("answer").replaceChildren();
  part("status").textContent = picture.answer?.text ?? "";
  if (!picture.answer) return;
  const centring = nodes.flatMap((node) =>
    network.pointsOf(node).map((point) => {
      const side = network.directed ? (point === node ? " (out)" : " (in)") : "";
      const fly = () => steering.flyTo(network.place(point));
      return button(`Centre on ${network.labels[node]}${side}`, fly);
    }),
  );
  const stored = storedFor(first, second);
  const other = finding ? "Observed paths" : "Probabilities";
  const flip = () => choose(first, second, finding ? null : stored);
  const actions = [...centring, ...(stored ? [button(other, flip)] : [])];
  part("answer").append(
    element(
      "div",
      { className: "row" },
      ...actions,
      button("Clear", () => choose(-1)),
    ),
    nodes.length === 1 ? factList(nodes[0]) : "",
    ...tableOf(picture.answer.table, "nodes.csv", visit),
  );
}

function recolour() {
  const found = colouring(network, columns[part("colour").value]);
  const sides = [
    { colour: INK, text: "outgoing point" },
    { colour: INK, text: "incoming point", square: true },
  ];
  legend = [...(picture.answer ?? found).legend, ...(network.directed ? sides : [])];
  const entries = legend.map((entry) => {
    const key = element("canvas", { width: 48, height: 28 });
    key.getContext("2d").scale(2, 2);
    drawKey(key.getContext("2d"), entry, 0, 7);
    return element("li", {}, key, entry.text);
  });
  part("legend").replaceChildren(...entries);
  picture.setColours(found.colours);
  picture.refresh();
}

function wireSearch(end) {
  const [input, list] = [part(end), part(`${end}-matches`)];
  let [matches, active] = [[], 0];
  const show = (found, at = 0) => {
    [matches, active] = [found, at];
    const options = matches.map((node, row) => {
      const id = `${end}-${row}`;
      const properties = { id, role: "option", ariaSelected: row === active };
      return element(
        "li",
        { ...properties, onpointerdown: () => take(node) },
        network.labels[node],
      );
    });
    list.replaceChildren(...options);
    input.ariaExpanded = matches.length > 0;
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  };
  const take = (node) => {
    show([]);
    const { first, second } = { ...chosen, [end]: node };
    choose(first, second);
    for (const point of node < 0 ? [] : network.pointsOf(node).slice(0, 1)) steering.reveal(point);
  };
  input.addEventListener("input", () => {
    if (!input.value) return take(-1);
    show(network.search(input.value, MOST_MATCHES));
    part("status").textContent = matches.length ? "" : `No node matches “${input.value}”.`;
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (!matches.length || (step === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") take(matches[active]);
    else show(matches, (active + step) % matches.length);
  });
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
  part("colour").addEventListener("change", recolour);
  part("finding").append(...network.findings.map(({ title }, at) => new Option(title, at)));
  part("finding").addEventListener("change", (event) => showFinding(event.target.value));
  part("finding").parentElement.hidden = !network.findings.length;
  part("sides").parentElement.hidden = !network.directed;
  part("closer").addEventListener("click", () => steering.zoomBy(1.6));
  part("farther").addEventListener("click", () => steering.zoomBy(1 / 1.6));
  part("reset").addEventListener("click", () => steering.reset());
  part("save").addEventListener("click", async () =>
    save(await picture.snapshot(legend), "map.png"),
  );
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose(-1);
    if (event.key !== "/" || event.target.type === "search") return;
    event.preventDefault();
    part("first").select();
  });
}

wireSearch("first");
wireSearch("second");
wireControls();
showFinding(0);
picture.resize();
new ResizeObserver(() => picture.resize()).observe(picture.canvas);
document.body.ariaBusy = false;
