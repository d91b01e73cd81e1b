/* A force-feedback joystick as Linux would show it, for a process that has this in LD_PRELOAD.

   /dev/input/event0 becomes the FIFO that EVDEV_FIFO names, from which the process reads whatever
   input events a test writes. Every other device in /dev/input is hidden. What the process asks of
   the motors is appended to the file EVDEV_LOG, a line for each call, after the monotonic time. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/input.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BUTTONS 12
#define SLOTS 8

static int slots[SLOTS];

static const char *real_path(const char *path) {
    if (strcmp(path, "/dev/input/event0") == 0) return getenv("EVDEV_FIFO");
    return strncmp(path, "/dev/input", 10) == 0 ? "" : path;
}

static int is_joystick(int fd) {
    struct stat own, fifo;
    return fstat(fd, &own) == 0 && S_ISFIFO(own.st_mode) && stat(getenv("EVDEV_FIFO"), &fifo) == 0
        && own.st_ino == fifo.st_ino && own.st_dev == fifo.st_dev;
}

static void record(const char *format, ...) {
    struct timespec now;
    va_list values;
    FILE *log = fopen(getenv("EVDEV_LOG"), "a");
    clock_gettime(CLOCK_MONOTONIC, &now);
    fprintf(log, "%ld.%09ld ", now.tv_sec, now.tv_nsec);
    va_start(values, format);
    vfprintf(log, format, values);
    va_end(values);
    fclose(log);
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    const char *real = real_path(path);
    /* A FIFO that is opened only to be read waits for a writer, which a device never does. */
    return syscall(SYS_openat, AT_FDCWD, real, real == path ? flags : flags | O_RDWR, mode);
}

int stat(const char *path, struct stat *found) {
    return fstatat(AT_FDCWD, real_path(path), found, 0);
}

/* SDL's wheel is built for an old C library, in which `stat` has this name. */
int __xstat(int version, const char *path, struct stat *found) { return stat(path, found); }

ssize_t write(int fd, const void *data, size_t size) {
    const struct input_event *event = data;
    if (size != sizeof *event || !is_joystick(fd)) return syscall(SYS_write, fd, data, size);
    const char *call = event->code == FF_AUTOCENTER ? "autocentre" : event->code == FF_GAIN ? "gain" : "play";
    record("%s %d %d\n", call, event->code, event->value);
    return size;
}

static int upload(struct ff_effect *effect) {
    for (int slot = 0; effect->id == -1 && slot < SLOTS; slot++)
        if (!slots[slot]) slots[effect->id = slot] = 1;
    if (effect->id == -1) return errno = ENOSPC, -1;
    const struct ff_condition_effect *axes = effect->u.condition;
    int id = effect->id, length = effect->replay.length, direction = effect->direction;
    if (effect->type == FF_SPRING)
        record("spring %d %d %d %d %d %d %d\n", id, length, direction, axes[0].right_coeff,
               axes[0].center, axes[1].right_coeff, axes[1].center);
    else if (effect->type == FF_CONSTANT)
        record("constant %d %d %d %d\n", id, length, direction, effect->u.constant.level);
    else
        record("periodic %d %d %d %d %d\n", id, length, direction, effect->u.periodic.magnitude,
               effect->u.periodic.period);
    return 0;
}

static void set_bits(unsigned char *bits, int first, int last) {
    for (int bit = first; bit <= last; bit++) bits[bit / 8] |= 1 << bit % 8;
}

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *data = va_arg(rest, void *);
    va_end(rest);
    if (!is_joystick(fd)) return syscall(SYS_ioctl, fd, request, data);
    int number = _IOC_NR(request), size = _IOC_SIZE(request);
    if (_IOC_TYPE(request) != 'E') return errno = EINVAL, -1;
    if (number == _IOC_NR(EVIOCSFF)) return upload(data);
    if (number == _IOC_NR(EVIOCRMFF)) {
        slots[(short)(long)data] = 0;
        record("erase %d\n", (short)(long)data);
        return 0;
    }
    memset(data, 0, size);
    if (number == _IOC_NR(EVIOCGNAME(0))) return snprintf(data, size, "Test Stick") + 1;
    if (number == _IOC_NR(EVIOCGID)) *(struct input_id *)data = (struct input_id){BUS_USB, 0x1209, 1, 1};
    if (number == _IOC_NR(EVIOCGEFFECTS)) *(int *)data = SLOTS;
    if (number == _IOC_NR(EVIOCGBIT(0, 0))) {
        set_bits(data, EV_SYN, EV_KEY);
        set_bits(data, EV_ABS, EV_ABS);
        set_bits(data, EV_FF, EV_FF);
    }
    if (number == _IOC_NR(EVIOCGBIT(EV_KEY, 0))) set_bits(data, BTN_TRIGGER, BTN_TRIGGER + BUTTONS - 1);
    if (number == _IOC_NR(EVIOCGBIT(EV_ABS, 0))) {
        set_bits(data, ABS_X, ABS_Z);
        set_bits(data, ABS_HAT0X, ABS_HAT0Y);
    }
    if (number == _IOC_NR(EVIOCGBIT(EV_FF, 0))) {
        set_bits(data, FF_PERIODIC, FF_SPRING);
        set_bits(data, FF_SINE, FF_SINE);
        set_bits(data, FF_GAIN, FF_AUTOCENTER);
    }
    int axis = number - _IOC_NR(EVIOCGABS(0));
    if (axis >= 0 && axis <= ABS_MAX)
        *(struct input_absinfo *)data = axis < ABS_HAT0X
            ? (struct input_absinfo){.value = 500, .maximum = 1023}
            : (struct input_absinfo){.minimum = -1, .maximum = 1};
    return 0;
}
