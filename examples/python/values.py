"""WIT records and errors, as the wasmtime package passes them."""

from typing import Any

from wasmtime.component import Record


def record(**fields: Any) -> Record:
    """The package looks a field up by its WIT name, hyphens included."""
    made = Record()
    for name, value in fields.items():
        setattr(made, name.replace("_", "-"), value)
    return made


class Refusal(Exception):
    """The WIT's `error`, in either direction."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.record = record(code=code, message=message, hints=[])
