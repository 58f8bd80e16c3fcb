"""The app's names for the parameters and functions that the library's messages put in backticks."""

import re

from interp_scorer.messages import Message, translate_message
from interp_scorer.office.placeholders import translate_placeholders

# By parameter or function; or by a whole code span, where its arguments decide.
LABELS = {
    "responses": Message(t"Recordings"),
    "audio": Message(t"Recordings"),
    "items": Message(t"Item sheet"),
    "roster": Message(t"Roster"),
    "out": Message(t"New exam"),
    "pattern": Message(t"File name pattern"),
    "channel": Message(t"Candidate's channel"),
    "scale": Message(t"Scale of an item"),
    "step": Message(t"Step"),
    "levels": Message(t"Lowest score of each level"),
    "pass_mark": Message(t"Lowest passing mean"),
    "pass_total": Message(t"Lowest passing total"),
    "section_minimums": Message(t"Section minimums"),
    "pass_count": Message(t"Items to pass"),
    "item_pass_mark": Message(t"Lowest score that passes an item"),
    "review_share": Message(t"Share to review"),
    "examiners": Message(t"Examiners for each queued response"),
    "mark_tolerance": Message(t"Largest difference to average"),
    "model": Message(t"Scoring model"),
    "marks": Message(t"Table of marks"),
    "examiner": Message(t"Examiner's name"),
    "mirror": Message(t"Mirror address"),
    "reset": Message(t"Rules"),
    "score": Message(t"Start scoring"),
    "check": Message(t"Check the recordings"),
    "review": Message(t"Review"),
    "settle": Message(t"Import marks"),
    "finalise": Message(t"Finalise"),
    "undo": Message(t"Undo finalising"),
    "recover": Message(t"Restore from the backup"),
    "evaluate": Message(t"Evaluate"),
    "train": Message(t"Calibrate"),
    "download_models": Message(t"Download the models"),
    "install_models": Message(t"Install a model pack"),
    "same_exam": Message(t"It is the same exam: continue"),
    "allow_provisional": Message(t"Finalise with provisional totals"),
    "overrule": Message(t"Replace the other examiners' marks"),
    "independent": Message(t"Import as independent marks"),
    "item_aware": Message(t"Score again with the items' words"),
    "linear_scale": Message(t"Score again on the linear scale"),
}
_CODE_SPAN = re.compile(r"`(?P<name>\w+)(?P<arguments>=[^`]*|\([^`]*\))?`")
# A grid's file where a message is about its contents. A message about the file itself has a path.
_GRID_FILE = re.compile(r"(?:^|(?<= ))(items|roster)\.csv(?=, row | 第 |: ignoring |：已忽略)")


def rewrite_code_spans(text: str, language: str) -> str:
    """Replace each code span in the translated `text` with a field's or button's label."""

    def format_label(span: re.Match[str]) -> str:
        label = LABELS.get(_get_name(span), span["name"])
        return translate_message(Message(t"“{label}”"), language)

    text = re.sub(r"([Rr])un the same command again", _format_retry, text)
    text = _GRID_FILE.sub(r"`\1`", translate_placeholders(text, language))
    text = _CODE_SPAN.sub(format_label, text)
    return re.sub(r" ?(“[^“”]*”) ?", r"\1", text) if language == "zh" else text


def format_message(message: str, language: str) -> str:
    return rewrite_code_spans(translate_message(message, language), language)


def list_code_names(message: str) -> list[str]:
    """Return the keys of `LABELS` that `message` names, in order."""
    return list(map(_get_name, _CODE_SPAN.finditer(message)))


def _get_name(span: re.Match[str]) -> str:
    return "undo" if "undo=True" in (span["arguments"] or "") else span["name"]


def _format_retry(match: re.Match[str]) -> str:
    return "Try again" if match[1] == "R" else "try again"
