# A small, fast copy of a teacher, from source text alone. Add --source_text and --target_lang, and some of people's
# pairs as --valid. t5-small translates English to German, French and Romanian; for other pairs, give another --teacher.
teacher: google-t5/t5-small
max_minutes: 15
