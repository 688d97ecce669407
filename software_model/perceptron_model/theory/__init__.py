"""Whether a line separates the samples, and how many corrections it can take to find one."""
