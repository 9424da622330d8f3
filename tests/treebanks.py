"""Tiny made-up treebanks, which a parser can learn exactly."""

import random

WORDS = {
    "DET": ["the", "a"],
    "NOUN": ["cat", "dog", "fox"],
    "VERB": ["sees", "bites"],
    "ADV": ["now", "here"],
}
SHAPES = [
    [("DET", 2, "det"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root"), ("DET", 5, "det"), ("NOUN", 3, "obj")],
    [("NOUN", 2, "nsubj:pass"), ("VERB", 0, "root"), ("ADV", 2, "advmod")],
]
CROSSING = [("ADV", 3, "advmod"), ("VERB", 0, "root"), ("NOUN", 2, "obj"), ("DET", 1, "det")]
KEPT = """# sent_id = 1
# text = thecat sees a dog
1-2\tthecat\t_\t_\t_\t_\t_\t_\t_\t_
1\tthe\tle\tDET\tD\t_\t2\tdet\t2:det\t_
2\tcat\t_\tNOUN\tN\t_\t3\tnsubj\t3:nsubj\tGloss=x
3\tsees\t_\tVERB\tV\t_\t0\troot\t0:root\t_
3.1\tsees\t_\tVERB\tV\t_\t_\t_\t3:conj\t_
4\ta\t_\tDET\tD\t_\t5\tdet\t5:det\t_
5\tdog\t_\tNOUN\tN\t_\t3\tobj\t3:obj\t_

"""


def treebank(shapes, count=40):
    rng, text = random.Random(0), ""
    for number in range(count):
        shape = shapes[number % len(shapes)]
        words = [rng.choice(WORDS[tag]) for tag, _, _ in shape]
        text += f"# sent_id = {number}\n# text = {' '.join(words)}\n"
        for place, (word, (tag, head, relation)) in enumerate(zip(words, shape, strict=True), start=1):
            text += f"{place}\t{word}\t_\t{tag}\t{tag[0]}\t_\t{head}\t{relation}\t_\t_\n"
        text += "\n"
    return text


def blanked(text, *columns):
    rows = (line.split("\t") for line in text.split("\n"))
    return "\n".join(
        "\t".join("_" if n in columns and row[0].isdigit() else cell for n, cell in enumerate(row))
        for row in rows
    )
