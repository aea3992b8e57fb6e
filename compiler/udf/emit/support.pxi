# What compiled programs need beside the runtime, mostly to pass between C++ values and Python
# objects. Paragraphs are separated by two blank lines. Each defines the py_ names that no earlier
# one mentions, and is copied into the programs that use them. Nothing here may keep a Python
# object in the module, whose body GraphScope runs only once.


cdef extern from "<cmath>" nogil:
    double py_infinity "HUGE_VAL"
    double py_nan "std::nan(\"\")"


cdef extern from "<cstdint>":
    int64_t py_lowest "INT64_MIN"


cdef extern from "<string>" nogil:
    string py_literal "std::string"(const char* data, size_t size) except +


cdef extern from "Python.h":
    object py_bool "PyBool_FromLong"(long value)
    object py_int "PyLong_FromLongLong"(long long value)
    object py_float "PyFloat_FromDouble"(double value)
    object py_complex "PyComplex_FromDoubles"(double real, double imaginary)
    bint py_true "PyObject_IsTrue"(object value) except -1
    double py_double "PyFloat_AsDouble"(object value) except? -1
    int64_t py_length "PyObject_Length"(object value) except -1
    object py_to_int "PyNumber_Long"(object value)
    object py_to_float "PyNumber_Float"(object value)
    object py_to_str "PyObject_Str"(object value)
    object py_repr "PyObject_Repr"(object value)
    object py_ascii "PyObject_ASCII"(object value)
    object py_format "PyObject_Format"(object value, object specification)


cdef extern from "Python.h":
    object py_tuple "PySequence_Tuple"(object items)
    object py_iter "PyObject_GetIter"(object items)
    object py_slice "PySlice_New"(object lower, object upper, object step)
    object py_new_set "PySet_New"(void* nothing)
    int py_append "PyList_Append"(object items, object item) except -1
    int py_add "PySet_Add"(object items, object item) except -1
    object py_get_item "PyObject_GetItem"(object owner, object key)
    int py_set_item "PyObject_SetItem"(object owner, object key, object value) except -1
    int py_delete_item "PyObject_DelItem"(object owner, object key) except -1
    object py_get_attribute "PyObject_GetAttr"(object owner, object name)
    int py_set_attribute "PyObject_SetAttr"(object owner, object name, object value) except -1
    int py_delete_attribute "PyObject_DelAttr"(object owner, object name) except -1


cdef extern from "Python.h":
    int py_enter_call "Py_EnterRecursiveCall"(const char* where) except *
    void py_leave_call "Py_LeaveRecursiveCall"()


cdef extern from "graft/errors.h" nogil:
    void py_fail "graft::fail"(void* kind, const char* format, const char* word) except +
    void py_fail_limit "graft::fail_limit"(void* kind, const char* format, const char* word) except +
    void* py_IndexError "PyExc_IndexError"
    void* py_NameError "PyExc_NameError"
    void* py_RuntimeError "PyExc_RuntimeError"
    void* py_StopIteration "PyExc_StopIteration"
    void* py_TypeError "PyExc_TypeError"
    void* py_UnboundLocalError "PyExc_UnboundLocalError"
    void* py_ValueError "PyExc_ValueError"


cdef extern from "graft/numbers.h":
    int64_t py_index "graft::object_index"(object value) except +


cdef int64_t py_whole(object value) except? -1:
    return graft.exact_int(py_double(value)) if isinstance(value, float) else py_index(value)


cdef object py_number(graft.Number value):
    return py_int(value.index()) if value.is_int() else py_float(value.to_float())


cdef graft.Number py_as_number(object value) except *:
    if isinstance(value, float):
        return graft.float_number(py_double(value))
    return graft.int_number(py_index(value))


cdef object py_none(graft.NoneType value):
    return None


cdef object py_parse_hex(object digits):
    return (<object>int)(digits, 16)


cdef extern from "Python.h":
    object py_decode "PyUnicode_DecodeUTF8"(const char* data, Py_ssize_t size, const char* errors)
    object py_new_bytes "PyBytes_FromStringAndSize"(const char* data, Py_ssize_t size)

cdef inline object py_str(const string& text):
    return py_decode(text.data(), text.size(), b"surrogateescape")

cdef inline object py_bytes(const string& text):
    return py_new_bytes(text.data(), text.size())


