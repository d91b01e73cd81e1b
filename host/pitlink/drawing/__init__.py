"""Pictures of instruments: their shapes, their pixels, and the form in which a board takes them."""
