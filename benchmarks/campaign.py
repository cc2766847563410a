"""A campaign on one worker against two, and its memory as it grows."""

from measure import row, run_rov, settings, table

# A run of a few simulated seconds, so that any cost for each row shows.
TINY = ["area_width=2", "area_height=1"]


def main() -> None:
    run_rov("campaign", "currents", "--set", "runs=2")  # fills the caches
    table("1,000 runs of `basic`, with the report", "Wall time", "× one worker")
    walls = {n: run_rov("campaign", "currents", "--workers", str(n))[0] for n in (1, 2)}
    for workers, wall in walls.items():
        row(f"`--workers {workers}`", f"{wall:.1f} s", f"{walls[1] / wall:.2f}")

    table("Short runs", "Wall time", "Peak memory of the largest process")
    for runs in (1_000, 10_000):
        wall, megabytes = run_rov("campaign", "currents", *settings([*TINY, f"runs={runs}"]))
        row(f"{runs:,}", f"{wall:.1f} s", f"{megabytes:.0f} MB")


if __name__ == "__main__":
    main()
