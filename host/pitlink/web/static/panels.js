// Draws the panels: a plate for each board, with its controls in file order.

import { byId, html, keepingFocus, setStyles } from "./dom.js";
import { INPUTS } from "./inputs.js";
import { DRAWN, windowLink } from "./instruments.js";
import { OUTPUTS } from "./outputs.js";
import { showView, toast } from "./shell.js";

const LONGEST_CAP = 5;

const spoken = (name) => name.replaceAll(/[_-]/g, " ");
const words = ({ name }) => name.split(/[_ -]/);

/** How many words all of these names begin with. */
function sharedWords(controls) {
  const [first, ...others] = controls.map(words);
  const differs = first.findIndex((word, place) => others.some((other) => other[place] !== word));
  return differs < 0 ? first.length : differs;
}

/** Neighbours that share a screen, a module or the first word of their names, share a frame. */
function families(controls) {
  const family = ({ screen, module, key, name }) =>
    screen ? `.${screen.name}` : module ? `${module}.${key?.[0]}` : words({ name })[0];
  const found = [];
  const screens = new Map();
  for (const control of controls) {
    const last = found.at(-1);
    const mine = screens.get(family(control)) ?? (last && family(last[0]) === family(control) ? last : []);
    if (!mine.length) found.push(mine);
    if (control.screen) screens.set(family(control), mine);
    mine.push(control);
  }
  return found;
}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function wayToBuild(words) {
  const button = html("button", { class: "primary" }, words);
  button.onclick = () => showView("build");
  return button;
}

const toWindow = (name, text, attributes = {}) => html("a", { href: windowLink(name), target: "_blank", ...attributes }, text);

export class Panels {
  #parts = new Map();
  #plates = new Map();

  constructor(send, choose) {
    Object.assign(this, { send, choose });
  }

  draw(boards) {
    this.#parts.clear();
    this.#plates.clear();
    const plates = boards.length ? boards.map((board) => this.#plate(board)) : [wayToBuild("Start a panel")];
    const replace = () => byId("panels").replaceChildren(...plates);
    keepingFocus("data-control", () => keepingFocus("data-label", replace));
  }

  #plate(board) {
    const [health, note] = [html("p", { class: "health" }), html("p", { class: "warning" })];
    const kind = html("span", { class: "faint" }, `${board.virtual ? "virtual " : ""}${board.mcu === "none" ? "" : board.mcu}`);
    const all = board.controls.some((it) => it.widget in DRAWN) ? [toWindow(board.name, "Instruments alone")] : [];
    const plate = html(
      "section",
      { class: "plate", "aria-label": board.name },
      html("header", {}, html("h2", {}, board.name), kind, ...all, health),
      note,
      html("div", { class: "controls" }, ...families(board.controls).map((it) => this.#family(it))),
    );
    if (!board.controls.length) plate.lastChild.append(wayToBuild("Add a control"));
    this.#plates.set(board.name, { plate, health, note, virtual: board.virtual });
    return plate;
  }

  #family(controls) {
    const [{ screen }] = controls;
    if (screen) return this.#screen(screen, controls.map((control) => this.#part(control)));
    if (controls.length === 1) return this.#part(controls[0]).box;
    // The frame bears the words that they share, as a radio's bezel does.
    const shared = sharedWords(controls);
    const title = words(controls[0]).slice(0, shared).join(" ") || spoken(controls[0].module ?? "");
    const isKeypad = controls.every(({ key }) => key && key[0] === controls[0].key[0]);
    const boxes = controls.map((control) => {
      const { box } = this.#part(control, words(control).slice(shared).join(" ") || title, isKeypad);
      return isKeypad ? setStyles(box, { "grid-area": `${control.key[1] + 1} / ${control.key[2] + 1}` }) : box;
    });
    return html("div", { class: isKeypad ? "family keypad" : "family" }, html("h3", {}, title), ...boxes);
  }

  #screen({ glows, grid }, parts) {
    const glass = html("div", { class: glows ? "screen oled" : "screen" }, ...parts.map((part) => part.element));
    setStyles(glass, { "--rows": grid[0], "--columns": grid[1] });
    return html("div", { class: "part" }, glass, html("div", {}, ...parts.map((part) => part.label)));
  }

