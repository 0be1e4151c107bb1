// Finding a node by its name or by a text column, and the box that offers the matches.

import { counted, element } from "tables";

const MOST_MATCHES = 8;

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
// Names differ in their spaces and marks: Jon Snow is Jon-Snow.
const bare = (text) => wordsOf(text).join("") || fold(text);

/** How well a bare text fits a query: 0 if it is the same, 1 to 3 for less, and else Infinity. */
function fitter(query) {
  const [whole, words] = [bare(query), wordsOf(query)];
  const number = whole.match(/^asn?(\d+)$/)?.[1];
  return (text) => {
    if (text === whole) return 0;
    if (text === number) return 0.5;
    if (text.startsWith(whole) || (number && text.startsWith(number))) return 1;
    if (text.includes(whole)) return 2;
    return words.length > 1 && words.every((word) => text.includes(word)) ? 3 : Infinity;
  };
}

export class Index {
  constructor(network) {
    this.network = network;
  }

  /** The matching `nodes`, the closest first and then the hubs, and whether one is `certain`. */
  search(typed) {
    const { network } = this;
    const query = typed.trim();
    const texts = network.columns.filter((column) => column.searched).map(({ values }) => values);
    this.texts ??= [network.labels, ...texts].map((values) => values.map((x) => bare(x ?? "")));
    const [fitOf, fits] = [fitter(query), new Map()];
    for (const [column, values] of query ? this.texts.entries() : []) {
      values.forEach((text, node) => {
        const fit = network.labels[node] === query ? -1 : fitOf(text) + (column ? 0.25 : 0);
        if (fit < (fits.get(node) ?? Infinity)) fits.set(node, fit);
      });
    }
    const nodes = [...fits.keys()].sort(
      (a, b) => fits.get(a) - fits.get(b) || network.degree(b) - network.degree(a),
    );
    const [best, next] = [fits.get(nodes[0]), fits.get(nodes[1])];
    return { nodes, certain: nodes.length === 1 || (best < 1 && best !== next) };
  }
}

/** A box that names the chosen node, except while someone types in it. */
export class SearchBox {
  #label = "";
  #found = null;
  #active = 0;

  /** `onTake(node)` gets -1 for an emptied box. `say(text)` tells why nothing is offered. */
  constructor(input, list, index, onTake, say) {
    Object.assign(this, { input, list, index, onTake, say });
    input.addEventListener("input", () => this.#type());
    input.addEventListener("keydown", (event) => this.#key(event));
    input.addEventListener("blur", () => {
      if (this.#found?.certain) onTake(this.#found.nodes[0]);
      else this.#giveUp();
    });
    // The box keeps the focus, so that the list is still there when the click arrives.
    list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** Name a node, and close the list. */
  set(label) {
    this.#label = label;
    this.input.value = label;
    this.#offer(null);
  }

  #giveUp() {
    if (this.#found) this.set(this.#label);
  }

  #type() {
    const { value } = this.input;
    if (!value) return this.onTake(-1);
    this.#offer(this.index.search(value));
    this.say(this.#found.nodes.length ? "" : `No node matches “${value}”.`);
  }

  #offer(found, active = 0) {
    [this.#found, this.#active] = [found, active];
    const { input, list } = this;
    const nodes = found?.nodes ?? [];
    const options = nodes.slice(0, MOST_MATCHES).map((node, row) => {
      const option = { id: `${input.id}-${row}`, role: "option", ariaSelected: row === active };
      const onclick = () => this.onTake(node);
      return element("li", { ...option, onclick }, this.index.network.labels[node]);
    });
    list.replaceChildren(...options);
    if (nodes.length > options.length) {
      const rest = `${counted(nodes.length - options.length, "more node")}. Keep typing.`;
      list.append(element("li", { role: "presentation", className: "note" }, `And ${rest}`));
    }
    input.ariaExpanded = options.length > 0;
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  #key(event) {
    if (!this.#found || event.isComposing) return;
    const count = Math.min(this.#found.nodes.length, MOST_MATCHES);
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (event.key === "Escape") {
      event.preventDefault();
      this.#giveUp();
      this.say("");
    } else if (count && step !== undefined) {
      event.preventDefault();
      this.#offer(this.#found, (this.#active + step) % count);
    } else if (count && (event.key === "Enter" || event.key === "Tab")) {
      this.onTake(this.#found.nodes[this.#active]);
    }
  }
}
