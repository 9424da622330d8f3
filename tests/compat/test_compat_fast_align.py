"""`compat fast_align` takes the flags and the files that fast_align takes."""

import math
import shutil
import subprocess
from collections import Counter

import pytest
from helpers import CASES, ROOT, WORDKIN, run, succeed

TENSION = CASES / "tension.bitext"


def links(path, *flags):
    return succeed("compat", "fast_align", "-i", path, *flags).stdout.decode().splitlines()


@pytest.mark.parametrize("flags", [["-T", 4], ["--diagonal_tension=4"], ["--favor"], ["-dov"]])
def test_a_tension_favours_the_diagonal(flags):
    assert links(TENSION, *flags)[0] == "0-0 1-1"


def test_flags_that_change_nothing_here():
    flags = "--beam_threshold", -4, "-t", -3.5, "--mean_srclen_multiplier", 1.1, "--p0", 0.1, "--alpha=0.1"
    assert links(TENSION, "-d", *flags) == links(TENSION, "-d")


def test_without_a_null_word_every_word_has_a_link(file):
    text = file(TENSION.read_text() + "a ||| x q r s t\n")
    assert links(text, "--no_null_word")[-1] == links(text, "-d", "-N")[-1] == "0-0 0-1 0-2 0-3 0-4"


def test_later_bars_are_words():
    found = links(CASES / "bars.bitext", "-d", "-N")
    assert (len(found), found[2]) == (4, "0-0 0-1 0-2")


def test_a_line_comes_out_for_each_line(file):
    text = file("a\tb ||| x y\na b\tx y\nno separator\n\n||| x\n" + TENSION.read_text())
    result = succeed("compat", "fast_align", "-i", text, "-d")
    assert result.stdout.decode().splitlines()[:6] == ["0-0 1-1", "0-0 1-1", "", "", "", "0-0 1-1"]
    assert "file:3: this pair has an empty side" in result.stderr


def test_a_file_with_no_pair_is_an_error(file):
    result = run("compat", "fast_align", "-i", file("a b\nc d\n"))
    assert (result.returncode, "no pairs" in result.stderr) == (1, True)


def test_text_is_not_second_guessed(file):
    assert len(links(file('source\ttarget\n{"a": 我们今天去北京看朋友。 ||| "b"}\n'))) == 2


FOXES = "The fox ||| A róka\nthe cat ||| a macska\nfox ||| róka\ncat ||| macska\nthe red fox ||| a róka\n" * 3
NEW = "cat The fox ||| róka A macska új\nthe fox fox ||| a róka\n"


@pytest.mark.parametrize("flags", [["-d"], ["-d", "-r"], []])
def test_a_saved_table_has_a_distribution_for_each_spelling(flags, file, tmp_path):
    text, table = file(FOXES), tmp_path / "table"
    result = succeed("compat", "fast_align", "-i", text, *flags, "-p", table)
    assert result.stdout.decode().splitlines() == links(text, *flags)
    sums = Counter()
    for given, _, log_probability in (row.split("\t") for row in table.read_text("utf-8").splitlines()):
        sums[given] += math.exp(float(log_probability))
    words = {"A", "a", "róka", "macska"} if "-r" in flags else {"The", "the", "fox", "cat"}
    for word in "<wordkin-forward>", "<wordkin-reverse>", "<wordkin-checksum>":
        assert sums.pop(word, 0) < 1e-30
    del sums["red"]  # It translates nothing, so it need have no row.
    assert sums == pytest.approx(dict.fromkeys({"<eps>", *words}, 1), abs=1e-3)
    ratio = 9 / 8 if "-r" in flags else 8 / 9
    assert f"expected target length = source length * {ratio:g}\nfinal tension: 4\n" in result.stderr
    (forced,) = links(file("fox cat ||| macska róka\n"), *flags, "-f", table)
    assert sorted(forced.split(" ||| ")[2].split()) == ["0-1", "1-0"]


def translations(table):
    rows = table.read_text("utf-8").splitlines(keepends=True)
    return "".join(row for row in rows if not row.startswith("<wordkin-"))


def answers(*arguments):
    return [line.split(" |||", 2)[2].strip() for line in links(*arguments)]


@pytest.mark.parametrize("flags", [["-d"], ["-d", "-r"], ["-T", 4, "-N"]])
def test_forcing_the_training_text_gives_what_training_did(flags, file, tmp_path):
    text, table = file(FOXES + NEW), tmp_path / "table.gz"
    trained = [line.strip() for line in links(text, *flags, "-s", "-p", table)]
    assert answers(text, *flags, "-m", 1.1, "-f", table) == trained


