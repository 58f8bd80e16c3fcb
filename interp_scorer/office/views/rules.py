"""The page for the scale, the pass rules and the review."""

from collections.abc import Sequence
from contextlib import suppress

from flask import g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.data.items import Item
from interp_scorer.errors import InputError
from interp_scorer.io.input_warnings import collect_warnings
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.office import rules
from interp_scorer.office.pages import create_exam_blueprint, render_page

blueprint = create_exam_blueprint("rules")


@blueprint.get("/rules")
def show_rules() -> str:
    return _render_form(_get_saved_fields())


@blueprint.post("/rules")
def save_rules() -> ResponseReturnValue:
    fields: rules.Fields = request.form.to_dict()
    confirmed_scale = fields.get("confirmed_scale", "")
    adapted_fields, warnings = rules.adapt_to_new_scale(fields, _get_saved_fields())
    if warnings and adapted_fields["scale"] != confirmed_scale:
        return _render_form(
            {**adapted_fields, "confirmed_scale": adapted_fields["scale"]}, warnings, is_error=False
        )
    try:
        options = rules.parse_fields(fields, _read_items())
        with g.exam.lock:
            g.office.begin_edit(g.exam)
            g.exam.update_options(**options)
    except InputError as error:
        return _render_form(fields, error.problems), 400
    return redirect(url_for("scoring.show_scoring"), 303)


def _get_saved_fields() -> rules.Fields:
    return rules.format_fields(g.exam.get_options(), g.exam.get_rubric())


def _read_items() -> list[Item]:
    """Return no items if the item sheet has problems, which its own page shows."""
    with suppress(InputError), collect_warnings():
        if path := g.exam.get_table_path("items"):
            return list(read_item_sheet(path))
    return []


def _render_form(fields: rules.Fields, messages: Sequence[str] = (), is_error: bool = True) -> str:
    items, prefix = _read_items(), rules.SECTION_FIELD_PREFIX
    sections = [name.removeprefix(prefix) for name in fields if name.startswith(prefix)]
    sections += [item.section for item in items if item.section]
    groups = rules.group_by_field(messages)
    field_names = (*_get_saved_fields(), "section_minimums")
    return render_page(
        "rules.html",
        [message for name, group in groups.items() if name not in field_names for message in group],
        fields=fields,
        messages_by_field=groups,
        is_refused=bool(messages),
        message_class="bad" if is_error else "",
        section_fields={section: prefix + section for section in sections},
        maximum_total=_format_maximum_total(items),
    )


def _format_maximum_total(items: Sequence[Item]) -> str:
    """Return "" unless there is one form, and its total is the same on any scale."""
    if not items or len({item.form for item in items}) > 1 or items[0].points is None:
        return ""
    return f"{sum(item.weight * (item.points or 0) for item in items):.10g}"
