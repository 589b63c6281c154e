"""The kinds of value that requests share, each with its checks."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from geostore.client import MAX_NAME_LENGTH, checks
from geostore.files.limits import MAX_ID_CHARACTERS
from geostore.gazetteer.within import parse_within

MAX_DOCUMENTS = 10_000  # in one request
MAX_WAIT_S = 60
_MAX_FIELDS = 100


class Strict(BaseModel):
    """A misspelt field is refused, since ignoring it would give a wrong answer in silence."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_quickly(cls, given: Any) -> Any:
        """Each unknown field would otherwise get an error of its own, and a body has room for millions."""
        if isinstance(given, dict) and len(given) > _MAX_FIELDS:
            raise ValueError("There are far more fields than are known: /docs lists them")
        return given


def _printable(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise ValueError("A name must be printable, and not blank")
    return name


def _id_as_text(id: Any) -> Any:
    return checks.text(str(id)) if type(id) in (int, str) else id


def _not_boolean(number: Any) -> Any:
    if isinstance(number, bool):
        raise ValueError("Input should be a number")
    return number


def _well_formed(within: str) -> str:
    parse_within(within)
    return within


_NUMBER = BeforeValidator(_not_boolean)

Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_printable)]
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARACTERS), BeforeValidator(_id_as_text)]
Key = Annotated[int, Field(ge=0, lt=2**63)]
Text = Annotated[str, AfterValidator(checks.text)]
Latitude = Annotated[float, Field(ge=-90, le=90), _NUMBER]
Longitude = Annotated[float, Field(ge=-180, le=180), _NUMBER]
Kilometres = Annotated[float, Field(gt=0, le=1e9), _NUMBER]
Within = Annotated[str, Field(max_length=2000), AfterValidator(checks.text), AfterValidator(_well_formed)]
Wait = Annotated[float, Field(ge=0, le=MAX_WAIT_S)]
