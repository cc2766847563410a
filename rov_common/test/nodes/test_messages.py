import numpy as np

from rov_common.nodes.messages import thinned_path


def test_a_thinned_path_keeps_its_corners():
    points = np.vstack(
        [np.linspace([0, 0, -5], [9, 0, -5], 999), np.linspace([9, 1, -5], [0, 1, -5], 999)]
    )
    poses = thinned_path(points, 0, most=10).poses
    corners = [(each.pose.position.x, each.pose.position.y, each.pose.position.z) for each in poses]
    assert corners == [(0, 0, -5), (9, 0, -5), (9, 1, -5), (0, 1, -5)]
