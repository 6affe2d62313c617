"""The list of what to gather: the shipped one, or a user's copy."""

import re
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from omgim.errors import InputError

SHIPPED_LIST = Path(__file__).with_name("sources.yaml")
LANGUAGE_SLOT = "{lang}"
_DEFAULT_SUITE = "bookworm"


def _check_debian_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9.+-]+", name.replace(LANGUAGE_SLOT, "xx")):
        raise ValueError(f"{name!r} is not the name of a Debian package")
    return name


def _check_wheel_name(name: str) -> str:
    # pip builds, and so runs, whatever it is given as a path, an address or an archive's name.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name):
        raise ValueError(f"{name!r} is not the bare name of a Python package")
    return re.sub(r"[-_.]+", "-", name).lower()


def _check_suite(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,63}", name):
        raise ValueError(f"{name!r} is not the name of a Debian release, such as {_DEFAULT_SUITE}")
    return name.lower()


_DebianName = Annotated[str, AfterValidator(_check_debian_name)]
_WheelName = Annotated[str, AfterValidator(_check_wheel_name)]
_ONE_OR_MORE = BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
_MAY_BE_EMPTY = BeforeValidator(lambda entries: [] if entries is None else entries)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DebianPackage(_Strict):
    package: Annotated[list[_DebianName], Field(min_length=1), _ONE_OR_MORE]
    english: _DebianName | None = None
    licence: str


class Wheel(_Strict):
    package: Annotated[list[_WheelName], Field(min_length=1), _ONE_OR_MORE]
    licence: str


class SourceList(_Strict):
    suite: Annotated[str, AfterValidator(_check_suite)] = _DEFAULT_SUITE
    debian: Annotated[list[DebianPackage], _MAY_BE_EMPTY] = []
    wheels: Annotated[list[Wheel], _MAY_BE_EMPTY] = []
    installed: Annotated[list[str], _MAY_BE_EMPTY] = []


def read_source_list(path: Path) -> SourceList:
    remedy = "`omgim gather --list_sources` prints a list to start from."
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(f"{path}{line}: not valid YAML. Put a name that has {{lang}} in quotes; {remedy}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected the sections debian, wheels and installed. {remedy}")
    try:
        return SourceList.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ", ".join(f"entry {step + 1}" if isinstance(step, int) else step for step in first["loc"][:3])
        fault = "expected package and licence" if first["type"] == "model_type" else first["msg"]
        raise InputError(f"{path}, {place}: {fault.removeprefix('Value error, ')}. {remedy}") from None
