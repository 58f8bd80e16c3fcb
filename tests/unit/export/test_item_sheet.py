from interp_scorer.data.items import Item
from interp_scorer.export.item_sheet import build_item_sheet_table
from interp_scorer.io.item_sheet import read_item_sheet


def test_sections_and_examiner_only_items_are_read_back(tmp_path):
    items = [
        Item("1", "早上好", ("Good morning", "Morning"), section="对话"),
        Item("2", "Give a short talk", (), section="演讲", is_examiner_only=True),
    ]
    build_item_sheet_table(items).to_csv(tmp_path / "items.csv", index=False)
    assert list(read_item_sheet(tmp_path / "items.csv")) == items
