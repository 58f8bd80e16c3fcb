"""The public functions, which `interp_scorer` exports."""
