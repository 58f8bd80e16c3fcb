"""Proposing a name pattern for a directory of recordings, from the file names alone."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from interp_scorer.data.items import ItemSheet, normalize_id
from interp_scorer.data.responses import Recording
from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.io.recording_names import NameMatch, RecordingFile, RecordingNameParser
from interp_scorer.io.roster_lookup import RosterIndex
from interp_scorer.io.whole_recordings import resolve_whole_recordings

MAX_PROPOSALS = 4
MAX_TEMPLATE_NAMES = 12  # the number of names from which patterns are derived
MAX_TRIAL_PATTERNS = 80
MAX_TRIAL_NAMES = 300  # the number of names on which each of those is tried
MAX_NAME_TOKENS = 24
MAX_ID_TOKENS = 3  # as in `2024_001`

# A run of ASCII letters and digits, a run of other letters, or any one character.
_TOKEN = re.compile(r"[A-Za-z0-9]+|[^\W\x00-\x7f]+|.")


class PatternProposal(NamedTuple):
    pattern: str | None  # None for the default layouts, which need no pattern
    matched_count: int  # of files that get a candidate and item of their own
    candidate_count: int
    is_whole_exam: bool  # most of those files hold a whole exam


class _Trial(NamedTuple):
    proposal: PatternProposal
    rank: tuple[float, ...]  # the larger, the better
    matches: dict[str, NameMatch]  # by file name


def propose_patterns(
    file_names: Iterable[str], items: ItemSheet, roster: Sequence[Candidate] = ()
) -> list[PatternProposal]:
    """Return the patterns that match `file_names` best, best first. No two match in the same way.

    `file_names` are POSIX paths, relative to the directory of recordings.
    """
    names, roster_index = sorted(file_names), RosterIndex(roster)
    template_names = names[:: len(names) // MAX_TEMPLATE_NAMES + 1]
    counts = Counter(
        pattern for name in template_names for pattern in _derive_patterns(name, items)
    )
    patterns = [None, *(pattern for pattern, _ in counts.most_common(MAX_TRIAL_PATTERNS))]
    trials = _rank_patterns(patterns, names[:MAX_TRIAL_NAMES], items, roster_index)
    if len(names) > MAX_TRIAL_NAMES:
        patterns = list(dict.fromkeys([None, *(trial.proposal.pattern for trial in trials)]))
        trials = _rank_patterns(patterns, names, items, roster_index)
    return [trial.proposal for trial in trials]


def _derive_patterns(name: str, items: ItemSheet) -> Iterator[str]:
    """Yield each way to read a candidate, and perhaps an item, from the last one or two parts."""
    parts = PurePosixPath(name).with_suffix("").parts
    patterns: dict[str, None] = {}
    for part_count in range(1, min(len(parts), 2) + 1):
        tokens = _TOKEN.findall("/".join(parts[-part_count:]))[: MAX_NAME_TOKENS + 1]
        if len(tokens) > MAX_NAME_TOKENS:
            continue
        word_indices = [index for index, token in enumerate(tokens) if token.isalnum()]
        item_fields = list(_find_item_fields(tokens, items))
        for first, last in itertools.combinations_with_replacement(word_indices, 2):
            id_text = "".join(tokens[first : last + 1])
            is_item_id = items.find_items(id_text) and not id_text.isdecimal()
            if last - first >= MAX_ID_TOKENS or "/" in id_text or is_item_id:
                continue
            fields = dict.fromkeys(range(first, last + 1), "") | {first: "{candidate}"}
            if first == last:
                patterns[_build_pattern(tokens, fields)] = None
            for item_field in item_fields:
                if fields.keys().isdisjoint(item_field):
                    patterns[_build_pattern(tokens, fields | item_field)] = None
    return iter(patterns)


def _find_item_fields(tokens: Sequence[str], items: ItemSheet) -> Iterator[dict[int, str]]:
    """Yield the replacements, by token index, that turn an item's ID into `{item}`."""
    for first, token in enumerate(tokens):
        for end in range(first + 1, min(first + MAX_ID_TOKENS, len(tokens)) + 1):
            text = "".join(tokens[first:end])
            if text == text.strip() and items.find_items(text):
                yield dict.fromkeys(range(first, end), "") | {first: "{item}"}
        if (match := re.fullmatch(r"([A-Za-z]+)(\d+)", token)) and items.find_items(match[2]):
            yield {first: f"{match[1]}{{item}}"}


def _build_pattern(tokens: Sequence[str], fields: dict[int, str]) -> str:
    """Each word that is not one of `fields` becomes a wildcard, and so does a run of them."""
    pattern = "".join(
        fields.get(index, ("*" if token.isascii() else "{name}") if token.isalnum() else token)
        for index, token in enumerate(tokens)
    )
    return re.sub(r"(\*|\{name\})([^\w/{}*]*(\*|\{name\}))+", "*", pattern).removeprefix("*/")


def _rank_patterns(
    patterns: Sequence[str | None], names: Sequence[str], items: ItemSheet, roster: RosterIndex
) -> list[_Trial]:
    trials = filter(None, (_try_pattern(pattern, names, items, roster) for pattern in patterns))
    distinct: list[_Trial] = []
    for trial in sorted(trials, key=lambda trial: trial.rank, reverse=True):
        is_close = not distinct or 2 * len(trial.matches) >= len(distinct[0].matches)
        if is_close and all(trial.matches != other.matches for other in distinct):
            distinct.append(trial)
    return distinct[:MAX_PROPOSALS]


def _try_pattern(
    pattern: str | None, names: Sequence[str], items: ItemSheet, roster: RosterIndex
) -> _Trial | None:
    """Return None if `pattern` is invalid for `items`, or matches nothing."""
    try:
        parser = RecordingNameParser(items, pattern, roster)
    except InputError:
        return None
    files = [
        RecordingFile(Recording(Path(name), name), parser.parse_name(name, "")) for name in names
    ]
    files = resolve_whole_recordings(files, items, pattern, roster)
    matches = {
        file.recording.name: file.matches[0]._replace(is_from_directory=False)
        for file in files
        if len(file.matches) == 1
    }
    use_counts = Counter(matches.values())
    matches = {name: match for name, match in matches.items() if use_counts[match] == 1}
    if not matches:
        return None
    form_sizes = Counter(item.form for item in items)
    coverage: dict[str, float] = defaultdict(float)  # the fraction of the exam, by candidate ID
    for match in matches.values():
        coverage[match.candidate] += 1 / form_sizes[match.form] if match.item else 1
    whole_count = sum(not match.item for match in matches.values())
    rank = (
        sum(match.candidate in roster for match in matches.values()),
        len(matches),
        round(sum(min(fraction, 1) for fraction in coverage.values()) / len(coverage), 1),
        all(text.isascii() and not normalize_id(text).isalpha() for text in coverage),
        -len(pattern or ""),
    )
    proposal = PatternProposal(pattern, len(matches), len(coverage), 2 * whole_count > len(matches))
    return _Trial(proposal, rank, matches)
