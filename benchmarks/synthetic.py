"""Write seeded synthetic text whose vocabulary and bigrams keep growing, as those of real text do.

python benchmarks/synthetic.py TOKENS [--seed N] > text
"""

import argparse
import sys

import numpy as np
from synthetic_words import LONGEST_WORD, write_block

TOKENS_PER_BLOCK = 1 << 20


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tokens", type=lambda text: int(float(text)))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    text = np.empty(TOKENS_PER_BLOCK * LONGEST_WORD, np.uint8)
    for start in range(0, options.tokens, TOKENS_PER_BLOCK):
        end = write_block((options.seed << 40) + start, min(TOKENS_PER_BLOCK, options.tokens - start), text)
        sys.stdout.buffer.write(text[:end].data)


if __name__ == "__main__":
    main()
