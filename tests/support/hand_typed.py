"""Bundles around the programs in tests/engine/programs, which test the runtime alone."""

import hashlib
import io
import json
import zipfile

from support import ROOT

RUNTIME = ROOT / "compiler" / "udf" / "runtime"
PROGRAMS = ROOT / "tests" / "engine" / "programs"


def bundle(name, vd_type="double", *, edit=lambda text: text):
    files = {
        str(path.relative_to(RUNTIME)): path.read_text()
        for path in sorted([RUNTIME / "graft.pxd", *RUNTIME.glob("graft/*")])
    }
    program = edit((PROGRAMS / f"{name}.pyx").read_text())
    module = f"{name}_{hashlib.sha256(repr((files, program, vd_type)).encode()).hexdigest()[:12]}"
    app = {
        "algo": module,
        "type": "cython_pie",
        "context_type": "labeled_vertex_data",
        "compatible_graph": ["vineyard::ArrowFragment"],
        "vd_type": vd_type,
        "md_type": vd_type,
        "pregel_combine": False,
    }
    interface = {"value": "float", "vd_type": vd_type, "aggregates": False, "parameters": {}}
    files["program.json"] = json.dumps(interface)
    return pack({f"{module}.pyx": program, ".gs_conf.yaml": json.dumps({"app": [app]}), **files})


def pack(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return data.getvalue()
