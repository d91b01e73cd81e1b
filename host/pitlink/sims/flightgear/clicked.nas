# Runs inside FlightGear, beside a packer whose lease it shares. cmdarg() goes on giving the last
# Nasal binding that ran, so looking at it on each frame shows which scripts a click has run.

var home = props.globals.getNode(cmdarg().getValue("home"), 1);
var (out, lease) = (home.getNode("script", 1), home.getNode("lease", 1));
var last = cmdarg();

var each_frame = setlistener("/sim/signals/frame", func {
    if (lease.getValue() <= 0) return removelistener(each_frame);
    var binding = cmdarg();
    if (binding == nil or binding._g == nil or binding.equals(last)) return;
    last = binding;
    if (binding.getNode("script") == nil) return;
    # A binding of the model still hangs below its animation, which names the object.
    var object = "";
    for (var node = binding; node != nil and object == ""; node = node.getParent())
        if (node.getNode("object-name") != nil) object ~= node.getValue("object-name");
    out.setValue(object ~ "\n" ~ binding.getValue("script"));
});
