"""Files of prose, in which a text has no key and is identified by its place."""
