"""The app's routes: a blueprint for each page."""
