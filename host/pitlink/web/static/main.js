// Keeps the connection to the bridge, and hands each part of a frame to whoever draws it.

import { Cockpit } from "./cockpit.js";
import { byId } from "./dom.js";
import { Trail, showNotices, showPinTables, showSims } from "./lists.js";
import { openWirer } from "./wirer.js";

const RETRY_MS = 1000;

let socket = null;
let sims = [];

const send = (order) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(order));
const cockpit = new Cockpit(send, (control) => openWirer(control, sims));
const trail = new Trail();

const DRAW = {
  boards(boards) {
    cockpit.draw(boards);
    showPinTables(boards);
  },
  faces: (faces) => cockpit.show(faces),
  trail: (rows) => trail.show(rows, (who) => cockpit.glow(who)),
  links: (links) => cockpit.showLinks(links),
  sims: (newest) => showSims((sims = newest)),
  mismatches: (mismatches) => cockpit.mark(mismatches),
  notices: showNotices,
  waiting(number) {
    byId("confirm").hidden = !number;
    byId("confirm").onclick = () => send({ do: "confirm", number });
  },
};

function showGone(gone) {
  byId("gone").hidden = !gone;
  document.body.classList.toggle("gone", gone);
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/live`);
  socket.onopen = () => {
    showGone(false);
    trail.clear();
  };
  socket.onmessage = ({ data }) => {
    // Asking only as the screen is painted lets a slow or hidden page skip frames.
    requestAnimationFrame(() => send({ do: "next" }));
    for (const [key, value] of Object.entries(JSON.parse(data))) DRAW[key](value);
  };
  socket.onclose = () => {
    showGone(true);
    setTimeout(connect, RETRY_MS);
  };
}

byId("sync").onclick = () => send({ do: "sync" });
byId("print").onclick = () => print();
byId("show-pins").onclick = ({ target }) => {
  target.ariaPressed = byId("cockpit").hidden = byId("sheets").hidden;
  byId("sheets").hidden = !byId("cockpit").hidden;
};
connect();
