// A legend on the page, and beside a saved picture. An entry has a `text`, and is a heading unless
// it has a `colour`. Its sign is a line if it has `dashes`, and else a dot or a `square`.

import { INK } from "colours";
import { FONT } from "picture";
import { element } from "tables";

const ROW = 20;
const WIDTH = 260;

// The sign is 24 pixels wide.
function drawKey(pen, { colour, dashes, square }, x, y) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 2 });
  pen.beginPath();
  if (dashes) {
    pen.setLineDash(dashes);
    pen.moveTo(x, y);
    pen.lineTo(x + 24, y);
    pen.stroke();
  } else {
    if (square) pen.rect(x + 7, y - 5, 10, 10);
    else pen.arc(x + 12, y, 5, 0, 2 * Math.PI);
    pen.fill();
  }
}

export function legendItems(legend) {
  return legend.map((entry) => {
    if (!entry.colour) return element("li", { className: "heading" }, entry.text);
    const key = element("canvas", { width: 48, height: 28 });
    key.getContext("2d").scale(2, 2);
    drawKey(key.getContext("2d"), entry, 0, 7);
    return element("li", {}, key, entry.text);
  });
}

/** A canvas with its legend beside it, as a PNG. */
export function snapshot(canvas, legend) {
  const [width, ratio] = [canvas.clientWidth, Math.min(devicePixelRatio, 2)];
  const tall = Math.max(canvas.clientHeight, ROW * (legend.length + 1));
  const sheet = new OffscreenCanvas((width + (legend.length ? WIDTH : 0)) * ratio, tall * ratio);
  const pen = sheet.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.drawImage(canvas, 0, 0);
  pen.scale(ratio, ratio);
  pen.textBaseline = "middle";
  legend.forEach((entry, row) => {
    const [indent, y] = [entry.colour ? 38 : 8, ROW * (row + 1)];
    if (entry.colour) drawKey(pen, entry, width + 8, y);
    Object.assign(pen, { fillStyle: INK, font: entry.colour ? FONT : `bold ${FONT}` });
    pen.fillText(entry.text, width + indent, y, WIDTH - indent - 7);
  });
  return sheet.convertToBlob();
}
