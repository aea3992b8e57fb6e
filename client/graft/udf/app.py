"""A compiled graph program."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graft.connection import Client
from graft.diagnostics import Diagnostic
from graft.errors import CompileError, InputError, RunError, warn_of
from graft.excerpts import Listing
from graft.udf.getters import property_reads
from graft.udf.settings import check_class_reads, checked_config, run_settings, unknown_vertices
from graft.udf.switches import check_switches

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclasses.dataclass(frozen=True)
class Compiled:
    source: str
    reply: dict[str, Any]
    gar: bytes


class App:
    """What `%%udf`, the decorators and `compile_udf` give.

    The source is put together again for each use, and compiled again if it differs. So a
    constant or helper that was redefined in another cell takes effect, as it would in Python.
    """

    def __init__(
        self,
        capture: Callable[[], Listing],
        origin: str,
        options: Mapping[str, Any],
        client: Client | None = None,
    ) -> None:
        self._capture = capture
        # The name goes into the bundle. A cell's number would force a build at every run.
        self._filename = Path(origin).name if origin.endswith(".py") else "cell.py"
        self._options = {name: value for name, value in options.items() if value is not None}
        self._client = client or Client()
        self._listing = Listing()
        self._compiled: Compiled | None = None

    def compile(self, report: Callable[[list[Diagnostic]], None] = warn_of) -> Compiled:
        """Asks the server if the source has changed, and hands `report` what it remarks on."""
        self._listing = self._capture()
        source = self._listing.text
        if self._compiled is None or self._compiled.source != source:
            request = {"source": source, "filename": self._filename, "options": self._options}
            try:
                reply = self._client.post("/udf/compile", request)
            except CompileError as error:
                raise CompileError(error.message, self._locate(error.diagnostics)) from None
            self._compiled = Compiled(source, reply, self._client.artifact(reply, ".gar"))
            report(self.diagnostics)
        return self._compiled

    @property
    def name(self) -> str:
        return str(self.compile().reply["class"])

    @property
    def module(self) -> str:
        return str(self.compile().reply["module"])

    @property
    def source(self) -> str:
        """The Python that was sent, with the constants and helpers that were picked up."""
        return self.compile().source

    @property
    def code(self) -> str:
        """The Cython."""
        return str(self.compile().reply["code"])

    @property
    def gar(self) -> bytes:
        """The bundle, for `graphscope.framework.app.load_app`."""
        return self.compile().gar

    @property
    def diagnostics(self) -> list[Diagnostic]:
        remarks = self.compile().reply["diagnostics"]
        return self._locate(Diagnostic.all_from_json(remarks))

    def save(self, path: str | os.PathLike[str] = ".") -> Path:
        """Writes the bundle to a file, or into a folder as `<module>.gar`."""
        path = Path(path)
        if path.is_dir():
            path /= f"{self.module}.gar"
        path.write_bytes(self.gar)
        return path

    def run(
        self,
        graph: Any,
        /,
        *,
        config: Mapping[str, Any] | None = None,
        engine: str | None = None,
        directed: bool | None = None,
        fragments: int | None = None,
        max_supersteps: int | None = None,
        threads: int | None = None,
        seed: int | str | None = None,
        **settings: Any,
    ) -> DataFrame:
        """Runs the program, and returns the columns `id` and `value`, or a record's fields.

        A `graft.Graph`, or what makes one, runs on the embedded engine, or with `engine="python"`
        under CPython. A GraphScope graph runs on its cluster. Other keywords, and `config`, are
        the program's parameters and what `context.get_config` reads.
        """
        if engine not in (None, "embedded", "python"):
            raise InputError(f'`engine` is "embedded" or "python", not {engine!r}')
        config = {**(config or {}), **settings, **run_settings(threads, seed)}
        limits = {"directed": directed, "fragments": fragments, "max_supersteps": max_supersteps}
        given: dict[str, Any] = {name: value for name, value in limits.items() if value is not None}
        if engine == "python":
            return self._interpret(graph, config, given)
        compiled = self.compile()
        try:
            check_class_reads(compiled.source, config)
            config = checked_config(compiled.source, compiled.reply.get("interface"), config)
            check_switches(compiled.source, config)
            result = self._query(compiled, graph, config, given)
        except RunError as error:
            error.diagnostics = self._locate(error.diagnostics)
            raise
        warn_of(self._locate(unknown_vertices(compiled.source, config, result["id"])))
        return result

    def _interpret(self, graph: Any, config: dict[str, Any], limits: dict[str, Any]) -> DataFrame:
        from graft.udf.cluster import is_cluster_graph
        from graft.udf.interpreted import run_interpreted

        if is_cluster_graph(graph):
            raise InputError('`engine="python"` does not apply to a GraphScope graph')
        self._listing = self._capture()
        source = self._listing.text
        try:
            check_class_reads(source, config)
            check_switches(source, config)
            result = run_interpreted(self._listing, self._options, graph, config, **limits)
        except RunError as error:
            error.diagnostics = self._locate(error.diagnostics)
            raise
        warn_of(self._locate(unknown_vertices(source, config, result["id"])))
        return result

    def _query(
        self, compiled: Compiled, graph: Any, config: dict[str, Any], limits: dict[str, Any]
    ) -> DataFrame:
        from graft.udf import cluster

        reads = property_reads(compiled.source)
        if not cluster.is_cluster_graph(graph):
            from graft.udf.embedded import run_embedded

            return run_embedded(compiled.gar, graph, config, reads=reads, **limits)
        if limits:
            raise InputError(f"`{next(iter(limits))}` does not apply to a GraphScope graph")
        warn_of(self._locate(cluster.edge_id_reads(reads, graph)))
        return cluster.run_on_cluster(compiled.gar, graph, config)

    def _locate(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [self._listing.locate(each) for each in diagnostics]

    def __setattr__(self, name: str, value: Any) -> None:
        """The app stands under its class's name, where `Program.LIMIT = 3` looks as if it works."""
        if not name.startswith("_"):
            raise AttributeError(
                f"setting `{name}` would not change the compiled program; edit its class, "
                "or use a constant outside it or a setting of run()"
            )
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        if self._compiled is None:
            return "<graft.App, not compiled yet>"
        reply = self._compiled.reply
        return "<graft.App {class}: {model}, vd_type={vd_type}, md_type={md_type}>".format(**reply)

    def _repr_html_(self) -> str:
        from graft.display import app_html

        return app_html(self.compile().reply, self.diagnostics)
