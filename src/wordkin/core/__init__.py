"""What every other layer stands on: errors, options, progress, threads, memory and safe files."""
