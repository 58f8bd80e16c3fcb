"""The Jinja environment of every HTML page. Autoescaping keeps users' text from becoming markup."""

import math
from datetime import datetime
from functools import cache, partial

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from interp_scorer.catalogs import DEFAULT_LANGUAGE, load_translations
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.export.meaning import list_meaning_rows
from interp_scorer.export.translation import get_labels
from interp_scorer.messages import translate_message

EXPORT_PACKAGE = "interp_scorer.export"


def render_template(name: str, language: str = DEFAULT_LANGUAGE, /, **context: object) -> str:
    return get_environment(language).get_template(name).render(context)


@cache
def get_environment(language: str, *packages: str) -> Environment:
    """Return an environment that translates into `language`.

    It looks for a template in the `templates` directory of each of `packages`, and then in ours.
    """
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, EXPORT_PACKAGE)]),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # New-style gettext treats a message as markup, and escapes the values of its placeholders.
    translations = load_translations(language)
    environment.install_gettext_translations(translations, newstyle=True)  # type: ignore[attr-defined]
    environment.globals.update(
        language=language,
        labels=get_labels(language),
        indicator_names=INDICATOR_NAMES,
        list_meaning_rows=list_meaning_rows,
    )
    environment.filters.update(format_number=format_number, format_local_time=_format_local_time)
    environment.filters["translate"] = partial(translate_message, language=language)
    environment.tests["present"] = _is_present
    return environment


def format_number(number: float | None, style: str = "g") -> str:
    """Apply the format specification `style`, with a true minus sign. None or NaN gives a dash."""
    return format(number, f"z{style}").replace("-", "−") if _is_present(number) else "–"


def _format_local_time(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M:%S}"


def _is_present(number: float | None) -> bool:
    return number is not None and not math.isnan(number)
