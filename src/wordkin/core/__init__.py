"""What every other layer stands on: errors, kernels, threads, files and progress."""
