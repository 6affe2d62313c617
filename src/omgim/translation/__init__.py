"""The Translator, its text pipeline and its engines."""
