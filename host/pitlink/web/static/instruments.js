// Draws what a colour screen does: an instrument from its layers of shapes, and cells of characters.
// An instrument has a radius of 100. Each widget is as large as its style sheet makes it.

import { call } from "./bridge.js";
import { html, setStyles, svg } from "./dom.js";
import { linkSettings } from "./shell.js";

const FONT = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const WHOLE = { x: -100, y: -100, width: 200, height: 200 };
const HALF_A_CAPITAL = 0.355;
const CELL_HEIGHT = 16;

const ruler = Object.assign(html("canvas").getContext("2d"), { font: `100px ${FONT}` });
const widthOf = (text, size) => (ruler.measureText(text).width * size) / 100;

let masks = 0;

function label({ text, centre: [x, y], size, color, angle = 0, widest }) {
  const fitted = widest ? size * Math.min(1, widest / widthOf(text, size)) : size;
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  return svg("text", { y: fitted * HALF_A_CAPITAL, "font-size": fitted, fill: color, transform }, text);
}

function photo(control) {
  const image = svg("image", WHOLE);
  // If the bridge has gone, the page is drawn anew when it returns.
  call("/picture", { control }).then(({ address }) => image.setAttribute("href", address), () => {});
  return image;
}

/** A polygon with no colour cuts a hole in what was drawn before it. */
function art(shapes, control) {
  let drawn = [];
  for (const shape of shapes) {
    const { points, color } = shape;
    if (!points) drawn.push(shape.photo ? photo(control) : label(shape));
    else if (color) drawn.push(svg("polygon", { points, fill: color }));
    else {
      const id = `hole-${++masks}`;
      const mask = svg("mask", { id }, svg("rect", { ...WHOLE, fill: "#fff" }), svg("polygon", { points }));
      drawn = [mask, svg("g", { mask: `url(#${id})` }, ...drawn)];
    }
  }
  return drawn;
}

const sheet = (viewBox, ...children) => svg("svg", { viewBox, "font-family": FONT, "text-anchor": "middle" }, ...children);
const layerOf = (...children) => html("div", {}, sheet(Object.values(WHOLE).join(" "), ...children));

function picture({ shapes, flag }, control) {
  const element = layerOf(...art(shapes, control));
  element.classList.toggle("no-data", flag);
  let angle = 0;
  return {
    element,
    show(pose) {
      element.hidden = !pose;
      if (!pose) return;
      const [turn, slide] = pose;
      // It takes the short way from 359 to 0.
      angle = turn + 360 * Math.round((angle - turn) / 360);
      if (angle || slide) element.classList.add("moving");
      element.style.transform = `rotate(${angle}deg) translateY(${slide / 2}%)`;
    },
  };
}

function readout({ bounds: [left, top, right, bottom], digits }) {
  const width = (right - left) / digits;
  const size = Math.min(bottom - top, width / widthOf("0", 1));
  const place = (at) => [left + (at + 0.5) * width, (top + bottom) / 2];
  const places = Array.from({ length: digits }, (_, at) => label({ text: "", centre: place(at), size, color: "#fff" }));
  const element = layerOf(...places);
  element.className = "readout";
  return { element, show: (text) => places.forEach((it, at) => it.textContent === text[at] || (it.textContent = text[at])) };
}

function instrument({ id, layers }) {
  const parts = layers.map((layer) => (layer.shapes ? picture(layer, id) : readout(layer)));
  return {
    element: html("div", { class: "glass instrument" }, ...parts.map((it) => it.element)),
    show: ({ poses }) => parts.forEach((part, at) => part.show(poses[at])),
  };
}

/** `shape` is a cell's width as a share of its height, and `sizes` are the characters' likewise. */
function cells({ columns, rows, shape, sizes }) {
  const width = CELL_HEIGHT * shape;
  const letters = sheet(`0 0 ${columns * width} ${rows * CELL_HEIGHT}`);
  const cell = ([text, fill, isSmall], column, row) => {
    const size = CELL_HEIGHT * sizes[Number(isSmall)];
    const place = { x: (column + 0.5) * width, y: (row + 0.78) * CELL_HEIGHT };
    const squeezed = widthOf(text, size) > 0.95 * width && { textLength: 0.95 * width, lengthAdjust: "spacingAndGlyphs" };
    return text === " " ? [] : svg("text", { ...place, ...squeezed, fill, "font-size": size }, text);
  };
  return {
    element: setStyles(html("div", { class: "glass cells" }, letters), { "--ratio": (columns * shape) / rows, "--rows": rows }),
    show: (state) => letters.replaceChildren(...state.cells.flatMap((line, row) => line.flatMap((it, column) => cell(it, column, row)))),
  };
}

export const DRAWN = { instrument, cells };

/** The address of a window that shows these controls, or all of these boards' instruments. */
export function windowLink(...names) {
  const key = linkSettings().get("key");
  return `/window.html${location.search}#${new URLSearchParams({ ...(key && { key }), show: names.join(",") })}`;
}
