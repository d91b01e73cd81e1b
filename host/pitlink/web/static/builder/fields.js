// Draws the fields of a form. It knows the types of field, and nothing of any one part.

import { html } from "../dom.js";
import { fold, valueAt } from "./values.js";
import { button, labelled, withNames } from "./widgets.js";

const words = (key) => (typeof key === "number" ? key + 1 : key.replaceAll("_", " "));

/** As in "pins clk" or "pins 2". */
export const nameOf = (path) => path.map(words).join(" ");

const identity = (path, action = "") => ({ "data-focus": `${path.join(".")} ${action}` });

/** `form` has `schema`, `values`, `set(path, value)`, `reshape(path, value)` and `pick(path)`. */
export class Fields {
  #form;
  #opened = new Set();

  constructor(form) {
    this.#form = form;
  }

  /** The fields that are seldom needed are folded away, unless they have been given a value. */
  table(fields, path, isPlain = false) {
    const values = valueAt(this.#form.values, path) ?? {};
    const all = this.#form.schema.fieldsFor(fields, values);
    const id = path.join(".");
    const drawn = (field) => this.#field(field, [...path, field.key]);
    const rare = all.filter((it) => !isPlain && !it.main);
    const more = html("details", {}, html("summary", identity(path, "more"), "More settings"));
    more.append(html("div", { class: "build-fields" }, ...rare.map(drawn)));
    more.open = this.#opened.has(id) || rare.some((it) => values[it.key] !== undefined);
    more.ontoggle = () => (more.open ? this.#opened.add(id) : this.#opened.delete(id));
    const usual = all.filter((it) => !rare.includes(it)).map(drawn);
    return html("div", { class: "build-fields" }, ...usual, ...(rare.length ? [more] : []));
  }

  #field(field, path) {
    if (field.type === "table") return this.#group(field, path);
    if (field.type === "named") return this.#frame(words(field.key), field, ...this.#named(field, path));
    if (field.type !== "list") return labelled(words(field.key), this.#input(field, path), field.description);
    return this.#frame(words(field.key), field, this.#list(field, path));
  }

  #frame(legend, field, ...content) {
    const note = field.description ? [html("small", {}, ...withNames(field.description))] : [];
    return html("fieldset", { class: "stack" }, html("legend", {}, legend), ...note, ...content);
  }

  #group(field, path) {
    const form = this.#form;
    if (!field.optional) return this.#frame(words(field.key), field, this.table(field.fields, path, true));
    const fitted = html("input", { type: "checkbox", ...identity(path, "fitted") });
    fitted.checked = valueAt(form.values, path) !== undefined;
    fitted.onchange = () => form.reshape(path, fitted.checked ? form.schema.start(field) : undefined);
    const legend = html("label", { class: "row" }, fitted, words(field.key));
    return this.#frame(legend, field, ...(fitted.checked ? [this.table(field.fields, path)] : []));
  }

  /** Values whose names the user chooses. */
  #named(field, path) {
    const form = this.#form;
    const table = valueAt(form.values, path) ?? {};
    const row = (name) => {
      const { [name]: _, ...others } = table;
      const remove = button("−", () => form.reshape(path, others), { "aria-label": `Remove ${name}` });
      return html("div", { class: "row" }, html("code", {}, name), this.#input(field.item, [...path, name]), remove);
    };
    const name = html("input", { "aria-label": `Name for ${nameOf(path)}`, placeholder: "name", ...identity(path, "name") });
    const add = () => name.value.trim() && form.reshape(path, { ...table, [name.value.trim()]: form.schema.start(field.item) });
    const more = button("+", add, { "aria-label": `More ${nameOf(path)}`, ...identity(path, "+") });
    return [...Object.keys(table).map(row), html("div", { class: "row" }, name, more)];
  }

  #list(field, path) {
    const form = this.#form;
    const items = valueAt(form.values, path) ?? structuredClone(field.default) ?? [];
    // Showing a default must not change the form, so it is stored only once it is edited.
    const row = html("div", { class: "row build-items" });
    row.addEventListener("input", () => form.set(path, items), { capture: true });
    row.addEventListener("click", () => form.set(path, items), { capture: true });
    row.append(...items.map((item, index) => this.#input(field.item, [...path, index], item)));
    const resize = (text, sign, length) => {
      const grown = Array.from({ length }, (_, at) => (at < items.length ? items[at] : form.schema.start(field.item)));
      const label = { "aria-label": `${text} ${nameOf(path)}`, ...identity(path, sign) };
      row.append(button(sign, () => form.reshape(path, grown), label));
    };
    const mayBeEmpty = !field.required && field.default === null;
    if (items.length < (field.most ?? Infinity)) resize("More", "+", Math.max(items.length + 1, field.least));
    if (items.length > field.least) resize("Fewer", "−", items.length - 1);
    else if (items.length && mayBeEmpty) resize("Fewer", "−", 0);
    return row;
  }

  #input(field, path, value = valueAt(this.#form.values, path)) {
    if (field.type === "list") return this.#list(field, path);
    if (field.type === "table") return this.table(field.fields, path, true);
    const element = this[field.type](field, path, value);
    element.ariaLabel ??= nameOf(path);
    Object.assign(element.dataset, { focus: identity(path)["data-focus"] });
    return element;
  }

