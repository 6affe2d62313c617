architecture: t5  # relative positions and pre-norm layers, in the same size as marian
