// The hyperbolic plane at curvature -1. A point is {r, theta}, and may have `fine`, a small addition
// to theta: at r = 35, one step of a double in theta is a whole unit of length.

export const ORIGIN = { r: 0, theta: 0 };

function turnBetween(from, to) {
  return to.theta - from.theta + ((to.fine ?? 0) - (from.fine ?? 0));
}

function turned(point, r, turn) {
  const fine = (point.fine ?? 0) + turn;
  const theta = point.theta + fine;
  return { r, theta, fine: fine - (theta - point.theta) };
}

export function distance(a, b) {
  const radial = Math.sinh((a.r - b.r) / 2);
  const chord = Math.sin(turnBetween(a, b) / 2);
  return 2 * Math.asinh(Math.sqrt(radial ** 2 + Math.sinh(a.r) * Math.sinh(b.r) * chord ** 2));
}

/** The distance to a geodesic segment, from the distances to its ends. */
export function heightOver(toA, toB, length) {
  const near = Math.min(toA, toB);
  if (Math.cosh(Math.max(toA, toB)) >= Math.cosh(near) * Math.cosh(length)) return near;
  const half = (toA + toB + length) / 2;
  const sides = Math.sinh(half - toA) * Math.sinh(half - toB) * Math.sinh(half - length);
  return Math.asinh((2 * Math.sqrt(Math.max(Math.sinh(half) * sides, 0))) / Math.sinh(length));
}

/** The point a `share` of the way from a to b, reckoned from the nearer end. */
export function between(a, b, share) {
  if (share > 0.5) return between(b, a, 1 - share);
  const length = distance(a, b);
  if (share === 0 || length === 0) return a;
  const pullA = (Math.sinh(a.r) * Math.sinh((1 - share) * length)) / Math.sinh(length);
  const pullB = (Math.sinh(b.r) * Math.sinh(share * length)) / Math.sinh(length);
  const turn = turnBetween(a, b);
  const [x, y] = [pullA + pullB * Math.cos(turn), pullB * Math.sin(turn)];
  return turned(a, Math.asinh(Math.hypot(x, y)), Math.atan2(y, x));
}

// A point on the hyperboloid as seen from `centre`, with x pointing away from the origin.
// The usual cosh·sinh - sinh·cosh would cancel to nothing at the rim.
function seenFrom(centre, point) {
  const turn = turnBetween(centre, point);
  const sinh = Math.sinh(point.r);
  const aside = 2 * Math.cosh(centre.r) * sinh * Math.sin(turn / 2) ** 2;
  return [Math.sinh(point.r - centre.r) - aside, sinh * Math.sin(turn)];
}

/** Arrays of points, with all that need not be worked out again for each frame. */
export function prepared(r, theta) {
  return {
    growth: r.map(Math.exp),
    sinh: r.map(Math.sinh),
    theta,
    halfSin: theta.map((angle) => Math.sin(angle / 2)),
    halfCos: theta.map((angle) => Math.cos(angle / 2)),
  };
}

function bearing(centre, point) {
  const [x, y] = seenFrom(centre, point);
  return Math.atan2(y, x);
}

/**
 * Where the viewer stands, and in which direction of the picture the bearing 0 lies.
 * It is never a product of matrices, so errors do not add up.
 */
export class Standpoint {
  constructor(centre = ORIGIN, heading = 0) {
    this.centre = centre;
    this.heading = heading;
  }

  /** A point's place on the hyperboloid: its bearing, times the sinh of its distance. */
  see(point) {
    return seenFrom(this.centre, point);
  }

  /** As `see`, for all `prepared` points. */
  seeAll({ growth, sinh, theta, halfSin, halfCos }, xs, ys) {
    const { r, theta: own, fine = 0 } = this.centre;
    const [sin, cos] = [Math.sin((own + fine) / 2), Math.cos((own + fine) / 2)];
    const [here, cosh] = [Math.exp(r), Math.cosh(r)];
    for (let at = 0; at < theta.length; at++) {
      let chord = halfSin[at] * cos - halfCos[at] * sin;
      // A sine is slow, and only a small angle needs its accuracy.
      if (Math.abs(chord) < 1e-3) chord = Math.sin((theta[at] - own - fine) / 2);
      const across = 2 * sinh[at] * chord;
      xs[at] = (growth[at] / here - here / growth[at]) / 2 - cosh * across * chord;
      ys[at] = across * (halfCos[at] * cos + halfSin[at] * sin);
    }
  }

  /** After the translation that brings `point` to the centre, which turns nothing on its line. */
  movedTo(point) {
    if (distance(this.centre, point) < 1e-12) return this;
    const change = bearing(this.centre, point) - bearing(point, this.centre) - Math.PI;
    return new Standpoint(point, (this.heading + change) % (2 * Math.PI));
  }

  /** After a translation by `length` towards a direction of the picture. */
  stepped(length, direction) {
    const { centre, heading } = this;
    const inward = { r: centre.r, theta: Math.PI };
    const [x, y] = seenFrom(inward, { r: length, theta: direction - heading });
    return this.movedTo(turned(centre, Math.asinh(Math.hypot(x, y)), Math.atan2(-y, -x)));
  }
}

/**
 * Turns seen places, in the two arrays, into the points of a model.
 *
 * From far out, nearly all of a network lies in one thin ray. So the model "fanned" keeps the true
 * distances, and draws each ray towards the angle at which it meets the rim of the original map.
 */
export function project(model, { centre, heading }, xs, ys) {
  const fan = model === "fanned" ? Math.exp(-centre.r) : 1;
  const [cos, sin, curved] = [Math.cos(heading), Math.sin(heading), model === "poincare"];
  for (let at = 0; at < xs.length; at++) {
    const x = xs[at];
    const y = ys[at];
    const sinh = Math.sqrt(x * x + y * y);
    const cosh = Math.sqrt(sinh * sinh + 1);
    // The direction at half the bearing, by the form that does not cancel.
    const u = x > 0 ? sinh + x : y;
    const v = (x > 0 ? y : sinh - x) * fan;
    const stretch = sinh && (curved ? sinh / (1 + cosh) : Math.log(sinh + cosh)) / (u * u + v * v);
    xs[at] = stretch * ((u * u - v * v) * cos - 2 * u * v * sin);
    ys[at] = stretch * ((u * u - v * v) * sin + 2 * u * v * cos);
  }
}

/** Places along the geodesic between two seen places, closest together where it bends. */
export function arc([ax, ay], [bx, by], length, steps) {
  const places = [[ax, ay]];
  const bend = (Math.asinh(Math.hypot(ax, ay)) - Math.asinh(Math.hypot(bx, by)) + length) / 2;
  const [first, last] = [Math.asinh(-bend), Math.asinh(length - bend)];
  for (let step = 1; step < steps && length > 1e-9; step++) {
    const gone = bend + Math.sinh(first + ((last - first) * step) / steps);
    const pullA = Math.sinh(length - gone) / Math.sinh(length);
    const pullB = Math.sinh(gone) / Math.sinh(length);
    places.push([pullA * ax + pullB * bx, pullA * ay + pullB * by]);
  }
  places.push([bx, by]);
  return places;
}
