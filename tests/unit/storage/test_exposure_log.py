from dataclasses import replace

import pytest

from interp_scorer.data.responses import ResponseKey
from interp_scorer.errors import InputError
from interp_scorer.storage.exposure_log import ExposureLog
from interp_scorer.storage.records import ResponseRecord
from tests.compatibility.helpers import FIXTURES

RECORD = ResponseRecord(ResponseKey("001", "", "Q1"), "", file="a.wav", response_hash="a")
OTHER_RECORD = ResponseRecord(ResponseKey("002", "", "Q1"), "", file="b.wav", response_hash="b")


def test_exposure_is_per_examiner_and_shared_between_processes(tmp_path):
    first, second = ExposureLog([tmp_path]), ExposureLog([tmp_path])
    assert not second.load_exposures("Wu").has_machine_score(RECORD)
    first.add_exposures("Wu", [RECORD], [])
    exposures = second.load_exposures(" ＷＵ ")
    assert exposures.has_machine_score(replace(RECORD, key=ResponseKey("010", "", "Q1")))
    assert exposures.has_machine_score(replace(RECORD, response_hash="another cut"))
    assert not exposures.has_machine_score(OTHER_RECORD)
    assert not second.load_exposures("Li").has_machine_score(RECORD)


def test_unwritable_directory_defers_to_the_next_one(tmp_path):
    (tmp_path / "file").touch()
    directories = [tmp_path / "file" / "exposures", tmp_path / "user"]
    ExposureLog(directories).add_exposures("Wu", [RECORD], [])
    assert ExposureLog(directories).load_exposures("Wu").has_machine_score(RECORD)
    with pytest.raises(InputError, match="Cannot record which marks"):
        ExposureLog(directories[:1]).add_exposures("Wu", [RECORD], [])


@pytest.mark.parametrize(("suffix", "expected"), [(b'{"time": "20', False), (b"\xff\0\n", True)])
def test_only_a_corrupt_complete_line_counts_as_seeing_everything(tmp_path, suffix, expected):
    ExposureLog([tmp_path]).add_exposures("Wu", [RECORD], [])
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes() + suffix)
    log = ExposureLog([tmp_path])
    for _ in range(2):
        assert log.load_exposures("Wu").has_machine_score(OTHER_RECORD) == expected


def test_log_of_run_format_6_is_read():
    log = ExposureLog([FIXTURES / "run_format_6" / "run" / "exposures"])
    record = replace(RECORD, key=ResponseKey("002", "", "Q1"))
    assert log.load_exposures("Wu").has_machine_score(record)
    assert log.load_exposures("Wu").is_complete
    assert not log.load_exposures("Li").has_machine_score(record)
