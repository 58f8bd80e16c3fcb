"""The cross-encoder in torch. `interp_scorer.text.cross_encoder` evaluates it for scoring.

The adapter changes the tokens' queries and keys, but not those of the relative positions, which
conversion precomputes. transformers' DeBERTa shares one layer between the two, so it is not used.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.cross_encoder.records import ESTIMATE_COUNT, VERDICT_COUNT

HEAD_SIZE = 64  # of the pretrained model's attention heads
LAYER_NORM_EPSILON = 1e-7
MASKED = -1e4
HIDDEN_SIZE = 256
POINTER_SIZE = 128
# The linear layers of each encoder layer, in the order of `inference.adapter`.
LINEAR_LAYERS = (
    ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"),
    ("attention.output.dense",),
    ("intermediate.dense",),
    ("output.dense",),
)


class NetworkOutput(NamedTuple):
    verdict_logits: Tensor  # batch x units x verdicts
    token_logits: Tensor  # batch x tokens x (units, harmless and invented)
    estimate_logits: Tensor  # batch x estimates
    error_logits: Tensor  # batch x tokens; an auxiliary task


class AdaptedLinear(nn.Module):
    """A frozen linear layer, and its trainable low-rank update."""

    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = (nn.Buffer(tensor, persistent=False) for tensor in (weight, bias))
        output_size, input_size = weight.shape
        self.down = nn.Parameter(torch.randn(input_size, rank) / input_size**0.5)
        self.up = nn.Parameter(torch.zeros(rank, output_size))

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.weight, self.bias) + inputs @ self.down @ self.up


class CrossEncoderNetwork(nn.Module):
    """`pretrained` has DeBERTa-v3's tensors, and `position_rows` its row for each distance."""

    def __init__(
        self, pretrained: Mapping[str, Tensor], rank: int, frozen_layer_count: int = 0
    ) -> None:
        super().__init__()
        self._pretrained = pretrained
        self._layer_count = sum(name.endswith("intermediate.dense.bias") for name in pretrained)
        self.adapter = nn.ModuleList(
            AdaptedLinear(
                torch.cat([pretrained[f"encoder.layer.{index}.{name}.weight"] for name in names]),
                torch.cat([pretrained[f"encoder.layer.{index}.{name}.bias"] for name in names]),
                rank,
            )
            for index in range(self._layer_count)
            for names in LINEAR_LAYERS
        )
        self.adapter[: frozen_layer_count * len(LINEAR_LAYERS)].requires_grad_(False)
        self.hidden = nn.Linear(len(pretrained["embeddings.LayerNorm.bias"]), HIDDEN_SIZE)
        self.verdict = nn.Linear(2 * HIDDEN_SIZE, VERDICT_COUNT)
        self.key = nn.Linear(2 * HIDDEN_SIZE, POINTER_SIZE)
        self.query = nn.Linear(HIDDEN_SIZE, POINTER_SIZE)
        self.null = nn.Linear(HIDDEN_SIZE, 2)
        self.estimates = nn.Linear(3 * HIDDEN_SIZE, ESTIMATE_COUNT)
        self.error = nn.Linear(HIDDEN_SIZE, 1)

    def forward(self, token_ids: Tensor, unit_masks: Tensor) -> NetworkOutput:
        """`token_ids` are padded with 0, and `unit_masks` is batch x units x tokens."""
        mask = token_ids != 0
        hidden = self.hidden(self._encode_tokens(token_ids, mask)).relu()
        unit_states = _pool_states(hidden, unit_masks)
        pointer_logits = self.query(hidden) @ self.key(unit_states).mT / POINTER_SIZE**0.5
        pointer_logits = pointer_logits.masked_fill(~unit_masks.any(2)[:, None], MASKED)
        pair_state = torch.cat([hidden[:, 0], _pool_states(hidden, mask[:, None])[:, 0]], 1)
        return NetworkOutput(
            self.verdict(unit_states).float(),
            torch.cat([pointer_logits, self.null(hidden)], 2).float(),
            self.estimates(pair_state).float(),
            self.error(hidden)[..., 0].float(),
        )

    def _encode_tokens(self, token_ids: Tensor, mask: Tensor) -> Tensor:
        pretrained = self._pretrained
        embeddings = pretrained["embeddings.word_embeddings.weight"][token_ids]
        states = self._apply_layer_norm("embeddings", embeddings)
        length, center = token_ids.shape[1], len(pretrained["position_rows"]) // 2
        rows = pretrained["position_rows"][center - length + 1 : center + length]
        relative = pretrained["encoder.rel_embeddings.weight"][rows]
        relative = self._apply_layer_norm("encoder", relative)
        for index in range(self._layer_count):
            layers = self.adapter[index * len(LINEAR_LAYERS) : (index + 1) * len(LINEAR_LAYERS)]
            projection, attention_output, intermediate, output = layers
            context = _attend(projection, states, relative, mask)
            states = states + attention_output(context)
            states = self._apply_layer_norm(f"encoder.layer.{index}.attention.output", states)
            states = states + output(functional.gelu(intermediate(states)))
            states = self._apply_layer_norm(f"encoder.layer.{index}.output", states)
        return states

    def _apply_layer_norm(self, module: str, states: Tensor) -> Tensor:
        weight, bias = (self._pretrained[f"{module}.LayerNorm.{key}"] for key in ("weight", "bias"))
        return functional.layer_norm(states, bias.shape, weight, bias, LAYER_NORM_EPSILON)


def _attend(projection: nn.Module, states: Tensor, relative: Tensor, mask: Tensor) -> Tensor:
    """Disentangled attention. `relative` has a row for each distance from a key to a query."""

    def split_heads(projected: Tensor) -> tuple[Tensor, ...]:
        return projected.unflatten(-1, (-1, HEAD_SIZE)).transpose(-2, -3).chunk(3, -3)

    queries, keys, values = split_heads(projection(states))
    position_queries, position_keys, _ = split_heads(
        functional.linear(relative, projection.get_buffer("weight"), projection.get_buffer("bias"))
    )
    bias = _shift_rows(queries @ position_keys.flip(1).mT)
    bias = bias + _shift_rows(keys @ position_queries.mT).mT
    scale = (3 * HEAD_SIZE) ** -0.5
    bias = (bias * scale).masked_fill(~mask[:, None, None], MASKED)
    context = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
    return context.transpose(1, 2).flatten(2)


def _shift_rows(scores: Tensor) -> Tensor:
    """Take n columns from each of n rows of 2n - 1, starting at column n - 1 - row.

    This is a view, whose backward pass is much faster than that of a gather.
    """
    length = scores.shape[-2]
    shifted = scores.flatten(-2)[..., length - 1 : -1]
    return shifted.unflatten(-1, (length, 2 * length - 2))[..., :length]


def _pool_states(hidden: Tensor, masks: Tensor) -> Tensor:
    """Return the mean and the maximum of the non-negative `hidden` states under each mask."""
    selected = hidden[:, None] * masks[..., None]
    means = selected.sum(2) / masks.sum(2, keepdim=True).clamp(min=1)
    return torch.cat([means, selected.amax(2)], 2)
