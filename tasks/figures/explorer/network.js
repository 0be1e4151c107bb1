// The page's data, and the questions that can be asked of it. A node has one point on the map; in a
// directed map, node i has the outgoing point i and the incoming point i + count.

import { distance, heightOver } from "geometry";

export async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** For each node, the `values` of the links that start at it. */
function adjacency(count, tails, values, Kind = Int32Array) {
  const starts = new Int32Array(count + 1);
  for (const tail of tails) starts[tail + 1]++;
  for (let node = 0; node < count; node++) starts[node + 1] += starts[node];
  const [next, members] = [starts.slice(), new Kind(tails.length)];
  tails.forEach((tail, link) => {
    members[next[tail]++] = values[link];
  });
  return (node) => members.subarray(starts[node], starts[node + 1]);
}

export class Network {
  constructor(data) {
    Object.assign(this, data);
    const { labels, tails, heads, weights, directed } = data;
    this.count = labels.length;
    this.r = Float64Array.from(data.r, (value) => value ?? Number.NaN);
    this.theta = Float64Array.from(data.theta, (value) => value ?? Number.NaN);
    const ends = directed ? [tails, heads] : [tails.concat(heads), heads.concat(tails)];
    this.successors = adjacency(this.count, ...ends);
    this.predecessors = directed ? adjacency(this.count, heads, tails) : this.successors;
    const arcs = directed ? weights : weights?.concat(weights);
    this.weightsAt = arcs && adjacency(this.count, ends[0], arcs, Float64Array);
    this.degrees = Int32Array.from(this.r, (_, point) => this.neighboursAt(point).length);
    /** The placed points, the best linked first. */
    this.ranked = Int32Array.from(this.r.keys())
      .filter((point) => this.isPlaced(point))
      .sort((a, b) => this.degrees[b] - this.degrees[a] || this.r[a] - this.r[b]);
    this.rim = this.ranked.reduce((most, point) => Math.max(most, this.r[point]), 1);
  }

  nodeAt(point) {
    return point % this.count;
  }

  incoming(node) {
    return this.directed ? node + this.count : node;
  }

  pointsOf(node) {
    const points = this.directed ? [node, node + this.count] : [node];
    return points.filter((point) => this.isPlaced(point));
  }

  isPlaced(point) {
    return !Number.isNaN(this.r[point]);
  }

  place(point) {
    return { r: this.r[point], theta: this.theta[point] };
  }

  neighboursAt(point) {
    return point < this.count ? this.successors(point) : this.predecessors(point - this.count);
  }

  degree(node) {
    return this.degrees[node] + (this.directed ? this.degrees[node + this.count] : 0);
  }

  /** NaN if an end is unplaced, or the two lie in components that the map cannot relate. */
  distance(source, target) {
    if (this.component && this.component[source] !== this.component[target]) return Number.NaN;
    return distance(this.place(source), this.place(this.incoming(target)));
  }

  links(tail, head) {
    return this.successors(tail).includes(head);
  }

  /** Undefined if there is no such link, or no link has a weight. */
  weightOf(tail, head) {
    return this.weightsAt?.(tail)[this.successors(tail).indexOf(head)];
  }

  /** What a link adds to a path, by the `meaning` of its weight. */
  lengthOf(weight) {
    if (this.meaning === "hops") return 1;
    return this.meaning === "lengths" ? weight : 1 / weight;
  }

  get lengthName() {
    return this.meaning === "strengths" ? `1 / ${this.weightName}` : this.weightName;
  }

  /** Call `visit(head, length)` for each link that leaves a node. */
  eachLink(node, visit) {
    const [heads, weights] = [this.successors(node), this.weightsAt?.(node)];
    for (let at = 0; at < heads.length; at++) visit(heads[at], this.lengthOf(weights?.[at]));
  }

  /** Each node's distance to the geodesic; if directed, by the detour through its two points. */
  nearness(source, target) {
    const length = this.distance(source, target);
    return Float64Array.from(this.labels, (_, node) => {
      const [there, onward] = [this.distance(source, node), this.distance(node, target)];
      if (this.directed) return (there + onward - length) / 2 + Math.LN2;
      return heightOver(there, onward, length);
    });
  }
}
