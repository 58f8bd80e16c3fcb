"""The placeholders of a file name pattern, as the app shows and accepts them in Chinese."""

_CHINESE_PLACEHOLDERS = {
    "{candidate}": "{考号}",
    "{item}": "{题号}",
    "{form}": "{试卷}",
    "{name}": "{姓名}",
}


def translate_placeholders(text: str, language: str) -> str:
    if language == "zh":
        for placeholder, chinese in _CHINESE_PLACEHOLDERS.items():
            text = text.replace(placeholder, chinese)
    return text


def parse_pattern(text: str) -> str | None:
    """Return the `pattern` argument of `score` for `text`, whose braces may be full-width."""
    for placeholder, chinese in _CHINESE_PLACEHOLDERS.items():
        for spelling in (chinese, f"｛{chinese[1:-1]}｝"):
            text = text.replace(spelling, placeholder)
    return text.strip() or None
