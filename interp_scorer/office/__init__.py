"""The browser app that sets up, scores and exports an exam, through the public API."""
