"""The notes that a run stores with a score: a stable code, and the values that its text names."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Self

from interp_scorer.messages import Message, build_pattern, join_messages


class NoteCode(StrEnum):
    """Runs store these values, so neither they nor the order of a code's values may change."""

    NO_AUDIO = auto()
    NO_AUDIO_AFTER = auto()
    DAMAGED = auto()
    NO_SUCH_CHANNEL = auto()
    NO_AUDIO_TRACK = auto()
    UNSUPPORTED_CODEC = auto()
    SILK_FORMAT = auto()
    UNREADABLE = auto()
    UNDECODABLE = auto()
    TOO_LONG = auto()
    EXAM_TOO_LONG = auto()
    TOO_MANY_CHANNELS = auto()
    SAMPLE_RATE_TOO_HIGH = auto()
    FILE_MISSING = auto()
    FILE_CHANGED = auto()
    UNKNOWN_NAME = auto()
    AMBIGUOUS_NAME = auto()
    CANDIDATE_ITEM = auto()
    CANDIDATE_FORM = auto()
    CANDIDATE_IN_SEVERAL_DIRECTORIES = auto()
    MISHEARD = auto()
    WORKERS_DIED = auto()
    INTERNAL_ERROR = auto()
    ALL_OF = auto()  # any number of notes
    ONE_OF = auto()  # any number of notes


_ = ""  # the position of a value
_TEMPLATES = {
    NoteCode.NO_AUDIO: t"holds no audio",
    NoteCode.NO_AUDIO_AFTER: t"holds no audio after {_} s",
    NoteCode.DAMAGED: t"is damaged, and {_}",
    NoteCode.NO_SUCH_CHANNEL: t"has no channel {_}, only {_}",
    NoteCode.NO_AUDIO_TRACK: t"has no audio track",
    NoteCode.UNSUPPORTED_CODEC: t"has an unsupported audio codec. Convert it to WAV or MP3",
    NoteCode.SILK_FORMAT: (
        t"is a WeChat or QQ voice message in the SILK format, which cannot be read. "
        t"Convert it to WAV or MP3 with a SILK decoder, such as silk-v3-decoder"
    ),
    NoteCode.UNREADABLE: t"cannot be read as audio: {_}",
    NoteCode.UNDECODABLE: (
        t"cannot be read as audio: {_}. Convert it to WAV or MP3, or copy it again"
    ),
    NoteCode.TOO_LONG: t"longer than the limit of {_} minutes",
    NoteCode.EXAM_TOO_LONG: t"longer than the limit of {_} minutes for a whole exam",
    NoteCode.TOO_MANY_CHANNELS: t"has {_} channels, and the limit is {_}",
    NoteCode.SAMPLE_RATE_TOO_HIGH: t"has a sample rate of {_} Hz, and the limit is {_}",
    NoteCode.FILE_MISSING: t"is not there",
    NoteCode.FILE_CHANGED: t"has changed since it was scored",
    NoteCode.UNKNOWN_NAME: t"the name does not give a candidate and a known item id",
    NoteCode.AMBIGUOUS_NAME: t"ambiguous name: {_}. Use a name pattern or a roster",
    NoteCode.CANDIDATE_ITEM: t"candidate {_}, item {_}",
    NoteCode.CANDIDATE_FORM: t"candidate {_}, form {_}",
    NoteCode.CANDIDATE_IN_SEVERAL_DIRECTORIES: (
        t"candidate {_} is in several folders. Score each by itself"
    ),
    NoteCode.MISHEARD: t"'{_}' may be '{_}'",
    NoteCode.WORKERS_DIED: t"several workers died while scoring it. They may be short of memory",
    NoteCode.INTERNAL_ERROR: t"{_}: {_}",  # the exception's type and message
}
_PATTERNS = {code: build_pattern(template.strings) for code, template in _TEMPLATES.items()}
_SEPARATORS = {NoteCode.ALL_OF: "; ", NoteCode.ONE_OF: Message(t" or ")}


class Note(Message):
    """A `Message` that can be stored. An argument is text, a number, a `Note` or one of `CAUSES`.

    `text` replaces the English, for a note that an earlier format stored as a sentence.
    """

    __slots__ = ("arguments", "code")
    code: NoteCode
    arguments: tuple[str, ...]

    def __new__(cls, code: NoteCode, *arguments: object, text: str | None = None) -> Self:
        texts = tuple(value if isinstance(value, str) else str(value) for value in arguments)
        if code in _SEPARATORS:
            joined = join_messages(_SEPARATORS[code], texts)
            note = cls.from_pattern(joined.pattern, joined.values, text)
        else:
            note = cls.from_pattern(_PATTERNS[code], texts, text)
        note.code, note.arguments = code, texts
        return note


def join_notes(notes: Iterable[str]) -> str:
    """Like `"; ".join(notes)`, but the result can be stored and translated."""
    parts = tuple(notes)
    return Note(NoteCode.ALL_OF, *parts) if len(parts) > 1 else next(iter(parts), "")
