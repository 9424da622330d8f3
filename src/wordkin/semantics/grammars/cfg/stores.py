"""NLTK's notation for Cooper storage: SEM=[CORE=<...>, STORE=(<bo(quantifier, @x)>, ...)]."""

from collections.abc import Callable, Iterator

from wordkin.core.errors import excerpt
from wordkin.semantics.grammars.cfg.printing import category_at, meaning_at
from wordkin.semantics.grammars.cfg.unification import FeatureGraph, FrozenGraph, Sort
from wordkin.semantics.grammars.storage import CooperStore, StoreError
from wordkin.semantics.logic.nodes import Kind, TermNode, name, names_in, spine, subterms
from wordkin.semantics.logic.terms import Term

_CORE, _STORE = ("CORE", "core"), ("STORE", "store", "BO", "bo")
_OPERATOR = name("bo")
"""This is short for binding operator."""
_COLLECTIONS = Sort.LIST, Sort.JOIN, Sort.SET, Sort.UNION
_FORMULAS = Kind.EXISTS, Kind.ALL, Kind.EQUALS


def has_store(categories: FrozenGraph, feature: str) -> bool:
    """Tell whether the meaning that a rule builds has a core and a store."""
    return _store_of_head(FeatureGraph(), categories, feature) is not None


def check_store(categories: FrozenGraph, feature: str) -> None:
    """Refuse a rule that stores anything but binding operators, as far as the rule alone shows."""
    graph = FeatureGraph()
    if (store := _store_of_head(graph, categories, feature)) is None:
        return
    for item in _items(graph, store):
        sort, content, _ = graph[item]
        is_filled_in = sort is Sort.TERM and spine(content)[0].name.startswith("?")
        if sort is not Sort.VARIABLE and not is_filled_in:
            _binding_operator(graph, item)


def stored_variables(categories: FrozenGraph) -> Iterator[str]:
    """Yield each variable such as @x that a rule gives to a binding operator."""
    for term in (cell.content for cell in categories if cell.sort is Sort.TERM):
        for head, arguments in map(spine, subterms(term)):
            if head == _OPERATOR and arguments and arguments[-1].name.startswith("@"):
                yield arguments[-1].name


def store_at(graph: FeatureGraph, place: int) -> CooperStore | None:
    """Read a meaning as a core and a store. A bare term has an empty store, and other meanings give None."""
    if graph[place].sort is Sort.TERM and (bare := _term_at(graph, place)):
        return CooperStore(Term(bare), ())
    core, store = _part(graph, place, _CORE), _part(graph, place, _STORE)
    if core is None and store is None:
        return None
    if core is None or graph[core].sort is Sort.VARIABLE:
        raise StoreError("a phrase has no CORE. Give it one, such as CORE=<ann>.")
    if (term := _term_at(graph, core)) is None:
        raise StoreError(f"its CORE is {_shown(graph, core)}, which is no term. Write a term in <>.")
    if store is None or any(graph[item].sort is Sort.VARIABLE for item in _items(graph, store)):
        raise StoreError("a phrase has no STORE. Write STORE=(/) for an empty one.")
    return CooperStore(Term(term), tuple(_binding_operator(graph, item) for item in _items(graph, store)))


def check_nothing_is_lost(meaning: CooperStore, was_stored: Callable[[str], object]) -> None:
    """Refuse a meaning with a variable whose quantifier was stored once, but is not in its store."""
    quantifiers = dict(meaning.store)
    for term in (meaning.core, *quantifiers.values()):
        for variable in names_in(term.root):
            if variable not in quantifiers and was_stored(variable):
                raise StoreError(
                    f"nothing binds {variable}, since a rule drops the store that has its quantifier. "
                    f"Join the stores of all the parts, as in STORE=(?a + ?b)."
                )


def _part(graph: FeatureGraph, place: int, spellings: tuple[str, ...]) -> int | None:
    """Find a feature under any of its spellings, if the cell is a structure that has it."""
    features = graph.features(place) if graph[place].sort is Sort.STRUCTURE else {}
    return next((features[key] for key in spellings if key in features), None)


def _store_of_head(graph: FeatureGraph, categories: FrozenGraph, feature: str) -> int | None:
    """Copy a rule into a graph, and find the store that stands beside a core in its head's meaning."""
    meaning = _part(graph, graph.copy_in(categories)[0], (feature,))
    if meaning is None or _part(graph, meaning, _CORE) is None:
        return None
    return _part(graph, meaning, _STORE)


def _items(graph: FeatureGraph, store: int) -> Iterator[int]:
    """Yield the items of a list or set from left to right, and of any that are nested in it."""
    waiting, opened = [store], set()
    while waiting:
        if graph[place := graph.find(waiting.pop())].sort not in _COLLECTIONS:
            yield place
        elif place not in opened:  # Unification can put a list inside itself.
            opened.add(place)
            waiting += reversed(graph[place].links)


def _binding_operator(graph: FeatureGraph, item: int) -> tuple[str, Term]:
    """Split bo(quantifier, variable), and return the variable first."""
    head, arguments = spine(_term_at(graph, item) or _OPERATOR)
    if head != _OPERATOR or len(arguments) != 2 or arguments[1].kind is not Kind.NAME:
        raise StoreError(
            f"a store holds {_shown(graph, item)}. Write each item as <bo(quantifier, @x)>, "
            "and an empty store as (/)."
        )
    quantifier, variable = arguments
    if quantifier.kind in _FORMULAS:
        raise StoreError(
            f"a store has the formula {excerpt(str(Term(quantifier)))} as a quantifier. "
            r"Write a function of a predicate, such as \P.all x.(dog(x) -> P(x))."
        )
    return variable.name, Term(quantifier)


def _term_at(graph: FeatureGraph, place: int) -> TermNode | None:
    if graph[place].sort is Sort.ATOM:
        return name(graph[place].content)
    meaning = meaning_at(graph, place)
    return meaning.root if isinstance(meaning, Term) else None


def _shown(graph: FeatureGraph, place: int) -> str:
    return excerpt(category_at(graph, place, frozenset()))
