// Fills a window with the instruments that its address names, as large as they can be.

import { connect, onConnection, onFrame } from "./bridge.js";
import { setStyles } from "./dom.js";
import { DRAWN } from "./instruments.js";
import { linkSettings } from "./shell.js";

const [notice, area] = ["header", "main"].map((it) => document.querySelector(it));
const wanted = (linkSettings().get("show") ?? "").split(",").map((it) => it.trim()).filter(Boolean);

let parts = new Map();
let fault = "";

function arrange() {
  const size = (columns) => Math.min(innerWidth / columns, innerHeight / Math.ceil(parts.size / columns));
  const best = [...parts].map((_, at) => at + 1).reduce((one, other) => (size(other) > size(one) ? other : one), 1);
  const asked = Number(linkSettings().get("columns"));
  const columns = Number.isInteger(asked) && asked > 0 ? asked : best;
  setStyles(area, { "--across": columns, "--down": Math.ceil(parts.size / columns) || 1 });
}

function show(part, state) {
  part.show(state);
  part.element.ariaLabel = `${part.name}: ${state.says}`;
}

onFrame("boards", (boards) => {
  const every = boards.flatMap((it) => it.controls).filter((it) => it.widget in DRAWN);
  const named = (name) => every.filter(({ id }) => `${id}.`.startsWith(`${name}.`));
  const chosen = wanted.length ? wanted.flatMap(named) : every;
  const unknown = wanted.filter((name) => !named(name).length);
  const choices = every.length ? `These can be shown: ${every.map((it) => it.id).join(", ")}.` : "The board files have no instrument.";
  notice.textContent = fault = unknown.length ? `There is no instrument ${unknown.join(" or ")}. ${choices}` : chosen.length ? "" : choices;
  parts = new Map(chosen.map((it) => [it.id, { ...it, ...DRAWN[it.widget](it) }]));
  for (const { element, id } of parts.values()) Object.assign(element, { role: "img" }).dataset.control = id;
  area.replaceChildren(...[...parts.values()].map((it) => it.element));
  arrange();
});
onFrame("states", (states) => parts.forEach((part, id) => Object.hasOwn(states, id) && show(part, states[id])));
onConnection((connected, reason) => {
  notice.textContent = connected ? fault : reason;
  if (!connected) parts.forEach((part) => show(part, part.idle));
});

document.title = wanted.join(", ") || "pitlink";
addEventListener("resize", arrange);
addEventListener("hashchange", () => location.reload());
addEventListener("dblclick", () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()));
connect();
