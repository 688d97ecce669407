"""What users see: terminal tables, figures and the HTML page."""
