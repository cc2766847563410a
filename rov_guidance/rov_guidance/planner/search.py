"""Choosing among layouts: lane angles, passes along the walls, and slits for the tether."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_guidance.planner.footprint import covered
from rov_guidance.planner.lanes import rank_angles
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.tracks import Recipe, Tracks, lay_tracks
from rov_guidance.planner.workspace import Workspace, workspaces
from rov_guidance.site.geometry import axes, legs, length, narrowest
from rov_guidance.water.water import Water

MANY_LANES = 9  # across an area that is not narrow

# A cost is in routes of area / spacing.
_GOOD_COST = 1.32  # at which no other layout is tried
_SHORTLIST = 1.08  # times the best so far, within which a layout is tried with other slits
_WORTHWHILE = 0.995  # of its cost, for a layout to replace an earlier one
_SLIVER_COST = 6.0  # for each share of the area that is missed
_GAP_COST, _NARROW_GAP_COST = 60.0, 16.0  # and more, beyond the slivers that are allowed
_LONG, _LONG_COST = 1.32, 3.0  # beyond this length, a route costs so many times more
_TETHER_COST = 0.03  # for each width of the area in tether
_ODD_ANGLE_COST = 0.02  # for each place by which the lanes' angle is ranked lower
_EXTRA_COST = 0.7  # spacings of route for each track that is no lane, being harder to mosaic
_SPIKE = 2.5  # spacings; a shorter track is left out if it costs more than it sees
_SEARCH_WORK, _PRUNING_WORK = 1000, 400  # tracks, summed over the trials
_LEAST_WORK = 40  # tracks that any trial counts as


class Trial(NamedTuple):
    """One layout, with its tracks as (k, 2) points in metres east and north."""

    cost: float
    angle: float  # of the lanes, rad anticlockwise from east
    workspace: Workspace
    laid: list[Array]  # before the slits and the tether's length cut them
    flown: list[Array]  # in order


class Search:
    """Tries layouts over a region until one is good, or the work allowed is done."""

    def __init__(self, region: shapely.Geometry, water: Water, pattern: Pattern) -> None:
        self._region, self._water, self._pattern = region, water, pattern
        self._is_narrow = narrowest(region)[1] < MANY_LANES * pattern.spacing
        self._angles = (
            rank_angles(region, pattern)[:5] if pattern.angle is None else [pattern.angle]
        )

    def best(self) -> Trial | None:
        """The cheapest layout found; None if no line fits."""
        best, work = None, 0
        for recipe in self._recipes():
            for number, trial in enumerate(self._trials(recipe)):
                work += max(len(trial.flown), _LEAST_WORK)
                if not best or trial.cost < _WORTHWHILE * best.cost:
                    best = trial
                if best.cost <= _GOOD_COST or work > _SEARCH_WORK:
                    return self._without_spikes(best)
                if number > 0 and trial.cost > _SHORTLIST * best.cost:
                    break
        return best and self._without_spikes(best)

    def _recipes(self) -> Iterator[Recipe]:
        for angle in self._angles:
            if self._is_narrow:
                yield Recipe(angle, shortest_pass=math.inf, has_patches=False)
            yield Recipe(angle)
        tighter = (0.92, 7.0), (0.92, 1.5), (0.7, 1.0)
        for depth, shortest in tighter[: 1 if self._pattern.blind else None]:
            for angle in self._angles:
                yield Recipe(angle, depth, 1.2, shortest, 0.1, is_tight=True)

    def _trials(self, recipe: Recipe) -> Iterator[Trial]:
        """The recipe's tracks, with each way of slitting the water."""
        pattern = self._pattern
        shifts = np.arange(pattern.passes) / pattern.passes
        layers = [lay_tracks(self._region, self._water, pattern, recipe, each) for each in shifts]
        laid = [track for layer in layers for tracks in layer for track in tracks]
        missed = self._missed(laid) if laid and not self._is_narrow else None
        for space in workspaces(self._water, pattern, recipe.angle, laid) if laid else ():
            if flown := _in_order(layers, space):
                trial = Trial(math.nan, recipe.angle, space, laid, flown)
                yield self._costed(trial, None if space.cuts(laid) else missed)

    def _without_spikes(self, best: Trial) -> Trial:
        """Leave out the tracks that take a long way round to see very little, the worst first."""
        pattern, work, tried = self._pattern, 0, set[bytes]()
        while pattern.passes == 1 and 1 < len(best.flown) < _PRUNING_WORK:
            space, flown = best.workspace, best.flown
            lengths = np.array([length(track) for track in flown])
            worth = (space.savings(flown) - lengths) / lengths
            is_spare = (lengths < _SPIKE * pattern.spacing) | _is_extra(flown, best.angle)
            keys = [np.sort(track, axis=None).tobytes() for track in flown]
            is_spare &= [key not in tried for key in keys]
            if not is_spare.any():
                break
            worst = int(np.where(is_spare, worth, -np.inf).argmax())
            tried.add(keys[worst])
            if (work := work + max(len(flown), _LEAST_WORK)) > _PRUNING_WORK:
                break
            rest = flown[:worst] + flown[worst + 1 :]
            rest = min(rest, space.order(rest, [], space.start), key=space.cost_of)
            best = min(best, self._costed(best._replace(flown=rest)), key=lambda each: each.cost)
        return best

    def _costed(self, trial: Trial, missed: float | None = None) -> Trial:
        pattern, space, flown, area = self._pattern, trial.workspace, trial.flown, self._region.area
        if missed is None:
            counts_turns = self._is_narrow and pattern.passes == 1
            missed = self._missed(_every_leg(space, flown) if counts_turns else flown)
        extras = _EXTRA_COST * pattern.spacing * _is_extra(flown, trial.angle).sum()
        ideal = pattern.passes * area / pattern.spacing
        cost = (space.cost_of(flown) + extras) / ideal
        if not self._is_narrow:
            cost += max(space.cost_of(flown, with_turns=False) / ideal - _LONG, 0.0) * _LONG_COST
        gap_cost = _NARROW_GAP_COST if self._is_narrow else _GAP_COST
        cost += _SLIVER_COST * missed + gap_cost * max(missed - pattern.slivers, 0.0)
        cost += (_GAP_COST - gap_cost) * max(missed - pattern.most_missed, 0.0)
        cost += _ODD_ANGLE_COST * self._angles.index(trial.angle)
        if space.returns:
            ends = np.vstack([track[[0, -1]] for track in flown])
            cost += _TETHER_COST * space.tether_out(ends).max() / math.sqrt(area)
        return trial._replace(cost=float(cost))

    def _missed(self, tracks: list[Array]) -> float:
        return float((self._region - covered(tracks, self._pattern)).area / self._region.area)


def _in_order(layers: list[Tracks], space: Workspace) -> list[Array]:
    """One coverage after the other, so that a place's passes are well apart."""
    flown: list[Array] = []
    for layer in layers:
        lanes, others = (space.clip(tracks) for tracks in layer)
        start = flown[-1][-1] if flown else space.start
        flown += space.order(lanes, others, start, goes_home=layer is layers[-1])
    return flown


def _is_extra(tracks: list[Array], angle: float) -> NDArray[np.bool_]:
    """Which of the tracks do not run with the lanes."""
    return np.array([np.ptp(track @ axes(angle)[1]) > 1e-6 for track in tracks])


def _every_leg(space: Workspace, flown: list[Array]) -> list[Array]:
    """Where lanes are few, what the sonar sees on its turns is too much to ignore."""
    route, pattern = space.with_way_home(space.join(flown)).points, space.pattern
    if pattern.is_disc:
        return [route]
    return [leg for leg in legs(route) if length(leg) > 3 * pattern.run_in]
