"""What the Build view asks of the bridge: forms, pins, parts, and the guided dialogues."""
