// The line that always says whether the files are applied, broken or waiting, with Undo beside it.

import { call, hasKey, isOwner, onConnection, onFrame } from "./bridge.js";
import { byId } from "./dom.js";
import { toast } from "./shell.js";

const COLORS = { applied: "good", waiting: "fair", broken: "bad" };

let files = null;
let connected = false;

function words({ state, reason, names }) {
  if (state === "broken") return `Broken, so ${names.length ? "the old wiring stays" : "nothing flies yet"}. ${reason}`;
  if (state === "waiting") return `Waiting. ${reason}. Apply it once the wires are changed.`;
  return names.length ? `Applied: ${names.join(", ")}` : "There is no board file yet";
}

function watchOnly() {
  if (isOwner()) return "";
  const why = hasKey() ? "This link's key is out of date" : "This page can only watch";
  return ` · ${why}. To change anything, open the link that pitlink printed.`;
}

function draw() {
  const known = connected && files;
  byId("files").hidden = !known;
  const text = known ? words(files) + watchOnly() : "";
  // A screen reader would read the line out again each time that it was written.
  if (byId("files").textContent !== text) byId("files").textContent = text;
  byId("files").dataset.state = COLORS[files?.state];
  const mayEdit = known && isOwner();
  byId("confirm").hidden = !(mayEdit && files.waiting);
  byId("undo").hidden = !isOwner();
  byId("undo").disabled = !(mayEdit && files.undo);
  byId("redo").hidden = !(mayEdit && files.redo);
  for (const name of ["undo", "redo"]) byId(name).title = files?.[name] ? `${byId(name).textContent} ${files[name].label}` : "";
}

async function takeBack(name) {
  if (!files?.[name]) return;
  const { number, label } = files[name];
  try {
    await call("/undo", { number, redo: name === "redo" });
    toast(`${name === "redo" ? "Redone" : "Undone"}: ${label}`);
  } catch (error) {
    toast(error.message);
  }
}

onFrame("files", (newest) => {
  files = newest;
  draw();
});
onFrame("owner", draw);
onConnection((now, reason) => {
  connected = now;
  byId("gone").hidden = now;
  if (!now && byId("gone").textContent !== reason) byId("gone").textContent = reason;
  document.body.classList.toggle("gone", !now);
  draw();
});

byId("undo").onclick = () => takeBack("undo");
byId("redo").onclick = () => takeBack("redo");
byId("confirm").onclick = () => call("/confirm", { number: files.waiting }).catch((error) => toast(error.message));

addEventListener("keydown", (event) => {
  // In a field, these keys undo the typing.
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.closest("input, textarea")) return;
  event.preventDefault();
  takeBack(event.shiftKey ? "redo" : "undo");
});
