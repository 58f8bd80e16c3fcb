import ast
import re
from functools import cache
from pathlib import Path
from string import Formatter

import polib
import pytest
from jinja2 import nodes

import interp_scorer
from interp_scorer.catalogs import DEFAULT_LANGUAGE, LANGUAGES, list_catalog_paths
from interp_scorer.export.pages import get_environment
from interp_scorer.messages import build_pattern

PACKAGE_DIRECTORY = Path(interp_scorer.__file__).parent
PLACEHOLDER_PATTERN = re.compile(r"%\((\w+)\)(\w)")


@cache
def extract_template_calls():
    """Return the message and the keyword names of each `_()` call in a template."""
    environment = get_environment(DEFAULT_LANGUAGE)
    return [
        (call.args[0].value, {keyword.key for keyword in call.kwargs})
        for path in PACKAGE_DIRECTORY.glob("*/templates/**/*.html")
        for call in environment.parse(path.read_text(encoding="utf-8")).find_all(nodes.Call)
        if getattr(call.node, "name", "") in ("_", "gettext")
    ]


@cache
def parse_modules():
    return {path: ast.parse(path.read_bytes()) for path in PACKAGE_DIRECTORY.rglob("*.py")}


def extract_python_messages():
    """Yield the context and ID of each template string, and of each literal `gettext` call."""
    for node in (node for module in parse_modules().values() for node in ast.walk(module)):
        match node:
            case ast.TemplateStr(parts):
                strings = [""]
                for part in parts:
                    if isinstance(part, ast.Constant):
                        strings[-1] += part.value
                    else:
                        strings.append("")
                if any(map(str.isalpha, "".join(strings))):
                    yield None, build_pattern(strings)
            case ast.Call(function, [ast.Constant(message)]):
                if ast.unparse(function).endswith("gettext"):
                    yield None, message
            case ast.Call(function, [ast.Constant(context), ast.Constant(message)]):
                if ast.unparse(function).endswith("pgettext"):
                    yield context, message


@pytest.fixture(scope="module", params=[code for code in LANGUAGES if code != DEFAULT_LANGUAGE])
def catalog(request):
    return [
        entry
        for path in list_catalog_paths(request.param)
        for entry in polib.pofile(str(path), check_for_duplicates=True).translated_entries()
    ]


def test_catalog_translates_exactly_the_messages_in_use(catalog):
    template_messages = {(None, message) for message, _ in extract_template_calls()}
    expected = template_messages | set(extract_python_messages())
    assert {(message.msgctxt, message.msgid) for message in catalog} == expected


def test_message_in_several_catalogs_has_one_translation(catalog):
    translations = {}
    for message in catalog:
        key = message.msgctxt, message.msgid
        assert translations.setdefault(key, message.msgstr) == message.msgstr


def test_translations_have_the_placeholders_of_their_messages(catalog):
    for message in catalog:
        expected = set(PLACEHOLDER_PATTERN.findall(message.msgid))
        assert set(PLACEHOLDER_PATTERN.findall(message.msgstr)) == expected, message.msgid
        assert list_fields(message.msgstr) == list_fields(message.msgid), message.msgid


def test_translations_keep_the_code_spans_that_interfaces_rewrite(catalog):
    for message in catalog:
        expected = set(re.findall(r"`[^`]+`", message.msgid))
        assert set(re.findall(r"`[^`]+`", message.msgstr)) == expected, message.msgid


def list_fields(pattern):
    return {field for _, field, _, _ in Formatter().parse(pattern) if field is not None}


def test_page_messages_are_valid_format_strings_without_markup(catalog):
    """Templates apply % to each message, and insert it unescaped, even into attributes."""
    page_messages = {message for message, _ in extract_template_calls()}
    for message in catalog:
        for text in (message.msgid, message.msgstr) if message.msgid in page_messages else ():
            literal_text = PLACEHOLDER_PATTERN.sub("", text).replace("%%", "")
            assert not re.search(r'[%<>&"]', literal_text), text


def test_templates_pass_a_value_for_each_placeholder():
    for message, keyword_names in extract_template_calls():
        assert {name for name, _ in PLACEHOLDER_PATTERN.findall(message)} == keyword_names, message
