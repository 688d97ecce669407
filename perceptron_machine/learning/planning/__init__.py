"""Planning a `Job` from DATA and options. Every command makes its choices here."""
