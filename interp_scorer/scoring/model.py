"""The trained parameters of the scorer."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.indicators.base import Indicator
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.fluency import FluencyModel
from interp_scorer.indicators.registry import create_indicators
from interp_scorer.scoring.calibration import IDENTITY_CALIBRATION, Calibration
from interp_scorer.scoring.forest import Forest
from interp_scorer.scoring.regression import Regression
from interp_scorer.text.cross_encoder import CrossEncoderWeights

# Two optional inputs of the forest. `train` fits both directly to the overall marks.
HOLISTIC = "holistic"  # an ensemble on the content indicator's input
REGRESSION = "regression"


class Fusion(NamedTuple):
    forest: Forest
    calibration: Calibration


@dataclass(frozen=True)
class ScoringModel:
    encoder_name: str
    nli_model_name: str
    ensembles: dict[str, NetworkEnsemble]  # by indicator name, or `HOLISTIC`
    fluency_model: FluencyModel
    forest: Forest
    calibration: Calibration = IDENTITY_CALIBRATION
    rubric: Rubric = DEFAULT_RUBRIC  # of the overall mark; the indicators keep the default rubric
    regression: Regression | None = None
    fused_indicator_names: tuple[str, ...] = INDICATOR_NAMES  # those that the forest was fitted to
    # Models before format 4 have none of these three, and compare a passage's parts in order.
    cross_encoder_weights: CrossEncoderWeights = field(default_factory=dict)
    deduction_weights: dict[str, Float64Array] = field(default_factory=dict)  # by indicator name
    passage_fusion: Fusion | None = None  # replaces `forest` and `calibration` for a passage
    training_hashes: frozenset[int] = frozenset()  # see `evaluation.training_overlap`
    training_summary: dict[str, Any] = field(default_factory=dict)
    checksum: str = ""  # of the directory that it was loaded from

    def create_indicators(self) -> list[Indicator]:
        return create_indicators(self.ensembles, self.fluency_model, self.deduction_weights)

    def get_fusion(self, is_passage: bool) -> Fusion:
        return (is_passage and self.passage_fusion) or Fusion(self.forest, self.calibration)

    @property
    def forest_input_names(self) -> list[str]:
        """The forest's input columns, in order."""
        names = list(self.fused_indicator_names)
        if HOLISTIC in self.ensembles:
            names.append(HOLISTIC)
        if self.regression:
            names.append(REGRESSION)
        return names
