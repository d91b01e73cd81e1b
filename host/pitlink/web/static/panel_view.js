// Passes each part of a frame to the code that draws the panels and the lists beside them.

import { openEditor } from "./binding_editor.js";
import { onConnection, onFrame, send } from "./bridge.js";
import { byId } from "./dom.js";
import { Trail, showNotices, showPinTables, showSims } from "./lists.js";
import { Panels } from "./panels.js";
import { addView } from "./shell.js";

const panels = new Panels(send, openEditor);
const trail = new Trail();

addView({ name: "panels", title: "Panels", element: byId("panels") });
addView({ name: "pins", title: "Pin tables", element: byId("sheets") });

onFrame("boards", (boards) => {
  panels.draw(boards);
  showPinTables(boards);
});
onFrame("states", (states) => panels.show(states));
onFrame("trail", (rows) => trail.show(rows, (id) => panels.glow(id)));
onFrame("links", (links) => panels.showLinks(links));
onFrame("sims", showSims);
onFrame("mismatches", (mismatches) => panels.mark(mismatches));
onFrame("notices", showNotices);
onConnection((connected) => connected && trail.clear());

byId("sync").onclick = () => send({ do: "sync" });
byId("print").onclick = () => print();
