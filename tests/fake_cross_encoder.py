"""A substitute for `text.cross_encoder.CrossEncoder` that aligns identical words."""

import numpy as np
from scipy.special import log_softmax

from interp_scorer.data.meaning import UnitVerdict
from interp_scorer.text.aligner import MeaningAligner
from interp_scorer.text.cross_encoder import CrossEncoderOutput
from tests.fake_text_model import create_fake_encoder


class FakeCrossEncoder:
    """A unit is rendered if the response has most of its words. Any other word is invented."""

    def compare_words(self, response, units):
        is_rendered = [np.isin(unit, response).mean() > 0.5 for unit in units]
        verdicts = [UnitVerdict.RENDERED if flag else UnitVerdict.OMITTED for flag in is_rendered]
        logits = [[*(8 * (word in unit) for unit in units), 0, 4] for word in response]
        return CrossEncoderOutput(
            np.array([[verdict is other for other in UnitVerdict] for verdict in verdicts], "f4"),
            log_softmax(np.array(logits, "f4"), 1),
            np.full(4, np.mean(is_rendered), "f4"),
        )


def create_fake_aligner():
    return MeaningAligner(FakeCrossEncoder(), create_fake_encoder())
