"""Normalising, sentences, protected spans and Korean particles."""
