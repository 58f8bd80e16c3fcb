import os
import subprocess
import sys

import pytest

from interp_scorer.inference.hub import OFFICIAL_ENDPOINT, can_send_token

# The hub client reads HF_HUB_DISABLE_XET on import, so this needs a new process.
DOWNLOAD_FROM_MIRROR = """
import os, sys
from huggingface_hub import constants
from interp_scorer.inference.download import download_model

download_model("someone/by-option", mirror=sys.argv[1])
os.environ["HF_ENDPOINT"] = sys.argv[1]
download_model("someone/by-variable")
assert not constants.HF_HUB_DISABLE_XET
"""


def test_mirror_works_with_xet_enabled_and_receives_no_token(hub, tmp_path):
    hub.files = {"config.json": b"{}", "model.safetensors": b"weights"}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "hf_example"}
    command = [sys.executable, "-c", DOWNLOAD_FROM_MIRROR, hub.url]
    subprocess.run(command, env=environment, check=True)
    assert hub.downloaded_filenames == ["config.json", "model.safetensors"] * 2
    assert hub.authorization_headers == []


@pytest.mark.parametrize(
    ("mirror", "endpoint_variable", "expected"),
    [
        (None, OFFICIAL_ENDPOINT, True),
        (f"{OFFICIAL_ENDPOINT}/", OFFICIAL_ENDPOINT, True),
        (None, "https://mirror.example", False),
        (None, "http://huggingface.co", False),
        ("https://mirror.example", OFFICIAL_ENDPOINT, False),
        ("https://huggingface.co.mirror.example", OFFICIAL_ENDPOINT, False),
        (OFFICIAL_ENDPOINT, "https://mirror.example", False),
    ],
)
def test_token_is_only_for_the_hub_over_tls(mirror, endpoint_variable, expected, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", endpoint_variable)
    assert can_send_token(mirror) == expected
