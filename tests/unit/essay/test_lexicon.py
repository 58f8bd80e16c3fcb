from interp_scorer.essay.lexicon import is_misspelled


def test_british_spellings_and_names_are_not_misspellings():
    valid = "colour favourite realise centre travelling programme defence practise Xiaoming @CAPS1"
    assert not any(map(is_misspelled, valid.split()))
    assert all(map(is_misspelled, ["becuase", "alot", "vegtable"]))
