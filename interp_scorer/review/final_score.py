"""The score that counts for a response: the machine's, unless examiners have replaced it."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Self

from interp_scorer.data.cuts import CutDoubt
from interp_scorer.data.flags import Flag, Status
from interp_scorer.data.ratings import EXAMINER_SEPARATOR, FileDismissal, HumanRating
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.messages import Message, join_messages
from interp_scorer.review.panel import Panel
from interp_scorer.storage.records import ResponseRecord

# These queue a response, whatever `review_share` is, until an examiner marks it again.
REOPENING_FLAGS = frozenset([Flag.CHANGED_SINCE_REVIEW, Flag.TRANSCRIPT_CORRECTED])
# These queue a rated response until another examiner marks it.
DOUBLE_MARKING_FLAGS = frozenset([Flag.SECOND_MARK_NEEDED, Flag.EXAMINERS_DISAGREE])
# With one of these, a skipped answer is queued anyway, and no speech has been scored.
SKIP_FLAGS = frozenset([Flag.NO_SPEECH, Flag.NO_SIGNAL, Flag.EXAMINER_ONLY])
EMPTY_PANEL = Panel()
_NO_NOTES = join_messages("", ())


@dataclass
class FinalScore:
    """A `MachineScore` with what the cohort, the queue policy and the examiners have added."""

    record: ResponseRecord
    machine_score: MachineScore
    flags: set[Flag]
    notes: list[str] = field(default_factory=list)
    is_queued: bool = False
    panel: Panel = EMPTY_PANEL
    outdated_rating: HumanRating | None = None  # from before the response or its item changed
    corrected_score: MachineScore | None = None  # of an examiner's transcript
    piecewise_rubric: Rubric | None = None  # that of the run's signature
    dismissal: FileDismissal | None = None  # only of an unmatched file

    @classmethod
    def from_machine_score(
        cls, record: ResponseRecord, score: MachineScore, piecewise_rubric: Rubric | None
    ) -> Self:
        """A skipped answer whose span is silent is queued as silence, and not for its cut."""
        flags = {*record.flags, *score.flags}
        if record.cut_doubts == (CutDoubt.SKIPPED,) and flags & SKIP_FLAGS:
            flags.discard(Flag.UNCERTAIN_CUT)
        notes = [score.note] if score.note else []
        return cls(record, score, flags, notes, piecewise_rubric=piecewise_rubric)

    @property
    def current_score(self) -> MachineScore:
        """The machine score of the corrected transcript if there is one, else of the original."""
        return self.corrected_score or self.machine_score

    @property
    def current_record(self) -> ResponseRecord:
        """The record under which `current_score` and its explanation are stored."""
        if self.corrected_score:
            return self.record.with_correction(self.corrected_score.transcript)
        return self.record

    @property
    def ratings(self) -> tuple[HumanRating, ...]:
        """Each examiner's standing rating, apart from an overruling."""
        return self.panel.ratings

    @property
    def rating(self) -> HumanRating | None:
        """The last of the ratings that decide the mark."""
        return self.panel.deciding[-1] if self.panel.deciding else None

    @property
    def examiners(self) -> str:
        """The names of those whose ratings count, or who dismissed the file."""
        if self.dismissal:
            return self.dismissal.examiner
        return EXAMINER_SEPARATOR.join([rating.examiner for rating in self.panel.counted])

    @property
    def comments(self) -> list[str]:
        """The reasons for the mark that examiners meant for the candidate."""
        printed = (rating.reason for rating in self.panel.deciding if rating.is_reason_printed)
        return list(dict.fromkeys(filter(None, printed)))

    @property
    def status(self) -> Status:
        has_score = self.machine_score.raw_score is not None
        if self.flags & DOUBLE_MARKING_FLAGS or (self.flags & REOPENING_FLAGS and has_score):
            return Status.REVIEW
        if self.panel.deciding or self.dismissal:
            return Status.SCORED
        if has_score:
            return Status.REVIEW if self.is_queued else Status.SCORED
        if Flag.NO_RESPONSE in self.flags:
            return Status.MISSING
        return Status.REVIEW if Flag.EXAMINER_ONLY in self.flags else Status.FAILED

    def convert_mark(self, rating: HumanRating, rubric: Rubric) -> float:
        """Return the unrounded mark of `rating` on the scale of `rubric`."""
        if rating.rubric.scale == rubric.scale:  # moving a cut-off must not change a rating
            return rating.mark
        if target := self.piecewise_rubric:
            return float(rating.rubric.convert_piecewise(rating.mark, target))
        return float(rating.rubric.convert_scores(rating.mark, rubric))

    def get_mark(self, rubric: Rubric) -> float | None:
        """Return the unrounded mark on the scale of `rubric`. Ratings override the machine."""
        if not self.panel.deciding:
            return self.current_score.raw_score
        return round(
            fmean([self.convert_mark(rating, rubric) for rating in self.panel.deciding]), 9
        )

    def get_score(self, rubric: Rubric) -> float | None:
        """Return the mark on a step of `rubric`. The mean of two marks may be between two steps."""
        if len(self.panel.deciding) > 1:
            marks = [self.convert_mark(rating, rubric) for rating in self.panel.deciding]
            return round(fmean(map(rubric.round_score, marks)), 9)
        mark = self.get_mark(rubric)
        return None if mark is None else rubric.round_score(mark)

    def get_level(self, rubric: Rubric) -> str:
        """Return the level of the score, or of the step below it. It is "" without a score."""
        score = self.get_score(rubric)
        return "" if score is None else rubric.get_level(score - rubric.step / 4)

    def round_machine_score(self, rubric: Rubric) -> float | None:
        """Return the machine's original score, before any correction, rounded to the step."""
        raw_score = self.machine_score.raw_score
        return None if raw_score is None else rubric.round_score(raw_score)

    def describe_notes(self, *, include_marks: bool = True) -> Message:
        """Join all the notes. Only with `include_marks` may they quote an examiner's mark."""
        notes = [
            *self.notes,
            *(doubt.describe_cause() for doubt in self.record.cut_doubts),
        ]
        if self.corrected_score and Flag.TRANSCRIPT_CORRECTED not in self.flags:
            notes.append(Message(t"an examiner corrected the transcript"))
        if self.outdated_rating and include_marks:
            mark = self.outdated_rating.mark
            notes.append(Message(t"an examiner gave {mark:g} before it changed"))
        if self.dismissal:
            notes.append(Message(t"an examiner declared that it is not an answer"))
        return join_messages("; ", notes) if notes else _NO_NOTES
