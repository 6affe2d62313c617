"""Files of one language, with messages under keys."""
