"""Whether plans are safe and passes true, on seeded random jobs before an independent judge."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from measure import row, table


def _trials(seeds: list[int], processes: int) -> list:
    # The generator has this module's name, so it must come first on the path of a new process.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test" / "support"))
    sys.modules.pop("random_jobs", None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try_job = import_module("job_trial").try_job
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        return list(pool.map(try_job, seeds))


def _share(name: str, asked: str, found: list, among: list, listed: list | None = None) -> None:
    share = f" ({len(found) / len(among):.1%})" if among else ""
    seeds = " ".join(str(trial.seed) for trial in (found if listed is None else listed))
    row(name, f"{len(found)} of {len(among)}{share}", asked, seeds)


def main(first: int = 0, count: int = 500, processes: int = 2, verbose: bool = False) -> None:
    trials = _trials(list(range(first, first + count)), processes)
    passed, failed, refused, unflown, crashed = (
        [trial for trial in trials if trial.verdict == verdict]
        for verdict in ("passed", "failed", "refused", "unflown", "crashed")
    )
    diveable = [trial for trial in trials if not trial.prospect.obstacle]
    false = [trial for trial in trials if trial.false_pass]
    unsafe = [trial for trial in trials if trial.unsafe]
    completed = [trial for trial in passed if trial.second_outcome == "completed"]
    stopped = [trial for trial in passed if trial.second_outcome != "completed"]
    short = [trial for trial in completed if not trial.second_passed]
    denied = [trial for trial in refused if not trial.prospect.obstacle]
    missed = [trial for trial in failed if trial.prospect.could_pass]

    table(f"Seeds {first} to {first + count - 1}", "Jobs", "Target", "Seeds at fault")
    _share("Passed", "", passed, trials, [])
    _share("Exported, but failed", "", failed, trials, [])
    _share("Exported, but too long to fly", "", unflown, trials)
    _share("Refused", "", refused, trials, [])
    _share("False passes", "none", false, passed)
    _share("Unsafe exports", "none", unsafe, passed + failed + unflown)
    _share("Passed, and completed with another seed", "at least 98 %", completed, passed, stopped)
    _share("Completed with another seed, but did not pass", "", short, completed)
    _share("Could be dived, but refused", "at most 5 %", denied, diveable)
    _share("Exported and failed, but could have passed", "", missed, failed)
    _share("Exceptions other than `InputError`", "none", crashed, trials)

    print()
    at_fault = {
        trial.seed for trial in false + unsafe + stopped + short + denied + missed + crashed
    }
    for trial in trials:
        if verbose or trial.seed in at_fault:
            faults = [f"{kind}, {detail}" for kind, detail in trial.false_pass + trial.unsafe]
            doubt = trial.prospect.obstacle and f"the judge doubts its {trial.prospect.obstacle}"
            notes = filter(None, [trial.verdict, trial.reason, *faults, doubt])
            print(f"- {trial.seed}: {'; '.join(notes)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=500, help="the number of jobs")
    parser.add_argument("--processes", type=int, default=2, help="how many to try at once")
    parser.add_argument("--verbose", action="store_true", help="describe every job")
    main(**vars(parser.parse_args()))
