// Shows a guided dialogue that runs in the bridge: what it says, what it asks, and its progress.

import { call, send } from "../bridge.js";
import { html } from "../dom.js";
import { openDialog, toast } from "../shell.js";
import { same } from "./values.js";
import { button, labelled, submitting, withNames } from "./widgets.js";

const MOST_BUTTONS = 12;
const TAP_MS = 150;

function drawPrompt({ number, text, answers, field }, fail) {
  const answer = (line) => call("/build/answer", { number, line });
  const offer = ([label, line]) => button(label, () => answer(line).catch(fail));
  const buttons = answers.map(offer);
  const row = html("div", { class: "row" }, ...buttons.slice(0, MOST_BUTTONS));
  const rest = buttons.slice(MOST_BUTTONS);
  const more = rest.length ? [html("details", {}, html("summary", {}, "Other answers"), html("div", { class: "row" }, ...rest))] : [];
  const question = html("p", { class: "build-question" }, ...withNames(text));
  if (!field) return [question, row, ...more];
  const input = html("input", { required: "", maxlength: 200, spellcheck: false, autocapitalize: "none" });
  return [question, submitting([labelled(field, input)], "Next", () => answer(input.value), { others: buttons })];
}

/** The means to move one input of a virtual board, or to see one output. */
function virtualControl(board, { name, motion, positions, reading }) {
  const control = `${board}.${name}`;
  const set = (position) => send({ do: "set", control, position });
  const shown = html("output", { "aria-live": "off" });
  const turn = (detents) => () => send({ do: "turn", control, detents });
  const press = () => {
    set(1);
    setTimeout(() => set(0), TAP_MS);
  };
  const slider = html("input", { type: "range", min: 0, max: 1, step: 0.05, value: reading, "aria-label": name });
  slider.oninput = () => set(Number(slider.value));
  const hands = {
    sliding: () => [slider],
    momentary: () => [button("Press", press)],
    rotary: () => [button("Anticlockwise", turn(-1)), button("Clockwise", turn(1))],
    latching: () => Array.from({ length: positions }, (_, at) => button(positions > 2 ? `${at}` : ["Off", "On"][at], () => set(at))),
  };
  const element = html("div", { class: "row", role: "group", "aria-label": `virtual ${name}` });
  element.append(html("code", {}, name), ...(hands[motion]?.() ?? []), shown);
  return { element, show: (now) => (shown.textContent = JSON.stringify(now)) };
}

class Dialogue {
  #log = html("div", { class: "stack build-transcript", role: "log" });
  #prompt = html("div", { class: "stack build-prompt", role: "group", "aria-label": "Question", "aria-live": "polite" });
  #reading = html("pre", { class: "build-reading" });
  #progress = html("progress", { "aria-label": "Progress" });
  #virtual = html("fieldset", { class: "stack build-virtual", hidden: "" }, html("legend", {}, "The virtual board"));
  #controls = new Map();
  #asked = null;
  #lastAnswer = "";

