import pytest


@pytest.fixture(autouse=True)
def use_float32(monkeypatch):
    """Run the pretrained models in float32, because int8 results differ between CPU types."""
    monkeypatch.setenv("INTERP_SCORE_PRECISION", "float32")
