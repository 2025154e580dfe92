"""Teacher forcing: the log-probabilities of given derivations."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional

from semisup_parsing.nn.decoder import Decoder, Memory
from semisup_parsing.nn.encoder import Source, SourceBatch
from semisup_parsing.nn.forest import Derivation, Forest
from semisup_parsing.nn.recurrence import Recurrence


def score_derivations(
    decoder: Decoder, sources: Sequence[Source], beams: Sequence[Sequence[Derivation]]
) -> Tensor:
    """
    The log-probability of each derivation of each source, flattened in that order. Every source
    has at least one. Those of one source share their dropout masks as far as they share actions,
    so their probabilities sum to at most 1 in training too.
    """
    # With the deepest trees first, each level attends to a prefix of the sources.
    order = sorted(range(len(beams)), key=lambda index: -max(map(len, beams[index])))
    forest = Forest.of(decoder, [beams[index] for index in order])
    memory = decoder.encode(SourceBatch.of([sources[index] for index in order], decoder.device))
    step_scores = _score_steps(decoder, forest, memory, _attentional(decoder, forest, memory))

    ends = [0, *accumulate(map(len, beams))]
    given_order = [place for index in order for place in range(ends[index], ends[index + 1])]
    owners = torch.tensor(given_order, device=decoder.device)[forest.step_derivations]
    return step_scores.new_zeros(ends[-1]).index_add(0, owners, step_scores)


def _attentional(decoder: Decoder, forest: Forest, memory: Memory) -> Tensor:
    """Shape: (nodes, hidden_size)."""
    gates = decoder.action_gates(forest.last_actions)
    if decoder.parent_feeding:
        gates = gates + decoder.slot_gates(forest.slots)
    ones = gates.new_ones((len(gates), decoder.hidden_size))
    return Recurrence.apply(
        gates,
        memory.initial_cell,
        memory.initial_cell.tanh(),
        memory.keys,
        memory.values,
        decoder.recurrent.weight,
        decoder.to_attentional.weight,
        memory.padding,
        functional.dropout(ones, decoder.dropout, decoder.training),
        forest,
        decoder.product_dtype,
    )


def _score_steps(decoder: Decoder, forest: Forest, memory: Memory, attentional: Tensor) -> Tensor:
    """Shape: (steps,)."""
    choice_weight, token_weight = decoder.output_weights()
    # shape: (nodes, columns)
    choices = decoder.choice_log_probabilities(attentional @ choice_weight.t(), forest.slots)
    scores = choices[forest.step_nodes, forest.step_columns]

    # Only the nodes at a primitive field pay for the vocabulary.
    types = decoder.slot_primitive[forest.slots]
    rows = (types >= 0).nonzero().squeeze(1)
    row_of_node = (types >= 0).cumsum(0) - 1
    pointer_logits = forest.seating.collect(
        forest.seating.spread(attentional) @ memory.pointer_keys
    )
    # shape: (rows, tokens + 1 + length)
    probabilities = decoder.token_probabilities(
        attentional.index_select(0, rows) @ token_weight.t(),
        pointer_logits.index_select(0, rows),
        choices[rows, :2],
        types[rows],
        memory.copies[forest.sources[rows], types[rows]],
    )
    tokens = forest.step_actions - decoder.tables.first_token
    steps = (tokens >= 0).nonzero().squeeze(1)
    chosen = probabilities[row_of_node[forest.step_nodes[steps]], tokens[steps]]
    return scores.index_copy(0, steps, chosen.clamp(min=torch.finfo(chosen.dtype).tiny).log())
