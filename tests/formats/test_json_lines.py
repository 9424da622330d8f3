"""Records of JSON Lines are written again with nothing lost."""

import json

from hypothesis import given
from hypothesis import strategies as st

from wordkin.formats.json_lines import read_records

keys = st.sampled_from(["label", "input_label", "text", 'a", "label', "}", "é\u2028"])
values = st.recursive(
    keys | st.integers() | st.none(), lambda each: st.lists(each) | st.dictionaries(keys, each)
)


@given(st.dictionaries(keys, values), st.sampled_from([(",", ":"), (" ,\t", " : ")]), st.booleans())
def test_adding_a_field_keeps_every_value(fields, separators, is_ascii):
    line = json.dumps(fields, separators=separators, ensure_ascii=is_ascii)
    (record,) = read_records("file", [f" {line}\r\n\n".encode()])
    written = json.loads(record.with_fields({"label": 7.5}))
    assert written.pop("label") == 7.5
    assert list(written.values()) == list(fields.values())
    assert [new for old, new in zip(fields, written, strict=True) if old != "label"] == [
        key for key in fields if key != "label"
    ]
