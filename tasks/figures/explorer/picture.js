// The canvas: where each point lies on it, and how a frame is painted.

import { faded, GREY, INK } from "colours";
import { arc, distance, prepared, project, Standpoint } from "geometry";

export const FONT = "12px system-ui, sans-serif";
export const LINE_HEIGHT = 14;
const LONGEST_NAME = 28;
const MOST_NAMES = 150;
// The canvas draws this many nodes as smooth shapes. The rest are set pixel by pixel, much faster.
const SMOOTH_NODES = { moving: 150, still: 3000 };
const WHITE = 0xffffffff;
const HOME = new Standpoint();
const LINKS_WHILE_MOVING = 120;

const shortened = (text) =>
  text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text;

function pixelOf(colour) {
  const bytes = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...bytes, 255).buffer)[0];
}

export class Picture {
  standpoint = new Standpoint();
  model = "fanned";
  zoom = 1;
  pan = [0, 0];
  sides = "both";
  showsLinks = true;
  showsNames = true;
  answer = null;
  /** The names of the last frame, each with its box. */
  names = [];
  #moving = false;
  #pending = 0;
  #resting = 0;

  /** `onChange()` is called whenever points may have moved. */
  constructor(canvas, network, onChange) {
    Object.assign(this, { canvas, network, onChange, reach: network.rim });
    this.context = canvas.getContext("2d", { alpha: false });
    // In the order of `ranked`, so that a frame reads memory from one end to the other.
    const { ranked, degrees } = network;
    const inOrder = (values) => Float64Array.from(ranked, (point) => values[point]);
    this.points = prepared(inOrder(network.r), inOrder(network.theta));
    [this.xs, this.ys] = [new Float64Array(ranked.length), new Float64Array(ranked.length)];
    const least = Math.min(Math.max(45 / ranked.length ** 0.4, 0.6), 4);
    const most = Math.max(degrees[ranked[0]] ?? 1, 30);
    this.sizes = Float32Array.from(ranked, (point) => least + 6 * Math.sqrt(degrees[point] / most));
  }

  resize() {
    [this.width, this.height] = [this.canvas.clientWidth || 1, this.canvas.clientHeight || 1];
    this.ratio = Math.min(devicePixelRatio, 2);
    this.canvas.width = Math.ceil(this.width * this.ratio);
    this.canvas.height = Math.ceil(this.height * this.ratio);
    this.image = this.context.createImageData(this.canvas.width, this.canvas.height);
    this.paint();
  }

  /** Give each node a colour. The map fades behind an answer. */
  setColours(colours) {
    const used = [...new Set(colours)];
    const tints = new Map(used.map((x) => [x, this.answer ? faded(x) : x]));
    const pixels = new Map(used.map((x) => [x, pixelOf(tints.get(x))]));
    const { network } = this;
    this.colours = colours.map((colour) => tints.get(colour));
    this.pixels = Uint32Array.from(network.ranked, (x) => pixels.get(colours[network.nodeAt(x)]));
  }

  /** Pixels for each unit of the model. */
  get scale() {
    const fitted = 0.48 * Math.min(this.width, this.height) * this.zoom;
    return this.model === "poincare" ? fitted : fitted / this.reach;
  }

  get middle() {
    return [this.width / 2 + this.pan[0], this.height / 2 + this.pan[1]];
  }

  /** A round of translations turns the plane. Fanned out, the rim stays where it was instead. */
  facing(standpoint = this.standpoint) {
    const { centre } = standpoint;
    return this.model === "fanned" ? new Standpoint(centre, centre.theta) : standpoint;
  }

  /** The spots of the canvas for some seen places. */
  onScreen(places, standpoint = this.facing()) {
    const [xs, ys] = [0, 1].map((axis) => Float64Array.from(places, (place) => place[axis]));
    project(this.model, standpoint, xs, ys);
    const [[left, top], scale] = [this.middle, this.scale];
    return places.map((_, at) => [left + xs[at] * scale, top - ys[at] * scale]);
  }

  spotOf(point) {
    return this.onScreen([this.standpoint.see(this.network.place(point))])[0];
  }

