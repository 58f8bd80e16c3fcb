"""Write the examples and the pretrained tensors, which are all that training needs."""

import json
from pathlib import Path

import click
import numpy as np
from safetensors.numpy import load_file, save_file

from corpora import mqm
from corpora.practice import load_practice_exam
from corpora.read_aloud import join_written_items
from corpora.speechocean762 import read_adult_clips
from corpora.tagged import COHORT_EXAM, PASSAGE_EXAM, load_tagged_exam
from interp_scorer.inference.conversion.deberta import compute_log_buckets
from interp_scorer.inference.download import fetch_model
from interp_scorer.inference.registry import DEFAULT_NLI_MODEL
from interp_scorer.inference.runtime import OnnxModel
from interp_scorer.io.model_directory import NamedArrays, select_prefix
from interp_scorer.text.cross_encoder import MAX_TOKENS, UNIT_SEPARATOR
from recipes.common import EXISTING_DIRECTORY, work_option
from recipes.cross_encoder.examples import ExampleBuilder
from recipes.cross_encoder.train import EXAMPLES_FILE, PRETRAINED_FILE
from recipes.default_model.examples import build_training_examples


@click.command()
@click.argument("speechocean_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.argument("translations_directory", metavar="TRANSLATIONS", type=EXISTING_DIRECTORY)
@work_option
def main(speechocean_directory: Path, translations_directory: Path, work_directory: Path) -> None:
    """Only train splits are written. TRANSLATIONS holds the MQM sets."""
    builder = ExampleBuilder(OnnxModel(DEFAULT_NLI_MODEL, "text").load_tokenizer())
    exam = load_practice_exam()
    passages, cohort = map(load_tagged_exam, (PASSAGE_EXAM, COHORT_EXAM))
    clips = join_written_items(read_adult_clips(speechocean_directory, "train"))
    examples = [
        *builder.iter_marked_examples(build_training_examples(exam, exam.split("train", "drills"))),
        *builder.iter_read_aloud_examples(clips),
        *builder.iter_tagged_examples(passages, passages.split("train"), "passages", 100),
        *builder.iter_tagged_examples(cohort, cohort.split("train"), "cohort", 2),
        *builder.iter_translation_examples(
            *mqm.read_training_split(translations_directory, "train"),
            mqm.read_error_weights(translations_directory),
        ),
    ]
    [separator_id] = builder.encode_word(UNIT_SEPARATOR)
    work_directory.mkdir(parents=True, exist_ok=True)
    stored = {"separator_id": separator_id, "examples": examples}
    (work_directory / EXAMPLES_FILE).write_text(json.dumps(stored, separators=(",", ":")))
    save_file(read_pretrained_tensors(), work_directory / PRETRAINED_FILE)


def read_pretrained_tensors() -> NamedArrays:
    """Return the argument of `CrossEncoderNetwork`."""
    directory = fetch_model(DEFAULT_NLI_MODEL)
    config = json.loads((directory / "config.json").read_bytes())
    tensors = select_prefix("deberta", load_file(directory / "model.safetensors"))
    bucket_count, max_distance = config["position_buckets"], config["max_position_embeddings"]
    buckets = compute_log_buckets(np.arange(-MAX_TOKENS, MAX_TOKENS), bucket_count, max_distance)
    position_rows = (bucket_count + buckets).clip(0, 2 * bucket_count - 1)
    return {name: t.astype(np.float32) for name, t in tensors.items()} | {
        "position_rows": position_rows
    }


if __name__ == "__main__":
    main()
