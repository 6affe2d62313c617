"""Building, loading and adapting models."""
