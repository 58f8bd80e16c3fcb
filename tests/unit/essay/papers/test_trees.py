from interp_scorer.essay.papers.trees import count_clauses, find_root, list_relation_paths

ANNOTATION = "We/PRP/3/nsubj did/VBD/3/aux not/RB/3/advmod dig/VB/-1/root or/CC/5/cc sow/VB/3/conj"


def test_auxiliaries_and_negation_are_not_content_words(build_sentence):
    assert [token.content_pos for token in build_sentence(ANNOTATION)] == ["", "", "", "v", "", "v"]


def test_relation_paths_start_at_root(build_sentence):
    sentence = build_sentence(ANNOTATION)
    assert find_root(sentence) == 3
    assert list_relation_paths(sentence)[3:5] == [("root",), ("root", "conj", "cc")]


def test_coordinated_verb_counts_as_clause(build_sentence):
    assert count_clauses(build_sentence(ANNOTATION)) == 2
