"""Has each PDF converted in a child process, so that a hostile one cannot take this one down."""

import os
import sys

from . import _native

# Unlike `-m gatepost`, this finds the package where it is, and never in the current folder.
_WORKER = "import sys; sys.path[0] = sys.argv.pop(1); import gatepost.__main__ as m; m.main()"


def use_worker_process() -> None:
    # A program that embeds or freezes Python cannot be started as an interpreter.
    name = os.path.basename(sys.executable or "").lower()
    if name.startswith(("python", "pypy")) and not getattr(sys, "frozen", False):
        packages = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
        _native.set_pdf_worker(sys.executable, ["-c", _WORKER, packages])
