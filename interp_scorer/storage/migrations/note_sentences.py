"""Recognizing the English sentences that formats 1 to 5 stored as notes."""

import re

from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.messages import CAUSES

# These describe stored text, so they stay as they are when a note is reworded.
_SENTENCE_PATTERNS = {
    NoteCode.MISHEARD: r"'(.*?)' may be '(.*)'",
    NoteCode.NO_AUDIO: r"holds no audio",
    NoteCode.NO_AUDIO_AFTER: r"holds no audio after (\S+) s",
    NoteCode.DAMAGED: r"is damaged, and (.+)",
    NoteCode.NO_SUCH_CHANNEL: r"has no channel (\d+), only (\d+)",
    NoteCode.NO_AUDIO_TRACK: r"has no audio track",
    NoteCode.UNSUPPORTED_CODEC: r"has an unsupported audio codec\. Convert it to WAV or MP3",
    NoteCode.SILK_FORMAT: r"is a WeChat or QQ voice message in the SILK format.*",
    NoteCode.UNDECODABLE: r"cannot be read as audio: (.+)\. Convert it to WAV or MP3, or copy.*",
    NoteCode.UNREADABLE: r"cannot be read as audio: (.+)",
    NoteCode.TOO_LONG: r"longer than the limit of (\d+) minutes",
    NoteCode.TOO_MANY_CHANNELS: r"has (\d+) channels, and the limit is (\d+)",
    NoteCode.SAMPLE_RATE_TOO_HIGH: r"has a sample rate of (\d+) Hz, and the limit is (\d+)",
    NoteCode.UNKNOWN_NAME: r"the name does not give a candidate and a known item id",
    NoteCode.AMBIGUOUS_NAME: r"ambiguous name: (.+)\. Use (?:a name |--)pattern or a roster",
    NoteCode.CANDIDATE_IN_SEVERAL_DIRECTORIES: (
        r"candidate (.+) is in several folders\. Score each by itself"
    ),
    NoteCode.CANDIDATE_ITEM: r"candidate (.+?), item (.+)",
    NoteCode.CANDIDATE_FORM: r"candidate (.+?), form (.*)",
    NoteCode.WORKERS_DIED: r"several workers died while scoring it\. They may be short of memory",
}
_LIST_SEPARATORS = {
    NoteCode.MISHEARD: (NoteCode.ALL_OF, r"(?<='); (?=')"),
    NoteCode.CANDIDATE_ITEM: (NoteCode.ONE_OF, r" or (?=candidate )"),
    NoteCode.CANDIDATE_FORM: (NoteCode.ONE_OF, r" or (?=candidate )"),
}
_NESTING_CODES = (
    NoteCode.DAMAGED,
    NoteCode.UNDECODABLE,
    NoteCode.UNREADABLE,
    NoteCode.AMBIGUOUS_NAME,
)
_CAUSES_BY_TEXT = {str(cause): cause for cause in CAUSES.values()}


def parse_note_sentence(text: str) -> str:
    """Return a `Note` that equals `text`, or else `text` itself."""
    for code, pattern in _SENTENCE_PATTERNS.items():
        if match := re.fullmatch(pattern, text):
            return _parse_list(code, text) or Note(code, *_parse_arguments(code, match), text=text)
    return text


def _parse_list(first_code: NoteCode, text: str) -> Note | None:
    if first_code not in _LIST_SEPARATORS:
        return None
    code, separator = _LIST_SEPARATORS[first_code]
    parts = re.split(separator, text)
    return Note(code, *map(parse_note_sentence, parts), text=text) if len(parts) > 1 else None


def _parse_arguments(code: NoteCode, match: re.Match[str]) -> tuple[str, ...]:
    if code in _NESTING_CODES:
        return (_CAUSES_BY_TEXT.get(match[1]) or parse_note_sentence(match[1]),)
    return match.groups()
