"""Teaches papermill to write parameters as Go. Installed by `wherefore install --papermill`.

papermill has no entry point for translators, but imports those for engines when it starts. So this module offers
papermill's own engine under a second name, and registers the translator as it is imported.
"""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from papermill.engines import NBClientEngine as Engine
from papermill.exceptions import PapermillException
from papermill.models import Parameter
from papermill.translators import Translator, papermill_translators

__all__ = ["Engine", "GoTranslator"]

# One variable on one line: `name := value`, `var name T = value` or `var name T`, and then perhaps a comment.
DECLARATION = re.compile(
    r"""(?: var \s+ (?P<var>\w+) \s* (?P<type>[^=/,(]*?) \s* (?: = | (?=//|$) ) | (?P<short>\w+) \s* := )
        \s* (?P<value> (?: "(?:\\.|[^"\\])*" | `[^`]*` | [^"`] )*? ) \s* (?: // \s* (?P<help>.*) )? $""",
    re.VERBOSE,
)


def go_type(values: Iterable[Any]) -> str:
    """Returns the narrowest Go type that holds all the values."""
    values = list(values)
    kinds = {kind_of(value) for value in values}
    if kinds == {"slice"}:
        return "[]" + go_type(member for value in values for member in value)
    if kinds == {"map"}:
        return "map[string]" + go_type(member for value in values for member in value.values())
    if kinds == {"int", "float64"}:
        return "float64"
    return kinds.pop() if len(kinds) == 1 else "any"


def kind_of(value: Any) -> str:
    """Sorts a value of YAML. What Go has no literal for, such as a date, is a string."""
    kinds = ((type(None), "any"), (bool, "bool"), (int, "int"), (float, "float64"), ((list, tuple), "slice"), (Mapping, "map"))
    return next((name for python, name in kinds if isinstance(value, python)), "string")


def literal(value: Any, wanted: str = "any") -> str:
    """Spells a value for a place of the wanted type."""
    kind = kind_of(value)
    if kind in ("slice", "map"):
        own = go_type([value]) if wanted == "any" else wanted
        member = own.partition("]")[2]
        if kind == "slice":
            return own + "{" + ", ".join(literal(v, member) for v in value) + "}"
        return own + "{" + ", ".join(f"{literal(str(k))}: {literal(v, member)}" for k, v in value.items()) + "}"
    if kind == "float64" and not math.isfinite(value):
        raise PapermillException(f"Go has no literal for {value}; pass it as a string, with -r")
    if value is None:
        return "nil"
    # JSON's scalars are Go's too, but Go refuses a raw byte order mark.
    return json.dumps(str(value) if kind == "string" else value, ensure_ascii=False).replace("\ufeff", r"\ufeff")


class GoTranslator(Translator):
    """Assigns parameters and does not declare them, so each keeps the type of its default and a misspelt name fails."""

    @classmethod
    def translate(cls, val: Any) -> str:
        # An empty collection says nothing of its members' type, and nil suits any.
        return "nil" if kind_of(val) in ("slice", "map") and not val else literal(val)

    @classmethod
    def comment(cls, cmt_str: str) -> str:
        return f"// {cmt_str}".strip()

    @classmethod
    def assign(cls, name: str, str_val: str) -> str:
        if not str(name).isidentifier():
            raise PapermillException(f"the parameter {name!r} is not the name of a Go variable")
        return f"{name} = {str_val}"

    @classmethod
    def inspect(cls, parameters_cell: Mapping[str, Any]) -> list[Parameter]:
        matches = (DECLARATION.match(line) for line in parameters_cell["source"].splitlines())
        return [Parameter(m["var"] or m["short"], m["type"] or "None", m["value"], m["help"] or "") for m in matches if m]


papermill_translators.register("wherefore", GoTranslator)
