"""The review app: a local Flask application for examiners."""
