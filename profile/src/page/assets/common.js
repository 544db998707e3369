"use strict";
// The data, and the small tools that all views use. Names reach the document only as text, never as markup.

const byId = (id) => document.getElementById(id);
const { report, timeline } = JSON.parse(byId("data").textContent);
const names = report.names;

/** A table's rows as objects, by column name. */
function recordsOf(tableName) {
  const table = report.tables.find(({ name }) => name === tableName);
  const record = (row) => Object.fromEntries(table.columns.map(({ name }, at) => [name, row[at]]));
  return table?.rows.map(record) ?? [];
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

const themeValue = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A name keeps its hue in every view and every trace. Red is left to spans that failed. */
function hue(text) {
  let hash = 7;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) >>> 0;
  return 30 + Math.floor(((Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32) * 290);
}

function duration(nanoseconds, digits = 3) {
  const units = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];
  const rounded = Number(nanoseconds.toPrecision(digits));
  const [scale, unit] = units.find(([scale]) => Math.abs(rounded) >= scale) ?? [1, "ns"];
  return `${Number((rounded / scale).toPrecision(digits))} ${unit}`;
}

function formatted(value, unit) {
  if (value === null) return "–";
  if (unit === "Nanoseconds") return duration(value);
  if (unit === "Share") return `${(100 * value).toFixed(1)}%`;
  if (unit === "Factor") return `${value.toFixed(2)}×`;
  return value.toLocaleString("en-US");
}

const counted = (count, one, many = `${one}s`) => `${formatted(count)} ${count === 1 ? one : many}`;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Sizes a canvas for the screen's pixel density, clears it, and returns its context. */
function prepare(canvas, width, height) {
  const [wide, high] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return Object.assign(context, { font: "11px system-ui, sans-serif", textBaseline: "middle", textAlign: "left" });
}

const letterWidths = new Map();

/** As much of `text` as fits in `room` pixels. A cut text ends in an ellipsis, so `layer12` never reads `layer1`. */
function fitted(context, text, room) {
  const widthOf = (letter) => {
    if (!letterWidths.has(letter)) letterWidths.set(letter, context.measureText(letter).width);
    return letterWidths.get(letter);
  };
  const roomBeforeEllipsis = room - widthOf("…");
  let [width, kept] = [0, 0];
  for (const letter of text) {
    width += widthOf(letter);
    if (width > room) return kept > 0 ? `${text.slice(0, kept)}…` : "";
    if (width <= roomBeforeEllipsis) kept += letter.length;
  }
  return text;
}

/** Shows `describe(x, y)` beside the pointer while it is over `canvas`. */
function addTooltip(canvas, describe) {
  const tooltip = byId("tooltip");
  canvas.addEventListener("pointerleave", () => (tooltip.hidden = true));
  canvas.addEventListener("pointermove", (event) => {
    tooltip.textContent = describe(event.offsetX, event.offsetY) ?? "";
    tooltip.hidden = !tooltip.textContent;
    const fitsBelow = event.clientY + 16 + tooltip.offsetHeight < innerHeight;
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
    tooltip.style.top = `${fitsBelow ? event.clientY + 16 : event.clientY - 8 - tooltip.offsetHeight}px`;
  });
}

/** The index of the first of the sorted `values` from `low` to `high` that exceeds `limit`, or else `high`. */
function firstAbove(values, limit, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The value of `key` in `map`, which `create` makes if there is none. */
function entry(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return map.get(key);
}
