"""`cut_classes` merges classes into fewer, along their tree."""

from typing import Unpack

from wordkin.classes.class_file import Classes
from wordkin.classes.word_classes import WordClasses, as_word_classes
from wordkin.clustering.given import count_given, read_given
from wordkin.clustering.hierarchy import check_same_text, with_text
from wordkin.clustering.options import ClassesAndTextOptions, ClassesToLeave
from wordkin.core.options import default_of, with_options
from wordkin.core.progress import log, plural
from wordkin.counting.inputs import Text


@with_options
def cut_classes(
    classes: Classes,
    size: ClassesToLeave = default_of(ClassesToLeave),
    text: Text | None = None,
    **options: Unpack[ClassesAndTextOptions],
) -> WordClasses:
    """Merge classes along their tree until `size` are left.

    No class is split, so every cut nests in the larger ones.

    Args:
        classes: A class file, or any mapping from words to class numbers.
        size: How many classes to leave. Default: all, which serves to give them counts and a tree.
        text: The text that the classes were made from, in any form that `count` takes. It gives them counts
            and a tree if they have none, and decides which branches are merged first. Classes that have
            a tree can do without it.
        **options: The keywords of `ClassesAndTextOptions`.

    Returns:
        New classes. If there is a `size`, they are numbered from 0 in tree order.

    Example:
        >>> text = [["the", "cat", "naps"], ["the", "dog", "naps"]]
        >>> fewer = wordkin.cut_classes({"the": 0, "cat": 1, "dog": 2, "naps": 3}, 3, text)
        >>> fewer.kin("cat")
        ('dog',)
    """
    result = as_word_classes(read_given(classes, options))
    if text is not None:
        counts = count_given(text, result, options)
        check_same_text(result, counts, options["as_is"])
        if result.counts is None and (unseen := len(result.keys() - counts.words)):
            log.info(f"The text lacks {plural(unseen, 'word')} of the classes, whose counts will be 0.")
        result = with_text(result, counts, result.counts)
    if size is None:
        return result
    if size <= len(result.members):
        result.tree(options["progress"])  # `cut` would make the tree too, but without reporting progress.
    return result.cut(size)
