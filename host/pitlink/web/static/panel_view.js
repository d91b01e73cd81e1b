// Passes each part of a frame to the code that draws the panels and the lists beside them.

import { onConnection, onFrame, send } from "./bridge.js";
import { Diagram } from "./diagram.js";
import { byId } from "./dom.js";
import { Trail, showMismatches, showNotices, showSims } from "./lists.js";
import { Panels } from "./panels.js";
import { addView, deferred, showView } from "./shell.js";

const [openEditor] = deferred("/binding_editor.js", "openEditor");
const panels = new Panels(send, openEditor);
const diagram = new Diagram();
const trail = new Trail();

addView({ name: "panels", title: "Panels", element: byId("panels") });
addView({ name: "diagram", title: "Wiring diagram", element: byId("sheets"), onShow: () => diagram.draw() });

onFrame("boards", (boards) => {
  panels.draw(boards);
  diagram.take(boards.filter((it) => it.diagram));
});
onFrame("states", (states) => panels.show(states));
onFrame("trail", (rows) => trail.show(rows, (id) => panels.glow(id)));
onFrame("links", (links) => panels.showLinks(links));
onFrame("sims", showSims);
onFrame("mismatches", (mismatches) => {
  panels.mark(mismatches);
  showMismatches(mismatches, (id) => {
    showView("panels");
    panels.find(id);
  });
});
onFrame("legends", (legends) => panels.showLegends(legends));
onFrame("notices", showNotices);
onConnection((connected) => {
  if (connected) return trail.clear();
  panels.forgetLinks();
  showSims([]);
});

byId("sync").onclick = () => send({ do: "sync" });
byId("to-mismatches").onclick = () => byId("mismatch-board").focus();
byId("to-lists").onclick = () => document.querySelector("aside").focus();
