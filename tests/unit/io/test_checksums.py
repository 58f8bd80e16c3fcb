from pathlib import PurePosixPath

from interp_scorer.io.checksums import compute_sha256, hash_bytes, hash_file, hash_values

ABC_SHA256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # from FIPS 180-2


def test_bytes_and_file_have_standard_digest(tmp_path):
    path = tmp_path / "abc"
    path.write_bytes(b"abc")
    assert compute_sha256(b"abc") == compute_sha256(path) == ABC_SHA256
    assert hash_bytes(b"abc") == hash_file(path) == ABC_SHA256[:24]


def test_unreadable_file_has_empty_hash(tmp_path):
    assert hash_file(tmp_path / "missing") == hash_file(tmp_path) == ""


def test_values_are_hashed_as_canonical_json():
    expected = hash_bytes(b'[{"a": null, "b": 1.5}, ["\\u597d"], "x/y"]')
    assert hash_values({"b": 1.5, "a": None}, ("好",), PurePosixPath("x/y")) == expected
