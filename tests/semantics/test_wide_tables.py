"""Tables with an entity in each row, the numbers in them, and the numbers in sentences."""

import json

import pytest
from helpers import fail, succeed

from wordkin import InputError, read_grammar, read_world


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def column(tmp_path, cells, **options):
    """Read some cells as a column, and list what becomes of each."""
    rows = "".join(f"row{number}\t{cell}\n" for number, cell in enumerate(cells))
    values = dict(read_world(write(tmp_path / "t.tsv", f"name\tvalue\n{rows}"), **options).relations["value"])
    return [values.get(f"row{number}") for number in range(len(cells))]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234,567", "1,500", "-0.50", "+3", ".5"], ["1234567", "1500", "-0.5", "3", "0.5"]),
        (["1.234.567", "1.500", "−2,50", "-0,0"], ["1234567", "1500", "-2.5", "0"]),
        (["1 500", "1\u202f500,5", "1'500", "12,34,567"], ["1500", "1500.5", "1500", "1234567"]),
        (["0,125", "1,125", "1234,125"], ["0.125", "1.125", "1234.125"]),
        (["1.2E+06", "1e-05", "9" * 40], ["1200000", "0.00001", "9" * 40]),
        (["$1,200.50", "-$5", "7", "8 $"], ["1200.5", "-5", "7", "8"]),
        (["$5", "€6", "7%"], ["$5", "€6", "7%"]),
        (["5", "", "N/A", "-", "NaN"], ["5", None, None, None, None]),
        (["007", "7", "12E3", "8"], ["007", "7", "12E3", "8"]),
        (["NA", "ES", "FR", "1,500"], ["NA", "ES", "FR", "1,500"]),
    ],
)
def test_numbers_get_one_spelling(tmp_path, cells, expected):
    assert column(tmp_path, cells) == expected


@pytest.mark.parametrize("cells", [["7", "1,500"], ["7", "1,500", "2.5", "2,5"]])
def test_a_number_with_two_readings_is_refused(tmp_path, cells):
    with pytest.raises(InputError, match=r"t\.tsv:3: '1,500' could be 1500 or 1\.5\. .*decimal_mark"):
        column(tmp_path, cells)
    assert column(tmp_path, cells, decimal_mark="point")[1] == "1500"
    assert column(tmp_path, cells, decimal_mark="comma")[1] == "1.5"


def test_a_spreadsheet_with_decimal_commas(tmp_path):
    table = write(tmp_path / "towns.csv", "Town;Size;Area (km²)\nUlm;126.000;118,7\n")
    world = read_world(table, decimal_mark="comma")
    assert world.check("size(Ulm,126000) & area_km²(Ulm,118.7) & town(Ulm) & towns(Ulm)")


def test_a_folder_of_tuples_keeps_its_spellings(tmp_path):
    write(tmp_path / "size.csv", 'town,size\nUlm,"126,000"\nAalen,"68,000"\n')
    question = "meaning", "check", tmp_path, "--header"
    assert succeed(*question, r"\n.size(Ulm,n)").stdout == b"126,000\n"
    assert "--decimal-mark point or --decimal-mark comma" in fail(*question, "size(Ulm) > 5")
    assert succeed(*question, r"\x.size(x,68000)", "--decimal-mark", "point").stdout == b"Aalen\n"


def test_a_folder_of_wide_tables(tmp_path):
    write(tmp_path / "cities.csv", "id,city,country,size\n007,Le Havre,France,2\n008,Bern,Switzerland,\n")
    write(tmp_path / "countries.csv", ",country,size\n0,France,68\n1,Switzerland,9\n")
    question = r"\x.exists c.(country(x,c) & countries(c) & size(c) > 10)"
    assert read_world(tmp_path, wide=True).check(question) == {"007"}
    assert read_world(tmp_path, wide=True, key_column="City").check(question) == {"Le Havre"}
    assert "pass --wide" in fail("meaning", "check", tmp_path, "count x.city(x)", "--header")
    (tmp_path / "countries.csv").rename(tmp_path / "country.csv")
    with pytest.raises(InputError, match="Rename the file"):
        read_world(tmp_path, wide=True)


def test_tables_whose_keys_collide_are_refused(tmp_path):
    write(tmp_path / "cities.csv", "id,name\n1,Lyon\n")
    write(tmp_path / "lands.csv", "id,name\n1,France\n")
    with pytest.raises(InputError, match=r"lands\.csv:2: '1' has another name in .*cities\.csv"):
        read_world(tmp_path, wide=True)
    assert read_world(tmp_path, wide=True, key_column="name").check("cities") == {"Lyon"}


def test_row_names_without_a_heading(tmp_path):
    table = write(tmp_path / "cars.csv", '"","mpg"\n"Fiat 128",32.4\n')
    assert read_world(table).check(r"\x.(cars(x) & mpg(x) > 30)") == {"Fiat 128"}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("city,n\nValencia,1\nLyon,2\nValencia,3\n", {}, ":4: 'Valencia' names line 2 too"),
        ("city,n\nLyon,1\n,2\n", {}, ":3: the row has no name"),
        ("city,n\nLyon,1\nTotal,1\n", {}, ":3: 'Total' would be an entity"),
        ("Lyon,5\nNice,3\n", {}, "looks like data, since it has '5'"),
        ("Lyon,France\nNice,France\n", {}, "looks like data"),
        ("city,N,n\nLyon,1,2\n", {}, "has 'n' twice"),
        ("city,n\n", {}, "no rows below a header"),
        ("", {}, "t.csv"),
        ("city,n\nLyon,1,500\n", {}, ":2: expected 2 columns"),
        ("city,n\nLyon,1\n", {"key_column": "town"}, "one of city, n"),
        ("city,n\nLyon,1\n", {"header": False}, "header names its relations"),
    ],
)
def test_tables_that_would_mislead_are_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read_world(write(tmp_path / "t.csv", text), **options)


