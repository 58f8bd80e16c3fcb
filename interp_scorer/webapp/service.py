"""The app's access to a run: a cached snapshot, and the changes that examiners make."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from interp_scorer.data.ratings import FileDismissal, HumanRating, TranscriptCorrection
from interp_scorer.data.responses import Response, ResponseKey
from interp_scorer.data.scores import MachineScore
from interp_scorer.errors import InputError
from interp_scorer.export.report import render_report
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.exposure_log import ExposureLog
from interp_scorer.storage.reader import RunReader, open_reader
from interp_scorer.storage.records import ResponseRecord, RunSignature, ScoredResponse
from interp_scorer.storage.store import RunStore, open_store_for_review
from interp_scorer.webapp.cut_updates import apply_cut_moves
from interp_scorer.webapp.exporter import BackgroundExporter
from interp_scorer.webapp.listing import ResponseListing

if TYPE_CHECKING:
    from interp_scorer.execution.config import ScoringConfig
    from interp_scorer.scoring.scorer import Scorer

MIN_LARGE_RUN_RESPONSES = 5_000


class ConcurrentModificationError(Exception):
    """The response or the run changed after the examiner's page was rendered."""


class ReviewService:
    """Thread-safe, and safe beside other processes that use the same run.

    Use it as a context manager, which starts and stops the background exporter. Use `listing`,
    `is_finalized` and `exposure_log` only within `open_listing`.

    Args:
        run_directory: The run to review.
        input_directory: The directory of the recordings, if it has moved.
        scorer_loader: Loads the scorer for corrected transcripts, on first use. By default,
            `execution.loading.load_scorer`.
    """

    def __init__(
        self,
        run_directory: Path,
        input_directory: Path | None = None,
        scorer_loader: Callable[[ScoringConfig, bool], Scorer] | None = None,
    ) -> None:
        self.exporter = BackgroundExporter(run_directory)
        self.run_directory = run_directory
        self.exposure_log = ExposureLog.from_run_directory(run_directory)
        self.is_finalized = False
        self._input_directory = input_directory
        self._scorer_loader = scorer_loader
        self._listing_lock, self._scorer_lock = threading.Lock(), threading.Lock()
        self._scorer: Scorer | None = None
        self._scorer_signature: RunSignature | None = None
        with open_reader(run_directory) as reader:
            self.listing = self._load_listing(reader)

    def __enter__(self) -> Self:
        self.exporter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.exporter.stop()

    @contextmanager
    def open_listing(self) -> Iterator[tuple[ResponseListing, RunReader]]:
        """Yield the current listing, under a lock that is not reentrant.

        While `score` is running, the listing is that of the last plan that it finished.
        """
        with self._listing_lock, open_reader(self.run_directory) as reader:
            apply_cut_moves(self.listing, reader)
            if _has_new_plan(reader, self.listing.snapshot) and reader.is_finished():
                self.listing = self._load_listing(reader)
            self.listing.refresh(reader)
            self.is_finalized = bool(reader.get_metadata().finalized_at)
            yield self.listing, reader

    @contextmanager
    def open_scorer(self, needs_recognizer: bool = False) -> Iterator[Scorer]:
        """Yield the run's scorer, under a lock. Raises `InputError` if the run is finalised."""
        with self._scorer_lock:
            with open_reader(self.run_directory) as reader:
                reader.check_not_finalized()
                scorer = self._get_scorer(reader, needs_recognizer)
            yield scorer

    def add_rating(self, rating: HumanRating, expected_change_count: int) -> None:
        """Save `rating`, if the response's history still has `expected_change_count` changes.

        Raises `ConcurrentModificationError` otherwise.
        """
        with self._open_for_change(rating.key, expected_change_count) as store:
            store.review_log.add_ratings([rating])

    def add_dismissal(self, dismissal: FileDismissal) -> None:
        try:
            with open_store_for_review(self.run_directory) as store:
                store.review_log.add_dismissal(dismissal)
        finally:  # as in `_open_for_change`
            self.exporter.request_export()

    def add_correction(
        self,
        snapshot: RunSnapshot,
        record: ResponseRecord,
        correction: TranscriptCorrection,
        expected_change_count: int,
    ) -> None:
        """Score the corrected transcript, and save its score and then `correction`.

        Raises `ConcurrentModificationError` as `add_rating` does, or if the run has been scored
        again since `snapshot`.
        """
        machine_score = self._score_transcript(snapshot, record, correction.transcript)
        if machine_score.raw_score is None:
            raise InputError(machine_score.note)
        corrected_record = record.with_correction(correction.transcript)
        with open_store_for_review(self.run_directory) as store:
            if _has_new_plan(store, snapshot):
                raise ConcurrentModificationError
            store.add_scores([ScoredResponse(corrected_record, machine_score)])
        with self._open_for_change(record.key, expected_change_count) as store:
            if _has_new_plan(store, snapshot):
                raise ConcurrentModificationError
            store.review_log.add_correction(correction)

    def _load_listing(self, reader: RunReader) -> ResponseListing:
        listing = ResponseListing(RunSnapshot(reader, self._input_directory))
        if len(listing.versions) >= MIN_LARGE_RUN_RESPONSES:
            # Fill the report's caches, and keep collections of these objects from delaying a page.
            render_report(listing.snapshot, reader, key_point_counter=listing.key_point_counter)
            gc.freeze()
        return listing

    @contextmanager
    def _open_for_change(self, key: ResponseKey, expected_change_count: int) -> Iterator[RunStore]:
        try:
            with open_store_for_review(self.run_directory) as store:
                if len(store.review_log.get_changes(key)) != expected_change_count:
                    raise ConcurrentModificationError
                yield store
        finally:  # the change may be saved even if its backup failed
            self.exporter.request_export()

    def _score_transcript(
        self, snapshot: RunSnapshot, record: ResponseRecord, transcript: str
    ) -> MachineScore:
        candidate_id, item = record.key.candidate, snapshot.get_item(record)
        assert item
        waive_fluency = any(
            candidate.fluency_waived and candidate.id == candidate_id
            for candidate in snapshot.roster
        )
        with self.open_scorer() as scorer:
            with open_reader(self.run_directory) as reader:
                transcription = reader.get_transcription(record, snapshot.signature)
            machine_score, _ = scorer.score_response(
                Response(candidate_id, item),
                transcription,
                waive_fluency=waive_fluency,
                corrected_transcript=transcript,
            )
        return machine_score

    def _get_scorer(self, reader: RunReader, needs_recognizer: bool) -> Scorer:
        """Return the scorer for the run's signature, loading it if the signature is new."""
        # Imported lazily: the imports take seconds, and examiners often correct no transcript.
        from interp_scorer.execution.config import resolve_config
        from interp_scorer.execution.loading import load_scorer

        signature = reader.get_signature()
        if (
            self._scorer is None
            or signature != self._scorer_signature
            or (needs_recognizer and self._scorer.recognizer is None)
        ):
            scorer_loader = self._scorer_loader or load_scorer
            scorer = scorer_loader(resolve_config(reader), needs_recognizer)
            if signature.piecewise_rubric:
                scorer = replace(scorer, piecewise_rubric=signature.piecewise_rubric)
            self._scorer, self._scorer_signature = scorer, signature
        return self._scorer


def _has_new_plan(reader: RunReader, snapshot: RunSnapshot) -> bool:
    return reader.get_metadata().plan_number != snapshot.plan_number
