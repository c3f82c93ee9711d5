"""Training the fill-in network, and saving it as ONNX."""

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from vidid.atomic import write_whole
from vidid.progress import Reporter
from vidid.training.corpora import DESCRIPTION
from vidid.training.examples import BATCH, Example, batches, tensors
from vidid.training.network import INPUTS, OUTPUTS, Network, Recipe, id_loss

EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 4, 2e-3, 0.05
MAX_BLANKS = 18
"""Larger sets are rare, and slow."""
DESCRIPTION_REPEATS = 3
"""Description is what the model is for, and the least of its data, so each epoch has it this many times."""
GENDER_WEIGHT = 0.5


def fit(sets: Sequence[Example], recipe: Recipe, seed: int, reporter: Reporter) -> Network:
    torch.manual_seed(seed)
    random, network = np.random.default_rng(seed), Network(recipe)
    kept = [each for each in sets if recipe.augmentation or not each.shifted]
    described = [each for each in kept if each.corpus == DESCRIPTION and recipe.description]
    others = [each for each in kept if each.corpus != DESCRIPTION]
    epochs = EPOCHS if recipe.augmentation else 2 * EPOCHS
    sets = [each for each in others + described * DESCRIPTION_REPEATS if len(each.ids) <= MAX_BLANKS]
    steps = [batch for _ in range(epochs) for batch in batches(sets, random)]
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=len(steps) + 1, pct_start=0.1)
    with reporter.task("Training", len(steps)) as advance:
        for step, batch in enumerate(steps, 1):
            loss = _loss(network, tensors(batch, random)) * len(batch) / BATCH
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            advance(step)
    return network.eval()


def _loss(network: Network, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """Equation 2, with the text's gender loss, which the paper applies beforehand."""
    links, new, gender = network(*(batch[name] for name in INPUTS))
    loss = id_loss(links, new, batch["ids"])
    if network.recipe.transformer:
        to_guess = batch["gender"].abs() * (1 - batch["stated"].abs())
        loss = loss + GENDER_WEIGHT * binary_cross_entropy_with_logits(gender, (batch["gender"] > 0).float(), to_guess)
    return loss


def save(network: Network, example: Example, merge_cost: float, weights: Mapping[str, float], path: Path) -> None:
    """`weights` are those of the clues in the picture."""
    sample = tensors([example], np.random.default_rng(0))
    axes = {name: {1: "blanks"} for name in (*INPUTS, *OUTPUTS)}
    axes |= {name: {1: "blanks", 2: "blanks"} for name in ("pairs", "links")}
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter: the newer one writes this machine's source paths into the file.
        torch.onnx.export(
            network, tuple(sample[name] for name in INPUTS), buffer := io.BytesIO(),  # type: ignore[arg-type]
            input_names=INPUTS, output_names=OUTPUTS, dynamic_axes=axes, opset_version=18, dynamo=False,
        )  # fmt: skip
    model = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(model, {"merge_cost": str(merge_cost), "clue_weights": json.dumps(weights)})
    write_whole(path, model.SerializeToString())
