from typing import Any

from semisup_parsing.errors import InputError
from semisup_parsing.languages.executor import Executor
from semisup_parsing.languages.language import Program
from semisup_parsing.languages.overnight.database import Database
from semisup_parsing.languages.overnight.domains import DOMAINS
from semisup_parsing.languages.overnight.operators import Operators
from semisup_parsing.languages.overnight.values import ExecutionError, Text, printed
from semisup_parsing.languages.overnight.worlds import generate
from semisup_parsing.languages.sexpressions import Expression, read_expression


def read_program(text: str) -> Expression:
    """The data files put a space after each `!`."""
    return read_expression(text.replace("! ", "!"))


@Executor.register("overnight")
class OvernightExecutor(Executor):
    """The result is the denotation as the reference prints it, such as `(list (number 3))`."""

    def __init__(self, domain: str) -> None:
        if domain not in DOMAINS:
            raise InputError(f"Overnight has no domain {domain!r}, only {', '.join(DOMAINS)}")
        self._operators = Operators(Database(generate(DOMAINS[domain])))

    def run(self, program: Program) -> str:
        return printed(self._evaluate(read_program(program.text), {}))

    def _evaluate(self, expression: Expression, variables: dict[str, Any]) -> Any:
        match expression:
            case str():
                return expression
            case ["string", str(text)]:
                return Text(text)
            case ["call", str(name), *arguments] if name in self._operators.by_name:
                values = [self._evaluate(argument, variables) for argument in arguments]
                return self._operators.by_name[name](*values)
            case ["number", magnitude] | ["number", magnitude, str()]:
                return ("number", float(magnitude), "".join(expression[2:]))
            case ["date", _, _, _] | ["time", _, _]:
                return (expression[0], *map(int, expression[1:]))
            case ["var", str(name)] if name in variables:
                return self._evaluate(*variables[name])
            case [["lambda", str(name), body], argument]:
                # Substituted, not evaluated: an argument that is never used cannot fail.
                return self._evaluate(body, {**variables, name: (argument, variables)})
        raise ExecutionError(f"cannot evaluate {expression}")
