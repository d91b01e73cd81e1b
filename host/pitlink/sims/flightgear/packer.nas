# Runs inside FlightGear. On each frame it writes "SERIAL SLOT=VALUE ..." for what has changed.
# Nasal's collector stops the sim, so a frame allocates for little but the values that changed.
# Its nodes are left behind: removing one that a websocket has listened to can crash FlightGear.

var QUIET_FRAMES = 120;
var SWEPT_A_FRAME = 16;
var LOOKED_UP_A_FRAME = 2;

var home = props.globals.getNode(cmdarg().getValue("home"), 1);
var (out, lease) = (home.getNode("changes", 1), home.getNode("lease", 1));
var paths = split(" ", cmdarg().getValue("paths"));
var (nodes, tags, last, changed_at, alarms, awake) = ([], [], [], [], [], []);
var (get, none, frame, serial, swept, looked_up) = (props._getValue, [], 0, 0, 0, 0);
var absent = props.Node.new();

forindex (var i; paths) {
    append(nodes, props.globals.getNode(paths[i], 1)._g);
    append(tags, " " ~ i ~ "=");
    append(last, "");
    append(changed_at, 0);
    append(alarms, nil);
    append(awake, i);
}

# A quiet value sleeps behind a listener, which costs nothing until it changes. A busy one is
# cheaper to look at, and so is a tied one, which calls no listener.
var wake = func(i) {
    if (alarms[i] == nil) return;
    removelistener(alarms[i]);
    alarms[i] = nil;
    append(awake, i);
};
var doze = func(i) {
    var node = props.wrapNode(nodes[i]);
    if (node.getAttribute("tied") or node.getAttribute("alias")) changed_at[i] = 1e300;
    else alarms[i] = setlistener(node, func wake(i), 0, 0);
    return alarms[i] != nil;
};

# A node that has been removed keeps its last value, and another may have taken its path.
var look_up = func(i) {
    var node = props.globals.getNode(paths[i]);
    if (node == nil) node = absent;
    if (node.equals(nodes[i])) return;
    wake(i);
    nodes[i] = node._g;
    changed_at[i] = frame;
};

var pack = func {
    var text = "";
    foreach (var i; awake) if (get(nodes[i], none) != last[i]) {
        var value = last[i] = get(nodes[i], none);
        if (num(value) == nil) value = value == "true" ? 1 : value == "false" ? 0 : "nan";
        text ~= tags[i] ~ value;
        changed_at[i] = frame;
    }
    if (size(text)) out.setValue((serial += 1) ~ text);
};

lease.setIntValue(cmdarg().getValue("frames"));
var each_frame = setlistener("/sim/signals/frame", func {
    if (lease.getValue() <= 0) {
        removelistener(each_frame);
        forindex (var i; nodes) wake(i);
        return out.setValue("ended");
    }
    lease.setIntValue(lease.getValue() - 1);
    # A node may become tied while it sleeps.
    for (var n = 0; n < SWEPT_A_FRAME; n += 1) {
        if ((swept += 1) == size(nodes)) swept = 0;
        if (get(nodes[swept], none) != last[swept]) wake(swept);
    }
    for (var n = 0; n < LOOKED_UP_A_FRAME; n += 1) {
        if ((looked_up += 1) == size(nodes)) looked_up = 0;
        look_up(looked_up);
    }
    pack();
    if (math.fmod(frame += 1, QUIET_FRAMES) != 0) return;
    var still_awake = [];
    foreach (var i; awake)
        if (changed_at[i] > frame - QUIET_FRAMES or !doze(i)) append(still_awake, i);
    awake = still_awake;
});
