"""The WordNet 3 queries that lexical chains and the word indices need, on NLTK's reader."""

import io
import re
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import NOUN, VERB, Synset, WordNetCorpusReader, WordNetError

from interp_scorer.errors import InputError
from interp_scorer.essay.papers.caching import cache_with_lock

# WordNet's `lexnames` file, which NLTK requires and Debian's `wordnet-base` omits.
_LEXICOGRAPHER_FILES = """
    adj.all adj.pert adv.all noun.Tops noun.act noun.animal noun.artifact noun.attribute noun.body
    noun.cognition noun.communication noun.event noun.feeling noun.food noun.group noun.location
    noun.motive noun.object noun.person noun.phenomenon noun.plant noun.possession noun.process
    noun.quantity noun.relation noun.shape noun.state noun.substance noun.time verb.body verb.change
    verb.cognition verb.communication verb.competition verb.consumption verb.contact verb.creation
    verb.emotion verb.motion verb.perception verb.possession verb.social verb.stative verb.weather
    adj.ppl
""".split()
_DATA_FILES = {NOUN: "data.noun", VERB: "data.verb"}  # only nouns and verbs have hypernyms
_HYPERNYM_POINTER = re.compile(r" @i? (\d{8}) ")
# NLTK adds this rule to those of WordNet's Morphy. Stored models' features do not use it.
_EXCLUDED_SUFFIX_RULE = ("ves", "f")


class _DirectoryReader(WordNetCorpusReader):
    """NLTK's reader for a bare database directory, with no downloaded NLTK corpus."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        root = str(directory.resolve())
        nltk.data.path.append(root)  # NLTK reads only from directories that are registered here
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(root, omw_reader=None)

    def open(self, file: str) -> Any:
        """Open a database file. NLTK's own method refuses one that the user's group can write."""
        if file != "lexnames":
            return nltk.data.SeekableUnicodeStreamReader(
                (self._directory / file).open("rb"), "utf8"
            )
        lines = (f"{index} {name} 0\n" for index, name in enumerate(_LEXICOGRAPHER_FILES))
        return io.StringIO("".join(lines))

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the multilingual synset mapping, which loads NLTK's downloaded WordNet."""

    def list_base_forms(self, word: str, part_of_speech: str) -> list[str]:
        """Return the irregular base form or `word`, then `word`, then each suffix rule's result."""
        irregular_form, *_ = self._exception_map[part_of_speech].get(word, [word])
        regular_forms = [
            word.removesuffix(suffix) + replacement
            for suffix, replacement in self.MORPHOLOGICAL_SUBSTITUTIONS[part_of_speech]
            if word.endswith(suffix) and (suffix, replacement) != _EXCLUDED_SUFFIX_RULE
        ]
        return [irregular_form, word, *regular_forms]

    def get_offsets(self, lemma: str, part_of_speech: str) -> list[int]:
        """Return the synset offsets of exactly `lemma`. `synsets()` adds its base forms' too."""
        return self._lemma_pos_offset_map.get(lemma, {}).get(part_of_speech, [])

    def find_first_hypernym(self, synset: Synset) -> Synset | None:
        """Return the hypernym that the database lists first. NLTK's order is that of a set."""
        hypernyms = synset.hypernyms() + synset.instance_hypernyms()
        if len(hypernyms) <= 1:
            return next(iter(hypernyms), None)
        with self.open(_DATA_FILES[synset.pos()]) as file:
            file.seek(synset.offset())
            first_offset, *_ = _HYPERNYM_POINTER.findall(file.readline())
        return self.synset_from_pos_and_offset(synset.pos(), int(first_offset))


class WordNet:
    """Memoized, thread-safe queries. A part of speech is `n`, `v`, `a` or `r`."""

    def __init__(self, directory: Path) -> None:
        self._reader = _DirectoryReader(directory)
        self._lock = threading.RLock()  # the reader seeks in shared file objects to load a synset
        self.lemmatize = cache(self._lemmatize)
        self.get_first_synset = cache(self._get_first_synset)
        self.get_synsets = cache(self._get_synsets)
        self.get_hypernym_path = cache(self._get_hypernym_path)
        self.get_related_synsets = cache(self._get_related_synsets)

    def count_senses(self, lemma: str, part_of_speech: str) -> int:
        return len(self._reader.get_offsets(lemma, part_of_speech))

    def compute_wu_palmer_similarity(self, first: Synset, second: Synset) -> float:
        """Return the similarity along first hypernyms. NLTK's `wup_similarity` uses all paths."""
        first_path, second_path = self.get_hypernym_path(first), self.get_hypernym_path(second)
        common_count = len(set(first_path) & set(second_path))
        return 2 * common_count / (len(first_path) + len(second_path))

    def _lemmatize(self, word: str, part_of_speech: str) -> str:
        """Return the base form of `word`, or `word` itself if `part_of_speech` is empty."""
        if not part_of_speech:
            return word
        forms = self._reader.list_base_forms(word, part_of_speech)
        if part_of_speech == VERB and word.endswith(("s", "ed", "ing")):
            # The first listed form, since "hoped" is from "hope" even if "hop" has more senses.
            return next((form for form in forms if self.count_senses(form, VERB)), word)
        # "thing" and "things" are both listed, so take the form with more senses.
        return max(forms, key=lambda form: self.count_senses(form, part_of_speech))

    def _get_first_synset(self, lemma: str, part_of_speech: str) -> Synset | None:
        """Return the most frequent sense of `lemma`, or None if it is not listed."""
        offsets = self._reader.get_offsets(lemma, part_of_speech)
        return self._load_synset(part_of_speech, offsets[0]) if offsets else None

    def _get_synsets(self, lemma: str, part_of_speech: str) -> frozenset[Synset]:
        offsets = self._reader.get_offsets(lemma, part_of_speech)
        return frozenset(self._load_synset(part_of_speech, offset) for offset in offsets)

    def _get_hypernym_path(self, synset: Synset) -> tuple[Synset, ...]:
        """Return `synset` and its chain of first hypernyms, up to the root."""
        path = [synset]
        with self._lock:
            # The verb hierarchy of WordNet 3.0 has a cycle.
            while (hypernym := self._reader.find_first_hypernym(path[-1])) not in (None, *path):
                path.append(hypernym)
        return tuple(path)

    def _get_related_synsets(self, noun: str) -> frozenset[Synset]:
        """Return the synsets of `noun`, with their hypernyms, hyponyms and antonyms."""
        related = set(self.get_synsets(noun, NOUN))
        with self._lock:
            for synset in self.get_synsets(noun, NOUN):
                related.update(synset.hypernyms(), synset.instance_hypernyms(), synset.hyponyms())
                for lemma in synset.lemmas():
                    related.update(antonym.synset() for antonym in lemma.antonyms())
        return frozenset(related)

    def _load_synset(self, part_of_speech: str, offset: int) -> Synset:
        with self._lock:
            return self._reader.synset_from_pos_and_offset(part_of_speech, offset)


@cache_with_lock
def load_wordnet(directory: str) -> WordNet:
    """Return the WordNet whose database files, such as `index.noun`, are in `directory`."""
    if not directory:
        raise InputError(
            t"This method needs WordNet 3. Set `wordnet` to its database directory, such as "
            t"/usr/share/wordnet"
        )
    try:
        return WordNet(Path(directory))
    except (OSError, ValueError, IndexError, StopIteration, WordNetError) as error:
        raise InputError(t"Cannot read WordNet's database files in {directory}: {error}") from error
