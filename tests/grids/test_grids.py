import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from geostore.errors import InputError
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.grids.triangular import corners_of, triangles_at
from geostore.methods.registry import component

LEVELS = {"healpix": (1, 4, 64, 1024), "htm": (0, 1, 5, 9), "kdtree": (1, 3, 6, 9)}
EDGES = [(lat, lon) for lat in (-90, -45, 0, 41.810314895778596, 90) for lon in (-180, -90, 0, 45, 90, 180)]

positions = st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)) | st.sampled_from(EDGES), min_size=1)
every_grid = pytest.mark.parametrize("name", LEVELS)


def points_of(places):
    return unit_vectors(*np.array(places, float).T)


def scattered(count, seed=0):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def fitted(name, points, levels=None):
    kind, levels = component("grid", name), levels or LEVELS[name]
    return kind(levels, kind.fit(levels, points))


@every_grid
@given(examples=positions, others=positions)
@example(examples=EDGES, others=EDGES)
def test_children_nest_and_centres_map_back(name, examples, others):
    grid = fitted(name, np.vstack([points_of(examples), scattered(100)]))
    paths = grid.paths(np.vstack([points_of(examples + others), scattered(300)]))
    for level in range(1, paths.shape[1]):
        assert len(np.unique(paths[:, : level + 1], axis=0)) == len(np.unique(paths[:, level]))
    centres = grid.centres(paths[:, -1])
    np.testing.assert_allclose(np.linalg.norm(centres, axis=1), 1)
    np.testing.assert_array_equal(grid.paths(centres), paths)


@every_grid
@given(places=positions)
@example(places=EDGES)
def test_a_point_has_one_cell_whatever_points_come_with_it(name, places):
    grid, points = fitted(name, scattered(200)), points_of(places)
    alone = np.vstack([grid.paths(point[None]) for point in points])
    np.testing.assert_array_equal(grid.paths(points), alone)


@pytest.mark.parametrize(("name", "level", "cells"), [("healpix", 2, 48), ("htm", 2, 128), ("kdtree", 5, 32)])
def test_the_cells_of_a_level_cover_the_globe(name, level, cells):
    points = np.vstack([scattered(20_000), points_of(EDGES)])
    assert len(np.unique(fitted(name, points, (level,)).paths(points))) == cells


@given(places=positions)
@example(places=EDGES)
def test_a_point_lies_in_its_own_triangle_and_inside_no_other(places):
    points, cells = points_of(places), np.arange(8 * 4**3, 16 * 4**3)
    weights = np.linalg.solve(corners_of(cells, 3).transpose(0, 2, 1)[None], points[:, None, :, None])
    depth, own = weights[..., 0].min(axis=2), triangles_at(points, 3)[:, None] == cells
    assert (own.sum(axis=1) == 1).all()
    assert (depth[own] > -1e-9).all()
    assert (depth[~own] < 1e-9).all()


@pytest.mark.parametrize(("name", "level", "most_km"), [("healpix", 1024, 7), ("htm", 20, 0.03)])
@given(places=positions)
@example(places=EDGES)
def test_a_point_is_near_the_centre_of_its_cell(name, level, most_km, places):
    points = points_of(places)
    grid = fitted(name, points, (level,))
    assert (arc_km(points, grid.centres(grid.paths(points)[:, 0])) < most_km).all()


def test_a_lone_triangle_merges_with_its_empty_siblings():
    lone, pair = 8 * 4**3, [9 * 4**3, 9 * 4**3 + 1]
    points = corners_of(np.array([lone, *pair, lone + 2]), 3).mean(axis=1)
    assert fitted("htm", points[:3], (3,)).paths(points)[:, 0].tolist() == [lone // 4, *pair, lone // 4]


def test_the_kd_tree_gives_its_leaves_equal_shares_and_leaves_a_pile_whole():
    city = points_of(np.random.default_rng(0).normal((48.85, 2.35), 0.5, (640, 2)))
    sizes = np.unique(fitted("kdtree", city, (4,)).paths(city), return_counts=True)[1]
    assert (len(sizes), sizes.min() >= 39, sizes.max() <= 41) == (16, True, True)
    pile = city[:1].repeat(100, axis=0)
    assert set(fitted("kdtree", pile).paths(city).ravel()) == {1}


@pytest.mark.parametrize(("name", "levels"), [("healpix", (3,)), ("htm", (4, 64)), ("kdtree", (0, 4))])
def test_levels_that_a_grid_cannot_have_are_refused(name, levels):
    with pytest.raises(InputError, match="levels"):
        fitted(name, scattered(10), levels)
