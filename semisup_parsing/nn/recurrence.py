"""
Runs the decoder's cell over a forest, level by level, and back-propagates through it.

The backward pass is written out because autograd would do, at every level, work that is needed
once: here the gradients of the weights and of the attended memory are one product each.
"""

from typing import Any

import torch
from torch import Tensor

from semisup_parsing.nn.cell import Attended, Cell
from semisup_parsing.nn.forest import Forest
from semisup_parsing.nn.products import PackedLinear, weight_gradient
from semisup_parsing.nn.states import States, table_rows


class Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        input_gates: Tensor,  # shape: (nodes, 4 * hidden_size)
        initial_cell: Tensor,  # shape: (sources, hidden_size)
        initial_hidden: Tensor,  # shape: (sources, hidden_size)
        keys: Tensor,
        values: Tensor,
        recurrent_weight: Tensor,
        hidden_weight: Tensor,
        padding: Tensor,
        dropout_mask: Tensor,  # shape: (nodes, hidden_size)
        forest: Forest,
        dtype: torch.dtype,
    ) -> Tensor:
        """Returns each node's attentional vector, after dropout: (nodes, hidden_size)."""
        layers = PackedLinear(recurrent_weight, dtype), PackedLinear(hidden_weight, dtype)
        step = Cell(*layers)
        gates = input_gates.to(torch.float32, copy=True)
        states = States(initial_hidden, len(gates), dtype)
        cells = torch.cat([initial_cell, torch.empty_like(dropout_mask)])
        node_cells = cells[len(initial_cell) :]
        previous = forest.previous_states
        parent_feeding = recurrent_weight.shape[1] == 3 * states.size
        reads = table_rows(previous, forest.parent_states if parent_feeding else None)

        results, attended = [], Attended(keys, values, padding)
        for start, stop, grid in forest.levels:
            if grid.sources != attended.keys.shape[0]:
                attended = Attended(*(each[: grid.sources] for each in attended))
            cell = cells.index_select(0, previous[start:stop])
            result = step(gates[start:stop], states.read(reads[start:stop]), cell, attended, grid)
            node_cells[start:stop] = result.cell
            states.append(result.hidden, result.attentional * dropout_mask[start:stop])
            results.append(result)

        attentional = torch.cat([result.attentional for result in results])
        context.save_for_backward(keys, values, dropout_mask)
        context.computed = (forest, layers, results, gates, cells, states, reads, attentional)
        return attentional * dropout_mask

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        """`d_x` is the gradient of the loss with respect to x."""
        keys, values, dropout_mask = context.saved_tensors
        forest, layers, results, gates, cells, states, reads, attentional = context.computed
        sources, size, dtype = len(keys), states.size, layers[0].dtype
        through_recurrent, through_hidden = (PackedLinear(x.weight.t(), dtype) for x in layers)

        # The local derivatives of all the nodes. The loop turns the first two into gradients.
        d_gates, forget_gate, hidden_to_cell = _cell_derivatives(
            gates,
            cells.index_select(0, forest.previous_states),
            torch.cat([result.squashed_cell for result in results]),
        )
        d_context = torch.addcmul(dropout_mask, dropout_mask * attentional, attentional, value=-1)

        d_cells = torch.zeros_like(cells)
        d_vectors = cells.new_zeros((len(cells), 2, size))
        d_table, d_node_cells = d_vectors.view(-1, size), d_cells[sources:]
        d_node_hidden, d_node_attentional = d_vectors[sources:].unbind(1)
        d_node_attentional.copy_(d_output)
        d_inner_gates, d_output_gate = d_gates[:, :3], d_gates[:, 3]
        d_gates = d_gates.flatten(1)
        keys, values = keys.transpose(1, 2), values.transpose(1, 2)

        attention, d_logits = [], []
        for (start, stop, grid), result in zip(forest.levels[::-1], results[::-1], strict=True):
            d_level = d_context[start:stop].mul_(d_node_attentional[start:stop])
            # shape of both: (sources, width, length)
            weighted = torch.bmm(grid.spread(d_level), values[: grid.sources])
            weighted.mul_(result.attention)
            d_logit = weighted.addcmul_(result.attention, weighted.sum(2, keepdim=True), value=-1)
            d_hidden = grid.collect(torch.bmm(d_logit, keys[: grid.sources]))
            d_hidden.add_(through_hidden(d_level)).add_(d_node_hidden[start:stop])
            attention.append(grid.collect(result.attention))
            d_logits.append(grid.collect(d_logit))

            d_cell = torch.addcmul(d_node_cells[start:stop], d_hidden, hidden_to_cell[start:stop])
            d_inner_gates[start:stop].mul_(d_cell.unsqueeze(1))
            d_output_gate[start:stop].mul_(d_hidden)
            previous = forest.previous_states[start:stop]
            d_cells.index_add_(0, previous, d_cell.mul_(forget_gate[start:stop]))
            d_states = through_recurrent(d_gates[start:stop]).float()
            d_table.index_add_(0, reads[start:stop].flatten(), d_states.view(-1, size))

        spread, d_gates = forest.grid.spread, d_gates.to(dtype)
        hidden = torch.cat([result.hidden for result in results])
        return (
            d_gates,
            d_cells[:sources],
            d_vectors[:sources, 0],
            (spread(torch.cat(d_logits[::-1])).transpose(1, 2) @ spread(hidden)).transpose(1, 2),
            spread(torch.cat(attention[::-1])).transpose(1, 2) @ spread(d_context),
            weight_gradient(d_gates, states.read(reads), dtype),
            weight_gradient(d_context, hidden, dtype),
            *[None] * 4,
        )


def _cell_derivatives(
    gates: Tensor, previous_cell: Tensor, squashed_cell: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """
    Returns the derivatives of the new cell (for the output gate, of the hidden state) by the four
    gates' logits, (nodes, 4, hidden_size); of the new cell by the old; and of the hidden state by
    the new cell.
    """
    input_gate, forget_gate, candidate, output_gate = gates.chunk(4, dim=1)
    by_logit = torch.addcmul(gates, gates, gates, value=-1).view(len(gates), 4, -1)
    by_logit[:, 0].mul_(candidate)
    by_logit[:, 1].mul_(previous_cell)
    torch.addcmul(input_gate, input_gate * candidate, candidate, value=-1, out=by_logit[:, 2])
    by_logit[:, 3].mul_(squashed_cell)
    by_cell = torch.addcmul(output_gate, output_gate * squashed_cell, squashed_cell, value=-1)
    return by_logit, forget_gate, by_cell
