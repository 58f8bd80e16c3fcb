"""The review app of each exam, which is created on first use."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flask import Flask, request

from interp_scorer.office.exam import Exam
from interp_scorer.office.labels import rewrite_code_spans
from interp_scorer.webapp.app import create_app
from interp_scorer.webapp.service import ReviewService
from interp_scorer.webapp.session import get_language


@dataclass(frozen=True)
class Review:
    service: ReviewService
    app: Flask
    input_directory: Path | None


class ReviewRegistry:
    """Thread-safe. `scorer_loader` is that of `ReviewService`."""

    def __init__(
        self, token: str, examiner: str, scorer_loader: Callable[..., Any] | None = None
    ) -> None:
        self._token, self._examiner, self._scorer_loader = token, examiner, scorer_loader
        self._reviews: dict[str, Review] = {}
        self._lock = threading.Lock()

    def open_review(self, exam: Exam) -> Review:
        """Raises `InputError` if the run cannot be read, or has never been finished."""
        input_directory = _find_moved_recordings(exam)
        with self._lock:
            review = self._reviews.get(exam.id)
            if review and review.input_directory == input_directory:
                return review
            service = ReviewService(exam.get_run_directory(), input_directory, self._scorer_loader)
            self._stop_review(exam.id)
            app = create_app(service.__enter__(), self._token, self._examiner, False, format_error)
            review = self._reviews[exam.id] = Review(service, app, input_directory)
            return review

    def close_review(self, exam_id: str) -> None:
        with self._lock:
            self._stop_review(exam_id)

    def close(self) -> None:
        """Stop every review, which exports its remaining marks."""
        for exam_id in list(self._reviews):
            self.close_review(exam_id)

    def _stop_review(self, exam_id: str) -> None:
        if review := self._reviews.pop(exam_id, None):
            review.service.__exit__()


def format_error(translated_text: str) -> str:
    return rewrite_code_spans(translated_text, get_language(request))


def _find_moved_recordings(exam: Exam) -> Path | None:
    scored_path, path = exam.get_run_state().metadata.input_path, exam.get_recordings_path()
    if not path or not scored_path or scored_path.exists():
        return None
    return path.parent if path.is_file() else path
