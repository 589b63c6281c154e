"""The fastest peer: napkinXC's label tree (C++, all cores) on the same job. It needs the extra `benchmarks`.

Labels are HEALPix cells at Nside 256, features are scikit-learn's log TF-IDF, and the answer is the mean of the cell's
training points. The settings are the fastest of five tried on wikipedia_en.
"""

import tempfile

import healpy
import numpy as np
from napkinxc.models import PLT
from sklearn.feature_extraction.text import TfidfVectorizer


class NapkinPeer:
    def fit(self, texts, lat, lon):
        _, labels = np.unique(healpy.ang2pix(256, lon, lat, nest=True, lonlat=True), return_inverse=True)
        self.centres = np.zeros((labels.max() + 1, 3))
        np.add.at(self.centres, labels, healpy.ang2vec(lon, lat, lonlat=True))
        self.vectorizer = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
        self.folder = tempfile.TemporaryDirectory()
        self.model = PLT(
            self.folder.name, seed=0, loss="l2", liblinear_c=1, tree_search_type="beam", beam_search_width=4
        )
        self.model.fit(self.vectorizer.fit_transform(texts), [[label] for label in labels.tolist()])
        self.model.load()
        return self

    def predict(self, texts):
        found = [top[0] for top in self.model.predict(self.vectorizer.transform(texts), top_k=1)]
        lon, lat = healpy.vec2ang(self.centres[found], lonlat=True)
        return lat, (lon + 180) % 360 - 180
