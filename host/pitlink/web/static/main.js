// Each module adds its own views and listeners as it is imported. The first view is shown first.

import "./panel_view.js";
import "./builder/view.js";
import "./status_line.js";

import { connect } from "./bridge.js";
import { showLinkedView } from "./shell.js";

showLinkedView();
connect();
