"""A session of real GraphScope, with the face of udf_hosts.py. Use it only in the namespaces that
the run scripts set up."""

import hashlib
import importlib
import io
import logging
import os
import shutil
import sys
import tempfile
import zipfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import graphscope
from graphscope.framework.app import load_app

from graft.engine import QueryError
from graft.engine.bundle import Bundle
from graft.engine.parameters import settings_for
from graft.udf.cluster import read_tables
from support import ROOT
from support.udf_hosts import edge_tables, vertex_tables

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft"
LIBRARIES_KEPT = 60
MAX_FRAME_ROWS = 1_000_000
TYPE_NAMES = {"float32": "float", "float64": "double", "object": "string"}


class Cluster:
    """A build takes GraphScope up to a minute and lasts for one session, so libraries are kept.

    GraphScope names each by a hash of the bundle and the graph's type. `quick` ones are not
    optimised, and are kept apart. `log` is a stream for the engine's log.
    """

    def __init__(self, workers, *, quick=True, log=None):
        environment = hashlib.sha256(f"{sys.prefix} {graphscope.__version__}".encode()).hexdigest()
        self._kept = CACHE / "graphscope-builds" / environment[:12] / ("quick" if quick else "full")
        self._kept.mkdir(parents=True, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(prefix="graphscope-"))
        self._apps = {}
        os.environ["GRAPHSCOPE_RUNTIME"] = str(self._folder)
        os.environ["Python_ROOT_DIR"] = sys.prefix  # noqa: SIM112
        os.environ["GRAFT_HEADERS"] = str(self._kept)
        # An idle worker spins, which would starve the compiler.
        os.environ["OMPI_MCA_mpi_yield_when_idle"] = str(int(quick))  # noqa: SIM112
        launcher = ROOT / "tests" / "support" / "quick_no_ccache"
        os.environ["CMAKE_CXX_COMPILER_LAUNCHER"] = str(launcher) if quick else ""
        logging.getLogger("graphscope").disabled = True  # it repeats every error, at length
        graphscope.set_option(show_log=log is not None, log_level="info")
        # A session writes to the streams that are current when it starts.
        with redirect_stdout(log or sys.stdout), redirect_stderr(log or sys.stderr):
            self.session = graphscope.session(cluster_type="hosts", num_workers=workers)
        graphscope.set_option(show_log=False)
        (self._workspace,) = self._folder.glob(f"*/{self.session.session_id}")
        self._link_libraries()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._keep_libraries()
        self.session.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _link_libraries(self):
        """Another session may have built some since this one started."""
        for library in self._kept.glob("lib*.so"):
            link = self._workspace / library.stem.removeprefix("lib") / library.name
            if not link.parent.exists():
                link.parent.mkdir()
                link.symlink_to(library)

    def _keep_libraries(self):
        for library in self._workspace.glob("*/lib*.so"):
            kept = self._kept / library.name
            if not library.is_symlink() and not kept.exists():
                Path(shutil.copy(library, kept.with_suffix(f".{self._folder.name}"))).replace(kept)
        by_age = sorted(self._kept.glob("lib*.so"), key=lambda library: library.stat().st_mtime)
        for library in by_age[:-LIBRARIES_KEPT]:
            library.unlink(missing_ok=True)

    def graph(self, edges, vertices=None, *, directed=True):
        tables = vertex_tables(edges, vertices)
        has_text_ids = any(frame.dtypes.iloc[0] == "object" for frame in tables.values())
        graph = self.session.g(
            directed=directed,
            oid_type="string" if has_text_ids else "int64",
            generate_eid=False,
            retain_oid=False,
        )
        for label, frame in tables.items():
            graph = graph.add_vertices(frame, label)
        for label, source, target, frame in edge_tables(edges):
            loader, properties = self._edge_source(frame)
            graph = graph.add_edges(loader, label, properties, src_label=source, dst_label=target)
        return graph

    def _edge_source(self, frame):
        """GraphScope takes 32-bit floats from a file, but not from a data frame. And its client
        keeps copies of a frame for every query, which for a large graph soon fill the memory."""
        if "float32" not in map(str, frame.dtypes) and len(frame) <= MAX_FRAME_ROWS:
            return frame, None
        path = tempfile.mkdtemp(dir=self._folder) + "/edges.csv"
        frame.to_csv(path, index=False)
        types = {name: str(dtype) for name, dtype in frame.dtypes.iloc[2:].items()}
        return path, [(name, TYPE_NAMES.get(dtype, dtype)) for name, dtype in types.items()]

    def run_app(self, app, graph, **config):
        """`App.run`, with the libraries that other sessions have built."""
        self._link_libraries()
        try:
            return app.run(graph, **config)
        finally:
            self._keep_libraries()

    def query(self, bundle, graph, **config):
        """Runs the bytes of a .gar, and returns GraphScope's context."""
        if bundle not in self._apps:
            self._link_libraries()
            self._apps[bundle] = load_app(io.BytesIO(bundle))
        try:
            return self._apps[bundle](graph, **config)
        except graphscope.AnalyticalEngineInternalError as error:
            raise QueryError.parse(str(error)) or error from None
        finally:
            self._keep_libraries()

    def run(self, bundle, graph, label="v", **config):
        """The values of one label's vertices, by id."""
        if "program.json" not in zipfile.ZipFile(io.BytesIO(bundle)).namelist():
            return values(self.query(bundle, graph, **config), label)
        described = Bundle.read(bundle).interface
        context = self.query(bundle, graph, **settings_for(described["parameters"], config))
        table = read_tables(context, [label], described)[label].set_index("id")
        return table["value"].to_dict() if list(table) == ["value"] else table.to_dict("index")


def own_bundle(path):
    """What GraphScope's own compiler makes of the one class in a file. It is kept, since its module
    is named after the time, and a new one would be built again."""
    kept = CACHE / "graphscope-bundles" / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.gar"
    if not kept.exists():
        sys.path.insert(0, str(path.parent))
        module = vars(importlib.import_module(path.stem))
        sys.path.pop(0)
        (program,) = (each for each in module.values() if hasattr(each, "__decorated__"))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(program._gar)
    return kept.read_bytes()


def values(context, label="v"):
    frame = context.to_dataframe({"id": f"v:{label}.id", "value": f"r:{label}"})
    return dict(zip(frame["id"].tolist(), frame["value"].tolist()))