  #typed(tag, attributes, field, path, shown, parse) {
    const input = html(tag, attributes);
    input.value = shown ?? "";
    input.required = Boolean(field.required);
    input.placeholder = field.default ?? "";
    input.oninput = () => this.#form.set(path, input.value.trim() ? parse(input.value) : undefined);
    return input;
  }

  #select(options, chosen, choose) {
    const select = html("select", {}, ...options.map((it) => html("option", {}, it.label)));
    select.selectedIndex = options.findIndex(chosen);
    select.onchange = () => choose(options[select.selectedIndex].value);
    return select;
  }

  boolean(field, path, value) {
    const box = html("input", { type: "checkbox" });
    box.checked = value ?? field.default;
    box.onchange = () => this.#form.set(path, box.checked);
    return box;
  }

  number(field, path, value) {
    const limits = Object.fromEntries(["min", "max"].filter((it) => field[it] !== null).map((it) => [it, field[it]]));
    return this.#typed("input", { type: "number", step: field.whole ? 1 : "any", ...limits }, field, path, value, Number);
  }

  text(field, path, value) {
    return this.#typed("input", { spellcheck: false }, field, path, value, String);
  }

  any(field, path, value) {
    const parse = (text) => {
      try {
        return JSON.parse(text);
      } catch {
        return text;
      }
    };
    const shown = typeof value === "string" ? value : JSON.stringify(value);
    return this.#typed("input", { spellcheck: false }, field, path, shown, parse);
  }

  /** Rows of names. `sizes` names the lists that need an item for each row and each column. */
  grid(field, path, value) {
    const form = this.#form;
    const shown = value?.map((row) => [row].flat().map((it) => (it === "" ? "_" : it)).join(" ")).join("\n");
    const cells = (line) => line.trim().split(/\s+/).map((it) => (it === "_" ? "" : it));
    const area = this.#typed("textarea", { rows: 4, spellcheck: false }, field, path, shown, (text) =>
      text.trim().split(/\s*\n/).map(cells),
    );
    area.onchange = () => {
      const rows = valueAt(form.values, path) ?? [[]];
      [rows.length, Math.max(...rows.map((it) => it.length))].forEach((length, axis) => {
        const list = [...path.slice(0, -1), ...field.sizes[axis]];
        const pins = valueAt(form.values, list);
        if (pins?.length < length) form.reshape(list, Array.from({ length }, (_, at) => pins[at] ?? null));
      });
    };
    return area;
  }

  choice(field, path, value) {
    const isOpen = !field.required && field.default === null;
    const options = [...(isOpen ? [{ label: "as usual" }] : []), ...field.choices];
    const shown = value ?? field.default ?? undefined;
    return this.#select(options, (it) => String(it.value) === String(shown), (it) => this.#form.set(path, it));
  }

  /** One of the board's chips, or a new one whose fields then follow. */
  chip(field, path, value) {
    const { schema, values } = this.#form;
    const declared = Object.entries(schema.chips).filter(([, kind]) => field.kinds.includes(kind));
    const options = [
      ...declared.map(([name, kind]) => ({ value: name, label: `${name} (${kind.toUpperCase()})` })),
      ...field.kinds.map((kind) => ({ value: kind, label: `its own ${kind.toUpperCase()}` })),
      ...(field.required ? [] : [{ label: "none: only on the page" }]),
    ];
    const isChosen = (it) => (Object.hasOwn(schema.chips, value) ? it.value === value : fold(it.value) === fold(value));
    return this.#select(options, isChosen, (chip) => {
      const table = valueAt(values, path.slice(0, -1));
      for (const old of schema.inlineFields(value)) delete table[old.key];
      schema.begin(schema.inlineFields(chip), table);
      this.#form.reshape(path, chip);
    });
  }

  pin(field, path, value) {
    const shown = typeof value === "number" ? `GPIO${value}` : (value ?? (value === null ? "Choose…" : "None"));
    const attributes = { class: value === null ? "pin-slot urgent" : "pin-slot", "aria-label": `${nameOf(path)}: ${shown}` };
    return button(shown, () => this.#form.pick(path, field.required === false), attributes);
  }
}
