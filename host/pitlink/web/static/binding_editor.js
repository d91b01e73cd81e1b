// The binding editor, which searches the sim and saves a binding to the chosen control's file.

import { call as post, onFrame } from "./bridge.js";
import { byId, html } from "./dom.js";

let control = null;
let version = "";
let opened = 0;
let sims = [];

onFrame("sims", (newest) => (sims = newest));

function say(text, isError = false) {
  byId("outcome").textContent = text;
  byId("outcome").className = isError ? "error" : "";
}

/** Gives nothing if the call failed, or if the user has gone on to another control meanwhile. */
async function call(path, more = {}) {
  const asked = opened;
  const body = { control: control.id, dialect: byId("dialect").value, ...more };
  const answer = await post(`/${path}`, body).catch((error) => ({ error: error.message }));
  if (asked !== opened) return null;
  return answer.error ? say(answer.error, true) : answer;
}

async function load() {
  opened += 1;
  version = byId("toml").value = "";
  byId("matches").replaceChildren();
  say("");
  const binding = await call("binding");
  if (!binding) return;
  [version, byId("toml").value] = [binding.version, binding.toml];
  if (binding.overrides.length) say(`In ${binding.overrides.join(", ")}, an [aircraft] table wins over this`);
}

function offer({ name, description, toml }) {
  const choice = html("button", {}, html("code", {}, name), html("small", {}, description));
  choice.onclick = () => {
    byId("toml").value = toml;
    byId("toml").focus();
  };
  return html("li", {}, choice);
}

byId("find").onsubmit = async (event) => {
  event.preventDefault();
  say("Searching…");
  const found = await call("search", { word: byId("word").value });
  if (!found) return;
  byId("matches").replaceChildren(...found.matches.map(offer));
  say(found.matches.length ? "" : "Nothing found, or the sim cannot be asked. You can type a name in quotes");
};

byId("save").onsubmit = async (event) => {
  event.preventDefault();
  const saved = await call("save", { toml: byId("toml").value, version });
  if (!saved) return;
  version = saved.version;
  say(`Saved in ${saved.file}`);
};

byId("dialect").onchange = byId("reload").onclick = load;
byId("close").onclick = () => (byId("editor").hidden = true);

export function openEditor(chosen) {
  control = chosen;
  const option = ({ label, dialect, live }) => new Option(label, dialect, live, live);
  byId("dialect").replaceChildren(...sims.map(option));
  byId("dialect").hidden = sims.length < 2;
  byId("editor-name").textContent = control.id;
  byId("editor-pins").textContent = `${control.kind}: ${control.pins}`;
  byId("editor").hidden = false;
  byId("word").focus();
  load();
}