cdef object py_wide(graft.Wide value):
    return py_int(value.to_int()) if value.is_small() else py_to_int(py_str(value.text()))


cdef object py_text_like(const string& text, object other):
    return py_bytes(text) if isinstance(other, (bytes, bytearray)) else py_str(text)


cdef extern from "Python.h":
    object py_encode "PyUnicode_AsEncodedString"(object text, const char* codec, const char* errors)
    char* py_bytes_data "PyBytes_AS_STRING"(object value)

cdef string py_text(object value) except *:
    if isinstance(value, str):
        value = py_encode(value, b"utf-8", b"surrogateescape")
    elif not isinstance(value, bytes):
        raise TypeError("expected text, not " + type(value).__name__)
    return py_literal(py_bytes_data(value), py_length(value))


cdef inline int64_t py_byte_count(const string& text) noexcept nogil:
    return text.size()


cdef int64_t py_decoded_length(const string& text) except -1 with gil:
    return py_length(py_str(text))

cdef int64_t py_character_count(const string& text) except -1 nogil:
    cdef size_t i
    for i in range(text.size()):
        if text.data()[i] & 0x80:
            return py_decoded_length(text)
    return text.size()


cdef string py_to_string(object value) except *:
    if isinstance(value, float):
        return graft.float_to_string(py_double(value))
    return graft.int_text(py_index(value))


cdef int py_unbound(const char* name) except -1 nogil:
    py_fail(py_UnboundLocalError, b"local variable '%s' has no value", name)


cdef int py_unbound_free(const char* name) except -1 nogil:
    py_fail(py_NameError, b"free variable '%s' has no value", name)


cdef int py_no_extreme(const char* function) except -1 nogil:
    py_fail(py_ValueError, b"%s() arg is an empty sequence", function)


cdef int py_check_count(int64_t count, int64_t wanted) except -1 nogil:
    if count > wanted:
        py_fail(py_ValueError, b"%s", b"too many values to unpack")
    if count < wanted:
        py_fail(py_ValueError, b"%s", b"not enough values to unpack")
    return 0


cdef int py_stop_iteration() except -1 nogil:
    py_fail(py_StopIteration, b"%s", b"")


cdef bint py_config_truth(const string& text) except -1 nogil:
    if text == py_literal(b"false", 5):
        py_fail_limit(py_ValueError, b"%s", b"the setting is the text 'false', which is true; "
                      b"compare it with 'true', or declare a parameter of type bool")
    return not text.empty()


cdef inline int64_t py_position(int64_t index, int64_t size) except -1 nogil:
    if index < -size or index >= size:
        py_fail(py_IndexError, b"%s", b"index out of range")
    return index + size if index < 0 else index


cdef inline int py_check_least_count(int64_t count, int64_t wanted) except -1 nogil:
    return py_check_count(count, wanted) if count < wanted else 0


cdef inline int64_t py_slice_bound(int64_t bound, int64_t size) noexcept nogil:
    if bound < 0:
        return bound + size if bound > -size else 0
    return bound if bound < size else size


