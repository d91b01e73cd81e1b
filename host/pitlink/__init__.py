"""A bridge between ESP32 cockpit panels and flight simulators."""
