// Reads and changes board files, and keeps what has been typed until it is saved.

import { call } from "./bridge.js";

/**
 * Gives `{file, version, own, written, table, order}`. `own` is the board's own file, `written` has its
 * includes merged in, and `table` also has the controls of its modules and keypads in their place.
 */
export const readBoard = (board) => call("/read", { board });

/**
 * Takes `{board, version, label, changes, check_only}`, where `version` is the one that the user saw.
 * A change is `{key, value}`, `{key, toml}`, `{rename, to}` or `{move, before}`. If someone else has
 * changed the same key since, the error has `details.clashes`.
 */
export const edit = (request) => call("/edit", request);

const stored = (id) => `draft ${id}`;

/** A draft outlasts its dialog, its page and the bridge. */
export const drafts = {
  get: (id) => JSON.parse(localStorage.getItem(stored(id))),
  set: (id, draft) => localStorage.setItem(stored(id), JSON.stringify(draft)),
  drop: (id) => localStorage.removeItem(stored(id)),
};
