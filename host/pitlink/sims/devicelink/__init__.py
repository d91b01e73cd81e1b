"""IL-2 Sturmovik 1946, over its DeviceLink interface."""
