// The widgets for outputs. Each gives its element and `show(state)`, and may have its own place for
// the `unit`.

import { html, polar, rotate, setStyles, svg } from "./dom.js";

// The segments are in the order of their bits, on a cell 20 wide and 32 high.
const RIM = ["M4 2H14", "M16 4V14", "M16 18V28", "M4 30H14", "M2 18V28", "M2 4V14"];
const STAR = ["M4.5 5l2.5 8", "M9 5v8", "M13.5 5l-2.5 8", "M7 19l-2.5 8", "M9 19v8", "M11 19l2.5 8"];
const BARS = { 7: [...RIM, "M4 16H14"], 14: [...RIM, "M4 16h3.5", "M10.5 16H14", ...STAR] };
const MARKS = { ".": "M22 29.5v.8", ":": "M22.5 10v.8M22.5 21v.8" };
const CELL = 27;

function digits({ width, bars }) {
  const strokes = (cells) =>
    cells.map(([bits, mark], place) => {
      const lit = BARS[bars].filter((_, bit) => (bits >> bit) & 1);
      return svg("path", { d: lit.join("") + (MARKS[mark] ?? ""), transform: `translate(${place * CELL})` });
    });
  const lit = svg("g", { class: "lit" });
  const unlit = svg("g", { class: "unlit" }, ...strokes(Array(width).fill([-1, "."])));
  const picture = svg(
    "svg",
    { viewBox: `-5 -2 ${width * CELL + 4} 36`, width: (width * CELL + 4) * 0.82 },
    svg("g", { transform: "skewX(-6)", "stroke-width": bars === 7 ? 3.2 : 2.2 }, unlit, lit),
  );
  return {
    element: html("div", { class: "digits" }, picture),
    show: ({ cells }) => lit.replaceChildren(...strokes(cells)),
  };
}

function text({ row, column, scale }) {
  const element = setStyles(html("div", { class: "field" }), { "--row": row, "--column": column, "--scale": scale });
  return { element, show: (state) => (element.textContent = state.text) };
}

function dial({ ticks, meter, round, geared }) {
  const [radius, pivot] = meter ? [88, 48] : [56, 0];
  const marks = ticks.flatMap(([angle, label]) => [
    svg("path", { d: `M0 ${-radius}v${label ? 8 : 4.5}`, transform: `rotate(${angle})` }),
    svg("text", polar(radius - (meter ? 15 : 14 + 1.3 * label.length), angle), label),
  ]);
  const needle = (length, width) =>
    svg("path", { class: "needle", d: `M0 ${-length}l${width} 10L2 9H-2L${-width} ${10 - length}Z` });
  const needles = geared ? [needle(radius - 4, 2.4), needle(radius - 26, 4)] : [needle(radius - 4, 2.4)];
  const [reading, unit] = [html("span"), html("span", { class: "unit" })];
  const face = svg("g", { transform: `translate(0 ${pivot})` }, ...marks, ...needles, svg("circle", { r: 5 }));
  const kind = meter ? "dial meter" : "dial";
  let shown = null;
  return {
    unit,
    // The number has a window below the dial, where no needle can cover it.
    element: html(
      "div",
      { class: kind },
      html("div", {}, svg("svg", { viewBox: "-60 -60 120 120" }, face)),
      html("p", { class: "reading" }, reading, unit),
    ),
    show({ angle, says }) {
      // A compass takes the short way from 359 to 0.
      const turns = round && !geared && shown !== null ? Math.round((shown - angle) / 360) : 0;
      shown = angle + 360 * turns;
      needles.forEach((each, place) => rotate(each, shown / 10 ** place));
      reading.textContent = says;
    },
  };
}

const level = (name) => () => {
  const element = html("div", { class: name }, html("b"));
  return {
    element,
    show: (state) => setStyles(element, { "--level": state.level, "--color": state.color ?? "" }),
  };
};

function plain() {
  const element = html("div", { class: "plain" });
  return { element, show: ({ says }) => (element.textContent = says ?? "") };
}

export const OUTPUTS = { digits, text, dial, plain, lamp: level("lamp"), bar: level("bar") };
