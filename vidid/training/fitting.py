"""Training the fill-in network, and saving it as ONNX."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from vidid.atomic import write_whole
from vidid.progress import Reporter
from vidid.training.examples import BATCH, Example, batches, tensors
from vidid.training.network import IMPOSSIBLE, INPUTS, OUTPUTS, Network, Recipe, id_loss

EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 4, 2e-3, 0.05
MAX_BLANKS = 18
"""Larger sets are rare, and slow."""
FILMED = 0.5
GENDER_WEIGHT = 0.2
"""The paper's λ."""


def fit(sets: Sequence[Example], recipe: Recipe, seed: int, reporter: Reporter, epochs: int = EPOCHS) -> Network:
    torch.manual_seed(seed)
    random, network = np.random.default_rng(seed), Network(recipe)
    sets = [each for each in sets if len(each.ids) <= MAX_BLANKS and (recipe.augmentation or not each.shifted)]
    epochs *= 1 if recipe.augmentation else 2
    steps = [batch for _ in range(epochs) for batch in batches(sets, random)]
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=len(steps) + 1, pct_start=0.1)
    with reporter.task("Training", len(steps)) as advance:
        for step, batch in enumerate(steps, 1):
            loss = _loss(network, tensors(batch, FILMED * recipe.faces, random)) * len(batch) / BATCH
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            advance(step)
    return network.eval()


def _loss(network: Network, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """Equation 3, with the text's own gender loss, which the paper applies beforehand, and that of `who`."""
    links, new, who, _, read_gender, seen_gender, attention = network(*(batch[name] for name in INPUTS))

    def gender_loss(logits: torch.Tensor, counted: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(logits, (batch["gender"] > 0).float(), batch["gender"].abs() * counted)

    loss = id_loss(links, new, batch["ids"]) - who.masked_fill(~batch["who"], IMPOSSIBLE).logsumexp(2).mean()
    # The paper learns its attention from the ids alone. Simulated faces come with the answer, and without it
    # the attention settles on "none of these" before the faces have been found useful.
    in_view = batch["who"] & (batch["clues"][..., 0] > 0)
    right = torch.cat([~in_view.any(2, keepdim=True), in_view[..., 1:]], 2)
    loss = loss - ((attention * right).sum(2) + 1e-6).log().mean()
    if network.recipe.transformer:
        loss = loss + gender_loss(read_gender, 1 - batch["stated"].abs()) / 2
    if network.recipe.gender_loss:
        loss = loss + GENDER_WEIGHT * gender_loss(seen_gender, batch["filmed"])
    return loss


class _Outputs(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.network(*inputs)[: len(OUTPUTS)]


def save(network: Network, example: Example, merge_cost: float, path: Path) -> None:
    sample = tensors([example], 1.0, np.random.default_rng(0))
    per_blank = {name: {1: "blanks"} for name in (*INPUTS, *OUTPUTS)}
    axes = per_blank | {
        "pairs": {1: "blanks", 2: "blanks"},
        "links": {1: "blanks", 2: "blanks"},
        "clues": {1: "blanks", 2: "people"},
        "who": {1: "blanks", 2: "people"},
        "face_gender": {1: "people"},
        "alike": {1: "people", 2: "people"},
    }
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter: the newer one writes this machine's source paths into the file.
        torch.onnx.export(
            _Outputs(network).eval(), tuple(sample[name] for name in INPUTS), buffer := io.BytesIO(),  # type: ignore[arg-type]
            input_names=INPUTS, output_names=OUTPUTS, dynamic_axes=axes, opset_version=18, dynamo=False,
        )  # fmt: skip
    model = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(model, {"merge_cost": str(merge_cost)})
    write_whole(path, model.SerializeToString())
