"""Files of elementary trees. trees.lark has the notation."""

from collections import Counter

from wordkin.core.errors import InputError
from wordkin.semantics.grammars.number_word import NUMBER_WORD, TWO_NUMBERS
from wordkin.semantics.grammars.quotes import refuse_escaped_quotes
from wordkin.semantics.grammars.tag.elementary import ElementaryTree, Site, SiteKind
from wordkin.semantics.grammars.tag.grammar import TreeAdjoiningGrammar
from wordkin.semantics.logic.nodes import names_in
from wordkin.semantics.logic.reading import meaning_in
from wordkin.semantics.recursion import Recursive, each, run
from wordkin.semantics.syntax import NotationError, Place, Syntax, parse

_CURE = "A tree looks like (S NP?x (VP 'sleeps')) {sleep(?x)}."


def read_tag(text: str, place: Place, as_is: bool) -> TreeAdjoiningGrammar:
    """Read a tree-adjoining grammar from its text."""
    try:
        statements = parse("grammars/tag/trees", text, place, _CURE).children
    except NotationError as error:
        refuse_escaped_quotes(text, error.place)
        raise
    has_meanings = any(each.data == "elementary" and each.children[-1] for each in statements)
    trees: dict[object, ElementaryTree] = {}
    start = None
    for statement in statements:
        if statement.data == "goal":
            start = str(statement.children[0])
            continue
        syntax, meaning = statement.children
        sites: list[Site] = []
        run(_site(syntax, sites))
        tree = ElementaryTree(tuple(sites), meaning and meaning_in(meaning, place, as_is))
        if fault := _fault_of_shape(tree) or (_fault_of_meaning(tree) if has_meanings else None):
            raise place.of(syntax.children[0]).error(fault)
        shape = tuple((s.kind, s.label, s.name, len(s.children), s.may_adjoin, s.must_adjoin) for s in sites)
        trees[shape, tree.meaning] = tree  # A repeated tree counts once.
    initial = [tree.root.label for tree in trees.values() if not tree.foot]
    if not initial or (start and start not in initial):
        raise InputError(f"{place.name}: no tree without a foot has the root {start or 'S'}. Add one.")
    return TreeAdjoiningGrammar(list(trees.values()), start or initial[0])


def _site(syntax: Syntax | str, sites: list[Site]) -> Recursive[Site]:
    """Build a site, and add it to `sites` after all those below it."""
    if isinstance(syntax, str):
        site = Site(SiteKind.WORD, syntax[1:-1])
    else:
        label, mark, name, *below = syntax.children
        label, mark, name = str(label), (mark or "").lower(), name and str(name)
        if syntax.data == "leaf":
            site = Site(SiteKind.FOOT if mark else SiteKind.SUBSTITUTION, label, name)
        else:
            words = [part for part in below if part not in ("''", '""')]
            children = yield from each(_site(child, sites) for child in words)
            site = Site(
                SiteKind.INNER,
                label,
                name,
                tuple(children),
                may_adjoin=mark != "[na]",
                must_adjoin=mark == "[oa]",
            )
    sites.append(site)
    return site


def _fault_of_shape(tree: ElementaryTree) -> str | None:
    """Say what is wrong with a tree's feet or its words, if anything is."""
    if tree.words.count(NUMBER_WORD) > 1:
        return TWO_NUMBERS
    feet, root = [site.label for site in tree.sites if site.kind is SiteKind.FOOT], tree.root.label
    if feet and feet != [root]:
        return f"an auxiliary tree needs one foot, with the label of its root. Give it one {root}*."
    return None


def _fault_of_meaning(tree: ElementaryTree) -> str | None:
    """Say how a tree's meaning disagrees with the names of its sites, if it does."""
    if tree.meaning is None:
        return "this tree has no meaning, but others do. Add one in {}."
    if tree.foot and not tree.foot.name:
        return f"the meaning must use the foot. Name it, as in {tree.foot.label}*?p."
    named = Counter(site.name for site in [*tree.slots, tree.foot] if site and site.name)
    used = [each for each in names_in(tree.meaning) if each.startswith("?")]
    for name in [*named, *used]:
        if named[name] != 1 or name not in used:
            return f"{name} must name one site that can be filled, and be used in the meaning."
    return None
