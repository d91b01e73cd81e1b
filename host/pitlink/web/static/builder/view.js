// The Build view: each board file as a list of its parts, with all that can be done to them.

import { call, onFrame } from "../bridge.js";
import { html } from "../dom.js";
import { edit } from "../edits.js";
import { addView, deferred, toast } from "../shell.js";
import { same } from "./values.js";
import { button, withNames } from "./widgets.js";

const [openEditor] = deferred("/binding_editor.js", "openEditor");
const [addBoard, editBoard, newBoardForm] = deferred("/builder/board_forms.js", "addBoard", "editBoard", "newBoardForm");
const [calibrate, flash, learn, test] = deferred("/builder/dialogue.js", "calibrate", "flash", "learn", "test");
const [addPart, editPart] = deferred("/builder/part_form.js", "addPart", "editPart");

const element = html("div", { id: "builder", class: "stack" });
const healthLines = new Map();
const seen = { boards: [], links: {} };

const hasVirtual = (name) => seen.boards.some((it) => it.name === name && it.virtual);

let drawn = null;
let loads = 0;
let shownLoad = 0;
let lastFocused = null;

/** A button whose name says which part it is for, and which keeps the focus through a redraw. */
function action(text, subject, run, { label = text, id = subject, ...attributes } = {}) {
  const tell = (error) => toast((error.details?.faults ?? [error.message]).join("\n"));
  const identity = { "aria-label": `${label} ${subject}`.trim(), "data-focus": `${label} ${id}` };
  return button(text, (event) => Promise.resolve(event).then(run).catch(tell), { ...identity, ...attributes });
}

/** What can be done to a part's own table. One from an included file can only be added to. */
function tableActions(board, part, act) {
  const own = board.parts.filter((it) => !it.included_from);
  const at = own.indexOf(part);
  const key = (it) => it && [it.kind, it.name];
  const move = (text, label, before, isPossible) => {
    const changes = [{ move: key(part), before: key(before) ?? null }];
    const run = () => isPossible && edit({ board: board.name, version: board.version, label: `move ${part.name}`, changes });
    return act(text, run, { label, class: "quiet", "aria-disabled": !isPossible });
  };
  const remove = async ({ detail: clicks }) => {
    // By the second click of a double click, the next part may have moved up under the pointer.
    if (clicks > 1) return;
    await call("/build/remove", { board: board.name, version: board.version, kind: part.kind, name: part.name });
    lastFocused = `Add a part to ${board.name}`;
    toast(`Removed ${part.name}. Undo brings it back.`);
  };
  const change = act("Edit", () => editPart(board, part));
  if (at < 0) return [change];
  return [
    change,
    move("↑", "Move up", own[at - 1], at > 0),
    move("↓", "Move down", own[at + 2], at < own.length - 1),
    act("Remove", remove, { class: "quiet" }),
  ];
}

function partRow(board, part) {
  const act = (text, run, more) => action(text, part.name, run, { id: `${board.name}.${part.name}`, ...more });
  const actions = [
    part.calibrates && act(part.needs_zero ? "Set zero" : "Calibrate", () => calibrate(board, part)),
    part.is_control && !part.is_on_page && act("Test", () => test(board, [part.name])),
    part.is_control && act("Wire", () => openEditor({ id: `${board.name}.${part.name}` }), part.sims.length ? {} : { class: "inviting" }),
    ...(part.table ? tableActions(board, part, act) : []),
  ];
  const facts = [
    [part.kind, part.kind === "module" ? part.table.type : part.chip?.toUpperCase()].filter(Boolean).join(" "),
    part.wires,
    part.is_control && (part.sims.join(", ") || "not wired to a sim"),
    part.included_from && `from ${part.included_from}`,
  ];
  const about = html("div", {}, html("b", {}, part.name), html("small", {}, facts.filter(Boolean).join(" · ")));
  const row = html("li", {}, html("div", { class: "build-part" }, about, html("div", { class: "row" }, ...actions.filter(Boolean))));
  if (part.parts?.length) row.append(html("ul", {}, ...part.parts.map((it) => partRow(board, it))));
  return row;
}

