"""The status of a response, and the flags that say why it needs review or has no score."""

from enum import StrEnum


class Status(StrEnum):
    SCORED = "scored"
    REVIEW = "review"
    FAILED = "failed"
    MISSING = "missing"


class Flag(StrEnum):
    # These always send a scored response to review. Silence and language:
    NO_SPEECH = "no_speech"
    NOT_ENGLISH = "not_english"
    MIXED_LANGUAGE = "mixed_language"
    # Equipment:
    NO_SIGNAL = "no_signal"
    DAMAGED_FILE = "damaged_file"
    CUT_OFF = "cut_off"
    FAINT_SPEECH = "faint_speech"
    NOISY = "noisy"
    CLIPPED = "clipped"
    # Identity of the speaker or the response:
    SECOND_VOICE = "second_voice"
    EXTRA_SPEECH = "extra_speech"
    OVERLONG_ANSWER = "overlong_answer"
    UNCERTAIN_CUT = "uncertain_cut"
    DUPLICATE = "duplicate"
    SAME_AUDIO = "same_audio"
    ROSTER_MISMATCH = "roster_mismatch"
    FILE_GONE = "file_gone"
    CHANGED_SINCE_REVIEW = "changed_since_review"
    TRANSCRIPT_CORRECTED = "transcript_corrected"
    # Double marking:
    SECOND_MARK_NEEDED = "second_mark_needed"
    EXAMINERS_DISAGREE = "examiners_disagree"
    # These send it to review unless `review_share` is set.
    UNCLEAR_SPEECH = "unclear_speech"
    MISHEARD = "misheard"
    UNCERTAIN_MARK = "uncertain_mark"
    # These come with no score.
    UNREADABLE = "unreadable"
    TOO_LONG = "too_long"
    UNMATCHED_FILE = "unmatched_file"
    INTERNAL_ERROR = "internal_error"
    NO_RESPONSE = "no_response"
    EXAMINER_ONLY = "examiner_only"


UNCERTAINTY_FLAGS = frozenset([Flag.UNCLEAR_SPEECH, Flag.MISHEARD, Flag.UNCERTAIN_MARK])
# These depend on the machine score, so blind marking hides them.
SCORE_REVEALING_FLAGS = UNCERTAINTY_FLAGS | {
    Flag.NOISY,
    Flag.CLIPPED,
    Flag.EXTRA_SPEECH,
    Flag.CUT_OFF,
}
