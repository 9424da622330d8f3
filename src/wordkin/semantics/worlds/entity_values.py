"""The values of those of a model's entities that are numbers."""

from decimal import Decimal

from wordkin.core.errors import InputError
from wordkin.semantics.logic.numerals import DecimalMark, both_values, readings, settled

DECIMAL_MARK_CURE = "Say which the decimal mark is, with `decimal_mark='point'` or `decimal_mark='comma'`."


class EntityValues(dict[str, Decimal | None]):
    """Each entity has its value here, or None if it is no number. A value is read when it is first needed."""

    def __init__(self, mark: DecimalMark | None) -> None:
        self._mark = mark

    def __missing__(self, entity: str) -> Decimal | None:
        value = None
        if (values := readings(entity)) and (value := settled(values, self._mark)) is None:
            raise InputError(f"{both_values(entity, values)}. {DECIMAL_MARK_CURE}")
        self[entity] = value
        return value
