# Train on the model's own mistakes too. Each update makes two parallel passes, so fewer fit into the same time.
scheduled_sampling: 0.25  # by the end, this share of decoder inputs are the model's guesses; more would drown the answer
output_dir: runs/scheduled-sampling  # beside the plain run, for `omgim compare` and `omgim inspect gap`
