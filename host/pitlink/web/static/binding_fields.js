// Draws a binding as fields. An entry is one action or choice, and holds the text of each of its keys.

import { box, button, field, redraw, select } from "./binding_inputs.js";
import { html } from "./dom.js";

const TESTS = { "is on": "", "is off": "", is: "==", "is not": "!=", "is above": ">", "is below": "<" };
const CONDITION = /^(not )?\{([^{}]+)\}(?: (==|!=|>|<) (-?[\d.]+))?$/;

let nextId = 0;
const newId = () => `binding-field-${(nextId += 1)}`;
const isFilled = (text) => [text ?? ""].flat().join("") !== "";

/** A condition as its three fields, or null if it is a formula that they cannot hold. */
function splitCondition(text) {
  if (!/[{}]/.test(text)) return { name: text, test: "is on", number: "" };
  const [, not, name, sign, number = ""] = CONDITION.exec(text) ?? [];
  if (!name || (not && sign)) return null;
  return { name, number, test: not ? "is off" : Object.keys(TESTS).find((it) => TESTS[it] === (sign ?? "")) };
}

function joinCondition({ name, test, number }) {
  if (!name.trim() || test === "is on") return name.trim();
  return test === "is off" ? `not {${name.trim()}}` : `{${name.trim()}} ${TESTS[test]} ${number.trim() || 0}`;
}

export class BindingFields {
  element = html("div", { class: "stack" });
  entries = [];
  #cards = [];

  /** `onFind(slot)` asks for a search whose result goes to that slot. */
  constructor({ onChange, onFind }) {
    Object.assign(this, { onChange, onFind });
  }

  show(form, entries, isOutput) {
    const wanted = entries.length ? entries : [{ [form.first]: "" }];
    if (JSON.stringify([form, wanted]) === JSON.stringify([this.form, this.entries])) return;
    Object.assign(this, { form, isOutput, entries: structuredClone(wanted) });
    this.#cards = [];
    this.#draw();
  }

  /** Takes the keys that bear on each action that is filled in. The others wait under "More". */
  showUsed(used) {
    const filled = this.#cards.filter(({ entry }) => Object.values(entry).some(isFilled));
    if (used.length !== filled.length) return;
    filled.forEach((card, index) => (card.used = used[index]));
    filled.forEach((card) => this.#reveal(card));
  }

  /** Where a search's result goes unless the user says otherwise: the first empty name, or the first. */
  firstSlot() {
    const slots = this.entries.flatMap((entry) => {
      const key = this.#verbOf(entry);
      const { boxes } = this.form.fields[key];
      return boxes ? Array.from({ length: boxes }, (_, index) => ({ entry, key, index })) : [{ entry, key }];
    });
    return slots.find(({ entry, key, index }) => !(index === undefined ? entry[key] : entry[key]?.[index])) ?? slots[0];
  }

  /** Puts a match into a slot, and keeps the other fields as far as they still apply. */
  fill(slot, match) {
    const { entry, key, index } = this.entries.includes(slot?.entry) ? slot : this.firstSlot();
    const takesValue = !this.form.own.includes(key);
    if (key === "when") entry.when = joinCondition({ ...(splitCondition(entry.when ?? "") ?? splitCondition("")), name: match.name });
    else if (match.is_value && index !== undefined) entry[key] = Object.assign(entry[key] || ["", ""], { [index]: match.name });
    else if (match.is_value && key === "text") entry.text = `${entry.text ?? ""}{${match.name}}`;
    else if (match.is_value && takesValue) entry[key] = match.name;
    else {
      const kept = (name) => (this.isOutput ? !(name in this.form.verbs) : name === "when");
      for (const name of Object.keys(entry)) if (!kept(name)) delete entry[name];
      const [first, ...others] = match.is_value ? [{ [this.form.first]: match.name }] : structuredClone(match.entries);
      Object.assign(entry, first);
      this.entries.splice(this.entries.indexOf(entry) + 1, 0, ...others);
    }
    this.#change();
  }

  #verbOf(entry) {
    const verbs = Object.keys(this.form.verbs);
    return verbs.find((it) => it in entry) ?? this.form.first;
  }

