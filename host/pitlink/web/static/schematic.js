// Draws one figure of a wiring diagram: a chip down the left, and what is wired to it on the right.
// Each block is a strip of its own, so that a long figure can break across printed pages.

import { svg } from "./dom.js";

const WIDTH = 760;
const CHIP_EDGE = 122;
const LANES = { left: 134, width: 96, apart: 12 };
const THROUGH = 286;
const BOX = { left: 330, right: 610, heading: 30 };
const SYMBOL = 380;
const FAR_END = 440;
const ROW = 19;
const NOTE = { height: 13, letters: 50 };
const GAP = 12;

// Each is 36 wide, centred on its wire.
const DIODE = "M-18 0H-6M-6-6V6L6 0ZM6-6V6M6 0H18";
const REVERSED_DIODE = "M18 0H6M6-6V6L-6 0ZM-6-6V6M-6 0H-18";
const RAYS = "M9-5l5-5m-3 0h3v3M14-3l5-5m-3 0h3v3";
const CONTACTS = "M-18 0H-12a2 2 0 0 1 4 0a2 2 0 0 1-4 0M18 0H12a2 2 0 0 0-4 0a2 2 0 0 0 4 0";
const SYMBOLS = {
  wire: "M-18 0H18",
  switch: `${CONTACTS}M-8-1L10-9`,
  button: `${CONTACTS}M-11-5H11M0-5v-5m-4 0h8`,
  resistor: "M-18 0H-13M-13-4H13V4H-13ZM13 0H18",
  capacitor: "M-18 0H-3M-3-7V7M3-7V7M3 0H18",
  diode: DIODE,
  "reversed diode": REVERSED_DIODE,
  led: DIODE + RAYS,
  "reversed led": REVERSED_DIODE + RAYS,
};
const HALF = 18;

const path = (d, kind = "") => svg("path", { d, class: kind });
const words = (x, y, text, kind = "") => svg("text", { x, y, class: kind }, text);
const symbol = (name, x, y) => svg("path", { d: SYMBOLS[name], transform: `translate(${x} ${y})` });

function wrapped(text) {
  const lines = [""];
  for (const word of text.split(" ")) {
    if (lines.at(-1) && lines.at(-1).length + word.length >= NOTE.letters) lines.push("");
    lines.push(`${lines.pop()} ${word}`.trim());
  }
  return lines;
}

/** A level wire, with any resistor or diode that is in it drawn at `middle`. */
function wire(from, to, y, through, middle) {
  if (!through) return [path(`M${from} ${y}H${to}`)];
  return [
    path(`M${from} ${y}H${middle - HALF}M${middle + HALF} ${y}H${to}`),
    symbol(through.symbol, middle, y),
    words(middle + HALF - 3, y - 7, through.value, "small"),
  ];
}

/** Where a wire leaves the figure: for ground, for a supply, or for a terminal that is named. */
function ending(x, y, { rail, elsewhere }) {
  if (rail === "GND") return [path(`M${x} ${y - 7}v14m4-11v8m4-5v2`), words(x + 14, y, rail)];
  if (!rail) return [path(`M${x} ${y - 4}l7 4l-7 4Z`), words(x + 12, y, elsewhere)];
  const kind = rail === "3.3 V" ? "logic" : "power";
  return [path(`M${x} ${y - 5}l9 5l-9 5Z`, kind), words(x + 14, y, rail, kind)];
}

/** A pin that several blocks share gets an upright lane, from its first use to its last. */
function lanesOf(blocks) {
  const pins = blocks.flatMap((block) => block.left.map((row) => row.pin));
  const [lanes, busyUntil] = [new Map(), []];
  pins.forEach((pin, first) => {
    const last = pins.lastIndexOf(pin);
    if (!pin || lanes.has(pin) || last === first) return;
    const free = busyUntil.findIndex((until) => until < first);
    const number = free < 0 ? busyUntil.length : free;
    busyUntil[number] = last;
    lanes.set(pin, { number, uses: pins.filter((it) => it === pin).length, top: null });
  });
  const apart = Math.min(LANES.apart, LANES.width / busyUntil.length);
  for (const lane of lanes.values()) lane.x = LANES.left + lane.number * apart;
  return lanes;
}

