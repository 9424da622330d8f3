"""Reading JSON Lines, which has an object on each line, and writing its lines again with more fields."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from wordkin.core.errors import InputError, excerpt

MISSING = object()
"""`Record.find` gives this for a field that a record lacks, as None stands for JSON's null."""

_DECODER = json.JSONDecoder()
_BEFORE_KEY = re.compile(r'\s*[{,]\s*(?=")').match
_COLON = re.compile(r"\s*:\s*").match
_KEPT_PREFIX = "input_"


class Record(NamedTuple):
    """A record is the object on one line."""

    name: str
    """This is the name of its file."""
    line: int
    source: str
    """This is the line as it was written, without white space around it."""
    fields: dict[str, Any]

    @property
    def where(self) -> str:
        """The file and the line, for a message."""
        return f"{self.name}:{self.line}"

    def find(self, field: str) -> Any:
        """Look up a field. Unless the record has that very key, dots lead into nested objects."""
        if field in self.fields:
            return self.fields[field]
        value: Any = self.fields
        for key in field.split("."):
            value = value.get(key, MISSING) if isinstance(value, dict) else MISSING
        return value

    def value(self, field: str, option: str) -> Any:
        """Look up a field that must be there, and that users name by an option."""
        if (value := self.find(field)) is MISSING:
            found = excerpt(", ".join(self.fields), 100)
            raise InputError(
                f"{self.where}: it has no field {excerpt(field)}, only {found}. "
                f"Mend the line, or name another with `{option}`."
            )
        return value

    def text(self, field: str) -> str:
        """Return the text in a field. Null is an empty text, and half of a cut emoji becomes `?`."""
        text = self.value(field, "field")
        if not isinstance(text, str | None):
            raise InputError(
                f"{self.where}: its field {excerpt(field)} is {excerpt(json.dumps(text))}, not a string. "
                "Mend the line, or name another with `field`."
            )
        return (text or "").encode(errors="replace").decode()

    def with_fields(self, added: Mapping[str, object]) -> str:
        """Write the line with more fields at its end, and the rest as it was.

        A field of the input that has one of the new names is kept, with `input_` before its name.
        """
        source = self.source if self.fields.keys().isdisjoint(added) else self._renaming(added)
        return f"{source[:-1]}{', ' if self.fields else ''}{json.dumps(added, ensure_ascii=False)[1:]}"

    def _renaming(self, taken: Mapping[str, object]) -> str:
        pieces, end = [], 0
        for key, start, stop in _keys_in(self.source):
            if key in taken:
                while key in taken or key in self.fields:
                    key = _KEPT_PREFIX + key
                pieces += [self.source[end:start], json.dumps(key)]
                end = stop
        return "".join([*pieces, self.source[end:]])


def read_records(name: str, chunks: Iterable[bytes]) -> Iterator[Record]:
    """Parse chunks of whole lines. Blank lines are passed over."""
    lines = (line for chunk in chunks for line in chunk.decode().split("\n")[:-1])
    for number, line in enumerate(lines, start=1):
        if source := line.strip():
            yield Record(name, number, source, _parsed(f"{name}:{number}", source))


def _parsed(where: str, source: str) -> dict[str, Any]:
    cure = "Give JSON Lines, with a whole object on each line. jq -c '.[]' makes that of an array"
    try:
        fields = json.loads(source)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise InputError(f"{where}: {excerpt(source)} cannot be read as JSON: {cause}. {cure}.") from None
    if not isinstance(fields, dict):
        raise InputError(f"{where}: {excerpt(source)} is not an object. {cure}.")
    return fields


def _keys_in(source: str) -> Iterator[tuple[str, int, int]]:
    """Yield each key of a well-formed object, but not of those inside it, with where it starts and stops."""
    end = 0
    while before_key := _BEFORE_KEY(source, end):
        key, stop = _DECODER.raw_decode(source, before_key.end())
        yield key, before_key.end(), stop
        _, end = _DECODER.raw_decode(source, colon.end() if (colon := _COLON(source, stop)) else stop)
