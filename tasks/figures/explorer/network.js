// The page's data, and the questions that can be asked of it. A node has one point on the map; in a
// directed map, node i has the outgoing point i and the incoming point i + count.

import { distance, heightOver } from "geometry";

export async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function adjacency(count, tails, heads) {
  const starts = new Int32Array(count + 1);
  for (const tail of tails) starts[tail + 1]++;
  for (let node = 0; node < count; node++) starts[node + 1] += starts[node];
  const [next, members] = [starts.slice(), new Int32Array(tails.length)];
  tails.forEach((tail, link) => {
    members[next[tail]++] = heads[link];
  });
  return (node) => members.subarray(starts[node], starts[node + 1]);
}

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export class Network {
  constructor(data) {
    Object.assign(this, data);
    const { labels, tails, heads, directed } = data;
    this.count = labels.length;
    this.r = Float64Array.from(data.r, (value) => value ?? Number.NaN);
    this.theta = Float64Array.from(data.theta, (value) => value ?? Number.NaN);
    const ends = directed ? [tails, heads] : [tails.concat(heads), heads.concat(tails)];
    this.successors = adjacency(this.count, ...ends);
    this.predecessors = directed ? adjacency(this.count, heads, tails) : this.successors;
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
    return [...new Set([node, this.incoming(node)])].filter((point) => this.isPlaced(point));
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

  /** Nodes whose label, or else a text attribute, holds the words: exact ones first, then hubs. */
  search(words, most) {
    const wanted = fold(words.trim());
    const texts = this.columns.filter((column) => column.searched);
    this.folded ??= [this.labels, ...texts.map((column) => column.values)].map((values) =>
      values.map((value) => fold(value ?? "")),
    );
    const found = new Map();
    this.folded.forEach((values, column) => {
      values.forEach((text, node) => {
        const at = wanted ? text.indexOf(wanted) : -1;
        if (at < 0) return;
        const fit = (text === wanted ? 0 : at === 0 ? 2 : 4) + Math.sign(column);
        const own = this.labels[node] === words ? -1 : fit;
        found.set(node, Math.min(own, found.get(node) ?? own));
      });
    });
    return [...found.keys()]
      .sort((a, b) => found.get(a) - found.get(b) || this.degree(b) - this.degree(a))
      .slice(0, most);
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

  /** All paths of fewest hops: their number, their links, and the share through each node. */
  shortestPaths(source, target) {
    const [hops, ways] = this.#spread(source, this.successors);
    const [left, onward] = this.#spread(target, this.predecessors);
    const [shares, links] = [new Map(), []];
    if (hops[target] < 0) return { count: 0, shares, links, hops };
    const isOnPath = (node) => left[node] >= 0 && hops[node] + left[node] === hops[target];
    for (let node = 0; node < this.count; node++) {
      if (hops[node] < 0 || !isOnPath(node)) continue;
      shares.set(node, (ways[node] * onward[node]) / ways[target]);
      for (const next of this.successors(node)) {
        if (hops[next] === hops[node] + 1 && isOnPath(next)) links.push([node, next]);
      }
    }
    return { count: ways[target], shares, links, hops };
  }

  #spread(start, neighbours) {
    const [hops, ways] = [new Int32Array(this.count).fill(-1), new Float64Array(this.count)];
    [hops[start], ways[start]] = [0, 1];
    const queue = [start];
    for (const node of queue) {
      for (const next of neighbours(node)) {
        if (hops[next] < 0) {
          hops[next] = hops[node] + 1;
          queue.push(next);
        }
        if (hops[next] === hops[node] + 1) ways[next] += ways[node];
      }
    }
    return [hops, ways];
  }
}
