"""One session of an exam: its items, responses and roster, and where they disagree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from interp_scorer.data.items import Item, ItemSheet, normalize_id
from interp_scorer.data.responses import Recording, Response
from interp_scorer.messages import Message


@dataclass(frozen=True)
class Candidate:
    """A row of the roster."""

    id: str
    name: str = ""
    form: str = ""
    absent: bool = False
    fluency_waived: bool = False


@dataclass(frozen=True)
class ExamSession:
    items: ItemSheet
    responses: list[Response]
    unmatched_recordings: dict[Recording, str]  # each with the reason that it matches no response
    roster: Sequence[Candidate] = ()

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        """The roster, keyed by each ID as the responses spell it."""
        response_ids = {response.candidate for response in self.responses}
        roster = match_candidate_ids(self.roster, response_ids)
        return {candidate.id: candidate for candidate in roster}

    @cached_property
    def duplicate_responses(self) -> set[tuple[str, Item]]:
        """Each candidate ID and item with more than one response."""
        counts = Counter((response.candidate, response.item) for response in self.responses)
        return {pair for pair, count in counts.items() if count > 1}

    @cached_property
    def reused_recordings(self) -> set[tuple[str, Item]]:
        """Each candidate ID and item whose recording is also their response to another item."""
        items_by_recording = defaultdict(set)
        for response in self.responses:
            if response.recording:
                items_by_recording[response.candidate, response.recording].add(response.item)
        return {
            (candidate_id, item)
            for (candidate_id, _), items in items_by_recording.items()
            if len(items) > 1
            for item in items
        }

    @cached_property
    def roster_mismatches(self) -> dict[str, str]:
        """For each candidate ID whose responses contradict the roster, the reason."""
        reasons: dict[str, str] = {}
        for response in self.responses if self.roster else ():
            candidate, form = self.candidates.get(response.candidate), response.item.form
            if candidate is None:
                reasons[response.candidate] = Message(t"is not on the roster")
            elif candidate.absent:
                reasons[response.candidate] = Message(t"is marked absent, but has responses")
            elif form and candidate.form and form != candidate.form:
                reasons[response.candidate] = Message(
                    t"is entered for form {candidate.form}, not {form}"
                )
        return reasons

    @cached_property
    def candidates_without_responses(self) -> list[Candidate]:
        """The candidates who have no response and are not marked absent."""
        response_ids = {response.candidate for response in self.responses}
        return [
            candidate
            for candidate in self.candidates.values()
            if candidate.id not in response_ids and not candidate.absent
        ]

    @cached_property
    def item_bank_forms(self) -> set[str]:
        """The forms where no candidate answered over half of the machine's items in use."""
        forms = set()
        for form, answered in self._answered_items.items():
            draws = [{i for i in items if not i.is_examiner_only} for items in answered.values()]
            if 0 < 2 * max(map(len, draws)) <= len(set().union(*draws)):
                forms.add(form)
        return forms

    @cached_property
    def missing_responses(self) -> list[Response]:
        """An empty response for each item that a present candidate is expected to have, and lacks.

        Those are the items of their form that others answered, and those that only examiners mark.
        """
        missing = []
        examiner_forms = dict.fromkeys(item.form for item in self.items if item.is_examiner_only)
        for form in {**self._answered_items, **examiner_forms}:
            answered = self._answered_items.get(form, {})
            used_items = set() if form in self.item_bank_forms else set().union(*answered.values())
            expected_items = [
                item
                for item in self.items
                if item in used_items or (item.is_examiner_only and item.form == form)
            ]
            roster_forms = (form, "") if list(self._answered_items) == [form] else (form,)
            other_ids = [
                candidate.id
                for candidate in self.candidates_without_responses
                if candidate.form in roster_forms
            ]
            missing += [
                Response(candidate_id, item)
                for candidate_id in (*answered, *other_ids)
                for item in expected_items
                if item not in answered.get(candidate_id, ())
            ]
        return missing

    @cached_property
    def unanswered_items(self) -> list[Item]:
        """The items for the machine that no candidate answered."""
        used_items = {response.item for response in self.responses}
        return [item for item in self.items if item not in used_items and not item.is_examiner_only]

    @cached_property
    def _answered_items(self) -> dict[str, dict[str, set[Item]]]:
        """Keyed by form, then by candidate ID."""
        answered: dict[str, dict[str, set[Item]]] = defaultdict(lambda: defaultdict(set))
        for response in self.responses:
            answered[response.item.form][response.candidate].add(response.item)
        return dict(answered)

    def convert_points(self, scale_maximum: float) -> ExamSession:
        """Return the session with `Item.convert_points` applied to every item."""
        if all(item.points is None for item in self.items):
            return self
        converted = {item: item.convert_points(scale_maximum) for item in self.items}
        spans = {converted[item]: self.items.get_span(item) for item in self.items}
        return replace(
            self,
            items=ItemSheet(converted.values(), spans),
            responses=[
                replace(response, item=converted[response.item]) for response in self.responses
            ],
        )

    def is_fluency_waived(self, candidate_id: str) -> bool:
        return candidate_id in self.candidates and self.candidates[candidate_id].fluency_waived

    def describe_problems(self) -> Iterator[str]:
        """Yield a message for each problem that needs attention but does not stop a run."""
        for recording, reason in self.unmatched_recordings.items():
            yield Message(t"{recording.name}: {reason}")
        for candidate_id, reason in self.roster_mismatches.items():
            yield Message(t"candidate {candidate_id} {reason}")
        for candidate_id, item_name in _sort_by_name(self.duplicate_responses):
            yield Message(
                t"candidate {candidate_id} has more than one response to item {item_name}"
            )
        for candidate_id, item_name in _sort_by_name(self.reused_recordings):
            yield Message(
                t"candidate {candidate_id}: item {item_name} has the same audio as another item"
            )
        reported_ids = set()
        for candidate in self.candidates_without_responses:
            reported_ids.add(candidate.id)
            yield Message(
                t"candidate {candidate.id} has no response at all, and is not marked absent"
            )
        for response in self.missing_responses:
            if response.candidate not in reported_ids and not response.item.is_examiner_only:
                yield Message(
                    t"candidate {response.candidate} has no response to item {response.item.name}"
                )


def match_candidate_ids(
    roster: Sequence[Candidate], response_ids: Collection[str]
) -> list[Candidate]:
    """Respell each roster ID as in `response_ids` if the match is unique: Excel saves 007 as 7."""
    roster_ids = {candidate.id for candidate in roster}
    in_responses, in_roster = defaultdict(list), defaultdict(list)
    for candidate_id in set(response_ids) - roster_ids:
        in_responses[normalize_id(candidate_id)].append(candidate_id)
    for candidate_id in roster_ids - set(response_ids):
        in_roster[normalize_id(candidate_id)].append(candidate_id)
    spellings = {
        ids[0]: in_responses[key][0]
        for key, ids in in_roster.items()
        if len(ids) == len(in_responses[key]) == 1
    }
    return [
        replace(candidate, id=spellings.get(candidate.id, candidate.id)) for candidate in roster
    ]


def _sort_by_name(pairs: set[tuple[str, Item]]) -> list[tuple[str, str]]:
    return sorted((candidate_id, item.name) for candidate_id, item in pairs)
