"""What state each text of a translated file is in, and the record from which that follows."""
