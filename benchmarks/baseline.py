"""The published method in plain scikit-learn: the baseline that every ratio is measured against.

HEALPix levels Nside 4, 64, 256, 1024; log TF x IDF (x ICF at Nside 64); one default LinearSVC a node; greedy descent;
the answer is the centre of the leaf cell. It is a fair baseline: each node sees only the terms of its own documents,
and prediction is batched node by node.
"""

import warnings

import healpy
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

NSIDES = (4, 64, 256, 1024)


def groups(labels):
    """Yield (label, row numbers) for each distinct label."""
    order = np.argsort(labels, kind="stable")
    values, starts = np.unique(labels[order], return_index=True)
    yield from zip(values.tolist(), np.split(order, starts[1:]), strict=True)


class ThesisBaseline:
    def __init__(self, icf=True):
        self.icf = icf

    def fit(self, texts, lat, lon):
        self.counter = CountVectorizer(dtype=np.float64)
        counts = self.counter.fit_transform(texts)
        cells = [healpy.ang2pix(n, lon, lat, nest=True, lonlat=True) for n in NSIDES]
        self.term_weight = np.log2(len(texts) / counts.getnnz(axis=0))
        if self.icf:
            classes, of_row = np.unique(cells[1], return_inverse=True)
            membership = sparse.csr_matrix((np.ones(len(texts)), (of_row, np.arange(len(texts)))))
            self.term_weight *= np.log2(len(classes) / (membership @ counts).getnnz(axis=0))
        x = self._weigh(counts)
        self.levels = []
        for parents, children in zip([np.zeros(len(texts), int), *cells], cells, strict=False):
            self.levels.append({p: self._fit_node(x[r], children[r]) for p, r in groups(parents)})
        return self

    def predict(self, texts):
        x = self._weigh(self.counter.transform(texts))
        cell = np.zeros(len(texts), int)
        for nodes in self.levels:
            for parent, rows in list(groups(cell)):
                cell[rows] = self._apply_node(nodes[parent], x, rows)
        lon, lat = healpy.pix2ang(NSIDES[-1], cell, nest=True, lonlat=True)
        return lat, (lon + 180) % 360 - 180

    def weights_bytes(self):
        return sum(node[1].nbytes for level in self.levels for node in level.values() if not isinstance(node, int))

    def _weigh(self, counts):
        counts.data = np.log2(1 + counts.data) * self.term_weight[counts.indices]
        return normalize(counts)

    @staticmethod
    def _fit_node(x, y):
        if x.nnz == 0 or (y == y[0]).all():
            return int(y[0])
        terms, local = np.unique(x.indices, return_inverse=True)
        x = sparse.csr_matrix((x.data, local.astype(np.int32), x.indptr), (len(y), len(terms)))
        with warnings.catch_warnings(action="ignore"):
            svm = LinearSVC(random_state=0).fit(x, y)
        return terms, np.ascontiguousarray(svm.coef_.T, np.float32), svm.intercept_, svm.classes_

    @staticmethod
    def _apply_node(node, x, rows):
        if isinstance(node, int):
            return node
        terms, weights, bias, classes = node
        x = x[rows]
        local = np.minimum(np.searchsorted(terms, x.indices), len(terms) - 1)
        known = (x.data * (terms[local] == x.indices)).astype(np.float32)
        scores = sparse.csr_matrix((known, local, x.indptr), (len(rows), len(terms))) @ weights + bias
        return classes[(scores[:, 0] > 0).astype(int) if len(classes) == 2 else scores.argmax(axis=1)]