def test_a_reverse_table_is_the_forward_one_of_the_swapped_text(file, tmp_path):
    links(file(FOXES), "-d", "-r", "-p", table := tmp_path / "table")
    assert answers(file("a róka ||| the red fox\n"), "-d", "-f", table)[0].startswith("0-0 1-2 |||")


def test_only_an_unchanged_table_gives_the_whole_model(file, tmp_path):
    links(file(FOXES), "-d", "-p", table := tmp_path / "table")
    rows, new = table.read_text("utf-8"), file("FOX CAT ||| MACSKA RÓKA\n", "new")
    whole = answers(new, "-d", "-f", table)
    assert whole[0].startswith(("0-1 1-0", "1-0 0-1"))
    assert answers(new, "-d", "-f", file("\ufeff" + rows.replace("\n", "\r\n\n"))) == whole
    plain = answers(new, "-d", "-f", file(translations(table)))
    assert plain != whole
    for edited in "dog\tkutya\t0\n" + rows, rows[: rows.index("<wordkin-checksum>")]:
        assert answers(new, "-d", "-f", file(edited)) == plain
        assert "has changed" in succeed("compat", "fast_align", "-i", new, "-d", "-f", file(edited)).stderr


def test_a_stored_table_gives_the_same_answer(file):
    table = ROOT / "tests" / "data" / "formats" / "fast_align-v5.table"
    (answer,) = answers(file("FOX CAT ||| MACSKA RÓKA\n"), "-d", "-f", table)
    assert answer.startswith("0-1 1-0 ||| -6.98")


def test_forcing_warns_of_a_pair_that_is_too_long(file, tmp_path):
    links(file(FOXES), "-d", "-p", table := tmp_path / "table")
    result = succeed("compat", "fast_align", "-i", file("fox " * 2001 + "||| róka\n"), "-d", "-f", table)
    assert "file:1: this pair has a side of over 2,000 words" in result.stderr


def test_forced_alignment_worked_by_hand(file):
    table = file(f"\ufeffa\tx\t{math.log(0.5)}\r\n\nb\tx\t{math.log(0.25)}\n<eps>\ty\t0\n", "table")
    found, empty = links(
        file("a  b ||| x y\na |||\n"), "-f", table, "-T", 2 * math.log(3), "-q", 0.2, "-m", 0.975
    )
    # The length is Poisson with mean 2. For x, a has three times the weight of b. Only null explains y.
    probability = 2 * math.exp(-2) * 0.8 * (0.75 * 0.5 + 0.25 * 0.25) * 0.2
    assert found == f"a b ||| x y ||| 0-0 ||| {math.log(probability):g}"
    assert empty.startswith("a ||| ||| ||| -")


@pytest.mark.skipif(not shutil.which("fast_align"), reason="fast_align is not on the PATH")
@pytest.mark.parametrize("flags", ["", "-N", "-d", "-d -r", "-T 6.5 -m 1.2 -q 0.2"])
def test_forcing_equals_the_original_with_the_table_of_either(flags, file, tmp_path):
    table, text, new = tmp_path / "table", file(FOXES, "text"), file(NEW, "new")
    for program in ["fast_align"], [*WORDKIN, "compat", "fast_align"]:
        subprocess.run([*program, "-i", text, *flags.split(), "-p", table], check=True, capture_output=True)
        expected = subprocess.check_output(["fast_align", "-i", new, *flags.split(), "-f", table])
        assert (
            links(new, *flags.split(), "-f", file(translations(table), "plain"))
            == expected.decode().splitlines()
        )


def test_each_piped_pair_is_answered_before_the_next(file):
    command = [*WORDKIN, "compat", "fast_align", "-i", "-", "-d", "-f", file("a\tx\t0\n")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line, link in (b"a ||| x", b"0-0"), (b"b a ||| x", b"1-0"):
            process.stdin.write(line + b"\n")
            assert process.stdout.readline().startswith(b"%s ||| %s ||| " % (line, link))
    assert process.returncode == 0


def test_faults_of_a_table(file):
    text = file(FOXES, "text")
    for flags, message in [
        (["-f", text], "text:1: expected two words and a log probability"),
        (["-f", file("a x 0.5\n", "plain")], "plain:1: expected two words"),
        (["-f", file("", "empty")], "no rows"),
        (["-p", text], "input"),
        (["-p", "a", "-f", "b"], "not allowed with"),
        (["-f", text, "-q", "1"], "expected a number from 0 to under 1"),
    ]:
        result = run("compat", "fast_align", "-i", text, *flags)
        assert (result.returncode != 0, message in result.stderr, result.stdout) == (True, True, b"")
    assert text.read_text("utf-8") == FOXES
