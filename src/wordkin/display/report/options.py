"""The options of the report page."""

from typing import Annotated

from wordkin.classes.options import ClassesEncoding
from wordkin.core.options import Option
from wordkin.counting.options import CountOptions


class ReportOptions(CountOptions, total=False):
    """The options of `write_report`."""

    title: Annotated[
        str | None, Option("The page's heading.", default_in_words="the class file's name", metavar="WORDS")
    ]
    classes_encoding: ClassesEncoding
