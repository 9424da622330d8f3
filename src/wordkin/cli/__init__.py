"""The command line: printing, progress and exit codes around the Python API."""