  #change(focusIn) {
    this.#draw();
    this.#cards.find(({ entry }) => entry === focusIn)?.element.querySelector("select, input").focus();
    this.onChange();
  }

  #draw() {
    const before = new Map(this.#cards.map((card) => [card.entry, card]));
    this.#cards = this.entries.map((entry, index) => this.#card(entry, index, before.get(entry)));
    const add = button(this.isOutput ? "Add a choice" : "Add an action", () => {
      this.entries.push({ [this.form.first]: "" });
      this.#change(this.entries.at(-1));
    });
    redraw(this.element, [...this.#cards.map((card) => card.element), html("div", {}, add)]);
  }

  #card(entry, index, { used = null, all = false } = {}) {
    const { verbs, fields } = this.form;
    const verb = this.#verbOf(entry);
    const ofVerbs = Object.values(verbs).flat();
    const others = Object.keys(fields).filter((key) => key !== "when" && !ofVerbs.includes(key));
    const strays = Object.keys(entry).filter((key) => ![...verbs[verb], ...others, "when"].includes(key));
    const optional = [...verbs[verb].slice(1), ...others, ...strays].map((key) => [key, this.#field(entry, key)]);
    const target = this.#field(entry, verb, true);
    target.classList.add("wide");
    const card = { entry, used, all, optional, verb };
    const more = button("More", () => {
      more.ariaExpanded = card.all = !card.all;
      this.#reveal(card);
    }, { class: "quiet", "aria-expanded": all });
    const remove = button("Remove", () => {
      this.entries.splice(index, 1);
      if (!this.entries.length) this.entries.push({ [this.form.first]: "" });
      this.#change(this.entries[Math.max(0, index - 1)]);
    }, { class: "quiet" });
    card.element = html(
      "fieldset",
      { class: "stack" },
      html("legend", {}, `${this.isOutput ? "Choice" : "Action"} ${index + 1}`),
      ...this.#verbChoice(entry, verb),
      target,
      ...optional.map(([, element]) => element),
      this.#condition(entry),
      html("div", { class: "row" }, more, remove),
    );
    this.#reveal(card);
    return card;
  }

  #reveal({ entry, used, all, optional, verb }) {
    for (const [key, element] of optional) {
      const bears = this.isOutput ? verb !== "text" : used?.includes(key);
      const isWanted = all || isFilled(entry[key]) || this.form.fields[key]?.required || (bears && this.form.fields[key]?.everyday);
      element.hidden = !(isWanted || element.contains(document.activeElement));
    }
  }

  #verbChoice(entry, verb) {
    const { verbs, fields } = this.form;
    if (Object.keys(verbs).length < 2) return [];
    const name = this.isOutput ? "Show" : "Action";
    const choice = select(name, Object.keys(verbs), verb);
    choice.onchange = () => {
      const [target = ""] = [entry[verb] ?? ""].flat();
      for (const key of verbs[verb]) delete entry[key];
      entry[choice.value] = fields[choice.value].boxes ? [target, ""] : target;
      this.#change(entry);
    };
    return [field(name, "", choice)];
  }

  #find(name, slot) {
    return button("Find", () => this.onFind({ ...slot, name }), { "aria-label": `Find ${name}` });
  }

  #field(entry, key, isName = false) {
    const { description = "", choices, suggestions = [], default: usual = "", boxes, lines } = this.form.fields[key] ?? {};
    const write = (text) => {
      entry[key] = text;
      this.onChange();
    };
    if (boxes) {
      const names = Array.from({ length: boxes }, (_, index) => `${key} ${index + 1}`);
      const inputs = names.map((name, index) => box(name, entry[key]?.[index]));
      for (const input of inputs) input.oninput = () => write(inputs.map((it) => it.value));
      const finds = (index) => (isName ? [this.#find(names[index], { entry, key, index })] : []);
      return field(key, description, ...inputs.flatMap((input, index) => [input, ...finds(index)]));
    }
    const text = String(entry[key] ?? "");
    if (choices) {
      const choice = select(key, [[usual && `(${usual})`, ""], ...new Set([...choices, text].filter(Boolean))], text);
      choice.onchange = () => write(choice.value);
      return field(key, description, choice);
    }
    const list = html("datalist", { id: newId() }, ...suggestions.map((it) => new Option(it)));
    const input = box(key, text, lines || text.includes("\n") ? { rows: 3 } : { placeholder: usual, ...(suggestions.length && { list: list.id }) });
    input.oninput = () => write(input.value);
    return field(key, description, input, list, ...(isName && !lines ? [this.#find(key, { entry, key })] : []));
  }

  #condition(entry) {
    const parts = splitCondition(entry.when ?? "");
    if (!parts) return this.#field(entry, "when");
    const name = box("when", parts.name, { placeholder: "always" });
    const test = select("when it", Object.keys(TESTS), parts.test);
    const number = box("compared with", parts.number, { class: "short" });
    const arrange = () => {
      // Whoever types braces is writing a whole formula.
      test.hidden = !name.value || /[{}]/.test(name.value);
      number.hidden = test.hidden || !TESTS[test.value];
    };
    name.oninput = test.onchange = number.oninput = () => {
      arrange();
      entry.when = test.hidden ? name.value : joinCondition({ name: name.value, test: test.value, number: number.value });
      this.onChange();
    };
    arrange();
    return field("when", this.form.fields.when.description, name, this.#find("when", { entry, key: "when" }), test, number);
  }
}
