"""A draft for one text in its own syntax, from the memory and the model."""
