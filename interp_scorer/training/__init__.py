"""Fitting a scoring model to human marks. Only network training imports torch."""
