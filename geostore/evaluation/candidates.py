"""What an evaluation compares: every method or preset, with every choice of settings, on every kind of text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.evaluation.experiments import PLAIN, steps_of
from geostore.methods.presets import PRESETS
from geostore.methods.settings import Settings, choose_settings, parse_overrides

_MOST_CANDIDATES = 200


class Candidate(NamedTuple):
    name: str
    settings: Settings
    experiment: str = PLAIN


def parse_choices(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Read `KEY=A,B` strings. Commas part the choices, so slashes part the items of a list: `levels=4/64,4/64/256`."""
    choices: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, equals, values = assignment.partition("=")
        for value in values.split(","):
            ((name, parsed),) = parse_overrides([key + equals + value]).items()
            if parsed not in choices.setdefault(name, []):
                choices[name].append(parsed)
    return choices


def named_settings(methods: Sequence[str], presets: Sequence[str]) -> dict[str, Settings]:
    """The preset "all" stands for every one."""
    presets = [each for preset in presets for each in (PRESETS if preset == "all" else [preset])]
    by_method = {method: choose_settings(method) for method in methods}
    return by_method | {preset: choose_settings(preset=preset) for preset in presets}


def candidates(
    bases: Mapping[str, Settings], choices: Mapping[str, Sequence[Any]], experiments: Sequence[str]
) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    combinations = islice(product(*choices.values()), _MOST_CANDIDATES + 1)
    for (base, settings), values, experiment in product(bases.items(), combinations, experiments or [PLAIN]):
        steps_of(experiment)
        overrides = dict(zip(choices, values, strict=True))
        words = [f"{key}={_written(value)}" for key, value in overrides.items()]
        name = " ".join([base, *words, *([] if experiment == PLAIN else [experiment])])
        found[name] = Candidate(name, Settings.from_json(settings.to_json() | overrides), experiment)
        if len(found) > _MOST_CANDIDATES:
            raise InputError(f"That is more than {_MOST_CANDIDATES} combinations: compare fewer at a time.")
    return list(found.values())


def _written(value: Any) -> str:
    return "/".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
