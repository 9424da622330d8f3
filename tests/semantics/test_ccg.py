"""CCG: the normal form against all derivations, and the faults of other parsers."""

import functools
import itertools
import math
import random

import pytest

from wordkin import InputError, read_term
from wordkin.semantics.logic.nodes import Kind, spine

LEXICON = r"""
    :- S, NP, N
    TV :: (S\NP)/NP
    ann => NP {ann}
    bob => NP {bob}
    John => NP {john}
    Mary => NP {mary}
    shares => NP {shares}
    someone => S/(S\NP) {\P.exists x.P(x)}
    everyone => (S\NP)\TV {\R x.all y.R(y,x)}
    the => NP/N {\P.the(P)}
    dog => N {\x.dog(x)}
    boy => N {\x.boy(x)}
    bank => N {\x.shore(x)}
    bank => N {\x.lender(x)}
    of => (N\N)/NP {\y P x.(P(x) & of(x,y))}
    that => (N\N)/(S/NP) {\C P x.(P(x) & C(x))}
    runs => S\NP {\x.run(x)}
    sees => TV {\y x.see(x,y)}
    buys => TV {buy}
    sells => TV {\y x.sell(x,y)}
    gives => TV/NP {\y z x.give(x,y,z)}
    today => (S\NP)\(S\NP) {\P x.today(P(x))}
    often => (S\_NP)/(S\_NP) {\P x.often(P(x))}
    and => var\.,var/.,var {\b a.(a & b)}
"""


@pytest.mark.parametrize(
    ("sentence", "meanings"),
    [
        ("someone sees everyone", ["exists x.all y.see(x,y)"]),
        ("the dog of the boy runs", [r"run(the(\x.(dog(x) & of(x,the(\y.boy(y))))))"]),
        ("ann often runs", ["often(run(ann))"]),
        ("ann sees bob today", ["today(see(ann,bob))"]),
        ("ann sees the bank", [r"see(ann,the(\x.shore(x)))", r"see(ann,the(\x.lender(x)))"]),
        ("John buys and Mary sells shares", ["buy(shares,john) & sell(mary,shares)"]),
        ("ann gives bob shares and Mary John", ["give(ann,bob,shares) & give(ann,mary,john)"]),
        ("ann and someone runs", ["run(ann) & exists x.run(x)"]),
        ("someone and ann runs", ["exists x.run(x) & run(ann)"]),
        ("the dog that ann sees today runs", [r"run(the(\x.(dog(x) & today(see(ann,x)))))"]),
        ("ann gives bob everyone", ["all y.give(ann,bob,y)"]),
        ("sees ann bob", []),
    ],
)
def test_each_meaning_comes_once(grammar, sentence, meanings):
    parser = grammar(LEXICON)
    for _ in range(2):  # Parsing must leave the lexicon as it was.
        forest = parser.parse(sentence.split())
        expected = list(map(read_term, meanings))
        assert list(forest.meanings()) == [tree.meaning for tree in forest.trees()] == expected


@pytest.mark.parametrize("phrases", [2, 7, 20])
def test_attachments_are_counted_without_a_list(grammar, phrases):
    forest = grammar(LEXICON).parse(("ann sees the dog" + " of the dog" * phrases).split())
    assert forest.count == math.comb(2 * phrases, phrases) // (phrases + 1)


def test_subscripts_and_modes(grammar):
    parser = grammar(r"""
        :- S, NP
        he => NP[sg]
        they => NP[pl]
        sees => S\NP[sg]/NP
        saw => S\NP/NP
        met => S\NP/,NP
        and => var\.,var/.,var
    """)
    counts = {
        "he sees they": 1,
        "they sees he": 0,
        "he sees and they saw he": 1,
        "they sees and he saw he": 0,
        "he met and they met he": 0,
    }
    assert {sentence: parser.parse(sentence.split()).count for sentence in counts} == counts
    assert "lacks 'she'" in parser.parse(["she", "sees"]).failure


# For the oracle, a function is (result, slash, slot).
VP = "S", "\\", "NP"
TV = VP, "/", "NP"
CATEGORIES = [
    *("NP", "NP", "N", VP, TV, TV, (TV, "/", "NP"), (VP, "/", "S"), ("NP", "/", "N"), ("S", "/", VP)),
    *((VP, "\\", VP), (VP, "/", VP), ("S", "\\", "S"), ("NP", "\\", "NP"), (("N", "\\", "N"), "/", "NP")),
    *((("NP", "\\", "NP"), "/", ("S", "/", "NP")), (VP, "\\", TV), (("S", "/", "NP"), "\\", "NP")),
]


