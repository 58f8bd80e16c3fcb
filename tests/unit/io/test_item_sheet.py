import pytest

from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.errors import InputError
from interp_scorer.export.item_sheet import build_item_sheet_table
from interp_scorer.io.item_sheet import parse_key_points, read_item_sheet

HEADER = ["item", "source", "reference", "keywords"]
FIRST_ROW = [
    "01",
    "工厂明年招聘五百人。",
    "Next year, the plant hires 500.",
    "工厂=factory|plant; 500",
]
SECOND_ROW = ["", "", "The factory will hire 500 next year.", ""]
ROWS = [HEADER, FIRST_ROW, SECOND_ROW]
ITEM = Item(
    "01",
    "工厂明年招聘五百人。",
    ("Next year, the plant hires 500.", "The factory will hire 500 next year."),
    (KeyPoint(("factory", "plant"), "工厂"), KeyPoint(("500",))),
)


@pytest.fixture
def parse_items(tmp_path):
    def parse_items(text):
        (tmp_path / "items.csv").write_text(text, encoding="utf-8")
        return list(read_item_sheet(tmp_path / "items.csv"))

    return parse_items


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "header",
    [HEADER, [" Item", "SOURCE ", "Reference", "Keywords"], ["题号", "原文", "参考译文", "关键词"]],
)
def test_items_are_independent_of_file_format(tmp_path, write_table, encoding, delimiter, header):
    rows = [["Spring exam, paper A"], [], header, FIRST_ROW, ["", "", "", ""], SECOND_ROW, []]
    path = write_table(tmp_path / "items.csv", rows, encoding, delimiter)
    assert list(read_item_sheet(path)) == [ITEM]


def test_worksheet_with_header_is_selected(tmp_path, write_workbook):
    path = write_workbook(tmp_path / "items.XLSX", [["Notes"]], [["Title"], *ROWS])
    assert list(read_item_sheet(path)) == [ITEM]


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["题号", "原文", "参考译文1", "参考译文2", "关键词（得分点）"],
            ["01", ITEM.source, *ITEM.references, FIRST_ROW[3]],
        ],
        [
            HEADER,
            [
                "01",
                ITEM.source,
                "1. {}\n2. {}".format(*ITEM.references),
                "工厂：factory|plant; 500",
            ],
        ],
        [HEADER, [*FIRST_ROW[:3], "工厂=factory; 500"], [*SECOND_ROW[:3], "工厂=plant; 500"]],
    ],
    ids=["columns", "numbered list", "keywords on each row"],
)
def test_reference_and_keyword_layouts_are_equivalent(tmp_path, write_table, rows):
    assert list(read_item_sheet(write_table(tmp_path / "items.csv", rows))) == [ITEM]


def test_lists_on_one_line_are_split(parse_items):
    [item] = parse_items(
        'item,source,reference,keywords\n1,好,1. It fell by 2. 2. It is down.,"it, fall|drop"'
    )
    assert item.references == ("It fell by 2.", "It is down.")
    assert [key_point.wordings for key_point in item.key_points] == [("it",), ("fall", "drop")]


def test_scientific_notation_and_no_break_spaces_are_normalized(parse_items):
    [item] = parse_items("item,source,reference,weight\n1,好,Very\xa0good,1.5E+00")
    assert (item.references, item.weight) == (("Very good",), 1.5)


def test_key_points_accept_full_width_separators():
    assert parse_key_points("工厂＝factory｜plant；500；") == ITEM.key_points


def test_plain_keyword_list_is_split_on_commas():
    key_points = parse_key_points("plant, 5,000 workers、hire")
    assert list(map(str, key_points)) == ["plant", "5,000 workers", "hire"]


def test_key_points_in_one_cell_with_same_source_are_not_merged(tmp_path, write_table):
    rows = [HEADER, [*FIRST_ROW[:3], "增=rose; 增=grew"]]
    [item] = read_item_sheet(write_table(tmp_path / "items.csv", rows))
    assert len(item.key_points) == 2


def test_one_error_lists_every_invalid_item(tmp_path, write_table):
    rows = [
        *ROWS,
        ["01", "另一句话。", "Another sentence.", ""],
        ["02", "你好。", "", ""],
        ["03", "你好。", "Hello.", "你好"],
        ["04", "Hello.", "你好。", ""],
    ]
    with pytest.raises(InputError) as raised:
        read_item_sheet(write_table(tmp_path / "items.csv", rows))
    expected = ["row 4: item 01: a second source", "row 5: item 02 needs", "row 6", "swapped"]
    for message, problem in zip(expected, raised.value.problems, strict=True):
        assert message in problem


def test_unquoted_comma_before_empty_cell_is_rejected(parse_items):
    with pytest.raises(InputError, match="row 3: more cells"):
        parse_items("item,source,reference,keywords\n1,好,Fine.,fine\n1,,Well, fine.,\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("form,item,source,reference\n,1,好,Fine\nA,2,好,Fine\n", "has no form"),
        ("item,source,reference,分值\n1,好,Fine,10\n2,好,Fine,\n", "item 2 has no points"),
        ("item,source,reference,权重\n1,好,Fine,10\n2,好,Fine,\n", "item 2 has no weight"),
    ],
)
def test_blank_form_or_weight_that_would_distort_totals_is_rejected(parse_items, text, message):
    with pytest.raises(InputError, match=message):
        parse_items(text)


@pytest.mark.parametrize("header", ["分值", "满分", "滿分", "Points", "Max score"])
def test_points_become_a_weight_that_depends_on_the_scale(parse_items, header):
    [item] = parse_items(f"item,source,reference,{header}\n1,好,Fine?,20\n合计,,,20\n")
    assert [item.convert_points(maximum).weight for maximum in (2, 100)] == [10, 0.2]


def test_weight_is_a_multiplier_on_every_scale(parse_items):
    first, second = parse_items("item,source,reference,权重\n1,好,Fine,2\n2,好,Fine,30%\n")
    assert (first.convert_points(100).weight, second.convert_points(2).weight) == (2, 0.3)


def test_exported_item_sheet_keeps_points(parse_items):
    items = parse_items("item,source,reference,分值\n1,好,Fine,20\n")
    assert (
        parse_items(build_item_sheet_table(items).to_csv(index=False, lineterminator="\n")) == items
    )


def test_section_continues_within_its_form_and_examiner_items_need_no_reference(tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(
        "form,part,item,source,reference,keywords,人工评分\n"
        "A,Part I,1,一,One,,否\n,,2,二,Two,,\n,part i,3,三,Three,,机器\n"
        ",II,4,Four,,,是\nB,,5,Five,1. 五 2. 伍,five=五,人工\n",
        "utf-8",
    )
    items = [(i.section, i.is_examiner_only, i.references) for i in read_item_sheet(path)]
    assert items == [
        ("Part I", False, ("One",)),
        ("Part I", False, ("Two",)),
        ("Part I", False, ("Three",)),
        ("II", True, ()),
        ("", True, ("1. 五 2. 伍",)),
    ]


@pytest.mark.parametrize("rows", ["1,一,One,A,\n1,,Uno,B,", "1,一,One,,yes\n1,,Uno,,no"])
def test_rows_of_one_item_must_agree_on_section_and_marker(tmp_path, rows):
    path = tmp_path / "items.csv"
    path.write_text(f"item,source,reference,section,examiner only\n{rows}\n", "utf-8")
    with pytest.raises(InputError, match="more than one"):
        read_item_sheet(path)
