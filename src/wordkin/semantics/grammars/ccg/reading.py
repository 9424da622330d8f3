"""NLTK's CCG lexicons. lexicon.lark has the notation."""

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.grammars.ccg.categories import ANYTHING, VARIABLE, Category, function
from wordkin.semantics.grammars.ccg.grammar import CategorialGrammar, Entry
from wordkin.semantics.logic.reading import meaning_in
from wordkin.semantics.recursion import Steps, each, run
from wordkin.semantics.syntax import Place, Syntax, blamed_on, parse

_CURE = r"A line looks like sees => (S\NP[sg])/NP {\y x.see(x,y)}, where a subscript is a plain name."


def read_ccg(text: str, place: Place, as_is: bool) -> CategorialGrammar:
    statements = parse("grammars/ccg/lexicon", text, place, _CURE).children
    has_meanings = any(line.data == "entry" and line.children[2] for line in statements)
    primitives: dict[str, Category] = {}
    families = {VARIABLE: ANYTHING}
    entries: dict[str, dict[Entry, None]] = {}

    def category(syntax: Syntax) -> Steps[Category]:
        if syntax.data == "function":
            result, slash, slot = syntax.children
            result, slot = yield from each(map(category, [result, slot]))
            with blamed_on(place.of(slash)):
                return function(result, slash[0], slot, frozenset(slash[1:]))
        return _named(syntax, families, primitives, place)

    for statement in statements:
        first, *others = statement.children
        if statement.data == "primitives":
            primitives |= {str(name): Category(str(name)) for name in statement.children}
        elif statement.data == "family":
            families[str(first)] = run(category(others[0]))
        elif has_meanings and not others[1]:
            raise place.of(first).error(
                f"{excerpt(str(first))} has no meaning, but others do. Add one in {{}}."
            )
        else:
            meaning = others[1] and meaning_in(others[1], place, as_is)
            entry = Entry(str(first), run(category(others[0])), meaning)
            entries.setdefault(entry.word, {})[entry] = None
    if not entries or not primitives:
        raise InputError(f"{place.name}: a lexicon needs a line such as :- S, NP, N and then words. {_CURE}")
    goal = next(iter(primitives.values()))
    return CategorialGrammar({word: list(own) for word, own in entries.items()}, goal, has_meanings)


def _named(
    syntax: Syntax, families: dict[str, Category], primitives: dict[str, Category], place: Place
) -> Category:
    name, subscripts = syntax.children
    category = families.get(name) or primitives.get(name)
    if category is None:
        raise place.of(name).error(f"{name} is no primitive or family. List it first, as in :- S, {name}.")
    if subscripts and category.parts:
        raise place.of(name).error(f"{name} is a function, which takes no subscript. Put it on a primitive.")
    if subscripts and category is not ANYTHING:
        return category._replace(marks=category.marks.union(map(str, subscripts.children)))
    return category
