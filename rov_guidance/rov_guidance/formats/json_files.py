"""Reading the two JSON formats: GeoJSON, and QGroundControl's .plan."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from rov_common.errors import InputError, naming
from rov_guidance.formats.drawing import MAX_NESTING, Drawing, Fence, Rings
from rov_guidance.site.frame import MAX_RANGE

_TOO_DEEP = f"nested more than the limit of {MAX_NESTING} levels deep"


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{key[:40]}: given twice in one object")
    return members


def parse_json(content: bytes) -> Drawing:
    """Read the shapes and fences of a GeoJSON file or a QGroundControl .plan."""
    try:
        document = json.loads(content, object_pairs_hook=_each_key_once)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: not JSON ({error.msg}); an outline is a"
            " GeoJSON, .kml, .kmz or .plan file"
        ) from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as GeoJSON in UTF-8") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    is_plan = isinstance(document, dict) and "fileType" in document
    return _read_plan(document) if is_plan else _read_geojson(document)


def _read_geojson(document: Any) -> Drawing:
    collected = _kind(document) == "featurecollection"
    drawing = Drawing(crs=_legacy_crs(document.get("crs")))
    for number, feature in enumerate(_list(document, "features") if collected else [document], 1):
        with naming(f"feature {number}"):
            geometry = feature.get("geometry") if _kind(feature) == "feature" else feature
            drawing.add(_name(feature), list(_polygons(drawing, geometry, 0)))
    return drawing


def _kind(member: Any) -> str:
    if not isinstance(member, dict) or not isinstance(member.get("type"), str):
        raise InputError("expected a GeoJSON object, which has a 'type'")
    return str(member["type"]).strip().lower()


def _list(member: dict[str, Any], key: str) -> list[Any]:
    values = member.get(key)
    if not isinstance(values, list):
        raise InputError(f"a {member['type']} needs a list of {key!r}")
    return values


def _name(feature: dict[str, Any]) -> str:
    properties = feature.get("properties")
    pairs = properties.items() if isinstance(properties, dict) else ()
    names = [value for key, value in pairs if key.lower() == "name" and value is not None]
    identifier = feature.get("id")
    return str(names[0]) if names else identifier if isinstance(identifier, str) else ""


def _legacy_crs(member: Any) -> str | None:
    """RFC 7946 dropped `crs`, but GIS programs still write it for projected layers."""
    match member:
        case None:
            return None
        case str(name) | {"properties": {"name": str(name)}}:
            return name
        case {"properties": {"code": code}}:
            return f"EPSG:{code}"
    raise InputError("crs: expected the name of a coordinate system, such as EPSG:32619")


def _polygons(drawing: Drawing, geometry: Any, nesting: int) -> Iterator[Rings]:
    if nesting > MAX_NESTING:
        raise InputError(_TOO_DEEP)
    kind = None if geometry is None else _kind(geometry)
    if kind in (None, "point", "multipoint"):
        return
    if kind == "geometrycollection":
        for member in _list(geometry, "geometries"):
            yield from _polygons(drawing, member, nesting + 1)
        return
    if kind not in ("polygon", "multipolygon", "linestring", "multilinestring"):
        raise InputError(f"{geometry['type']!r:.40} is not a GeoJSON geometry")
    coordinates = _list(geometry, "coordinates")
    parts = coordinates if kind.startswith("multi") else [coordinates]
    if kind.endswith("linestring"):
        yield from drawing.closed(parts)
        return
    for rings in filter(None, parts):
        if not isinstance(rings, list):
            raise InputError(f"expected a list of rings, not {rings!r:.40}")
        yield [drawing.ring(ring) for ring in rings]


class _Item(BaseModel):
    kind: str = Field("", alias="complexItemType")
    polygon: Any = None


class _Mission(BaseModel):
    items: list[_Item] = Field([], fail_fast=True)


class _PolygonFence(BaseModel):
    inclusion: bool
    polygon: Any


class _Circle(BaseModel):
    center: Any
    radius: float = Field(gt=0, le=MAX_RANGE)


class _CircleFence(BaseModel):
    inclusion: bool
    circle: _Circle


class _GeoFence(BaseModel):
    polygons: list[_PolygonFence] = Field([], fail_fast=True)
    circles: list[_CircleFence] = Field([], fail_fast=True, max_length=1000)
    polygon: Any = None  # version 1 had a single inclusion fence


class _PlanFile(BaseModel):
    kind: Literal["Plan"] = Field(alias="fileType")
    mission: _Mission = _Mission.model_validate({})
    fence: _GeoFence = Field(_GeoFence.model_validate({}), alias="geoFence")


def _read_plan(document: dict[str, Any]) -> Drawing:
    try:
        plan = _PlanFile.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        cause = "expected an object" if first["type"] == "model_type" else first["msg"]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {cause}") from None
    drawing = Drawing(latitude_first=True)
    with naming("Survey polygon"):
        for item in plan.mission.items:
            if item.kind.lower() == "survey":
                drawing.add("", [[drawing.ring(item.polygon)]])
    with naming("geoFence"):
        if plan.fence.polygon:
            drawing.fences.append(Fence(True, drawing.ring(plan.fence.polygon)))
        for fence in plan.fence.polygons:
            drawing.fences.append(Fence(fence.inclusion, drawing.ring(fence.polygon)))
        for disc in plan.fence.circles:
            centre = drawing.ring([disc.circle.center])
            drawing.fences.append(Fence(disc.inclusion, centre, disc.circle.radius))
    if not drawing.shapes and not any(fence.inclusion for fence in drawing.fences):
        raise InputError("the plan has neither a Survey item nor an inclusion fence")
    return drawing
