"""Small grammars and decoders, and slow, plain versions of what `nn` computes."""

import random

import torch

from semisup_parsing.grammar import Cardinality, GrammarTables, Primitive, parse_asdl
from semisup_parsing.grammar.tables import COPY, GENERATE, REDUCE
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.source import HINT, MENTION, PLAIN, Copy, Naming, Source, SourceToken, Span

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


def make_decoder(
    asdl, seed=0, parent_feeding=True, dropout=0.0, precision="fp32", coverage=False, spans=False
):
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
        roles=2 * spans,
    )
    for parameter in decoder.parameters():
        torch.nn.init.normal_(parameter, std=0.4)  # large, so that every connection matters
    for parameter in [*decoder.spans.parameters(), *decoder.presence.parameters()] if spans else ():
        parameter.data *= 0.25  # or the tagger would be sure beyond what a float holds
    return decoder.eval()


def make_source(seed, length=None, spans=False):
    """Has tokens that can be generated too, tokens that can only be copied, and repeats."""
    rng = random.Random(seed)
    length = length or rng.randint(1, 11)
    tokens, copies = [], []
    for position in range(length + spans * rng.randint(0, length)):
        if copies and rng.random() < 0.2:
            copies.append(rng.choice(copies))
        elif rng.random() < 0.3:
            copies.append(Copy(token := rng.randrange(UNKNOWN), TOKEN_TYPES[token]))
        else:
            copies.append(Copy(UNKNOWN + 1 + position, rng.choice([0b100, 0b101, 0b110])))
        tokens.append(SourceToken(rng.randrange(6), rng.randrange(4)))
    if not spans:
        return Source(tokens, copies)
    ends = (sorted(rng.choices(range(length), k=2)) for _ in copies)
    own = [Span(*each, rng.randrange(2), rng.choice([PLAIN, MENTION, HINT])) for each in ends]
    return Source(
        tokens[:length],
        copies,
        spans=own,
        kinds=[(1, 0, 0, 0, 0), (2, 7, 9, 0, 0)],
        namings=[Naming(length - 1, 3, 50)],
    )


def legal_tokens(type_name, source):
    bit = 1 << list(PRIMITIVES).index(type_name)
    generated = {token for token, types in enumerate(TOKEN_TYPES) if types & bit}
    return generated | {token for token, types in source.copies if types & bit}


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


def plain_mark(reader, source, kinds, place):
    mentions = [each for each in source.spans if each.nature == MENTION]
    starting = [each.kind for each in mentions if each.first == place]
    inside = [each.kind for each in mentions if each.first <= place <= each.last]
    return reader.to_marks(
        torch.cat([kinds[x].sum(0) / max(len(x), 1) ** 0.5 for x in (starting, inside)])
    )


def plain_segment(tags, span):
    stops = 1 - tags[span.last + 1, 2] if span.last + 1 < len(tags) else 1
    return tags[span.first, 1] * tags[span.first + 1 : span.last + 1, 2].prod() * stops


def plain_rank(span, written, tags):
    is_free = written.isdisjoint(range(span.first, span.last + 1))
    return is_free, span.nature != HINT, bool(tags[span.first, 0] < 0.5), -span.first, span.last


