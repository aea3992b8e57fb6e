#include "compiler/udf/api.h"
#include <string.h>

static const ValueType value_types[] = {
    {"int32", "int32_t", "INT32", "int64_t", &type_int, "graft.fit_int32($0)", INT32_MIN,
     INT32_MAX},
    {"int64", "int64_t", "INT64", "int64_t", &type_int, NULL, INT64_MIN, INT64_MAX},
    {"uint32", "uint32_t", "UINT32", "int64_t", &type_int, "graft.fit_uint32($0)", 0, UINT32_MAX},
    {"uint64", "uint64_t", "UINT64", "int64_t", &type_int, "graft.fit_uint64($0)", 0, INT64_MAX},
    {"bool", "bool", "BOOL", "int64_t", &type_bool, "graft.fit_bool($0)", 0, 1},
    {"char", "int32_t", "CHAR", "int64_t", &type_int, "graft.fit_char($0)", INT8_MIN, INT8_MAX},
    {"double", "double", "DOUBLE", "double", &type_float, NULL, 0, 0},
    {"float32", "float", "FLOAT", "double", &type_float, "graft.fit_float($0)", 0, 0},
    {"string", "std::string", "STRING", "string", &type_text, NULL, 0, 0},
    {"bytes", "std::string", "STRING", "string", &type_bytes, NULL, 0, 0},
};

const char *const api_type_spellings[] = {
    "int",    "int32",  "Int32",  "int64",  "Int64",   "uint32",  "UInt32", "uint64",
    "UInt64", "double", "Double", "float",  "Float",   "bool",    "Bool",   "char",
    "Char",   "str",    "string", "String", "float32", "float64", "bytes",  NULL,
};

const ValueType *api_value_type(const char *spelling)
{
    /* `int` and `float` are Python's, where GraphScope takes them for 32 bits. */
    static const char *const aliases[][2] = {
        {"int", "int64"},     {"Int32", "int32"},  {"Int64", "int64"},    {"UInt32", "uint32"},
        {"UInt64", "uint64"}, {"float", "double"}, {"float64", "double"}, {"Double", "double"},
        {"Float", "float32"}, {"Bool", "bool"},    {"Char", "char"},      {"str", "string"},
        {"String", "string"},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(aliases[i][0], spelling) == 0)
            return api_value_type(aliases[i][1]);
    for (size_t i = 0; i < COUNT_OF(value_types); i++)
        if (strcmp(value_types[i].name, spelling) == 0)
            return &value_types[i];
    return NULL;
}

const ValueType *api_plain_type(const Type *type)
{
    static const char *const names[TYPE_KIND_COUNT] = {[TYPE_BOOL] = "bool",
                                                       [TYPE_INT] = "int64",
                                                       [TYPE_FLOAT] = "double",
                                                       [TYPE_TEXT] = "string"};
    return names[type->kind] ? api_value_type(names[type->kind]) : NULL;
}

static const EntryMethod pregel_entries[ENTRY_COUNT] = {
    {"Init", "v, context", false, 2, {&type_vertex, &type_context}},
    {"Compute", "messages, v, context", false, 3, {&type_messages, &type_vertex, &type_context}},
    {"Combine", "messages", true, 1, {&type_messages}},
};

static const EntryMethod pie_entries[ENTRY_COUNT] = {
    {"Init", "frag, context", false, 2, {&type_fragment, &type_context}},
    {"PEval", "frag, context", false, 2, {&type_fragment, &type_context}},
    {"IncEval", "frag, context", false, 2, {&type_fragment, &type_context}},
};

const EntryMethod *api_entry_methods(Model model)
{
    return model == MODEL_PREGEL ? pregel_entries : pie_entries;
}

enum {
    LOOKS_UP = RAISES | COSTLY,
    CHANGES = WRITES | RAISES,
};

