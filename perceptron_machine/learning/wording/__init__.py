"""Results as sentences and tables, for the terminal and the pages alike."""
