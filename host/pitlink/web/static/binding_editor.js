// The dialog in which a control is wired. What is typed in it is kept until it is saved or discarded.

import { BindingFields } from "./binding_fields.js";
import { box, button, field, redraw, select } from "./binding_inputs.js";
import { BindingSearch } from "./binding_search.js";
import { call, onConnection, onFrame } from "./bridge.js";
import { html } from "./dom.js";
import { drafts } from "./edits.js";
import { openDialog, toast } from "./shell.js";

const TRY_AFTER_MS = 200;
const READ_AFTER_MS = 50;
const CHOSEN_SIM = "chosen sim";
const OTHER = "\n";
const UNWIRED = { toml: "", entries: [] };

let editor = null;

const lines = (kind, texts = []) => texts.map((text) => html("p", { class: kind }, text));

class Editor {
  #about = html("p", { class: "faint" });
  #wired = html("ul", { class: "binding-list", "aria-label": "Its bindings" });
  #scope = html("div", { class: "stack" });
  #toml = box("Binding", "", { rows: 3, maxlength: 10000 });
  #preview = html("div", { class: "binding-preview", role: "group", "aria-label": "Preview", hidden: "" });
  #findings = html("div", { class: "stack", role: "group", "aria-label": "Findings", "aria-live": "polite" });
  #outcome = html("div", { class: "stack", role: "status", "aria-label": "Outcome" });
  #saveButton = button("Save to the file", () => this.#save(), { class: "primary" });
  #discard = button("Discard changes", () => this.#takeFromFile());
  #fields = new BindingFields({ onChange: () => this.#edited(true), onFind: (slot) => this.#search.aim(slot) });
  #body = html("div", { class: "stack", hidden: "" });
  #search;
  #file = null;
  #sim = null;
  #aircraft = null;
  /** `{base, toml, entries}` while there are changes. `entries` is null unless the fields are newer. */
  #draft = null;
  /** The last draft that turned out to say just what the file does. */
  #sameAsFile = null;
  #trying = null;
  #timer = 0;
  #reads = 0;
  #saving = false;
  /** The last save's message, and the state of the files that it speaks of. */
  #saved = null;
  /** `{sim, aircraft, toml}` of the last save, until the file has been read again. */
  #written = null;