function showHealth() {
  for (const [name, { line, swap }] of healthLines) {
    const [link, isVirtual] = [seen.links[name], hasVirtual(name)];
    const state = isVirtual && !link?.port && !link?.state.includes("set up") ? "being built" : (link?.state ?? "not in use yet");
    line.textContent = `${isVirtual ? "virtual" : "real"} board: ${state}${link?.port && !isVirtual ? ` on ${link.port}` : ""}`;
    line.dataset.state = link?.live ? "good" : "fair";
    swap.textContent = isVirtual ? "Put the virtual board away" : "Use a virtual board";
    swap.hidden = !isVirtual && Boolean(link?.port);
  }
}

function boardCard(board) {
  const { name } = board;
  board.isVirtual = () => hasVirtual(name);
  const line = html("span", { class: "health" });
  const swap = action("", name, () => call("/build/virtual", { board: name, virtual: !board.isVirtual() }), { class: "quiet" });
  swap.removeAttribute("aria-label");
  const hasHardware = board.mcu !== "none";
  if (hasHardware) healthLines.set(name, { line, swap });
  else swap.hidden = true;
  const heading = html("div", { class: "row" }, html("h2", {}, name), html("small", {}, `${hasHardware ? board.mcu : "no board"} · ${board.file}`), line, swap);
  const card = html("section", { class: "card stack", "aria-label": `Board ${name}` }, heading);
  if (board.fault) {
    card.append(html("p", { class: "error build-outcome" }, ...withNames(`${board.fault}\nMend this in a text editor.`)));
    return card;
  }
  const hasControls = board.parts.some((it) => it.kind !== "chip");
  const actions = [
    action("Add a part", name, () => addPart(board), { label: "Add a part to", class: "primary" }),
    hasHardware && action("Add by moving", name, () => learn(board, []), { label: "Add by moving, to" }),
    hasHardware && board.mcu !== "joystick" && action("Flash", name, () => flash(board)),
    hasHardware && hasControls && action("Test all", name, () => test(board, []), { label: "Test all of" }),
    action("Name and chip", name, () => editBoard(board), { label: "Name and chip of" }),
  ].filter(Boolean);
  const hint = html("p", { class: "faint" }, "It has no parts yet. Add a knob, a switch or a display, or a module such as a whole radio.");
  const parts = board.parts.length ? html("ul", { class: "build-parts" }, ...board.parts.map((it) => partRow(board, it))) : hint;
  card.append(html("div", { class: "row" }, ...actions), parts);
  return card;
}

async function contentFor(boards) {
  if (!boards.length) return [html("section", { class: "card stack" }, html("h2", {}, "Start a panel"), await newBoardForm())];
  healthLines.clear();
  return [...boards.map(boardCard), html("div", { class: "row" }, action("Add another board", "", addBoard))];
}

async function load() {
  if (element.hidden) return;
  const number = ++loads;
  try {
    const { boards } = await call("/build/boards");
    if (number < shownLoad) return;
    shownLoad = number;
    if (same(boards, drawn)) return;
    const content = await contentFor(boards);
    if (number < shownLoad) return;
    if (drawn?.length === 0 && boards.length) lastFocused = `Add a part to ${boards[0].name}`;
    drawn = boards;
    element.replaceChildren(...content);
    showHealth();
    restoreFocus();
  } catch (error) {
    drawn = null;
    element.replaceChildren(html("p", { class: "error" }, `${error.message}.`));
  }
}

/** A redraw takes away the button that had the focus, or to which a dialog would give it back. */
function restoreFocus() {
  if (element.hidden || document.activeElement !== document.body || !lastFocused) return;
  const buttons = [...element.querySelectorAll("[data-focus]")];
  (buttons.find((it) => it.dataset.focus === lastFocused) ?? buttons.find((it) => it.matches(".primary")))?.focus({ preventScroll: true });
}

element.addEventListener("focusin", ({ target }) => (lastFocused = target.dataset.focus));
addEventListener("close", () => setTimeout(restoreFocus), { capture: true });

addView({ name: "build", title: "Build", element, onShow: load });
onFrame("files", load);
for (const key of Object.keys(seen)) {
  onFrame(key, (value) => {
    seen[key] = value;
    showHealth();
    if (key === "boards") load();
  });
}
