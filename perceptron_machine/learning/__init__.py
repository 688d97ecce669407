"""Planning a job, saved models, analysis and sizing, with their wording and figures."""
