"""MSSF, the discourse model, their parser and features, and their recipes."""

import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from stanza.models.depparse.data import DataLoader
from stanza.utils.conll import CoNLL
from transformers import AutoTokenizer, BertConfig, BertModel, XLNetConfig, XLNetModel

import interp_scorer
from corpora import asap
from corpora.treebanks import TaggedWord, format_conllu
from interp_scorer.essay.papers import cohmetrix, doc2vec
from interp_scorer.essay.papers.analysis import MAX_CHUNK_WORDS, parse_essay
from interp_scorer.essay.papers.chains import build_lexical_chains, compute_chain_features
from interp_scorer.essay.papers.cohmetrix.document import Document
from interp_scorer.essay.papers.cohmetrix.easability import compute_easability
from interp_scorer.essay.papers.discourse import (
    DEFAULT_ENCODER,
    Discourse,
    select_uncorrelated_columns,
)
from interp_scorer.essay.papers.encoder import TransformerEncoder
from interp_scorer.essay.papers.grammar_errors import find_grammar_errors
from interp_scorer.essay.papers.parser import DependencyParser, TaggedSentence
from interp_scorer.essay.papers.shallow_features import compute_shallow_features
from interp_scorer.essay.papers.trees import ROOT_HEAD
from interp_scorer.essay.papers.wordnet import WordNet, load_wordnet
from interp_scorer.essay.tokenization import TokenizedText
from interp_scorer.evaluation.agreement import compute_pearson
from interp_scorer.inference.download import fetch_model
from interp_scorer.text.tagging import load_tagger
from recipes.essay_default import run as default_recipe
from recipes.essay_discourse import run as discourse_recipe
from recipes.essay_mssf import run as mssf_recipe
from recipes.tagger import measure as measure_recipe
from recipes.tagger import parser as parser_recipe
from recipes.tagger import train as tagger_recipe
from recipes.tagger.compact import PARSER_LAYERS, save_compact_model
from tests.helpers import run_command

WORDNET_DIRECTORY = "/usr/share/wordnet"
TREEBANK_SENTENCE = [
    TaggedWord("Dogs", "NOUN", "NNS", "dog", 2, "nsubj"),
    TaggedWord("bark", "VERB", "VBP", "bark", 0, "root"),
    TaggedWord(".", "PUNCT", ".", ".", 2, "punct"),
]
requires_wordnet = pytest.mark.skipif(
    not Path(WORDNET_DIRECTORY).is_dir(), reason="needs wordnet-base"
)


def run_recipe(module, *arguments):
    result = run_command(module.main, *arguments)
    assert result.exit_code == 0, result.output
    return result.output


def get_modification_times(directory):
    return {path: path.stat().st_mtime_ns for path in directory.iterdir()}


def tag_sentence(text):
    return TaggedSentence(text.split(), load_tagger()(text.split()))


@pytest.fixture(scope="module")
def module_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("papers")


@pytest.fixture(scope="module")
def treebanks_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("treebanks")
    for name in ("en_ewt-ud-train", "en_eslspok-ud-train", "en_eslspok-ud-test"):
        (directory / f"{name}.conllu").write_text(format_conllu([TREEBANK_SENTENCE] * 5))
    return directory


@pytest.fixture(scope="module")
def glove_path(essays, module_directory):
    """Random vectors, in Stanford's format."""
    words = sorted({*TokenizedText(" ".join(essays["essay"])).tokens, '"'})
    generator = np.random.default_rng(0)
    lines = (" ".join([word, *map(str, generator.normal(size=8).round(3))]) for word in words)
    path = module_directory / "glove.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


@pytest.fixture(scope="module")
def xlnet_directory(module_directory):
    """A tiny XLNet with random weights."""
    directory = module_directory / "xlnet"
    tokenizer = AutoTokenizer.from_pretrained(fetch_model(DEFAULT_ENCODER), model_max_length=64)
    tokenizer.save_pretrained(directory)
    torch.manual_seed(0)
    config = XLNetConfig(vocab_size=len(tokenizer), d_model=16, n_layer=1, n_head=2, d_inner=16)
    XLNetModel(config).save_pretrained(directory)
    return str(directory)


def write_asap_essays(directory, essays):
    header = "essay_id\tessay_set\tessay\trater1_domain1\trater2_domain1\tdomain1_score"
    rows = [f'{row.id}\t2\t"{row.essay}"' + f"\t{row.mark:g}" * 3 for row in essays.itertuples()]
    rows += ['X1\t7\t"It’s ""late"" now"\t3\t4\t7', 'X2\t7\t"Unclosed \x01\t1\t1\t2']
    contents = "\r\n".join([header, *rows]).encode("cp1252").replace(b"\x01", b"\x9d")
    (directory / asap.ESSAYS_FILE).write_bytes(contents)


