"""Compare the default essay method with the baselines, and probe it with tampered essays."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

import click
import numpy as np
import pandas as pd

from interp_scorer.data.arrays import Float64Array
from interp_scorer.essay.embedding import embed_text
from interp_scorer.essay.ensemble import Ensemble
from interp_scorer.essay.flags import EssayFlag
from interp_scorer.essay.guards import generate_scrambled_texts
from interp_scorer.essay.scorer import ProcessedEssay, PromptScorer, fit_scorer, process_essay
from interp_scorer.io.checksums import hash_values
from recipes.common import map_cached
from recipes.essay_baselines import PUBLISHED_QWK, evaluate_baselines
from recipes.essay_study import Fold, FoldResult, Study, add_study_options, print_results

METHOD = Ensemble()
PROBE_NAMES = ("shuffled: lowered", "doubled: not raised", "other prompt: flagged")
OFF_TOPIC_ESSAYS_PER_PROBE = 4


@click.command()
@click.option(
    "--probes",
    "probe_count",
    default=25,
    show_default=True,
    help="Essays to a prompt, in one fold.",
)
@add_study_options
def main(study: Study, probe_count: int) -> None:
    """CORPUS is the folder that `corpora.asap` wrote."""
    processed = study.map_essays("processed", partial(process_essay, METHOD))
    evaluate = partial(evaluate_fold, study, processed)

    train_results = study.run_folds((METHOD, "train"), partial(evaluate, train_on_dev=False))
    results = {"Default, from train": train_results}
    if study.evaluation_split == "test":
        results["Default, from train and dev"] = study.run_folds(
            (METHOD, "both"), partial(evaluate, train_on_dev=True)
        )
    print_results("By prompt", evaluate_baselines(study) | results, PUBLISHED_QWK)
    flag_rates = train_results[list(EssayFlag)].mean()
    flag_lines = flag_rates[flag_rates > 0].map("{:.2%}".format).to_string()
    click.echo(f"\nFlags on genuine essays\n{flag_lines}")

    if probe_count:
        config = METHOD, probe_count, sorted(study.sets)  # off-topic essays come from other sets
        probe = partial(probe_fold, study, processed, probe_count)
        rates = study.run_folds(config, probe, study.folds[:1]).set_index("set")
        rates = rates[list(PROBE_NAMES)].T
        click.echo(f"\nProbes\n{rates.assign(mean=rates.mean(axis=1)).round(2).to_string()}")


def fit_fold(study: Study, processed: pd.Series, fold: Fold, train_on_dev: bool) -> PromptScorer:
    """Fit a scorer. `train_on_dev` merges both splits, as `essay train` would from one table."""
    # The dev split fits the scaling, unless it is evaluated on.
    uses_dev = train_on_dev or fold.evaluation_split == "test"
    essays = fold.select_scorable("train", "dev") if uses_dev else fold.select_scorable("train")
    validation_mask = (essays["split"] == "dev").to_numpy() & (not train_on_dev)
    scrambled_texts = generate_scrambled_texts(list(fold.select_scorable("train")["text"]), seed=0)
    scrambled_embeddings = map_cached(
        study.work_directory / "scrambled.sqlite",
        embed_text,
        {hash_values(text): text for text in scrambled_texts},
    )
    scorer, _ = fit_scorer(
        METHOD,
        list(processed[essays.index]),
        essays["mark"].to_numpy(float),
        fold.rubric,
        validation_mask,
        scrambled_embeddings,
    )
    return scorer


def evaluate_fold(study: Study, processed: pd.Series, fold: Fold, train_on_dev: bool) -> FoldResult:
    """Return QWK, and the fraction of the evaluated essays that get each flag."""
    scorer = fit_fold(study, processed, fold, train_on_dev)
    essays = list(processed[fold.select_scorable(fold.evaluation_split).index])
    predictions = scorer.predictor([essay.method_features for essay in essays])
    scores = list(map(scorer.score_prediction, essays, predictions, strict=True))
    raw_scores = np.array([score.raw_score for score in scores])
    screening_flags = fold.evaluation_essays["flags"]
    flag_counts = Counter(chain(*screening_flags, *(score.flags for score in scores)))
    flag_rates = {str(flag): flag_counts[flag] / len(screening_flags) for flag in EssayFlag}
    return {"qwk": fold.compute_qwk(fold.rubric.normalize_scores(raw_scores)), **flag_rates}


def probe_fold(study: Study, processed: pd.Series, probe_count: int, fold: Fold) -> FoldResult:
    """Run the probes on a sample of `probe_count` evaluated essays."""
    essays = fold.select_scorable(fold.evaluation_split)
    sample = essays.sample(min(probe_count, len(essays)), random_state=0)
    other_sets = processed[study.essays["set"][processed.index] != essays["set"].iloc[0]]
    off_topic_count = min(OFF_TOPIC_ESSAYS_PER_PROBE * probe_count, len(other_sets))
    off_topic = other_sets.sample(off_topic_count, random_state=0)
    scorer = fit_fold(study, processed, fold, train_on_dev=False)
    return run_probes(scorer, sample, processed, list(off_topic))


def run_probes(
    scorer: PromptScorer,
    essays: pd.DataFrame,
    processed: pd.Series,
    off_topic_essays: Sequence[ProcessedEssay],
) -> FoldResult:
    """Return the fraction of essays that pass each of `PROBE_NAMES`."""
    generator, prompt = random.Random(0), essays["prompt"].iloc[0]

    def score_texts(texts: Sequence[str]) -> Float64Array:
        tampered = (process_essay(METHOD, text, prompt) for text in texts)
        return np.array([scorer.score_essay(essay).raw_score for essay in tampered])

    original_scores = np.array(
        [scorer.score_essay(essay).raw_score for essay in processed[essays.index]]
    )
    shuffled_texts = [
        " ".join(generator.sample(words, len(words))) for words in essays["essay"].str.split()
    ]
    doubled_texts = [f"{text} {text}" for text in essays["essay"]]
    is_flagged = [
        EssayFlag.OFF_TOPIC in scorer.score_essay(essay).flags for essay in off_topic_essays
    ]
    pass_rates = (
        np.mean(score_texts(shuffled_texts) < original_scores),
        np.mean(score_texts(doubled_texts) <= original_scores),
        pd.Series(is_flagged).mean(),  # NaN without a warning, if the study has one set
    )
    return dict(zip(PROBE_NAMES, map(float, pass_rates), strict=True))


if __name__ == "__main__":
    main()
