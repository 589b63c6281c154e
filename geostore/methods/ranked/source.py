"""What a source of evidence is, and finding the sources: each subclass in the folder `sources` is one."""

import importlib
import pkgutil
import weakref
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from geostore.arrays import Arrays
from geostore.methods.ranked import sources
from geostore.methods.ranked.evidence import Pieces

if TYPE_CHECKING:
    from geostore.methods.ranked.batch import Batch, Knowledge


class Support(IntEnum):
    """What a piece says about the county, region and country that it lies in."""

    NOTHING = -1
    NAMED = 0  # the text names the smallest of them, and so a place in the others
    HOLDS_NAMED = 1  # the text names a place in them
    HOLDS_SIMILAR = 2  # the text is like examples in them


class Source:
    """A batch of texts goes in, and weighted points come out. A subclass needs `name`, `proposes` and `gather`."""

    name: ClassVar[str]
    proposes: ClassVar[int]  # how many of a text's best pieces become candidates
    precedence: ClassVar[int] = 100  # the sources take turns to propose, lower numbers first
    votes: ClassVar[bool] = True  # whether its pieces support every candidate near them
    support: ClassVar[Support] = Support.NOTHING
    confines_itself: ClassVar[bool] = False  # if not, its pieces outside a text's confinement are dropped for it
    features: ClassVar[tuple[str, ...]] = ()  # the names of what `describe` adds to the features of every source
    setting: ClassVar[str] = ""  # what the setting `without` calls it, where that is not its name

    def __init__(self, knowledge: "Knowledge") -> None:
        self.knowledge: Knowledge = weakref.proxy(knowledge)  # a cycle would keep each fold's arrays alive

    @staticmethod
    def compile(arrays: Arrays) -> Arrays:
        """What to work out once for a model, given the arrays of its `FittedModel`. It joins `knowledge.arrays`."""
        return {}

    def gather(self, batch: "Batch") -> Pieces | None:
        """The texts' pieces, or None if it has nothing to say of any of them."""
        raise NotImplementedError

    def describe(self, batch: "Batch", pieces: Pieces, candidates: np.ndarray) -> Any:
        """Its own `features`, as texts by features by candidates. `candidates` is texts by (x, y, z) by candidates."""

    def names(self, batch: "Batch", pieces: Pieces) -> np.ndarray | None:
        """For an explanation: the place name that each piece comes from, if they come from names."""
        return None

    def term_scores(self, batch: "Batch", origin: int) -> np.ndarray | None:
        """For an explanation of a single text: how much each entry of its vector speaks for a piece."""
        return None


@cache
def all_sources() -> tuple[type[Source], ...]:
    for module in pkgutil.iter_modules(sources.__path__):
        importlib.import_module(f"{sources.__name__}.{module.name}")
    return tuple(sorted(Source.__subclasses__(), key=lambda source: (source.precedence, source.name)))


def source_settings() -> list[str]:
    """The names that the setting `without` takes."""
    return list(dict.fromkeys(source.setting or source.name for source in all_sources()))
