"""Measure tagging and parsing accuracy on lower-cased text without punctuation."""

from pathlib import Path

import click
import numpy as np

from corpora.treebanks import find_split, read_normalized_sentences
from interp_scorer.essay.papers.parser import BUILT_IN_PARSER, DependencyParser, TaggedSentence
from interp_scorer.text.tagging import load_tagger


@click.command()
@click.argument("treebanks", type=click.Path(exists=True, path_type=Path))
@click.option("--split", default="test", show_default=True)
@click.option("--tagger", "tagger_path", help="A .safetensors file. Default: the built-in one.")
@click.option("--parser", "parser_path", type=Path, default=BUILT_IN_PARSER)
@click.option("--treebank", default="eslspok", show_default=True, help="Or ewt.")
def main(
    treebanks: Path, split: str, tagger_path: str | None, parser_path: Path, treebank: str
) -> None:
    """Measure on a split found under TREEBANKS."""
    tagger, parser = load_tagger(tagger_path), DependencyParser(parser_path)
    gold_sentences = read_normalized_sentences(find_split(treebanks, treebank, split))
    word_lists = [[word.text for word in sentence] for sentence in gold_sentences]
    tagged_sentences = [TaggedSentence(words, tagger(words)) for words in word_lists]
    matches = [
        (tag == gold.xpos, arc.head == gold.head, arc == (gold.head, gold.relation))
        for gold_sentence, tagged_sentence, arcs in zip(
            gold_sentences, tagged_sentences, parser.parse_sentences(tagged_sentences), strict=True
        )
        for gold, tag, arc in zip(gold_sentence, tagged_sentence.tags, arcs, strict=True)
    ]
    tag_accuracy, unlabeled_attachment, labeled_attachment = np.mean(matches, 0)
    click.echo(f"Tags: {tag_accuracy:.1%} of {len(matches)} words")
    click.echo(f"Heads: {unlabeled_attachment:.1%}; with their relations: {labeled_attachment:.1%}")


if __name__ == "__main__":
    main()
