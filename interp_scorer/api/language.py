"""The language of the pages that a public function writes."""

from interp_scorer.catalogs import DEFAULT_LANGUAGE, LANGUAGES
from interp_scorer.errors import InputError


def resolve_language(language: str | None, run_language: str | None) -> str:
    """Return `language`, or else `run_language`. Raises `InputError` if it is not supported."""
    if language is not None and language not in LANGUAGES:
        raise InputError(t"`language` must be one of {', '.join(LANGUAGES)}, got '{language}'")
    return language or run_language or DEFAULT_LANGUAGE
