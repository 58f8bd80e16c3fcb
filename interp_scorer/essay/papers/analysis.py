"""Tag and parse an essay's sentences."""

import re
from collections.abc import Iterator
from itertools import batched
from typing import NamedTuple

from interp_scorer.essay.papers.caching import cache_with_lock
from interp_scorer.essay.papers.parser import DependencyParser, TaggedSentence
from interp_scorer.essay.papers.trees import ROOT_HEAD, ParsedEssay, ParsedSentence, ParsedToken
from interp_scorer.essay.tokenization import TokenizedText
from interp_scorer.text.tagging import load_tagger

MAX_CHUNK_WORDS = 100  # a longer sentence is parsed in chunks, each with a root

_CLITIC_BOUNDARY = re.compile(r"(?i)(?<=\w)(?=n't$|'(?:s|d|ll|re|ve|m)$)")
_SUBSTITUTE_NAME = "john"  # what the models read for an anonymized name, such as @PERSON1

_get_tagger = cache_with_lock(load_tagger)
_get_parser = cache_with_lock(DependencyParser)


class _Chunk(NamedTuple):
    sentence_index: int
    words: tuple[str, ...]


def parse_essay(text: str) -> ParsedEssay:
    """Return the tags and dependency trees of a normalized `text`. Thread-safe."""
    sentence_words = TokenizedText(text).sentence_words
    chunks = list(_split_into_chunks(sentence_words))
    tagged_chunks = [_tag_words(chunk.words) for chunk in chunks]
    chunk_arcs = _get_parser().parse_sentences(tagged_chunks)
    sentences: list[ParsedSentence] = [[] for _ in sentence_words]
    for chunk, tagged_chunk, arcs in zip(chunks, tagged_chunks, chunk_arcs, strict=True):
        sentence = sentences[chunk.sentence_index]
        chunk_offset = len(sentence)
        for word, tag, arc in zip(chunk.words, tagged_chunk.tags, arcs, strict=True):
            head = chunk_offset + arc.head - 1 if arc.head else ROOT_HEAD
            sentence.append(ParsedToken(word, tag, head, arc.relation))
    return ParsedEssay(text, sentences)


def _split_into_chunks(sentence_words: list[list[str]]) -> Iterator[_Chunk]:
    """Split clitics off as the treebanks do, then limit each chunk to `MAX_CHUNK_WORDS`."""
    for sentence_index, words in enumerate(sentence_words):
        treebank_words = [piece for word in words for piece in _CLITIC_BOUNDARY.split(word)]
        for chunk_words in batched(treebank_words, MAX_CHUNK_WORDS, strict=False):
            yield _Chunk(sentence_index, chunk_words)


def _tag_words(words: tuple[str, ...]) -> TaggedSentence:
    model_words = [_SUBSTITUTE_NAME if word.startswith("@") else word.lower() for word in words]
    return TaggedSentence(model_words, _get_tagger()(model_words))
