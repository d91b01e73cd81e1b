# Runs inside FlightGear. It copies the visible part of a CDU's properties into one string.
# It works only when pitlink polls it, so a bridge that has crashed leaves no load behind.
# Its nodes are left in place: removing one that a websocket has listened to can crash FlightGear.

var MAX_NODES = 10000;
var POLLS_A_SWEEP = 16;
var POLLS_A_LOOK = 4;
var END = "\x1f";
var (BRANCH, WORD, NUMBER) = (1, 2, 3);
var OF_A_CANVAS = {
    group: BRANCH, text: BRANCH, path: BRANCH, tf: BRANCH,
    font: WORD, fill: WORD, stroke: WORD, alignment: WORD, "character-size": NUMBER,
    view: NUMBER, size: NUMBER, cmd: NUMBER, coord: NUMBER,
    m: NUMBER, t: NUMBER, s: NUMBER, rot: NUMBER,
};

var wanted = "" ~ cmdarg().getValue("name");
var is_canvas = wanted[0] != `/`;
var home = props.globals.getNode(cmdarg().getValue("home"), 1);
var (poll, answer) = (home.getNode("poll", 1), home.getNode("answer", 1));
var out = home.getNode("tree", 1);
var (get, attribute) = (props._getValue, props._getAttribute);
var (none, children, other) = ([], ["children"], [nil]);
var (source, root, alarm, sent) = (nil, nil, nil, "");
var (serial, room, may_look, is_sweep, owes_look) = (0, 0, 0, 0, 0);
var seen = [];

var find_source = func {
    if (!is_canvas) {
        var output = props.globals.getNode(wanted ~ "/output");
        return output == nil ? nil : output.getParent();
    }
    # An aircraft that starts its displays again leaves the old canvases behind.
    var newest = nil;
    foreach (var it; props.globals.getNode("/canvas/by-index", 1).getChildren("texture"))
        if (streq("" ~ (it.getValue("name") or ""), wanted)) newest = it;
    return newest;
};

var kind_of = func(node, name, parent) {
    if (is_canvas) return name == "text" and parent.name == "text" ? WORD : OF_A_CANVAS[name];
    if (parent == root and name != "output" and name != "input") return nil;
    return attribute(node, children) ? BRANCH : WORD;
};

var new_branch = func(node, name, index) {
    return { node: node, name: name, key: [name, index], tag: name ~ " " ~ index, count: -1, text: "" };
};

var list_children = func(it) {
    it.count = attribute(it.node, children);
    (it.visible, it.branches, it.words, it.numbers, it.own) = (nil, [], [], [], nil);
    foreach (var node; props._getChildren(it.node, none)) {
        var name = props._getName(node, none);
        if (is_canvas and name == "visible") it.visible = node;
        var kind = kind_of(node, name, it);
        if (kind == nil) continue;
        var index = props._getIndex(node, none);
        if (kind == BRANCH) append(it.branches, new_branch(node, name, index));
        else append(kind == WORD ? it.words : it.numbers, [node, "", name ~ " " ~ index]);
    }
};

# Children may have been removed, and as many added. A leaf that is removed loses its value.
var has_other_children = func(it) {
    foreach (var branch; it.branches) {
        other[0] = props._getChild(it.node, branch.key);
        if (other[0] == nil or !props._equals(branch.node, other)) return 1;
    }
    foreach (var leaf; it.words) if (get(leaf[0], none) == nil) return 1;
    return size(it.numbers) and get(it.numbers[0][0], none) == nil;
};

var own_text = func(it) {
    var text = it.tag ~ END;
    foreach (var leaf; it.words) {
        var word = find(END, leaf[1]) < 0 ? leaf[1] : string.join("?", split(END, leaf[1]));
        text ~= leaf[2] ~ " " ~ word ~ END;
    }
    foreach (var leaf; it.numbers)
        if (leaf[1] != nil and num(leaf[1]) != nil) text ~= sprintf("%s %.6g%s", leaf[2], num(leaf[1]), END);
    return text;
};

