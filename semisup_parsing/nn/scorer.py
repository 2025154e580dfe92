"""Teacher forcing: the log-probabilities of given derivations."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor

from semisup_parsing.grammar.tables import GATES
from semisup_parsing.memory import reuse_freed_tensors
from semisup_parsing.nn.cell import Attended
from semisup_parsing.nn.coverage import Coverage, Covered
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.dropout import dropout_mask
from semisup_parsing.nn.forest import Derivation, Forest
from semisup_parsing.nn.grouping import in_given_order, length_groups
from semisup_parsing.nn.memory import Memory
from semisup_parsing.nn.presence import presence_loss
from semisup_parsing.nn.products import linear
from semisup_parsing.nn.recurrence import Recurrence
from semisup_parsing.nn.source import Source, SourceBatch

_TINY = torch.finfo(torch.float32).tiny
_PASS_OVERHEAD = 1_200
"""One more pass costs about as much as this many tokens of padding."""


def score_derivations(
    decoder: Decoder,
    sources: Sequence[Source],
    beams: Sequence[Sequence[Derivation]],
    smoothing: float = 0.0,
    tagging: float = 0.0,
) -> Tensor:
    """
    The log-probability of each derivation of each source, flattened in that order. Every source
    has at least one. Those of one source share their dropout masks as far as they share actions,
    so their probabilities sum to at most 1 in training too. With label `smoothing`, that share of
    each step's score is the mean over its legal actions. With `tagging`, each score loses that
    many times the losses on its source's tags and on which symbols it has.
    """
    reuse_freed_tensors()
    ends = [0, *accumulate(map(len, beams))]
    scores, places = [], list[int]()
    for group in length_groups([len(each.tokens) for each in sources], _PASS_OVERHEAD):
        # With the deepest trees first, each level attends to a prefix of the sources.
        group.sort(key=lambda index: -max(map(len, beams[index])))
        own_sources, own_beams = [sources[i] for i in group], [beams[i] for i in group]
        scores.append(_score_group(decoder, own_sources, own_beams, smoothing, tagging))
        places += (place for index in group for place in range(ends[index], ends[index + 1]))
    return in_given_order(scores, places)


def _score_group(
    decoder: Decoder,
    sources: Sequence[Source],
    beams: Sequence[Sequence[Derivation]],
    smoothing: float,
    tagging: float,
) -> Tensor:
    forest, batch = Forest.of(decoder, beams), SourceBatch.of(sources, decoder.device)
    memory, grid = decoder.encode(batch), forest.grid
    gates = decoder.input_gates(forest.last_actions, forest.slots)
    if coverage := decoder.coverage:
        covered = _covered(coverage, forest, memory)
        read = coverage.read(covered, memory, grid)
        gates = gates + linear(read, coverage.to_gates.weight, decoder.product_dtype)
    attentional = _attentional(decoder, forest, gates, memory.attended(), memory.initial_cell)
    # shape: (nodes, copies)
    pointer_logits = grid.collect(memory.pointer_logits(grid.spread(attentional)))
    if coverage:
        pointer_logits = pointer_logits + coverage.pointer_bias(attentional, covered.is_free)
    steps = _score_steps(decoder, forest, attentional, pointer_logits, memory, smoothing)
    scores = steps.new_zeros(sum(map(len, beams))).index_add(0, forest.step_derivations, steps)
    if tagging and memory.spans:
        owners = [source for source, beam in enumerate(beams) for _ in beam]
        losses = memory.spans.tagging_loss(batch)[owners]
        scores = scores - tagging * (
            losses
            + presence_loss(memory.presence[owners], forest.step_derivations, forest.step_actions)
        )
    return scores


def _covered(coverage: Coverage, forest: Forest, memory: Memory) -> Covered:
    """A row for each node."""
    levels, first_state = [coverage.start(memory)], 0
    for start, stop, _ in forest.levels:
        before = levels[-1].select(forest.previous_states[start:stop] - first_state)
        actions, sources = forest.last_actions[start:stop], forest.sources[start:stop]
        levels.append(coverage.after(before, actions, memory, sources))
        first_state = len(memory.actions) + start
    return Covered._make(map(torch.cat, zip(*levels[1:], strict=True)))


def _attentional(
    decoder: Decoder, forest: Forest, gates: Tensor, attended: Attended, initial_cell: Tensor
) -> Tensor:
    """Shape: (nodes, hidden_size)."""
    shape, rate = (len(gates), decoder.hidden_size), decoder.dropout * decoder.training
    return Recurrence.apply(
        gates,
        initial_cell,
        initial_cell.tanh(),
        attended.keys,
        attended.values,
        decoder.recurrent.weight,
        decoder.to_attentional.weight,
        attended.padding,
        dropout_mask(shape, rate, gates.device) if rate else initial_cell.new_ones(shape),
        forest,
        decoder.product_dtype,
    )


def _score_steps(
    decoder: Decoder,
    forest: Forest,
    attentional: Tensor,
    pointer_logits: Tensor,
    memory: Memory,
    smoothing: float,
) -> Tensor:
    """Shape: (steps,)."""
    # Rounded logits do training no harm, but reported scores equal those of the search.
    dtype = decoder.product_dtype if decoder.training else torch.float32
    output = decoder.output_layer(dtype)
    # shape: (nodes, columns)
    choices = output.choice_log_probabilities(
        memory.biased(linear(attentional, output.choice_weight, dtype), forest.sources, 0),
        forest.slots,
        decoder.legal.choices[forest.slots],
    )
    scores = choices[forest.step_nodes, forest.step_columns]

    # Only the nodes at a primitive field pay for the vocabulary.
    types = decoder.legal.slot_types[forest.slots]
    at_primitive = types >= 0
    rows, row_of_node = at_primitive.nonzero().squeeze(1), at_primitive.cumsum(0) - 1
    logits = linear(attentional.index_select(0, rows), output.token_weight, dtype)
    # shape: (rows, tokens + 1 + copies)
    probabilities = output.token_probabilities(
        memory.biased(logits, forest.sources[rows], decoder.tables.first_token),
        pointer_logits.index_select(0, rows),
        choices[rows, :GATES],
        types[rows],
        memory.copies[forest.sources[rows], types[rows]],
    )
    tokens = forest.step_actions - decoder.tables.first_token
    steps = (tokens >= 0).nonzero().squeeze(1)
    chosen = probabilities[row_of_node[forest.step_nodes[steps]], tokens[steps]]
    scores = scores.index_copy(0, steps, chosen.clamp(min=_TINY).log())
    if not smoothing:
        return scores

    # shape: (nodes, columns + tokens)
    generated = probabilities[:, : decoder.unknown_token]
    token_sum = (generated.clamp(min=_TINY).log() * (generated > 0)).sum(1)
    legal = choices[:, GATES:].isfinite()
    sums = choices[:, GATES:].masked_fill(~legal, 0).sum(1).index_add(0, rows, token_sum)
    counts = legal.sum(1).index_add(0, rows, (generated > 0).sum(1))
    return scores.lerp((sums / counts.clamp(min=1))[forest.step_nodes], smoothing)
