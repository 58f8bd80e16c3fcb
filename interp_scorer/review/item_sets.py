"""The items that each total covers, and whether they are all that it should cover."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from interp_scorer.data.items import Item
from interp_scorer.data.rubric import Rubric
from interp_scorer.review.blockers import Blocker, BlockerKind
from interp_scorer.review.pass_rule import MarkingScheme, PassRule, Requirement, format_points

type ItemKey = tuple[str, str]  # form and item ID
type TotalKey = tuple[str, str]  # candidate ID and form


@dataclass(frozen=True, eq=False)
class ItemSet:
    """The items of a total. Candidates with the same items share one instance."""

    items: tuple[Item, ...]  # in the order of the item sheet
    scheme: MarkingScheme
    requirements: tuple[Requirement, ...]

    @property
    def size(self) -> tuple[object, ...]:
        """Equal for two draws from a bank if the pass rule asks as much of each."""
        maximums = (part.maximum for part in self.requirements if not part.share)
        return self.scheme.item_count, *maximums


class ItemSetIndex:
    """The `ItemSet` of each total. Examiners' changes do not affect it.

    Args:
        item_ids: The IDs of the items for which each total has rows.
        items: The run's items, in sheet order.
        rubric: The run's rubric.
        rule: The run's pass rule.
    """

    def __init__(
        self,
        item_ids: Mapping[TotalKey, frozenset[str]],
        items: Mapping[ItemKey, Item],
        rubric: Rubric,
        rule: PassRule,
    ) -> None:
        item_indices = {key: index for index, key in enumerate(items)}

        @cache
        def create_item_set(form: str, ids: frozenset[str]) -> ItemSet:
            keys = sorted(((form, item_id) for item_id in ids), key=item_indices.__getitem__)
            members = tuple(items[key] for key in keys)
            scheme = MarkingScheme.from_items(members, rubric)
            return ItemSet(members, scheme, tuple(rule.iter_requirements(scheme, rubric)))

        self._rule = rule
        self._item_sets = {key: create_item_set(key[1], ids) for key, ids in item_ids.items()}
        self._form_items: dict[str, list[Item]] = defaultdict(list)
        for item in items.values():
            self._form_items[item.form].append(item)
        self._set_counts: dict[str, Counter[ItemSet]] = defaultdict(Counter)
        for (_, form), item_set in self._item_sets.items():
            self._set_counts[form][item_set] += 1
        self._usual_item_count = _find_mode(Counter(map(len, item_ids.values())))
        self.used_item_keys = {(key[1], i) for key, ids in item_ids.items() for i in ids}
        self.has_unused_items = len(self.used_item_keys) < len(items)
        self._blockers = {
            item_set: tuple(blockers)
            for form in self._set_counts
            for item_set, blockers in self._find_form_blockers(form)
        }
        self._usual_sets = {
            form: create_item_set(form, frozenset(item.id for item in form_items))
            for form, form_items in self._form_items.items()
        } | {
            form: max(counts, key=lambda item_set: (not self._blockers[item_set], counts[item_set]))
            for form, counts in self._set_counts.items()
            if len(counts) > 1
        }

    def __getitem__(self, key: TotalKey) -> ItemSet:
        return self._item_sets[key]

    def get_blockers(self, item_set: ItemSet) -> tuple[Blocker, ...]:
        return self._blockers[item_set]

    def get_requirements(self, form: str) -> tuple[Requirement, ...]:
        """Return the requirements on all of `form`, or on its usual draw if it is a bank."""
        return self._usual_sets[form].requirements if form in self._usual_sets else ()

    def _find_form_blockers(self, form: str) -> Iterator[tuple[ItemSet, list[Blocker]]]:
        # No row shows what is missing from a draw on a bank, or from a form with one candidate.
        set_counts, form_items = self._set_counts[form], self._form_items[form]
        expected_count = min(self._usual_item_count, len(form_items))
        has_machine_items = not all(item.is_examiner_only for item in form_items)
        size_counts: Counter[tuple[object, ...]] = Counter()
        for item_set, count in set_counts.items():
            size_counts[item_set.size] += count
        for item_set in set_counts:
            items, blockers = item_set.items, []
            if has_machine_items and all(item.is_examiner_only for item in items):
                blockers = [Blocker(BlockerKind.NO_RESPONSES)]
            elif len(items) < expected_count:
                blockers = [Blocker(BlockerKind.TOO_FEW_ITEMS, f"{len(items)}/{expected_count}")]
            elif self._rule.has_point_rules and len(set_counts) == 1:
                blockers = [
                    Blocker(BlockerKind.UNANSWERED_ITEMS, item.id)
                    for item in form_items
                    if item.weight and (form, item.id) not in self.used_item_keys
                ]
            elif self._rule.has_point_rules and (
                2 * size_counts[item_set.size] <= size_counts.total()
                or not all(part.is_reachable for part in item_set.requirements)
            ):
                blockers = [Blocker(BlockerKind.UNEVEN_DRAW, format_points(item_set.scheme.points))]
            yield item_set, blockers


def _find_mode(counts: Counter[int]) -> int:
    """Return the most common value, or the greatest of several."""
    return max(counts, key=lambda value: (counts[value], value), default=0)
