"""The timings of the job `calls` of lm.py: the CPU microseconds of small calls, as JSON.

python benchmarks/lm_calls.py TEXT WORDS.arpa WORDS.lm CLASSES.lm

The calls take turns at passes over the text, so that all share the machine's moods, and medians are kept.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import wordkin

PASSES = 7
BEAM = 100

Calls = dict[str, tuple[Callable[[], object], int]]
"""Each name has a pass over the text, and the number of sentences or words that it scores."""


def own_calls(path: str, lines: list[str]) -> Calls:
    model, sentences = wordkin.read_lm(path), [line.split() for line in lines]

    def step() -> None:
        for words in sentences:
            state = model.start()
            for word in words:
                _, state = model.step(state, word)

    states, words = [], [word for sentence in sentences for word in sentence]
    for sentence in sentences:
        state = model.start()
        for word in sentence:
            states.append(state)
            _, state = model.step(state, word)
    beams = [(states[n : n + BEAM], words[n : n + BEAM]) for n in range(0, len(words), BEAM)]
    return {
        "score": (lambda: list(map(model.score, sentences)), len(lines)),
        "step": (step, len(words)),
        "batch": (lambda: [len(model.step_batch(*beam)) for beam in beams], len(words)),
    }


def kenlm_calls(module_name: str, path: str, lines: list[str]) -> Calls:
    kenlm = import_module(module_name)
    model, sentences = kenlm.Model(path), [line.split() for line in lines]

    def step() -> None:
        state, following = kenlm.State(), kenlm.State()
        for words in sentences:
            model.BeginSentenceWrite(state)
            for word in words:
                model.BaseScore(state, word, following)
                state, following = following, state

    return {
        "score": (lambda: list(map(model.score, lines)), len(lines)),
        "step": (step, sum(map(len, sentences))),
    }


def microseconds(run: Callable[[], object], count: int) -> float:
    start = time.process_time()
    run()
    return (time.process_time() - start) / count * 1e6


if __name__ == "__main__":
    text, arpa, words, classes = sys.argv[1:]
    lines = Path(text).read_text(encoding="utf-8").splitlines()
    rows = {"kenlm": kenlm_calls("kenlm", arpa, lines)} if find_spec("kenlm") else {}
    for kind, path in ("words", words), ("with classes", classes):
        rows[f"`LanguageModel`, {kind}"] = own_calls(path, lines)
        rows[f"`compat.kenlm`, {kind}"] = kenlm_calls("wordkin.compat.kenlm", path, lines)
    times = {row: {name: [] for name in calls} for row, calls in rows.items()}
    for _ in range(PASSES):
        for row, calls in rows.items():
            for name, call in calls.items():
                times[row][name].append(microseconds(*call))
    medians = {row: {name: statistics.median(each) for name, each in times[row].items()} for row in rows}
    print(json.dumps(medians))
