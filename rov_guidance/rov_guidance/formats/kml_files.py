"""Reading KML, and KMZ, which is KML in a zip archive."""

import io
import zipfile
import zlib
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from rov_common.errors import InputError, naming
from rov_guidance.formats.drawing import MAX_NESTING, MAX_OUTLINE_BYTES, Drawing, Rings

MAX_ELEMENTS = 500_000
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError)


def parse_kmz(content: bytes) -> Drawing:
    """Read the polygons of the main KML document in a KMZ archive."""
    try:
        name, kml = _main_document(zipfile.ZipFile(io.BytesIO(content)))
    except InputError:
        raise
    except (*_ZIP_FAULTS, RuntimeError) as error:  # the last for a password or an odd method
        raise InputError(f"not a readable KMZ archive ({error})") from None
    with naming(name):
        return parse_kml(kml)


def _main_document(archive: zipfile.ZipFile) -> tuple[str, bytes]:
    """The first of the topmost .kml files. macOS adds hidden ones that are not KML."""
    names = [
        name
        for name in archive.namelist()
        if name.lower().endswith(".kml") and not name.rpartition("/")[2].startswith(".")
    ]
    if not names:
        raise InputError("the archive holds no .kml file")
    name = min(names, key=lambda each: each.count("/"))
    # Other methods are not KMZ, and zipfile unpacks them with no bound on the size.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{name}: zip it with the ordinary method, deflate")
    with archive.open(name) as file:
        kml = file.read(MAX_OUTLINE_BYTES + 1)
    if len(kml) > MAX_OUTLINE_BYTES:
        raise InputError(f"{name}: unzips past the limit of {MAX_OUTLINE_BYTES // 1024:,} KiB")
    return name, kml


def parse_kml(content: bytes) -> Drawing:
    """Read the polygons of a KML document, as one shape for each placemark."""
    root, drawing = _parse_xml(content), Drawing()
    for number, placemark in enumerate(root.iter("Placemark"), 1):
        name = placemark.findtext("name", "").strip()
        with naming(f"placemark {name or number!r}"):
            drawing.add(name, _polygons(drawing, placemark))
    if not drawing.shapes and root.find(".//NetworkLink") is not None:
        raise InputError("it only links to other files; save the polygon itself as KML")
    return drawing


def _polygons(drawing: Drawing, parent: Element) -> list[Rings]:
    parts: list[Rings] = []
    for element in parent:
        if element.tag == "MultiGeometry":
            parts += _polygons(drawing, element)
        elif element.tag == "LineString":
            parts += drawing.closed([_positions(element)])
        elif element.tag == "LinearRing":
            parts.append([drawing.ring(_positions(element))])
        elif element.tag == "Polygon":
            outer = element.findall("outerBoundaryIs/LinearRing")
            if len(outer) != 1:
                raise InputError("a Polygon needs one LinearRing in its outerBoundaryIs")
            rings = outer + element.findall("innerBoundaryIs/LinearRing")
            parts.append([drawing.ring(_positions(ring)) for ring in rings])
    return parts


def _positions(line: Element) -> list[list[str]]:
    """KML allows no space beside a comma, but people type one and Google Earth forgives it."""
    text = ",".join(piece.strip() for piece in line.findtext("coordinates", "").split(","))
    positions = [position.rstrip(",").split(",") for position in text.split()]
    for position in positions:
        if len(position) > 3:
            raise InputError(
                f"{','.join(position)!r:.60} is not longitude,latitude[,height]; use decimal"
                " points, and a space between one point and the next"
            )
    return positions


def _parse_xml(content: bytes) -> Element:
    """A tree without namespaces, of which KML has had several. Entities are refused."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    nesting = elements = 0

    def start(tag: str, _: dict[str, str]) -> None:
        nonlocal nesting, elements
        nesting, elements = nesting + 1, elements + 1
        if nesting > MAX_NESTING or elements > MAX_ELEMENTS:
            raise InputError(
                f"more than the limit of {MAX_NESTING} levels or {MAX_ELEMENTS:,} elements"
            )
        builder.start(tag.rpartition(":")[2], {})

    def end(tag: str) -> None:
        nonlocal nesting
        nesting -= 1
        builder.end(tag.rpartition(":")[2])

    def refuse(*_: object) -> None:
        raise InputError("it declares XML entities, which KML does not use; remove its DOCTYPE")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(content, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two for encodings
        raise InputError(f"not well-formed KML ({error})") from None
    return builder.close()
