"""The files that users keep: models and plugboards. Every version stays readable."""
