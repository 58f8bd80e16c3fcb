"""Train the adapter and the heads, on the files that `recipes.cross_encoder.prepare` wrote."""

import itertools
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import torch
from safetensors.torch import load_file, save_file

from recipes.cross_encoder.augmentation import Recombiner
from recipes.cross_encoder.batches import collate_examples, compute_loss, group_by_length
from recipes.cross_encoder.network import CrossEncoderNetwork
from recipes.cross_encoder.records import Example, Span

PRETRAINED_FILE, EXAMPLES_FILE = "pretrained.safetensors", "examples.json"
WEIGHTS_FILE = "cross_encoder.safetensors"
RANK = 16
LEARNING_RATE = 1.2e-3
ADAM_BETAS = (0.9, 0.98)
WEIGHT_DECAY = 0.05
WARMUP_FRACTION = 0.02
LOG_INTERVAL_STEPS = 50
# By corpus: the examples in one round of sampling. That of rule-made `spans` is only recombined.
ROUND_SIZES = {"passages": 36, "cohort": 100, "sentences": 60, "rules": 14, "mqm": 50}
RECOMBINED_PASSAGE_COUNT = 40


@click.command(context_settings={"show_default": True})
@click.argument("work_directory", metavar="WORK", type=Path)
@click.option("--device", default="cpu")
@click.option("--steps", "step_count", default=1100)
@click.option("--batch-tokens", "token_budget", default=700)
@click.option("--frozen-layers", "frozen_layer_count", default=8)
def main(
    work_directory: Path, device: str, step_count: int, token_budget: int, frozen_layer_count: int
) -> None:
    """Write cross_encoder.safetensors to WORK."""
    examples, separator_id = read_examples(work_directory / EXAMPLES_FILE)
    torch.manual_seed(0)
    pretrained = load_file(work_directory / PRETRAINED_FILE, device)
    network = CrossEncoderNetwork(pretrained, RANK, frozen_layer_count)
    batches = list(itertools.islice(iter_batches(examples, token_budget), step_count))
    fit_network(network, batches, separator_id, device)
    save_network(network, work_directory / WEIGHTS_FILE)


def read_examples(path: Path) -> tuple[list[Example], int]:
    """Return the examples, and the ID of the token that ends each unit."""
    stored = json.loads(path.read_bytes())
    examples = [Example(*fields) for fields in stored["examples"]]
    examples = [e._replace(spans=[Span(*fields) for fields in e.spans]) for e in examples]
    return examples, stored["separator_id"]


def iter_batches(examples: Sequence[Example], token_budget: int) -> Iterator[list[Example]]:
    """Yield batches without end. No example recurs before the rest of its corpus has been used."""
    generator = random.Random(0)
    recombiner = Recombiner([example for example in examples if example.is_tagged], generator)
    corpora = {name: [e for e in examples if e.corpus == name] for name in ROUND_SIZES}
    streams = {
        name: itertools.cycle(generator.sample(members, len(members)))
        for name, members in corpora.items()
    }
    while True:
        passages = generator.choices(corpora["passages"], k=RECOMBINED_PASSAGE_COUNT)
        sample = list(map(recombiner.sample_variant, passages))
        for name, size in ROUND_SIZES.items():
            sample += itertools.islice(streams[name], size)
        yield from group_by_length(sample, token_budget, generator)


def fit_network(
    network: CrossEncoderNetwork,
    batches: Sequence[Sequence[Example]],
    separator_id: int,
    device: str,
) -> None:
    network.to(device).train()
    optimizer = torch.optim.AdamW(
        network.parameters(), betas=ADAM_BETAS, weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        LEARNING_RATE,
        len(batches),
        pct_start=WARMUP_FRACTION,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for step, examples in enumerate(batches):
        batch = collate_examples(examples, separator_id, device)
        with torch.autocast(batch.token_ids.device.type, torch.bfloat16, device != "cpu"):
            output = network(batch.token_ids, batch.unit_masks)
        loss = compute_loss(output, batch)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % LOG_INTERVAL_STEPS == 0:
            click.echo(f"step {step} of {len(batches)}: loss {loss.item():.3f}")
    network.eval()


def save_network(network: CrossEncoderNetwork, path: Path) -> None:
    """Save the trained tensors in half precision, without the auxiliary head."""
    tensors = {
        name: tensor.detach() for name, tensor in network.named_parameters() if tensor.requires_grad
    }
    save_file({k: v.half().cpu() for k, v in tensors.items() if not k.startswith("error.")}, path)


if __name__ == "__main__":
    main()