// clang-format off
static const ApiMethod schema_methods[] = {
    {"vertex_label_num", {0}, &type_int, "graft.label_count(graft.VERTEX)", COSTLY, API_PLAIN,
     INTRINSIC_LABEL_COUNT},
    {"edge_label_num", {0}, &type_int, "graft.label_count(graft.EDGE)", COSTLY, API_PLAIN,
     INTRINSIC_LABEL_COUNT},
    {"vertex_property_num", {ARG_VERTEX_LABEL}, &type_int,
     "graft.property_count(graft.VERTEX, $1)", LOOKS_UP, API_PLAIN},
    {"edge_property_num", {ARG_EDGE_LABEL}, &type_int,
     "graft.property_count(graft.EDGE, $1)", LOOKS_UP, API_PLAIN},
    {"vertex_labels", {0}, NULL, "graft.VERTEX", PURE, API_LABELS},
    {"edge_labels", {0}, NULL, "graft.EDGE", PURE, API_LABELS},
    {"vertex_properties", {ARG_VERTEX_LABEL}, NULL, "graft.VERTEX", PURE, API_PROPERTIES},
    {"edge_properties", {ARG_EDGE_LABEL}, NULL, "graft.EDGE", PURE, API_PROPERTIES},
    {"get_vertex_label_id_by_name", {ARG_TEXT}, &type_int,
     "graft.find_label(graft.VERTEX, $1)", COSTLY, API_PLAIN},
    {"get_edge_label_id_by_name", {ARG_TEXT}, &type_int,
     "graft.find_label(graft.EDGE, $1)", COSTLY, API_PLAIN},
    {"get_vertex_label_by_id", {ARG_INT}, &type_text,
     "graft.label_name(graft.VERTEX, $1)", LOOKS_UP, API_PLAIN},
    {"get_edge_label_by_id", {ARG_INT}, &type_text,
     "graft.label_name(graft.EDGE, $1)", LOOKS_UP, API_PLAIN},
    {"get_vertex_property_id_by_name", {ARG_VERTEX_LABEL, ARG_TEXT}, &type_int,
     "graft.find_property(graft.VERTEX, $1, $2)", LOOKS_UP, API_PLAIN},
    {"get_edge_property_id_by_name", {ARG_EDGE_LABEL, ARG_TEXT}, &type_int,
     "graft.find_property(graft.EDGE, $1, $2)", LOOKS_UP, API_PLAIN},
    {"get_vertex_property_by_id", {ARG_VERTEX_LABEL, ARG_INT}, &type_text,
     "graft.property_name_of(graft.VERTEX, $1, $2)", LOOKS_UP, API_PLAIN},
    {"get_edge_property_by_id", {ARG_EDGE_LABEL, ARG_INT}, &type_text,
     "graft.property_name_of(graft.EDGE, $1, $2)", LOOKS_UP, API_PLAIN},
    {0},
};

static const ApiMethod context_methods[] = {
    {"superstep", {0}, &type_int, "graft.superstep()", READS, API_PLAIN},
    {"get_config", {ARG_TEXT}, &type_config_text, "graft.get_config($1)", COSTLY, API_PLAIN},
    {0},
};

static const ApiMethod getter_methods[] = {
    {"get_int", {ARG_PROPERTY}, &type_int, "$0.get_int($1)", RAISES, API_GETTER},
    {"get_double", {ARG_PROPERTY}, &type_float, "$0.get_double($1)", RAISES, API_GETTER},
    {"get_str", {ARG_PROPERTY}, &type_text, "$0.get_str($1)", RAISES, API_GETTER},
    {0},
};

static const ApiMethod range_methods[] = {
    {"size", {0}, &type_int, "$0.size()", PURE, API_SIZE},
    {0},
};

static const ApiMethod messages_methods[] = {
    {"empty", {0}, &type_bool, "($0.size() == 0)", PURE, API_PLAIN},
    {0},
};

static const ApiMethod pregel_vertex_methods[] = {
    {"id", {0}, &type_id_text, "$0.id()", RAISES, API_PLAIN, INTRINSIC_ID},
    {"label", {0}, &type_text, "$0.label()", RAISES, API_PLAIN},
    {"label_id", {0}, &type_int, "$0.label_id()", RAISES, API_PLAIN},
    {"properties", {0}, NULL, "graft.VERTEX", PURE, API_PROPERTIES},
    {"value", {0}, NULL, "vertex_values.get($0)", READS | RAISES, API_GET_VALUE},
    {"set_value", {ARG_VALUE}, &type_none, "vertex_values.set($0, $1)", CHANGES, API_SET_VALUE},
    {"send", {ARG_TARGET, ARG_MESSAGE}, &type_none, "mailbox.send($1, $2)", CHANGES, API_SEND,
     INTRINSIC_SEND},
    {"vote_to_halt", {0}, &type_none, "$0.vote_to_halt()", CHANGES, API_VOTE},
    {"outgoing_edges", {ARG_EDGE_LABEL}, &type_edges, "$0.outgoing_edges($1)", RAISES, API_EDGES},
    {"incoming_edges", {ARG_EDGE_LABEL}, &type_edges, "$0.incoming_edges($1)", RAISES, API_EDGES},
    {0},
};

