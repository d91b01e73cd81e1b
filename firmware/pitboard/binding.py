"""MicroPython finds a method only after searching every attribute of the instance, which can cost
more than the call."""


def bind(instance: object, *methods: str) -> None:
    """Make methods that are called in most passes into attributes, which are found at once."""
    for name in methods:
        setattr(instance, name, getattr(instance, name))
