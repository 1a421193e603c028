"""Compiles the component once, and runs each call in an instance of its own."""

from typing import Any

from wasmtime import Engine, Store, WasiConfig
from wasmtime.component import Component, Linker, Record, Variant

from imports import PACKAGE, Imports
from values import Refusal


class Discussion:
    def __init__(self, path: str) -> None:
        self.engine = Engine()
        self.component = Component.from_file(self.engine, path)

    def call(self, imports: Imports, export: str, *arguments: Any) -> Any:
        """`export` is `INTERFACE.FUNCTION`, of a function that returns a result."""
        interface, name = export.split(".")
        index = self.component.get_export_index(
            name, self.component.get_export_index(PACKAGE.format(interface))
        )
        with Store(self.engine) as store, Linker(self.engine) as linker:
            store.set_wasi(WasiConfig())
            linker.add_wasip2()
            imports.add_to(linker)
            function = linker.instantiate(store, self.component).get_func(store, index) if index else None
            if function is None:
                raise LookupError(f"The component does not export {export}.")
            try:
                result = function(store, *arguments)
            finally:
                # After a trap the component has dropped nothing.
                imports.unlock()
        if not isinstance(result, Variant):
            result = Variant("err" if isinstance(result, Record) else "ok", result)
        answer: Any = result.payload
        if result.tag == "err":
            raise Refusal(answer.code, answer.message)
        return answer
