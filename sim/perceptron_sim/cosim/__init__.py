"""A circuit beside both models: the lockstep check, the first difference and its cause."""
