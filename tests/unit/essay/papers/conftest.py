"""A miniature WordNet database and hand-written parses, so that no model is loaded."""

from collections import defaultdict

import pytest

from interp_scorer.essay.papers.trees import ParsedToken
from interp_scorer.essay.papers.wordnet import WordNet

# For each part of speech: synset name -> (lemmas, lexicographer file number, pointers).
SYNSETS = {
    "n": {
        "entity": ("entity", 3, ""),
        "idea": ("idea thing", 9, "@ entity"),
        "vehicle": ("vehicle", 6, "@ entity, ~ car"),
        "car": ("car automobile", 6, "@ vehicle, ~ taxi"),
        "taxi": ("taxi", 6, "@ car"),
        "object": ("thing", 6, "@ entity"),
        "belongings": ("things", 21, "@ entity"),
        "camper": ("camper", 6, "@ vehicle, @ entity"),
        "houseboat": ("houseboat", 6, "@ entity, @ vehicle"),
        "child": ("child", 18, "@ entity, ! adult"),
        "adult": ("adult", 18, "@ entity, ! child"),
        "roof": ("roof", 6, "@ entity"),
    },
    "v": {
        "hope": ("hope", 37, ""),
        "jump": ("hop", 38, ""),
        "travel": ("hop", 38, ""),
        "build": ("build", 36, ""),
        "inhibit": ("inhibit", 30, "@ restrain"),
        "restrain": ("restrain", 30, "@ inhibit"),
    },
    "a": {},
    "r": {},
}
EXCEPTIONS = {"n": "children child\n", "v": "built build\n", "a": "", "r": ""}
FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
RECORD_BYTES = 120  # a fixed size makes each synset's byte offset known in advance


def write_database_files(directory, pos):
    offsets = {name: f"{index * RECORD_BYTES:08d}" for index, name in enumerate(SYNSETS[pos])}
    records, lemma_offsets = [], defaultdict(list)
    for name, (lemma_text, file_number, pointer_text) in SYNSETS[pos].items():
        lemmas = lemma_text.split()
        pointers = [pointer.split() for pointer in pointer_text.split(",") if pointer]
        fields = [offsets[name], f"{file_number:02d}", pos, f"{len(lemmas):02x}"]
        fields += [*(f"{lemma} 0" for lemma in lemmas), f"{len(pointers):03d}"]
        for symbol, target in pointers:  # antonymy links lemmas, and the others link synsets
            fields += [symbol, offsets[target], pos, "0101" if symbol == "!" else "0000"]
        records.append(f"{' '.join(fields)} | gloss".ljust(RECORD_BYTES - 1) + "\n")
        for lemma in lemmas:
            lemma_offsets[lemma].append(offsets[name])
    index_lines = [
        f"{lemma} {pos} {len(senses)} 0 {len(senses)} 0 {' '.join(senses)}\n"
        for lemma, senses in lemma_offsets.items()
    ]
    suffix = FILE_SUFFIXES[pos]
    (directory / f"data.{suffix}").write_text("".join(records), newline="\n")
    (directory / f"index.{suffix}").write_text("".join(index_lines))
    (directory / f"{suffix}.exc").write_text(EXCEPTIONS[pos])


@pytest.fixture(scope="session")
def wordnet_directory(tmp_path_factory):
    """Like Debian's, the directory has no `lexnames` and no `index.sense`."""
    directory = tmp_path_factory.mktemp("wordnet")
    for pos in SYNSETS:
        write_database_files(directory, pos)
    return directory


@pytest.fixture(scope="session")
def wordnet(wordnet_directory):
    return WordNet(wordnet_directory)


@pytest.fixture(scope="session")
def build_sentence():
    """A function that builds a sentence from tokens written as `text/tag/head/relation`."""

    def build_sentence(annotation):
        fields = (token.split("/") for token in annotation.split())
        return [ParsedToken(text, tag, int(head), relation) for text, tag, head, relation in fields]

    return build_sentence
