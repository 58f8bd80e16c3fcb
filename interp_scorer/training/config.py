"""Hyperparameters of network training. Importing this module does not import torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters of an indicator's networks. Learning rates are one-cycle peaks."""

    epochs: int = 8
    batch_size: int = 32
    learning_rate: float = 3e-3
    # Lower than `learning_rate`, or the wide input projections overfit the training items.
    projection_learning_rate: float = 5e-4
    weight_decay: float = 0.05
    seed: int = 0
    device: str = "cpu"
