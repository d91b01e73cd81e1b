# Flies a light aircraft from the runway to a crash, and names each stage in /test/stage.

var limited = func(value) math.max(-1, math.min(1, value));
var clock = func getprop("/sim/time/elapsed-sec");
var knots = func getprop("/velocities/airspeed-kt");
var runway = getprop("/orientation/heading-deg");
var began = clock();
var summed = 0;

# Each stage: its name, throttle, pitch, bank and trim, and the test that ends it.
var stages = [
    ["parked", 0, nil, 0, 0, func(seconds) seconds > 2],
    ["roll", 1, nil, 0, 0, func(seconds) knots() > 58],
    ["climb", 1, 10, 0, 0, func(seconds) getprop("/position/altitude-agl-ft") > 900 or seconds > 75],
    ["trim", 1, 0, 0, -0.3, func(seconds) seconds > 6],
    ["cruise", 1, 0, 0, 0, func(seconds) seconds > 8],
    ["turn", 1, 4, 55, 0, func(seconds) seconds > 8],
    ["level", 0, 8, 0, 0, func(seconds) seconds > 6],
    ["stall", 0, 50, 0, -1, func(seconds) seconds > 2.5],
    ["recovery", 1, -10, 0, 0, func(seconds) seconds > 6],
    ["dive", 0, -35, 0, 0, func(seconds) getprop("/position/altitude-agl-ft") < 20 or seconds > 30],
    ["wreck", 0, nil, 0, 0, func(seconds) seconds > 8],
    ["end", 0, 0, 0, 0, func(seconds) 0],
];

setlistener("/sim/signals/frame", func {
    if (stages[0][5](clock() - began)) {
        stages = subvec(stages, 1);
        began = clock();
        summed = 0;
    }
    var (name, throttle, pitch, bank, trim) = stages[0][0:4];
    setprop("/test/stage", name);
    foreach (var engine; ["current-engine", "engine", "engine[1]"])
        setprop("/controls/engines/" ~ engine ~ "/throttle", throttle);
    setprop("/controls/flight/elevator-trim", trim);
    setprop("/controls/flight/aileron", limited(0.03 * (bank - getprop("/orientation/roll-deg"))));
    var drift = geo.normdeg180(runway - getprop("/orientation/heading-deg"));
    setprop("/controls/flight/rudder", pitch == nil ? limited(0.1 * drift) : 0);
    if (pitch == nil) return;
    var error = pitch - getprop("/orientation/pitch-deg");
    summed = limited(summed + 0.02 * error * getprop("/sim/time/delta-sec"));
    var damping = 0.03 * getprop("/orientation/pitch-rate-degps");
    setprop("/controls/flight/elevator", limited(damping - 0.06 * error - summed));
});
