// A pair's routes, drawn as `paths --plot` draws them: the ends are two posts, and each route is a
// rung of its own between them, with its nodes evenly spaced. So no two routes share a line.

import { GREY, GUESSED, INK, OBSERVED } from "colours";
import { FONT, LINE_HEIGHT } from "picture";
import { button, counted, element, exact, shown } from "tables";

const MARGIN = { left: 26, right: 58, top: 30 };
const DOT = 7;
// Browsers refuse a much wider canvas.
const WIDEST = 12_000;

/** Each link of a route: its ends, whether it is `observed`, and any `weight`. */
export function linksOf(network, { nodes }) {
  return nodes.slice(1).map((head, step) => {
    const tail = nodes[step];
    return {
      tail,
      head,
      observed: network.links(tail, head),
      weight: network.weightOf(tail, head),
    };
  });
}

const kindOf = (link) => (link.observed ? "observed" : "guessed");
const markOf = (link) => `${kindOf(link)}${link.weight >= 0 ? ` (${exact(link.weight)})` : ""}`;

/** As `paths --routes` writes them. */
export function routeTable(network, routes) {
  const rows = routes.flatMap((route, number) =>
    linksOf(network, route).map((link, step) => [
      number + 1,
      route.support,
      step + 1,
      network.labels[link.tail],
      network.labels[link.head],
      kindOf(link),
      ...(network.weights ? [link.weight] : []),
    ]),
  );
  const columns = ["route", "support", "step", "from_node", "to_node", "link"];
  return { columns: [...columns, ...(network.weights ? ["weight"] : [])], rows };
}

function summaryOf(network, route, links) {
  const guessed = links.filter((link) => !link.observed).length;
  const length = links.reduce((sum, link) => sum + network.lengthOf(link.weight), 0);
  return [
    counted(links.length, "hop"),
    guessed ? `${guessed} guessed` : "all observed",
    !guessed && network.meaning !== "hops" && `total ${network.lengthName} ${exact(length)}`,
    shown(route.support) && `support ${shown(route.support)}`,
  ].filter(Boolean);
}

/** The routes in words. Each has a button that calls `onPick` with its place in the list. */
export function routeList(network, routes, onPick) {
  const items = routes.map((route, number) => {
    const links = linksOf(network, route);
    const steps = links.flatMap((link) => [
      " ",
      element("small", { className: kindOf(link) }, markOf(link)),
      ` ${network.labels[link.head]}`,
    ]);
    const pick = button(`Route ${number + 1}`, () => onPick(number));
    pick.title = "Show it alone on the map";
    const summary = summaryOf(network, route, links).join(", ");
    return element(
      "li",
      {},
      pick,
      element("span", { className: "note" }, ` ${summary}`),
      element("div", {}, network.labels[route.nodes[0]], ...steps),
    );
  });
  return element("ol", { className: "routes scroll", ariaLabel: "Routes" }, ...items);
}

/** A text in at most `most` lines of a width, broken after a space or a mark where it can be. */
function wrapped(pen, text, width, most) {
  const letters = [...text].slice(0, 200);
  if (pen.measureText(text).width <= width) return [text];
  const ending = most > 1 ? "" : "…";
  do letters.pop();
  while (letters.length && pen.measureText(letters.join("") + ending).width > width);
  const start = letters.join("");
  if (ending) return [start + ending];
  const line = start.match(/^.{3,}[ _/.-]/)?.[0] ?? start;
  return [line.trim(), ...wrapped(pen, text.slice(line.length), width, most - 1)];
}

export class RouteChart {
  /** The nodes between the ends, each with its `route` and its `spot` on the canvas. */
  stops = [];

  constructor(canvas, network) {
    Object.assign(this, { canvas, network, pen: canvas.getContext("2d") });
  }

  nodeAt(x, y) {
    const isNear = ({ spot }) => Math.hypot(spot[0] - x, spot[1] - y) < 2.5 * DOT;
    return this.stops.find(isNear)?.node ?? -1;
  }

  paint({ routes, ends, marks }) {
    const { pen, network } = this;
    const { width, height, lane } = this.#resize(routes);
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const colours = new Map(marks.map(({ node, colour }) => [node, colour]).reverse());
    this.stops = [];
    routes.forEach((route, number) => {
      const y = MARGIN.top + lane * (number + 0.7);
      const step = (right - left) / (route.nodes.length - 1);
      linksOf(network, route).forEach((link, at) => {
        const { colour, dashes } = link.observed ? OBSERVED : GUESSED;
        this.#line([left + at * step, y], [left + (at + 1) * step, y], colour, 2.5, dashes);
        this.#write(exact(link.weight), left + (at + 0.5) * step, y + 11, "center", step);
      });
      route.nodes.slice(1, -1).forEach((node, at) => {
        const spot = [left + (at + 1) * step, y];
        this.stops.push({ node, route: number, spot });
        pen.beginPath();
        pen.arc(...spot, DOT, 0, 2 * Math.PI);
        pen.fillStyle = colours.get(node) ?? GREY;
        pen.fill();
        this.#write(network.labels[node], spot[0], y - DOT - 8, "center", step - 6, 2);
      });
      this.#write(`${number + 1}`, left - 10, y, "right");
      this.#write(shown(route.support), right + 10, y, "left");
    });
    for (const x of [left, right]) this.#line([x, MARGIN.top], [x, height - 4], INK, 6);
    if (shown(routes[0].support)) this.#write("support", right + 8, MARGIN.top + 8, "left");
    pen.font = `bold ${FONT}`;
    const room = (right - left) / 2 - 6;
    this.#write(network.labels[ends[0]], left - 3, MARGIN.top - 10, "left", room, 2);
    this.#write(network.labels[ends[1]], right + 3, MARGIN.top - 10, "right", room, 2);
  }

  // As wide as its frame, or wider if the names need it: the frame then scrolls.
  #resize(routes) {
    const { canvas, pen, network } = this;
    pen.font = FONT;
    const needs = routes.map(({ nodes }) => {
      const widths = nodes.slice(1, -1).map((node) => pen.measureText(network.labels[node]).width);
      return Math.min(Math.max(28, ...widths) + 8, 96) * (nodes.length - 1);
    });
    const room = canvas.parentElement.clientWidth;
    const width = Math.min(Math.max(room, Math.max(...needs) + MARGIN.left + MARGIN.right), WIDEST);
    const lane = room < 600 ? 54 : 70;
    const height = MARGIN.top + lane * (routes.length + 0.1);
    const ratio = Math.min(devicePixelRatio, 2);
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    pen.scale(ratio, ratio);
    Object.assign(pen, { font: FONT, textBaseline: "middle" });
    return { width, height, lane };
  }

  #line(from, to, colour, width, dashes = []) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }

  // The last line stands at `y`.
  #write(text, x, y, textAlign, width = Infinity, most = 1) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: INK, textAlign });
    for (const [row, line] of wrapped(pen, text, width, most).reverse().entries()) {
      pen.fillText(line, x, y - row * (LINE_HEIGHT - 1));
    }
  }
}
