# A CDU on a canvas, whose cells are 40 wide and 60 high, and one in text properties.
var (screen, page, title, scratchpad, hidden, moved, rebuilt) = (nil, nil, nil, nil, nil, nil, nil);

var write = func(group, text, x, y, alignment = "left-baseline") {
    return group.createChild("text").setText(text).setAlignment(alignment).setTranslation(x, y);
};

var rebuild = func(text) {
    rebuilt.removeAllChildren();
    write(rebuilt, text, 0, 655);
};

var draw = func {
    if (screen != nil) screen.del();
    screen = canvas.new({ name: "Test CDU", size: [512, 512], view: [960, 840] });
    page = screen.createGroup().set("character-size", 60).set("fill", "#00ff00");
    title = write(page, "MENU", 480, 55, "center-baseline").setColor(1, 1, 1);
    write(page, "FROM", 0, 110).setFontSize(44);
    write(page, "KSFO", 960, 150, "right-center").setColor(0, 1, 1);
    hidden = page.createChild("group").hide();
    write(hidden.createChild("group"), "SECRET", 0, 235);
    moved = page.createChild("group").setTranslation(400, 240);
    write(moved.createChild("group").setScale(2), "TWICE", 20, 30, "left-top").setFontSize(30);
    var lines = page.createChild("group").set("stroke", "#ff8800");
    foreach (var x; [0, 40]) lines.createChild("path").rect(x + 2, 490, 36, 40);
    var arrow = lines.createChild("group");
    arrow.createChild("path").moveTo(925, 510).horiz(28);
    arrow.createChild("path").moveTo(940, 495).lineTo(955, 510).lineTo(940, 525);
    rebuilt = page.createChild("group");
    rebuild("OLD");
    scratchpad = write(page, "", 0, 835);

    props.globals.getNode("/instrumentation/cdu", 1).setValues({
        input: "",
        output: {
            title: "IDENT",
            page: "1/2",
            line1: { "left-title": "MODEL", left: "777", right: "GE90" },
            line6: { left: "<INDEX", center: "OK", "right-small": "SET>" },
        },
    });
};