cdef inline int64_t py_range_size(int64_t start, int64_t stop, int64_t step) except -1 nogil:
    if step == 0:
        py_fail(py_ValueError, b"%s", b"range() arg 3 must not be zero")
    if (stop <= start) if step > 0 else (stop >= start):
        return 0
    return graft.add((graft.sub(stop, start) + (-1 if step > 0 else 1)) // step, 1)


cdef int py_member(int64_t value, int base, int count, const char* enumeration) except -1 nogil:
    if value < base or value >= base + count:
        py_fail(py_ValueError, b"expected a supported member of %s", enumeration)
    return value - base


cdef extern from "Python.h":
    object py_import_module "PyImport_Import"(object name)

cdef object py_import(object module, object path):
    cdef object name, names = path.split(".")
    py_import_module(module)
    cdef object found = py_import_module(names.pop(0))
    for name in names:
        if hasattr(found, "__spec__") and not hasattr(found, name):
            py_import_module(found.__name__ + "." + name)
        found = py_get_attribute(found, name)
    return found


cdef object py_class(object name, object listed, object members):
    cdef object types = py_import_module("types"), written = py_tuple(listed)
    cdef object bases = types.resolve_bases(written), maker, namespace, key, value
    maker, namespace, _ = types.prepare_class(name, bases)
    namespace["__module__"] = "__main__"
    if bases is not written:
        namespace["__orig_bases__"] = written
    for key, value in members:
        namespace[key] = value
    return maker(name, bases, namespace)


cdef string py_recoded(object value, object method) except *:
    return py_text(value if isinstance(value, (str, bytes)) else py_get_attribute(value, method)())


cdef object py_renaming(object function, object names):
    def call(*values, **keywords):
        return function(*values, **{names.get(name, name): keywords[name] for name in keywords})
    call.__name__ = function.__name__
    return call


cdef object py_keyword(object name, object value):
    return {name: value}


cdef int py_merge(object items, object other) except -1:
    if not hasattr(other, "keys"):
        raise TypeError("'" + type(other).__name__ + "' object is not a mapping")
    items.update(other)


cdef int64_t py_size(object items) except? -1:
    return py_index(items.size()) if hasattr(items, "size") else py_length(items)


cdef bint py_empty(object items) except -1:
    return py_true(items.empty()) if hasattr(items, "empty") else py_length(items) == 0


cdef object py_field(object pair, object name, object index):
    return py_get_item(pair, index) if type(pair) is tuple else py_get_attribute(pair, name)


cdef class py_Vertex:
    cdef graft.Vertex vertex

    def __hash__(self):
        if graft.ids_are_numbers():
            return hash(py_int(self.vertex.id_as_int()))
        return hash(py_str(self.vertex.id()))

    def __eq__(self, other):
        return isinstance(other, py_Vertex) and self.vertex == (<py_Vertex>other).vertex

    def __lt__(self, other):
        return self.vertex < py_as_vertex(other)

    def __le__(self, other):
        return not py_as_vertex(other) < self.vertex

    def __repr__(self):
        return "<vertex " + py_str(self.vertex.id()) + ">"

cdef object py_vertex(graft.Vertex vertex):
    cdef py_Vertex boxed = py_Vertex.__new__(py_Vertex)
    boxed.vertex = vertex
    return boxed

cdef graft.Vertex py_as_vertex(object value) except *:
    if not isinstance(value, py_Vertex):
        raise TypeError("expected a vertex, not " + type(value).__name__)
    return (<py_Vertex>value).vertex


cdef string py_id_text(object value) except *:
    return py_text(value) if isinstance(value, (str, bytes)) else graft.int_text(py_index(value))


cdef graft.Vertex py_target(object value) except *:
    if isinstance(value, py_Vertex):
        return py_as_vertex(value)
    return graft.vertex_with_id(py_id_text(value))


# For text or a vertex that is sought among integers, and for an id among vertices or the reverse.
# With a `place` from 0, it is sought as that item of a tuple.
cdef int py_check_search(object sought, object items, int64_t place) except -1:
    cdef bint is_view = type(items).__name__ in ("range", "dict_keys", "dict_values")
    if not (is_view or isinstance(items, (dict, set, frozenset, list, tuple))) or not items:
        return 0
    cdef object item, others = (int, str) if isinstance(sought, py_Vertex) else (int, float, py_Vertex)
    for item in items:
        if place >= 0:
            item = item[place] if isinstance(item, tuple) and place < len(item) else None
        if not isinstance(item, others):
            return 0
    py_fail_limit(py_TypeError, b"%s", b"this is never found, since the keys have another type: "
                  b"an id or a setting is text, which int() converts, and a vertex is no id")

cdef int py_check_possible_id(object sought, object items, int64_t place) except -1:
    if isinstance(sought, py_Vertex) or (isinstance(sought, str) and sought.isdigit()):
        py_check_search(sought, items, place)
    return 0


cdef class py_Edge:
    cdef graft.Edge edge

    def __hash__(self):
        return hash(py_vertex(self.edge.vertex()))

    def __eq__(self, other):
        return isinstance(other, py_Edge) and self.edge == (<py_Edge>other).edge

cdef object py_edge(graft.Edge edge):
    cdef py_Edge boxed = py_Edge.__new__(py_Edge)
    boxed.edge = edge
    return boxed

cdef graft.Edge py_as_edge(object value) noexcept:
    return (<py_Edge>value).edge


cdef class py_Edges:
    cdef graft.Edges edges

    def __len__(self):
        return self.edges.size()

    def __getitem__(self, index):
        if isinstance(index, slice):
            return py_get_item(py_tuple(self), index)
        return py_edge(self.edges.at(py_position(py_index(index), self.edges.size())))

cdef object py_edges(graft.Edges edges):
    cdef py_Edges boxed = py_Edges.__new__(py_Edges)
    boxed.edges = edges
    return boxed


cdef class py_Vertices:
    cdef graft.Vertices vertices

    def __len__(self):
        return self.vertices.size()

    def __getitem__(self, index):
        if isinstance(index, slice):
            return py_get_item(py_tuple(self), index)
        return py_vertex(self.vertices.at(py_position(py_index(index), self.vertices.size())))

cdef object py_vertices(graft.Vertices vertices):
    cdef py_Vertices boxed = py_Vertices.__new__(py_Vertices)
    boxed.vertices = vertices
    return boxed

cdef graft.Vertices py_as_vertices(object value) except *:
    if not isinstance(value, py_Vertices):
        raise TypeError("expected a vertex range, not " + type(value).__name__)
    return (<py_Vertices>value).vertices


cdef class py_Context:
    @property
    def math(self):
        return py_import_module("math")


cdef class py_Fragment:
    pass


cdef int64_t py_label(graft.Element element, object label) except? -1:
    if isinstance(label, (str, bytes)):
        return graft.label_id(element, py_text(label))
    return py_index(label)


cdef int64_t py_vertex_property(graft.Vertex vertex, object name) except? -1:
    if isinstance(name, (str, bytes)):
        return vertex.property_id(graft.property_name(py_text(name)))
    return py_index(name)


cdef int64_t py_edge_property(graft.Edge edge, object name) except? -1:
    if isinstance(name, (str, bytes)):
        return edge.property_id(graft.property_name(py_text(name)))
    return py_index(name)


cdef int py_aggregate(int64_t slot, object value) except -1:
    cdef graft.ValueType kind = graft.aggregator_type(slot)
    if kind == graft.BOOL:
        graft.aggregate_bool(slot, py_true(value))
    elif kind == graft.INT64:
        graft.aggregate_int(slot, py_whole(value))
    elif kind == graft.DOUBLE:
        graft.aggregate_double(slot, py_double(value))
    else:
        graft.aggregate_text(slot, py_text(value))


cdef object py_aggregated(int64_t slot):
    cdef graft.ValueType kind = graft.aggregator_type(slot)
    if kind == graft.BOOL:
        return py_bool(graft.aggregated_bool(slot))
    if kind == graft.INT64:
        return py_int(graft.aggregated_int(slot))
    if kind == graft.DOUBLE:
        return py_float(graft.aggregated_double(slot))
    return py_str(graft.aggregated_text(slot))


# random.py's own methods, over the runtime's stream.
cdef object py_random_stream():
    def draw(self):
        return py_float(graft.random_float())

    def getrandbits(self, count):
        cdef object bits = 0
        if count < 0:
            raise ValueError("number of bits must be non-negative")
        while count > 0:
            some = count if count < 64 else 64
            bits = bits << some | <object>graft.random_bits(some)
            count -= some
        return bits

    def seed(self, a=None, version=2):
        if a is not None:
            graft.reseed(py_text(py_repr(a)))

    def unavailable(self, *state):
        raise TypeError("each vertex has its own stream, whose state cannot be kept")

    cdef object base = py_import_module("random").Random
    return (<object>type)("Stream", (base,), {
        "random": draw, "getrandbits": getrandbits, "seed": seed, "gauss": base.normalvariate,
        "getstate": unavailable, "setstate": unavailable,
    })()


cdef object py_evaluate(object literal):
    return py_import_module("builtins").eval(literal, {})


cdef object py_pairs(object data):
    return data.items() if isinstance(data, dict) else data


cdef object py_json(object text):
    cdef object known = graft.query_objects().setdefault("json", {})
    if text not in known:
        known[text] = py_import_module("json").loads(text)
    return known[text]


cdef object py_field_names(object value):
    if isinstance(value, tuple):
        return getattr(value, "_fields", None)
    if hasattr(value, "__dataclass_fields__"):
        return [field.name for field in py_import_module("dataclasses").fields(value)]
    return None


# Whether a value has a type that is written as in program.json. If it `is_data`, as a parameter
# is, a vertex is its id and any collection will do for another.
cdef bint py_has_type(object value, object wanted, bint is_data) except -1:
    cdef object numbers = py_import_module("numbers"), part, kind
    if isinstance(wanted, str):
        return isinstance(value, {
            "any": object, "None": type(None), "bool": numbers.Integral, "int": numbers.Integral,
            "float": numbers.Real, "str": (str, bytes), "bytes": (str, bytes),
            "Vertex": (int, str) if is_data else py_Vertex,
        }[wanted])
    if "optional" in wanted:
        return value is None or py_has_type(value, wanted["optional"], is_data)
    if "record" in wanted and not is_data:
        if not isinstance(value, tuple):
            return type(value).__name__ == wanted["record"]
        names = [field[0] for field in wanted["fields"]]
        return len(value) == len(names) and list(getattr(value, "_fields", names)) == names
    cdef object sequences = (list, tuple, py_import_module("collections").deque)
    if is_data and isinstance(value, (set, frozenset)):
        value = list(value)
    if "record" in wanted or "tuple" in wanted:
        kinds = wanted.get("tuple") or [field[1] for field in wanted["fields"]]
        if not isinstance(value, sequences if is_data else tuple) or len(value) != len(kinds):
            return False
    elif "dict" in wanted:
        if not isinstance(value, (dict, list) if is_data else dict):
            return False
        value, kinds = py_pairs(value), [{"tuple": wanted["dict"]}] * len(value)
    else:
        if not isinstance(value, sequences if is_data or "list" in wanted else (set, frozenset)):
            return False
        kinds = [wanted.get("list") or wanted["set"]] * len(value)
    for part, kind in zip(value, kinds):
        if not py_has_type(part, kind, is_data):
            return False
    return True

cdef object py_typed(object value, object wanted, object what):
    if not py_has_type(value, py_json(wanted), False):
        raise TypeError(py_repr(value)[:60] + " does not fit " + what)
    return value


# Lists in place of records, and pairs in place of the JSON objects that stand for dicts.
cdef object py_as_data(object value, object wanted):
    cdef object part, key, kind
    if isinstance(wanted, str) or value is None:
        return value
    if "optional" in wanted:
        return py_as_data(value, wanted["optional"])
    if "record" in wanted:
        if isinstance(value, dict):
            value = [value[key] for key, kind in wanted["fields"] if key in value]
        elif py_field_names(value):
            value = [getattr(value, key) for key in py_field_names(value)]
        wanted = {"tuple": [kind for key, kind in wanted["fields"]]}
    if "dict" in wanted and isinstance(value, dict):
        kind = wanted["dict"][0]
        value = [
            (key if kind in ("str", "bytes", "Vertex", "any") or not isinstance(key, str)
             else py_json(key), part)
            for key, part in value.items()
        ]
    if not isinstance(value, (list, tuple, set, frozenset)):
        return value
    if "tuple" not in wanted:
        kind = wanted.get("list") or wanted.get("set") or {"tuple": wanted["dict"]}
        return [py_as_data(part, kind) for part in value]
    if len(value) != len(wanted["tuple"]):
        return value
    return [py_as_data(part, kind) for part, kind in zip(value, wanted["tuple"])]

# Our client gives all parameters in one setting. GraphScope's gives each as text.
cdef object py_parameter(object name, object wanted, object spelling, object defaults):
    cdef object every = py_str(graft.get_config(py_text("graft_params")))
    cdef object text = "" if every else py_str(graft.get_config(py_text(name))), value
    wanted = py_json(wanted)
    if every and name in py_json(every):
        value = py_json(every)[name]
    elif not text and not defaults:
        raise TypeError("the parameter '" + name + "' is missing")
    elif not text:
        value = defaults[0]
    elif wanted in ("str", "bytes", "Vertex") or (
        text != "null" and wanted in ({"optional": "str"}, {"optional": "Vertex"})
    ):
        value = text
    else:
        try:
            value = py_json(text)
        except ValueError:
            value = text
    value = py_as_data(value, wanted)
    if not py_has_type(value, wanted, True):
        raise TypeError("the parameter '" + name + "' must be " + spelling)
    return value


# Every fragment makes the program's classes in one order, so a number names one to another.
cdef object py_numbered_class(object made):
    graft.query_objects().setdefault("classes", []).append(made)
    return made


cdef object py_pickled_with(object value, object reference, bint is_tree):
    cdef object out = py_import_module("io").BytesIO(), pickler = py_import_module("pickle").Pickler
    pickler = (<object>type)("Pickler", (pickler,), {"persistent_id": reference})(out)
    pickler.fast = is_tree
    pickler.dump(value)
    return out.getvalue()


cdef object py_pickle(object value):
    cdef object classes = graft.query_objects().get("classes", ())

    def reference(self, part):
        cdef graft.Address address
        if isinstance(part, py_Vertex):
            address = graft.address_of(py_as_vertex(part))
            return address.fid, address.label, address.offset
        return classes.index(part) if isinstance(part, type) and part in classes else None

    return py_pickled_with(value, reference, False)

cdef object py_unpickle(object data):
    def load(self, reference):
        cdef graft.Address address
        if not isinstance(reference, tuple):
            return graft.query_objects()["classes"][reference]
        address.fid, address.label, address.offset = reference
        return py_vertex(graft.vertex_at(address))

    cdef object unpickler = py_import_module("pickle").Unpickler
    unpickler = (<object>type)("Unpickler", (unpickler,), {"persistent_load": load})
    return unpickler(py_import_module("io").BytesIO(data)).load()

# For our client, a collection that JSON lacks is an object with one key, which says what it is.
cdef object py_plain(object value, bint tags):
    cdef object names = py_field_names(value), kind = None, part, key
    if isinstance(value, py_Vertex):
        key = py_str(py_as_vertex(value).id())
        key = py_to_int(key) if graft.ids_are_numbers() else key
        return {"Vertex": key} if tags else key
    if isinstance(value, py_import_module("enum").Enum):
        return py_plain(value.value, tags)
    if value is None or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, bytes):
        kind, value = "bytes", value.decode("utf-8", "surrogateescape")
    elif hasattr(value, "tolist"):
        return py_plain(value.tolist(), tags)
    elif isinstance(value, dict):
        kind, value = "dict", [(py_plain(key, tags), py_plain(part, tags)) for key, part in value.items()]
        if not tags:
            dumps = py_import_module("json").dumps
            value = {key if isinstance(key, str) else dumps(key): part for key, part in value}
    elif names is not None or (hasattr(value, "__dict__") and not callable(value)):
        kind, value = "record", {
            key: py_plain(getattr(value, key), tags)
            for key in names or value.__dict__ if not key.startswith("_")
        }
    elif isinstance(value, (list, tuple, set, frozenset, py_import_module("collections").deque)):
        kind = "tuple" if isinstance(value, tuple) else "set" if hasattr(value, "union") else None
        value = [py_plain(part, tags) for part in value]
    else:
        raise TypeError("a vertex's value holds a " + type(value).__name__ + ", which is no data")
    return {kind: value} if tags and kind else value

