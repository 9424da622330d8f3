"""`load` imports the code of the kind that it opens, and of no other."""

import subprocess
import sys

import pytest
from helpers import MESSY, ROOT

STORED = ROOT / "tests" / "data" / "formats"
TASKS = {
    "alignment",
    "annotation",
    "classification",
    "clustering",
    "display",
    "lm",
    "parsing",
    "semantics",
    "tagging",
    "vectors",
}
PROGRAM = "import sys, wordkin; wordkin.load(sys.argv[1]); print(*sys.modules)"


@pytest.mark.parametrize(
    ("path", "tasks"),
    [
        (STORED / "lm-mixture-v2.model", {"lm"}),
        (STORED / "tagger-crf-v2.model", {"tagging"}),
        (STORED / "classifier-maxent-v2.model", {"classification"}),
        (STORED / "aligner-hmm-v2.model", {"alignment"}),
        (STORED / "parser-v2.model", {"parsing", "tagging"}),
        (STORED / "annotator-v2.model", {"annotation", "parsing", "tagging"}),
        (STORED / "lm-v3.model", {"lm", "annotation", "tagging"}),
        (MESSY / "init.tsv", set()),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_only_one_kind_is_imported_and_no_training(path, tasks):
    printed = subprocess.run(
        [sys.executable, "-c", PROGRAM, path], capture_output=True, text=True, check=True
    )
    modules = [name.split(".") for name in printed.stdout.split() if name.startswith("wordkin.")]
    assert {parts[1] for parts in modules} & TASKS == tasks
    assert [parts for parts in modules if parts[-1].endswith(("training", "fitting"))] == []
