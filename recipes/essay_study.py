"""What the essay recipes share: a corpus in folds, cached results, and a table of QWK by prompt."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np
import pandas as pd

from corpora.asap import SPLITS
from interp_scorer import __version__
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import Rubric, parse_scale
from interp_scorer.essay.method import Method
from interp_scorer.essay.rubrics import create_essay_rubric
from interp_scorer.essay.scaling import apply_scaling, fit_scaling
from interp_scorer.essay.screening import screen_essay
from interp_scorer.evaluation.agreement import compute_qwk
from interp_scorer.io.atomic import write_atomically
from interp_scorer.io.checksums import hash_values
from interp_scorer.io.model_directory import NamedArrays
from recipes.common import EXISTING_DIRECTORY, map_cached, work_option

if TYPE_CHECKING:
    from interp_scorer.essay.papers.analysis import ParsedEssay

# The metrics of one prompt in one fold, as JSON values. `print_results` reads `qwk`.
type FoldResult = dict[str, Any]


@dataclass(frozen=True)
class Fold:
    """One prompt's essays in one fold. Their `split` column is one of `SPLITS`."""

    essays: pd.DataFrame
    evaluation_split: str

    @property
    def rubric(self) -> Rubric:
        has_integer_marks = (self.essays["mark"] % 1 == 0).all()
        minimum, maximum = parse_scale(self.essays["scale"].iloc[0])
        return create_essay_rubric(minimum, maximum, 1 if has_integer_marks else 0.5)

    @property
    def evaluation_essays(self) -> pd.DataFrame:
        """All essays of the evaluation split, scorable or not."""
        return self.essays[self.essays["split"] == self.evaluation_split]

    def select_scorable(self, *splits: str) -> pd.DataFrame:
        """Return the essays of `splits` that have text left after screening."""
        return self.essays[self.essays["split"].isin(splits) & (self.essays["text"] != "")]

    def compute_qwk(self, normalized_scores: Float64Array) -> float:
        """Return QWK on the evaluation split, from the scores of its scorable essays.

        The other essays get the minimum score.
        """
        essays, rubric = self.evaluation_essays, self.rubric
        scorable_index = self.select_scorable(self.evaluation_split).index
        all_scores = pd.Series(normalized_scores, scorable_index).reindex(essays.index).fillna(0)
        scores = [rubric.round_score(raw) for raw in rubric.denormalize_scores(all_scores)]
        return float(compute_qwk(scores, essays["mark"]))


def evaluate_methods(
    methods: Sequence[Method[Any]], features: pd.Series, fold: Fold
) -> tuple[FoldResult, NamedArrays]:
    """Fit each of `methods` on the train split. The dev split stops training and fits the scaling.

    Returns the metrics and the first method's arrays. `qwk` is that of the averaged predictions;
    `one_run` and `unscaled` are the methods' mean QWK with and without scaling.
    """
    training_essays = fold.select_scorable("train", "dev")
    training_features = list(features[training_essays.index])
    evaluation_features = list(features[fold.select_scorable(fold.evaluation_split).index])
    targets = fold.rubric.normalize_scores(training_essays["mark"])
    validation_mask = (training_essays["split"] == "dev").to_numpy()
    fits = [method.fit(training_features, targets, validation_mask) for method in methods]
    method_arrays, validation_predictions = zip(*fits, strict=True)
    predictions = [
        method.create_predictor(arrays)(evaluation_features)
        for method, arrays in zip(methods, method_arrays, strict=True)
    ]

    def compute_scaled_qwk(validation: Float64Array, evaluation: Float64Array) -> float:
        return fold.compute_qwk(apply_scaling(fit_scaling(validation, targets), evaluation))

    scaled_qwks = list(map(compute_scaled_qwk, validation_predictions, predictions, strict=True))
    result = {
        "qwk": compute_scaled_qwk(np.mean(validation_predictions, 0), np.mean(predictions, 0)),
        "one_run": np.mean(scaled_qwks),
        "unscaled": np.mean(list(map(fold.compute_qwk, predictions))),
    }
    return result, method_arrays[0]


