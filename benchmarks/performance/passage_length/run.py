"""Time the scoring of one passage at several lengths."""

import time
from collections.abc import Sequence

import click

from benchmarks.results import write_results
from corpora.tagged import PASSAGE_EXAM, load_tagged_exam
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Response
from interp_scorer.execution.config import ScoringConfig, create_signature
from interp_scorer.execution.loading import load_scorer
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model

PASSAGE_COUNTS = (1, 2, 4, 8, 16)


@click.command()
def main() -> None:
    """Join passages of the test exam, and score their reordered renditions in reverse order."""
    signature = create_signature(load_model(DEFAULT_MODEL_DIRECTORY))
    scorer = load_scorer(ScoringConfig(signature, DEFAULT_MODEL_DIRECTORY))
    write_results("passage_length", {"lengths": measure_lengths(scorer, PASSAGE_COUNTS)})


def measure_lengths(scorer: Scorer, passage_counts: Sequence[int]) -> list[dict[str, float]]:
    """Print and return the time and the score for each number of joined passages."""
    exam = load_tagged_exam(PASSAGE_EXAM)
    answers = exam.split("test").query("kind == 'reordered'")
    rows = []
    for count in passage_counts:
        items = [exam.items[item_id] for item_id in answers["item"][:count]]
        reference = " ".join(item.references[0] for item in items)
        item = Item(str(count), "".join(item.source for item in items), (reference,))
        response = Response("", item, transcript=" ".join(answers["transcript"][:count][::-1]))
        start_time = time.perf_counter()
        score, _ = scorer.score_response(response)
        seconds, word_count = time.perf_counter() - start_time, len(reference.split())
        rows.append({"words": word_count, "seconds": seconds, "score": score.raw_score or 0})
        click.echo(
            f"{word_count} words: {100 * seconds / word_count:.2f} s per 100, "
            f"score {score.raw_score}"
        )
    return rows


if __name__ == "__main__":
    main()
