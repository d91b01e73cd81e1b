# Runs inside FlightGear, beside a packer whose lease it shares. cmdarg() gives the Nasal binding
# that is running, or that ran last, so it shows which scripts a click runs.

var home = props.globals.getNode(cmdarg().getValue("home"), 1);
var (out, lease) = (home.getNode("scripts", 1), home.getNode("lease", 1));
var (separator, last, scripts, each_write) = (cmdarg().getValue("separator"), cmdarg(), "", nil);
var uses = props.globals.getNode(cmdarg().getValue("uses"), 1);
var buttons = props.globals.getNode("/devices/status/mice/mouse", 1).getChildren("button");
var count_use = func uses.setIntValue((uses.getValue() or 0) + 1);

var look = func {
    var binding = cmdarg();
    if (binding._g == nil or binding.equals(last)) return;
    last = binding;
    var script = binding.getValue("script");
    if (script != nil) scripts ~= separator ~ script;
};

# A click may run several scripts in one frame. The sim reports the mouse button just before it runs
# them, so listening to every write from then until the frame begins catches each, and costs little.
# Version 2024.1 tells a node's parents of a write only while this setting is on.
var tells_parents = props.globals.getNode("/sim/property-locking/parent_listeners");
var told_parents = tells_parents != nil and tells_parents.getBoolValue();
var on_button = func {
    count_use();
    if (each_write != nil) return;
    if (tells_parents != nil) tells_parents.setBoolValue(1);
    each_write = setlistener(props.globals, look, 0, 2);
};
var each_click = [];
foreach (var button; buttons) append(each_click, setlistener(button, on_button));

var each_frame = setlistener("/sim/signals/frame", func {
    if (each_write != nil) {
        removelistener(each_write);
        if (tells_parents != nil) tells_parents.setBoolValue(told_parents);
    }
    each_write = nil;
    # A lever is dragged for as long as a button is down.
    foreach (var button; buttons) if (button.getBoolValue()) count_use();
    look();
    out.setValue(scripts);
    scripts = "";
    if (lease.getValue() > 0) return;
    foreach (var listener; each_click) removelistener(listener);
    removelistener(each_frame);
});
