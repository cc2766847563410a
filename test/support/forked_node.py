"""A node's process, forked from one that has done the imports, which are most of a short test.

It passes over the node's executable and the interpreter's shutdown, so tests of those do not fork.
"""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib import import_module

from rov_common.roles import SURVEY_PACKAGE_OF

_CONTEXT = multiprocessing.get_context("forkserver")
_SLOW_TO_IMPORT = [
    *(f"{package}.nodes.{role}" for role, package in SURVEY_PACKAGE_OF.items()),
    *("rov_sim.output.report", "matplotlib.backends.backend_agg", "rasterio", "pytest"),
]


def _run(module, arguments, environment, log):
    gc.freeze()  # or the collector would copy every page that is shared with the server
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(environment)
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = [module, *map(str, arguments)]
    import_module(module).main()


class ForkedNode:
    """With as much of `subprocess.Popen` as the tests use."""

    def __init__(self, module, arguments, log):
        _CONTEXT.set_forkserver_preload(_SLOW_TO_IMPORT)  # any that is not installed is passed over
        log.touch()
        self._process = _CONTEXT.Process(target=_run, args=(module, arguments, {**os.environ}, log))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)