  constructor(id, channel) {
    Object.assign(this, { id, channel });
    this.#search = new BindingSearch(id, (slot, match) => this.#fields.fill(slot, match));
    this.#toml.oninput = () => this.#edited(false);
    this.#body.append(this.#wired, this.#scope, this.#search.element, this.#fields.element, field("TOML", "", this.#toml));
    const buttons = html("div", { class: "row" }, this.#saveButton, this.#discard);
    this.#saveButton.disabled = this.#discard.hidden = true;
    // Beside the panels, it lets the user try a control. It has to be modal to cover a modal dialog.
    const modal = Boolean(document.querySelector("dialog:modal")) || matchMedia("(max-width: 900px)").matches;
    this.dialog = openDialog({ title: `Wire ${id}`, content: [this.#about, this.#body], modal, onClose: () => this.#closed() });
    this.dialog.classList.add("binding-editor");
    this.dialog.append(html("div", { class: "binding-footer stack" }, this.#preview, this.#findings, this.#outcome, buttons));
    this.dialog.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#save();
    });
    this.read();
  }

  #closed() {
    this.#stopTrying();
    this.#search.stop();
    if (this.#draft && this.#draft === this.#sameAsFile) this.#keep(null);
    if (this.#draft) toast(`The wiring of ${this.id} is not saved. What you typed is kept.`);
    if (editor === this) editor = null;
  }

  get #simInfo() {
    return this.#file.sims.find((it) => it.name === this.#sim);
  }

  get #inFile() {
    return this.#simInfo.bindings.find((it) => it.aircraft === this.#aircraft) ?? UNWIRED;
  }

  get #latestToml() {
    const isWritten = this.#written?.sim === this.#sim && this.#written.aircraft === this.#aircraft;
    return (isWritten ? this.#written : this.#inFile).toml;
  }

  get #draftsId() {
    return JSON.stringify([this.#file.file, this.#file.channel]);
  }

  /** The file's unsaved bindings for this reading, each as `{name, place, sim, aircraft, base, toml, entries}`. */
  get #draftsOfFile() {
    return drafts.get(this.#draftsId) ?? [];
  }

  /** Those of this control. One that was renamed, however that was done, is known by its place. */
  #isOwn = (draft) => (this.#file.names.includes(draft.name) ? draft.name === this.#file.name : draft.place === this.#file.place);

  get #drafts() {
    return this.#draftsOfFile.filter(this.#isOwn);
  }

  #keep(draft, [sim, aircraft] = [this.#sim, this.#aircraft]) {
    const { name, place } = this.#file;
    const kept = this.#draftsOfFile.filter((it) => !this.#isOwn(it) || it.sim !== sim || it.aircraft !== aircraft);
    if (draft) kept.push({ ...draft, name, place, sim, aircraft });
    if (kept.length) drafts.set(this.#draftsId, kept);
    else drafts.drop(this.#draftsId);
    if (sim === this.#sim && aircraft === this.#aircraft) this.#draft = draft;
    this.#discard.hidden = !this.#draft;
  }

  /** Follows the file, and leaves alone whatever the user has changed. */
  async read() {
    const number = (this.#reads += 1);
    const file = await call("/binding/read", { control: this.id, channel: this.channel }).catch((error) => error);
    if (number !== this.#reads || !this.dialog.open) return;
    this.#about.className = file instanceof Error ? "error" : "faint";
    this.#about.textContent = file instanceof Error ? file.message : `${file.table} in ${file.file}`;
    if (file instanceof Error) return;
    const shown = this.#file && this.#inFile.toml;
    const isNews = JSON.stringify(file) !== JSON.stringify(this.#file);
    [this.#file, this.#written] = [file, null];
    if (shown === null) return this.#begin();
    if (isNews) this.#drawChoices();
    if (this.#draft || shown === this.#inFile.toml) return this.#try();
    if (this.#toml.value !== this.#inFile.toml) this.#outcome.replaceChildren();
    this.#show();
  }

  #begin() {
    const { sims } = this.#file;
    const chosen = sims.find((it) => it.name === sessionStorage.getItem(CHOSEN_SIM));
    const usual = sims.find((it) => it.live) ?? sims.find((it) => it.bindings.length) ?? sims.find((it) => it.searches) ?? sims[0];
    const panel = sims.at(-1);
    const sim = chosen ?? (panel.bindings.length && !usual.bindings.length ? panel : usual);
    const draft = this.#drafts.at(-1);
    this.#body.hidden = this.#saveButton.disabled = false;
    if (draft) this.#choose(draft.sim, draft.aircraft);
    else this.#chooseSim(sim.name);
    if (this.#simInfo.searches) this.#search.aim(null);
    else this.#scope.querySelector("select").focus();
  }

  #chooseSim(name) {
    const { bindings } = this.#file.sims.find((it) => it.name === name);
    this.#choose(name, bindings.findLast((it) => it.applies && it.toml)?.aircraft ?? null);
  }

  #choose(sim, aircraft) {
    [this.#sim, this.#aircraft] = [sim, aircraft];
    this.#draft = this.#drafts.find((it) => it.sim === sim && it.aircraft === aircraft) ?? null;
    this.#discard.hidden = !this.#draft;
    this.#outcome.replaceChildren(...lines("warning", this.#draft ? ["These are changes that you have not saved yet."] : []));
    this.#drawChoices();
    this.#show();
  }

  #drawChoices() {
    this.#search.setSim(this.#simInfo);
    redraw(this.#wired, this.#file.sims.flatMap((sim) => sim.bindings.map((it) => this.#wiredItem(sim, it))));
    // A list of one says nothing that the fields do not.
    this.#wired.hidden = this.#wired.children.length === (this.#inFile.toml && !this.#inFile.origin ? 1 : 0);
    redraw(this.#scope, [...this.#channelChoice(), this.#simChoice(), this.#aircraftChoice()]);
  }

  #wiredItem(sim, { aircraft, toml, acts, origin, is_own: isOwn }) {
    const name = [sim.title, aircraft && `only in ${aircraft}`].filter(Boolean).join(", ");
    const facts = [name, acts && "acts now", origin && (isOwn ? `replaces that of ${origin}` : `from ${origin}`)].filter(Boolean).join(" · ");
    const isShown = sim.name === this.#sim && aircraft === this.#aircraft;
    const item = button(html("small", {}, facts), () => this.#choose(sim.name, aircraft), { "aria-label": facts, "aria-pressed": isShown });
    item.append(html("code", {}, toml || "Not wired"));
    const restore = () => {
      this.#saveButton.focus();
      this.#save({ toml: "", entries: null, inherit: true });
    };
    return html("li", {}, item, ...(isShown && isOwn && origin ? [button(`Go back to that of ${origin}`, restore, { class: "quiet" })] : []));
  }

  /** Each reading of an instrument is wired by itself, in a dialog of its own. */
  #channelChoice() {
    const { channels, channel } = this.#file;
    if (channels.length < 2) return [];
    const choice = select("Reading", channels.map((it) => [it || "Its main reading", it]), channel);
    choice.onchange = () => openEditor({ id: this.id, channel: choice.value });
    return [field("Reading", "", choice)];
  }

  #simChoice() {
    const choice = select("Sim", this.#file.sims.map(({ title, name }) => [title, name]), this.#sim);
    choice.onchange = () => {
      sessionStorage.setItem(CHOSEN_SIM, choice.value);
      this.#chooseSim(choice.value);
    };
    return field("Sim", "", choice);
  }

  #aircraftChoice() {
    const known = [...this.#file.patterns, this.#simInfo.aircraft, this.#aircraft, ...this.#drafts.map((it) => it.aircraft)];
    const patterns = [...new Set(known.filter(Boolean))].map((it) => [`Only ${it}`, it]);
    const choice = select("Aircraft", [["Every aircraft", ""], ...patterns, ["Another…", OTHER]], this.#aircraft ?? "");
    const other = box("Which aircraft", "", { placeholder: "Its name, as in c172*", maxlength: 200, hidden: "" });
    choice.onchange = () => {
      other.hidden = choice.value !== OTHER;
      if (other.hidden) this.#choose(this.#sim, choice.value || null);
    };
    other.onchange = () => {
      if (!other.value.trim()) return;
      choice.focus();
      this.#choose(this.#sim, other.value.trim());
    };
    const hint = this.#aircraft ? "An override. Empty it to go back to the binding for every aircraft." : "";
    return field("Aircraft", hint, choice, other);
  }

  #show() {
    const { toml, entries } = this.#draft ?? this.#inFile;
    this.#toml.value = toml;
    this.#toml.placeholder = `Nothing for ${this.#aircraft ?? this.#simInfo.title}`;
    this.#fields.show(this.#simInfo.form, entries ?? this.#inFile.entries, this.#file.is_output);
    this.#try();
  }

  #takeFromFile() {
    this.#keep(null);
    this.#outcome.replaceChildren();
    this.#show();
    this.#saveButton.focus();
  }

  #edited(inFields) {
    const base = this.#draft?.base ?? this.#latestToml;
    this.#keep({ base, toml: this.#toml.value, entries: inFields ? this.#fields.entries : null });
    this.#outcome.replaceChildren();
    this.#stopTrying();
    this.#timer = setTimeout(() => this.#try(), TRY_AFTER_MS);
  }

  get #request() {
    const { toml, entries } = this.#draft ?? { toml: this.#latestToml, entries: null };
    return { control: this.id, channel: this.#file.channel, sim: this.#sim, aircraft: this.#aircraft, toml, entries };
  }

  #stopTrying() {
    clearTimeout(this.#timer);
    this.#trying?.abort();
  }

  async #try() {
    this.#stopTrying();
    // A preview keeps a connection open, and a browser allows only six for all of its tabs.
    if (document.hidden) return;
    const { signal } = (this.#trying = new AbortController());
    try {
      await call("/binding/try", this.#request, { signal, onProgress: (step) => signal.aborted || this.#tried(step) });
    } catch (error) {
      if (signal.aborted) return;
      this.#preview.hidden = true;
      this.#findings.replaceChildren(...lines("error", [error.message]));
    }
  }

  #tried({ toml, entries, used, faults, cautions, obstacle, doubts, tried, preview }) {
    if (preview) return this.#showPreview(preview);
    if (tried) return this.#findings.append(...lines("warning", doubts), ...lines("faint", doubts.length ? [] : [`${tried} has all that this names.`]));
    if (this.#draft?.entries) this.#toml.value = toml;
    else if (this.#draft) this.#fields.show(this.#simInfo.form, entries, this.#file.is_output);
    if (toml === this.#latestToml) this.#sameAsFile = this.#draft;
    this.#fields.showUsed(used);
    this.#preview.hidden = true;
    const idle = toml && obstacle ? [`This cannot act now: ${obstacle}.`] : [];
    this.#findings.replaceChildren(...lines("error", faults), ...lines("warning", cautions), ...lines("faint", idle));
  }

  #showPreview({ shows, blinks, reads }) {
    const values = Object.entries(reads).map(([name, value]) => `${name} is ${value}`);
    if (!this.#preview.children.length) this.#preview.append(html("output", { "aria-live": "off" }), html("small"));
    [shows + (blinks ? " (blinking)" : ""), values.join("\n")].forEach((text, at) => (this.#preview.children[at].textContent = text));
    this.#preview.hidden = false;
  }

  async #save(more = {}) {
    if (this.#saving || !this.#file) return;
    this.#saving = true;
    const [draft, request] = [this.#draft, this.#request];
    this.#outcome.replaceChildren(...lines("faint", ["Saving…"]));
    try {
      const saved = await call("/binding/save", { ...request, base: draft?.base ?? request.toml, ...more });
      this.#written = { ...request, toml: saved.toml };
      const isShown = request.sim === this.#sim && request.aircraft === this.#aircraft;
      // The user may have typed on while it was being saved.
      this.#keep(isShown && this.#draft !== draft ? this.#draft && { ...this.#draft, base: saved.toml } : null, [request.sim, request.aircraft]);
      if (isShown && !this.#draft) this.#toml.value = saved.toml;
      this.#report(saved);
      this.read();
    } catch (error) {
      this.#refuse(error, more);
    }
    this.#saving = false;
  }

  #report({ file, toml, state, reason, obstacle }) {
    const idle = toml && obstacle && `It does not act now, and was not tried: ${obstacle}.`;
    const why = state === "applied" ? idle : `It does not act yet. ${reason}.`;
    const done = toml ? "It acts now." : "The binding is removed.";
    const [element] = lines(why ? "warning" : "good", [`Saved in ${file}. ${why || done}`]);
    this.#outcome.replaceChildren(element);
    this.#saved = { element, state };
  }

  followFiles(state) {
    if (state !== this.#saved?.state) this.#saved?.element.remove();
  }

  #refuse({ message, details = {} }, more) {
    const again = (text, extra) =>
      button(text, () => {
        this.#saveButton.focus();
        this.#save({ ...more, ...extra });
      });
    const answers = [];
    if (details.doubts) answers.push(again("Save it anyway", { anyway: true }));
    if ("now" in details) answers.push(html("code", {}, `The file has: ${details.now || "no binding"}`), again("Replace it with mine", { base: details.now }));
    this.#findings.replaceChildren();
    this.#stopTrying();
    this.#outcome.replaceChildren(...lines("error", [`Not saved. ${message}`]), html("div", { class: "row" }, ...answers));
  }
}

export function openEditor({ id, channel }) {
  editor?.dialog.close();
  editor = new Editor(id, channel);
}

let readTimer = 0;

/** One edit shows in several keys of a frame, and one reading is enough for them all. */
function readSoon() {
  clearTimeout(readTimer);
  readTimer = setTimeout(() => editor?.read(), READ_AFTER_MS);
}

for (const key of ["boards", "files", "sims"]) onFrame(key, readSoon);
onFrame("files", ({ state }) => editor?.followFiles(state));
onConnection(readSoon);
document.addEventListener("visibilitychange", readSoon);
