"""Train the compact stanza parser on English Web Treebank, over the compact tagger's tags."""

from pathlib import Path

import click
import torch
from stanza.models import parser
from stanza.models.common.utils import set_random_seed
from stanza.models.depparse.data import DataLoader, InfiniteBatch
from stanza.models.depparse.trainer import GraphTrainer
from stanza.utils.conll import CoNLL

from corpora.treebanks import TaggedWord, find_split, format_conllu, read_normalized_sentences
from interp_scorer.essay.papers.parser import ARCHITECTURE, BUILT_IN_PARSER
from interp_scorer.text.tagging import Tagger, load_tagger
from recipes.tagger.compact import PARSER_LAYERS, save_compact_model

TRAINING_OPTIONS = (
    "--lang en --shorthand en_spoken --cpu --word_cutoff 3 --dropout 0.2 --word_dropout 0.05 "
    "--batch_size 800 --optim adam --lr 0.005 --beta2 0.95 --weight_decay 0 --augment_nopunct 0"
)
FINAL_LEARNING_RATE_FACTOR = 0.02
LOG_INTERVAL_STEPS = 250


@click.command()
@click.argument("treebanks", type=click.Path(exists=True, path_type=Path))
@click.option("--out", "output_path", type=click.Path(path_type=Path), default=BUILT_IN_PARSER)
@click.option("--steps", "step_count", default=4000, show_default=True)
def main(treebanks: Path, output_path: Path, step_count: int) -> None:
    """Train on the train split found under TREEBANKS."""
    trainer = train_parser(treebanks, step_count)
    save_compact_model(
        trainer.model.state_dict(), trainer.vocab.state_dict(), output_path, PARSER_LAYERS
    )


def train_parser(treebanks_directory: Path, step_count: int) -> GraphTrainer:
    tagger = load_tagger()
    gold_sentences = read_normalized_sentences(find_split(treebanks_directory, "ewt", "train"))
    sentences = [_retag_sentence(sentence, tagger) for sentence in gold_sentences]
    set_random_seed(0)
    settings = parser.parse_args(TRAINING_OPTIONS.split()) | ARCHITECTURE
    document = CoNLL.conll2doc(input_str=format_conllu(sentences))
    loader = DataLoader(document, settings["batch_size"], settings, None)
    trainer, batches = GraphTrainer(settings, loader.vocab, device="cpu"), InfiniteBatch(loader)
    [optimizer] = trainer.optimizer.values()
    scheduler = torch.optim.lr_scheduler.LinearLR(
        optimizer, 1.0, FINAL_LEARNING_RATE_FACTOR, step_count
    )
    for step in range(1, step_count + 1):
        loss, _ = trainer.update(batches.next_batch())
        scheduler.step()
        if step % LOG_INTERVAL_STEPS == 0:
            click.echo(f"step {step}: loss {loss:.3f}")
    return trainer


def _retag_sentence(sentence: list[TaggedWord], tagger: Tagger) -> list[TaggedWord]:
    """Replace the gold tags with predicted ones, as the parser receives at inference."""
    tags = tagger([word.text for word in sentence])
    return [word._replace(xpos=tag) for word, tag in zip(sentence, tags, strict=True)]


if __name__ == "__main__":
    main()
