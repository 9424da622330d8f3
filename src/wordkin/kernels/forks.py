"""Keeping a fork from happening while another thread is in the middle of loading or compiling a kernel."""

import os
import threading

no_fork = threading.RLock()
"""A fork waits for this lock, or the child would inherit locks and pipes that nothing there can release.

It is re-entrant because gevent starts a subprocess by forking.
"""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_fork.acquire, after_in_parent=no_fork.release, after_in_child=no_fork.release
    )