@dataclass(frozen=True)
class Study:
    """A cross-validation on a corpus that `corpora.asap` wrote."""

    corpus_directory: Path
    work_directory: Path  # for caches
    sets: Sequence[int]  # ASAP's prompt numbers; empty for all
    folds: Sequence[int]
    evaluation_split: str

    @cached_property
    def essays(self) -> pd.DataFrame:
        """The corpus, with the `text` and `flags` that screening returns."""
        table = pd.read_csv(
            self.corpus_directory / "essays.csv", dtype={"id": str}, keep_default_na=False
        )
        if self.sets:
            table = table[table["set"].isin(self.sets)]
        pairs = zip(table["essay"], table["prompt"], strict=True)
        tasks = {
            f"{index} {hash_values(pair)}": pair
            for index, pair in zip(table.index, pairs, strict=True)
        }
        results = map_cached(
            self._get_cache_path("screened"), lambda pair: screen_essay(*pair), tasks
        )
        return table.assign(
            text=[result.text for result in results], flags=[result.flags for result in results]
        )

    def map_essays(self, cache_name: str, function: Callable[[str, str], Any]) -> pd.Series:
        """Return `function(text, prompt)` for each scorable essay, indexed like `essays`."""
        scorable = self.essays[self.essays["text"] != ""]
        pairs = list(zip(scorable["text"], scorable["prompt"], strict=True))
        tasks = {hash_values(pair): pair for pair in pairs}
        outputs = map_cached(self._get_cache_path(cache_name), lambda pair: function(*pair), tasks)
        outputs_by_key = dict(zip(tasks, outputs, strict=True))
        return pd.Series(
            [outputs_by_key[hash_values(pair)] for pair in pairs], scorable.index, object
        )

    def parse_essays(self) -> dict[str, ParsedEssay]:
        """Map each scorable essay's text to its syntactic analysis."""
        # Only the papers' methods need the parser and its dependencies.
        from interp_scorer.essay.papers.analysis import parse_essay

        tasks = {text: text for text in self.essays["text"] if text}
        parses = map_cached(self._get_cache_path("parses"), parse_essay, tasks)
        return dict(zip(tasks, parses, strict=True))

    def iterate_folds(self, folds: Sequence[int] = ()) -> Iterator[tuple[int, int, Fold]]:
        """Yield each set number, fold number and `Fold`. `folds` defaults to the study's."""
        for fold_number in folds or self.folds:
            splits_by_id: dict[str, str] = {}
            for split in SPLITS:
                path = self.corpus_directory / f"fold_{fold_number}" / f"{split}.csv"
                essay_ids = pd.read_csv(path, dtype=str, usecols=["id"])["id"]
                splits_by_id |= dict.fromkeys(essay_ids, split)
            essays = self.essays.assign(split=self.essays["id"].map(splits_by_id))
            for set_number, set_essays in essays.groupby("set"):
                yield int(set_number), fold_number, Fold(set_essays, self.evaluation_split)

    def run_folds(
        self, config: object, evaluate_fold: Callable[[Fold], FoldResult], folds: Sequence[int] = ()
    ) -> pd.DataFrame:
        """Return a row of metrics for each prompt and fold.

        Each row is cached by `repr(config)` and the fold's data, so that a study can resume.
        """
        rows = []
        for set_number, fold_number, fold in self.iterate_folds(folds):
            essays_json = fold.essays.drop(columns="flags").to_json()
            key = hash_values(repr(config), essays_json, fold.evaluation_split)
            path = self.work_directory / "results" / f"{key}.json"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, json.dumps(evaluate_fold(fold)).encode())
            rows.append({"set": set_number, "fold": fold_number, **json.loads(path.read_bytes())})
        return pd.DataFrame(rows)

    def _get_cache_path(self, name: str) -> Path:
        """The caches hold pickles, which another version may be unable to load."""
        return self.work_directory / f"{name}-{__version__}.sqlite"


def add_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the common options. `command` receives them as its first argument, a `Study`."""

    @click.argument("corpus", type=EXISTING_DIRECTORY)
    @work_option
    @click.option("--set", "sets", type=int, multiple=True, help="A prompt. Default: all.")
    @click.option("--fold", "folds", multiple=True, default=range(5), help="Default: all five.")
    @click.option(
        "--judge",
        "evaluation_split",
        type=click.Choice(SPLITS[1:]),
        default="test",
        help="The split to evaluate on. Tune on dev.",
    )
    @wraps(command)
    def run_with_study(
        corpus: Path,
        work_directory: Path,
        sets: Sequence[int],
        folds: Sequence[int],
        evaluation_split: str,
        **options: Any,
    ) -> None:
        command(Study(corpus, work_directory, sets, folds, evaluation_split), **options)

    return run_with_study


def print_results(
    title: str, results: Mapping[str, pd.DataFrame], published: Mapping[str, float] | None = None
) -> None:
    """Print each result's mean QWK over the folds by prompt, and then the `published` means."""
    table = pd.DataFrame(
        {name: rows.groupby("set")["qwk"].mean() for name, rows in results.items()}
    ).T
    table["mean"] = table.mean(axis=1)
    for name, mean in (published or {}).items():
        table.loc[f"{name}, as published", "mean"] = mean
    click.echo(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format, na_rep='')}")
