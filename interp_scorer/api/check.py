"""`check`: find an exam's problems without loading a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from interp_scorer.api.arguments import AnyPath, to_optional_path
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import Recording
from interp_scorer.data.session import ExamSession
from interp_scorer.errors import RecordingError, format_truncated_list
from interp_scorer.io.exam_session import read_exam_session
from interp_scorer.io.input_warnings import collect_warnings
from interp_scorer.messages import Message, get_error_message


@dataclass(frozen=True)
class Findings:
    """The result of `check`. `items`, `candidates` and `responses` are counts."""

    items: int
    candidates: int
    responses: int
    problems: list[str]  # each would cause a failed, missing or flagged row
    notes: list[str]  # each may be intended
    whole_recordings: int = 0  # the number of files in which `score` must find the answers


def check(
    responses: AnyPath,
    items: AnyPath | None = None,
    *,
    roster: AnyPath | None = None,
    pattern: str | None = None,
    channel: int | None = None,
) -> Findings:
    """Read the tables and decode every recording, with the same arguments as `score`.

    Raises `InputError` where `score` would.
    """
    with collect_warnings() as warnings:
        session = read_exam_session(
            Path(responses), to_optional_path(items), pattern, to_optional_path(roster), channel
        )
    problems = list(session.describe_problems())
    recordings = {response.recording for response in session.responses if response.recording}
    whole_files = {
        Recording(recording.path, recording.name, channel=recording.channel): None
        for response in session.responses
        if (recording := response.recording) and recording.needs_cut
    }
    for recording in whole_files:
        problems += [
            Message(t"{recording.name}: {cause}") for cause in _check_whole_recording(recording)
        ]
    # In this order, the spans of one file share one pass of the decoder.
    causes = {
        recording: _check_recording(recording)
        for recording in sorted(recordings, key=lambda entry: (entry.path, entry.start or 0))
        if not recording.needs_cut
    }
    for response in session.responses:
        if response.recording:
            problems += [
                Message(t"{response.recording.name} ({response.name}): {cause}")
                for cause in causes.get(response.recording, ())
            ]
        elif not response.transcript:
            problems.append(Message(t"{response.name}: no transcript and no file"))
    return Findings(
        items=len(session.items),
        candidates=len({response.candidate for response in session.responses}),
        responses=len(session.responses),
        problems=problems,
        notes=[*warnings, *describe_notes(session)],
        whole_recordings=len(whole_files),
    )


def describe_notes(session: ExamSession) -> Iterator[str]:
    """Yield what the user should know about `session`, though it may be intended."""
    if unanswered := session.unanswered_items:
        names = format_truncated_list([item.name for item in unanswered])
        yield Message(
            t"Nobody answered {len(unanswered)} item(s), which count in no total: {names}"
        )
    recordings = (response.recording for response in session.responses if response.recording)
    if file_count := len({recording.path for recording in recordings if recording.needs_cut}):
        yield Message(
            t"{file_count} recording(s) hold several answers with no times. Each answer is found "
            t"in the item sheet's order"
        )
    if session.roster:
        absent_count = sum(candidate.absent for candidate in session.roster)
        yield Message(
            t"The roster lists {len(session.roster)} candidate(s), {absent_count} of them absent"
        )
    if session.item_bank_forms:
        yield Message(
            t"Candidates answered different items, so each total covers only the candidate's own"
        )
    unused_items = set(unanswered)
    for item in session.items:
        if not item.key_points and not item.is_examiner_only and item not in unused_items:
            from interp_scorer.text.key_points import ensure_key_points  # slow to import

            derived = "; ".join(map(str, ensure_key_points(item).key_points))
            yield Message(
                t"Item {item.name} lists no keywords. Derived from its references: {derived}"
            )


def _check_recording(recording: Recording) -> list[str]:
    from interp_scorer.io.audio import read_audio  # a table of transcripts needs no FFmpeg

    try:
        audio = read_audio(recording.path, recording.start, recording.end, recording.channel)
    except RecordingError as error:
        return [get_error_message(error)]
    from interp_scorer.asr.signal_quality import describe_signal_problems  # SciPy is slow to import

    return list(describe_signal_problems(audio))


def _check_whole_recording(recording: Recording) -> list[str]:
    """Decode the file one block at a time, since it may be longer than a response's limit."""
    from interp_scorer.asr.answer_finding.phrases import MAX_RECORDING_SECONDS
    from interp_scorer.io.audio_overview import read_overview

    try:
        overview = read_overview(recording.path, recording.channel)
    except RecordingError as error:
        return [get_error_message(error)]
    if overview.duration_seconds > MAX_RECORDING_SECONDS:
        return [Note(NoteCode.EXAM_TOO_LONG, MAX_RECORDING_SECONDS // 60)]
    if overview.is_damaged:
        return [Message(t"is damaged, so some of its answers will be queued")]
    return [] if overview.peaks.any() else [Message(t"is silent from start to end")]
