"""Scripts that measure accuracy, performance and robustness. README.md lists them."""
