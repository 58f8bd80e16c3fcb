"""The essay scoring methods by name. Each is imported on demand, as two of them need torch."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from interp_scorer.errors import InputError
from interp_scorer.extras import require_extras
from interp_scorer.messages import Message

if TYPE_CHECKING:
    from interp_scorer.essay.method import Method


class MethodSpec(NamedTuple):
    module: str  # relative to this package
    class_name: str
    extras: tuple[str, ...] = ("essay",)


DEFAULT_METHOD = "ensemble"
METHODS = {
    DEFAULT_METHOD: MethodSpec(".ensemble", "Ensemble"),
    "mssf": MethodSpec(".papers.mssf", "Mssf", ("essay", "train")),
    "discourse": MethodSpec(".papers.discourse", "Discourse", ("essay", "train")),
}


def check_method_available(name: str) -> None:
    """Raise `InputError` if no method has this `name`, or an extra that it needs is missing."""
    if name not in METHODS:
        raise InputError(t"There is no `method` '{name}'. Choose from: {', '.join(METHODS)}")
    require_extras(*METHODS[name].extras, purpose=Message(t"The {name} method"))


def create_method(name: str, settings: Mapping[str, Any]) -> Method[Any]:
    """Instantiate the method `name`. The keys of `settings` are those of its `SETTING_FIELDS`."""
    check_method_available(name)
    spec = METHODS[name]
    method_class = getattr(import_module(spec.module, __package__), spec.class_name)
    field_names = method_class.SETTING_FIELDS
    if unknown_keys := settings.keys() - field_names.keys():
        parameters = ", ".join(f"`{key}`" for key in sorted(unknown_keys))
        raise InputError(t"The {name} method does not take: {parameters}")
    return method_class(**{field_names[key]: value for key, value in settings.items()})
