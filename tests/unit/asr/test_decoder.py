from collections import defaultdict

import numpy as np

from interp_scorer.asr.decoder import Decoder, EncoderOutput


class FakeGraph:
    """Records its inputs, and returns a zero for each requested output."""

    def __init__(self):
        self.calls = []

    def run(self, inputs, output_names=()):
        self.calls.append(inputs)
        return {name: np.zeros(1, np.float32) for name in output_names}


class FakeModel:
    def __init__(self):
        self.settings = {"aligning_heads": [], "heads": 1, "head_width": 2, "layers": 1}
        self.graphs = defaultdict(FakeGraph)

    def load_graph(self, name):
        return self.graphs[name]


def create_encoder_output():
    return EncoderOutput(np.zeros((4, 2), np.float32), duration_seconds=0.05)


def test_token_attends_only_to_itself_and_its_ancestors():
    model = FakeModel()
    state = Decoder(model).create_state(create_encoder_output())
    state.decode_prompt([10, 11])
    state.decode_step([12, 13], parent_indices=[1, 1])
    state.decode_step([14], parent_indices=[3])
    inputs = model.graphs["decoder"].calls[-1]
    assert (inputs["written_mask"] == 0).tolist() == [[True, True, False, True, True]]
    assert inputs["places"].tolist() == [3]


def test_each_token_attends_only_to_its_encoder_span():
    model = FakeModel()
    state = Decoder(model).create_state(create_encoder_output(), [(0, 1), (2, 4)])
    state.decode_step([10, 10], parent_indices=[None, None])
    visible = model.graphs["decoder"].calls[-1]["heard_mask"] == 0
    assert visible.tolist() == [[True, False, False, False], [False, False, True, True]]


def test_cross_attention_is_cached_for_latest_encoder_output_only():
    model, first, second = FakeModel(), create_encoder_output(), create_encoder_output()
    decoder = Decoder(model)
    for encoder_output in (first, first, second, first):
        decoder.create_state(encoder_output)
    assert len(model.graphs["memory"].calls) == 3


def test_audio_states_exclude_padding():
    assert len(create_encoder_output().audio_states) == 3
