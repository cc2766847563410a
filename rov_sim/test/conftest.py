import gc
import signal
import sys
from subprocess import CompletedProcess

import pytest

from rov_sim.__main__ import main


@pytest.fixture
def rov(capsys, monkeypatch):
    """Runs the `rov` command in this process, which has its libraries loaded already."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rov", *map(str, arguments)])
        on_interrupt, thresholds = signal.getsignal(signal.SIGINT), gc.get_threshold()
        capsys.readouterr()
        try:
            with pytest.raises(SystemExit) as ended:
                main()
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
            gc.set_threshold(*thresholds)
        return CompletedProcess(sys.argv, ended.value.code, *capsys.readouterr())

    return run
