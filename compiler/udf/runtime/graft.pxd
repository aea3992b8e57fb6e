# The runtime as a compiled program sees it; docs/bundles.md describes the whole.
#
# A plain value is an int64_t, a double or a string (UTF-8), whatever vd_type and md_type say: a
# program checks it with fit_* before it stores or sends it. A program declares its own tuples and
# records, since Cython has no variadic templates. Every `except +` function raises the Python
# exception that CPython would. Handles are small, copyable and valid for the whole query, except
# Messages, which last for one call. A library serves one fragment of one query at a time, so a
# program's module-level variables are that fragment's state.

from libc.stdint cimport int64_t, uint64_t
from libcpp cimport bool
from libcpp.string cimport string

cdef extern from "graft/runtime.h" namespace "graft" nogil:
    # ---- The graph -------------------------------------------------------------------------

    # A text, prepared for comparing with vertex ids.
    cppclass Id:
        pass
    Id make_id(const string& text) except +

    # A property's name, resolved for every label at once. An unknown name raises where it is used.
    cppclass PropertyName:
        pass
    PropertyName property_name(const string& name) except +

    cppclass Vertex:
        Vertex()  # no vertex: using it raises
        bool operator==(Vertex)
        bool operator!=(Vertex)
        bool operator<(Vertex) except +  # by id
        bool is_inner()
        bool is_outer()
        int64_t fid() except +
        string id() except +
        int64_t id_as_int() except +  # int(v.id())
        bool has_id(const Id&) except +  # v.id() == text
        int64_t label_id() except +
        string label() except +
        int64_t property_id(PropertyName) except +
        int64_t get_int(int64_t property) except +
        double get_double(int64_t property) except +
        string get_str(int64_t property) except +
        Edges outgoing_edges(int64_t label) except +
        Edges incoming_edges(int64_t label) except +
        void vote_to_halt() except +

    cppclass Edge:
        bool operator==(Edge)
        Vertex vertex()  # the other end
        int64_t property_id(PropertyName) except +
        int64_t get_int(int64_t property) except +
        double get_double(int64_t property) except +
        string get_str(int64_t property) except +

    # at() of Edges, Vertices and Messages takes 0 <= index < size(), unchecked.
    cppclass Edges:
        int64_t size()
        Edge at(int64_t index)

    cppclass Vertices:
        int64_t size()
        Vertex at(int64_t index)

    int64_t superstep()
    string get_config(const string& key) except +
    int64_t fid()
    int64_t fnum()
    int64_t total_vertices()
    Vertices nodes(int64_t label) except +
    Vertices inner_nodes(int64_t label) except +
    Vertices outer_nodes(int64_t label) except +
    # These leave `found` alone when they return false.
    bool get_node(int64_t label, const string& id, Vertex& found) except +
    bool get_inner_node(int64_t label, const string& id, Vertex& found) except +
    bool get_outer_node(int64_t label, const string& id, Vertex& found) except +

    # Of any label. These, and sending a vertex, want need_all_vertices().
    Vertex vertex_with_id(const string& id) except +
    Vertex vertex_with_number(int64_t id) except +
    bool ids_are_numbers() except +

    ctypedef struct Address:
        unsigned fid, label, offset
    Address address_of(Vertex) except +
    Vertex vertex_at(Address) except +

    # ---- The schema ------------------------------------------------------------------------

    enum Element:
        VERTEX
        EDGE

    int64_t label_count(Element)
    string label_name(Element, int64_t label) except +
    int64_t label_id(Element, const string& name) except +  # KeyError if there is none
    int64_t find_label(Element, const string& name) except +  # get_*_label_id_by_name: or -1
    int64_t property_count(Element, int64_t label) except +
    string property_name_of(Element, int64_t label, int64_t property) except +
    string property_type_of(Element, int64_t label, int64_t property) except +  # LONG, DOUBLE, ...
    int64_t find_property(Element, int64_t label, const string& name) except +  # or -1

    # ---- Starting a query ------------------------------------------------------------------
    # A program defines `cdef int start_query() except -1`, which calls source_lines(),
    # describe_values() and then pregel() or pie(), and `cdef int end_query() except -1`, which
    # drops every Python object that module-level variables hold. Its last line is
    # `include "graft/frame.pxi"`.

    enum ValueType:
        BOOL
        CHAR
        INT32
        UINT32
        INT64
        UINT64
        FLOAT
        DOUBLE
        STRING
        COMPOSITE

    # `lines` is "PYX:SOURCE PYX:SOURCE ...". An error on a line of the .pyx that is not listed
    # is reported at the line of its caller.
    void source_lines(const char* filename, const char* lines) except +

    void describe_values(ValueType vd_type, const char* shape) except +  # see Shape in columns.h
    void allow_threads() except +  # Init and Compute need no lock, and share nothing that changes
    void need_all_vertices()
    void keep_constant(...) except +  # a variable's address: threads may then read its value

    cppclass Flag:
        bool is_set()
        void set(bool)

    # ---- Pregel ----------------------------------------------------------------------------

    cppclass AnyValues:
        pass

    cppclass Values[T](AnyValues):
        T get(Vertex) except +
        void set(Vertex, const T&) except +

    cppclass Messages[T]:
        int64_t size()
        T at(int64_t index) except +  # OverflowError if a folded sum overflowed

    cppclass AnyMailbox:
        pass

    # Delivers every message.
    cppclass Mailbox[T](AnyMailbox):
        void send(Vertex target, const T&) except +
        void send_to_all(Edges, const T&) except +  # to the other end of each
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, const T&) except +

    # The same, for a program that neither changes nor keeps the containers that it receives.
    cppclass LendingMailbox[T](AnyMailbox):
        void send(Vertex target, const T&) except +
        void send_to_all(Edges, const T&) except +
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, const T&) except +

    # These fold messages as they are sent, so an inbox holds one or none. Sum takes int64_t or
    # double. Min and Max take anything with an order, and skip NaN unless every message has one.
    cppclass SumMailbox[T](AnyMailbox):
        void send(Vertex target, T)
        void send_to_all(Edges, T)
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, T)

    cppclass MinMailbox[T](AnyMailbox):
        void send(Vertex target, const T&) except +
        void send_to_all(Edges, const T&) except +
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, const T&) except +

    cppclass MaxMailbox[T](AnyMailbox):
        void send(Vertex target, const T&) except +
        void send_to_all(Edges, const T&) except +
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, const T&) except +

    # For double messages. One NaN makes the result NaN.
    cppclass MinNanMailbox[T](AnyMailbox):
        void send(Vertex target, T)
        void send_to_all(Edges, T)
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, T)

    cppclass MaxNanMailbox[T](AnyMailbox):
        void send(Vertex target, T)
        void send_to_all(Edges, T)
        Messages[T] inbox(Vertex)
        void set_combined(Vertex, T)

    enum AggregatorKind:
        kBoolAndAggregator
        kBoolOrAggregator
        kBoolOverwriteAggregator
        kInt64MinAggregator
        kInt64MaxAggregator
        kInt64SumAggregator
        kInt64ProductAggregator
        kInt64OverwriteAggregator
        kDoubleMinAggregator
        kDoubleMaxAggregator
        kDoubleSumAggregator
        kDoubleProductAggregator
        kDoubleOverwriteAggregator
        kTextAppendAggregator
        kEmptyAggregator

    # A name's slot, registered or not. Using an unregistered one raises KeyError, and using it
    # with another type than its kind's raises TypeError.
    int64_t aggregator(const string& name) except +
    void register_aggregator(int64_t slot, AggregatorKind, bool is_persistent) except +
    ValueType aggregator_type(int64_t slot) except +  # BOOL, INT64, DOUBLE or STRING
    void aggregate_bool(int64_t slot, bool) except +
    void aggregate_int(int64_t slot, int64_t) except +
    void aggregate_double(int64_t slot, double) except +
    void aggregate_text(int64_t slot, const string&) except +
    bool aggregated_bool(int64_t slot) except +
    int64_t aggregated_int(int64_t slot) except +
    double aggregated_double(int64_t slot) except +
    string aggregated_text(int64_t slot) except +

    # ---- PIE -------------------------------------------------------------------------------

    enum MergeRule:
        kMinAggregate
        kMaxAggregate
        kSumAggregate
        kProductAggregate
        kOverwriteAggregate
        kTextAppendAggregate

    cppclass AnySyncBuffer:
        pass

    cppclass SyncBuffer[T](AnySyncBuffer):
        # A merge that overflows is reported at the source line `line`.
        void init_value(Vertices, int64_t label, const T&, MergeRule, int line) except +
        void register_sync_buffer(int64_t label) except +
        T get(Vertex) except +
        void set(Vertex, const T&) except +
        bool is_updated(Vertex) except +

    # Call in each turn of a loop that may never end, so that Ctrl-C can stop it.
    void poll() except +

    # Set once an error is raised that CPython would not raise. No handler may take that error.
    bint past_limit

    # ---- Numbers, with Python's semantics; an integer past 64 bits is an OverflowError -------

    int64_t add(int64_t, int64_t) except +
    int64_t sub(int64_t, int64_t) except +
    int64_t mul(int64_t, int64_t) except +
    int64_t neg(int64_t) except +
    int64_t int_abs(int64_t) except +
    int64_t floordiv(int64_t, int64_t) except +
    int64_t mod(int64_t, int64_t) except +
    double truediv(int64_t, int64_t) except +
    int64_t int_pow(int64_t, int64_t exponent) except +  # exponent >= 0
    int64_t lshift(int64_t, int64_t) except +
    int64_t rshift(int64_t, int64_t) except +
    double float_div(double, double) except +
    double float_floordiv(double, double) except +
    double float_mod(double, double) except +
    double float_pow(double, double) except +  # a complex result is a ValueError
    # -1.0, 0.0, 1.0 or NaN, exactly: `i < x` is `compare(i, x) < 0`.
    double compare(int64_t, double)
    int64_t to_int(double) except +  # int(x)
    int64_t floor_to_int(double) except +
    int64_t ceil_to_int(double) except +
    int64_t round_to_int(double) except +

    double math_sqrt(double) except +
    double math_log(double) except +
    double math_log2(double) except +
    double math_log10(double) except +
    double math_log1p(double) except +
    double math_pow(double, double) except +
    double math_fmod(double, double) except +
    # For any other function of one argument: math_result(exp(x), x, True). An infinity from a
    # finite argument is an OverflowError if `can_overflow`, else a ValueError.
    double math_result(double result, double argument, bool can_overflow) except +

    int64_t exact_int(double) except +  # ValueError unless it is a whole number
    int64_t fit_bool(int64_t) except +
    int64_t fit_char(int64_t) except +
    int64_t fit_int32(int64_t) except +
    int64_t fit_uint32(int64_t) except +
    int64_t fit_uint64(int64_t) except +
    double fit_float(double) except +  # rounds to 32 bits

    int64_t parse_int(const string&) except +  # int(text)
    double parse_float(const string&) except +  # float(text)
    string int_text(int64_t) except +  # str(i), and GraphScope's to_string(i)
    string float_text(double) except +  # str(x)
    string float_to_string(double) except +  # GraphScope's to_string(x): six decimals

    # An integer or a float, whichever it was given.
    cppclass Number:
        bool is_int()
        double to_float()
        int64_t index() except +  # TypeError for a float
        int64_t to_int() except +
        int64_t floor_to_int() except +
        int64_t ceil_to_int() except +
        int64_t rounded() except +
        int64_t exact_int() except +
        Number negated() except +
        Number absolute() except +
        string text() except +
        bool operator==(Number)
        bool operator!=(Number)
        bool operator<(Number)
        bool operator<=(Number)
        bool operator>(Number)
        bool operator>=(Number)

    Number int_number(int64_t)
    Number float_number(double)
    Number number_add(Number, Number) except +
    Number number_sub(Number, Number) except +
    Number number_mul(Number, Number) except +
    double number_div(Number, Number) except +
    Number number_floordiv(Number, Number) except +
    Number number_mod(Number, Number) except +
    Number number_pow(Number, Number) except +

    # An integer of 256 bits.
    cppclass Wide:
        bool is_small()
        int64_t to_int() except +
        double to_float() except +
        string text() except +
        int64_t bit_length() except +
        int64_t bit_count() except +
        Wide inverted()
        bool operator==(Wide)
        bool operator<(Wide)

    Wide widen(int64_t)
    Wide wide_constant(int64_t high, int64_t low)
    Wide wide_add(Wide, Wide) except +
    Wide wide_sub(Wide, Wide) except +
    Wide wide_mul(Wide, Wide) except +
    Wide wide_floordiv(Wide, Wide) except +
    Wide wide_mod(Wide, Wide) except +
    double wide_truediv(Wide, Wide) except +
    Wide wide_pow(Wide, Wide exponent) except +  # exponent >= 0
    Wide wide_lshift(Wide, Wide) except +
    Wide wide_rshift(Wide, Wide) except +
    Wide wide_and(Wide, Wide)
    Wide wide_or(Wide, Wide)
    Wide wide_xor(Wide, Wide)
    double wide_compare(Wide, double) except +

    # ---- Random numbers --------------------------------------------------------------------

    void start_draws() except +
    void draw_for_vertex(Vertex, int64_t phase)
    void draw_for_fragment()
    void reseed(const string&)
    uint64_t random_bits(int64_t count) except +
    double random_float() except +
    int64_t random_range(int64_t start, int64_t stop) except +
    int64_t random_position(int64_t size) except +
    void shuffle(...) except +  # a List

    # ---- Containers: counted references, as in Python; null until create() ------------------

    bool same_item(double, double) except +  # `==`, as a container compares
    bool is_less(...) except +  # `<`, for two values of one type
    bool same_value(...) except +  # `==`, for two values of one type

    cppclass NoneType:
        NoneType()

    cppclass Optional[T]:
        Optional()  # None
        Optional(T)
        T value  # unchecked
        bool is_none()
        T get(bool for_attribute) except +  # TypeError for None, or AttributeError
        bool operator==(const Optional[T]&) except +

    cppclass List[T]:
        @staticmethod
        List[T] create() except +
        int64_t size()
        T at(int64_t index)  # unchecked
        T get(int64_t index) except +
        void set(int64_t index, const T&) except +
        void append(const T&) except +
        void insert(int64_t index, const T&) except +
        T pop(int64_t index) except +
        void reserve(int64_t count) except +
        void clear() except +
        bool contains(const T&) except +
        int64_t index(const T&) except +
        int64_t count(const T&) except +
        void splice(int64_t start, int64_t stop, int64_t end) except +
        List[T] repeat(int64_t count) except +
        void sort() except +
        void sort_by(...) except +  # a List with a key for each item
        void reverse() except +
        void heappush(const T&) except +
        T heappop() except +
        void heapify() except +

    cppclass Deque[T]:
        @staticmethod
        Deque[T] create() except +
        int64_t size()
        T at(int64_t index)  # unchecked
        T get(int64_t index) except +
        void set(int64_t index, const T&) except +
        void append(const T&) except +
        void insert(int64_t index, const T&) except +
        T pop(int64_t index) except +
        void clear() except +
        bool contains(const T&) except +
        int64_t index(const T&) except +
        int64_t count(const T&) except +
        void reverse() except +
        int64_t stamp()
        void check_stamp(int64_t stamp) except +

    cppclass Member:
        pass

    # Keeps insertion order. A set is a Dict[K, Member].
    cppclass Dict[K, V]:
        @staticmethod
        Dict[K, V] create() except +
        int64_t size()
        K key_at(int64_t index)  # unchecked
        V value_at(int64_t index)  # unchecked
        V get(const K&) except +
        V get_or(const K&, const V& otherwise)
        void set(const K&, const V&) except +
        void add(const K&) except +
        bool contains(const K&)
        V pop(const K&) except +
        void discard(const K&) except +
        K pop_key() except +  # the last
        void reserve(int64_t count) except +
        void clear() except +
        int64_t stamp()
        void check_stamp(int64_t stamp) except +  # RuntimeError if it changed during iteration

    List[string] split(const string& text, const string& separator) except +
    List[string] split_words(const string& text) except +
    string join(const string& separator, const List[string]& parts) except +


# What needs the interpreter's lock.
cdef extern from "graft/runtime.h" namespace "graft":
    ctypedef int (*VertexFunction)(Vertex) except -1
    ctypedef int (*FragmentFunction)() except -1

    # `combine` is NULL, or passes inbox(v) to Combine and its result to set_combined(v, ...).
    void pregel "GRAFT_PREGEL"(AnyValues*, AnyMailbox*, VertexFunction init, VertexFunction compute,
                               VertexFunction combine) except +
    void pie(AnySyncBuffer*, FragmentFunction init, FragmentFunction peval,
             FragmentFunction inceval) except +
    void call_first(FragmentFunction)  # before the first superstep
    void call_last(FragmentFunction)  # after the last

    # A value or a message that stays a Python object.
    cppclass Held:
        object get()
    Held hold(object)

    ctypedef object (*ObjectFunction)(object)
    void use_objects(ObjectFunction pickle, ObjectFunction unpickle, ObjectFunction to_json)
    object query_objects()  # a dict that lasts as long as the query