function incoming(row, y, end, lanes) {
  const rest = (start) => wire(start, end, y, row.through, THROUGH);
  if (row.chained) {
    const x = BOX.left - 22;
    return [path(`M${BOX.left + 40} -1V3H${x}V${y}`), words(x - 4, y - 16, row.chained, "small end"), ...rest(x)];
  }
  if (row.elsewhere) {
    const tip = THROUGH - HALF - 4;
    return [path(`M${tip} ${y - 4}l-7 4l7 4Z`), words(tip - 11, y, row.elsewhere, "small end"), ...rest(tip)];
  }
  const lane = lanes.get(row.pin);
  const fromChip = () => [words(CHIP_EDGE - 6, y, row.pin, "end"), ...rest(CHIP_EDGE)];
  if (!lane) return fromChip();
  const dot = svg("circle", { cx: lane.x, cy: y, r: 2.6 });
  if (!--lane.uses) lanes.delete(row.pin);
  if (lane.top === null) {
    lane.top = y;
    return [dot, ...fromChip()];
  }
  // The pin is named again, since its first use may be on an earlier page.
  const name = words(LANES.left + LANES.width + 30, y - 6, row.pin, "small end");
  return [lane.uses ? dot : path(`M${lane.x} ${lane.top}V${y}`), name, ...rest(lane.x)];
}

function inlineBlock(block, lanes) {
  const [y, [near], [far]] = [15, block.left, block.right];
  const title = [block.name, ...block.notes].filter(Boolean).join(", ");
  const shapes = [
    ...incoming(near, y, SYMBOL - HALF, lanes),
    symbol(block.symbol, SYMBOL, y),
    words(SYMBOL + HALF - 4, y - 7, block.value ?? "", "small"),
    words(SYMBOL - HALF + 6, y + 7, near.name ?? "", "small end"),
    ...wire(SYMBOL + HALF, FAR_END, y),
    ...ending(FAR_END, y, far),
    words(FAR_END + 92, y, title, block.value ? "note" : "name"),
  ];
  return { shapes, height: 26 };
}

function boxBlock(block, lanes) {
  const rowAt = (index) => GAP + BOX.heading + (index + 0.5) * ROW;
  const rowsEnd = rowAt(Math.max(block.left.length, block.right.length) - 0.5);
  const notes = block.notes.flatMap(wrapped);
  const bottom = rowsEnd + notes.length * NOTE.height + (block.feeds ? ROW : 4);
  const shapes = [
    svg("rect", { x: BOX.left, y: GAP, width: BOX.right - BOX.left, height: bottom - GAP, rx: 4 }),
    words(BOX.left + 7, GAP + 11, block.name, "name"),
    words(BOX.left + 7, GAP + 24, block.what, "note"),
    ...block.left.flatMap((row, index) => [
      ...incoming(row, rowAt(index), BOX.left, lanes),
      words(BOX.left + 7, rowAt(index), row.name),
    ]),
    ...block.right.flatMap((row, index) => {
      const [y, end] = [rowAt(index), BOX.right + (row.through ? 78 : 24)];
      const name = words(BOX.right - 7, y, row.name, "end");
      return [name, ...wire(BOX.right, end, y, row.through, BOX.right + 26), ...ending(end, y, row)];
    }),
    ...notes.map((line, index) => words(BOX.left + 7, rowsEnd + (index + 0.5) * NOTE.height, line, "note")),
  ];
  if (block.feeds) {
    shapes.push(words(BOX.left + 22, bottom - 8, block.feeds), path(`M${BOX.left + 40} ${bottom}v5`));
  }
  return { shapes, height: bottom + 4 };
}

/** Returns the strips, from the top. */
export function schematic(blocks) {
  const lanes = lanesOf(blocks);
  return blocks.map((block, index) => {
    const { shapes, height } = (block.symbol === "box" ? boxBlock : inlineBlock)(block, lanes);
    for (const lane of lanes.values()) {
      if (lane.top === null) continue;
      shapes.unshift(path(`M${lane.x} ${lane.top}V${height}`));
      lane.top = -1;
    }
    const foot = index === blocks.length - 1 ? `M1 ${height}H${CHIP_EDGE}` : "";
    const head = index ? "" : `M1 0H${CHIP_EDGE}`;
    return svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${height}` },
      svg("rect", { class: "chip", x: 1, y: -0.5, width: CHIP_EDGE - 1, height: height + 0.5 }),
      path(`M1-1V${height}M${CHIP_EDGE}-1V${height}${head}${foot}`),
      ...shapes,
    );
  });
}
