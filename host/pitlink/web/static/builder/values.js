// The values of a form, which mirror a part's table. A pin that is null is still to be chosen.

const FIRST_PLACEHOLDER = 9000;

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const isTable = (value) => value?.constructor === Object;

export const valueAt = (values, path) => path.reduce((value, key) => value?.[key], values);

export function setAt(values, path, value) {
  const holder = path.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}), values);
  holder[path.at(-1)] = value;
}

/** People write "ESP32-S3" and "MAX7219". */
export const fold = (chip) => String(chip).toLowerCase().replace(/[-_ ]/g, "");

/** Numbers in a list usually have to rise, as those of a range do. */
const blank = (field, path) => (field.type === "number" && Number.isInteger(path.at(-1)) ? field.blank + path.at(-1) : field.blank);

export class Schema {
  /** `forms` come from the bridge, and `chips` gives the kind of each chip that the board has. */
  constructor(forms, chips, hasBoard) {
    this.hasBoard = hasBoard;
    this.chips = chips;
    this.chipForms = new Map(forms.filter((it) => it.kind === "chip").map((it) => [fold(it.type), it]));
  }

  /** The fields of the chip that a display declares in its own table. */
  inlineFields(chip) {
    return Object.hasOwn(this.chips, chip) ? [] : (this.chipForms.get(fold(chip))?.fields ?? []);
  }

  fieldsFor(fields, values) {
    const isOwn = (inner) => fields.some((it) => it.key === inner.key);
    return fields.flatMap((field) => {
      const inline = field.type === "chip" ? this.inlineFields(values?.[field.key]) : [];
      return [field, ...inline.filter((it) => !isOwn(it))];
    });
  }

  /** What a field holds when it is first shown. */
  start(field) {
    switch (field.type) {
      case "pin":
        return null;
      case "list":
        return Array.from({ length: field.start ?? field.least }, () => this.start(field.item));
      case "table":
        return this.begin(field.fields, {});
      case "choice":
        return field.blank;
      case "chip":
        return this.hasBoard || field.required ? field.kinds[0] : undefined;
    }
  }

  /** Gives a value to each field that needs one, and returns the values. */
  begin(fields, values) {
    const isNeeded = (it) => (it.required || it.start) && values[it.key] === undefined;
    for (const field of fields.filter(isNeeded)) values[field.key] = this.start(field);
    for (const field of this.fieldsFor(fields, values).filter(isNeeded)) values[field.key] = this.start(field);
    return values;
  }

  /** Calls `visit(field, value, path)` for each field that has no others inside it. */
  walk(field, value, path, visit) {
    if (field.type === "table") {
      const fields = isTable(value) ? this.fieldsFor(field.fields, value) : [];
      for (const inner of fields) this.walk(inner, value[inner.key], [...path, inner.key], visit);
    } else if (field.type === "list" && Array.isArray(value)) {
      value.forEach((item, index) => this.walk(field.item, item, [...path, index], visit));
    } else if (field.type === "named" && isTable(value)) {
      for (const [name, item] of Object.entries(value)) this.walk(field.item, item, [...path, name], visit);
    } else visit(field, value, path);
  }

  /** The paths of the pins that are still to be chosen. */
  gaps(fields, values) {
    const paths = [];
    const note = (field, value, path) => field.type === "pin" && value === null && paths.push(path);
    this.walk({ type: "table", fields }, values, [], note);
    return paths;
  }

  /** A copy that is whole enough to be checked, with a placeholder for each pin in `asked`. */
  completed(fields, values, asked) {
    const copy = structuredClone(values);
    let next = FIRST_PLACEHOLDER;
    for (const path of asked) setAt(copy, path, next++);
    this.walk({ type: "table", fields }, copy, [], (field, value, path) => {
      if (field.type === "pin" && value === null) setAt(copy, path, next++);
      else if (field.type === "grid" || (field.required && (value ?? null) === null)) setAt(copy, path, blank(field, path));
    });
    return { values: copy, placeholders: asked.map((_, index) => FIRST_PLACEHOLDER + index) };
  }

  /** A module's part may be written in short, as in `swap = 4`. The form needs its whole table. */
  unfolded(fields, table) {
    const values = structuredClone(table);
    for (const field of fields.filter((it) => it.type === "table")) {
      const value = values[field.key];
      if (isTable(value)) values[field.key] = this.unfolded(field.fields, value);
      else if (!field.optional) continue;
      else if (same(value, [])) delete values[field.key];
      else if (value !== undefined) values[field.key] = { [field.short[Array.isArray(value) ? 0 : 1]]: value };
      else if (field.built_in) values[field.key] = {};
    }
    return values;
  }

  /** The table as a person would write it, without the keys that say nothing. */
  written(fields, values) {
    const known = this.fieldsFor(fields, values);
    const table = "type" in values ? { type: values.type } : {};
    for (const field of known) table[field.key] = this.#writtenValue(field, values[field.key]);
    const others = Object.entries(values).filter(([key]) => !(key in table));
    return Object.fromEntries([...Object.entries(table), ...others].filter(([, value]) => value !== undefined));
  }

  #writtenValue(field, value) {
    if (field.type === "table" && isTable(value)) {
      const table = this.written(field.fields, value);
      const [key, ...more] = Object.keys(table);
      if (key === undefined) return field.optional && !field.built_in ? table : undefined;
      const isShort = !more.length && !isTable(table[key]) && key === field.short?.[Array.isArray(table[key]) ? 0 : 1];
      return isShort ? table[key] : table;
    }
    if (field.built_in) return [];
    return !field.required && [field.default, [], {}].some((it) => same(it, value)) ? undefined : value;
  }
}

/** The keys that differ between two tables, with null for one that has gone. */
export function changedKeys(before, after) {
  const keys = Object.keys({ ...after, ...before }).filter((key) => !same(before[key], after[key]));
  return Object.fromEntries(keys.map((key) => [key, after[key] ?? null]));
}
