from importlib import import_module

import interp_scorer


def test_subpackage_does_not_hide_the_function_of_the_same_name():
    import_module("interp_scorer.review.snapshot")
    assert all(callable(getattr(interp_scorer, name)) for name in interp_scorer.__all__)
