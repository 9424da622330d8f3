"""How the commands print where a model fails, and why: its confusions, its mistakes and its evidence."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wordkin.cli.summaries import table_lines
from wordkin.core.errors import printable
from wordkin.core.measures import Confusion, commonest_confusions

if TYPE_CHECKING:
    from wordkin.core.mistakes import Mistake

_MOST_COLUMNS = 20
_CONFUSIONS_LISTED = 20
_LONGEST_TEXT = 200


def as_json_value(result: Any) -> Any:
    """Turn the named tuples in a result into dictionaries, without their fields that are None."""
    if hasattr(result, "_asdict"):
        return {name: as_json_value(field) for name, field in result._asdict().items() if field is not None}
    if isinstance(result, dict):
        return {key: as_json_value(value) for key, value in result.items()}
    if isinstance(result, list):
        return list(map(as_json_value, result))
    return result


def confusion_lines(confusion: Confusion) -> list[str]:
    """Lay out a confusion table, or list the commonest confusions if the table would be too wide."""
    columns = list(dict.fromkeys(label for row in confusion.values() for label in row))
    if len(columns) <= _MOST_COLUMNS and len(confusion) <= 2 * _MOST_COLUMNS:
        rows = ([right, *(f"{row.get(each, 0):,}" for each in columns)] for right, row in confusion.items())
        return table_lines([["right \\ predicted", *columns], *rows])
    if not (commonest := commonest_confusions(confusion)[:_CONFUSIONS_LISTED]):
        return ["No labels were confused."]
    cells = ([f"{right} -> {predicted}", f"{count:,}"] for right, predicted, count in commonest)
    return table_lines([["commonest confusions, right -> predicted", "count"], *cells])


def mistake_lines(mistakes: "Sequence[Mistake] | None") -> Iterator[str]:
    """Write a blank line and two more for each mistake, or nothing if no list was asked for."""
    if mistakes is None:
        return
    if not mistakes:
        yield from ["", "There are no mistakes."]
    for mistake in mistakes:
        answers = f"right {mistake.right}, predicted {mistake.predicted} at {mistake.probability:.3f}"
        yield ""
        yield printable(f"{mistake.file}:{mistake.line}: {mistake.kind}: {answers}")
        yield printable(f"  {_in_context(mistake)}")


def feature_lines(features: Iterable[tuple[str, str, float]]) -> list[str]:
    """Lay out a table of informative features, each with the label that it favours and by how much."""
    rows = ([feature, label, f"{_rounded(ratio)} : 1"] for label, feature, ratio in features)
    return table_lines([["feature", "label", "ratio"], *rows])


def _rounded(ratio: float) -> str:
    return f"{ratio:,.0f}" if 100 <= ratio < 1e9 else f"{ratio:.3g}"


def _in_context(mistake: "Mistake") -> str:
    """Put a word or an entity in brackets among its neighbours. A whole text is only cut short."""
    text = mistake.text if len(mistake.text) <= _LONGEST_TEXT else f"{mistake.text[:_LONGEST_TEXT]}..."
    if mistake.word is None:
        return text
    return f"{mistake.before} [[{text}]] {mistake.after}".strip()
