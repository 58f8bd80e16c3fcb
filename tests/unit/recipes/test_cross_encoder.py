import random

import numpy as np
import pytest
import torch

from corpora.tagged import COHORT_EXAM, PASSAGE_EXAM, load_tagged_exam, parse_spans
from interp_scorer.data.meaning import MarkEstimates, UnitVerdict
from recipes.cross_encoder import records
from recipes.cross_encoder.augmentation import Recombiner, get_unit_verdicts
from recipes.cross_encoder.batches import collate_examples, compute_loss
from recipes.cross_encoder.network import LINEAR_LAYERS, CrossEncoderNetwork
from recipes.cross_encoder.records import OMITTED, RENDERED, REVERSED, Example, Span
from recipes.cross_encoder.train import ROUND_SIZES, fit_network, iter_batches

UNITS = [[10], [11], [12], [13]]
SEPARATOR_ID = 3


def create_example(verdicts):
    """A correct span repeats its unit's token, and a reversed one has that token plus 10."""
    spans = [
        Span([10 + unit + 10 * (verdict == REVERSED)], [(unit, verdict)])
        for unit, verdict in enumerate(verdicts)
        if verdict != OMITTED
    ]
    return Example("item", "passages", UNITS, spans, (0.5,) * 4, is_tagged=True)


EXAMPLES = [create_example([RENDERED] * 4), create_example([REVERSED, OMITTED, RENDERED, REVERSED])]


def test_label_indices_match_stored_order():
    assert [getattr(records, verdict.name) for verdict in UnitVerdict] == list(range(6))
    assert len(MarkEstimates()) == records.ESTIMATE_COUNT


@pytest.mark.parametrize("name", [PASSAGE_EXAM, COHORT_EXAM])
def test_tags_name_existing_units_and_splits_share_no_item(name):
    exam = load_tagged_exam(name)
    assert exam.answers["mark"].notna().all()
    assert exam.answers.groupby("item")["split"].nunique().max() == 1
    for item_id, text in exam.answers[["item", "tagged_transcript"]].to_numpy():
        units = [unit for span in parse_spans(text) for unit in span.verdicts]
        assert max(units, default=0) < len(exam.units[item_id])


def test_recombined_labels_follow_from_tokens():
    recombiner = Recombiner(EXAMPLES, random.Random(0))
    for variant in map(recombiner.sample_variant, EXAMPLES * 100):
        response = {token for span in variant.spans for token in span.token_ids}
        for unit, verdict in zip(variant.units, get_unit_verdicts(variant), strict=True):
            assert (verdict == REVERSED) == any(token + 10 in response for token in unit)
            assert (verdict == RENDERED) == response.issuperset(unit)


def test_batches_draw_on_every_corpus():
    examples = [example._replace(corpus=name) for name in ROUND_SIZES for example in EXAMPLES]
    assert {example.corpus for example in next(iter_batches(examples, 10_000))} == {*ROUND_SIZES}


def test_training_lowers_loss():
    torch.manual_seed(0)
    pretrained = {
        "embeddings.word_embeddings.weight": torch.randn(30, 64),
        "encoder.rel_embeddings.weight": torch.randn(64, 64),
        "position_rows": torch.arange(64),
    }
    for name in np.concatenate(LINEAR_LAYERS):
        pretrained[f"encoder.layer.0.{name}.weight"] = torch.randn(64, 64) / 8
        pretrained[f"encoder.layer.0.{name}.bias"] = torch.zeros(64)
    layer = "encoder.layer.0"
    for name in ("embeddings", "encoder", f"{layer}.attention.output", f"{layer}.output"):
        pretrained[f"{name}.LayerNorm.weight"] = torch.ones(64)
        pretrained[f"{name}.LayerNorm.bias"] = torch.zeros(64)
    network = CrossEncoderNetwork(pretrained, 2).eval()
    batch = collate_examples(EXAMPLES, SEPARATOR_ID, "cpu")
    initial_loss = compute_loss(network(batch.token_ids, batch.unit_masks), batch)

    fit_network(network, [EXAMPLES] * 40, SEPARATOR_ID, "cpu")

    assert compute_loss(network(batch.token_ids, batch.unit_masks), batch) < initial_loss - 1
