"""The header of a table of guesses, which `to_label` writes for a person to correct.

Such a table is trained on together with the user's own files, and the options that name columns are meant
for those. So it has a column whose name no other file will have, and is read by its header alone.
"""

import re
from collections.abc import Sequence

LABEL_TO_CHECK, LABELS_TO_CHECK = "label_to_check", "labels_to_check"
"""The guesses are under one of these names. The second is for lists of them."""
GUESSES = f"{LABEL_TO_CHECK}|{LABELS_TO_CHECK}"
"""This pattern matches either name."""


def header_of_guesses(lines: Sequence[str]) -> list[str]:
    """List the columns of a table of guesses that starts with these lines. Any other file has none.

    A spreadsheet may have saved it with another separator, and with quotation marks.
    """
    names = [cell.strip().strip('"') for cell in re.split("[\t,;]", lines[0] if lines else "")]
    is_table = len(names) > 1 and not names[0].startswith("{")
    return names if is_table and (LABEL_TO_CHECK in names or LABELS_TO_CHECK in names) else []
