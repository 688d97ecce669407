"""Questions about a job: whether it can converge, why it did not, and how few bits it needs."""
