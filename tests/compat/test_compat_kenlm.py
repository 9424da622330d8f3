"""The stand-in for the kenlm package, and the adapter for pyctcdecode, against the real ones."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from helpers import ROOT, planted_text

import wordkin
from wordkin.compat import kenlm

EXAMPLES = ROOT / "docs" / "examples"
TEXT = planted_text(5, 8, 300)
ODD_LINES = ["", "zebra", " a\tb\r\n", "a\u00a0b é", f"{TEXT[0][0]} <unk> </s> {TEXT[1][0]}", "this>"]
LINES = [*map(" ".join, TEXT[:40]), *ODD_LINES]
LABELS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]


@pytest.fixture(params=[(2, [0]), (3, [0]), (5, [0]), (4, [0, 0, 1])], ids=str)
def pair(request, tmp_path):
    real = pytest.importorskip("kenlm")
    order, prune = request.param
    wordkin.train_lm(TEXT[20:], order, prune=prune).save(path := tmp_path / "model.arpa")
    return real, real.Model(str(path)), kenlm.Model(path)


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize("eos", [True, False])
def test_sentences_score_as_in_kenlm(pair, bos, eos):
    _, theirs, ours = pair
    for line in LINES:
        assert ours.score(line, bos, eos) == pytest.approx(theirs.score(line, bos, eos), abs=1e-4)
        expected = [(pytest.approx(p, abs=1e-5), *rest) for p, *rest in theirs.full_scores(line, bos, eos)]
        assert list(ours.full_scores(line, bos=bos, eos=eos)) == expected
        assert ours.perplexity(line.encode()) == pytest.approx(theirs.perplexity(line), rel=1e-4)


@pytest.mark.parametrize("start", ["BeginSentenceWrite", "NullContextWrite"])
def test_words_score_as_in_kenlm(pair, start):
    def walk(module, model):
        state, following, found = module.State(), module.State(), []
        getattr(model, start)(state)
        for word in [*TEXT[0], "", "a b", *TEXT[30], "</s>", *TEXT[1]]:
            full = model.BaseFullScore(state, word, module.State())
            found += [
                model.BaseScore(state, word, following),
                full.log_prob,
                full.ngram_length,
                int(full.oov),
            ]
            state, following = following, state
        return found

    real, theirs, ours = pair
    assert walk(kenlm, ours) == pytest.approx(walk(real, theirs), abs=1e-5)
    assert (ours.order, ours.path, repr(ours)) == (theirs.order, theirs.path, "<Model from model.arpa>")
    for word in TEXT[30][0], TEXT[30][0].encode(), "zebra", "", "<s>", "</s>", "<unk>":
        assert (word in ours) == (word in theirs)


@pytest.mark.parametrize(
    "options", [{"sizes": [3, 5]}, {"lowercase": True, "tokenize": True}, {"min_count": 9}]
)
def test_any_model_scores_as_it_does_itself(options, tmp_path):
    model = wordkin.train_lm(TEXT, 3, **options)
    model.save(tmp_path / "model.lm")
    words = [*TEXT[0], "Zebra,", TEXT[1][0].upper()]
    (expected,) = model.predict([words], as_is=True)
    for opened in kenlm.Model(tmp_path / "model.lm", kenlm.Config()), kenlm.LanguageModel(model):
        ours, line = pickle.loads(pickle.dumps(opened)), " ".join(words)
        assert ours.score(line) == pytest.approx(expected)
        assert sum(log_prob for log_prob, _, _ in ours.full_scores(line)) == pytest.approx(expected)
        assert ours.score(f"<s> {line} </s>", bos=False, eos=False) == pytest.approx(expected)


def test_states_are_values():
    model, state = kenlm.Model(wordkin.train_lm(TEXT, 3)), kenlm.State()
    assert model.BaseScore(state, TEXT[0][0], kenlm.State()) == model.score(TEXT[0][0], False, False)
    model.BeginSentenceWrite(state)
    kept = copy.copy(state)
    assert len({state, kept, copy.deepcopy(state), pickle.loads(pickle.dumps(state))}) == 1
    model.BaseScore(state, TEXT[0][0], state)
    assert state != kept
    assert (state < kept) != (kept < state)


def test_bytes_that_are_not_utf8_and_wrong_types_are_as_in_kenlm(pair):
    real, theirs, ours = pair
    line = b"caf\xe9 " + TEXT[30][0].encode()
    assert ours.score(line) == pytest.approx(theirs.score(line), abs=1e-4)
    assert ours.perplexity(line) == pytest.approx(theirs.perplexity(line), rel=1e-4)
    assert [oov for *_, oov in ours.full_scores(line)] == [oov for *_, oov in theirs.full_scores(line)]
    for module, model in (real, theirs), (kenlm, ours):
        assert b"caf\xe9" not in model
        with pytest.raises(TypeError):
            model.BaseScore(module.State(), TEXT[30][0].encode(), module.State())
        with pytest.raises(TypeError):
            model.score(TEXT[30])
        model.NullContextWrite(state := module.State())
        assert len({state, module.State()}) == 1


def test_the_settings_for_loading_are_those_of_kenlm():
    real = pytest.importorskip("kenlm")
    for name in "Config", "LoadMethod", "ARPALoadComplain":
        theirs, ours = (m.Config() if name == "Config" else getattr(m, name) for m in (real, kenlm))
        expected = {key: getattr(theirs, key) for key in dir(theirs) if not key.startswith("_")}
        assert {key: getattr(ours, key) for key in expected} == expected


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(OSError, match="No such file"):
        kenlm.Model(tmp_path / "missing.arpa")


def heard(spoken, misheard):
    """Make a recogniser's log probabilities, which slightly favour the letters that it mishears."""
    frames = np.random.default_rng(0).uniform(1e-4, 2e-3, (2 * len(spoken), len(LABELS)))
    for place, (right, wrong) in enumerate(zip(spoken, misheard, strict=True)):
        frames[2 * place, LABELS.index(right)] += 0.4
        frames[2 * place, LABELS.index(wrong)] += 0.6
        frames[2 * place + 1, 0] = 1
    return np.log(frames / frames.sum(1, keepdims=True))


