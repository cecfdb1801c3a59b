"""Typed, read-only views of the command's JSON."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints


class Record:
    """A JSON object whose keys are attributes, of the types that a subclass declares.

    Each is converted on first use, so a hundred thousand candidates or their long
    fractions cost nothing until they are read. A key that is absent gives None.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self.__dict__["_data"] = data

    if TYPE_CHECKING:
        _data: dict[str, Any]
    else:  # hidden, so that a type checker finds misspelt attributes

        def __getattr__(self, name):
            if name.startswith("_") or name not in _fields(type(self)):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}", name=name, obj=self)
            value = self.__dict__[name] = _convert(_fields(type(self))[name], self._data.get(name))
            return value

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is read-only")

    def to_dict(self) -> dict[str, Any]:
        """Return a copy of the JSON object, as ``--json`` prints it."""
        from copy import deepcopy

        return deepcopy(self._data)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_fields(type(self))})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._data == other._data

    def __repr__(self) -> str:
        shown = (name for name in _fields(type(self)) if name in self._data)
        return f"{type(self).__name__}({', '.join(f'{name}={self._show(name)}' for name in shown)})"

    def _show(self, name: str) -> str:
        if name == "exact" and len(self._data[name]) > 60:
            return "Fraction(...)"
        return repr(getattr(self, name))

    def _flat(self, prefix: str = "") -> dict[str, Any]:
        """Return a row for a frame: q.value becomes q, q.stderr becomes q_stderr, and lists are left out."""
        row = {}
        for name in _fields(type(self)):
            column = prefix[:-1] if prefix and name == "value" else prefix + name
            if name not in self._data or isinstance(self._data[name], list):
                continue
            value = getattr(self, name)
            row.update(value._flat(column + "_") if isinstance(value, Record) else {column: value})
        return row


_fields: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def _convert(kind: Any, value: Any) -> Any:
    if get_origin(kind) is UnionType:
        return None if value is None else _convert(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(_convert(get_args(kind)[0], element) for element in value or ())
    if kind is Fraction:
        # By way of Decimal, since int() refuses a text of more than 4,300 digits.
        numerator, _, denominator = value.partition("/")
        top, bottom = Decimal(numerator).as_integer_ratio()
        return Fraction(top, bottom * int(Decimal(denominator or 1)))
    if kind is bool:
        return bool(value)
    return None if value is None else kind(value)
