architecture: scratch  # omgim's own Transformer; its code is saved beside the weights
