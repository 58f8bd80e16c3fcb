from dataclasses import replace

from benchmarks.performance.limits.cases import CASES
from benchmarks.performance.limits.run import format_table_row, measure_refusal


def test_refusal_of_distant_cell_is_measured_in_child_process(tmp_path):
    [case] = [case for case in CASES if case.name == "Table cells, XLSX"]
    refusal = measure_refusal(case, tmp_path)
    assert refusal.exit_status == 2
    assert "20,000,000 cells" in refusal.message
    assert refusal.cpu_seconds > 0
    assert 0 < refusal.peak_memory_gb < 1
    assert format_table_row(case.name, replace(refusal, wall_seconds=1)).endswith("| Yes |")
    assert not replace(refusal, wall_seconds=1, message="").meets_target
