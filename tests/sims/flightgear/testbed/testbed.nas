# What an aircraft's own functions do cannot be seen in its model.
var add = func(path, amount) setprop(path, getprop(path) + amount);
var tune = func(step) add("/in/tune", step);
var zoom = func(step) setprop("/in/range", math.clamp(getprop("/in/range") + step, 1, 3));
var fan = func setprop("/in/fan", !getprop("/in/fan"));

# Notes in /trail/NAME each value that /in/NAME takes from now on.
var trace = func(name) {
    setprop("/trail/" ~ name, "");
    setlistener("/in/" ~ name, func(node) {
        setprop("/trail/" ~ name, getprop("/trail/" ~ name) ~ " " ~ node.getValue());
    });
};
