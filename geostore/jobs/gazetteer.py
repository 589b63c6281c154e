"""The gazetteer that answers for a collection, from the places that the store holds."""

import numpy as np

from geostore import arrays
from geostore.gazetteer.own_places import with_own_places
from geostore.jobs.model_cache import derived_file
from geostore.store import places
from geostore.store.collections import Collection
from geostore.store.server.database import Connection


def own_places(connection: Connection, collection: Collection | None) -> arrays.Arrays | None:
    if collection is None or not collection.places_version:
        return None

    def build() -> arrays.Arrays:
        names, lat, lon, population = places.read(connection, collection.id)
        ignored = places.ignored(connection, collection.id)
        return with_own_places(names, np.array(lat), np.array(lon), np.array(population), ignored)

    return arrays.mapped(derived_file(connection, f"places-{collection.id}-{collection.places_version}"), build)
