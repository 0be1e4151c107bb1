// Text, tables and files. Users' words only ever become text nodes.

const MOST_ROWS_SHOWN = 200;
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

export function shown(value) {
  if (isAbsent(value)) return "";
  if (typeof value !== "number") return String(value);
  if (Number.isInteger(value) || Math.abs(value) >= 1000) {
    return Math.round(value).toLocaleString("en");
  }
  return String(Number(value.toPrecision(3)));
}

export function counted(count, noun) {
  return `${shown(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** As Geodesica writes any table: text that a spreadsheet would run gets an apostrophe. */
export function csv({ columns, rows }) {
  const cell = (value) => {
    if (typeof value !== "string") return isAbsent(value) ? "" : String(value);
    const text = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
    return `"${text.replaceAll('"', '""')}"`;
  };
  return [columns, ...rows].map((row) => `${row.map(cell).join(",")}\n`).join("");
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A table with a row for each of its `nodes`, whose names are buttons, and a way to save it. */
export function tableOf(table, file, choose) {
  const { columns, rows, nodes } = table;
  const cell = (value, row, at) => {
    const content = columns[at] === "node" ? button(value, () => choose(nodes[row])) : shown(value);
    return element("td", {}, content);
  };
  const head = columns.map((name) => element("th", { scope: "col" }, name.replaceAll("_", " ")));
  const body = rows
    .slice(0, MOST_ROWS_SHOWN)
    .map((values, row) => element("tr", {}, ...values.map((value, at) => cell(value, row, at))));
  const grid = element("table", {}, element("tr", {}, ...head), ...body);
  const saving = button(`Save ${counted(rows.length, "row")} as CSV`, () =>
    save(new Blob([csv(table)], { type: "text/csv" }), file),
  );
  return [saving, element("div", { className: "scroll" }, grid)];
}