static const ApiMethod pregel_edge_methods[] = {
    {"vertex", {0}, &type_neighbour, "$0.vertex()", PURE, API_PLAIN, INTRINSIC_EDGE_END},
    {0},
};

static const ApiMethod pregel_context_methods[] = {
    {"get_total_vertices_num", {0}, &type_int, "graft.total_vertices()", COSTLY, API_PLAIN},
    {"register_aggregator", {ARG_AGGREGATOR, ARG_AGGREGATOR_KIND}, &type_none,
     "graft.register_aggregator($1, $2, $3)", CHANGES, API_REGISTER_AGGREGATOR},
    {"aggregate", {ARG_AGGREGATOR, ARG_AGGREGATED}, &type_none, "$1 $2", CHANGES, API_AGGREGATE},
    {"get_aggregated_value", {ARG_AGGREGATOR}, NULL, "$1", READS | RAISES, API_AGGREGATED},
    {0},
};

static const ApiMethod pie_edge_methods[] = {
    {"neighbor", {0}, &type_vertex, "$0.vertex()", PURE, API_PLAIN},
    {0},
};

static const ApiMethod pie_context_methods[] = {
    {"get_node_value", {ARG_VERTEX}, NULL, "vertex_values.get($1)", READS | RAISES, API_GET_VALUE},
    {"set_node_value", {ARG_VERTEX, ARG_VALUE}, &type_none,
     "vertex_values.set($1, $2)", CHANGES, API_SET_VALUE},
    {"is_updated", {ARG_VERTEX}, &type_bool,
     "vertex_values.is_updated($1)", READS | RAISES, API_PLAIN},
    {"init_value", {ARG_VERTICES, ARG_VERTEX_LABEL, ARG_VALUE, ARG_MERGE_RULE}, &type_none,
     "vertex_values.init_value($1, $2, $3, $4, $5)", CHANGES, API_INIT_VALUE},
    {"register_sync_buffer", {ARG_VERTEX_LABEL, ARG_STRATEGY}, &type_none,
     "vertex_values.register_sync_buffer($1)", CHANGES, API_REGISTER_BUFFER},
    {0},
};