# Brings a branch's text up to date, and says whether that has changed. A quiet one costs only reads.
var refresh = func(it) {
    if (attribute(it.node, children) != it.count) list_children(it);
    it.shown = it.visible == nil ? nil : get(it.visible, none);
    if (it.name != "tf") append(seen, it);
    if (it.shown == 0 or it.shown == "false") {
        var was_shown = size(it.text);
        it.text = "";
        return was_shown;
    }
    # Aircraft often rebuild a group or a path. The rarer cases can wait for a sweep.
    var is_due = is_sweep or (it.name != "tf" and it.name != "text");
    if (is_due and has_other_children(it)) list_children(it);
    if ((room -= it.count) < 0) die("it shows far more than a page of text");
    foreach (var leaf; it.words) {
        var value = get(leaf[0], none);
        # To `==`, "1" and "1." are the same.
        if (streq(value, leaf[1]) or streq(value = value == nil ? "" : "" ~ value, leaf[1])) continue;
        (leaf[1], it.own) = (value, nil);
    }
    foreach (var leaf; it.numbers)
        if (get(leaf[0], none) != leaf[1]) (leaf[1], it.own) = (get(leaf[0], none), nil);
    var has_changed = it.own == nil or !size(it.text);
    foreach (var branch; it.branches) if (refresh(branch)) has_changed = 1;
    if (!has_changed) return 0;
    if (it.own == nil) it.own = own_text(it);
    it.text = it.own;
    foreach (var branch; it.branches) it.text ~= branch.text;
    it.text ~= END;
    return 1;
};

# Most of a canvas is coordinates. This leaves them out, and so takes a fraction of the time.
var has_same_words = func {
    foreach (var it; seen) {
        if (attribute(it.node, children) != it.count) return 0;
        if (it.visible != nil and get(it.visible, none) != it.shown) return 0;
        if (size(it.text)) foreach (var leaf; it.words) if (!streq(get(leaf[0], none), leaf[1])) return 0;
    }
    return 1;
};

var disarm = func {
    if (alarm != nil) removelistener(alarm);
    alarm = nil;
};

var publish = func(text) {
    if (!streq(text, sent)) out.setValue((serial += 1) ~ " " ~ (sent = text));
};

# An aircraft may write hundreds of properties at a time, so only the first write is heard.
var arm = func {
    may_look = 0;
    alarm = setlistener(source, func {
        disarm();
        if (may_look) soon.start();
    }, 0, 2);
};

var look = func {
    disarm();
    (owes_look, seen) = (0, []);
    if (source == nil) return publish("missing ");
    room = MAX_NODES;
    call(refresh, [root], nil, nil, var errors = []);
    if (size(errors)) {
        source = nil;
        return publish("fault " ~ errors[0]);
    }
    publish("tree " ~ root.text);
    arm();
};

# An aircraft may rewrite the same page all the time. What has only moved can wait for a few polls.
var glance = func {
    if (source == nil or alarm != nil) return;
    if (!has_same_words()) return look();
    owes_look = 1;
    arm();
};
var soon = maketimer(0, glance);
soon.singleShot = 1;

var polls = 0;
poll.setIntValue(0);
var polled = setlistener(poll, func {
    if (poll.getValue() < 0) {
        removelistener(polled);
        disarm();
        (source, root, seen) = (nil, nil, []);
        return out.setValue("");
    }
    may_look = 1;
    # A sweep notices what calls no listener: a new canvas, or a tied property.
    if (math.fmod(polls, POLLS_A_SWEEP) == 0) {
        var found = find_source();
        var is_same = found != nil and source != nil and found.equals(source);
        if (!is_same) root = (source = found) == nil ? nil : new_branch(source._g, "root", 0);
        is_sweep = 1;
        look();
        is_sweep = 0;
    } elsif (owes_look and math.fmod(polls, POLLS_A_LOOK) == 0) look();
    else glance();
    answer.setValue(serial ~ " " ~ (polls += 1));
});
