// The dialogs in which a part is chosen, and its table is filled in.

import { call } from "../bridge.js";
import { html, keepingFocus } from "../dom.js";
import { drafts } from "../edits.js";
import { openDialog, toast } from "../shell.js";
import { learn } from "./dialogue.js";
import { Fields, nameOf } from "./fields.js";
import { openPinPicker } from "./pin_picker.js";
import { Schema, changedKeys, fold, same, setAt, valueAt } from "./values.js";
import { button, labelled, outcome, submitting } from "./widgets.js";

const CHECK_AFTER_MS = 250;

const formsOf = async (board) => (await call("/build/forms", { board: board.name })).forms;

const titleOf = (form) => (form.kind === "chip" ? form.type.toUpperCase() : (form.type ?? form.kind));

function freeName(board, form) {
  const stem = (form.type ?? form.kind).replace(/^.*\/|\.toml$/g, "").replace(/\W/g, "_").replace(/^(?=\d)/, "chip_");
  const taken = new Set(board.parts.flatMap((it) => [it, ...it.parts]).map((it) => it.name));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
  return name;
}

class PartForm {
  #said = outcome();
  #area = html("div");
  #fields = new Fields(this);
  #timer = 0;
  #checks = 0;

  /** Without a `part`, it makes a new one. */
  constructor(board, forms, form, part) {
    Object.assign(this, { board, form, part, schema: new Schema(forms, board.chips, board.mcu !== "none") });
    this.id = `${board.path} ${form.kind} ${part ? `named ${part.name}` : `new ${form.type}`}`;
    const table = part?.table ?? (form.type ? { type: form.type } : {});
    const values = this.schema.unfolded(form.fields, table);
    this.fresh = {
      name: part?.name ?? freeName(board, form),
      version: board.version,
      before: part ? this.schema.written(form.fields, values) : {},
      values: part ? values : this.schema.begin(form.fields, values),
    };
    const kept = drafts.get(this.id);
    // JSON has no undefined, and a new part cannot clash with what was saved since.
    this.draft = kept ? { ...kept, ...(part ? {} : { version: board.version }) } : structuredClone(this.fresh);
    this.#open(Boolean(kept));
  }

  get values() {
    return this.draft.values;
  }