static const ApiMethod fragment_methods[] = {
    {"fid", {0}, &type_int, "graft.fid()", PURE, API_PLAIN},
    {"fnum", {0}, &type_int, "graft.fnum()", PURE, API_PLAIN},
    {"get_total_nodes_num", {0}, &type_int, "graft.total_vertices()", COSTLY, API_PLAIN},
    {"nodes", {ARG_VERTEX_LABEL}, &type_vertices, "graft.nodes($1)", RAISES, API_PLAIN},
    {"inner_nodes", {ARG_VERTEX_LABEL}, &type_vertices, "graft.inner_nodes($1)", RAISES, API_PLAIN},
    {"outer_nodes", {ARG_VERTEX_LABEL}, &type_vertices, "graft.outer_nodes($1)", RAISES, API_PLAIN},
    {"get_nodes_num", {ARG_VERTEX_LABEL}, &type_int, "graft.nodes($1).size()", RAISES, API_PLAIN},
    {"get_inner_nodes_num", {ARG_VERTEX_LABEL}, &type_int,
     "graft.inner_nodes($1).size()", RAISES, API_PLAIN},
    {"get_outer_nodes_num", {ARG_VERTEX_LABEL}, &type_int,
     "graft.outer_nodes($1).size()", RAISES, API_PLAIN},
    {"is_inner_node", {ARG_VERTEX}, &type_bool, "$1.is_inner()", PURE, API_PLAIN},
    {"is_outer_node", {ARG_VERTEX}, &type_bool, "$1.is_outer()", PURE, API_PLAIN},
    {"get_node_fid", {ARG_VERTEX}, &type_int, "$1.fid()", RAISES, API_PLAIN},
    {"get_node_id", {ARG_VERTEX}, &type_id_text, "$1.id()", RAISES, API_PLAIN, INTRINSIC_ID},
    {"get_node", {ARG_VERTEX_LABEL, ARG_ID, ARG_FOUND_VERTEX}, &type_bool,
     "graft.get_node($1, $2, $3)", CHANGES, API_LOOKUP},
    {"get_inner_node", {ARG_VERTEX_LABEL, ARG_ID, ARG_FOUND_VERTEX}, &type_bool,
     "graft.get_inner_node($1, $2, $3)", CHANGES, API_LOOKUP},
    {"get_outer_node", {ARG_VERTEX_LABEL, ARG_ID, ARG_FOUND_VERTEX}, &type_bool,
     "graft.get_outer_node($1, $2, $3)", CHANGES, API_LOOKUP},
    {"get_outgoing_edges", {ARG_VERTEX, ARG_EDGE_LABEL}, &type_edges,
     "$1.outgoing_edges($2)", RAISES, API_EDGES},
    {"get_incoming_edges", {ARG_VERTEX, ARG_EDGE_LABEL}, &type_edges,
     "$1.incoming_edges($2)", RAISES, API_EDGES},
    {"get_outdegree", {ARG_VERTEX, ARG_EDGE_LABEL}, &type_int,
     "$1.outgoing_edges($2).size()", RAISES, API_PLAIN},
    {"get_indegree", {ARG_VERTEX, ARG_EDGE_LABEL}, &type_int,
     "$1.incoming_edges($2).size()", RAISES, API_PLAIN},
    {"has_child", {ARG_VERTEX, ARG_EDGE_LABEL}, &type_bool,
     "($1.outgoing_edges($2).size() != 0)", RAISES, API_PLAIN},
    {"has_parent", {ARG_VERTEX, ARG_EDGE_LABEL}, &type_bool,
     "($1.incoming_edges($2).size() != 0)", RAISES, API_PLAIN},
    {"get_int", {ARG_VERTEX, ARG_PROPERTY}, &type_int, "$1.get_int($2)", RAISES, API_GETTER},
    {"get_double", {ARG_VERTEX, ARG_PROPERTY}, &type_float,
     "$1.get_double($2)", RAISES, API_GETTER},
    {"get_str", {ARG_VERTEX, ARG_PROPERTY}, &type_text, "$1.get_str($2)", RAISES, API_GETTER},
    {0},
};
// clang-format on

static const struct {
    Model models;
    TypeKind receiver;
    const ApiMethod *methods;
} interfaces[] = {
    {MODEL_PREGEL, TYPE_VERTEX, pregel_vertex_methods},
    {MODEL_PREGEL, TYPE_VERTEX, getter_methods},
    {MODEL_PREGEL, TYPE_EDGE, pregel_edge_methods},
    {MODEL_PIE, TYPE_EDGE, pie_edge_methods},
    {MODEL_BOTH, TYPE_EDGE, getter_methods},
    {MODEL_BOTH, TYPE_EDGES, range_methods},
    {MODEL_PIE, TYPE_VERTICES, range_methods},
    {MODEL_PREGEL, TYPE_MESSAGES, messages_methods},
    {MODEL_PREGEL, TYPE_MESSAGES, range_methods},
    {MODEL_BOTH, TYPE_CONTEXT, context_methods},
    {MODEL_PREGEL, TYPE_CONTEXT, pregel_context_methods},
    {MODEL_PREGEL, TYPE_CONTEXT, schema_methods},
    {MODEL_PIE, TYPE_CONTEXT, pie_context_methods},
    {MODEL_PIE, TYPE_FRAGMENT, fragment_methods},
    {MODEL_PIE, TYPE_FRAGMENT, schema_methods},
};

const ApiMethod *api_find_method(Model model, TypeKind receiver, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
        if (!(interfaces[i].models & model) || interfaces[i].receiver != receiver)
            continue;
        for (const ApiMethod *method = interfaces[i].methods; method->name; method++)
            if (strcmp(method->name, name) == 0)
                return method;
    }
    return NULL;
}

