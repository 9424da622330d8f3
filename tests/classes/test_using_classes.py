"""Writing, cutting, applying and extending classes."""

import gzip
import itertools
import json
import subprocess
from collections import Counter

import pytest
from helpers import BASE, BASE_GROUPS, MESSY, ROOT, WORDKIN, fail, groups, planted_text, run, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.classes import applying

STORED = ROOT / "tests" / "data" / "formats"
CLASSES = {"a": 7, "the": 7, "cat": 3, "dog": 3, "fox": 3, "eats": 0, "naps": 0, "here": 5, "now": 5}


def rows(path, separator="\t"):
    return [line.split(separator) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


@pytest.fixture(scope="module")
def planted():
    sentences = planted_text(8, 12, 400)
    return sentences, wordkin.cluster(sentences, 20, method="brown")


def test_paths_form_a_full_tree_in_order_with_true_counts(planted, tmp_path):
    sentences, classes = planted
    classes.save(tmp_path / "paths", "paths")
    table = rows(tmp_path / "paths")
    assert {word: int(count) for _, word, count in table} == Counter(itertools.chain(*sentences))
    paths = [bits for bits, _ in itertools.groupby(row[0] for row in table)]
    assert paths == sorted(set(paths))
    assert not any(b.startswith(a) for a, b in itertools.permutations(paths, 2))
    assert sum(2.0 ** -len(bits) for bits in paths) == 1
    assert groups({word: bits for bits, word, _ in table}) == groups(classes)


def test_srilm_rows_give_each_words_share_of_its_class(planted, tmp_path):
    sentences, classes = planted
    classes.save(tmp_path / "srilm", "srilm")
    counts = Counter(itertools.chain(*sentences))
    for name, probability, word in rows(tmp_path / "srilm", " "):
        assert name == f"C{classes[word]}"
        assert float(probability) == pytest.approx(
            counts[word] / sum(counts[w] for w in (word, *classes.kin(word)))
        )
    assert wordkin.read_classes(tmp_path / "srilm") == classes


def test_srilm_class_names_are_never_words(tmp_path):
    classes = wordkin.cluster([["C0", "C1", "CC1", "x"]], 4)
    classes.save(tmp_path / "srilm", "srilm")
    assert {row[0] for row in rows(tmp_path / "srilm", " ")}.isdisjoint(classes)
    assert wordkin.read_classes(tmp_path / "srilm") == classes


@pytest.mark.parametrize("file_format", ["tsv", "paths", "srilm"])
@pytest.mark.parametrize("name", ["nbsp", "non_ascii", "numbers", "markers", "one_type", "punct_tokens"])
def test_every_format_reads_back_whole(name, file_format, tmp_path):
    classes = wordkin.cluster(MESSY / f"{name}.txt", 4)
    classes.save(tmp_path / "first", file_format)
    assert groups(wordkin.load(tmp_path / "first")) == groups(classes)


@pytest.mark.parametrize("name", ["classes-v1.paths", "classes-v1.srilm"])
def test_stored_files_still_open(name):
    assert groups(wordkin.load(STORED / name)) == BASE_GROUPS


def test_a_cut_of_saved_classes_with_their_text_is_the_cut_of_the_run(planted, tmp_path):
    sentences, classes = planted
    for file_format in "tsv", "paths":
        classes.save(tmp_path / file_format, file_format)
        for size in 1, 2, 8, 20:
            assert groups(wordkin.cut_classes(tmp_path / file_format, size, sentences)) == groups(
                classes.cut(size)
            )


@given(st.sets(st.text("01", min_size=1, max_size=6), min_size=1, max_size=12), st.randoms())
def test_any_paths_file_is_cut_into_whole_branches(tmp_path_factory, strings, random):
    paths = [
        bits for bits in sorted(strings) if not any(other.startswith(bits) for other in strings - {bits})
    ]
    random.shuffle(paths)
    file = tmp_path_factory.getbasetemp() / "any.paths"
    file.write_text("".join(f"{bits}\tw{bits}\t{random.randint(0, 50)}\n" for bits in paths))
    for size in range(1, len(paths) + 1):
        cut = wordkin.cut_classes(file, size)
        assert len(cut.members) == size
        for number, prefix in cut.paths.items():
            branch = {f"w{bits}" for bits in paths if bits.startswith(prefix) or size == 1}
            assert set(cut.members[number]) == branch


def test_cut_keeps_the_format_and_says_what_it_lacks(tmp_path):
    lines = succeed("classes", "cut", STORED / "classes-v1.paths", "-c", 2).stdout.decode().splitlines()
    assert {line.split("\t")[0] for line in lines} == {"0", "1"}
    assert "no tree" in fail("classes", "cut", MESSY / "init.tsv", "-c", 2)
    assert "counts" in fail("classes", "cut", MESSY / "init.tsv", "--format", "srilm")
    assert "4 classes cannot be cut into 5" in fail("classes", "cut", STORED / "classes-v1.paths", "-c", 5)
    succeed("classes", "cut", MESSY / "init.tsv", BASE, "--format", "paths", "-o", tmp_path / "paths")
    assert wordkin.load(tmp_path / "paths").counts["cat"] == 8


def test_bit_strings_that_lead_through_each_other_are_no_tree(tmp_path):
    (tmp_path / "paths").write_text("0\tthe\t5\n01\tcat\t3\n1\tnaps\t2\n")
    assert wordkin.load(tmp_path / "paths").paths is None


@given(
    st.lists(st.sampled_from(["cat", "Cat", "the", "é", "dog.", " ", "\t", "\n", "\r\n"]), max_size=30),
    st.booleans(),
)
def test_apply_rewrites_line_for_line(tmp_path_factory, pieces, respell):
    text, output = (tmp_path_factory.getbasetemp() / name for name in ("apply.txt", "applied.txt"))
    text.write_bytes("".join(pieces).encode())
    lines = ("".join(pieces).lower().replace(".", " . ") if respell else "".join(pieces)).splitlines()
    expected = [[str(CLASSES.get(word, "?")) for word in line.split()] for line in lines]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordkin.core.reading._BLOCK_CHARACTERS", 3)
        patch.setattr(applying, "_CHUNK_BYTES", 2)
        patch.setattr(applying, "_MOST_REMEMBERED", 2)
        coverage = wordkin.apply_classes(
            CLASSES, text, output, unknown="?", lowercase=respell, tokenize=respell, as_is=True
        )
    assert output.read_text() == "".join(f"{' '.join(line)}\n" for line in expected)
    assert coverage == (sum(map(len, expected)), sum(line.count("?") for line in expected))


def test_apply_writes_before_its_input_ends():
    command = [*WORDKIN, "classes", "apply", STORED / "classes-v1.paths", "-q"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write((b"the" + b" " * 20 + b"unicorn\n") * 6000)
        process.stdin.flush()
        assert process.stdout.readline() == b"000 <unk>\n"
        assert len(process.stdout.read1()) > 0
        process.communicate()


def test_apply_refuses_what_would_lose_data(tmp_path):
    (output := tmp_path / "out.gz").write_bytes(gzip.compress(b"old"))
    wordkin.count(BASE).save(tmp_path / "counts")
    assert "these are counts" in fail(
        "classes", "apply", STORED / "classes-v1.paths", tmp_path / "counts", "-o", output
    )
    assert "--encoding" in fail(
        "classes", "apply", STORED / "classes-v1.paths", BASE, MESSY / "latin1.txt", "-o", output
    )
    assert "also an input" in fail("classes", "apply", STORED / "classes-v1.paths", output, "-o", output)
    assert gzip.decompress(output.read_bytes()) == b"old"
    with pytest.raises(wordkin.InputError, match="one token"):
        wordkin.apply_classes(CLASSES, BASE, output, unknown="")


def test_extend_places_new_words_by_context_and_moves_no_old_one():
    sentences = planted_text(8, 20, 1500)
    truth = {word: 10 * int(word[0]) for sentence in sentences for word in sentence}
    old = {word: number for word, number in truth.items() if int(word[2:]) < 10} | {"absent": 0, "2_0": 70}
    assert dict(wordkin.extend_classes(old, sentences)) == truth | old


def test_extend_works_from_a_few_lines():
    text = [
        line.split()
        for line in ["the wolf naps here", "a wolf eats now", "the cat naps now", "a dog eats here"]
    ]
    assert wordkin.extend_classes(CLASSES, text)["wolf"] == CLASSES["cat"]


def test_extend_goes_by_the_spelling_of_words_that_the_text_lacks():
    old = {
        f"{stem}{end}": n for n, end in enumerate(["ing", "ness", "42"]) for stem in ("ab", "cd", "ef", "gh")
    }
    new = wordkin.extend_classes(old, [["zorking"], ["zorkness"], ["zork42"]])
    assert [new["zorking"], new["zorkness"], new["zork42"]] == [0, 1, 2]


def test_extend_keeps_the_paths_and_counts_of_old_words():
    text = BASE.read_bytes().replace(b"fox", b"wolf")
    lines = (
        succeed("classes", "extend", STORED / "classes-v1.paths", "-", stdin=text)
        .stdout.decode()
        .splitlines()
    )
    assert set(lines) == {*(STORED / "classes-v1.paths").read_text().splitlines(), "001\twolf\t8"}


def test_extend_with_nothing_new_changes_nothing():
    assert wordkin.extend_classes(CLASSES, BASE) == CLASSES


@pytest.mark.parametrize("mapping", [{}, {"two words": 1}, {"": 1}, {3: 1}, {"cat": "noun"}])
def test_a_bad_mapping_is_refused(mapping):
    with pytest.raises(wordkin.InputError, match="mapping"):
        wordkin.extend_classes(mapping, BASE)


def test_standard_input_is_not_read_twice(tmp_path):
    (output := tmp_path / "out").write_text("old")
    assert "read twice" in fail("classes", "apply", "-", "-o", output, stdin=b"cat\t1\n")
    assert output.read_text() == "old"


def test_an_srilm_file_keeps_its_names_and_probabilities(tmp_path):
    rows = "CLASS-00007 0.6 the\nCLASS-00007 0.4 a\nCLASS-00002 1 cat\n"
    (path := tmp_path / "classes").write_text(rows)
    assert succeed("classes", "cut", path).stdout.decode() == rows
    extended = succeed("classes", "extend", path, "-", stdin=b"the cat\nthe bat\n" * 50).stdout.decode()
    assert extended == rows.replace("1 cat\n", "0.5 cat\nCLASS-00002 0.5 bat\n")


def test_a_cut_keeps_the_counts_of_its_file():
    classes = wordkin.read_classes(STORED / "classes-v1.paths")
    assert wordkin.cut_classes(classes, 2, [["the", "cat"]]).counts == classes.counts


@pytest.mark.parametrize("classes", [["one.tsv", "two.tsv"], [["the", "a"], ["cat"]], 4, None])
def test_classes_of_the_wrong_form_are_refused_with_the_cure(classes, tmp_path):
    cure = "Give the path of one class file, or a mapping"
    for function in wordkin.score_classes, wordkin.cut_classes, wordkin.extend_classes:
        with pytest.raises(wordkin.InputError, match=cure):
            function(classes, text=BASE)
    with pytest.raises(wordkin.InputError, match=cure):
        wordkin.apply_classes(classes, BASE, tmp_path / "out")


def test_errors_name_the_callers_own_parameter(planted, tmp_path):
    _, classes = planted
    with pytest.raises(wordkin.InputError, match="`size` must be a whole number"):
        wordkin.cut_classes(classes, BASE)
    with pytest.raises(wordkin.InputError, match="`format` must be one of tsv, paths, srilm"):
        classes.save(tmp_path / "out", "csv")
    assert "--classes must be a whole number" in fail("classes", "cut", MESSY / "init.tsv", "-c", 0)


def test_results_have_exported_types_and_short_reprs(planted, tmp_path):
    _, classes = planted
    assert isinstance(classes.tree(), wordkin.ClassTree)
    assert repr(classes.tree()) == "<ClassTree: 20 classes>"
    assert isinstance(wordkin.apply_classes(CLASSES, BASE, tmp_path / "out"), wordkin.Coverage)


def test_show_limits_its_lines_but_not_its_json(tmp_path):
    words = [f"w{number}" for number in range(12)]
    (path := tmp_path / "classes").write_text("".join(f"{word}\t0\n" for word in words))
    assert succeed("classes", "show", path).stdout.endswith(b" w9 (+2 more)\n")
    assert json.loads(succeed("classes", "show", path, "--json").stdout) == {"0": words}
    assert run("classes", "show", path, "--top", -1).returncode == 2


@pytest.mark.parametrize("flag", ["--encoding", "--classes-encoding"])
def test_show_takes_either_flag_for_the_encoding(flag, file):
    path = file("café\t0\n".encode("latin-1"))
    assert "--encoding" in run("classes", "show", path).stderr
    assert succeed("classes", "show", path, flag, "latin-1").stdout.decode() == "0: café\n"
