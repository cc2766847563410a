"""The `mesh` section of a vehicle file: a shape to show, which the physics never sees."""

import io
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_common.io.files import read_bytes
from rov_common.io.schema import BadKeyError, Positive, Schema, Vector

MAX_TRIANGLES = 20_000
_MAX_BYTES = 128 * 1024 * 1024
_FORMATS = (".stl", ".obj", ".ply", ".glb")


class Mesh(Schema):
    """A mesh file that shows the vehicle, and where it sits in the body frame."""

    file: str = Field(
        description="Path of an STL, OBJ, PLY or GLB mesh, relative to the file that names it."
    )
    scale: Positive | None = Field(
        None,
        description="Length of the mesh's unit, m; by default such that the mesh just fits inside"
        " `size`.",
    )
    rpy_deg: Vector = Field(
        (0.0, 0.0, 0.0),
        description="Rotation of the mesh about the vehicle's x, then y, then z axis, degrees.",
    )
    centre: Vector = Field(
        (0.0, 0.0, 0.0),
        description="Centre of the mesh's bounding box from the centre of gravity, m, in the"
        " vehicle's axes.",
    )

    @model_validator(mode="after")
    def _check_file(self) -> Self:
        path = Path(self.file)
        if path.suffix.lower() not in _FORMATS:
            raise BadKeyError("file", f"{path}: should end in one of {', '.join(_FORMATS)}")
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise BadKeyError("file", f"{path}: larger than {_MAX_BYTES >> 20} MiB")
        except OSError as error:
            raise BadKeyError("file", f"{path}: {error.strerror}") from None
        if not path.is_file():
            raise BadKeyError("file", f"{path}: not a plain file")
        return self

    @property
    def copy_name(self) -> str:
        """The name of the mesh's copy in a folder of results."""
        return f"mesh{Path(self.file).suffix.lower()}"

    def triangles(self, size: Vector) -> Array:
        """Read the mesh as (n, 3, 3) corners of triangles, m, body, for a hull of `size`, m."""
        from scipy.spatial.transform import Rotation  # slow to import

        turn = Rotation.from_euler("xyz", self.rpy_deg, degrees=True).as_matrix()
        corners = _read_triangles(Path(self.file)) @ turn.T
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        scale = self.scale or 1 / np.max((high - low) / size)
        return np.asarray(_simplified(corners - (low + high) / 2) * scale + self.centre)


def as_section(mesh: Any) -> Any:
    """Expand a bare path given for `mesh` into the section that it stands for."""
    return {"file": mesh} if isinstance(mesh, str) else mesh


def _read_triangles(path: Path) -> Array:
    import trimesh  # slow to import

    content, kind = io.BytesIO(read_bytes(path, _MAX_BYTES)), path.suffix[1:].lower()
    try:
        corners = np.array(trimesh.load_mesh(content, kind, skip_materials=True).triangles)
    except Exception:  # its readers raise whatever a damaged file leads them to
        corners = np.zeros(0)
    if not corners.size or not 0 < np.ptp(corners, axis=(0, 1)).max() < np.inf:
        raise InputError(f"{path}: mesh.file: no triangles could be read from it as {kind.upper()}")
    return corners


def _simplified(corners: Array) -> Array:
    """Corners are merged on an ever coarser grid until few enough triangles are left."""
    cell = np.ptp(corners) / 256
    while len(corners) > MAX_TRIANGLES:
        cells = np.round(corners / cell)
        keys = cells @ (1.0, 2.0**10, 2.0**20)
        _, merged = np.unique(keys.ravel(), return_inverse=True)
        sums = np.column_stack([np.bincount(merged, each) for each in corners.reshape(-1, 3).T])
        faces = np.unique(merged.reshape(-1, 3), axis=0)
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        corners, cell = (sums / np.bincount(merged)[:, None])[faces], cell * 1.4
    return corners
