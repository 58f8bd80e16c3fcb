"""The interface that every essay scoring method implements."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Protocol

from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.io.model_directory import NamedArrays

# Maps essays' features to their predicted normalized scores.
type Predictor[Features] = Callable[[Sequence[Features]], Float64Array]


class EssayFeatures(Protocol):
    """What a method extracts from one essay. It must be picklable, for training checkpoints."""

    @property
    def measures(self) -> dict[str, float]:
        """The named scalar features, which become the columns of features.csv."""


class Method[Features: EssayFeatures](Protocol):
    """A method's settings and algorithm. What it learns is held in separate arrays."""

    # Maps each settings key to the attribute and constructor parameter that holds its value. The
    # keys are keyword arguments of `train_essays` and are stored in models, so they never change.
    SETTING_FIELDS: ClassVar[Mapping[str, str]]

    def check_resources(self) -> None:
        """Raise `InputError` if a file that training needs is missing."""

    def get_validation_size(self, essay_count: int) -> int:
        """Return how many of a prompt's `essay_count` essays to hold out from training."""

    def extract_features(self, text: str, prompt: str) -> Features:
        """Compute the features that do not depend on training. Must be thread-safe."""

    def fit(
        self, features: Sequence[Features], targets: Float64Array, validation_mask: BoolArray
    ) -> tuple[NamedArrays, Float64Array]:
        """Fit one prompt's `targets` (scores from 0 to 1) on the essays outside `validation_mask`.

        Returns the fitted arrays, and an out-of-sample prediction for each essay. That is NaN
        where the method has none.
        """

    def create_predictor(self, arrays: NamedArrays) -> Predictor[Features]:
        """Build the prediction function from the `arrays` that `fit` returned."""