  #part(control, legend = control.name, isKey = false) {
    const isInput = control.widget in INPUTS;
    // A module's only button is best known by the module's name.
    const short = spoken(control.name === `${control.module}_button` ? control.module : legend);
    const cap = isKey || short.split(" ").every((word) => word.length <= LONGEST_CAP) ? short : "";
    const part = (INPUTS[control.widget] ?? OUTPUTS[control.widget] ?? DRAWN[control.widget])({ ...control, cap });
    const { element } = part;
    element.dataset.control = control.id;
    element.ariaLabel = part.name = spoken(control.name);
    if (!isInput) element.role = "img";
    else if (!control.workable) element.ariaDisabled = true;
    else {
      Object.assign(element, { tabIndex: 0, title: part.hint });
      part.enable((command) => this.send({ ...command, control: control.id }));
    }
    const attributes = { class: "label", "aria-label": `Wire ${part.name}`, "data-label": control.id };
    part.label = html("button", attributes, isKey ? "wire" : spoken(legend));
    part.label.title = `${control.kind}: ${control.pins}`;
    part.label.onclick = () => this.choose(control);
    if (!isInput && !part.unit) part.label.append((part.unit = html("span", { class: "unit" })));
    part.halo = html("span", { class: "halo" });
    part.box = html("div", { class: "part" }, html("div", { class: "seat" }, element), part.label, part.halo);
    if ((part.idle = control.idle)) {
      const title = `Show ${part.name} in a window of its own`;
      part.box.append(toWindow(control.id, "↗\ufe0e", { class: "enlarge", title, "aria-label": title }));
    }
    this.#parts.set(control.id, part);
    return part;
  }

  show(states) {
    for (const [id, state] of Object.entries(states)) {
      const part = this.#parts.get(id);
      part?.show(state);
      if (part && "says" in state) part.element.ariaLabel = `${part.name}: ${state.says}`;
    }
  }

  showLegends({ units, unwired, notes }) {
    const idle = new Set(unwired);
    for (const [id, part] of this.#parts) {
      if (part.unit) part.element.ariaDescription = part.unit.textContent = units[id] ?? "";
      part.label.classList.toggle("unwired", idle.has(id));
      part.label.ariaDescription = idle.has(id) ? "not wired" : null;
    }
    for (const [name, { note }] of this.#plates) note.textContent = Object.hasOwn(notes, name) ? notes[name] : "";
  }

  glow(id) {
    this.#parts.get(id)?.halo.animate({ opacity: [1, 0] }, { duration: 1500, easing: "ease-in" });
  }

  find(id) {
    const { box, element, label } = this.#parts.get(id);
    box.scrollIntoView({ block: "center" });
    (element.ariaDisabled ? label : element).focus({ preventScroll: true });
    this.glow(id);
  }

  mark(mismatches) {
    for (const [id, part] of this.#parts) {
      const mismatch = mismatches[id];
      if (!mismatch && !part.flag) continue;
      part.markSim?.(mismatch?.sim ?? null);
      part.flag ??= part.box.appendChild(html("button", { class: "flag" }, "≠"));
      part.flag.hidden = !mismatch;
      part.flag.ariaLabel = part.flag.title = mismatch?.text ?? "";
      part.flag.onclick = () => toast(`${part.name}: ${mismatch.text}.`);
    }
  }

  /** Without the bridge, nothing is known of the boards. */
  forgetLinks() {
    for (const [id, { idle }] of this.#parts) if (idle) this.show({ [id]: idle });
    for (const { health } of this.#plates.values()) {
      Object.assign(health, { textContent: "not known", title: "" }).dataset.state = "";
    }
  }

  showLinks(links) {
    for (const [name, { plate, health, virtual }] of this.#plates) {
      if (!Object.hasOwn(links, name)) continue;
      const { state, live, port, counters, missing_chips: missing } = links[name];
      const problems = [
        ...missing.map((chip) => `${chip} is missing`),
        counters.bad_frames && counted(counters.bad_frames, "bad frame"),
        counters.resends && counted(counters.resends, "resend"),
        counters.connections > 1 && counted(counters.connections - 1, "reconnection"),
      ].filter(Boolean);
      const trip = live && counters.round_trip && `${Math.ceil(counters.round_trip * 1000)} ms`;
      health.textContent = [state, !virtual && port, trip, ...problems].filter(Boolean).join(" · ");
      health.title = `${port ?? "No port"}: ${counted(counters.bytes_in, "byte")} in, ${counters.bytes_out} out`;
      health.dataset.state = !live ? "bad" : missing.length ? "fair" : "good";
      plate.classList.toggle("away", !live);
    }
  }
}