  constructor(title, path, request) {
    const stop = new AbortController();
    this.board = request.board;
    const content = [this.#prompt, this.#progress, this.#reading, this.#virtual, this.#log];
    this.dialog = openDialog({ title, content, onClose: () => stop.abort() });
    this.dialog.classList.add("build-dialogue");
    this.#prompt.onclick = ({ target }) => (this.#lastAnswer = target.textContent);
    call(path, request, { signal: stop.signal, onProgress: (state) => this.#show(state) }).then(
      ({ went_well: wentWell }) => this.#end(wentWell ? "Finished." : "Finished, but not all went well.", wentWell ? "" : "warning"),
      (error) => this.#end(error.message, "error"),
    );
  }

  #say(text, kind = "") {
    this.#log.append(html("p", { class: kind }, ...withNames(text)));
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  #show({ said = [], prompt = null, reading = "", share = null, virtual = [] }) {
    said.forEach((text) => this.#say(text));
    this.#reading.textContent = reading;
    this.#progress.hidden = Boolean(prompt);
    if (share !== null) this.#progress.value = share;
    for (const control of virtual) {
      if (!this.#controls.has(control.name)) {
        this.#controls.set(control.name, virtualControl(this.board, control));
        this.#virtual.append(this.#controls.get(control.name).element);
        this.#virtual.hidden = false;
      }
      this.#controls.get(control.name).show(control.reading);
    }
    if (!same(prompt, this.#asked)) this.#ask(prompt);
  }

  /** The same answer keeps the focus, so that a needle can be nudged by pressing Enter again. */
  #ask(prompt) {
    this.#asked = prompt;
    this.#prompt.replaceChildren(...(prompt ? drawPrompt(prompt, (error) => this.#say(error.message, "error")) : []));
    const answers = [...this.#prompt.querySelectorAll("input, button")];
    const again = answers.find((it) => /^[+-]\d/.test(it.textContent) && it.textContent === this.#lastAnswer);
    // The first answer is the one that Enter alone gives in the terminal, unless another is empty.
    const usual = prompt?.field ? answers[0] : answers[Math.max(0, prompt?.answers.findIndex(([, line]) => !line))];
    if (!this.#virtual.contains(document.activeElement)) (again ?? usual)?.focus();
  }

  #end(text, kind) {
    this.#say(text, kind);
    this.#progress.hidden = this.#virtual.hidden = true;
    this.#prompt.replaceChildren(button("Back to the board", () => this.dialog.close(), { class: "primary" }));
    this.#prompt.firstChild.focus();
  }
}

const run = (title, board, job, names, marks = []) => new Dialogue(title, "/build/dialogue", { board: board.name, job, names, marks });

export const test = (board, names) => run(`Test ${names[0] ?? board.name}`, board, "test", names);

/** Whether it could begin. */
export function learn(board, names) {
  if (!board.isVirtual()) return Boolean(run(`Find pins on ${board.name}`, board, "learn", names));
  toast("A virtual board has only what its file says. Plug in your real board, flashed if it is an ESP32, and then move the control.");
  return false;
}

export function calibrate(board, part) {
  const title = `${part.needs_zero ? "Set the zero of" : "Calibrate"} ${part.name}`;
  if (!part.has_dial) return run(title, board, "calibrate", [part.name]);
  const marks = html("input", { pattern: "\\s*(-?\\d+(\\.\\d+)?(\\s+|,\\s+|$))*", title: "Numbers, with spaces between them" });
  const note = "Both ends of the dial are measured. If it is uneven, name readings between them, as in 60 100.";
  const start = async () => {
    dialog.close();
    run(title, board, "calibrate", [part.name], marks.value.split(/[\s,]+/).filter(Boolean).map(Number));
  };
  const dialog = openDialog({ title, content: [submitting([labelled("other marks", marks, note)], "Start", start)] });
  marks.focus();
}

export async function flash(board) {
  const title = `Flash ${board.name}`;
  const ports = html("div", { class: "stack" });
  const typed = html("input", { spellcheck: false, autocapitalize: "none", placeholder: "COM5" });
  const reinstall = html("input", { type: "checkbox" });
  const look = async () => {
    const found = (await call("/build/ports", { board: board.name })).ports;
    const radio = (it) => html("input", { type: "radio", name: "port", value: it.port, ...(it.is_its_own && { checked: "" }) });
    ports.replaceChildren(...found.map((it) => html("label", { class: "row" }, radio(it), ...withNames(it.label))));
    if (!found.length) ports.append("No board is plugged in. Use a cable that carries data.");
  };
  const start = async () => {
    const port = typed.value.trim() || ports.querySelector(":checked")?.value;
    if (!port) throw new Error("Choose the board's port.");
    dialog.close();
    new Dialogue(title, "/build/flash", { board: board.name, port, reinstall: reinstall.checked });
  };
  await look();
  const content = [
    html("p", {}, "This puts pitlink's firmware and the name on your real board. Changing its parts never needs it again."),
    html("fieldset", {}, html("legend", {}, "port"), ports),
    labelled("another port", typed),
    labelled("install MicroPython anew", reinstall, "You are asked before anything is erased."),
  ];
  const others = [button("Look again", () => look().catch((error) => toast(error.message)))];
  const dialog = openDialog({ title, content: [submitting(content, "Flash", start, { others })] });
}
