"""The host interface: a bundle's graft/host.h, in ctypes."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_int32,
    c_int64,
    c_uint32,
    c_void_p,
    string_at,
)

VERSION = 2
COLUMN_INT, COLUMN_DOUBLE, COLUMN_TEXT, COLUMN_OTHER = 1, 2, 3, 4
PAST_64_BITS, MISSING = 1, 2
COLUMN_JSON = 5
RUNNING, DONE, FAILED = range(3)
# The NumPy type of each graft::ValueType, for version 1.
VALUE_TYPES = (
    "bool",
    "int8",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
    "object",
)


class Bytes(Structure):
    _fields_ = (("data", c_void_p), ("size", c_int64))

    def text(self) -> str:
        return string_at(self.data, self.size).decode("utf-8", "surrogateescape")


class Column(Structure):
    _fields_ = (("type", c_int32), ("values", c_void_p), ("text", c_void_p), ("invalid", c_void_p))


class Adjacency(Structure):
    _fields_ = (("offsets", c_void_p), ("targets", c_void_p))


class Property(Structure):
    _fields_ = (("name", c_char_p), ("type", c_char_p))


class Label(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("properties", POINTER(Property)),
        ("property_count", c_uint32),
        ("inner_count", c_uint32),
        ("outer_count", c_uint32),
    )


REQUESTS = {
    "config": CFUNCTYPE(None, c_void_p, POINTER(Bytes), POINTER(Bytes)),
    "ids": CFUNCTYPE(None, c_void_p, POINTER(Column)),
    "adjacency": CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, POINTER(Adjacency)),
    "vertex_column": CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, POINTER(Column)),
    "edge_column": CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, c_uint32, POINTER(Column)),
}


class Host(Structure):
    _fields_ = (
        ("fid", c_uint32),
        ("fnum", c_uint32),
        ("vertex_label_count", c_uint32),
        ("edge_label_count", c_uint32),
        ("vertex_labels", POINTER(Label)),
        ("edge_labels", POINTER(Label)),
        ("total_vertices", c_int64),
        ("outer_fids", c_void_p),
        ("outer_offsets", c_void_p),
        ("self", c_void_p),
        *REQUESTS.items(),
    )


class Activity(Structure):
    _fields_ = tuple((name, c_int64) for name in ("supersteps", "active", "messages", "is_busy"))


class Failure(Structure):
    _fields_ = (("line", c_int32), ("kind", Bytes), ("message", Bytes), ("filename", Bytes))


class Result(Structure):
    _fields_ = (("column_count", c_int64), ("columns", POINTER(Column)), ("aggregators", Bytes))


class Outcome(Structure):
    """What version 1 has in place of those three."""

    _fields_ = (
        ("values", Column),
        ("value_type", c_int32),
        ("line", c_int32),
        ("kind", Bytes),
        ("message", Bytes),
        ("filename", Bytes),
    )
