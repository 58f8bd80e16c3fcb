"""An exam with two forms, sections, points, a roster and an item that only examiners mark."""

import pandas as pd

import interp_scorer
from tests.fakes import create_fake_executor

ITEM_SHEET = """试卷,部分,题号,原文,参考译文,分值,评分方式
A,汉译英,Q1,天气很干燥。,The weather is dry.,2,机器
,,Q2,工厂明年招人。,The factory will hire next year.,4,
,英译汉,E1,Prices rose.,,4,人工
B,汉译英,Q1,苹果很甜。,The apples are sweet.,6,
,英译汉,E1,Sales fell.,销量下降了。,4,人工
"""
ROSTER = "考号,姓名,试卷,缺考\n001,安然,A,\n002,白雪,A,\n003,陈晨,B,\n004,丁一,A,是\n"
RESPONSES = """candidate,item,transcript
001,Q1,The weather is dry.
001,Q2,The factory will hire next year.
002,Q1,The weather is dry.
002,Q2,The factory will hire next year.
003,Q1,The apples are sweet.
"""
RULE = {"pass_total": 6, "section_minimums": {"英译汉": "50%"}}
# Candidate 001 just passes, 002 misses the section's minimum, and 003 still needs a mark.
MARKS = "001,Q1,2\n001,Q2,1\n001,E1,1\n002,Q1,2\n002,Q2,2\n002,E1,0.75\n003,Q1,2"


class SectionedExam:
    def __init__(self, directory):
        self.directory, self.out = directory, directory / "out"
        tables = {"items": ITEM_SHEET, "roster": ROSTER, "期末": RESPONSES}
        for name, text in tables.items():
            (directory / f"{name}.csv").write_text(text, "utf-8-sig")

    def score(self, **options):
        options = {"executor": create_fake_executor()} | options
        return interp_scorer.score(self.directory / "期末.csv", out=self.out, **options)

    def enter_marks(self, rows=MARKS):
        path = self.directory / "marks.csv"
        path.write_text(f"candidate,item,mark\n{rows}\n", "utf-8")
        return interp_scorer.settle(self.out, path, examiner="Wu")

    def edit_table(self, name, edit):
        path = self.directory / f"{name}.csv"
        edit(pd.read_csv(path, dtype=str)).to_csv(path, index=False, encoding="utf-8-sig")
