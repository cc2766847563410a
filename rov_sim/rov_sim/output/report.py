"""The report of a simulated or a recorded survey, as one self-contained page."""

from pathlib import Path

from rov_common.io.page import render_page
from rov_sim.output.gis import gap_places, latitudes_longitudes
from rov_sim.scenario import Scenario
from rov_sim.scoring.coverage import GroundCoverage, Verdict

_MOST_GAPS = 20  # listed on the page

Labelled = list[tuple[str, str]]


def _footprint(scenario: Scenario) -> str:
    sonar = scenario.mission.sonar
    turns = (
        "Turns count."
        if sonar.count_turns
        else f"Turns over {sonar.max_turn_rate_deg:g}°/s do not count."
    )
    return f"{scenario.mission.sonar_model.description} {turns}"


def _site_facts(ground: GroundCoverage) -> Labelled:
    scenario = ground.scenario
    frame, seabed, beds = (
        scenario.site.outline.frame,
        scenario.mission.seabed,
        scenario.site.seabed_heights,
    )
    charted = Path(seabed.file).name if seabed.file else "Sloping" if seabed.slope_deg else "Flat"
    heights = " to ".join(dict.fromkeys(f"{z:.1f}" for z in (beds.max(), beds.min())))
    passes = "two separate passes" if scenario.mission.passes > 1 else "one pass"
    return [
        ("Area", f"{scenario.site.outline.area.area:,.1f} m²"),
        (
            "Covered means",
            f"The centre of a {scenario.swath.resolution:.3g} m cell was seen on {passes}",
        ),
        ("CRS", frame.crs if frame else "Local metres, east and north"),
        ("Seabed", f"{charted}, at {heights} m"),
        ("Assumed footprint", _footprint(scenario)),
    ]


def render_report(
    ground: GroundCoverage,
    *,
    source: str,
    mission_yaml: str,
    notes: Labelled,
    verdicts: list[Verdict],
    figures: Labelled,
    facts: Labelled,
    pictures: dict[str, bytes],
) -> str:
    """The HTML of a report whose `source` is simulated or recorded.

    Each note comes with its style: good, warning or bad.
    """
    places = gap_places(ground)[:_MOST_GAPS]
    degrees = latitudes_longitudes(ground.scenario, places)
    gaps = [
        [f"{gap.area:,.2f}", f"{x:.1f}", f"{y:.1f}", *(f"{each:.6f}" for each in place)]
        for gap, (x, y), place in zip(ground.gaps, places, degrees, strict=False)
    ]
    judged = [("good" if each.passed else "bad", f"{each}.") for each in verdicts]
    return render_page(
        Path(__file__).with_name("report.html.jinja"),
        source=source,
        notes=[*judged, *notes],
        figures=figures,
        facts=[*facts, *_site_facts(ground)],
        pictures=pictures,
        gaps=gaps,
        gap_count=len(ground.gaps),
        mission_yaml=mission_yaml,
    )
