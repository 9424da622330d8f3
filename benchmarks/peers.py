"""The peers that are Python libraries, each as a whole program from file to file.

python benchmarks/peers.py crf-train CONLLU MODEL | crf-tag MODEL TEXT OUTPUT
                         | nbsvm|word-char-svm|char-nb|one-vs-rest TRAIN MODEL [TEST]
                         | udpipe-train CONLLU MODEL [TOKENIZER TAGGER PARSER]
                         | udpipe-parse MODEL CONLLU OUTPUT | udpipe-annotate MODEL TEXT OUTPUT
                         | nltk-charts CFG SENTENCES | nltk-check VAL FORMULA
"""

import math
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def shape(word: str) -> str:
    return re.sub(
        r"(.)\1+",
        r"\1",
        "".join("X" if c.isupper() else "x" if c.islower() else "0" if c.isdigit() else c for c in word),
    )


def crf_features(words: list[str]) -> Iterator[list[str]]:
    """The word, its affixes of 1 to 4 letters, two words on each side, three shapes, and both bigrams."""
    lower, shapes = (
        ["<s>", "<s>", *map(str.lower, words), "</s>", "</s>"],
        ["<s>", *map(shape, words), "</s>"],
    )
    for i, word in enumerate(words):
        before, here, after = lower[i + 1 : i + 4]
        yield [
            *(
                "bias",
                f"w={word}",
                f"b-={before}|{here}",
                f"b+={here}|{after}",
                f"s-={before[-3:]}",
                f"s+={after[-3:]}",
            ),
            *[f"l{offset}={lower[i + offset]}" for offset in range(5)],
            *[f"h{offset}={shapes[i + offset]}" for offset in range(3)],
            *[f"p{n}={here[:n]}" for n in range(1, 5)],
            *[f"s{n}={here[-n:]}" for n in range(1, 5)],
        ]


def crf_train(conllu: str, model: str) -> None:
    import pycrfsuite

    settings = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
    for block in Path(conllu).read_text().split("\n\n"):
        if rows := [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]:
            trainer.append(list(crf_features([row[1] for row in rows])), [row[3] for row in rows])
    trainer.train(model)


def crf_tag(model: str, text: str, output: str) -> None:
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    with Path(text).open() as lines, Path(output).open("w") as file:
        for words in map(str.split, lines):
            print(*map("{}/{}".format, words, tagger.tag(list(crf_features(words)))), file=file)


def labels_and_texts(path: str) -> Iterator[tuple[str, ...]]:
    return zip(*(line.split("\t", 1) for line in Path(path).read_text().strip().split("\n")), strict=True)


def fit_and_predict(pipeline, train: str, model: str, test: str | None) -> None:
    """Train and save a classifier, and print its label for each text of any test file."""
    labels, texts = labels_and_texts(train)
    Path(model).write_bytes(pickle.dumps(pipeline.fit(texts, labels)))
    if test:
        _, texts = labels_and_texts(test)
        print(*pipeline.predict(texts), sep="\n")


def word_char_svm(train: str, model: str, test: str | None = None) -> None:
    """A balanced linear SVM on the sublinear TF-IDF of words, and of 3 to 5 characters inside them."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    characters = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5), min_df=2)
    features = make_union(TfidfVectorizer(sublinear_tf=True), characters)
    fit_and_predict(make_pipeline(features, LinearSVC(class_weight="balanced")), train, model, test)


def char_nb(train: str, model: str, test: str | None = None) -> None:
    """Naive Bayes on the counts of 1 to 5 characters inside words."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    features = CountVectorizer(analyzer="char_wb", ngram_range=(1, 5))
    fit_and_predict(make_pipeline(features, MultinomialNB(alpha=0.1)), train, model, test)


