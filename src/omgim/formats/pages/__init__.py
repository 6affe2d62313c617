"""Files of prose, in which a text is known by its place."""
