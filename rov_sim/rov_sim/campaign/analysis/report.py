"""The report of a campaign, as one self-contained page."""

from pathlib import Path

from rov_common.io.page import render_page
from rov_sim.campaign.analysis.envelope import draw_envelope, planes
from rov_sim.campaign.analysis.findings import Findings
from rov_sim.campaign.analysis.plots import draw_responses
from rov_sim.campaign.analysis.statistics import PASSED
from rov_sim.campaign.analysis.tide_plot import draw_windows
from rov_sim.campaign.bundle import CAMPAIGN_FILE, MISSION_FILE, Bundle

_FIGURES_DRAWN = ("coverage", "cross_track_peak_m", "energy_wh")


def _responses(findings: Findings) -> dict[str, bytes]:
    sample, pictures = findings.sample, {}
    if findings.causes and findings.ranked_inputs:
        factors = [sample.factors[name] for name in findings.ranked_inputs]
        pictures[PASSED] = draw_responses(sample, PASSED, factors)
    for name in _FIGURES_DRAWN:
        if factors := [sample.factors[each.input] for each in findings.effects.get(name, [])[:3]]:
            pictures[name] = draw_responses(sample, name, factors)
    return pictures


def render_report(bundle: Bundle, findings: Findings) -> str:
    """The HTML of a campaign's report."""
    sample, tide = findings.sample, findings.scenario.mission.tide
    return render_page(
        Path(__file__).with_name("report.html.jinja"),
        findings=findings,
        tide=draw_windows(findings, tide) if tide and findings.windows else None,
        envelopes={
            f"{y.name} against {x.name}": draw_envelope(sample, x, y)
            for x, y in planes(sample, findings.ranked_inputs)
        },
        responses=_responses(findings),
        files={name: bundle.files[name].decode() for name in (CAMPAIGN_FILE, MISSION_FILE)},
    )
