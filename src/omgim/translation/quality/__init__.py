"""How far a draft can be trusted: its flags, the evidence, and the estimate."""
