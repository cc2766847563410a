"""The process of the `rov` command."""

import atexit
import gc
import io
import os
import signal
import sys

from rov_common.errors import RovError


def main() -> None:
    """Run `rov`, and show an error that is the user's to mend as one line."""
    # Until there are results to save, Ctrl-C ends the process at once and without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Collecting among the libraries' objects as they load and unload costs a fifth of a survey.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small: threads only spin
    # Windows gives a pipe or a file its code page, which lacks some of what we print.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    from rov_sim.cli.app import app

    try:
        app(prog_name="rov")
    except (RovError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, RovError) else 1)


if __name__ == "__main__":
    main()
