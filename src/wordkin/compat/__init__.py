"""Stand-ins for older programs, which take their flags and write their files.

Each program has a module that runs it, and a `_flags` module that loads without NumPy, for `--help`.
`kenlm` and `pyctcdecode` stand in for Python packages, and are imported by users.
"""