def write_asap_descriptions(directory, prompt):
    lines = ("Prompt", prompt, "Rubric Guidelines", "Score 1")
    body = "".join(f"<w:p><w:t>{line}</w:t></w:p>" for line in lines)
    document_path = directory / "set.docx"
    with zipfile.ZipFile(document_path, "w") as document:
        document.writestr("word/document.xml", f'<w:body xmlns:w="w">{body}</w:body>')
    with zipfile.ZipFile(directory / asap.DESCRIPTIONS_FILE, "w") as archive:
        for set_number in asap.SCALES:
            archive.write(document_path, f"Essay Set #{set_number}--ReadMeFirst.docx")


def write_asap_folds(directory, essay_ids):
    for fold in range(asap.FOLD_COUNT):
        (directory / f"fold_{fold}").mkdir()
        groups = (np.arange(len(essay_ids)) + fold) % 5
        for split, mask in {"train": groups > 1, "dev": groups == 1, "test": groups == 0}.items():
            (directory / f"fold_{fold}" / f"{split}_ids.txt").write_text("\n".join(essay_ids[mask]))


@pytest.fixture(scope="module")
def corpus_directory(essays, module_directory):
    """The garden essays, converted from the format in which ASAP is published."""
    garden_essays = essays[essays["id"] < "B"].sort_values("mark")
    source_directory = module_directory / "asap"
    source_directory.mkdir()
    write_asap_essays(source_directory, garden_essays)
    write_asap_descriptions(source_directory, garden_essays["prompt"].iloc[0])
    write_asap_folds(source_directory, garden_essays["id"])
    run_recipe(asap, source_directory, module_directory / "corpus")
    return module_directory / "corpus"


@pytest.fixture
def work_directory(module_directory):
    return module_directory / "work"


@pytest.fixture
def study_arguments(corpus_directory, work_directory):
    return corpus_directory, "--work", work_directory, "--set", 2, "--fold", 0


def test_asap_converter_reads_kaggle_format(corpus_directory, essays):
    table = pd.read_csv(corpus_directory / "essays.csv", index_col="id")
    assert list(table["essay"][["X1", "X2"]]) == ['It’s "late" now', '"Unclosed ']
    assert list(table.loc["X1", ["scale", "mark", "mark_1", "mark_2"]]) == ["0-30", 7, 6, 8]
    assert table["prompt"]["A01"] == essays.set_index("id")["prompt"]["A01"]
    assert len(pd.read_csv(corpus_directory / "fold_0" / "test.csv")) == 8


def test_tagger_recipe_writes_loadable_tagger(treebanks_directory, tmp_path):
    tagger_path = tmp_path / "tagger.safetensors"
    run_recipe(tagger_recipe, treebanks_directory, "--out", tagger_path, "--steps", 60)
    output = run_recipe(measure_recipe, treebanks_directory, "--tagger", tagger_path)
    assert "100.0% of 10 words" in output


def test_exported_parser_predicts_same_arcs_as_stanza_trainer(treebanks_directory, tmp_path):
    trainer = parser_recipe.train_parser(treebanks_directory, 20)
    parser_path = tmp_path / "parser.safetensors"
    save_compact_model(
        trainer.model.state_dict(), trainer.vocab.state_dict(), parser_path, PARSER_LAYERS
    )
    texts = ["bark bark dogs", "dogs bark", "nobody has seen these dogs bark"]
    sentences, expected = list(map(tag_sentence, texts)), []
    for sentence in sentences:
        words = [
            TaggedWord(word, "X", tag, word, 0, "root") for word, tag in zip(*sentence, strict=True)
        ]
        document = CoNLL.conll2doc(input_str=format_conllu([words]))
        [batch] = DataLoader(document, 99, trainer.args, None, trainer.vocab, evaluation=True)
        expected.append(list(map(tuple, trainer.predict(batch)[0])))
    assert DependencyParser(parser_path).parse_sentences(sentences) == expected


def test_built_in_parser_finds_subject_and_object():
    [arcs] = DependencyParser().parse_sentences([tag_sentence("the farmer sold his apples")])
    assert [arc.head for arc in arcs] == [2, 3, 0, 5, 3]
    assert (arcs[1].relation, arcs[4].relation) == ("nsubj", "obj")


def test_long_sentence_is_parsed_in_chunks_with_offset_heads():
    [sentence] = parse_essay("we grew beans and " * 30).sentences
    first_chunk, second_chunk = sentence[:MAX_CHUNK_WORDS], sentence[MAX_CHUNK_WORDS:]
    assert len(sentence) == 120
    assert [token.head for token in sentence].count(ROOT_HEAD) == 2
    assert all(token.head < MAX_CHUNK_WORDS for token in first_chunk)
    assert all(token.head >= MAX_CHUNK_WORDS or token.head == ROOT_HEAD for token in second_chunk)


