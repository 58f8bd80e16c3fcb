"""Normalize an essay's text, and split it into sentences, words and tokens."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import sentencex

WORD_PATTERN = re.compile(r"@?[^\W_]+(?:'[^\W_]+)?")
TOKEN_PATTERN = re.compile(rf"{WORD_PATTERN.pattern}|[^\w\s]")  # a word or a punctuation mark

# Maps typographic and CJK punctuation to ASCII, and deletes invisible characters.
_CHARACTER_MAP = str.maketrans("‘’`´“”。、", "''''\"\".,", "\u00ad\u200b\u200c\u200d\u2060\ufeff")
_EXCEL_CARRIAGE_RETURN = "_x000D_"


def normalize_text(text: str) -> str:
    """Unify what keyboards type differently, and return one line for each paragraph."""
    text = text.replace(_EXCEL_CARRIAGE_RETURN, "").translate(_CHARACTER_MAP)
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFKC", text).splitlines())
    return "\n".join(line for line in lines if line)


def split_sentences(text: str) -> list[str]:
    """Return the sentences that contain a word.

    Line breaks are ignored, since text copied from a page has one on every line.
    """
    sentences = sentencex.segment("en", text.replace("\n", " "))
    return [sentence.strip() for sentence in sentences if WORD_PATTERN.search(sentence)]


@dataclass(frozen=True)
class TokenizedText:
    """A text that `normalize_text` returned, with its segmentations computed on demand."""

    text: str

    @cached_property
    def sentences(self) -> list[str]:
        return split_sentences(self.text)

    @cached_property
    def sentence_words(self) -> list[list[str]]:
        return [WORD_PATTERN.findall(sentence) for sentence in self.sentences]

    @cached_property
    def words(self) -> list[str]:
        return WORD_PATTERN.findall(self.text)

    @cached_property
    def tokens(self) -> list[str]:
        """The words and punctuation marks, in lower case."""
        return TOKEN_PATTERN.findall(self.text.lower())
