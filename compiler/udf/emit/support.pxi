# What compiled programs need beside the runtime, mostly to pass between C++ values and Python
# objects. Paragraphs are separated by two blank lines. Each defines the py_ names that no earlier
# one mentions, and is copied into the programs that use them. Nothing here may keep a Python
# object in the module, whose body GraphScope runs only once.


cdef extern from "<cmath>":
    double py_infinity "HUGE_VAL"
    double py_nan "std::nan(\"\")"


cdef extern from "<cstdint>":
    int64_t py_lowest "INT64_MIN"


cdef extern from "<string>":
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


cdef extern from "graft/errors.h":
    void py_fail "graft::fail"(void* kind, const char* format, const char* word) except +
    void* py_IndexError "PyExc_IndexError"
    void* py_NameError "PyExc_NameError"
    void* py_UnboundLocalError "PyExc_UnboundLocalError"
    void* py_ValueError "PyExc_ValueError"


cdef extern from "graft/numbers.h":
    int64_t py_index "graft::object_index"(object value) except +


cdef int64_t py_whole(object value) except? -1:
    return graft.exact_int(py_double(value)) if isinstance(value, float) else py_index(value)


cdef object py_number(graft.Number value):
    return py_int(value.index()) if value.is_int() else py_float(value.to_float())


cdef object py_parse_hex(object digits):
    return (<object>int)(digits, 16)


cdef extern from "Python.h":
    object py_decode "PyUnicode_DecodeUTF8"(const char* data, Py_ssize_t size, const char* errors)
    object py_new_bytes "PyBytes_FromStringAndSize"(const char* data, Py_ssize_t size)

cdef inline object py_str(const string& text):
    return py_decode(text.data(), text.size(), b"surrogateescape")

cdef inline object py_bytes(const string& text):
    return py_new_bytes(text.data(), text.size())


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


cdef inline int64_t py_byte_count(const string& text) noexcept:
    return text.size()


cdef int64_t py_character_count(const string& text) except -1:
    cdef size_t i
    for i in range(text.size()):
        if text.data()[i] & 0x80:
            return py_length(py_str(text))
    return text.size()


cdef string py_to_string(object value) except *:
    if isinstance(value, float):
        return graft.float_to_string(py_double(value))
    return graft.int_text(py_index(value))


cdef int py_unbound(const char* name) except -1:
    py_fail(py_UnboundLocalError, b"local variable '%s' has no value", name)


cdef int py_unbound_free(const char* name) except -1:
    py_fail(py_NameError, b"free variable '%s' has no value", name)


cdef int py_no_extreme(const char* function) except -1:
    py_fail(py_ValueError, b"%s() arg is an empty sequence", function)


cdef inline int64_t py_position(int64_t index, int64_t size) except -1:
    if index < -size or index >= size:
        py_fail(py_IndexError, b"%s", b"index out of range")
    return index + size if index < 0 else index


cdef inline int64_t py_slice_bound(int64_t bound, int64_t size) noexcept:
    if bound < 0:
        return bound + size if bound > -size else 0
    return bound if bound < size else size


cdef inline int64_t py_range_size(int64_t start, int64_t stop, int64_t step) except -1:
    if step == 0:
        py_fail(py_ValueError, b"%s", b"range() arg 3 must not be zero")
    if (stop <= start) if step > 0 else (stop >= start):
        return 0
    return graft.add((graft.sub(stop, start) + (-1 if step > 0 else 1)) // step, 1)


cdef int py_member(int64_t value, int base, int count, const char* enumeration) except -1:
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


cdef object py_bool_messages(graft.Messages[int64_t] messages):
    cdef int64_t i
    return [py_bool(messages.at(i)) for i in range(messages.size())]


cdef object py_int_messages(graft.Messages[int64_t] messages):
    cdef int64_t i
    return [py_int(messages.at(i)) for i in range(messages.size())]


cdef object py_float_messages(graft.Messages[double] messages):
    cdef int64_t i
    return [py_float(messages.at(i)) for i in range(messages.size())]


cdef object py_text_messages(graft.Messages[string] messages):
    cdef int64_t i
    return [py_str(messages.at(i)) for i in range(messages.size())]


cdef class py_Vertex:
    cdef graft.Vertex vertex

    def __hash__(self):
        return self.vertex.key()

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


cdef class py_Edge:
    cdef graft.Edge edge

    def __hash__(self):
        return self.edge.vertex().key()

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
