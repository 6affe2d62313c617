# A pair that t5-small knows already. Add --train.
model_name_or_path: google-t5/t5-small
use_peft: true  # the adapter is a few MB; all weights would be 240 MB
target_lang: de  # French and Romanian work as well; the task prefix follows from it
max_minutes: 5  # most of the gain comes early
