"""Serial ports, discovery, flashing, and a connection for each board."""