const char *api_nearest_method(Model model, TypeKind receiver, const char *name)
{
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
        if (!(interfaces[i].models & model) || interfaces[i].receiver != receiver)
            continue;
        for (const ApiMethod *method = interfaces[i].methods; method->name; method++)
            nearest_offer(&nearest, method->name);
    }
    return nearest.best;
}

size_t api_argument_count(const ApiMethod *method)
{
    size_t count = 0;
    while (count < API_MAX_ARGUMENTS && method->arguments[count] != ARG_END)
        count++;
    return count;
}

const char *api_argument_name(ApiArgument argument)
{
    static const char *const names[ARG_KIND_COUNT] = {
        [ARG_INT] = "number",
        [ARG_TEXT] = "name",
        [ARG_ID] = "id",
        [ARG_VERTEX] = "vertex",
        [ARG_TARGET] = "target",
        [ARG_VERTICES] = "nodes",
        [ARG_FOUND_VERTEX] = "variable",
        [ARG_VERTEX_LABEL] = "vertex_label",
        [ARG_EDGE_LABEL] = "edge_label",
        [ARG_PROPERTY] = "property",
        [ARG_VALUE] = "value",
        [ARG_MESSAGE] = "message",
        [ARG_AGGREGATOR] = "name",
        [ARG_AGGREGATED] = "value",
        [ARG_AGGREGATOR_KIND] = "kind",
        [ARG_MERGE_RULE] = "rule",
        [ARG_STRATEGY] = "strategy",
    };
    return names[argument];
}

const char *api_signature(Arena *arena, const ApiMethod *method)
{
    Buffer out = {.arena = arena};
    buffer_printf(&out, "%s(", method->name);
    for (size_t i = 0; i < api_argument_count(method); i++)
        buffer_printf(&out, "%s%s", i ? ", " : "", api_argument_name(method->arguments[i]));
    buffer_putc(&out, ')');
    return buffer_text(&out).data;
}

static const char *const aggregator_kinds[] = {
    "kBoolAndAggregator",         "kBoolOrAggregator",
    "kBoolOverwriteAggregator",   "kInt64MinAggregator",
    "kInt64MaxAggregator",        "kInt64SumAggregator",
    "kInt64ProductAggregator",    "kInt64OverwriteAggregator",
    "kDoubleMinAggregator",       "kDoubleMaxAggregator",
    "kDoubleSumAggregator",       "kDoubleProductAggregator",
    "kDoubleOverwriteAggregator", "kTextAppendAggregator",
    "kEmptyAggregator",           NULL,
};

static const char *const merge_rules[] = {
    "kMinAggregate",
    "kMaxAggregate",
    "kSumAggregate",
    "kProductAggregate",
    "kOverwriteAggregate",
    "kTextAppendAggregate",
    NULL,
};

static const char *const strategies[] = {
    "kSyncOnOuterVertex",
    "kAlongOutgoingEdgeToOuterVertex",
    "kAlongIncomingEdgeToOuterVertex",
    "kAlongEdgeToOuterVertex",
    NULL,
};

const ApiEnum api_aggregator_kinds = {"PregelAggregatorType", "graft.AggregatorKind", 1000,
                                      COUNT_OF(aggregator_kinds) - 1, aggregator_kinds};
const ApiEnum api_merge_rules = {"PIEAggregateType", "graft.MergeRule", 2000,
                                 COUNT_OF(merge_rules) - 1, merge_rules};
const ApiEnum api_strategies = {"MessageStrategy", "int", 3000, COUNT_OF(strategies) - 1,
                                strategies};

const ApiEnum *api_find_enum(Str name)
{
    static const ApiEnum *const all[] = {&api_aggregator_kinds, &api_merge_rules, &api_strategies};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (str_is(name, all[i]->name))
            return all[i];
    return NULL;
}

const Type *api_aggregated_type(size_t kind)
{
    Str name = str_from(aggregator_kinds[kind]);
    if (str_starts_with(name, "kBool"))
        return &type_bool;
    if (str_starts_with(name, "kInt64"))
        return &type_int;
    if (str_starts_with(name, "kDouble"))
        return &type_float;
    return str_starts_with(name, "kText") ? &type_text : NULL;
}
