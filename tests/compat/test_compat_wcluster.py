import math
import os
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from compat_helpers import BYTE_GROUPS, names_in, put, rows
from helpers import BASE, groups, planted_text, write_text

FILES = ["collocs", "log", "map", "paths"]


def paths_in(path):
    return {word: bits for bits, word, _ in rows(path)}


def slow_divergence(sentences, class_of, word, side):
    """`side` is -1 for the left and 1 for the right. Line ends are a class, and unlisted words have none."""
    class_of = {**class_of, "": "edge"}
    pairs = [pair for line in sentences for pair in pairwise(["", *line, ""]) if set(pair) <= set(class_of)]
    seen = [(pair[::side][0], class_of[pair[::side][1]]) for pair in pairs]
    of_word = Counter(neighbour for centre, neighbour in seen if centre == word)
    of_class = Counter(neighbour for centre, neighbour in seen if class_of[centre] == class_of[word])
    size = sum(class_of[member] == class_of[word] for pair in pairs for member in pair)
    shares = {neighbour: n / of_word.total() for neighbour, n in of_word.items()}
    return sum(p * math.log(p / (of_class[neighbour] / size)) for neighbour, p in shares.items())


def slow_collocations(sentences, words):
    tokens = [word for line in sentences for word in line]
    pairs = Counter(pair for line in sentences for pair in pairwise(line) if set(pair) <= set(words))
    scores = {}
    for (a, b), n in pairs.items():
        p = n / (len(tokens) - 1)
        scores[a, b] = p * math.log2(p / (tokens.count(a) / len(tokens) * tokens.count(b) / len(tokens)))
    return scores


def test_the_folder(compat):
    Path("sub").mkdir()
    said = compat("wcluster", "--text", put("sub/my.corpus.tok.txt", BASE.read_bytes()), "--c", 4)
    folder = Path("my.corpus.tok-c4-p1.out")
    assert said.out == b"Logging to my.corpus.tok-c4-p1.out/log\n"
    assert names_in(folder) == FILES
    assert names_in("sub") == ["my.corpus.tok.txt"]
    paths = paths_in(folder / "paths")
    assert groups(paths) == BYTE_GROUPS
    assert list(paths.values()) == sorted(paths.values())
    assert sum(2 ** -len(bits) for bits in set(paths.values())) == 1
    assert {word: int(n) for _, word, n in rows(folder / "paths")} == Counter(BASE.read_bytes().split())
    assert (
        b"cat\t%s-L 0.693147\t%s-R 0.693147\t%s-freq 8\n" % ((paths[b"cat"],) * 3)
        in (folder / "map").read_bytes()
    )


@pytest.mark.parametrize(("least", "restricted"), [(1, False), (8, False), (3, True)])
def test_map_and_collocs_against_slow_definitions(compat, least, restricted):
    sentences = planted_text(6, 8, 50)
    seen = Counter(word for line in sentences for word in line)
    allowed = [word for word in seen if not (restricted and word.endswith("_1"))]
    write_text(Path("keep"), [allowed])
    arguments = "--c", 9, "--min-occur", least, "--restrict", "keep", "--ncollocs", 12, "--output_dir", "out"
    compat("wcluster", "--text", write_text(Path("text"), sentences), *arguments)

    class_of = {word.decode(): bits.decode() for word, bits in paths_in("out/paths").items()}
    assert set(class_of) == {word for word in allowed if seen[word] >= least}
    lines = [line.split() for line in Path("out/map").read_text().splitlines()]
    assert [line[0] for line in lines] == list(class_of)
    for word, *fields in lines:
        assert fields[::2] == [f"{class_of[word]}-{name}" for name in ("L", "R", "freq")]
        expected = [*(slow_divergence(sentences, class_of, word, side) for side in (-1, 1)), seen[word]]
        assert list(map(float, fields[1::2])) == pytest.approx(expected, rel=1e-5)

    scores = slow_collocations(sentences, sorted(class_of, key=lambda word: (-seen[word], word))[:9])
    listed = {(a.decode(), b.decode()): float(score) for score, a, b in rows("out/collocs")}
    assert listed == pytest.approx({pair: scores[pair] for pair in listed}, rel=1e-5)
    assert list(listed.values()) == pytest.approx(sorted(scores.values(), reverse=True)[:12], rel=1e-5)


def test_a_word_with_no_kept_neighbour(compat):
    compat("wcluster", "--text", put("t", b"x a y\nz a w\n"), "--min-occur", 2, "--c", 1)
    assert rows("t-c1-p1.out/map") == [[b"a", b"0-L 0", b"0-R 0", b"0-freq 2"]]
    assert rows("t-c1-p1.out/collocs") == []


def test_prefixes_and_the_name_of_a_restricted_folder(compat):
    compat("wcluster", "--te", BASE, "--c=50", "--min", 9, "--res", put("keep.lst", b"a cat\nthe owl\n"))
    assert set(paths_in("base-c50-p1-Rkeep.out/paths")) == {b"a", b"the"}
    assert "ambiguous option: --co" in compat.fail("wcluster", "--text", BASE, "--co", 3, status=2)


def test_redirections(compat):
    compat(
        "wcluster", "--text", BASE, "--output_dir", "a/b", "--paths", "p", "--map", "a/m", "--comment", "hi"
    )
    assert sorted(map(str, Path().rglob("*"))) == ["a", "a/b", "a/b/collocs", "a/b/log", "a/m", "p"]
    assert "--comment hi\n" in Path("a/b/log").read_text()
    compat("wcluster", "--text", BASE, "--map", os.devnull, "--collocs", os.devnull)


def test_nothing_in_the_folder_is_deleted(compat):
    compat("wcluster", "--text", put("text", BASE.read_bytes()), "--output_dir", ".")
    assert names_in() == [*FILES, "text"]
    assert "also an input" in compat.fail("wcluster", "--text", "map", "--output_dir", ".")


def test_a_failure_leaves_no_folder(compat):
    text = "wcluster", "--text", BASE
    assert "--min-occur 13" in compat.fail(*text, "--min-occur", 13)
    assert "--restrict" in compat.fail(*text, "--restrict", put("keep", b"owl\n"))
    assert "not a folder" in compat.fail(*text, "--output_dir", "keep/out")
    assert "two outputs" in compat.fail(*text, "--paths", "same", "--map", "./same")
    assert "two outputs" in compat.fail(*text, "--paths", "out", "--output_dir", "out")