def test_shallow_features_match_hand_computed_values():
    essay = parse_essay("The farmer sold his apples. They were very freshh, and we bought some.")
    features = compute_shallow_features(essay, "Write about apples and the farmer")
    expected = {"words": 13, "punctuation": 3, "sentences": 2, "misspellings": 1, "verbs": 3}
    expected |= {"conjunctions": 1, "sentence_length": 6.5, "sentence_length_variance": 2.25}
    expected |= {"prompt_words": 4, "tree_depth": 3, "clause_length": 13 / 3}
    assert len(features) == 18
    assert {name: features[name] for name in expected} == expected


def test_doc2vec_essay_is_closer_to_its_prompt_than_to_other_prompt(essays):
    documents = [TokenizedText(text).tokens for text in (*essays["essay"], *essays["prompt"])]
    vocabulary = sorted({token for tokens in documents for token in tokens})
    token_ids = {token: token_id for token_id, token in enumerate(vocabulary, 1)}
    id_sequences = [torch.tensor([token_ids[token] for token in tokens]) for tokens in documents]
    counts = doc2vec.count_words(id_sequences, len(vocabulary) + 1)
    torch.manual_seed(0)
    vectors = doc2vec.infer_document_vectors(counts, doc2vec.fit_output_weights(counts[:72]))
    essay_vectors, prompt_vectors = vectors.split(72)
    cosines = torch.cosine_similarity(essay_vectors[:, None], prompt_vectors[None], 2).numpy()
    assert (cosines.diagonal() > cosines.min(1) + 1e-6).mean() > 0.75


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He plays in the garden for an hour.", []),
        ("He and she go to school on an unimportant day.", []),
        ("The teacher are in the garden.", ["agreement"]),
        ("They has a apple.", ["agreement", "article"]),
        ("She can goes to the the shop.", ["repeated_word", "verb_form"]),
        ("I dont have many book.", ["apostrophe", "noun_number"]),
        ("A more bigger garden.", ["double_comparative", "fragment"]),
    ],
)
def test_grammar_errors_are_detected_on_predicted_trees(text, expected):
    assert sorted(find_grammar_errors(parse_essay(text).sentences[0])) == expected


@requires_wordnet
def test_verb_lemmas_keep_silent_e():
    wordnet = load_wordnet(WORDNET_DIRECTORY)
    lemmas = [wordnet.lemmatize(verb, "v") for verb in "hoped rates goes was saw".split()]
    assert lemmas == ["hope", "rate", "go", "be", "see"]


@requires_wordnet
def test_concurrent_wordnet_queries_equal_sequential_queries(essays):
    words = sorted(set(TokenizedText(" ".join(essays["essay"][:12])).tokens))
    with ThreadPoolExecutor(8) as pool:
        synsets = list(pool.map(WordNet(Path(WORDNET_DIRECTORY)).get_related_synsets, words))
    assert synsets == list(map(load_wordnet(WORDNET_DIRECTORY).get_related_synsets, words))


@requires_wordnet
def test_line_break_inside_sentence_does_not_start_paragraph():
    essay = parse_essay("We grew\nbeans. They were\ngood.\nWe ate them.")
    assert Document(essay, load_wordnet(WORDNET_DIRECTORY)).paragraph_indices == [0, 0, 1]


@requires_wordnet
def test_lexical_chains_group_related_nouns():
    nouns = "cars automobile idea taxi train limousine trains".split()
    chains = build_lexical_chains(nouns, load_wordnet(WORDNET_DIRECTORY))
    assert chains == [Counter(["car", "automobile", "taxi", "limousine"]), Counter(train=2)]
    assert list(compute_chain_features(chains).values()) == [3, 1, 1, 1, 50, 50]


@requires_wordnet
def test_computed_indices_match_coverage_table(glove_path, tmp_path):
    norms_path = tmp_path / "norms.csv"
    norms_path.write_text("Word,Conc.M,AoA,fam,imag,meanc\ndog,5,3,1,1,1\ncat,4,NA,1,1,1\n")
    method = Discourse(glove_path, WORDNET_DIRECTORY, [str(norms_path)])
    text = "The dog saw a cat. The dog ran.\nThen it was fed."
    measures = method.extract_features(text, prompt="").measures
    expected = {"DESPC": 2, "DESSC": 3, "DESWC": 12, "CRFNO1": 0.5, "LDTTRa": 10 / 12}
    expected |= {"WRDCNCc": 14 / 3, "WRDAOAc": 3, "DRPVAL": 1000 / 12, "CNCTemp": 1000 / 12}
    assert {name: measures[name] for name in expected} == pytest.approx(expected)
    coverage = pd.read_csv(Path(cohmetrix.__file__).with_name("coverage.tsv"), sep="\t")
    computed_names = {*measures, *compute_easability(pd.DataFrame([measures]))}
    assert {name for name in computed_names if name[0].isupper()} == set(coverage["index"])
    assert coverage["group"].nunique() == 11
    assert np.isfinite(list(method.extract_features("Yes", prompt="").measures.values())).all()


