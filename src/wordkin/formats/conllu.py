"""CoNLL-U, the format of the Universal Dependencies treebanks, and CoNLL-U Plus."""

import re
from collections.abc import Sequence

_ID = r"[0-9]+(?:[-.][0-9]+)?"
# Ten columns with a number or _ for a head. Spaces, commas or heads such as 2.0 make it CoNLL-U with a fault.
_IS_ROW = re.compile(
    rf'{_ID}(\t[^\t]*){{6}}(?<=[0-9_"])(\t[^\t]*){{3}}|{_ID}(\s+\S+){{5}}\s+([0-9]+|_)(\s+\S+){{3}}$'
    rf'|"?{_ID}"?([,;])(("([^"]|"")*"|[^,;"]+)\6){{5}}"?([0-9]+|_)"?\6[^,;]+\6'
).match
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)").match


def is_conllu(lines: Sequence[str]) -> bool:
    """Tell whether the first lines of a file are those of CoNLL-U."""
    rows = [row for line in lines if (row := line.strip()) and not row.startswith(("#", '"#'))]
    return any(map(_DECLARED_COLUMNS, lines)) or 2 * sum(bool(_IS_ROW(row)) for row in rows) > len(rows)
