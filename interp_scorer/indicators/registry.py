"""The indicators that the scorer computes."""

from collections.abc import Mapping

from interp_scorer.data.arrays import Float64Array
from interp_scorer.indicators.base import Indicator
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.fluency import FluencyIndicator, FluencyModel
from interp_scorer.indicators.neural import NeuralIndicator


def create_indicators(
    ensembles: Mapping[str, NetworkEnsemble],
    fluency_model: FluencyModel,
    deduction_weights: Mapping[str, Float64Array],
) -> list[Indicator]:
    """Return every indicator, with a model's trained parameters. Append a new one to the list."""
    return [
        NeuralIndicator(
            "keywords", ensembles["keywords"], deduction_weights=deduction_weights.get("keywords")
        ),
        NeuralIndicator(
            "content", ensembles["content"], deduction_weights=deduction_weights.get("content")
        ),
        NeuralIndicator("grammar", ensembles["grammar"], penalizes_omissions=False),
        FluencyIndicator(fluency_model),
    ]