def test_correlation_filter_drops_later_correlated_column_and_constant_column():
    first, independent = np.random.default_rng(0).normal(size=(2, 50))
    matrix = np.column_stack([first, 0.1 * independent - first, np.ones(50), independent])
    assert list(select_uncorrelated_columns(matrix)) == [True, False, False, True]


def test_encoder_reads_beyond_its_window_and_is_independent_of_batch(xlnet_directory):
    encoder, prefix = TransformerEncoder(xlnet_directory), "We grew beans. " * 50
    embeddings = encoder([f"{prefix} Then it rained.", f"{prefix} Then we ate.", "Yes"])
    assert not torch.allclose(embeddings[0], embeddings[1], atol=1e-4)
    assert torch.allclose(embeddings[2], encoder(["Yes"])[0], atol=1e-5)


def test_encoder_window_falls_back_to_position_count_without_tokenizer_limit(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(fetch_model(DEFAULT_ENCODER), model_max_length=10**9)
    tokenizer.save_pretrained(tmp_path)
    config = BertConfig(hidden_size=12, num_hidden_layers=1, max_position_embeddings=32)
    BertModel(config).save_pretrained(tmp_path)
    assert TransformerEncoder(str(tmp_path))(["We grew beans. " * 20]).isfinite().all()


@pytest.mark.parametrize("fine_tune", [False, True])
@pytest.mark.parametrize("method", ["mssf", pytest.param("discourse", marks=requires_wordnet)])
def test_stored_published_method_correlates_with_test_marks(
    corpus_directory, glove_path, xlnet_directory, tmp_path, method, fine_tune
):
    encoder = xlnet_directory if fine_tune else DEFAULT_ENCODER
    settings = {"glove": glove_path, "encoder": encoder, "epochs": 8, "fine_tune": fine_tune}
    if method == "discourse":
        settings["wordnet"] = WORDNET_DIRECTORY
    fold_directory, model_directory = corpus_directory / "fold_0", tmp_path / "model"
    interp_scorer.train_essays(
        fold_directory / "train.csv", model_directory, method=method, **settings
    )
    run = interp_scorer.score_essays(fold_directory / "test.csv", model_directory, tmp_path / "out")
    marks = pd.read_csv(fold_directory / "test.csv")["mark"]
    assert compute_pearson(run.scores["raw_score"], marks) > 0.7
    assert {"mssf": "leaf_depth", "discourse": "LDMTLD"}[method] in run.features


@pytest.mark.parametrize(
    ("options", "message"),
    [({"method": "mssf"}, "Set `glove`"), ({"glove": "x"}, "not take: `glove`")],
)
def test_missing_or_unsupported_setting_is_named(corpus_directory, tmp_path, options, message):
    training_path = corpus_directory / "fold_0" / "train.csv"
    with pytest.raises(interp_scorer.InputError, match=message):
        interp_scorer.train_essays(training_path, tmp_path / "model", **options)


def test_mssf_recipe_prints_every_table_and_resumes_without_training(
    study_arguments, work_directory, glove_path, xlnet_directory
):
    arguments = *study_arguments, "--glove", glove_path, "--encoder", xlnet_directory
    arguments += "--epochs", 1, "--fine-tune", "--runs", 2, "--hidden", 8
    output = run_recipe(mssf_recipe, *arguments)
    assert "2 runs averaged" in output
    assert all(row in output for row in ("SVR", "DOC-SEN-SLF", "fine-tuned", "Rater with rater"))
    assert (work_directory / "feature_weights.png").stat().st_size
    modification_times = get_modification_times(work_directory / "results")
    assert modification_times
    assert run_recipe(mssf_recipe, *arguments).strip() in output
    assert get_modification_times(work_directory / "results") == modification_times


@requires_wordnet
@pytest.mark.parametrize("protocol_options", [[], ["--paper", "--epochs", 1]])
def test_discourse_recipe_writes_embedding_correlations(
    study_arguments, work_directory, glove_path, xlnet_directory, protocol_options
):
    arguments = *study_arguments, "--glove", glove_path, "--wordnet", WORDNET_DIRECTORY
    arguments += "--encoder", xlnet_directory, "--long-encoder", xlnet_directory
    assert "With features" in run_recipe(discourse_recipe, *arguments, *protocol_options)
    assert pd.read_csv(work_directory / "embedding_correlations.csv")["r"].between(0, 1).all()


def test_default_recipe_reports_agreement_and_probes(study_arguments):
    output = run_recipe(default_recipe, *study_arguments, "--probes", 3)
    assert "Default, from train and dev" in output
    assert "doubled: not raised" in output
