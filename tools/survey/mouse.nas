# A mouse for a sim with no screen. It shares nothing with pitlink: FlightGear's own reader loads
# the model, and what a click changes is watched, not predicted. Answers go to /survey/answer.

var objects = [];
var answer = func(lines) setprop("/survey/answer", string.join("\n", lines));
var note = func(path, line) setprop(path, (getprop(path) or "") ~ line ~ "\n");

var locate = func(path, folder) {
    foreach (var place; [folder ~ "/" ~ path, getprop("/sim/aircraft-dir") ~ "/" ~ path, path])
        if (var found = resolvepath(string.normpath(place))) return found;
    return nil;
};

var load = func(path, folder, overlay, depth) {
    if (depth > 12 or !string.match(path, "*.xml")) return;
    var file = locate(path, folder);
    var model = file ? io.read_properties(file) : nil;
    if (model == nil) return;
    if (overlay != nil) props.copy(overlay, model);
    # An alias that starts with a slash points into the tree that the file was read into.
    if ((var params = model.getNode("params")) != nil)
        props.copy(params, model.getNode("/params", 1));
    var named = {};
    foreach (var animation; model.getChildren("animation")) {
        var kind = animation.getValue("type");
        if (kind != "pick" and kind != "knob" and kind != "slider") continue;
        foreach (var node; animation.getChildren("object-name")) {
            var name = string.trim("" ~ (node.getValue() or ""));
            if (!contains(named, name)) {
                named[name] = { model: model, file: file, name: name, animations: [] };
                append(objects, named[name]);
            }
            append(named[name].animations, animation);
        }
    }
    foreach (var part; model.getChildren("model")) {
        var below = string.trim(part.getValue("path") or "");
        var errors = [];
        call(load, [below, io.dirname(file), part.getNode("overlay"), depth + 1], nil, nil, errors);
        if (size(errors)) note("/survey/unread", below ~ ": " ~ errors[0]);
    }
};

var list = func {
    load(getprop("/sim/model/path"), "", nil, 0);
    var lines = [];
    foreach (var it; objects) {
        var line = it.file ~ "\t" ~ it.name ~ "\t" ~ id(it.model);
        foreach (var animation; it.animations) line ~= " " ~ animation.getIndex();
        append(lines, line);
    }
    answer(lines);
};

var holds = func(node) {
    var condition = node.getNode("condition");
    if (condition == nil or !size(condition.getChildren())) return 1;
    return props.compileCondition(condition).test();
};

var written = {};

var fire = func(parent, offset = nil) {
    if (parent != nil) foreach (var binding; parent.getChildren("binding")) call(func {
        if (!holds(binding)) return;
        if (offset != nil) binding.getNode("offset", 1).setDoubleValue(offset);
        var command = binding.getValue("command");
        if (command == "property-interpolate") {
            var node = props.globals.getNode(binding.getValue("property"), 1);
            written[node.getPath()] = binding.getValue("value");
        }
        fgcommand(command, binding);
    }, [], nil, nil, []);
};

var takes = func(action, button) {
    var enabled = 0;
    foreach (var binding; action.getChildren("binding")) enabled = enabled or holds(binding);
    foreach (var it; action.getChildren("button")) if (it.getValue() == button) return enabled;
    return 0;
};

var press = func(object, button) {
    foreach (var animation; object.animations) {
        if (!holds(animation)) continue;
        if (animation.getValue("type") == "pick") {
            foreach (var action; animation.getChildren("action")) if (takes(action, button)) {
                fire(action);
                return fire(action.getNode("mod-up"));
            }
        } elsif (button != 2) {
            var up = button == 0 or button == 3;
            fire(animation.getNode("action"), up ? 1 : -1);
            fire(animation.getNode(up ? "increase" : "decrease"));
            return fire(animation.getNode("release"));
        }
    }
};

# Clicks an object with each of some buttons in turn, and answers with what each click left behind.
# A button that has changed nothing is not clicked again.
var click = func(index, buttons) {
    var lines = [];
    var glide = globals.interpolate;
    globals.interpolate = func(node, steps...) {
        var path = (isa(node, props.Node) ? node : props.globals.getNode(node, 1)).getPath();
        if (size(steps) > 1) written[path] = steps[-2];
        call(glide, [node] ~ steps);
    };
    var touched = {};
    var listener = setlistener("/", func(node, root, mode) {
        var path = node.getPath();
        if (!mode and substr(path, 0, 7) != "/canvas") touched[path] = node;
    }, 0, 2);
    var before = nil;
    var stuck = nil;
    forindex (var turn; buttons) {
        if (buttons[turn] == stuck) continue;
        written = {};
        call(press, [objects[index], buttons[turn]], nil, nil, []);
        foreach (var path; keys(touched))
            if (!contains(written, path)) written[path] = touched[path].getValue();
        touched = {};
        var left = "" ~ buttons[turn];
        foreach (var path; sort(keys(written), cmp)) if (typeof(written[path]) == "scalar") {
            var line = path ~ "\t" ~ string.replace("" ~ written[path], "\n", " ");
            append(lines, turn ~ "\t" ~ line);
            left ~= line;
        }
        stuck = left == before ? buttons[turn] : nil;
        before = left;
    }
    removelistener(listener);
    globals.interpolate = glide;
    answer(lines);
};

# Notes in /survey/trail each value that is written to a property, until the next call.
var tracer = nil;
var trace = func(path) {
    if (tracer != nil) removelistener(tracer);
    setprop("/survey/trail", "");
    tracer = setlistener(path, func(node) note("/survey/trail", node.getValue()));
};
