"""The items of an exam."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from interp_scorer.messages import Message, join_messages

HAN_PATTERN = re.compile(r"[\u3400-\u9fff]")

TimeSpan = tuple[float | None, float | None]  # start and end in seconds; None is the file's edge
FULL_SPAN: TimeSpan = (None, None)


@dataclass(frozen=True)
class KeyPoint:
    """One piece of information that a response must convey."""

    wordings: tuple[str, ...]  # accepted English renderings
    source: str = ""  # its words in the source text, if the item sheet lists them

    def __str__(self) -> str:
        prefix = f"{self.source}=" if self.source else ""
        return prefix + "|".join(self.wordings)


@dataclass(frozen=True)
class Item:
    """A source text to interpret, with its reference translations."""

    id: str
    source: str
    references: tuple[str, ...]
    key_points: tuple[KeyPoint, ...] = ()
    form: str = ""
    weight: float = 1.0
    points: float | None = None  # from the item sheet; `convert_points` folds them into `weight`
    section: str = ""  # the part of the exam, for a pass rule
    is_examiner_only: bool = False  # the machine does not mark it, so it needs no references

    @property
    def name(self) -> str:
        """The ID and form, for messages."""
        return Message(t"{self.id} (form {self.form})") if self.form else self.id

    def convert_points(self, scale_maximum: float) -> Item:
        """Return the item with the weight at which a score of `scale_maximum` earns its points."""
        if self.points is None:
            return self
        return replace(self, weight=self.weight * self.points / scale_maximum, points=None)


class ItemSheet:
    """An exam's items in sheet order, indexed by normalized ID."""

    def __init__(self, items: Iterable[Item], spans: Mapping[Item, TimeSpan] | None = None) -> None:
        self._items = list(items)
        self._spans = spans or {}
        self._items_by_id = defaultdict(list)
        for item in self._items:
            self._items_by_id[normalize_id(item.id)].append(item)

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def get_span(self, item: Item) -> TimeSpan:
        """Return the time span of `item` in a recording of the whole exam."""
        return self._spans.get(item, FULL_SPAN)

    def find_items(self, item_id: str, form: str = "") -> list[Item]:
        """Return the items with `item_id` in `form`, or in every form if `form` is empty."""
        return [
            item
            for item in self._items_by_id.get(normalize_id(item_id), [])
            if not form or not item.form or normalize_id(item.form) == normalize_id(form)
        ]


def find_similar_ids(ids: Iterable[str]) -> list[list[str]]:
    """Return each group of distinct `ids` that `normalize_id` makes equal, such as 007 and 7."""
    groups = defaultdict(list)
    for text in dict.fromkeys(ids):
        groups[normalize_id(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def describe_similar_ids(ids: Iterable[str]) -> str:
    names = join_messages(Message(t" and "), ids)
    return Message(t"Candidates {names} may be one person. If so, spell the id in one way")


def normalize_id(text: str) -> str:
    """Fold case and character width, and strip leading zeros from a number as Excel does."""
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    return (text.lstrip("0") or "0") if text.isdecimal() else text