  /** The point under a spot of the canvas, or -1. Those of the answer come first. */
  pointAt(x, y, slack) {
    let [best, least] = [-1, slack];
    const offer = (point, dx, dy, size) => {
      const gap = Math.sqrt(dx * dx + dy * dy) - size;
      if (gap < least) [best, least] = [point, gap];
    };
    for (const { point, spot, size } of this.#marks()) offer(point, spot[0] - x, spot[1] - y, size);
    if (best >= 0) return best;
    this.network.ranked.forEach((point, at) => {
      offer(point, this.xs[at] - x, this.ys[at] - y, this.#sizeAt(at));
    });
    return best;
  }

  /** Paint before the next frame; while the view is `moving`, with less detail until it rests. */
  refresh(moving = false) {
    this.onChange();
    this.#pending ||= requestAnimationFrame(() => {
      this.#pending = 0;
      this.paint(this.#moving);
    });
    this.#moving = moving;
    clearTimeout(this.#resting);
    if (moving) this.#resting = setTimeout(() => this.refresh(), 150);
  }

  paint(moving = false) {
    const { context, ratio } = this;
    const visible = this.#project();
    const smooth = SMOOTH_NODES[moving ? "moving" : "still"];
    this.#setPixels(visible.subarray(smooth));
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#drawRim();
    if (this.showsLinks && !this.answer && this.sides === "both") this.#drawLinks(moving);
    for (const at of visible.slice(0, smooth).reverse()) {
      const point = this.network.ranked[at];
      const colour = this.colours[this.network.nodeAt(point)];
      this.#drawNode(point, [this.xs[at], this.ys[at]], this.#sizeAt(at), colour);
    }
    const [marks, lines] = [this.#marks(), this.answer?.lines ?? []];
    const most = moving ? LINKS_WHILE_MOVING : Infinity;
    const steps = lines.length > 300 ? 20 : 64;
    for (const line of lines.slice(0, most)) this.#drawLine(line, steps);
    for (const mark of marks.slice(0, most).reverse()) {
      this.#drawNode(mark.point, mark.spot, mark.size, mark.colour);
    }
    this.#drawNames(marks, visible);
  }

  #sizeAt(at) {
    return this.sizes[at] * this.swell;
  }

  #isShown(point) {
    return this.sides === "both" || (this.sides === "out") === point < this.network.count;
  }

  // Fills `xs` and `ys` with spots on the canvas, and lists those in sight.
  #project() {
    const { xs, ys, width, height, scale } = this;
    const [left, top] = this.middle;
    this.swell =
      Math.min(this.zoom ** 0.35, 2.5) * Math.min(Math.min(width, height) / 700, 1) ** 0.5;
    this.standpoint.seeAll(this.points, xs, ys);
    project(this.model, this.facing(), xs, ys);
    this.visible ??= new Int32Array(xs.length);
    const { visible } = this;
    const all = this.sides === "both";
    let count = 0;
    for (let at = 0; at < xs.length; at++) {
      const x = all || this.#isShown(this.network.ranked[at]) ? left + xs[at] * scale : Infinity;
      const y = top - ys[at] * scale;
      xs[at] = x;
      ys[at] = y;
      if (x >= 0 && x < width && y >= 0 && y < height) visible[count++] = at;
    }
    return visible.subarray(0, count);
  }

