"""X-Plane 11 and 12, over UDP and, where it is offered, the web API."""