@pytest.mark.parametrize("settings", [{}, {"alpha": 0.9, "beta": 0.2, "lm_score_boundary": False}])
@pytest.mark.parametrize("end", ["", " "])
def test_a_beam_search_goes_as_with_kenlm(settings, end, tmp_path):
    pytest.importorskip("kenlm")
    pyctcdecode = pytest.importorskip("pyctcdecode")
    from wordkin.compat.pyctcdecode import build_ctcdecoder

    model = wordkin.train_lm(EXAMPLES / "forecasts.txt", 3, lowercase=True)
    model.save(path := tmp_path / "model.arpa")
    logits = heard(f"heavy rain is likely{end}", f"heavy rein as lively{end}")
    theirs = pyctcdecode.build_ctcdecoder(LABELS, str(path), **settings).decode_beams(logits, 20, -99)
    ours = build_ctcdecoder(LABELS, path, **settings).decode_beams(logits, 20, -99)
    assert len(ours) > 1
    assert [beam[0] for beam in ours] == [beam[0] for beam in theirs]
    assert [beam[-1] for beam in ours] == pytest.approx([beam[-1] for beam in theirs], abs=1e-4)


def test_the_decoder_is_built_with_the_arguments_of_pyctcdecode(caplog):
    pyctcdecode = pytest.importorskip("pyctcdecode")
    from wordkin.compat.pyctcdecode import build_ctcdecoder

    ours, theirs = (
        [(each.name, each.default) for each in inspect.signature(function).parameters.values()]
        for function in (build_ctcdecoder, pyctcdecode.build_ctcdecoder)
    )
    assert ours == theirs
    assert build_ctcdecoder(LABELS).decode(heard("rain", "rein")) == "rein"
    model = wordkin.train_lm(EXAMPLES / "forecasts.txt", 3, lowercase=True)
    build_ctcdecoder(LABELS, kenlm_model_path=model)
    assert "seem to agree" not in caplog.text
    build_ctcdecoder([label.upper() for label in LABELS], model)
    assert "seem to agree" in caplog.text


def test_a_class_mixture_corrects_a_recogniser(monkeypatch, tmp_path):
    pyctcdecode = pytest.importorskip("pyctcdecode")
    from wordkin.compat.pyctcdecode import build_ctcdecoder

    monkeypatch.delattr(pyctcdecode.language_model, "kenlm", raising=False)
    model = wordkin.train_lm(EXAMPLES / "forecasts.txt", 3, classes=EXAMPLES / "forecast-classes.tsv")
    logits = heard("heavy rain is likely", "heavy rein as lively")
    assert pyctcdecode.build_ctcdecoder(LABELS).decode(logits) == "heavy rein as lively"
    decoder = build_ctcdecoder(LABELS, model)
    assert decoder.decode(logits) == "heavy rain is likely"
    with pytest.raises(wordkin.InputError, match="Save the model"):
        decoder.save_to_dir(str(tmp_path))
