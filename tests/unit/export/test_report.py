import re

import numpy as np
import pandas as pd
import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.export.item_statistics import compute_item_statistics
from interp_scorer.export.report import render_report
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import open_reader
from tests.sectioned_exam import RULE, SectionedExam


def test_report_is_self_contained_and_holds_both_languages(fake_scored_run):
    page = (fake_scored_run / "report.html").read_text(encoding="utf-8")
    for expected in ("Discrimination", "区分度", "百分之十五", "&lt;script&gt;"):
        assert expected in page
    assert not re.search(r"<script|(src|href)=\"(?!data:)|url\(", page)


def test_report_opens_in_the_requested_language(fake_scored_run):
    with open_reader(fake_scored_run) as reader:
        page = render_report(RunSnapshot(reader), reader, "zh")
    assert re.findall(r'id="(\w+)" checked', page) == ["zh"]


def test_item_statistics_ignore_a_worse_duplicate_and_an_unscored_response():
    marks = np.random.default_rng(0).integers(0, 9, (30, 3)) / 4
    rows = [(candidate, "", f"Q{item}", mark) for (candidate, item), mark in np.ndenumerate(marks)]
    rows += [(0, "", "Q0", 0), (99, "", "Q0", None)]
    scores = pd.DataFrame(rows, columns=["candidate", "form", "item", "score"])
    scores = scores.assign(keywords=1, content=1, grammar=1, fluency=np.nan)
    statistics = compute_item_statistics(scores, DEFAULT_RUBRIC).loc["", "Q0"]
    item_rest_correlation = np.corrcoef(marks[:, 0], marks[:, 1:].sum(1))[0, 1]
    assert statistics["response_count"] == 30
    assert statistics["difficulty"] == pytest.approx(marks[:, 0].mean() / 2)
    assert statistics["discrimination"] == pytest.approx(item_rest_correlation)


def test_report_states_the_rule_and_lists_faulty_items_and_provisional_candidates(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.score(**RULE)
    exam.enter_marks("001,Q2,0\n002,Q2,0")
    page = (exam.out / "report.html").read_text(encoding="utf-8")
    for expected in (
        "6 of 10 points",
        "Everyone scored 0",
        "所有考生均为 0 分",
        "待考官评分：题号 E1",
    ):
        assert expected in page
