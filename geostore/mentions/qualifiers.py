"""Whether one name says where another is, as "Texas" does in "Paris, Texas"."""

from geostore.compiling import part
from geostore.gazetteer.name_index import Names

_AREAS_TRIED = 6  # a name's less likely places are hardly ever what a qualifier means


@part
def lies_in(names: Names, entry: int, area: int) -> bool:
    held = (names.areas[entry, 0] == area) | (names.areas[entry, 1] == area) | (names.areas[entry, 2] == area)
    return held and names.places[entry] != area


@part
def is_qualified(names: Names, entry: int, qualifier: int) -> bool:
    """Whether the name `qualifier` can mean an area that holds the place of this entry of the index."""
    for outer in range(
        names.starts[qualifier], min(names.starts[qualifier + 1], names.starts[qualifier] + _AREAS_TRIED)
    ):
        if lies_in(names, entry, names.places[outer]):
            return True
    return False


@part
def qualifies(names: Names, qualifier: int, name: int) -> bool:
    """Whether it can mean an area that holds any place of the other name."""
    entry = names.starts[name]
    while entry < names.starts[name + 1] and not is_qualified(names, entry, qualifier):
        entry += 1
    return entry < names.starts[name + 1]
