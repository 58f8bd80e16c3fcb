"""The display labels of codes such as flags, in each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from interp_scorer.catalogs import DEFAULT_LANGUAGE, load_translations
from interp_scorer.data.explanation import Verdict
from interp_scorer.data.flags import Flag, Status
from interp_scorer.data.meaning import UnitVerdict
from interp_scorer.data.ratings import RatingRole
from interp_scorer.export.meaning import ADDED


@dataclass(frozen=True)
class Labels:
    """The display text of each code, in one language."""

    statuses: Mapping[str, str]  # of a response or a total
    scores: Mapping[str, str]  # the numeric columns of scores.csv, and the terms of a raw score
    key_point_verdicts: Mapping[str, str]
    meaning_verdicts: Mapping[str, str]
    timings: Mapping[str, str]
    roles: Mapping[str, str]  # of the ratings that are not plain independent marks
    flags: Mapping[str, str]
    flag_descriptions: Mapping[str, str]


def describe_flag(flag: str, language: str = DEFAULT_LANGUAGE) -> str:
    """Return a sentence or two that tell exam staff what `flag` means."""
    return get_labels(language).flag_descriptions[flag]


@cache
def get_labels(language: str) -> Labels:
    pgettext = load_translations(language).pgettext
    return Labels(
        statuses={
            Status.SCORED: pgettext("status", "Scored"),
            Status.REVIEW: pgettext("status", "To review"),
            Status.FAILED: pgettext("status", "Not scored"),
            Status.MISSING: pgettext("status", "Missing"),
            "absent": pgettext("status", "Absent"),
        },
        roles={
            RatingRole.CORRECTION: pgettext("role", "Correction"),
            RatingRole.ADJUDICATION: pgettext("role", "Third mark"),
            RatingRole.OVERRULING: pgettext("role", "Overruling"),
        },
        scores={
            "score": pgettext("score", "Score"),
            "keywords": pgettext("score", "Keywords"),
            "content": pgettext("score", "Content"),
            "grammar": pgettext("score", "Grammar"),
            "fluency": pgettext("score", "Fluency"),
            "doubt": pgettext("score", "Doubt"),
            "base_value": pgettext("score", "A flawless answer"),
            "unanswered": pgettext("score", "Unanswered parts"),
            "trained": pgettext("score", "Learnt from examiners"),
        },
        key_point_verdicts={
            Verdict.FOUND: pgettext("verdict", "Found"),
            Verdict.PARAPHRASED: pgettext("verdict", "Paraphrased"),
            Verdict.WRONG: pgettext("verdict", "Wrong"),
            Verdict.MISSING: pgettext("verdict", "Missing"),
        },
        meaning_verdicts={
            UnitVerdict.RENDERED: pgettext("verdict", "Rendered"),
            UnitVerdict.MINOR_LOSS: pgettext("verdict", "Minor loss"),
            UnitVerdict.PARTIAL: pgettext("verdict", "Partial"),
            UnitVerdict.OMITTED: pgettext("verdict", "Omitted"),
            UnitVerdict.WRONG_DETAIL: pgettext("verdict", "Wrong detail"),
            UnitVerdict.REVERSED: pgettext("verdict", "Reversed"),
            ADDED: pgettext("verdict", "Added"),
        },
        timings={
            "speech_rate": pgettext("timing", "Speech rate (syllables/s)"),
            "articulation_rate": pgettext("timing", "Articulation rate (syllables/s)"),
            "mean_word_duration": pgettext("timing", "Mean word duration (s)"),
            "phonation_ratio": pgettext("timing", "Share of time speaking"),
            "mean_pause": pgettext("timing", "Mean pause (s)"),
            "pauses_per_syllable": pgettext("timing", "Pauses per syllable"),
        },
        flags={
            Flag.NO_SPEECH: pgettext("flag", "No speech"),
            Flag.NOT_ENGLISH: pgettext("flag", "Not English"),
            Flag.MIXED_LANGUAGE: pgettext("flag", "Mixed language"),
            Flag.NO_SIGNAL: pgettext("flag", "No signal"),
            Flag.DAMAGED_FILE: pgettext("flag", "Damaged file"),
            Flag.CUT_OFF: pgettext("flag", "Cut off"),
            Flag.FAINT_SPEECH: pgettext("flag", "Faint speech"),
            Flag.NOISY: pgettext("flag", "Noisy"),
            Flag.CLIPPED: pgettext("flag", "Clipped"),
            Flag.SECOND_VOICE: pgettext("flag", "Second voice"),
            Flag.EXTRA_SPEECH: pgettext("flag", "Extra speech"),
            Flag.OVERLONG_ANSWER: pgettext("flag", "Overlong"),
            Flag.UNCERTAIN_CUT: pgettext("flag", "Uncertain cut"),
            Flag.DUPLICATE: pgettext("flag", "Duplicate"),
            Flag.SAME_AUDIO: pgettext("flag", "Same audio"),
            Flag.ROSTER_MISMATCH: pgettext("flag", "Roster mismatch"),
            Flag.FILE_GONE: pgettext("flag", "File gone"),
            Flag.CHANGED_SINCE_REVIEW: pgettext("flag", "Changed since review"),
            Flag.TRANSCRIPT_CORRECTED: pgettext("flag", "Transcript corrected"),
            Flag.SECOND_MARK_NEEDED: pgettext("flag", "Second mark needed"),
            Flag.EXAMINERS_DISAGREE: pgettext("flag", "Examiners disagree"),
            Flag.UNCLEAR_SPEECH: pgettext("flag", "Unclear speech"),
            Flag.MISHEARD: pgettext("flag", "Perhaps misheard"),
            Flag.UNCERTAIN_MARK: pgettext("flag", "Uncertain mark"),
            Flag.UNREADABLE: pgettext("flag", "Unreadable"),
            Flag.TOO_LONG: pgettext("flag", "Too long"),
            Flag.UNMATCHED_FILE: pgettext("flag", "Unmatched file"),
            Flag.INTERNAL_ERROR: pgettext("flag", "Internal error"),
            Flag.NO_RESPONSE: pgettext("flag", "No recording"),
            Flag.EXAMINER_ONLY: pgettext("flag", "For an examiner"),
        },
        flag_descriptions={
            Flag.NO_SPEECH: pgettext(
                "flag description", "Silence, noise or an empty transcript. It earns nothing."
            ),
            Flag.NOT_ENGLISH: pgettext(
                "flag description",
                "It sounds like Mandarin, which earns nothing. A very heavy accent can too.",
            ),
            Flag.MIXED_LANGUAGE: pgettext(
                "flag description",
                "There is Mandarin within the answer. Only the English was marked.",
            ),
            Flag.NO_SIGNAL: pgettext("flag description", "The microphone recorded nothing at all."),
            Flag.DAMAGED_FILE: pgettext(
                "flag description",
                "Audio is missing, or may be shifted in time. What is there was marked.",
            ),
            Flag.CUT_OFF: pgettext(
                "flag description",
                "Part of the answer may be missing: the speech runs over the start or the end, "
                "or the sound goes dead.",
            ),
            Flag.FAINT_SPEECH: pgettext(
                "flag description", "It is far quieter than the others, and may be a neighbour's."
            ),
            Flag.NOISY: pgettext(
                "flag description", "Marks were lost, and the background is loud."
            ),
            Flag.CLIPPED: pgettext(
                "flag description", "Marks were lost, and the sound is distorted."
            ),
            Flag.SECOND_VOICE: pgettext(
                "flag description",
                "There is other speech, in the background or on another channel, or a voice "
                "that differs from the candidate's in this answer or in their other answers.",
            ),
            Flag.EXTRA_SPEECH: pgettext(
                "flag description", "Some of the English may be instructions or someone else's."
            ),
            Flag.OVERLONG_ANSWER: pgettext(
                "flag description", "It is over twice as long as any reference."
            ),
            Flag.UNCERTAIN_CUT: pgettext(
                "flag description",
                "This may not be where the answer is in the whole recording. Check its start and "
                "end.",
            ),
            Flag.SECOND_MARK_NEEDED: pgettext(
                "flag description", "One examiner has marked it, and another must mark it too."
            ),
            Flag.EXAMINERS_DISAGREE: pgettext(
                "flag description", "Two examiners' marks are too far apart. A third decides."
            ),
            Flag.EXAMINER_ONLY: pgettext(
                "flag description", "The machine does not mark this item, so examiners do."
            ),
            Flag.DUPLICATE: pgettext(
                "flag description",
                "The candidate has another response to this item, or used this audio twice.",
            ),
            Flag.SAME_AUDIO: pgettext(
                "flag description", "Another candidate has the same recording."
            ),
            Flag.ROSTER_MISMATCH: pgettext(
                "flag description",
                "The candidate is absent, not listed or entered for another form.",
            ),
            Flag.FILE_GONE: pgettext(
                "flag description", "The recording was deleted after it was scored."
            ),
            Flag.CHANGED_SINCE_REVIEW: pgettext(
                "flag description", "The recording or the item changed after an examiner marked it."
            ),
            Flag.TRANSCRIPT_CORRECTED: pgettext(
                "flag description",
                "An examiner corrected the transcript. The mark has yet to be confirmed.",
            ),
            Flag.UNCLEAR_SPEECH: pgettext(
                "flag description", "The recogniser was unsure of the words or the language."
            ),
            Flag.MISHEARD: pgettext(
                "flag description", "The level depends on words that the audio does not settle."
            ),
            Flag.UNCERTAIN_MARK: pgettext(
                "flag description", "It is among the marks whose level is most likely to be wrong."
            ),
            Flag.UNREADABLE: pgettext(
                "flag description",
                "The file is not audio, is empty or was not found. Replace it and score again, "
                "or give a mark.",
            ),
            Flag.TOO_LONG: pgettext(
                "flag description",
                "The recording is past the limit of 10 minutes. Only those are played.",
            ),
            Flag.UNMATCHED_FILE: pgettext(
                "flag description",
                "Its name gives no single candidate and item. Rename it and score again, or "
                "declare in the app that it is not an answer.",
            ),
            Flag.INTERNAL_ERROR: pgettext(
                "flag description", "A fault in interp-score. Please report it."
            ),
            Flag.NO_RESPONSE: pgettext(
                "flag description",
                "No answer was found, though others answered this item. Add it and score again,"
                " or give a mark.",
            ),
        },
    )
