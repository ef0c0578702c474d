"""The estimators, by scikit-learn's own checks and against its own estimators."""

import unittest
import warnings

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.cluster import DBSCAN
from sklearn.exceptions import SkipTestWarning
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from autotune.sklearn import KNeighborsTransformer, NearestNeighbors
from python.answers import A, B, normal

CLUSTERS = np.arange(45) % 3
POINTS = 20 * np.eye(3, 5)[CLUSTERS] + normal(45, 5)


class Estimators(unittest.TestCase):
    def test_scikit_learns_checks_pass(self):
        warnings.simplefilter("ignore", SkipTestWarning)
        for estimator in (NearestNeighbors(), KNeighborsTransformer()):
            statuses = [result["status"] for result in check_estimator(estimator)]
            self.assertGreater(statuses.count("passed"), 35)

    def test_graphs_are_scikit_learns(self):
        for metric, mode in [("euclidean", "distance"), ("cosine", "connectivity")]:
            ours, theirs = (
                kind(n_neighbors=4, metric=metric, mode=mode).fit(B)
                for kind in (KNeighborsTransformer, neighbors.KNeighborsTransformer)
            )
            assert_allclose(ours.transform(A).toarray(), theirs.transform(A).toarray(), 1e-5)
            assert_array_equal(ours.kneighbors()[1], theirs.kneighbors()[1])

    def test_more_neighbours_than_rows_are_refused(self):
        with self.assertRaisesRegex(ValueError, "n_neighbors is 21, .* allows 20"):
            NearestNeighbors(n_neighbors=21).fit(A).kneighbors()

    def test_the_transformer_feeds_dbscan(self):
        steps = KNeighborsTransformer(n_neighbors=10), DBSCAN(eps=8, metric="precomputed")
        assert_array_equal(make_pipeline(*steps).fit_predict(POINTS), CLUSTERS)

    def test_the_transformer_feeds_tsne(self):
        tsne = TSNE(perplexity=5, metric="precomputed", init="random", random_state=0)
        plane = make_pipeline(KNeighborsTransformer(n_neighbors=16), tsne).fit_transform(POINTS)
        nearest = NearestNeighbors(n_neighbors=1).fit(plane).kneighbors()[1]
        assert_array_equal(CLUSTERS[nearest[:, 0]], CLUSTERS)
