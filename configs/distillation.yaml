# Learns from people's pairs and from a teacher's translations of more source text. Add --train, --source_text and
# --target_lang. t5-small translates English to German, French and Romanian; for other pairs, give another --teacher.
teacher: google-t5/t5-small
max_minutes: 5
