"""The records that exist only in a run's database."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from interp_scorer.data.cuts import CutDoubt
from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.thresholds import Threshold
from interp_scorer.data.transcription import Transcription
from interp_scorer.io.checksums import hash_values


@dataclass(frozen=True)
class ResponseRecord:
    """A row of the results: a response, a missing response or a file that matches none."""

    key: ResponseKey  # all empty for an unmatched file
    fingerprint: str  # the key of its score; it changes with anything that could change the score
    file: str = ""  # relative to the input directory
    start: float | None = None
    end: float | None = None
    channel: int | None = None
    flags: tuple[Flag, ...] = ()  # those that come from the session rather than the response
    checksum: str = ""  # of the whole file, or of the transcript if there is no file
    # The parts of `fingerprint`. See `storage.fingerprints`.
    response_hash: str = ""
    item_hash: str = ""
    config_hash: str = ""
    cut_doubts: tuple[CutDoubt, ...] = ()  # why `flags` has `UNCERTAIN_CUT`

    @property
    def version(self) -> str:
        """Identifies the response and item that an examiner marks.

        The leading letter stops Excel from reading it as a number.
        """
        content_hash = self.response_hash or self.fingerprint
        return "v" + hash_values(self.key, content_hash, self.item_hash)[:15]

    def resolve_path(self, input_directory: Path) -> Path:
        return input_directory / self.file.replace("\\", "/")

    def with_correction(self, transcript: str) -> ResponseRecord:
        """Return the record under which the score of an examiner's `transcript` is stored."""
        return replace(self, fingerprint=hash_values(self.fingerprint, transcript))


class ScoredResponse(NamedTuple):
    record: ResponseRecord
    machine_score: MachineScore
    transcription: Transcription | None = None  # only if it is not stored yet


@dataclass(frozen=True)
class RunSignature:
    """The release, models and rubric that a run is scored with. Hub names include a revision."""

    release: str
    recognizer_name: str
    tagger: str
    encoder_name: str
    nli_model_name: str
    model_checksum: str
    rubric: Rubric
    item_aware: bool = True  # whether rescoring with the item may change a transcript
    # None if scores map linearly onto the scale. A run from before format 4 maps them through the
    # cut-offs of the rubric that it had then, which differs from `rubric` in its levels at most.
    piecewise_rubric: Rubric | None = None


@dataclass(frozen=True)
class RunOptions:
    """The options of `score`, other than the signature, that a run remembers."""

    items: Path | None = None  # stored relative to the input, so that an exam can be moved
    pattern: str | None = None
    channel: int | None = None
    pass_mark: float | None = None
    review_share: float | None = None
    pass_total: Threshold | None = None
    section_minimums: Mapping[str, Threshold] | None = None
    pass_count: Threshold | None = None
    item_pass_mark: Threshold | None = None
    examiners: int | None = None
    mark_tolerance: float | None = None
    language: str | None = None
    exam_name: str | None = None


@dataclass(frozen=True)
class RunMetadata:
    input_path: Path | None  # the directory or table last scored; None in a new run
    options: RunOptions
    plan_number: int  # incremented whenever `score` replaces the records
    finalized_at: str  # empty unless the run is read-only


@dataclass(frozen=True)
class ScoreHistoryEntry:
    """A score as it was exported, with hashes of what it depended on."""

    score: float | None = None
    level: str = ""
    response_hash: str = ""
    item_hash: str = ""
    config_hash: str = ""
    review_hash: str = ""  # of the examiner's mark and transcript
    is_relabeled: bool = field(default=False, compare=False)  # only the rubric's levels changed