  #setPixels(listed) {
    const { image, ratio, xs, ys, sizes, pixels } = this;
    const { width, height } = image;
    const buffer = new Uint32Array(image.data.buffer).fill(WHITE);
    const swell = this.swell * ratio;
    for (let place = listed.length - 1; place >= 0; place--) {
      const at = listed[place];
      const side = Math.max((sizes[at] * swell * 1.8 + 0.5) | 0, 1);
      const left = Math.max((xs[at] * ratio - side / 2 + 0.5) | 0, 0);
      const top = Math.max((ys[at] * ratio - side / 2 + 0.5) | 0, 0);
      const right = Math.min(left + side, width);
      const bottom = Math.min(top + side, height);
      for (let y = top; y < bottom; y++) {
        for (let x = left; x < right; x++) buffer[y * width + x] = pixels[at];
      }
    }
    this.context.putImageData(image, 0, 0);
  }

  #drawRim() {
    const { context } = this;
    const rim = this.scale * (this.model === "poincare" ? 1 : 1.02 * this.reach);
    context.beginPath();
    context.arc(...this.middle, rim, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: GREY, lineWidth: 1 });
    context.stroke();
  }

  #drawLinks(moving) {
    const { network, context } = this;
    context.globalAlpha = Math.min(Math.max(9 / Math.sqrt(network.drawn.length), 0.2), 0.6);
    for (const link of network.drawn.slice(0, moving ? LINKS_WHILE_MOVING : Infinity)) {
      const [tail, head] = [network.tails[link], network.incoming(network.heads[link])];
      const outer = network.nodeAt(network.r[tail] > network.r[head] ? tail : head);
      const [from, to] = [network.place(tail), network.place(head)];
      this.#drawLine({ from, to, colour: this.colours[outer], width: 0.5 }, moving ? 12 : 24);
    }
    context.globalAlpha = 1;
  }

  #curve(from, to, steps) {
    const { standpoint, model } = this;
    const ends = [standpoint.see(from), standpoint.see(to)];
    if (model !== "fanned") return this.onScreen(arc(...ends, distance(from, to), steps));
    // Fanned out, a geodesic may sweep round the whole disk. So its ends are joined where they are.
    // Flatter curves keep clear of the middle, where they would seem to reach the centred node.
    const flatter = 1 + standpoint.centre.r;
    const [[left, top], scale] = [this.middle, this.scale * flatter];
    const [a, b] = this.onScreen(ends).map(([x, y]) => ({
      r: Math.hypot(x - left, y - top) / scale,
      theta: Math.atan2(top - y, x - left),
    }));
    const spots = this.onScreen(arc(HOME.see(a), HOME.see(b), distance(a, b), steps), HOME);
    return spots.map(([x, y]) => [left + (x - left) * flatter, top + (y - top) * flatter]);
  }

  #drawLine({ from, to, colour, width, dashes = [] }, steps) {
    const { context } = this;
    if (Number.isNaN(from.r + to.r)) return;
    context.beginPath();
    for (const [x, y] of this.#curve(from, to, steps)) context.lineTo(x, y);
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.setLineDash(dashes);
    context.stroke();
    context.setLineDash([]);
  }

  #drawNode(point, [x, y], size, colour) {
    const { context } = this;
    context.beginPath();
    if (point < this.network.count) context.arc(x, y, size, 0, 2 * Math.PI);
    else context.rect(x - 0.9 * size, y - 0.9 * size, 1.8 * size, 1.8 * size);
    context.fillStyle = colour;
    context.fill();
    if (size < 3) return;
    Object.assign(context, { strokeStyle: "white", lineWidth: 0.7 });
    context.stroke();
  }

  // The answer's marks, one for each point. A point's first mark stands.
  #marks() {
    const marks = new Map();
    for (const mark of this.answer?.marks ?? []) {
      for (const point of "point" in mark ? [mark.point] : this.network.pointsOf(mark.node)) {
        if (marks.has(point) || !this.network.isPlaced(point)) continue;
        marks.set(point, { ...mark, point, spot: this.spotOf(point) });
      }
    }
    return [...marks.values()];
  }

  #drawNames(marks, visible) {
    const { context, network, width, height } = this;
    const wanted = this.answer
      ? marks.slice(0, 3 * MOST_NAMES)
      : Array.from(visible.subarray(0, 3 * MOST_NAMES), (at) => ({
          point: network.ranked[at],
          spot: [this.xs[at], this.ys[at]],
          size: this.#sizeAt(at),
        }));
    // Names keep their distance, or they would bury the map; those of an answer may stand close.
    const air = this.answer || visible.length < MOST_NAMES ? 2 : 14;
    const isFree = (box) =>
      box.x >= 0 &&
      box.y >= 0 &&
      box.x + box.width <= width &&
      box.y + box.height <= height &&
      this.names.every(
        (other) =>
          box.x > other.x + other.width + air ||
          other.x > box.x + box.width + air ||
          Math.abs(box.y - other.y) > LINE_HEIGHT + air,
      );
    this.names = [];
    Object.assign(context, { font: FONT, textBaseline: "middle", lineJoin: "round" });
    Object.assign(context, { strokeStyle: "#ffffffe0", lineWidth: 3, fillStyle: INK });
    for (const { point, spot, size } of this.showsNames ? wanted : []) {
      const text = shortened(network.labels[network.nodeAt(point)]);
      const wide = context.measureText(text).width;
      const box = [
        [size + 2, -LINE_HEIGHT / 2],
        [-size - 2 - wide, -LINE_HEIGHT / 2],
        [-wide / 2, -size - LINE_HEIGHT],
        [-wide / 2, size + 1],
      ]
        .map(([dx, dy]) => ({ x: spot[0] + dx, y: spot[1] + dy, width: wide, height: LINE_HEIGHT }))
        .find(isFree);
      if (!box) continue;
      context.strokeText(text, box.x, box.y + LINE_HEIGHT / 2);
      context.fillText(text, box.x, box.y + LINE_HEIGHT / 2);
      if (this.names.push({ ...box, text }) >= MOST_NAMES) break;
    }
  }
}
