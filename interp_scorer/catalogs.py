"""The gettext catalogs.

Each language other than English has a directory of .po files under `locale/`, one for each part of
the product. They are compiled together on first use, so there is no .mo file to keep in step.
"""

import io
import re
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

DEFAULT_LANGUAGE = "en"
LANGUAGES = (DEFAULT_LANGUAGE, "zh")
LOCALE_DIRECTORY = Path(__file__).with_name("locale")
_PUNCTUATION = {  # each regex, and its replacement
    "zh": {": ": "：", "; ": "；", ", ": "、", r"\.(?: |$)": "。", r" ?\(": "（", r"\)": "）"},
}


def list_catalog_paths(language: str) -> list[Path]:
    return sorted((LOCALE_DIRECTORY / language).glob("*.po"))


@cache
def load_translations(language: str) -> NullTranslations:
    """Return the translations into `language`, which is one of `LANGUAGES`."""
    translations = NullTranslations()
    for path in list_catalog_paths(language):
        import polib  # under 0.1 MB, against 36 MB and a slower import for Babel

        catalog = polib.pofile(str(path), encoding="utf-8")
        translations.add_fallback(GNUTranslations(io.BytesIO(catalog.to_binary())))
    return translations


@lru_cache(maxsize=4096)
def translate_pattern(pattern: str, language: str) -> str:
    """Look up `pattern`. One without letters, such as "{0}: {1}", only changes its punctuation."""
    if any(map(str.isalpha, pattern)):
        return load_translations(language).gettext(pattern)
    for mark, replacement in _PUNCTUATION.get(language, {}).items():
        pattern = re.sub(mark, replacement, pattern)
    return pattern
