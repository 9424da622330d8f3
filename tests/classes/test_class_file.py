"""Reading the class files of wordkin, of other tools and of spreadsheets."""

import pytest
from helpers import BASE_GROUPS, ROOT, groups
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin

EXPECTED = {frozenset({"the", "1,000"}), frozenset({"cat"})}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "classes").write_bytes(content.encode())
        return wordkin.read_classes(tmp_path / "classes")

    return read


def test_version_1_opens_whole():
    assert groups(wordkin.load(ROOT / "tests" / "data" / "formats" / "classes-v1.tsv")) == BASE_GROUPS


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("1,000\t2\ncat\t3\nthe\t2\n", id="mkcls"),
        pytest.param("0\tthe\t12\n0\t1,000\t1\n10\tcat\t8\n", id="wcluster"),
        pytest.param("the\t0\t12\n1,000\t0\t1\ncat\t1\t8\n", id="clustercat with counts"),
        pytest.param("the 0\n1,000 0\ncat 1", id="word2vec"),
        pytest.param("the\t01\n1,000\t01\ncat\t1\n", id="bits in the second column"),
        pytest.param("\ufeffthe\t0\r\n\r\n1,000\t0 \r\n\t\r\ncat\t1\t\r\n", id="Windows"),
        pytest.param("Word\tClass\nthe\t0\n1,000\t0\ncat\t1\n", id="header"),
        pytest.param('word,class\nthe,0\n"1,000",0\n,\ncat,1\n', id="CSV"),
        pytest.param('"the";"0"\n"1,000";"0"\n"cat";"1"\n', id="semicolons"),
        pytest.param('"the"\t"0"\n"1,000"\t"0"\n"cat"\t"1"\n', id="all quoted"),
        pytest.param('word,count,class\nthe,12,0\n"1,000",1,0\ncat,8,1\n', id="another order"),
        pytest.param("sep=;\nMy classes;\ncluster;word\n0;the\n0;1,000\n1;cat\n", id="a title"),
        pytest.param(',word,class\n0,the,0.0\n1,"1,000",0.0\n2,cat,1.0\n', id="pandas"),
        pytest.param("bits\tword\tcount\n0\tthe\t12\n0\t1,000\t1\n10\tcat\t8\n", id="paths with a header"),
        pytest.param("X 1 the\nX 0 1,000\nPET 1 cat\n", id="SRILM with names"),
    ],
)
def test_forms_of_class_file(read, content):
    assert groups(read(content)) == EXPECTED


def test_numbers_and_bit_strings_are_kept(read):
    assert read("a\t5\nb\t-6\n") == {"a": 5, "b": -6}
    paths = read("01\trare\t1\n01\tcommon\t9\n1\tcat\t8\n")
    assert paths.label(paths["rare"]) == "01"
    assert paths.members[paths["rare"]] == ("common", "rare")
    assert read("\ta\t3\n\tb\t2\n") == {"a": 0, "b": 0}


def test_words_that_a_spreadsheet_quoted(read):
    assert read('the\t0\n","\t1\n""""\t1\n"1,000"\t2\n') == {"the": 0, ",": 1, '"': 1, "1,000": 2}
    assert read('","\t0\n,\t1\n"so"\t2\n') == {'","': 0, ",": 1, '"so"': 2}


def test_bit_strings_that_lost_their_zeros(read, tmp_path):
    assert read("0\ta\t3\n10\tb\t2\n11\tc\t1\n").paths
    with pytest.raises(wordkin.InputError, match=r"leading zeros.*`as_is=True`"):
        read("0\ta\t3\n1\tb\t2\n10\tc\t1\n11\td\t1\n")
    assert len(wordkin.read_classes(tmp_path / "classes", as_is=True).members) == 4


def test_words_that_look_like_syntax_are_words(read):
    assert read('"Hello,"\t0\nsaid\t1\n') == {'"Hello,"': 0, "said": 1}
    assert read("CITY 1 boston\nYEAR 1 1999\n") == {"boston": 0, "1999": 1}
    assert read("said, 0\nyes 1\n") == {"said,": 0, "yes": 1}
    assert read('word\t0\n#\t1\n"\t2\n,\t3\n0\t4\n') == {"word": 0, "#": 1, '"': 2, ",": 3, "0": 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no classes"),
        ("the\t0\t0.9\ncat\t1\t0.8\n", "classes:1: expected a word"),
        ("a\t0\nb\n", "classes:2: expected a word and a class number, found 'b'"),
        ("a\t0\nNew York\t1\n", "classes:2:"),
        ("word\tcount\nthe\t12\n", "classes:1:"),
        ("the cat eats now\n", "classes:1:"),
        ("0\ta\t3\n1\tb\n", "classes:2: expected bits"),
        ("a\t0\nb\t1\na\t1\n", "classes:3: 'a' is in class 1 here and in class 0 above"),
    ],
)
def test_bad_class_files_are_refused(read, content, message):
    with pytest.raises(wordkin.InputError, match=message):
        read(content)


letters = st.characters(exclude_categories=["Cs"], exclude_characters=" \t\n\r\v\f")


@settings(max_examples=40)
@given(st.lists(st.text(letters | st.sampled_from('\ufeff\0",;01\x85'), min_size=1), min_size=1, max_size=6))
def test_any_words_survive_saving(tmp_path_factory, words):
    path, classes = tmp_path_factory.mktemp("saved") / "classes", wordkin.cluster([words], 2, effort="fast")
    classes.save(path)
    assert list(wordkin.load(path).items()) == list(classes.items())


@pytest.mark.parametrize("rows", ["00 a 12\n01 cat 8\nO1 dog 8\n", "C1 1 a\nC2 1E-05 cat\nC2 much dog\n"])
def test_the_bad_row_is_the_one_that_is_blamed(rows, tmp_path):
    (tmp_path / "classes").write_text(rows)
    with pytest.raises(wordkin.InputError, match="classes:3: "):
        wordkin.read_classes(tmp_path / "classes")
