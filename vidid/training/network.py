"""The fill-in network (Park, Darrell and Rohrbach 2020, section 3.1)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from vidid.fillin.text_features import PAIR_FEATURES, PLACE_FEATURES

TEXT_WIDTH, WIDTH, HEADS, LAYERS = 1536, 64, 4, 2
IMPOSSIBLE = -1e4
INPUTS = ("text", "places", "pairs", "stated", "acted_on")
OUTPUTS = ("links", "new", "gender")


@dataclass(frozen=True)
class Recipe:
    """The parts that the ablation table adds one at a time."""

    transformer: bool = True
    """With it, the gender-aware text vector and the features of where a blank stands."""
    augmentation: bool = True
    description: bool = True
    """Whether scripts of audio description are trained on, beside the corpora."""


def _mlp(inputs: int, outputs: int, hidden: int = WIDTH) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class Layer(nn.Module):
    """Self-attention over a set's blanks, biased by what relates each pair of them."""

    def __init__(self, relations: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.project, self.merge = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.bias, self.mlp, self.drop = nn.Linear(relations, HEADS), _mlp(WIDTH, WIDTH, 2 * WIDTH), nn.Dropout(0.1)

    def forward(self, x: Tensor, relations: Tensor) -> Tensor:
        query, key, value = self.project(self.norms[0](x)).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(2, 3) * (HEADS / WIDTH) ** 0.5 + self.bias(relations).permute(0, 3, 1, 2)
        x = x + self.drop(self.merge((scores.softmax(3) @ value).transpose(1, 2).flatten(2)))
        return x + self.drop(self.mlp(self.norms[1](x)))


class Network(nn.Module):
    """Tensors are (sets, blanks, ...). The sets of a batch have equally many blanks."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        relations = 2 * PAIR_FEATURES + 4
        self.read = nn.Sequential(
            nn.LayerNorm(TEXT_WIDTH, elementwise_affine=False), nn.Dropout(0.3), nn.Linear(TEXT_WIDTH, WIDTH)
        )
        self.place = nn.Linear(PLACE_FEATURES + 4, WIDTH)
        self.text_gender, self.gendered = _mlp(WIDTH, 1), nn.Linear(1, WIDTH)
        self.layers = nn.ModuleList(Layer(relations) for _ in range(LAYERS if recipe.transformer else 0))
        self.late, self.early = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.related = nn.Linear(relations, WIDTH)
        self.link, self.new = nn.Sequential(nn.GELU(), _mlp(WIDTH, 3, WIDTH // 2)), _mlp(WIDTH, 1)

    def forward(
        self, text: Tensor, places: Tensor, pairs: Tensor, stated: Tensor, acted_on: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """OUTPUTS, which `models.fillin` explains."""
        structure = float(self.recipe.transformer)
        pronouns = torch.stack([stated, stated.abs(), acted_on, acted_on.abs()], 2)
        x = self.read(text) + structure * self.place(torch.cat([places, pronouns], 2))
        read_gender = self.text_gender(x)[..., 0]
        gender = structure * torch.where(stated != 0, stated, torch.tanh(read_gender / 2))
        x = x + self.gendered(gender[..., None])

        own = text[..., : TEXT_WIDTH // 2]
        own = own / own.norm(dim=2, keepdim=True)
        compared = [
            gender[:, :, None] * gender[:, None],
            gender[:, :, None] * acted_on[:, None],
            acted_on[:, :, None] * gender[:, None],
            5 * (own @ own.transpose(1, 2) - 0.8),  # these cosines lie between about 0.6 and 1
        ]
        relations = torch.cat([structure * pairs, structure * pairs.transpose(1, 2), torch.stack(compared, 3)], 3)
        for layer in self.layers:
            x = layer(x, relations)
        late, late_gate = self.late(x)[:, :, None].chunk(2, 3)
        early, early_gate = self.early(x)[:, None].chunk(2, 3)
        links = self.link(late + early + late_gate * early_gate / 8 + self.related(relations))
        return links, self.new(x)[..., 0], read_gender


def id_loss(links: Tensor, new: Tensor, ids: Tensor) -> Tensor:
    """Equation 2: each id given the true ones before it, scored as `decoding.draw` scores them."""
    order = torch.arange(ids.shape[1])
    has_id = nn.functional.one_hot(ids, ids.shape[1]).float()
    before = (order[:, None] > order).float()[None, :, :, None] * has_id[:, None]  # set, blank, earlier, id
    sizes = before.sum(2)
    mean, total = (torch.einsum("sbj,sbjk->sbk", links[..., k], before) for k in range(2))
    latest = links[..., 2].gather(2, (before * order[:, None]).amax(2).long())
    scores = (mean / sizes.clamp(min=1) + total + latest).masked_fill(sizes == 0, IMPOSSIBLE)
    is_next = order == (sizes > 0).sum(2, keepdim=True)
    return nn.functional.cross_entropy(torch.where(is_next, new[..., None], scores).flatten(0, 1), ids.flatten())
