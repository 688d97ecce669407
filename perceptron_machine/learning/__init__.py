"""The work around training: planning a run, saving and applying models, and explaining results."""
