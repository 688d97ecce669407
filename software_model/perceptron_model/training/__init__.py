"""The passes over the samples, written once for both models, every circuit and a board."""
