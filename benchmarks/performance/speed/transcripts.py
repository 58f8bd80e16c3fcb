"""Throughput on transcripts, against BERTScore's encoding and matching of the same texts."""

import itertools
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import click
import pandas as pd
import torch
from transformers import AutoModel

import interp_scorer
from benchmarks.results import write_results
from corpora.practice import load_practice_exam
from corpora.tables import write_corpus
from interp_scorer.data.items import Item
from interp_scorer.inference.runtime import get_cpu_precision
from interp_scorer.training.transformer import load_transformer, run_model

BERTSCORE_LAYER_COUNT = 10  # its default for roberta-base
BERTSCORE_BATCH_SIZE = 64
MAX_TOKENS = 512


@click.command()
@click.option(
    "--responses",
    "response_count",
    default=480,
    show_default=True,
    help="How many responses of the practice test split to use.",
)
@click.option("--encoder", "encoder_name", default="FacebookAI/roberta-base", show_default=True)
def main(response_count: int, encoder_name: str) -> None:
    """Print responses per second. Loading the models is not timed."""
    exam = load_practice_exam()
    responses = exam.split("test")[:response_count][["candidate", "item", "transcript"]]
    scoring_throughput = _measure_scoring_throughput(exam.items, responses)
    click.echo(f"interp-score, in {get_cpu_precision()}: {scoring_throughput:.1f} per second")
    baseline_throughput = _measure_bertscore_throughput(exam.items, responses, encoder_name)
    click.echo(f"BERTScore with {encoder_name}, in float32: {baseline_throughput:.1f} per second")
    throughputs = {"interp-score": scoring_throughput, "BERTScore": baseline_throughput}
    write_results("speed_transcripts", {"responses_per_second": throughputs})


def _measure_scoring_throughput(items: Mapping[str, Item], responses: pd.DataFrame) -> float:
    progress_times: list[float] = []  # the first call comes once the models are loaded
    with tempfile.TemporaryDirectory() as directory:
        write_corpus(items.values(), {"responses": responses}, Path(directory))
        interp_scorer.score(
            Path(directory, "responses.csv"),
            out=Path(directory, "run"),
            on_progress=lambda *_: progress_times.append(time.perf_counter()),
        )
        return len(responses) / (time.perf_counter() - progress_times[0])


def _measure_bertscore_throughput(
    items: Mapping[str, Item], responses: pd.DataFrame, encoder_name: str
) -> float:
    model, tokenizer = load_transformer(encoder_name, AutoModel, MAX_TOKENS)
    del model.encoder.layer[BERTSCORE_LAYER_COUNT:]

    start_time = time.perf_counter()
    reference_sets = [items[item_id].references for item_id in responses["item"]]
    texts = sorted({*responses["transcript"], *itertools.chain(*reference_sets)}, key=len)
    embeddings = {}
    for batch in itertools.batched(texts, BERTSCORE_BATCH_SIZE, strict=False):
        encodings = tokenizer.encode_batch(list(batch))
        hidden_states = run_model(model, encodings).last_hidden_state
        unit_states = torch.nn.functional.normalize(hidden_states, dim=-1)
        for text, states, encoding in zip(batch, unit_states, encodings, strict=True):
            embeddings[text] = states[1 : sum(encoding.attention_mask) - 1]  # no special tokens
    scores = [
        max(_compute_f1(embeddings[transcript], embeddings[reference]) for reference in references)
        for transcript, references in zip(responses["transcript"], reference_sets, strict=True)
    ]
    return len(scores) / (time.perf_counter() - start_time)


def _compute_f1(response_embeddings: torch.Tensor, reference_embeddings: torch.Tensor) -> float:
    similarities = response_embeddings @ reference_embeddings.T
    recall, precision = similarities.amax(0).mean(), similarities.amax(1).mean()
    return float(2 / (1 / recall + 1 / precision))


if __name__ == "__main__":
    main()
