"""One random job through the product, as a user would take it, and then before the judge."""

import io
import json
import tempfile
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import judge
from judge_water import Prospect, prospect
from random_jobs import random_job

from rov_common.errors import InputError
from rov_sim.cli import plan_command
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.output.summary import summary_json

_OTHER_SEED = 1_000_003


@dataclass
class Trial:
    seed: int
    prospect: Prospect
    verdict: str = "refused"  # or passed, failed, unflown or crashed
    reason: str = ""
    second_outcome: str = ""  # of a mission that passed, flown with another seed
    second_passed: bool = False
    false_pass: list[judge.Fault] = field(default_factory=list)
    unsafe: list[judge.Fault] = field(default_factory=list)


def try_job(seed: int) -> Trial:
    with tempfile.TemporaryDirectory() as name:
        job, out = random_job(seed, Path(name)), Path(name, "plan")
        trial = Trial(seed, prospect(job))
        try:
            _try(job, out, trial)
        except Exception:
            trial.verdict, trial.reason = "crashed", traceback.format_exc()
        trial.reason = trial.reason.replace(f"{job.path}: ", "")
    return trial


def _try(job, out, trial):
    try:
        rehearsal = _plan(job, out)
    except InputError as error:
        trial.reason = str(error)
        return
    summary = json.loads((out / "summary.json").read_text())
    if not judge.exported(out):
        trial.reason = " ".join(danger["sentence"] for danger in summary["dangers"])
        return
    trial.verdict = {True: "passed", False: "failed", None: "unflown"}[summary["passed"]]
    trial.reason = _shortfalls(summary)
    trial.unsafe = judge.export_faults(job, out)
    if summary["passed"]:
        trial.false_pass = _pass_faults(job, summary, rehearsal, "rehearsal")
        result = fly(Mission.load(str(job.path), [f"seed={trial.seed + _OTHER_SEED}"]))
        second = json.loads(summary_json(vars(result.summary)))
        trial.second_outcome, trial.second_passed = second["outcome"], second["passed"]
        trial.reason = _shortfalls(second)
        if second["passed"]:
            trial.false_pass += _pass_faults(job, second, result, "second flight")


def _plan(job, out):
    """Run `rov plan`, and return the flight behind its verdict, whose track it does not write."""
    forecasts, forecast = [], plan_command.forecast

    def keep(*arguments, **options):
        forecasts.append(forecast(*arguments, **options))
        return forecasts[-1]

    with (
        mock.patch.object(plan_command, "forecast", keep),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        plan_command.plan(str(job.path), [], out)
    return forecasts[-1].result


def _shortfalls(summary):
    ending = [] if summary.get("outcome", "completed") == "completed" else [summary["message"]]
    unmet = [each for each in summary["requirements"] if not each["passed"]]
    return "; ".join(
        ending + ["{name} {achieved:.3g} for {required:.3g}".format(**each) for each in unmet]
    )


def _pass_faults(job, summary, result, flight):
    track = dict(zip(result.columns, result.track.T, strict=True))
    faults = judge.admitted_faults(job, summary) + judge.pass_faults(job, summary["dives"], track)
    return [judge.Fault(kind, f"{flight}: {detail}") for kind, detail in faults]
