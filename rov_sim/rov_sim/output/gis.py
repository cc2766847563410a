"""The files that say where things are: plans, gaps, and the grid as a GeoTIFF."""

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.coverage.coverage_map import OUTSIDE
from rov_guidance.formats.exports import gaps_geojson, plan_geojson, qgc_plan, qgc_warnings
from rov_guidance.planner.plan import Plan, dives_of
from rov_sim.scenario import Scenario
from rov_sim.scoring.coverage import GroundCoverage

Files = dict[str, str | bytes]

GEOGRAPHIC_COLUMNS = ("latitude_deg", "longitude_deg")
_NO_DATA = 255


def latitudes_longitudes(scenario: Scenario, points: Array) -> Array:
    """(k, 2) degrees for (k, 2) places in metres, or (k, 0) if the area is not geographic."""
    frame = scenario.site.outline.frame
    return (
        frame.to_geographic(points)[:, ::-1]
        if frame and len(points)
        else points[:, : 2 * bool(frame)]
    )


def _places_csv(scenario: Scenario, points: Array, heading: str, values: list[str]) -> str:
    degrees = latitudes_longitudes(scenario, points)
    lines = [",".join(["x_m", "y_m", heading, *GEOGRAPHIC_COLUMNS[: degrees.shape[1]]])]
    for (x, y), value, place in zip(points, values, degrees, strict=True):
        lines.append(",".join([f"{x:.7f}", f"{y:.7f}", value, *(f"{each:.9f}" for each in place)]))
    return "\n".join(lines) + "\n"


def plan_files(scenario: Scenario, plan: Plan, stem: str, *, for_ardusub: bool) -> Files:
    """A plan of the scenario's dives as CSV and, if the area is geographic, as GeoJSON.

    For ArduSub, that also gets a `.plan` for each dive.
    """
    site, outline, dives = scenario.site, scenario.site.outline, dives_of(plan)
    first, values = scenario.mission.dive or 1, []
    for index, dive in enumerate(dives):
        depths = scenario.of_dive(index).site.depths_along(dive.points)
        values += [
            f"{kind},{z:.3f},{first + index}" for kind, z in zip(dive.kinds, depths, strict=True)
        ]
    files: Files = {f"{stem}.csv": _places_csv(scenario, plan.points, "kind,z_m,dive", values)}
    if not outline.frame or len(plan.points) < 2:
        return files
    files[f"{stem}.geojson"] = plan_geojson(plan, outline.area, outline.frame)
    prefix = "dive" if stem == "plan" else stem
    for index, dive in enumerate(dives if for_ardusub else ()):
        files[f"{prefix}-{index + 1}.plan" if len(dives) > 1 else f"{stem}.plan"] = qgc_plan(
            dive,
            outline.frame,
            scenario.tuning.cruise_speed,
            depth=site.target_depth,
            altitude=site.target_altitude,
            surfaces=scenario.job.dives[index].launch is not None,
            fence=outline.fence,
            keep_out=outline.keep_out,
        )
    return files


def ardusub_remarks(scenario: Scenario, files: Files) -> list[tuple[str, str]]:
    """What to tell the user about the .plan files among these, or about there being none."""
    if not scenario.site.outline.frame:
        return [("Note", "GeoJSON and a .plan need a geographic area, or area.origin_deg.")]
    names = [name for name in files if name.endswith(".plan")]
    if not names:
        return [("Note", "No .plan is written, as the route is not safe to dive.")]
    warnings = dict.fromkeys(text for name in names for text in qgc_warnings(str(files[name])))
    which = f"{names[0]} is" if len(names) == 1 else f"{names[0]} to {names[-1]} are"
    note = f"{which} for ArduSub. A rehearsal uses our controller, not ArduSub's."
    return [*(("Warning", text) for text in warnings), ("Note", note)]


def gap_places(ground: GroundCoverage) -> Array:
    """(k, 2): a point inside each gap, in metres east and north."""
    return np.asarray(shapely.get_coordinates(shapely.point_on_surface(ground.gaps)))


def ground_files(ground: GroundCoverage) -> Files:
    """The gaps as CSV and perhaps GeoJSON, and the passes over each cell as a GeoTIFF."""
    scenario, gaps = ground.scenario, ground.gaps
    areas = [f"{gap.area:.3f}" for gap in gaps]
    files: Files = {"gaps.csv": _places_csv(scenario, gap_places(ground), "area_m2", areas)}
    if frame := scenario.site.outline.frame:
        files["gaps.geojson"] = gaps_geojson(gaps, frame)
    return {**files, "coverage.tif": _geotiff(ground)}


def _geotiff(ground: GroundCoverage) -> bytes:
    """Each cell's passes, with the northernmost row first as GIS programs expect."""
    from rasterio.io import MemoryFile
    from rasterio.transform import Affine

    coverage, frame = ground.map, ground.scenario.site.outline.frame
    passes = np.where(coverage.values == OUTSIDE, _NO_DATA, np.minimum(ground.passes, _NO_DATA - 1))
    height, width = passes.shape
    layout = {"width": width, "height": height, "count": 1, "dtype": "uint8", "nodata": _NO_DATA}
    a, b, c, d, e, f = coverage.transform[:6]
    transform = Affine(a, -b, c + b * height, d, -e, f + e * height)
    place = {"crs": frame and frame.crs, "transform": transform}
    with MemoryFile() as memory:
        with memory.open(driver="GTiff", compress="deflate", **layout, **place) as image:
            image.write(passes[::-1].astype(np.uint8), 1)
            image.set_band_description(1, "passes")
        return bytes(memory.read())
