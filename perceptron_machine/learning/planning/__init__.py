"""From DATA and options to a `Job` or a `CircuitPlan`. Every command makes its choices here."""
