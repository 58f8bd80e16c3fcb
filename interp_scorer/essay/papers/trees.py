"""The records of a parsed essay, and queries on its dependency trees."""

from dataclasses import dataclass
from typing import NamedTuple

ROOT_HEAD = -1
CLAUSE_RELATIONS = frozenset("root advcl ccomp csubj acl:relcl parataxis".split())
AUXILIARY_RELATIONS = ("aux", "aux:pass", "cop")

_WORDNET_POS_BY_TAG_PREFIX = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}


class ParsedToken(NamedTuple):
    text: str
    tag: str  # Penn Treebank
    head: int  # an index into the sentence, or `ROOT_HEAD`
    relation: str  # Universal Dependencies

    @property
    def word(self) -> str:
        """The text in lower case."""
        return self.text.lower()

    @property
    def content_pos(self) -> str:
        """WordNet's part of speech (`n`, `v`, `a` or `r`) for a content word, otherwise ""."""
        if self.relation in AUXILIARY_RELATIONS or self.word in ("not", "n't"):
            return ""
        return _WORDNET_POS_BY_TAG_PREFIX.get(self.tag[:2], "")


type ParsedSentence = list[ParsedToken]


@dataclass(frozen=True)
class ParsedEssay:
    text: str
    sentences: list[ParsedSentence]  # without punctuation

    @property
    def tokens(self) -> list[ParsedToken]:
        return [token for sentence in self.sentences for token in sentence]


def find_root(sentence: ParsedSentence) -> int:
    """Return the index of the first root."""
    return next(index for index, token in enumerate(sentence) if token.head == ROOT_HEAD)


def list_relation_paths(sentence: ParsedSentence) -> list[tuple[str, ...]]:
    """Return, for each word, the relations from the root down to it. Its length is the depth."""

    def get_path(index: int) -> tuple[str, ...]:
        if index == ROOT_HEAD:
            return ()
        return (*get_path(sentence[index].head), sentence[index].relation)

    return [get_path(index) for index in range(len(sentence))]


def count_clauses(sentence: ParsedSentence) -> int:
    return sum(
        token.relation in CLAUSE_RELATIONS or (token.relation, token.content_pos) == ("conj", "v")
        for token in sentence
    )
