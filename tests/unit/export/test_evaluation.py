import json
import re
import sys
from dataclasses import replace

import pandas as pd
import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.errors import InputError
from interp_scorer.evaluation.bootstrap import Estimate
from interp_scorer.evaluation.metrics import Metrics
from interp_scorer.evaluation.study import Evaluation
from interp_scorer.evaluation.validity import Notice
from interp_scorer.evaluation.verdict import Check, check_agreement, decide_verdict
from interp_scorer.export.evaluation import write_evaluation


@pytest.fixture
def evaluation():
    metrics = Metrics(2, {"r": Estimate(None)})
    return Evaluation(
        verdict="inconclusive",
        reason="Too few.",
        notices=[Notice("not_blind", "<b>", invalidates=True)],
        checks=[Check("r", Estimate(0.8, 0.6, 0.9), "at least 0.70", met=True, certain=False)],
        overall=metrics,
        first_examiner=metrics,
        examiners=None,
        confusion=[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]],
        indicators={},
        items={},
        groups={"school": {}},
        rubric=DEFAULT_RUBRIC,
        pairs=pd.DataFrame({"score": [2, 1], "mark": [2, 1]}),
    )


def test_json_has_the_keys_of_format_1(evaluation, tmp_path):
    write_evaluation(evaluation, {"release": "1"}, tmp_path)
    assert json.loads((tmp_path / "evaluation.json").read_bytes()) == {
        "format_version": 1,
        "verdict": "inconclusive",
        "reason": "Too few.",
        "notices": [{"kind": "not_blind", "text": "<b>", "invalidates": True}],
        "checks": [
            {
                "name": "r",
                "estimate": {"value": 0.8, "low": 0.6, "high": 0.9},
                "required": "at least 0.70",
                "met": True,
                "certain": False,
            }
        ],
        "overall": {"responses": 2, "r": {"value": None, "low": None, "high": None}},
        "first_examiner": {"responses": 2, "r": {"value": None, "low": None, "high": None}},
        "examiners": None,
        "confusion": evaluation.confusion,
        "indicators": {},
        "items": {},
        "groups": {"school": {}},
        "rubric": {
            "maximum": 2,
            "step": 0.25,
            "levels": [["A", 1.5], ["B", 1], ["C", 0.5], ["D", 0]],
            "minimum": 0,
        },
        "signature": {"release": "1"},
    }
    assert "&lt;b&gt;" in (tmp_path / "evaluation.html").read_text(encoding="utf-8")


def test_unwritable_directory_raises_input_error(evaluation, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Check the path"):
        write_evaluation(evaluation, {}, tmp_path / "file")


@pytest.mark.skipif(sys.platform == "win32", reason="needs RLIMIT_FSIZE")
def test_failed_write_leaves_both_earlier_files(evaluation, tmp_path):
    import resource

    write_evaluation(evaluation, {"release": "1"}, tmp_path)
    expected = {path: path.read_bytes() for path in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))  # only the JSON file fits
    try:
        with pytest.raises(InputError, match="Cannot write"):
            write_evaluation(evaluation, {"release": "2"}, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == expected


def test_chinese_page_has_no_english_sentence(evaluation, tmp_path):
    checks = check_agreement(dict.fromkeys(("r", "qwk", "smd"), Estimate(0.5, 0.4, 0.6)))
    verdict, reason = decide_verdict(100, checks, [])
    evaluation = replace(
        evaluation, verdict=verdict, reason=reason, checks=checks, notices=[], groups={"考场": {}}
    )
    write_evaluation(evaluation, {}, tmp_path, "zh")
    page = (tmp_path / "evaluation.html").read_text(encoding="utf-8")
    text = re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert "不可单独使用机器评分" in text
    assert re.findall("[a-z]{2,}", text) == []
    assert json.loads((tmp_path / "evaluation.json").read_bytes())["reason"].startswith("Do not")
