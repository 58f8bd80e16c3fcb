"""Export a stanza tagger or parser to safetensors, with only the layers that inference needs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import save_file
from torch import Tensor

from interp_scorer.io.weights_checksum import write_weights_checksum

# Prefixes of stanza's parameter names.
TAGGER_LAYERS = ("word_emb", "charmodel", "trans_char", "taggerlstm", "upos_hid", "tag_clf.xpos")
PARSER_LAYERS = ("word_emb", "lemma_emb", "xpos_emb", "parserlstm", "unlabeled", "deprel")
VOCABULARY_NAMES = ("word", "char", "xpos", "lemma", "deprel")


def save_compact_model(
    weights: Mapping[str, Tensor],
    vocabularies: Mapping[str, Any],
    output_path: Path,
    layers: tuple[str, ...] = TAGGER_LAYERS,
) -> None:
    """Write the `weights` of `layers`, with the vocabularies as metadata.

    `weights` and `vocabularies` are the state dicts of a stanza trainer's `model` and `vocab`.
    """
    units = {
        name: vocabularies[name]["_id2unit"] for name in VOCABULARY_NAMES if name in vocabularies
    }
    layer_weights = {
        name: tensor.clone() for name, tensor in weights.items() if name.startswith(layers)
    }
    save_file(layer_weights, output_path, {"units": json.dumps(units)})
    write_weights_checksum(output_path)
