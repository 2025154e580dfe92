from semisup_parsing.grammar import GrammarTables, Tree


def random_tree(grammar, rng, tokens, depth):
    """`tokens` has values for each primitive type. Below `depth`, takes the shortest way out."""
    tables = GrammarTables(grammar)
    first_slot = {}
    for number, slot in enumerate(tables.slots):
        first_slot.setdefault(slot.owner, number)

    def size(constructor):
        return tables.steps_to_close[first_slot.get(tables.constructor_ids[constructor.name], 0)]

    def value(type_name, depth):
        choices = grammar.composites.get(type_name)
        if type_name in grammar.token_types and (not choices or depth <= 0 or rng.random() < 0.3):
            return rng.choice(tokens[grammar.token_types[type_name]])
        if depth <= 0:
            choices = [each for each in choices if size(each) <= min(map(size, choices))]
        chosen = rng.choice(choices)
        return Tree(chosen.name, tuple(fill(field, depth - 1) for field in chosen.fields))

    def fill(field, depth):
        fewest = 0 if field.may_be_empty else 1
        count = rng.randint(fewest, 2 if field.repeats else 1) if depth > 0 else fewest
        values = [value(field.type, depth) for _ in range(count)]
        return values if field.repeats else next(iter(values), None)

    while True:
        yield fill(grammar.root, depth)
