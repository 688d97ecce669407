"""The training loop, shared by the software models, the simulated circuits and real boards."""