def written(category):
    return category if isinstance(category, str) else f"({''.join(map(written, category))})"


def all_readings(categories):
    """By every derivation. A result is a category, a term, and whether it is a composed one."""
    targets = set()
    for category in categories:
        while isinstance(category, tuple):
            targets |= {category} if category[2] in ("N", "NP") else set()
            category = category[0]
    compose, lift = read_term(r"\f g x.f(g(x))"), read_term(r"\x F.F(x)")

    def joined(leader, other, slash):
        (own, function, is_composed), (given, argument, _) = leader, other
        if own[1:2] == (slash,):
            if own[2] == given:
                yield own[0], function(argument).reduce(), False
            if isinstance(given, tuple) and own[2] == given[0]:
                may_cross = (
                    slash == "\\" and own[0] == own[2] and isinstance(given[2], str) and not is_composed
                )
                if given[1] == slash or may_cross:
                    yield (own[0], *given[1:]), compose(function, argument).reduce(), given[1] == slash

    @functools.cache
    def spanning(start, end):
        found = {(categories[start], read_term(f"word{start}"), False)} if end == start + 1 else set()
        for middle in range(start + 1, end):
            for left, right in itertools.product(spanning(start, middle), spanning(middle, end)):
                found |= {*joined(left, right, "/"), *joined(right, left, "\\")}
        flipped = {"/": "\\", "\\": "/"}
        pairs = [(target, term) for own, term, _ in found for target in targets if target[2] == own]
        return found | {((t[0], flipped[t[1]], t), lift(term).reduce(), False) for t, term in pairs}

    return {term for category, term, _ in spanning(0, len(categories)) if category == "S"}


def without_eta(term, depth=0):
    """As nested tuples, in which \\x.f(x) is f. A variable is the depth of its lambda."""
    if term.kind is Kind.LAMBDA:
        body = without_eta(term.parts[0], depth + 1)
        is_eta = body[-1] == (f"<{depth}>",) and f"<{depth}>" not in str(body[:-1])
        return body[:-1] if is_eta else ("lambda", body)
    head, arguments = spine(term)
    return head.name or f"<{depth - 1 - head.index}>", *(without_eta(each, depth) for each in arguments)


def sentence_for(category, rng, depth):
    """Categories that derive `category` by application, to be shuffled a little."""
    options = [each for each in CATEGORIES if depth and isinstance(each, tuple) and each[0] == category]
    deeper = [
        each[0] for each in CATEGORIES if depth and isinstance(each, tuple) and each[0][:1] == (category,)
    ]
    if not options + deeper or (category in CATEGORIES and rng.random() < 0.35):
        return [category]
    leader = rng.choice(options + deeper)
    parts = sentence_for(leader, rng, depth - 1), sentence_for(leader[2], rng, depth - 1)
    return parts[0] + parts[1] if leader[1] == "/" else parts[1] + parts[0]


@pytest.mark.parametrize("seed", range(150))
def test_the_normal_form_derives_every_reading_once(grammar, seed):
    rng = random.Random(seed)
    while len(categories := sentence_for("S", rng, 4)) not in range(4, 8):
        pass
    if seed % 3 == 0:
        categories.insert(rng.randrange(len(categories)), categories.pop())
    lines = [f"w{n} => {written(category)} {{word{n}}}" for n, category in enumerate(categories)]
    forest = grammar("\n".join([":- S, NP, N", *lines])).parse([f"w{n}" for n in range(len(categories))])
    expected = {without_eta(term.root) for term in all_readings(categories)}
    assert ({without_eta(term.root) for term in forest.meanings()}, forest.count) == (expected, len(expected))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (":- S, NP\nhe => NP[num=sg]", ":2:13: did not expect '='"),
        (":- S\nhe => NP", ":2:7: NP is no primitive or family"),
        (":- S\na => S {aa}\nb => S", ":3:1: 'b' has no meaning"),
        (":- S\na => S {f(}", ":2:11: did not expect the end"),
        (":- S\na => " + "S/(" * 500 + "S" + ")" * 500, "limit"),
    ],
)
def test_mistakes(grammar, rules, message):
    with pytest.raises(InputError, match=message):
        grammar(rules)
