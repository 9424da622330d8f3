"""Find word classes in raw text, and put them to work.

`cluster` finds the classes, each `train_*` function makes a model, and `load` opens what was saved.
"""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each is loaded on first use, so that `import wordkin` and
# `--help` do not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
