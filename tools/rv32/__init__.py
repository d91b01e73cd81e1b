"""Bare-metal 32-bit RISC-V MicroPython in QEMU, which counts the firmware's instructions."""
