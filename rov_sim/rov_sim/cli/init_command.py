"""`rov init`: a commented mission for an outline."""

import json
import os
from pathlib import Path

from rov_common.errors import InputError
from rov_guidance.formats.outlines import read_outline

_UNSEEN = 0.35  # m² for each metre of wall, most of it in corners

_TEMPLATE = """\
# A survey of {area_m2:,.0f} m². Look at it with `rov plan`, and rehearse it with `rov survey`.
# `rov check` prints every other key, with the value that it would have.

area:
  file: {file}
{name}  # Local metres count east and north from here: [latitude, longitude].
  origin_deg: [{latitude}, {longitude}]
  # The outline is a wall. Say true if it is open water, or list the edges that are: [1, 2].
  open_water: false

vehicle: bluerov2_heavy   # or the path of your own vehicle file
water_density: 1025       # sea water; a lake is 1000
tether: {{length: 150}}     # m that can be paid out
battery: {{capacity_wh: 266}}

dives: auto               # as many as the battery and the tether need
boat: true                # the planner says where to anchor. From a quay, put this in its place:
# launch: [{east:.1f}, {north:.1f}]    # start and end at the surface, here

# These follow from the vehicle, the sonar, the current and the navigation, unless you give them.
# cruise_speed: 0.4       # m/s over the ground
# standoff: 1.5           # m from walls and holes

target_altitude: {altitude:g}        # m above the bed; or target_depth: -5
seabed:                   # until one of these is given, a level bed is assumed
  # depth: -12
  # file: chart.tif

sonar:
  type: multibeam         # or sidescan, or disc with a swath_width
  opening_deg: 120
  range: {range:g}
overlap: 0.2              # of neighbouring swaths

# current:
#   velocity: [0.1, 0, 0] # east, north, up, m/s

requirements:
  coverage: {coverage:.2f}          # of the whole area; a rehearsal flies infill to reach it
  battery_reserve: 0.2    # left at the end of each dive
"""


def init(outline_path: Path, name: str | None, out: Path | None) -> None:
    """Write a commented mission file for an outline. An existing file is never overwritten."""
    outline = read_outline(outline_path, name)
    target = out or Path(f"{outline_path.stem}.yaml")
    if target.is_dir():
        target /= f"{outline_path.stem}.yaml"
    inside = outline.area.point_on_surface()
    # A large area is given a wider swath, so that the first plan has a workable number of lanes.
    altitude = min(max(round(outline.area.area**0.5 / 300), 3), 15)
    text = _TEMPLATE.format(
        area_m2=outline.area.area,
        file=_quoted(_path_from(target.resolve().parent, outline_path.resolve())),
        name=f"  name: {_quoted(name)}\n" if name else "",
        latitude=outline.frame and outline.frame.latitude,
        longitude=outline.frame and outline.frame.longitude,
        east=inside.x,
        north=inside.y,
        altitude=altitude,
        coverage=min(max(1 - _UNSEEN * outline.area.length / outline.area.area, 0.5), 0.97),
        range=max(30, 3 * altitude),
    )
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{target}: it is there already; choose another name with --out") from None
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}") from None
    print(f"Wrote {target}")


def _path_from(folder: Path, file: Path) -> str:
    """With slashes, which every system reads. No relative path leads to another Windows drive."""
    return (Path(os.path.relpath(file, folder)) if file.drive == folder.drive else file).as_posix()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
