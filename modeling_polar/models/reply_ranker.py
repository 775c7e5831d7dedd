"""The ranking network of `ReplyLinker`, in two passes or three.

The first pass scores each candidate parent by itself. The second also sees the first pass's guesses for
the earlier messages, that is, the threads so far, and how the candidates compare. The third adds the
addressee and the act.

Shapes: B logs, N messages to link, C = window + 1 candidates, D the network's width. Tensors over
messages cover `window` earlier messages too, in front, and are (B, window + N, ...).
"""

import torch
from torch import Tensor, nn

from .configuration_replies import ReplyLinkerConfig
from .reply_cues import ACTS
from .reply_features import MESSAGE_DETAILS, MESSAGE_FEATURES, PAIR_DETAILS, PAIR_FEATURES

HIDDEN = -1e4
_THREAD_FEATURES = 16


def candidates_of(values: Tensor, count: int) -> Tensor:
    """(B, window + N, ...) values to (B, N, C, ...): each message's own, then ever earlier ones."""
    place = torch.arange(count - 1, values.shape[1], device=values.device)[:, None]
    place = place - torch.arange(count, device=values.device)
    return values.index_select(1, place.flatten()).unflatten(1, place.shape)


class FirstPass(nn.Module):
    def __init__(self, config: ReplyLinkerConfig) -> None:
        super().__init__()
        size, text = config.ranker_size, config.text_size
        self.dropout = nn.Dropout(config.dropout)
        self.text = nn.Linear(config.hidden_size, 4 * text)
        self.as_child = nn.Linear(text + MESSAGE_FEATURES, size)
        self.as_parent = nn.Linear(text + MESSAGE_FEATURES, size, bias=False)
        self.pair = nn.Linear(PAIR_FEATURES + text + 4, size, bias=False)
        self.hidden = nn.Sequential(nn.GELU(), nn.Linear(size, size), nn.GELU())
        self.score = nn.Linear(size, 1)

    def forward(
        self, embeddings: Tensor, own: Tensor, pairs: Tensor, speakers: Tensor, details: Tensor | float = 0
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Returns (B, N, C) scores, (B, N, C, D) states and the (B, N, C) cosine between the texts."""
        own, pairs = own[..., :MESSAGE_FEATURES], pairs[..., :PAIR_FEATURES]
        count = pairs.shape[2]
        new = slice(count - 1, None)
        child, parent, query, key = (
            self.text(self.dropout(embeddings) * embeddings.shape[-1] ** 0.5).tanh().chunk(4, -1)
        )
        place = candidates_of(torch.arange(embeddings.shape[1], device=own.device)[None], count)
        cosine = (embeddings[:, new] @ embeddings.transpose(1, 2)).gather(2, place.expand_as(speakers))
        cosine = cosine * (speakers > 0) * (place != place[:, :, :1])
        same = (speakers[..., None] == speakers[..., None, :]).to(cosine.dtype)
        best = cosine.amax(-1, keepdim=True).expand_as(cosine)
        by_speaker = (same * cosine[..., None, :]).amax(-1)
        typical = (same @ cosine[..., None])[..., 0] / same.sum(-1)
        similarity = 3 * torch.stack([cosine, best, by_speaker, typical], -1)
        product = query[:, new, None] * candidates_of(key, count)
        states = self.hidden(
            self.pair(torch.cat([pairs, similarity, product], -1))
            + self.as_child(torch.cat([child, own], -1)[:, new])[:, :, None]
            + candidates_of(self.as_parent(torch.cat([parent, own], -1)), count)
            + details
        )
        return self.score(states)[..., 0].float().masked_fill(speakers == 0, HIDDEN), states, cosine


class Ancestors(nn.Module):
    """From the (..., C, C) odds that one candidate replies to another, those of any line of replies."""

    def forward(self, parent: Tensor) -> Tensor:
        identity = torch.eye(parent.shape[-1], device=parent.device)
        return torch.linalg.solve_triangular(identity - parent, identity, upper=True, unitriangular=True)


@torch.no_grad()
def thread_features(
    links: Tensor, speakers: Tensor, cosine: Tensor, ancestors: nn.Module
) -> tuple[Tensor, Tensor]:
    """What the first pass's (B, window + N, C) link probabilities say about each candidate's thread.

    Returns (B, N, C, features), and the (B, N, C, C) probability that two candidates share a thread.
    """
    count = speakers.shape[2]
    back = torch.arange(count, device=links.device)
    rows = candidates_of(links, count)
    guess = rows[:, :, 0]
    step = back - back[:, None]
    # parent[d, e]: candidate d replies to candidate e. The message's own link is what is being asked.
    parent = rows.gather(3, step.clamp(min=0).expand_as(rows)) * ((step > 0) & (back[:, None] > 0))
    real = (speakers > 0) & (back > 0)
    root = ancestors(parent) * ((1 - parent.sum(-1)) * real)[:, :, None]
    together = root @ root.transpose(2, 3)

    same = (speakers[..., None] == speakers[..., None, :]).float()
    mine = same[:, :, 0] * real
    my_last = mine * (mine.cumsum(-1) == 1)
    since = (step < 0) & (back > 0)

    def through(matrix: Tensor, weights: Tensor) -> Tensor:
        return (matrix @ weights[..., None])[..., 0]

    answers = parent.transpose(2, 3)
    size = together.sum(-1)
    features = [
        guess,
        guess.clamp(min=1e-4).log() / 5,
        through(together, guess),
        through(same, guess * real),
        rows[..., 0] * real,
        through(parent, mine),
        through(parent, my_last),
        through(answers, mine),
        answers.sum(-1),
        (parent * same).sum(-1),
        through(together, my_last),
        through(together, mine).log1p(),
        (together * since).sum(-1).log1p(),
        size.log1p() / 2,
        3 * through(together, cosine.float()) / size.clamp(min=1),
        through(same, through(parent, mine) + through(answers, mine)).log1p(),
    ]
    return torch.stack(features, -1), together


class SecondPass(nn.Module):
    def __init__(self, config: ReplyLinkerConfig) -> None:
        super().__init__()
        size = config.ranker_size
        self.ancestors = Ancestors()
        self.threads = nn.Linear(_THREAD_FEATURES, size)
        self.own = nn.Linear(size, size, bias=False)
        self.summary = nn.Linear(size, size // 4)
        self.peers = nn.Linear(size // 2, size, bias=False)
        self.rivals = nn.Linear(2 * size, size, bias=False)
        self.score = nn.Sequential(nn.GELU(), nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))

    def forward(
        self, states: Tensor, scores: Tensor, links: Tensor, speakers: Tensor, cosine: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The (B, N, C) scores, and (B, N, C, D) states."""
        with torch.autocast(states.device.type, enabled=False):
            features, together = thread_features(links.float(), speakers, cosine, self.ancestors)
        guess = scores.detach().softmax(-1)
        summary = self.summary(states)
        same = (speakers[..., None] == speakers[..., None, :]).float()
        peers = []
        for group in (together, same):
            weights = group * (guess + 0.02)[:, :, None]
            peers.append((weights / (weights.sum(-1, keepdim=True) + 0.02)).to(summary.dtype) @ summary)
        rivals = torch.cat([guess[:, :, None].to(states.dtype) @ states, states[:, :, :1]], -1)
        hidden = (
            self.own(states)
            + self.threads(features.to(states.dtype))
            + self.peers(torch.cat(peers, -1))
            + self.rivals(rivals)
        )
        return (scores + self.score(hidden)[..., 0].float()).masked_fill(speakers == 0, HIDDEN), hidden


class Reading(nn.Module):
    """A closer reading of each message and pair, which comes with the third pass and feeds the first too."""

    def __init__(self, config: ReplyLinkerConfig) -> None:
        super().__init__()
        size, features = config.ranker_size, MESSAGE_FEATURES + MESSAGE_DETAILS
        self.dropout = nn.Dropout(config.dropout)
        self.message = nn.Sequential(nn.Linear(config.hidden_size + features, 2 * size), nn.GELU())
        self.as_child = nn.Linear(2 * size, size, bias=False)
        self.as_parent = nn.Linear(2 * size, size, bias=False)
        self.match = nn.Linear(2 * size, 2 * config.text_size)
        self.pair = nn.Linear(PAIR_DETAILS + config.text_size, size, bias=False)

    def forward(self, embeddings: Tensor, own: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Returns (B, window + N, 2D) states of the messages, and (B, N, C, D) states of the pairs."""
        count = pairs.shape[2]
        new = slice(count - 1, None)
        messages = self.message(torch.cat([self.dropout(embeddings) * embeddings.shape[-1] ** 0.5, own], -1))
        query, key = self.match(messages).tanh().chunk(2, -1)
        product = query[:, new, None] * candidates_of(key, count)
        return messages, (
            self.pair(torch.cat([pairs[..., PAIR_FEATURES:], product], -1))
            + self.as_child(messages[:, new])[:, :, None]
            + candidates_of(self.as_parent(messages), count)
        )


class ThirdPass(nn.Module):
    """Corrects the links, and says whom the message is for and what it does."""

    def __init__(self, config: ReplyLinkerConfig) -> None:
        super().__init__()
        size = config.ranker_size
        self.own = nn.Linear(size, size)
        self.as_child = nn.Linear(3 * size, size, bias=False)
        self.as_parent = nn.Linear(2 * size, size, bias=False)
        self.heads = nn.Linear(size, 3 + len(ACTS))
        self.act = nn.Linear(2 * size, len(ACTS), bias=False)

    def forward(
        self, states: Tensor, scores: Tensor, messages: Tensor, speakers: Tensor, bot_listens: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Returns (B, N, C) link scores, (B, N, C + 1) addressee scores and (B, N, C, acts) act scores.

        The addressee is the room (candidate 0), another's message's speaker, whoever one's own message
        was for, or the bot (the last place). The acts are those of the message if it answers that candidate.
        """
        count, states = scores.shape[2], nn.functional.gelu(states)
        own = messages[:, count - 1 :]
        expected = (scores.detach().softmax(-1)[:, :, None].to(states.dtype) @ states)[:, :, 0]
        hidden = (
            self.own(states)
            + self.as_child(torch.cat([own, expected], -1))[:, :, None]
            + candidates_of(self.as_parent(messages), count)
        )
        heads = self.heads(nn.functional.gelu(hidden)).float()
        links, addressees = (
            (scores + heads[..., index]).masked_fill(speakers == 0, HIDDEN) for index in (0, 1)
        )
        bot = addressees.detach().logsumexp(-1, keepdim=True) + heads[:, :, :1, 2]
        bot = bot.masked_fill(~bot_listens[..., None], HIDDEN)
        return links, torch.cat([addressees, bot], -1), heads[..., 3:] + self.act(own).float()[:, :, None]
