"""Builds the result classes from the JSON objects of the native module."""

from collections.abc import Mapping
from typing import Any, TypeVar

Record = TypeVar("Record")


def record(cls: type[Record], json: Mapping[str, Any]) -> Record:
    """Build the dataclass `cls`. Keys that it has no field for are ignored, so the JSON may grow."""
    fields = vars(cls)["__dataclass_fields__"]
    return cls(**{key: value for key, value in json.items() if key in fields})