def plain_score(decoder, source, derivation):
    """The equations of the paper, one step at a time, under autograd."""
    tables, encoder = decoder.tables, decoder.encoder
    words, shapes = torch.tensor(source.tokens).t()
    embedded = encoder.words(words) + encoder.shapes(shapes)
    if reader := decoder.spans:
        kinds = 10 * reader.features(torch.tensor(source.kinds)).sum(1)
        embedded = embedded + torch.stack(
            [plain_mark(reader, source, kinds, n) for n in range(len(words))]
        )
    rightward = encoder.rightward(embedded)[0]
    leftward = encoder.leftward(embedded.flip(0))[0].flip(0)
    encoded, coverage = torch.cat([rightward, leftward], 1), decoder.coverage
    if reader:
        tags, encoded = reader.tagged(embedded[None], encoded[None])
        tags, encoded = tags[0, :, :3].exp(), encoded[0]
    keys, values, pointer_keys = decoder.to_memory(encoded).chunk(3, 1)
    writers, span_bias = [tables.first_token + token for token, _ in source.copies], 0
    if reader:
        last_keys, kind_keys = reader.to_last_keys(encoded), reader.to_kind_keys(kinds)
        pointer_keys = torch.stack(
            [pointer_keys[a] + last_keys[b] + kind_keys[k] for a, b, k, _ in source.spans]
        )
        span_bias = torch.stack([plain_segment(tags, each) for each in source.spans]).log()
    written, presence = set(), 0
    if reader:
        votes = decoder.presence.to_votes(embedded) @ decoder.actions.weight.t() / 8**0.5 - 1
        for place, action, percent in source.namings:
            votes[place, action] += (
                (decoder.presence.to_trust(embedded[place])[0] + 1) * percent / 100
            )
        presence = ((4 * votes).exp().sum(0).log() + decoder.presence.bias).sigmoid().log()
    cell = decoder.initial_cell(torch.cat([rightward[-1], leftward[0]]))
    hidden, attentional = cell.tanh(), torch.zeros_like(cell)

    total, last, stack = 0.0, REDUCE, [(tables.root, hidden)]
    for action in derivation:
        slot_number, parent = stack.pop()
        slot = tables.slots[slot_number]
        features = [decoder.actions.weight[min(last, tables.first_token + UNKNOWN)]]
        inputs = [hidden, attentional]
        if decoder.parent_feeding:
            field, field_type, owner = decoder.slot_features[slot_number]
            features += [decoder.fields(field), decoder.types(field_type), decoder.actions(owner)]
            inputs.append(parent)
        gates = decoder.input(torch.cat(features)) + decoder.recurrent(torch.cat(inputs))
        just, uses_up = [place for place, writer in enumerate(writers) if writer == last], True
        if reader and just:
            span = max(
                (source.spans[n] for n in just), key=lambda each: plain_rank(each, written, tags)
            )
            just, uses_up = list(range(span.first, span.last + 1)), span.nature != HINT
        written.update(just if uses_up else ())
        is_free = is_left = torch.tensor([place not in written for place in range(len(words))])
        if reader:
            is_free = torch.stack([is_left[a : b + 1].all() for a, b, _, _ in source.spans])
        if coverage:
            last_notes, left_notes, *next_notes = coverage.to_notes(encoded).split(64, 1)
            read = [last_notes[just].sum(0) / max(len(just), 1), left_notes[is_left].relu().sum(0)]
            for notes in next_notes:
                waiting = (1 - tags[:, 0]) * is_left
                read.append(
                    sum(
                        notes[n] * w * (1 - 0.999 * waiting[:n]).prod()
                        for n, w in enumerate(waiting)
                    )
                )
            gates = gates + coverage.to_gates(torch.cat([read[0], read[1].log1p(), *read[2:]]))
        i, f, g, o = gates.chunk(4)
        cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
        hidden = o.sigmoid() * cell.tanh()
        attentional = ((keys @ hidden).softmax(0) @ values + decoder.to_attentional(hidden)).tanh()

        logits = decoder.readout(decoder.actions.weight) @ attentional + decoder.action_bias
        logits = logits + presence
        probability = dict(zip(slot.moves, logits[list(slot.moves)].softmax(0), strict=True))
        if action >= tables.first_token:
            token, bit = action - tables.first_token, 1 << list(PRIMITIVES).index(slot.field.type)
            generable = [t for t, types in enumerate(TOKEN_TYPES) if types & bit] + [UNKNOWN]
            generated = logits[tables.first_token :][generable].softmax(0)
            places = [place for place, each in enumerate(source.copies) if each.types & bit]
            penalty = coverage.to_penalty(attentional) + coverage.usual_penalty if coverage else 0
            bias = is_free * penalty + span_bias
            pointed = (pointer_keys @ attentional + bias)[places].softmax(0)
            copied = sum(
                p for p, at in zip(pointed, places, strict=True) if source.copies[at].token == token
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
