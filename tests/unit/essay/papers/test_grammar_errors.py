import pytest

from interp_scorer.essay.papers.grammar_errors import find_grammar_errors


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("He/PRP/1/nsubj go/VBP/-1/root", ["agreement"]),
        ("He/PRP/3/nsubj and/CC/2/cc she/PRP/0/conj go/VBP/-1/root", []),
        ("A/DT/1/det lot/NN/2/nsubj go/VBP/-1/root", []),
        ("Wait/VB/-1/root a/DT/2/det hour/NN/0/obl", ["article"]),
        ("Wait/VB/-1/root a/DT/2/det days/NNS/0/obl", ["noun_number"]),
        ("Wait/VB/-1/root a/DT/3/det few/JJ/3/amod days/NNS/0/obl", []),
        ("Never/RB/1/advmod say/VB/-1/root nothing/NN/1/obj", ["double_negative"]),
        ("Gardens/NNS/-1/root", ["fragment"]),
    ],
)
def test_rules_detect_error_types(build_sentence, annotation, expected):
    assert find_grammar_errors(build_sentence(annotation)) == expected
