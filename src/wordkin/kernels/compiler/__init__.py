"""The compiler, which runs in processes of its own. Nothing else imports Numba, or these modules."""
