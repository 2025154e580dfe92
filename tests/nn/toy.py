"""Small grammars and decoders, and slow, plain versions of what `nn` computes."""

import random

import torch

from semisup_parsing.grammar import Cardinality, GrammarTables, Primitive, parse_asdl
from semisup_parsing.grammar.tables import COPY, GENERATE, REDUCE
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder, SourceToken
from semisup_parsing.nn.products import Precision

PRIMITIVES = {
    "name": Primitive("a", str.isalpha),
    "digit": Primitive("1", str.isdigit),
    "text": Primitive("a", multi_token=True),
}
FINITE = """
    root = Stop | Pair(leaf left, leaf? right) | Named(name name, digit? size)
    leaf = colour | Digit(digit value)
    colour = Red | Green
"""
RECURSIVE = """
    expr = Leaf(name name) | Call(expr function, expr* arguments) | Sum(digit+ terms)
         | Quote(text text) | Maybe(expr? inner) | Nil
"""
TOKEN_TYPES = [0b101, 0b101, 0b110]  # two names and a digit
UNKNOWN = len(TOKEN_TYPES)


def make_decoder(asdl, seed=0, parent_feeding=True, dropout=0.0, precision="fp32", coverage=False):
    torch.manual_seed(seed)
    decoder = Decoder(
        Encoder(6, 8, 16, dropout=0.0),
        GrammarTables(parse_asdl(asdl, PRIMITIVES)),
        TOKEN_TYPES,
        embedding_size=8,
        hidden_size=16,
        field_size=4,
        parent_feeding=parent_feeding,
        dropout=dropout,
        precision=Precision(precision),
        coverage=coverage,
    )
    for parameter in decoder.parameters():
        torch.nn.init.normal_(parameter, std=0.4)  # large, so that every connection matters
    return decoder.eval()


def make_source(seed, length=None):
    """Has tokens that can be generated too, tokens that can only be copied, and repeats."""
    rng = random.Random(seed)
    source = []
    for position in range(length or rng.randint(1, 11)):
        if source and rng.random() < 0.2:
            copy, types = rng.choice(source)[2:4]
        elif rng.random() < 0.3:
            copy = rng.randrange(UNKNOWN)
            types = TOKEN_TYPES[copy]
        else:
            copy, types = UNKNOWN + 1 + position, rng.choice([0b100, 0b101, 0b110])
        source.append(SourceToken(rng.randrange(6), rng.randrange(4), copy, types))
    return source


def legal_tokens(type_name, source):
    bit = 1 << list(PRIMITIVES).index(type_name)
    generated = {token for token, types in enumerate(TOKEN_TYPES) if types & bit}
    return generated | {token.copy for token in source if token.types & bit}


def all_derivations(tables, source, max_steps, unknown=False):
    """Enumerates from the grammar's own description, and not from its tables."""
    grammar = tables.grammar

    def values(type_name, budget):
        if budget < 1:
            return
        if type_name in PRIMITIVES:
            for token in legal_tokens(type_name, source) | ({UNKNOWN} if unknown else set()):
                yield [tables.first_token + token]
        else:
            for constructor in grammar.composites[type_name]:
                for rest in fields(constructor.fields, budget - 1):
                    yield [tables.constructor_ids[constructor.name], *rest]

    def sequences(type_name, budget, may_end):
        if may_end and budget >= 1:
            yield [REDUCE]
        for first in values(type_name, budget - 1):
            for rest in sequences(type_name, budget - len(first), may_end=True):
                yield first + rest

    def fillings(field, budget):
        if field.repeats or field.type == "text":
            yield from sequences(field.type, budget, field.cardinality != Cardinality.ONE_OR_MORE)
        else:
            yield from values(field.type, budget)
            if field.may_be_empty and budget >= 1:
                yield [REDUCE]

    def fields(remaining, budget):
        if not remaining:
            yield []
            return
        for first in fillings(remaining[0], budget):
            for rest in fields(remaining[1:], budget - len(first)):
                yield first + rest

    return list(fields([grammar.root], max_steps))


def plain_score(decoder, source, derivation):
    """The equations of the paper, one step at a time, under autograd."""
    tables, encoder = decoder.tables, decoder.encoder
    words, shapes = torch.tensor([token[:2] for token in source]).t()
    embedded = encoder.words(words) + encoder.shapes(shapes)
    rightward = encoder.rightward(embedded)[0]
    leftward = encoder.leftward(embedded.flip(0))[0].flip(0)
    encoded, coverage = torch.cat([rightward, leftward], 1), decoder.coverage
    keys, values, pointer_keys = decoder.to_memory(encoded).chunk(3, 1)
    writers = [tables.first_token + token.copy for token in source]
    cell = decoder.initial_cell(torch.cat([rightward[-1], leftward[0]]))
    hidden, attentional = cell.tanh(), torch.zeros_like(cell)

    total, last, stack = 0.0, REDUCE, [(tables.root, hidden)]
    for step, action in enumerate(derivation):
        slot_number, parent = stack.pop()
        slot = tables.slots[slot_number]
        features = [decoder.actions.weight[min(last, tables.first_token + UNKNOWN)]]
        inputs = [hidden, attentional]
        if decoder.parent_feeding:
            field, field_type, owner = decoder.slot_features[slot_number]
            features += [decoder.fields(field), decoder.types(field_type), decoder.actions(owner)]
            inputs.append(parent)
        gates = decoder.input(torch.cat(features)) + decoder.recurrent(torch.cat(inputs))
        is_left = torch.tensor([writer not in derivation[:step] for writer in writers])
        if coverage:
            last_notes, left_notes = coverage.to_notes(encoded).chunk(2, 1)
            just = [place for place, writer in enumerate(writers) if writer == last]
            read = [last_notes[just].sum(0) / max(len(just), 1), left_notes[is_left].relu().sum(0)]
            gates = gates + coverage.to_gates(torch.cat([read[0], read[1].log1p()]))
        i, f, g, o = gates.chunk(4)
        cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
        hidden = o.sigmoid() * cell.tanh()
        attentional = ((keys @ hidden).softmax(0) @ values + decoder.to_attentional(hidden)).tanh()

        logits = decoder.readout(decoder.actions.weight) @ attentional + decoder.action_bias
        probability = dict(zip(slot.moves, logits[list(slot.moves)].softmax(0), strict=True))
        if action >= tables.first_token:
            token, bit = action - tables.first_token, 1 << list(PRIMITIVES).index(slot.field.type)
            generable = [t for t, types in enumerate(TOKEN_TYPES) if types & bit] + [UNKNOWN]
            generated = logits[tables.first_token :][generable].softmax(0)
            places = [place for place, each in enumerate(source) if each.types & bit]
            bias = is_left * (coverage.to_penalty(attentional) + 1 if coverage else 0)
            pointed = (pointer_keys @ attentional + bias)[places].softmax(0)
            copied = sum(
                p for p, at in zip(pointed, places, strict=True) if source[at].copy == token
            )
            probability[action] = probability[COPY] * (copied if places else token == UNKNOWN)
            if token in generable:
                probability[action] += probability[GENERATE] * generated[generable.index(token)]
        total = total + probability[action].log()

        child, resume = slot.moves[action if action < tables.first_token else GENERATE]
        stack += [frame for frame in [(resume, parent), (child, hidden)] if frame[0]]
        last = action
    assert not stack
    return total
