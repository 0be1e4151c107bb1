// The shortest observed paths of a pair, by Dijkstra's search.

const MOST_ROUTES = 8;
// Sums of the same lengths in another order differ by less than this share.
const TIE = 1e-12;

/** A binary heap of [length, node], the shortest first. */
class Queue {
  items = [];

  push(item) {
    const { items } = this;
    let at = items.length;
    for (; at > 0 && items[(at - 1) >> 1][0] > item[0]; at = (at - 1) >> 1) {
      items[at] = items[(at - 1) >> 1];
    }
    items[at] = item;
  }

  pop() {
    const { items } = this;
    const [first, last] = [items[0], items.pop()];
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (items[child + 1]?.[0] < items[child][0]) child++;
      if (items[child][0] >= last[0]) break;
      items[at] = items[child];
      at = child;
    }
    if (items.length) items[at] = last;
    return first;
  }
}

/** The nodes up to the target in the order of their distance from the source, and that distance. */
function spread(network, source, target) {
  const far = new Float64Array(network.count).fill(Infinity);
  const [order, queue] = [[], new Queue()];
  far[source] = 0;
  queue.push([0, source]);
  while (queue.items.length) {
    const [length, node] = queue.pop();
    if (length > far[node]) continue;
    order.push(node);
    if (node === target) break;
    network.eachLink(node, (next, step) => {
      if (length + step >= far[next]) return;
      far[next] = length + step;
      queue.push([far[next], next]);
    });
  }
  return [order, far];
}

function* routesFrom(source, onward) {
  const stack = [{ node: source }];
  while (stack.length) {
    const last = stack.pop();
    const nexts = onward.get(last.node);
    for (const node of nexts.slice(0, MOST_ROUTES).reverse()) stack.push({ node, before: last });
    if (nexts.length) continue;
    const nodes = [];
    for (let stop = last; stop; stop = stop.before) nodes.push(stop.node);
    yield { nodes: nodes.reverse() };
  }
}

/** Their `count`, `length` and `links`, the `shares` through each node, and a few as `routes`. */
export function shortestPaths(network, source, target) {
  const [order, far] = spread(network, source, target);
  const found = { count: 0, length: far[target], far, shares: new Map(), links: [], routes: [] };
  if (far[target] === Infinity) return found;
  // From the target back. A link counts only towards a later node, so lengths of 0 make no loop.
  const [onward, waysOn] = [new Map([[target, []]]), new Map([[target, 1]])];
  for (const node of order.reverse().slice(1)) {
    const nexts = [];
    network.eachLink(node, (next, step) => {
      if (onward.has(next) && far[node] + step <= far[next] * (1 + TIE)) nexts.push(next);
    });
    if (!nexts.length) continue;
    onward.set(
      node,
      nexts.sort((a, b) => waysOn.get(b) - waysOn.get(a)),
    );
    const ways = nexts.reduce((sum, next) => sum + waysOn.get(next), 0);
    waysOn.set(node, ways);
  }
  found.count = waysOn.get(source);
  const waysTo = new Map([[source, 1]]);
  for (const [node, nexts] of [...onward].reverse()) {
    found.shares.set(node, (waysTo.get(node) * waysOn.get(node)) / found.count);
    for (const next of nexts) {
      waysTo.set(next, (waysTo.get(next) ?? 0) + waysTo.get(node));
      found.links.push([node, next]);
    }
  }
  for (const route of routesFrom(source, onward)) {
    if (found.routes.push(route) === MOST_ROUTES) break;
  }
  return found;
}
