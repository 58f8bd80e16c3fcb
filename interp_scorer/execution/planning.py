"""Plan a run: a record for each row of the results, and a task for each response."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from interp_scorer.data.flags import Flag
from interp_scorer.data.ratings import TranscriptCorrection
from interp_scorer.data.responses import Response, ResponseKey
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.session import ExamSession
from interp_scorer.execution.base import ScoringTask
from interp_scorer.io.checksums import hash_file, hash_values
from interp_scorer.storage import fingerprints
from interp_scorer.storage.records import ResponseRecord, RunSignature, ScoredResponse


class ChecksumCache:
    """Computes the checksum of each response's contents, reading each file once."""

    def __init__(self) -> None:
        self.deleted_files: dict[Path, str] = {}  # the stored checksum of each deleted file
        self._checksums: dict[Path, str] = {}

    def get_checksum(self, response: Response) -> str:
        """Return "" for a missing response or an unreadable file."""
        if response.recording is None:
            return "" if response.transcript is None else hash_values(response.transcript)
        path = response.recording.path
        if path not in self._checksums:
            self._checksums[path] = hash_file(path)
        return self._checksums[path] or self.deleted_files.get(path, "")


@dataclass(frozen=True)
class RunPlan:
    tasks: list[ScoringTask] = field(default_factory=list)
    unscorable: list[ScoredResponse] = field(default_factory=list)  # missing or unmatched
    records: list[ResponseRecord] = field(default_factory=list)  # of both, in the results' order


def plan_run(session: ExamSession, checksums: ChecksumCache, signature: RunSignature) -> RunPlan:
    plan = RunPlan()
    item_hashes = {item: fingerprints.hash_item(item) for item in session.items}
    config_hashes = {
        waived: fingerprints.hash_config(signature, waived) for waived in (False, True)
    }
    for response in (*session.responses, *session.missing_responses):
        fluency_waived = session.is_fluency_waived(response.candidate)
        record = build_record(
            response,
            checksums.get_checksum(response),
            item_hashes[response.item],
            config_hashes[fluency_waived],
            _find_session_flags(response, session, checksums),
        )
        if score := get_fixed_score(response):
            plan.unscorable.append(ScoredResponse(record, score))
        elif response.is_missing:
            plan.unscorable.append(ScoredResponse(record, MachineScore(flags=(Flag.NO_RESPONSE,))))
        else:
            plan.tasks.append(
                ScoringTask(
                    record, response, fluency_waived, piecewise_rubric=signature.piecewise_rubric
                )
            )
        plan.records.append(record)
    for recording, reason in session.unmatched_recordings.items():
        key, fingerprint = ResponseKey("", "", ""), hash_values(recording.name)
        file, start, end, channel = fingerprints.get_file_span(recording)
        checksum = hash_file(recording.path)  # a dismissal of the file lapses if it is replaced
        record = ResponseRecord(key, fingerprint, file, start, end, channel, checksum=checksum)
        plan.records.append(record)
        failure = MachineScore(flags=(Flag.UNMATCHED_FILE,), note=reason)
        plan.unscorable.append(ScoredResponse(record, failure))
    return plan


def build_record(
    response: Response, checksum: str, item_hash: str, config_hash: str, flags: tuple[Flag, ...]
) -> ResponseRecord:
    response_hash = fingerprints.hash_response(response, checksum)
    fingerprint = fingerprints.compute_fingerprint(response, response_hash, item_hash, config_hash)
    if score := get_fixed_score(response):  # so that it replaces no machine score
        fingerprint = hash_values(fingerprint, *score.flags)
    file, start, end, channel = fingerprints.get_file_span(response.recording)
    return ResponseRecord(
        key=ResponseKey(response.candidate, response.item.form, response.item.id),
        fingerprint=fingerprint,
        file=file,
        start=start,
        end=end,
        channel=channel,
        flags=flags,
        checksum=checksum,
        response_hash=response_hash,
        item_hash=item_hash,
        config_hash=config_hash,
        cut_doubts=response.recording.cut_doubts if response.recording else (),
    )


def get_fixed_score(response: Response) -> MachineScore | None:
    """Return the outcome of a response that the machine must not score, or else None."""
    if response.recording and response.recording.cut_failure:
        return response.recording.cut_failure
    if response.item.is_examiner_only:
        return MachineScore(flags=(Flag.EXAMINER_ONLY,), transcript=response.transcript or "")
    return None


def plan_corrections(
    tasks: Sequence[ScoringTask], corrections: Sequence[TranscriptCorrection]
) -> Iterator[ScoringTask]:
    """Yield a task for the latest corrected transcript of each of `tasks` that has one."""
    transcripts = {
        (correction.key, correction.response_hash): correction.transcript
        for correction in corrections
    }
    for task in tasks:
        if (text := transcripts.get((task.record.key, task.record.response_hash))) is not None:
            yield replace(task, record=task.record.with_correction(text), corrected_transcript=text)


def _find_session_flags(
    response: Response, session: ExamSession, checksums: ChecksumCache
) -> tuple[Flag, ...]:
    pair, recording = (response.candidate, response.item), response.recording
    conditions = {
        Flag.DUPLICATE: pair in session.duplicate_responses or pair in session.reused_recordings,
        Flag.ROSTER_MISMATCH: not response.is_missing
        and response.candidate in session.roster_mismatches,
        Flag.FILE_GONE: recording and recording.path in checksums.deleted_files,
        Flag.UNCERTAIN_CUT: recording and recording.cut_doubts,
    }
    return tuple(flag for flag, applies in conditions.items() if applies)
