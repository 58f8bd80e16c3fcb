"""Finding a candidate of the roster in the name that a language lab gives a recording."""

import re
from collections import defaultdict
from collections.abc import Sequence

from interp_scorer.data.items import normalize_id
from interp_scorer.data.session import Candidate

_SEPARATORS = " \u3000_-+.,，、()（）"
# An ID ends with a digit, and what follows it has none: `20230101张三` or `A007 Li Ming`.
_ID_THEN_TEXT = re.compile(r"(?P<id>.*\d)(?P<text>[\s_\-+.,(]\D*|[^\x00-\x7f]\D*)")
_TEXT_THEN_ID = re.compile(r"(?P<text>\D*[^\w]|\D*[^\x00-\x7f]|\D*_)(?P<id>[A-Za-z]*\d.*)")


class RosterIndex:
    """The roster, indexed by normalized ID and by name."""

    def __init__(self, roster: Sequence[Candidate] = ()) -> None:
        self.forms = {normalize_id(candidate.id): candidate.form for candidate in roster}
        self._ids_by_name = defaultdict(list)
        for candidate in roster:
            if candidate.name:
                self._ids_by_name[_normalize_name(candidate.name)].append(candidate.id)

    def __contains__(self, candidate_id: str) -> bool:
        return normalize_id(candidate_id) in self.forms

    def find_candidate_id(self, text: str) -> str | None:
        """Return the ID of the candidate whom `text` denotes by ID, by name or by both.

        Returns None if there is no such candidate, or if the ID and the name contradict each other.
        """
        if text in self:
            return text
        if len(ids := self._ids_by_name.get(_normalize_name(text), ())) == 1:
            return next(iter(ids))
        for regex in (_ID_THEN_TEXT, _TEXT_THEN_ID):
            if (match := regex.fullmatch(text)) and match["id"] in self:
                named_ids = self._ids_by_name.get(_normalize_name(match["text"]), ())
                if normalize_id(match["id"]) in map(normalize_id, named_ids):
                    return match["id"]
                # A trailing number without the candidate's name may be a seat or a track.
                if regex is _ID_THEN_TEXT and not named_ids:
                    return match["id"]
        return None


def _normalize_name(name: str) -> str:
    return "".join(character for character in normalize_id(name) if character not in _SEPARATORS)