def test_rows_may_share_a_name_if_that_is_meant(tmp_path):
    table = write(tmp_path / "t.csv", "country,language\nBelgium,Dutch\nBelgium,French\n")
    assert read_world(table, as_is=True).check("count x.language(Belgium,x)") == 2


GRAMMARS = {
    "fcfg": r"""
        S[SEM=<\x.(size(x) > ?a & ?b>=size(x))>] -> 'from' N[SEM=?a] 'to' N[SEM=?b]
        N[SEM=<number>] -> '<number>'
        N[SEM=<12>] -> 'dozen' | '12'""",
    "ccg": r"""
        :- S, N, T
        from => (S/T)/N {\a b x.(size(x) > a & b >= size(x))}
        to => T/N {\n.n}
        <number> => N {number}
        dozen => N {12}
        12 => N {12}""",
    "tag": r"""
        (S 'from' '<number>' 'to' N?b) {\x.(size(x) > number & ?b >= size(x))}
        (N '<number>') {number}
        (N 'dozen') {12}""",
}


@pytest.mark.parametrize("text", GRAMMARS.values(), ids=GRAMMARS)
def test_one_rule_takes_every_number(tmp_path, text):
    grammar = read_grammar(write(tmp_path / "grammar", text))
    for sentence, low, high in [
        ("from -2,5 to 1,000,000", "-2.5", "1000000"),
        ("from 12 to 12", "12", "12"),
        ("from 3 to dozen", "3", "12"),
    ]:
        forest = grammar.parse(sentence.split())
        assert list(map(str, forest.meanings())) == [rf"\x.((size(x) > {low}) & ({high} >= size(x)))"]
        (tree,) = forest.trees()
        assert all(word in str(tree) for word in sentence.split())
    assert "'1,500' could be 1500 or 1.5" in grammar.parse(["from", "1,500", "to", "7"]).failure
    assert "lacks '007'" in grammar.parse(["from", "007", "to", "7"]).failure
    assert not grammar.parse(["7", "to"])


def test_numbers_in_templates_and_plain_rules(tmp_path):
    template = read_grammar(write(tmp_path / "g", "S[SEM=(LIMIT + '<number>')] -> 'top' '<number>'"))
    assert list(template.parse(["top", "1,000,000"]).meanings()) == ["LIMIT 1000000"]
    assert not read_grammar(write(tmp_path / "g", "S -> 'top' '5'")).parse(["top", "6"])


@pytest.mark.parametrize(
    "rules",
    [
        "S -> 'a'\nS -> 'b' | '<number>' '<number>'",
        "S[F=a] -> 'a'\nS[F=b] -> '<number>' '<number>'",
        "(S 'a')\n(S '<number>' '<number>')",
    ],
)
def test_a_rule_with_two_numbers_is_refused_at_its_line(rules, tmp_path):
    with pytest.raises(InputError, match=r"g:2:\d+: this rule has '<number>' twice"):
        read_grammar(write(tmp_path / "g", rules))


def test_a_number_s_own_rule_keeps_its_probability(tmp_path):
    grammar = read_grammar(write(tmp_path / "g", "S -> '5' [0.9] | '<number>' [0.1]"))
    assert [10 ** grammar.parse([word]).log10 for word in "57"] == pytest.approx([0.9, 0.1])


def test_a_failed_presupposition_is_said_and_the_run_goes_on(tmp_path):
    table = write(tmp_path / "t.csv", "city,size\nLyon,5\nNice,3\n")
    rules = "S[SEM=<iota x.(city(x) & size(x) > number)>] -> 'the' '<number>'\n"
    rules += "S[SEM=<count x.city(x)>] -> 'count'"
    command = "meaning", "parse", write(tmp_path / "g", rules), "--model", table
    sentences = b"the 1\nthe 4\nthe 9\ncount\n"
    result = succeed(*command, stdin=sentences)
    answers = [line.split("\t")[1] for line in result.stdout.decode().splitlines() if line]
    assert answers == ["undefined", "{Lyon}", "undefined", "2"]
    assert "but 2 do: 'Lyon', 'Nice'" in result.stderr
    assert "but none does" in result.stderr
    lines = succeed(*command, "--json", stdin=sentences).stdout.splitlines()
    assert [json.loads(line)["answers"] for line in lines] == [[None], [["Lyon"]], [None], [2]]
    assert "but 2 do" in fail("meaning", "check", table, "size(iota x.city(x)) > 1")


def test_a_decimal_mark_is_not_taken_from_another_column(tmp_path):
    table = write(tmp_path / "schools.csv", 'name,grades,latitude\nA,"1,2",40.416\n')
    assert "schools.csv:2: '40.416'" in fail("meaning", "check", table, "latitude")
    told = succeed("meaning", "check", table, "latitude", "--decimal-mark", "point")
    assert (told.stdout, told.stderr) == (b"A\t40.416\n", "")
