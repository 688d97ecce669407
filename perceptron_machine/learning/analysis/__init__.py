"""Questions about training: whether it can converge, why it did not, and how few bits it needs."""
