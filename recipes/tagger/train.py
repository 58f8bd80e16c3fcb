"""Train the compact stanza tagger on English Web Treebank and ESLSpok."""

import contextlib
import itertools
import tempfile
from pathlib import Path

import click
import torch
from stanza.models import tagger
from stanza.models.common.utils import set_random_seed
from stanza.models.pos.trainer import Trainer

from corpora.treebanks import find_split, format_conllu, read_normalized_sentences
from interp_scorer.text.tagging import BUILT_IN_TAGGER
from recipes.tagger.compact import save_compact_model

STANZA_OPTIONS = (
    "--lang en --shorthand en_spoken --train_file train.conllu --cpu --no_pretrain --share_hid "
    "--word_emb_dim 64 --word_cutoff 2 --char_emb_dim 32 --char_hidden_dim 64 --char_bidirectional "
    "--transformed_dim 64 --hidden_dim 96 --deep_biaff_hidden_dim 128 --dropout 0.25 "
    "--word_dropout 0.1 --batch_size 48 --lr 0.005 --augment_nopunct 0"
)
ESLSPOK_OVERSAMPLING = 3  # it is a tenth of the data, and closer to candidates' speech
FINAL_LEARNING_RATE_FACTOR = 0.02
LOG_INTERVAL_STEPS = 250


@click.command()
@click.argument("treebanks", type=click.Path(exists=True, path_type=Path))
@click.option("--out", "output_path", type=click.Path(path_type=Path), default=BUILT_IN_TAGGER)
@click.option("--steps", "step_count", default=5000, show_default=True)
def main(treebanks: Path, output_path: Path, step_count: int) -> None:
    """Train on the train splits found under TREEBANKS."""
    trainer = train_tagger(treebanks, step_count)
    save_compact_model(trainer.model.state_dict(), trainer.vocab.state_dict(), output_path)


def train_tagger(treebanks_directory: Path, step_count: int) -> Trainer:
    web_sentences = read_normalized_sentences(find_split(treebanks_directory, "ewt", "train"))
    learner_sentences = read_normalized_sentences(
        find_split(treebanks_directory, "eslspok", "train")
    )
    sentences = web_sentences + learner_sentences * ESLSPOK_OVERSAMPLING
    set_random_seed(0)
    settings = tagger.parse_args(STANZA_OPTIONS.split())
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        Path("train.conllu").write_text(format_conllu(sentences), encoding="utf-8")
        vocabularies, _, batches = tagger.load_training_data(settings, None)

    trainer = Trainer(args=settings, vocab=vocabularies, device="cpu")
    trainer.schedulers = {
        name: torch.optim.lr_scheduler.LinearLR(
            optimizer, 1.0, FINAL_LEARNING_RATE_FACTOR, step_count
        )
        for name, optimizer in trainer.optimizers.items()
    }
    endless_batches = itertools.chain.from_iterable(itertools.repeat(batches))
    for step, batch in enumerate(itertools.islice(endless_batches, step_count), 1):
        loss = trainer.update(batch)
        if step % LOG_INTERVAL_STEPS == 0:
            click.echo(f"step {step}: loss {loss:.3f}")
    return trainer


if __name__ == "__main__":
    main()
