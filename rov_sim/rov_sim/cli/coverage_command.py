"""`rov coverage`: score recorded dives together, and plan the infill that they still need."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from rov_common.compiled import announce_compilation
from rov_common.errors import InputError
from rov_common.interrupt import deferred_interrupts
from rov_common.io.output import write_files
from rov_guidance.formats.dives import read_dive
from rov_guidance.guidance.infill import infill_for
from rov_guidance.planner.plan import Plan
from rov_sim.cli import terminal
from rov_sim.copies import saved_yaml
from rov_sim.output import plots
from rov_sim.output.gis import ardusub_remarks, ground_files, plan_files
from rov_sim.output.report import render_report
from rov_sim.output.run_folder import start_run
from rov_sim.output.summary import summary_json
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import site_cautions
from rov_sim.scoring.coverage import GroundCoverage, coverage_figures, least_clearance
from rov_sim.scoring.recorded import RecordedDive
from rov_sim.scoring.replay import replay


def coverage(name: str, logs: Sequence[Path], overrides: Sequence[str], out: Path | None) -> bool:
    """Score logs, write their folder and print their figures. True if they meet the mission."""
    scenario = Scenario.load(name, overrides)
    dives = [RecordedDive(scenario, read_dive(log, scenario.site.outline.frame)) for log in logs]
    for first, second in combinations(dives if scenario.mission.passes > 1 else [], 2):
        if first.repeats(second):
            names = f"{first.dive.name} and {second.dive.name}"
            raise InputError(f"{names} are logs of one dive, which would count as two passes")
    announce_compilation(terminal.note)
    stretches = [stretch for dive in dives for stretch in dive.stretches]
    ground = replay(scenario, stretches)
    clearance = min((least_clearance(scenario, part[:, 1:4]) for part in stretches), default=0.0)
    verdicts, infill = ground.verdicts(clearance=clearance), _infill(ground)
    warnings = [*site_cautions(scenario), *(text for dive in dives for text in dive.warnings())]

    pen_up = np.full((1, 2), np.nan)
    track = np.vstack([pen_up, *(np.vstack([part[:, 1:3], pen_up]) for part in stretches)])
    pictures = {"coverage": plots.draw_coverage(scenario, "Coverage", ground.map, track)}
    files = ground_files(ground)
    if infill:
        pictures["infill"] = plots.draw_route(scenario, "Infill to fly", infill, None)
        files |= plan_files(scenario, infill, "infill", for_ardusub=True)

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
    notes = ardusub_remarks(files) if infill else []
    terminal.show_rows([*remarks, *logged, *figures, ("Folder", str(folder)), *notes])
    return passed


def _infill(ground: GroundCoverage) -> Plan | None:
    plan, required = ground.scenario.plan, ground.scenario.mission.requirements.coverage or 1.0
    east, north = plan.outbound.points[0].tolist()
    where = plan.water(), plan.layout, plan.pattern
    infill = infill_for(ground.map, required, *where, (east, north))
    return plan.with_way_home(infill) if infill else None
