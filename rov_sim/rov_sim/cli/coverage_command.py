"""`rov coverage`: score recorded dives together, and plan the infill that they still need."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from rov_common.compiled import announce_compilation
from rov_common.errors import InputError
from rov_common.interrupt import deferred_interrupts
from rov_common.io.output import write_files
from rov_guidance.dives.check import Danger
from rov_guidance.dives.resurvey import infill_job
from rov_guidance.formats.dives import read_dive
from rov_sim.cli import terminal
from rov_sim.copies import saved_yaml
from rov_sim.output import plots
from rov_sim.output.gis import ardusub_remarks, ground_files, plan_files
from rov_sim.output.report import render_report
from rov_sim.output.run_folder import start_run
from rov_sim.output.summary import summary_json
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import site_cautions
from rov_sim.scoring.clearances import least_clearance
from rov_sim.scoring.coverage import GroundCoverage, coverage_figures
from rov_sim.scoring.forecast import forecast
from rov_sim.scoring.recorded import RecordedDive
from rov_sim.scoring.replay import replay
from rov_sim.scoring.verdict import on_requirements


def coverage(name: str, logs: Sequence[Path], overrides: Sequence[str], out: Path | None) -> bool:
    """Score logs, write their folder and print their figures. True if they meet the mission."""
    announce_compilation(terminal.note)
    scenario = Scenario.load(name, overrides)
    dives = [RecordedDive(scenario, read_dive(log, scenario.site.outline.frame)) for log in logs]
    for first, second in combinations(dives if scenario.mission.passes > 1 else [], 2):
        if first.repeats(second):
            names = f"{first.dive.name} and {second.dive.name}"
            raise InputError(f"{names} are logs of one dive, which would count as two passes")
    stretches = [stretch for dive in dives for stretch in dive.stretches]
    ground = replay(scenario, stretches)
    clearance = min((least_clearance(scenario, part[:, 1:4]) for part in stretches), default=0.0)
    verdicts = on_requirements(scenario, {"coverage": ground.map.share, "clearance": clearance})
    infill, dangers = _infill(ground) or (None, [])
    warnings = [*site_cautions(scenario), *(text for dive in dives for text in dive.warnings())]
    warnings += [f"The infill is not safe to dive. {danger.sentence}" for danger in dangers]

    pen_up = np.full((1, 2), np.nan)
    track = np.vstack([pen_up, *(np.vstack([part[:, 1:3], pen_up]) for part in stretches)])
    pictures = {"coverage": plots.draw_coverage(scenario, "Coverage", ground.map, track)}
    files = ground_files(ground)
    if infill:
        pictures["infill"] = plots.draw_route(
            scenario, "Infill: not safe" if dangers else "Infill to fly", infill.job.plan, None
        )
        files |= plan_files(infill, infill.job.plan, "infill", for_ardusub=not dangers)

    figures = [*coverage_figures(ground.figures()), ("Gaps", str(len(ground.gaps)))]
    facts = [(each.dive.name, str(each)) for each in dives]
    files["report.html"] = render_report(
        ground,
        source="recorded",
        mission_yaml=saved_yaml(scenario.resolved, scenario.copies),
        notes=[("warning", text) for text in warnings],
        verdicts=verdicts,
        figures=figures,
        facts=facts,
        pictures=pictures,
    )
    passed = all(verdict.passed for verdict in verdicts)
    summary = {
        "source": "recorded",
        "passed": passed,
        "requirements": verdicts,
        "warnings": warnings,
    }
    summary |= {**ground.figures(), "clearance_m": clearance, "logs": [d.figures() for d in dives]}
    files |= {f"{key}.png": picture for key, picture in pictures.items()}
    with deferred_interrupts():
        folder = start_run(out, name, scenario)
        write_files(folder, {**files, "summary.json": summary_json(summary)})

    remarks = [("Requirement", str(each)) for each in verdicts] + [("Warning", w) for w in warnings]
    logged = [("Log", f"{label}: {text}") for label, text in facts]
    notes = ardusub_remarks(scenario, files) if infill else []
    terminal.show_rows([*remarks, *logged, *figures, ("Folder", str(folder)), *notes])
    return passed


def _infill(ground: GroundCoverage) -> tuple[Scenario, list[Danger]] | None:
    """The dives that fill the gaps, and the dangers that their check and their rehearsal find."""
    scenario = ground.scenario
    job = infill_job(scenario.job, ground.map, scenario.mission.requirements.coverage or 1.0)
    if not job:
        return None
    infill = scenario.with_stages(scenario.mission, job=job)
    try:
        with terminal.progress("Rehearsing the infill") as show_progress:
            return infill, forecast(infill, show_progress).dangers
    except InputError as error:  # the tide table may end first, and the logs still have a score
        return infill, [Danger("tide", f"It cannot be rehearsed: {error}.")]
