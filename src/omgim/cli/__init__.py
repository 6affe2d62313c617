"""Arguments in, printing out; the logic lives below."""
