import numpy as np
import pytest

from tests.fake_text_model import create_fake_nli_model


def test_first_row_has_response_as_premise():
    nli_model = create_fake_nli_model(width=16)
    output = nli_model.predict_entailment(["prices", "rose", "sharply"], ["prices"])
    probabilities = np.exp(output.log_probs)
    assert probabilities.sum(1) == pytest.approx(1)
    implies_reference, implied_by_reference = probabilities[:, nli_model.entailment_index]
    assert implies_reference > 0.5 > implied_by_reference


def test_outputs_have_one_state_per_word():
    nli_model = create_fake_nli_model(width=16)
    output = nli_model.predict_entailment(["prices", "rose", "sharply"], ["prices"])
    assert (output.response_states.shape, output.reference_states.shape) == ((3, 32), (1, 32))
    assert nli_model.encode_words(["prices", "rose"]).shape == (2, 16)