cdef object py_to_json(object value):
    cdef bint tags = not graft.get_config(py_text("graft_params")).empty()
    return py_import_module("json").dumps(py_plain(value, tags)).encode()

cdef int py_use_objects() except -1:
    graft.use_objects(py_pickle, py_unpickle, py_to_json)
    return 0


# All that can be seen of an object's state, or None.
cdef object py_state_of(object value):
    def reference(self, part):
        is_opaque = callable(part) and (isinstance(part, type) or hasattr(part, "__name__"))
        return id(part) if is_opaque else py_repr(part) if isinstance(part, py_Vertex) else None

    if hasattr(value, "__next__") and not hasattr(value, "read"):
        return py_repr(value) if type(value).__name__ == "count" else object()
    try:
        return py_pickled_with(getattr(value, "__self__", value), reference, True)
    except Exception:
        return None

cdef int py_watch(object value, object key) except -1:
    if graft.fnum() > 1:
        graft.query_objects()[key] = py_state_of(value)
    return 0


cdef int py_refuse_shared(const char* name) except -1:
    if graft.fnum() > 1:
        py_fail_limit(py_RuntimeError, b"the program changes '%s', of which each fragment has its "
                      b"own copy; keep the state in vertex values or an aggregator, and draw "
                      b"from the module random", name)
    return 0


cdef int py_require_unchanged(object value, object key, const char* name) except -1:
    if graft.fnum() > 1 and py_state_of(value) != graft.query_objects()[key]:
        py_refuse_shared(name)
    return 0
