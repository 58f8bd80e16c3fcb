"""The reasons for which a person should read an essay."""

from enum import StrEnum


class EssayFlag(StrEnum):
    # The essay gets no score.
    UNKNOWN_PROMPT = "unknown_prompt"
    TOO_LONG = "too_long"
    # The essay gets the minimum score.
    EMPTY = "empty"
    NOT_ENGLISH = "not_english"
    # Screening removed part of the text.
    REPEATED = "repeated"
    MIXED_LANGUAGE = "mixed_language"
    COPIED_PROMPT = "copied_prompt"
    WORD_LIST = "word_list"
    # A guard may have lowered the score.
    SCRAMBLED = "scrambled"
    OFF_TOPIC = "off_topic"
    UNUSUAL_LENGTH = "unusual_length"
