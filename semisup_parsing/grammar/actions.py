"""The transition system: a tree is built top-down and left to right by three kinds of action."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from semisup_parsing.errors import ProgramError
from semisup_parsing.grammar.grammar import Field, Grammar
from semisup_parsing.grammar.tree import Child, Tree


@dataclass(frozen=True, slots=True)
class ApplyConstr:
    """Puts a node in the frontier field. Its own fields are filled next."""

    constructor: str


@dataclass(frozen=True, slots=True)
class GenToken:
    """Puts a token in the frontier field, which is primitive."""

    token: str


@dataclass(frozen=True, slots=True)
class Reduce:
    """Ends a sequence or a multi-token value, or leaves an optional field empty."""


Action = ApplyConstr | GenToken | Reduce


def tree_to_actions(
    grammar: Grammar, tree: Tree, split: Callable[[str], Sequence[str]] = lambda value: [value]
) -> list[Action]:
    """The actions that build `tree`. `split` cuts a multi-token value into its tokens."""
    actions: list[Action] = []

    def add_field(field: Field, child: Child) -> None:
        if field.type in grammar.multi_token_types:
            values, needs_reduce = split(child) if child else [], True
        elif field.repeats:
            values, needs_reduce = child, True
        else:
            values, needs_reduce = ([], True) if child is None else ([child], False)
        if not (values or field.may_be_empty or field.type in grammar.multi_token_types):
            raise ProgramError(f"the field '{field.name}' needs a value")
        for value in values:
            add_value(field, value)
        if needs_reduce:
            actions.append(Reduce())

    def add_value(field: Field, value: Child) -> None:
        if isinstance(value, str) and field.type in grammar.token_types:
            if not grammar.primitives[grammar.token_types[field.type]].accepts(value):
                raise ProgramError(f"{value!r} is not a valid {field.type}")
            actions.append(GenToken(value))
            return
        name = value.constructor if isinstance(value, Tree) else value
        if not (isinstance(value, Tree) and name in grammar.constructor_names[field.type]):
            raise ProgramError(f"{name!r} is not a valid {field.type}")
        actions.append(ApplyConstr(name))
        for own_field, child in zip(grammar.constructors[name].fields, value.children, strict=True):
            add_field(own_field, child)

    add_field(grammar.root, tree)
    return actions


Join = Callable[[list[str]], str]


def actions_to_tree(grammar: Grammar, actions: Iterable[Action], join: Join = "".join) -> Tree:
    """The tree of a complete and legal derivation. `join` makes a multi-token value."""
    return _read_fields(grammar, (grammar.root,), iter(actions), join)[0]


def _read_fields(
    grammar: Grammar, fields: Sequence[Field], actions: Iterator[Action], join: Join
) -> tuple[Child, ...]:
    children: list[Child] = []
    for field in fields:
        is_text = field.type in grammar.multi_token_types
        many = is_text or field.repeats
        values: list[Child] = []
        for action in actions:
            if isinstance(action, ApplyConstr):
                own_fields = grammar.constructors[action.constructor].fields
                own_children = _read_fields(grammar, own_fields, actions, join)
                values.append(Tree(action.constructor, own_children))
            elif isinstance(action, GenToken):
                values.append(action.token)
            else:
                break
            if not many:
                break
        if many:
            children.append(join(values) if is_text else values)
        else:
            children.append(values[0] if values else None)
    return tuple(children)
