"""The state of each text in a translated file, and the record from which that state is worked out."""
