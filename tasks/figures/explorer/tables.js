// Text, tables and files. Users' words only ever become text nodes.

const ROWS_AT_ONCE = 200;
const FORMULA = /^'*(?:\s*[=+\-@]|[\t\r])/;
const NUMBER = /^[+-]?[0-9]+(\.[0-9]+)?$/;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick) {
  return element("button", { type: "button", onclick }, text);
}

const isAbsent = (value) => value === null || value === undefined || Number.isNaN(value);

/** A value of the user's, such as a year or a weight, with its digits and nothing else. */
export function exact(value) {
  if (isAbsent(value)) return "";
  const isFraction = typeof value === "number" && !Number.isInteger(value);
  return String(isFraction ? Number(value.toPrecision(12)) : value);
}

/** A computed value, to three digits or the whole number. */
export function shown(value) {
  if (typeof value !== "number" || Number.isInteger(value)) return exact(value);
  return exact(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
}

export const grouped = (count) => count.toLocaleString("en");

export function counted(count, noun) {
  return `${count < 1e15 ? grouped(count) : count.toPrecision(3)} ${noun}${count === 1 ? "" : "s"}`;
}

/** As Geodesica writes any table: text that a spreadsheet would run gets an apostrophe. */
function csv({ columns, rows }) {
  const cell = (value) => {
    if (typeof value !== "string") return isAbsent(value) ? "" : String(value);
    const text = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
    return `"${text.replaceAll('"', '""')}"`;
  };
  return [columns, ...rows].map((row) => `${row.map(cell).join(",")}\n`).join("");
}

export function save(blob, title, ending) {
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["map"];
  const name = [...words.join("-")].slice(0, 80).join("");
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function csvButton(text, table, title) {
  // Without the byte order mark, Excel does not read the file as UTF-8.
  const file = () => new Blob(["\ufeff", csv(table)], { type: "text/csv" });
  return button(text, () => save(file(), title, "csv"));
}

// A table is one stop for Tab, and the arrows move among its rows.
function moveFocus(event) {
  const way = { ArrowDown: "nextSibling", ArrowUp: "previousSibling" }[event.key];
  const next = way && event.target.closest("tr")[way]?.querySelector("button");
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/**
 * A table with a row for each of its `nodes`, whose names are buttons, and a way to save it.
 * Numbers are rounded, except in the column that is `given` by the user.
 */
export function tableOf(table, title, choose) {
  const { columns, rows, nodes, given } = table;
  if (!rows.length) return [];
  const kinds = columns.map((_, at) => ({
    className: rows.some((row) => typeof row[at] === "string") ? "text" : "",
  }));
  const cell = (value, row, at) => {
    if (at !== columns.indexOf("node")) return at === given ? exact(value) : shown(value);
    const link = button(value, () => choose(nodes[row]));
    return Object.assign(link, { tabIndex: row ? -1 : 0 });
  };
  const head = columns.map((name, at) =>
    element("th", { scope: "col", ...kinds[at] }, name.replaceAll("_", " ")),
  );
  const body = element("tbody", { onkeydown: moveFocus });
  const grid = element("table", {}, element("thead", {}, element("tr", {}, ...head)), body);
  const note = element("span", { className: "note" });
  const more = button("Show more", () => {
    const from = body.rows.length;
    for (let row = from; row < Math.min(from + ROWS_AT_ONCE, rows.length); row++) {
      const cells = rows[row].map((value, at) => element("td", kinds[at], cell(value, row, at)));
      body.append(element("tr", {}, ...cells));
    }
    more.hidden = body.rows.length === rows.length;
    const part = `Showing the first ${grouped(body.rows.length)} of ${counted(rows.length, "row")}.`;
    note.textContent = more.hidden ? "" : part;
  });
  more.click();
  const saving = csvButton(`Save ${counted(rows.length, "row")} as CSV`, table, title);
  return [
    element("div", { className: "row" }, saving, more, note),
    element("div", { className: "scroll" }, grid),
  ];
}
