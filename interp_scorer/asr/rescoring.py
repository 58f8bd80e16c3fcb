"""Item-aware recognition: let the audio decide between the first pass and the item's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from interp_scorer.asr.acceptor import Acceptor, load_acceptor
from interp_scorer.asr.decoder import EncoderOutput
from interp_scorer.asr.forced_decoding import AcousticEvidence, compare_transcripts
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.items import Item
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit, select_disjoint_edits
from interp_scorer.text.edit_candidates import (
    MAX_SPAN_WORDS,
    EditCandidate,
    Word,
    propose_confusions,
    propose_edits,
    split_words,
)

# Below even odds, but `scoring.ambiguity` queues the response if its level depends on such an edit.
MIN_APPLIED_PROBABILITY = 0.35
MAX_ROUNDS = 3  # an applied edit is context, and an anchor, for its neighbours in the next round
PROBABILITY_DECIMALS = 3


class ScoredCandidate(NamedTuple):
    candidate: EditCandidate
    edit: TranscriptEdit
    evidence: AcousticEvidence


@dataclass(frozen=True)
class Rescorer:
    """It is thread-safe. Without `applies_edits`, edits are reported but the text is unchanged."""

    whisper: Whisper
    applies_edits: bool = True
    acceptor: Acceptor = field(default_factory=load_acceptor)

    def rescore_text(self, text: str, encoder_output: EncoderOutput, item: Item) -> RescoringResult:
        """Return the plausible edits of the first-pass `text`. The probable ones are applied."""
        applied: list[TranscriptEdit] = []
        rejected: list[TranscriptEdit] = []
        words = split_words(text)
        candidates = [*propose_edits(words, item), *propose_confusions(words)]
        for round_number in range(1, MAX_ROUNDS + 1):
            current = RescoringResult(text, tuple(sorted(applied)))
            scored = self.score_candidates(candidates, current, encoder_output)
            scored = _drop_duplicate_readings(scored, current)
            accepted = [entry for entry in scored if entry.edit.is_applied]
            new_edits = select_disjoint_edits(_drop_padded_edits(accepted), applied)
            applied += new_edits
            rejected += [entry.edit for entry in scored if not entry.edit.is_applied]
            if not new_edits or round_number == MAX_ROUNDS:
                break
            candidates = list(propose_edits(_split_edited_words(text, applied, new_edits), item))
        edits = sorted([*applied, *select_disjoint_edits(rejected, applied)])
        return RescoringResult(text, tuple(edits))

    def score_candidates(
        self,
        candidates: Sequence[EditCandidate],
        current: RescoringResult,
        encoder_output: EncoderOutput,
    ) -> list[ScoredCandidate]:
        """Return the plausible `candidates`, each tested as one more edit of `current`."""
        text = current.first_pass_text
        pairs = [
            (candidate, TranscriptEdit(start, end, text[start:end], spelling, 0.0, False))
            for candidate in candidates
            for start, end in [(candidate.start, candidate.end)]
            for spelling in _vary_letter_case(candidate.replacement, text[:start])
        ]
        if not pairs:
            return []
        evidence_by_index = compare_transcripts(
            self.whisper.get_token_tree(encoder_output),
            self.whisper.tokenize_transcript(current.text),
            [
                self.whisper.tokenize_transcript(current.apply_edits([*current.edits, edit]))
                for _, edit in pairs
            ],
            lambda index, evidence: self.acceptor.is_plausible(pairs[index][0], evidence),
        )
        scored = []
        for index, evidence in sorted(evidence_by_index.items()):
            candidate, edit = pairs[index]
            probability = self.acceptor.predict_probability(candidate, evidence)
            probability = round(probability, PROBABILITY_DECIMALS)
            if candidate.is_contrastive:
                is_accepted = evidence.log_ratio > 0
            else:
                is_accepted = probability >= MIN_APPLIED_PROBABILITY
            is_applied = self.applies_edits and is_accepted
            edit = edit._replace(probability=probability, is_applied=is_applied)
            scored.append(ScoredCandidate(candidate, edit, evidence))
        return scored


def merge_results(results: Sequence[RescoringResult]) -> RescoringResult | None:
    """Join the results of consecutive chunks with spaces. Return None if they have no edit."""
    edits, offset = [], 0
    for result in results:
        edits += [
            edit._replace(start=edit.start + offset, end=edit.end + offset) for edit in result.edits
        ]
        offset += len(result.first_pass_text) + 1
    text = " ".join(result.first_pass_text for result in results)
    return RescoringResult(text, tuple(edits)) if edits else None


def _split_edited_words(
    text: str, applied: Sequence[TranscriptEdit], new_edits: Sequence[TranscriptEdit]
) -> list[Word]:
    """Return the words after the `applied` edits. Only those near `new_edits` remain editable."""
    words = [
        word
        for word in split_words(text)
        if not any(edit.start <= word.start < edit.end for edit in applied)
    ]
    words += [
        Word(word.text, edit.start, edit.end, is_editable=False)
        for edit in applied
        for word in split_words(edit.replacement)
    ]
    words.sort(key=lambda word: word.start)
    new_starts = {edit.start for edit in new_edits}
    new_indices = [index for index, word in enumerate(words) if word.start in new_starts]
    return [
        word
        if any(abs(index - new_index) <= MAX_SPAN_WORDS for new_index in new_indices)
        else word._replace(is_editable=False)
        for index, word in enumerate(words)
    ]


def _drop_duplicate_readings(
    scored: Sequence[ScoredCandidate], current: RescoringResult
) -> list[ScoredCandidate]:
    """Keep the most probable edit for each reading: either neighbour can carry an insertion."""
    by_reading: dict[str, ScoredCandidate] = {}
    for entry in sorted(scored, key=lambda entry: -entry.edit.probability):
        by_reading.setdefault(current.apply_edits([*current.edits, entry.edit]).lower(), entry)
    return list(by_reading.values())


def _vary_letter_case(phrase: str, preceding_text: str) -> Iterator[str]:
    """An item's letter case may differ from Whisper's, which scores each spelling separately."""
    capitalized = phrase[0].upper() + phrase[1:]
    if preceding_text.rstrip()[-1:] in ("", ".", "?", "!"):
        yield from dict.fromkeys([capitalized, phrase])
    else:
        yield from dict.fromkeys([phrase, phrase[0].lower() + phrase[1:], capitalized])


def _drop_padded_edits(accepted: Sequence[ScoredCandidate]) -> list[TranscriptEdit]:
    """Drop each edit that contains a shorter one with the same content words.

    The rest of it could only repair the candidate's grammar, which Whisper tends to prefer.
    """
    return [
        edit
        for candidate, edit, _ in accepted
        if not any(
            other.gained_stems == candidate.gained_stems
            and edit.start <= other.start
            and other.end <= edit.end
            and other.replacement.count(" ") < candidate.replacement.count(" ")
            for other, _, _ in accepted
        )
    ]