def one_vs_rest(train: str, model: str, test: str | None = None) -> None:
    """A balanced linear SVM for each of several labels, on the sublinear TF-IDF of words."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    def read(path: str) -> tuple[list[list[str]], list[str]]:
        lines, label = Path(path).read_text().strip().split("\n"), re.compile(r"__label__(\S+)")
        return list(map(label.findall, lines)), [label.sub("", line) for line in lines]

    (labels, texts), binarizer = read(train), MultiLabelBinarizer()
    svms = OneVsRestClassifier(LinearSVC(class_weight="balanced"))
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), svms).fit(
        texts, binarizer.fit_transform(labels)
    )
    Path(model).write_bytes(pickle.dumps((binarizer, pipeline)))
    if test:
        for own in binarizer.inverse_transform(pipeline.predict(read(test)[1])):
            print(*own, sep="\t")


def nbsvm(train: str, model: str, test: str | None = None) -> None:
    """A linear SVM for each label, on unigrams and bigrams scaled by naive Bayes log ratios."""
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.svm import LinearSVC

    labels, texts = labels_and_texts(train)
    vectorizer = CountVectorizer(binary=True, ngram_range=(1, 2), token_pattern=r"\S+")
    counts, names, weights, biases = vectorizer.fit_transform(texts), sorted(set(labels)), [], []
    for name in names[len(names) == 2 :]:
        is_own = np.array(labels) == name
        own, others = (1 + np.asarray(counts[rows].sum(axis=0))[0] for rows in (is_own, ~is_own))
        ratios = np.log(own / own.sum()) - np.log(others / others.sum())
        svm = LinearSVC().fit(counts.multiply(ratios).tocsr(), is_own)
        weights.append(svm.coef_[0] * ratios)
        biases.append(svm.intercept_[0])
    Path(model).write_bytes(pickle.dumps((vectorizer, weights, biases)))
    if test:
        _, texts = labels_and_texts(test)
        scores = vectorizer.transform(texts) @ np.transpose(weights) + biases
        best = (scores[:, 0] > 0).astype(int) if len(names) == 2 else scores.argmax(axis=1)
        print(*np.array(names)[best], sep="\n")


def udpipe_train(conllu: str, model: str, tokenizer: str = "", tagger: str = "", parser: str = "") -> None:
    """Each stage takes a string of options: an empty one for its defaults, or "none" to leave it out."""
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(conllu).read_text())
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    Path(model).write_bytes(
        udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), tokenizer, tagger, parser)
    )


def udpipe_parse(model: str, conllu: str, output: str) -> None:
    from ufal import udpipe

    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(loaded, "conllu", udpipe.Pipeline.NONE, udpipe.Pipeline.DEFAULT, "conllu")
    Path(output).write_text(pipeline.process(Path(conllu).read_text()))


def udpipe_annotate(model: str, text: str, output: str) -> None:
    from ufal import udpipe

    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(loaded, "tokenize", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu")
    Path(output).write_text(pipeline.process(Path(text).read_text()))


def nltk_charts(grammar: str, sentences: str) -> None:
    """With its fastest parser, and without listing or counting the trees."""
    import nltk

    rules = nltk.CFG.fromstring(Path(grammar).read_text("latin-1"))
    parser = nltk.parse.LeftCornerChartParser(rules)
    for line in Path(sentences).read_text().splitlines():
        with suppress(ValueError):  # An unknown word.
            parser.chart_parse(line.split())


def nltk_weighted(parser: str, grammar: str, sentences: str, output: str) -> None:
    """Write the log10 of the best tree and of all the trees found. Viterbi's parser finds only the best."""
    import nltk

    rules = nltk.PCFG.fromstring(Path(grammar).read_text("utf-8"))
    chosen = (
        nltk.ViterbiParser(rules, max_time=None) if parser == "viterbi" else nltk.InsideChartParser(rules)
    )
    with Path(output).open("w") as file:
        for line in Path(sentences).read_text("utf-8").splitlines():
            probabilities = [tree.prob() for tree in chosen.parse(line.split())]
            print(math.log10(probabilities[0]), math.log10(sum(probabilities)), file=file)


def nltk_check(valuation: str, formula: str) -> None:
    from nltk import sem

    facts = sem.Valuation.fromstring(Path(valuation).read_text())
    print(sem.Model(facts.domain, facts).evaluate(formula, sem.Assignment(facts.domain)))


if __name__ == "__main__":
    programs = crf_train, crf_tag, udpipe_train, udpipe_parse, udpipe_annotate, nltk_charts, nltk_check
    programs += nltk_weighted, nbsvm, word_char_svm, char_nb, one_vs_rest
    {program.__name__.replace("_", "-"): program for program in programs}[sys.argv[1]](*sys.argv[2:])
