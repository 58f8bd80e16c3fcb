"""The optional dependencies, by the name of their extra."""

from importlib.util import find_spec

from interp_scorer.errors import InputError

EXTRA_MODULES = {
    "cluster": ("distributed",),
    "essay": ("selectolax", "sentencex", "spellchecker"),
    "train": ("torch", "transformers", "stanza", "nltk"),
}


def require_extras(*names: str, purpose: str) -> None:
    """Raise `InputError` with the install command if any extra in `names` is missing.

    `purpose` is the subject of the message, such as "Scoring on a cluster". Nothing is imported.
    """
    if not all(find_spec(module) for name in names for module in EXTRA_MODULES[name]):
        command = f'pip install ".[{",".join(names)}]"'
        raise InputError(t"{purpose} needs more packages. In the clone, run: {command}")
