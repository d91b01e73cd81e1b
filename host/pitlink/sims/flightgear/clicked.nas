# Runs inside FlightGear, beside a packer whose lease it shares. cmdarg() gives the Nasal binding
# that is running, or that ran last, so it shows which scripts a click runs.

var home = props.globals.getNode(cmdarg().getValue("home"), 1);
var (out, lease) = (home.getNode("scripts", 1), home.getNode("lease", 1));
var (separator, last, scripts, each_write) = (cmdarg().getValue("separator"), cmdarg(), "", nil);

var look = func {
    var binding = cmdarg();
    if (binding._g == nil or binding.equals(last)) return;
    last = binding;
    var script = binding.getValue("script");
    if (script != nil) scripts ~= separator ~ script;
};

# A click may run several scripts in one frame. The sim reports the mouse button just before it runs
# them, so listening to every write from then until the frame begins catches each, and costs little.
var each_click = setlistener("/devices/status/mice/mouse", func(changed) {
    if (each_write == nil and changed.getName() == "button")
        each_write = setlistener(props.globals, look, 0, 2);
}, 0, 2);

var each_frame = setlistener("/sim/signals/frame", func {
    if (each_write != nil) removelistener(each_write);
    each_write = nil;
    look();
    out.setValue(scripts);
    scripts = "";
    if (lease.getValue() > 0) return;
    removelistener(each_click);
    removelistener(each_frame);
});
