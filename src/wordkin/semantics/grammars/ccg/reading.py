"""NLTK's CCG lexicons. lexicon.lark has the notation."""

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.grammars.ccg.categories import ANYTHING, VARIABLE, Category, function
from wordkin.semantics.grammars.ccg.grammar import CategorialGrammar, LexicalEntry
from wordkin.semantics.logic.reading import meaning_in
from wordkin.semantics.recursion import Recursive, each, run
from wordkin.semantics.syntax import Place, Syntax, errors_located_at, parse

_CURE = r"A line looks like sees => (S\NP[sg])/NP {\y x.see(x,y)}, where a subscript is a plain name."


def read_ccg(text: str, place: Place, as_is: bool) -> CategorialGrammar:
    """Read a lexicon from its text."""
    statements = parse("grammars/ccg/lexicon", text, place, _CURE).children
    has_meanings = any(line.data == "entry" and line.children[-1] for line in statements)
    primitives: dict[str, Category] = {}
    families = {VARIABLE: ANYTHING}
    entries: dict[str, dict[LexicalEntry, None]] = {}

    def category(syntax: Syntax) -> Recursive[Category]:
        if syntax.data == "function":
            result, slash, argument = syntax.children
            result, argument = yield from each(map(category, [result, argument]))
            with errors_located_at(place.of(slash)):
                return function(result, slash[0], argument, frozenset(slash[1:]))
        return _named(syntax, families, primitives, place)

    for statement in statements:
        if statement.data == "primitives":
            primitives |= {str(name): Category(str(name)) for name in statement.children}
        elif statement.data == "family":
            name, syntax = statement.children
            families[str(name)] = run(category(syntax))
        else:
            word, syntax, braces = statement.children
            if has_meanings and not braces:
                raise place.of(word).error(
                    f"{excerpt(str(word))} has no meaning, but others do. Add one in {{}}."
                )
            meaning = meaning_in(braces, place, as_is) if braces else None
            entry = LexicalEntry(str(word), run(category(syntax)), meaning)
            entries.setdefault(entry.word, {})[entry] = None  # A repeated entry counts once.
    if not entries or not primitives:
        raise InputError(f"{place.name}: a lexicon needs a line such as :- S, NP, N and then words. {_CURE}")
    goal = next(iter(primitives.values()))
    return CategorialGrammar({word: list(own) for word, own in entries.items()}, goal, has_meanings)


def _named(
    syntax: Syntax, families: dict[str, Category], primitives: dict[str, Category], place: Place
) -> Category:
    """Look up a primitive or a family, and add the subscripts that follow its name."""
    name, subscripts = syntax.children
    category = families.get(name) or primitives.get(name)
    if category is None:
        raise place.of(name).error(f"{name} is no primitive or family. List it first, as in :- S, {name}.")
    if subscripts and category.parts:
        raise place.of(name).error(f"{name} is a function, which takes no subscript. Put it on a primitive.")
    if subscripts and category is not ANYTHING:
        return category._replace(marks=category.marks.union(map(str, subscripts.children)))
    return category
