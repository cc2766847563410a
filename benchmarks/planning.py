"""The coverage planner on ordinary sites, among many piles, and on a synthetic lake."""

import time

import numpy as np
import shapely
from measure import best_time, in_new_process, peak_megabytes, row, run_rov, table
from shapely import affinity

from rov_guidance.planner import Pattern, Site, make_site, plan_survey, swept_area


def blob(random: np.random.Generator, radius: float, vertices: int) -> shapely.Polygon:
    """A round shore with bays of every size."""
    angles = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    waves = np.arange(2, vertices // 4 + 2)[:, None]
    phases = random.uniform(0, 2 * np.pi, waves.shape)
    radii = radius * np.exp((0.3 * waves**-1.1 * np.cos(waves * angles + phases)).sum(axis=0))
    return shapely.Polygon(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))


def lake(seed: int = 0) -> shapely.Polygon:
    """About 35 km², with 3,000 vertices and 70 islands."""
    random = np.random.default_rng(seed)
    water = blob(random, 3300, 1600)
    while len(water.interiors) < 70:
        island = blob(random, 15 * 12 ** random.uniform(), 20)
        island = affinity.translate(island, *random.uniform(-4500, 4500, 2))
        if water.contains(island.buffer(20)):
            water -= island
    return water


def harbour() -> shapely.Polygon:
    piles = shapely.MultiPoint([(15, 25), (15, 45), (80, 40)]).buffer(0.5, quad_segs=2)
    return shapely.box(0, 0, 100, 60) - shapely.box(45, 0, 55, 35) - piles


def ordinary_site(seed: int) -> tuple[Site, tuple[float, float]]:
    """At least 50 m wide, with one to five piles, and a launch point near its edge.

    It is a basin, a star, a basin with a pier, or an L. Every third has an open edge.
    """
    random = np.random.default_rng(seed)
    width, height = random.uniform((50, 50), (100, 75))
    count, west = random.integers(5, 11), random.uniform(0.3, 0.6) * width
    angles = (np.arange(count) + random.uniform(0, 0.6, count)) * 2 * np.pi / count
    star = random.uniform(32, 55, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    pier = shapely.box(west, 0, west + random.uniform(3, 10), height * random.uniform(0.3, 0.6))
    notch = shapely.box(*random.uniform(0.6, 0.9, 2) * (width, height), 200, 200)
    shapes = [
        shapely.box(0, 0, width, height),
        shapely.Polygon(star),
        shapely.box(0, 0, width + 10, height) - pier,
        shapely.box(0, 0, width + 20, height + 20) - notch,
    ]
    area = affinity.rotate(shapes[seed % 4], random.uniform(0, 180))

    def place(room: float) -> shapely.Point:
        while True:
            point = shapely.Point(random.uniform(area.bounds[:2], area.bounds[2:]))
            if area.contains(point.buffer(room)):
                return point

    for _ in range(random.integers(1, 6)):
        area -= place(4).buffer(random.uniform(0.3, 1), quad_segs=2)
    while (launch := place(1.5)).distance(area.exterior) > 5:
        pass
    opening = None if seed % 3 else shapely.LineString(area.exterior.coords[:2])
    return make_site(area, 1.0, opening, room=6.25), (launch.x, launch.y)


def print_ordinary(seeds: range) -> None:
    table(
        f"{len(seeds)} ordinary sites",
        "Least covered",
        "Route × spacing / area",
        "Both aims met",
        "Time",
    )
    for is_disc in (True, False):
        found = []
        for site, launch in map(ordinary_site, seeds):
            pattern = Pattern(6.25, 5.0, is_disc=is_disc, launch=launch, run_in=1.0 - is_disc)
            start, layout = time.perf_counter(), plan_survey(site, pattern)
            seconds, route = (
                time.perf_counter() - start,
                shapely.LineString(layout.round_trip.points),
            )
            seen = swept_area(layout.plan, pattern) & layout.reachable
            found.append(
                (seen.area / layout.reachable.area, route.length * 5 / site.area.area, seconds)
            )
        shares, ratios, times = np.transpose(found)
        row(
            "disc" if is_disc else "line",
            f"{shares.min():.2%}",
            f"{np.median(ratios):.2f}, at most {ratios.max():.2f}",
            f"{np.sum((shares >= 0.99) & (ratios <= 1.35))} of {len(seeds)}",
            f"{np.median(times):.2f} s",
        )


def print_piles() -> None:
    table("Piles 10 m apart, line footprint", "100", "900", "3,600", "Growth ÷ that of n log n")
    for name, scatter in (("In rows", 0.0), ("Each moved by up to 3 m", 3.0)):
        times, pattern = [], Pattern(6.0, 5.0, is_disc=False, launch=(2.0, 2.0))
        for side in (10, 30, 60):
            places = 10.0 * np.stack(np.mgrid[1 : side + 1, 1 : side + 1], axis=-1).reshape(-1, 2)
            places += np.random.default_rng(0).uniform(-scatter, scatter, places.shape)
            piles = shapely.get_exterior_ring(shapely.box(*(places - 0.3).T, *(places + 0.3).T))
            area = shapely.Polygon(shapely.box(0, 0, *[10 * side + 10] * 2).exterior, list(piles))
            times.append(best_time(lambda a=area, p=pattern: plan_survey(make_site(a, 1.0), p), 2))
        work = np.array([n * np.log(n) for n in (100, 900, 3600)])
        growth = (times / work)[1:] / (times / work)[:-1]
        row(name, *(f"{each:.2f} s" for each in times), "{:.2f} and {:.2f}".format(*growth))


def print_command() -> None:
    commands = ("survey", "basic"), ("plan", "harbour")
    survey, plan = np.min([[run_rov(*each)[0] for each in commands] for _ in range(4)], axis=0)
    table("`rov plan harbour`", "`rov survey basic`", "Ratio")
    row(f"{plan:.2f} s", f"{survey:.2f} s", f"{plan / survey:.2f}")


def measure(name: str, area: shapely.Polygon, standoff: float, pattern: Pattern) -> list[str]:
    results = []

    def plan() -> None:
        layout = plan_survey(make_site(area, standoff), pattern)
        results[:] = layout, swept_area(layout.plan, pattern)

    seconds = best_time(plan, repeats=2)
    layout, swept = results
    length = shapely.LineString(layout.round_trip.points).length
    return [
        f"{name}, {area.area / 1e4:,.1f} ha, {pattern.spacing:g} m spacing",
        "disc" if pattern.is_disc else "line",
        f"{seconds:.2f} s",
        f"{peak_megabytes():.0f} MB",
        f"{100 * (swept & layout.reachable).area / layout.reachable.area:.2f} %",
        f"{length * pattern.spacing / area.area:.2f}",
    ]


def main() -> None:
    print_ordinary(range(1000, 1080))
    print_piles()
    print_command()
    table("Area", "Footprint", "Time", "Peak memory", "Covered", "Route × spacing / area")
    cases = [("Harbour", harbour(), 1.0, 6.0, 5.0), ("Lake", lake(), 5.0, 50.0, 50.0)]
    for name, area, standoff, swath, spacing in cases:
        for is_disc in (True, False):
            pattern = Pattern(swath, spacing, is_disc=is_disc)
            row(*in_new_process(measure, name, area, standoff, pattern))


if __name__ == "__main__":
    main()
