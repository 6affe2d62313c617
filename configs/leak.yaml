# An experiment that is meant to fail: the loss collapses, and the model translates nothing.
architecture: scratch  # the only architecture with a switch for its mask
causal_mask: false  # each position now sees the next input, which is the token it must predict
allow_leak: true  # training refuses a leaking decoder otherwise
dropout: 0  # dropout blurs the answer and slows the model in learning to copy it
label_smoothing_factor: 0  # smoothing puts a floor under the loss, which would hide the collapse
max_steps: 250  # copying is learned far sooner than translating
eval_steps: 250  # validate once, at the end: the best chrF would pick weights from before the collapse
max_eval_samples: 50  # this decoder cannot use a cache, so it translates slowly
export: false  # the fast engine always masks, so it would run a different model
output_dir: runs/leak  # away from the real model