  #open(wasKept) {
    const { board, form, part, draft } = this;
    const name = html("input", { required: "", spellcheck: false, autocapitalize: "none" });
    name.value = draft.name;
    name.oninput = () => {
      draft.name = name.value.trim();
      this.#changed();
    };
    const others = [button("Discard", () => this.#finish())];
    if (form.learnable) others.push(button("Find its pins by moving it", () => this.#learn()));
    const content = [
      html("p", { class: "faint" }, form.summary),
      ...(wasKept ? [html("p", { class: "warning" }, "This is what you had filled in, and not yet saved.")] : []),
      labelled("name", name, part ? "Whatever refers to it follows a new name." : ""),
      this.#area,
    ];
    const label = part ? "Save" : "Add";
    this.dialog = openDialog({
      title: part ? `${part.name} (${titleOf(form)})` : `New ${titleOf(form)} on ${board.name}`,
      content: [submitting(content, label, () => this.#save(), { said: this.#said, others })],
    });
    this.#draw();
    name.focus();
    name.select();
    this.#suggest();
  }

  #draw() {
    keepingFocus("data-focus", () => this.#area.replaceChildren(this.#fields.table(this.form.fields, [])));
  }

  #changed() {
    drafts.set(this.id, this.draft);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), CHECK_AFTER_MS);
  }

  set(path, value) {
    if (valueAt(this.values, path) === value) return;
    setAt(this.values, path, value);
    this.#changed();
  }

  /** For a change that adds fields or takes some away. */
  reshape(path, value) {
    setAt(this.values, path, value);
    this.#changed();
    this.#draw();
    this.#suggest();
  }

  #request(values, name) {
    const { board, form, part, draft } = this;
    const keys = changedKeys(draft.before, this.schema.written(form.fields, values));
    return { board: board.name, version: draft.version, kind: form.kind, name: part?.name ?? name, is_new: !part, keys };
  }

  #askAbout(path, pins) {
    const { values, placeholders } = this.schema.completed(this.form.fields, this.values, pins);
    return call(path, { ...this.#request(values, this.fresh.name), placeholders });
  }

  /** Requests take turns, so that two of them never hand out the same pin. */
  #suggest() {
    const fill = async () => {
      const gaps = () => this.schema.gaps(this.form.fields, this.values);
      const asked = gaps();
      if (!asked.length) return this.#check();
      const { pins } = await this.#askAbout("/build/suggest", asked);
      const open = gaps();
      asked.forEach((path, at) => open.some((it) => same(it, path)) && setAt(this.values, path, pins[at]));
      this.#draw();
      this.#check();
    };
    this.suggested = Promise.resolve(this.suggested).then(fill).catch(this.#said.fail);
  }

  async pick(path, mayBeNone) {
    try {
      await this.suggested;
      const { packages } = await this.#askAbout("/build/pins", [path]);
      const current = valueAt(this.values, path);
      const onChoose = (pin) => this.reshape(path, pin);
      openPinPicker({ title: `${this.draft.name}: ${nameOf(path)}`, packages, current, mayBeNone, onChoose });
    } catch (error) {
      this.#said.fail(error);
    }
  }

  #send(more = {}) {
    const [gap] = this.schema.gaps(this.form.fields, this.values);
    if (gap) throw new Error(`No safe pin is free for ${nameOf(gap)}. Choose one, or add an expander first.`);
    return call("/build/save", { ...this.#request(this.values, this.draft.name), new_name: this.draft.name, ...more });
  }

  /** A field that is still empty is no fault yet. */
  async #check() {
    const number = ++this.#checks;
    const isOwn = (text) => text.includes(`.${this.part?.name ?? this.draft.name}`);
    try {
      const isFilled = this.dialog.querySelector("form").checkValidity();
      const { cautions } = isFilled ? await this.#send({ check_only: true }) : { cautions: [] };
      if (number === this.#checks) this.#said.warn(cautions.filter(isOwn));
    } catch (error) {
      if (number === this.#checks) this.#said.fail(error);
    }
  }

  async #save() {
    await this.suggested;
    clearTimeout(this.#timer);
    this.#checks++;
    try {
      const { file, state, reason } = await this.#send();
      this.#finish();
      toast(state === "applied" ? `Saved ${this.draft.name} in ${file}.` : `Saved in ${file}. ${reason}.`);
    } catch (error) {
      if (!error.details?.clashes) throw error;
      const { boards } = await call("/build/boards");
      this.draft.version = boards.find((it) => it.name === this.board.name)?.version ?? this.draft.version;
      throw new Error(`${error.message}. Save again to put yours in its place.`);
    }
  }

  #learn() {
    if (learn(this.board, [this.part?.name ?? this.draft.name])) this.#finish();
  }

  #finish() {
    clearTimeout(this.#timer);
    drafts.drop(this.id);
    this.dialog.close();
  }
}

export async function editPart(board, part) {
  const forms = await formsOf(board);
  const isIts = (it) => it.kind === part.kind && (it.type === null || fold(it.type) === fold(part.table.type));
  const form = forms.find(isIts);
  if (!form) throw new Error(`There is no form for a ${part.kind} of this type. Change it in ${board.file}`);
  new PartForm(board, forms, form, part);
}

export async function addPart(board) {
  const forms = await formsOf(board);
  const search = html("input", { type: "search", "aria-label": "Search the parts", placeholder: "Search, as in radio or expander" });
  const list = html("div", { class: "stack" });
  const offer = (form) => {
    const choose = () => {
      dialog.close();
      new PartForm(board, forms, form);
    };
    const element = button(html("b", {}, titleOf(form)), choose, { "aria-label": titleOf(form), "aria-description": form.summary });
    element.append(html("small", {}, form.summary));
    return element;
  };
  search.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = forms.filter((it) => words.every((word) => `${it.group} ${titleOf(it)} ${it.summary}`.toLowerCase().includes(word)));
    const groups = [...new Set(found.map((it) => it.group))];
    const offers = (group) => html("div", { class: "build-offers" }, ...found.filter((it) => it.group === group).map(offer));
    list.replaceChildren(...groups.flatMap((group) => [html("h3", {}, group), offers(group)]));
    if (!found.length) list.append("No part has those words.");
  };
  search.oninput();
  const dialog = openDialog({ title: `Add a part to ${board.name}`, content: [search, list] });
  search.focus();
}
