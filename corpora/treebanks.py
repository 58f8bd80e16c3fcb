"""Read Universal Dependencies treebanks as transcripts: lower-cased and without punctuation."""

import lzma
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stanza.models.common.doc import Word
from stanza.utils.conll import CoNLL


class TaggedWord(NamedTuple):
    text: str
    upos: str
    xpos: str
    lemma: str
    head: int  # counted from 1, and 0 for the root
    relation: str


def find_split(treebanks_directory: Path, treebank: str, split: str) -> Path:
    """Return the file of one split, such as `en_ewt-ud-train.conllu`, searching recursively."""
    paths = sorted(treebanks_directory.rglob(f"*{treebank}*{split}.conllu*"))
    if not paths:
        raise FileNotFoundError(
            f"No {treebank} {split} split (*.conllu) under {treebanks_directory}"
        )
    return paths[0]


def read_normalized_sentences(path: Path) -> list[list[TaggedWord]]:
    """Return the sentences of a `.conllu` or `.conllu.xz` file, lower-cased, without punctuation.

    A sentence of punctuation alone is omitted.
    """
    contents = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    sentences = CoNLL.conll2doc(input_str=contents.decode("utf-8")).sentences
    return [words for sentence in sentences if (words := _normalize_words(sentence.words))]


def format_conllu(sentences: Sequence[Sequence[TaggedWord]]) -> str:
    """Return `sentences` in the CoNLL-U format, without their lemmas."""
    lines = []
    for sentence in sentences:
        lines += [
            f"{word_id}\t{word.text}\t_\t{word.upos}\t{word.xpos}\t_\t{word.head}\t{word.relation}"
            "\t_\t_\n"
            for word_id, word in enumerate(sentence, 1)
        ]
        lines.append("\n")
    return "".join(lines)


def _normalize_words(words: list[Word]) -> list[TaggedWord]:
    """Remove punctuation and renumber the heads. A word whose head is removed becomes a root."""
    spoken_words = [word for word in words if word.upos != "PUNCT"]
    new_ids = {word.id: new_id for new_id, word in enumerate(spoken_words, 1)}
    return [
        TaggedWord(
            text=word.text.lower(),
            upos=word.upos,
            xpos=word.xpos,
            lemma=(word.lemma or word.text).lower(),
            head=new_ids.get(word.head, 0),
            relation=word.deprel,
        )
        for word in spoken_words
    ]
