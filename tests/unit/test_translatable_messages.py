"""A message that a user can see must be a template string or a `Message`, to be translated."""

import ast
import re
from pathlib import Path

import pytest

import interp_scorer

PACKAGE_DIRECTORY = Path(interp_scorer.__file__).parent
MESSAGE_FUNCTION_PATTERN = re.compile(
    r"(\w+\.)?(report_warning|print_text|print_message|show_progress|require_extras)"
    r"|(logger|logging)\.(info|warning|error|exception|critical)"
)


def find_exception_names(modules):
    """Return `InterpScoreError` and the classes in `modules` that derive from it."""
    classes = [node for module in modules for node in module.body if isinstance(node, ast.ClassDef)]
    names = {"InterpScoreError"}
    bases_by_name = {node.name: set(map(ast.unparse, node.bases)) for node in classes}
    while added := {name for name, bases in bases_by_name.items() if names & bases} - names:
        names |= added
    return names


def is_plain_text(node):
    """Return whether `node` yields a plain `str` that has, or may have lost, English text."""
    match node:
        case ast.Constant(str(text)):
            return text != "%s" and any(map(str.isalpha, text))
        case ast.JoinedStr() | ast.Call(ast.Name("str")):
            return True
        case ast.Call(ast.Attribute(ast.Constant(str()), "join" | "format")):
            return True
        case ast.BinOp(left, ast.Add() | ast.Mod(), right) | ast.IfExp(_, left, right):
            return is_plain_text(left) or is_plain_text(right)
        case ast.Starred(element) | ast.GeneratorExp(element) | ast.ListComp(element):
            return is_plain_text(element)
    return False


def select_message_arguments(call, exception_names):
    name = ast.unparse(call.func)
    if name == "require_extras":
        return [keyword.value for keyword in call.keywords]
    if name == "RecordingError":  # its second argument is a flag
        return call.args[:1]
    if name == "FieldError":  # its first argument is the name of a field
        return call.args[1:]
    return call.args if name in exception_names or MESSAGE_FUNCTION_PATTERN.fullmatch(name) else []


def find_plain_text_lines(module, exception_names):
    return [
        call.lineno
        for call in ast.walk(module)
        if isinstance(call, ast.Call)
        and any(map(is_plain_text, select_message_arguments(call, exception_names)))
    ]


@pytest.mark.parametrize(
    ("source", "is_reported"),
    [
        ("InputError('text')", True),
        ("InputError(t'text', *(f'{x}' for x in xs))", True),
        ("InputError(t'a' if x else 'b' + y)", True),
        ("report_warning(str(error))", True),
        ("logger.info('%s rows', count)", True),
        ("logger.info('%s', Message(t'text'))", False),
        ("logger.debug('text')", False),
        ("InputError(t'text', *problems)", False),
    ],
)
def test_plain_text_is_detected(source, is_reported):
    assert bool(find_plain_text_lines(ast.parse(source), {"InputError"})) == is_reported


def test_every_error_warning_and_log_message_is_translatable():
    modules = {path: ast.parse(path.read_bytes()) for path in PACKAGE_DIRECTORY.rglob("*.py")}
    exception_names = find_exception_names(modules.values())
    assert {"InputError", "CudaError"} <= exception_names
    locations = [
        f"{path.relative_to(PACKAGE_DIRECTORY)}:{line_number}"
        for path, module in sorted(modules.items())
        for line_number in find_plain_text_lines(module, exception_names)
    ]
    assert not locations, " ".join(locations)
