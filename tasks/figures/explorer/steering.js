// Moving the view by pointer, wheel and keys.

import { between, distance, ORIGIN, Standpoint } from "geometry";

const FLIGHT_MS = 600;
const LEAST_ZOOM = 0.5;
const MOST_ZOOM = 5000;
const CLICK_PIXELS = 4;
// The share of the disk that a fitted view fills, which leaves room for names.
const FILLED = 0.88;
const ARROWS = { ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowLeft: [-1, 0], ArrowDown: [0, -1] };

export class Steering {
  #fingers = new Map();
  #drag = null;
  #flight = 0;

  /** `onClick(point, event)` and `onHover(point, spot)` get -1 where there is no point. */
  constructor(picture, onClick, onHover) {
    Object.assign(this, { picture, onClick, onHover });
    const listen = (name, act) => picture.canvas.addEventListener(name, act, { passive: false });
    listen("pointerdown", (event) => this.#press(event));
    listen("pointermove", (event) => this.#move(event));
    listen("pointerup", (event) => this.#release(event));
    listen("pointercancel", (event) => this.#release(event));
    listen("pointerleave", () => onHover(-1));
    listen("keydown", (event) => this.#key(event));
    listen("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoomBy(Math.exp(-pixels / 400), [event.offsetX, event.offsetY]);
    });
  }

  zoomBy(factor, spot = [this.picture.width / 2, this.picture.height / 2]) {
    const { picture } = this;
    const zoom = Math.min(Math.max(picture.zoom * factor, LEAST_ZOOM), MOST_ZOOM);
    const [middle, growth] = [picture.middle, zoom / picture.zoom];
    picture.zoom = zoom;
    this.#panBy(...spot.map((at, axis) => (middle[axis] - at) * (growth - 1)));
  }

  /** Bring a place to the centre along its geodesic. */
  flyTo(place, zoom = this.picture.zoom, arrival = null) {
    const { picture } = this;
    const { standpoint, pan, reach, zoom: before } = picture;
    const started = performance.now();
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : FLIGHT_MS;
    const twist =
      (arrival ?? standpoint.movedTo(place)).heading - standpoint.movedTo(place).heading;
    const step = () => {
      const time = duration ? Math.min((performance.now() - started) / duration, 1) : 1;
      const share = time * time * (3 - 2 * time);
      const { centre, heading } = standpoint.movedTo(between(standpoint.centre, place, share));
      const turn = share * Math.atan2(Math.sin(twist), Math.cos(twist));
      picture.standpoint = new Standpoint(centre, heading + turn);
      picture.pan = pan.map((pixels) => pixels * (1 - share));
      picture.zoom = before ** (1 - share) * zoom ** share;
      picture.reach = reach + share * (picture.network.rim + place.r - reach);
      picture.refresh(time < 1);
      if (time < 1) this.#flight = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.#flight);
    step();
  }

  /** Bring a point to the centre, with its neighbours and some `others` just in sight. */
  centreOn(point, others = []) {
    const place = this.picture.network.place(point);
    this.flyTo(place, this.#zoomToSee(place, point, others));
  }

  #zoomToSee(centre, point, others = []) {
    const { network, model } = this.picture;
    const across = (node) => (point < network.count ? network.incoming(node) : node);
    const farthest = [point, ...network.neighboursAt(point).map(across), ...others]
      .map((each) => distance(centre, network.place(each)))
      .reduce((most, length) => Math.max(most, length || 0), 0);
    const share =
      model === "poincare" ? Math.tanh(farthest / 2) : farthest / (network.rim + centre.r);
    return farthest ? Math.min(FILLED / share, MOST_ZOOM) : 1;
  }

  reset() {
    this.flyTo(ORIGIN, 1, new Standpoint());
  }

  /** Pan, if that is needed to bring a point into sight. */
  reveal(point) {
    const { picture } = this;
    const [x, y] = picture.spotOf(point);
    if (x > 0 && x < picture.width && y > 0 && y < picture.height) return;
    this.#panBy(picture.width / 2 - x, picture.height / 2 - y);
  }

  #panBy(dx, dy) {
    cancelAnimationFrame(this.#flight);
    this.picture.pan = [this.picture.pan[0] + dx, this.picture.pan[1] + dy];
    this.picture.refresh(true);
  }

  #press(event) {
    if (event.button !== 0) return;
    const { picture } = this;
    const spot = [event.offsetX, event.offsetY];
    picture.canvas.setPointerCapture(event.pointerId);
    this.#fingers.set(event.pointerId, spot);
    const held = event.shiftKey ? -1 : picture.pointAt(...spot, 1);
    const from = held < 0 ? null : picture.spotOf(held);
    const alone = this.#fingers.size === 1;
    this.#drag = alone ? { spot, held, from, standpoint: picture.standpoint, moved: false } : null;
  }

  #move(event) {
    const spot = [event.offsetX, event.offsetY];
    const last = this.#fingers.get(event.pointerId);
    if (!last) {
      this.onHover(this.picture.pointAt(...spot, 5), spot);
      return;
    }
    const drag = this.#drag;
    const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (drag && !drag.moved && gap(spot, drag.spot) < CLICK_PIXELS) return;
    this.#fingers.set(event.pointerId, spot);
    if (drag) drag.moved = true;
    if (drag?.held >= 0) {
      this.#carry(drag, spot);
      return;
    }
    this.#panBy(...spot.map((at, axis) => (at - last[axis]) / this.#fingers.size));
    const other = [...this.#fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other && gap(last, other) > 0) {
      const middle = spot.map((at, axis) => (at + other[axis]) / 2);
      this.zoomBy(gap(spot, other) / gap(last, other), middle);
    }
  }

  // A held node slides along its line to the centre. Far out, one pixel sideways is many units of
  // length, so that following the pointer there would throw the whole map about.
  #carry({ held, from, spot: pressed, standpoint }, spot) {
    const { picture } = this;
    const [place, middle] = [picture.network.place(held), picture.middle];
    const lengthOf = (pixels) =>
      picture.model !== "poincare"
        ? pixels / picture.scale
        : 2 * Math.atanh(Math.min(pixels / picture.scale, 1 - 1e-15));
    const [x, y] = spot.map((at, axis) => from[axis] + at - pressed[axis] - middle[axis]);
    const [lineX, lineY] = from.map((at, axis) => at - middle[axis]);
    const far = Math.hypot(lineX, lineY);
    cancelAnimationFrame(this.#flight);
    if (far < CLICK_PIXELS) {
      const length = Math.min(lengthOf(Math.hypot(x, y)), picture.network.rim);
      picture.standpoint = picture
        .facing(standpoint.movedTo(place))
        .stepped(length, Math.atan2(y, -x));
    } else {
      const pixels = (x * lineX + y * lineY) / far;
      const left =
        pixels < CLICK_PIXELS ? 0 : lengthOf(pixels) / distance(standpoint.centre, place);
      picture.standpoint = standpoint.movedTo(between(place, standpoint.centre, Math.min(left, 1)));
    }
    picture.refresh(true);
  }

  #release(event) {
    const [drag, { picture }] = [this.#drag, this];
    this.#fingers.delete(event.pointerId);
    this.#drag = null;
    if (!drag || event.type !== "pointerup") return;
    if (!drag.moved) {
      this.onClick(picture.pointAt(...drag.spot, event.pointerType === "touch" ? 14 : 5), event);
    } else if (drag.held >= 0) {
      const { centre } = picture.standpoint;
      this.flyTo(centre, Math.min(picture.zoom, Math.max(this.#zoomToSee(centre, drag.held), 1)));
    }
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { picture } = this;
    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) {
      const moved = picture.facing().stepped(0.5, Math.atan2(arrow[1], arrow[0]));
      if (moved.centre.r < picture.network.rim + 2) picture.standpoint = moved;
      picture.reach = picture.network.rim + picture.standpoint.centre.r;
      this.#panBy(0, 0);
    } else if (arrow) this.#panBy(-40 * arrow[0], 40 * arrow[1]);
    else if (event.key === "+" || event.key === "=") this.zoomBy(1.4);
    else if (event.key === "-") this.zoomBy(1 / 1.4);
    else if (event.key === "0") this.reset();
    else return;
    event.preventDefault();
  }
}
