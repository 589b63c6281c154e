"""The settings that a model is trained with, and stored with."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from math import inf
from typing import Any

from geostore.errors import InputError
from geostore.methods.presets import METHOD_DEFAULTS, PRESETS
from geostore.methods.registry import COMPONENTS, LANGUAGE_MODELS, component

_LARGEST = {"balance": 1, "order": 9, "beam": 1000, "similar_examples": 1000, "seed": 2**32 - 1}


@dataclass(frozen=True)
class Settings:
    method: str = "ranked"
    grid: str = "healpix"
    levels: tuple[int, ...] = (1, 4, 16, 64)
    terms: str = "salient"
    weighting: str = "tfidf"
    terms_per_document: int = 32  # 0 keeps all
    node_model: str = "quick-svm"
    examples_per_node: int = 100_000  # 0 keeps all
    cost: float = 1.0  # the classifiers' C
    tolerance: float = 0.5
    smallest_weight: float = 0.12  # smaller classifier weights are dropped
    balance: float = 0.0  # 1 gives every child of a node the same weight, however few its examples
    order: int = 0  # of a language model's n-grams; 0 is 6 for characters and 2 for tokens
    smoothing: float = 1.0  # how far a child's distribution leans on the one below it
    shared_above: int = 0  # a context or word that more children have is modelled once for all; 0 shares none
    beam: int = 2
    point: str = "centroid"
    similar_examples: int = 16
    held_out: int = 8000  # examples that measure the error and calibrate the radius; 0 does neither
    without: tuple[str, ...] = ()  # sources that `ranked` leaves out
    seed: int = 0

    def __post_init__(self) -> None:
        for setting, choices in COMPONENTS.items():
            _check_choice(setting, getattr(self, setting), choices)
        for source in self.without:
            from geostore.methods.ranked.source import source_settings  # it loads the whole engine

            _check_choice("source", source, source_settings())
        if not self.levels or list(self.levels) != sorted(set(self.levels)):
            raise InputError(f"The levels must rise, such as 4,64,256, and {self.levels} do not.")
        for name, value in asdict(self).items():
            positive = name in ("cost", "tolerance", "beam", "similar_examples", "smoothing")
            if isinstance(value, int | float) and not (0 < value < inf if positive else 0 <= value < inf):
                raise InputError(f"The setting {name} must be {'above 0' if positive else '0 or more'}, not {value}.")
        for name, most in _LARGEST.items():
            if getattr(self, name) > most:
                raise InputError(f"The setting {name} must be at most {most:,}, not {getattr(self, name)}.")
        if self.node_model in LANGUAGE_MODELS and self.method != "svm":
            raise InputError(f"The node model {self.node_model} needs the method svm, or a preset such as htm-tokens.")

    @property
    def ngram_order(self) -> int:
        return self.order or (2 if self.node_model == "tokens" else 6)

    def component(self, setting: str) -> Any:
        if setting == "method" and self.node_model in LANGUAGE_MODELS:
            setting = "node_model"
        return component(setting, getattr(self, setting))

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Settings":
        return cls(**{name: _convert(name, value) for name, value in values.items()})


def choose_settings(method: str | None = None, preset: str | None = None, **overrides: Any) -> Settings:
    """A preset's settings or a method's defaults, with any overrides that are not None."""
    if preset is None:
        method = method or Settings.method
        _check_choice("method", method, METHOD_DEFAULTS)
        chosen = METHOD_DEFAULTS[method]
    else:
        _check_choice("preset", preset, PRESETS)
        chosen = PRESETS[preset]
        if method not in (None, chosen["method"]):
            raise InputError(f"The preset {preset} is for the method {chosen['method']}: leave out the method.")
    return Settings.from_json(chosen | {name: value for name, value in overrides.items() if value is not None})


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` strings. The items of a list are separated by commas or slashes."""
    overrides = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"Write a setting as KEY=VALUE, such as beam=4, not {assignment!r}.")
        name = name.strip().replace("-", "_")
        overrides[name] = _convert(name, value.strip())
    return overrides


def _convert(name: str, value: Any) -> Any:
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Settings)}
    _check_choice("setting", name, kinds)
    try:
        if not hasattr(kinds[name], "__args__"):
            return kinds[name](value)
        items = value.replace("/", " ").replace(",", " ").split() if isinstance(value, str) else value
        return tuple(map(kinds[name].__args__[0], items))
    except (TypeError, ValueError):
        raise InputError(f"The setting {name} takes a value like {getattr(Settings, name)!r}, not {value!r}.") from None


def _check_choice(what: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")
