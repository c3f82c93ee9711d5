"""The fill-in network (Park, Darrell and Rohrbach 2020, section 3.1)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from vidid.fillin.evidence import CLUES
from vidid.fillin.text_features import PAIR_FEATURES, PLACE_FEATURES

TEXT_WIDTH, WIDTH, HEADS, LAYERS = 1536, 64, 4, 2
IMPOSSIBLE = -1e4
INPUTS = ("text", "places", "pairs", "stated", "clues", "face_gender", "alike", "filmed")
OUTPUTS = ("links", "new", "who", "gender")


@dataclass(frozen=True)
class Recipe:
    """The parts that the ablation table adds one at a time."""

    transformer: bool = True
    """With it, the gender-aware text vector and the features of where a blank stands."""
    augmentation: bool = True
    faces: bool = True
    context: bool = True
    gender_loss: bool = True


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
    """Tensors are (sets, blanks, ...). The sets of a batch have equally many blanks; people are padded."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        relations = 2 * PAIR_FEATURES + 5
        self.read = nn.Sequential(
            nn.LayerNorm(TEXT_WIDTH, elementwise_affine=False), nn.Dropout(0.3), nn.Linear(TEXT_WIDTH, WIDTH)
        )
        self.place = nn.Linear(PLACE_FEATURES + 2, WIDTH)
        self.text_gender = _mlp(WIDTH, 1)
        self.clue, self.query = nn.Linear(len(CLUES) + 2, WIDTH // 2), nn.Linear(WIDTH, WIDTH // 2)
        self.weigh = nn.Linear(WIDTH // 2, 1)
        self.face_gender = nn.Linear(1, 1)
        self.seen = nn.Linear(len(CLUES) + 3, WIDTH)
        self.layers = nn.ModuleList(Layer(relations) for _ in range(LAYERS if recipe.transformer else 0))
        self.late, self.early = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.related = nn.Linear(relations, WIDTH)
        self.link, self.new = nn.Sequential(nn.GELU(), _mlp(WIDTH, 3, WIDTH // 2)), _mlp(WIDTH, 1)
        self.who = _mlp(len(CLUES) + 8, 1, WIDTH // 2)

    def forward(
        self,
        text: Tensor,
        places: Tensor,
        pairs: Tensor,
        stated: Tensor,
        clues: Tensor,
        face_gender: Tensor,
        alike: Tensor,
        filmed: Tensor,
    ) -> tuple[Tensor, ...]:
        """OUTPUTS, then for training: the gender read from the text, that from the attended face, and the attention."""
        structure = float(self.recipe.transformer)
        if not self.recipe.context:
            clues = clues * (torch.arange(len(CLUES)) != CLUES.index("context"))
        x = self.read(text) + structure * self.place(torch.cat([places, stated[..., None], stated.abs()[..., None]], 2))
        read_gender = self.text_gender(x)[..., 0]
        gender = structure * torch.where(stated != 0, stated, torch.tanh(read_gender / 2))

        # Equation 1, over clues in place of face and video vectors. Person 0 is "none of these".
        agreement = (gender[:, :, None] * face_gender[:, None, :])[..., None]
        real = (alike.sum(2) > 0)[:, None, :]
        nobody = (torch.arange(alike.shape[1]) == 0).expand_as(agreement[..., 0])
        described = torch.cat([clues, agreement, nobody[..., None].float()], 3)
        energy = self.weigh(torch.tanh(self.clue(described) + self.query(x)[:, :, None]))[..., 0]
        attention = (2 * energy).masked_fill(~(nobody | (clues[..., 0] > 0)), IMPOSSIBLE).softmax(2)
        seen_gender = attention @ face_gender[..., None]
        attended = (attention[..., None] * clues).sum(2)
        x = x + self.seen(torch.cat([attended, seen_gender, filmed[..., None], gender[..., None]], 2))

        spread, faced = attention @ alike, 1 - attention[..., :1]
        compared = [spread @ attention.transpose(1, 2), faced @ faced.transpose(1, 2)]
        compared += [each @ each.transpose(1, 2) for each in (gender[..., None], gender[..., None] + seen_gender)]
        own = text[..., : TEXT_WIDTH // 2]
        own = own / own.norm(dim=2, keepdim=True)
        compared.append(5 * (own @ own.transpose(1, 2) - 0.8))  # these cosines lie between about 0.6 and 1
        relations = torch.cat([structure * pairs, structure * pairs.transpose(1, 2), torch.stack(compared, 3)], 3)
        for layer in self.layers:
            x = layer(x, relations)
        late, late_gate = self.late(x)[:, :, None].chunk(2, 3)
        early, early_gate = self.early(x)[:, None].chunk(2, 3)
        links = self.link(late + early + late_gate * early_gate / 8 + self.related(relations))
        new = self.new(x)[..., 0]

        who = self._who(links, new, attention, alike, pairs, described).masked_fill(~(nobody | real), IMPOSSIBLE)
        seen_logit = self.face_gender(seen_gender)[..., 0]
        belief = read_gender + (seen_logit * faced[..., 0] if self.recipe.gender_loss else 0)
        return links, new, who.log_softmax(2), belief, read_gender, seen_logit, attention

    def _who(
        self, links: Tensor, new: Tensor, attention: Tensor, alike: Tensor, pairs: Tensor, described: Tensor
    ) -> Tensor:
        """Which of the set's people a blank is, in view or not. The paper has no need of this: its ids are local."""
        order = torch.arange(new.shape[1])
        affinity = torch.sigmoid(links.sum(3) - new[..., None]).detach() * (order[:, None] > order)
        affinity, same_line = affinity + affinity.transpose(1, 2), pairs[..., 0] + pairs[..., 0].transpose(1, 2)
        from_links = affinity @ attention
        hints = [
            attention,
            (attention + 1e-3).log() / 4,
            attention @ alike,
            from_links,
            from_links / (affinity.sum(2, keepdim=True) + 0.5),
            (same_line * (1 - affinity)) @ attention,
        ]
        return 3 * self.who(torch.cat([described, torch.stack(hints, 3)], 3))[..., 0]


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
