/* Calls of GraphScope's API, checked and converted as api.c says. */
#include "compiler/udf/lower/lowering.h"
#include "compiler/udf/schema.h"
#include <math.h>
#include <string.h>

typedef struct {
    const ApiMethod *method;
    const AstNode *node;
    size_t count;                          /* the receiver included */
    Expr *given[API_MAX_ARGUMENTS + 1];    /* as the user wrote them */
    Expr *operands[API_MAX_ARGUMENTS + 2]; /* as the pattern takes them */
    Expr *persists;                        /* of an aggregator; may be NULL */
} ApiCall;

Expr *wrong_type(Lowering *low, const Expr *value, const char *what, const char *wanted)
{
    const RecordClass *record = value->type->record;
    program_report(low->program, UDF_WRONG_TYPE, value->node ? value->node : low->frame.node, what,
                   wanted, record ? record->node->class_def.name : type_describe(value->type));
    return make_invalid(low);
}

static bool is_out_of_range(const Constant *constant, const ValueType *type)
{
    if (constant->kind == TYPE_FLOAT)
        return !(constant->real == floor(constant->real) &&
                 constant->real >= (double)type->lowest && constant->real <= (double)type->highest);
    return constant->integer < type->lowest || constant->integer > type->highest;
}

static Expr *to_engine_integer(Lowering *low, Expr *value, const ValueType *type, const char *role)
{
    if (value->constant && is_out_of_range(value->constant, type) && !low->frame.defers_errors) {
        Diagnostic *error =
            program_report(low->program, UDF_OUT_OF_RANGE,
                           value->node ? value->node : low->frame.node, role, type->name);
        diag_hint(low->program->comp, error, "it holds the whole numbers from %lld to %lld",
                  (long long)type->lowest, (long long)type->highest);
    }
    if (is_integer(value))
        return to_int(low, value);
    const char *pattern = value->type->kind == TYPE_FLOAT    ? "graft.exact_int($0)"
                          : value->type->kind == TYPE_NUMBER ? "$0.exact_int()"
                                                             : "py_whole($0)";
    return make_pattern(low, &type_int, RAISES, pattern, value);
}

Expr *to_engine_value(Lowering *low, Expr *value, const ValueType *type, const char *role)
{
    TypeKind kind = type->type->kind;
    value = present(low, value, NONE_IS_NO_OPERAND);
    bool is_wrong = kind == TYPE_TEXT ? value->type->kind != TYPE_TEXT
                                      : !type_is_numeric(value->type) && !is_integer(value);
    bool is_object = value->type->kind == TYPE_OBJECT || (is_wrong && low->frame.defers_errors);
    if (is_object)
        value = box(low, value);
    else if (is_wrong)
        return wrong_type(low, value,
                          string_format(low->arena, "a value of %s %s", role, type->name),
                          kind == TYPE_TEXT ? "text" : "a number");
    if (kind == TYPE_TEXT)
        return is_object ? unbox(low, value, &type_text) : value;
    bool fits = value->type->kind == TYPE_BOOL ||
                (kind != TYPE_FLOAT && value->constant && !is_out_of_range(value->constant, type));
    value = kind == TYPE_FLOAT ? to_float(low, value) : to_engine_integer(low, value, type, role);
    return type->fit && !fits ? make_pattern(low, value->type, RAISES, type->fit, value) : value;
}

Expr *as_engine_type(Lowering *low, Expr *value, const ValueType *type)
{
    if (value->type->kind == TYPE_OBJECT) /* it was wrong */
        return value;
    return type->type->kind == TYPE_BOOL ? to_truth(low, value) : retype(low, value, type->type);
}

static Expr *misfit(Lowering *low, const ApiCall *call, size_t index, const char *wanted)
{
    const char *what = string_format(low->arena, "argument %zu of %s", index,
                                     api_signature(low->arena, call->method));
    return wrong_type(low, call->given[index], what, wanted);
}

static Expr *expect(Lowering *low, const ApiCall *call, size_t index, const Type *type)
{
    Expr *value = call->given[index];
    if (value->type->kind == type->kind)
        return value;
    if (type->kind == TYPE_INT && (is_integer(value) || value->type->kind == TYPE_NUMBER))
        return to_int(low, value);
    if (value->type->kind == TYPE_OBJECT || low->frame.defers_errors)
        return unbox(low, box(low, value), type);
    return misfit(low, call, index, type_describe(type));
}

static Expr *expect_id(Lowering *low, const ApiCall *call, size_t index)
{
    const Type *type = call->given[index]->type;
    if (!low->frame.defers_errors && (!type_is_numeric(type) || type->kind == TYPE_FLOAT))
        return misfit(low, call, index, "an integer or a name");
    return expect(low, call, index, &type_int);
}

static Expr *id_argument(Lowering *low, const ApiCall *call, size_t index)
{
    Expr *id = call->given[index];
    if (id->type->kind == TYPE_OBJECT)
        return make_pattern(low, &type_text, RAISES, "py_id_text($0)", id);
    return is_integer(id) && id->type->kind != TYPE_BOOL ? to_text(low, id)
                                                         : expect(low, call, index, &type_text);
}

static Expr *target_argument(Lowering *low, const ApiCall *call, size_t index)
{
    static const char *const lookups[TYPE_KIND_COUNT] = {
        [TYPE_INT] = "graft.vertex_with_number($0)",
        [TYPE_WIDE] = "graft.vertex_with_id($0.text())",
        [TYPE_NUMBER] = "graft.vertex_with_number($0.index())",
        [TYPE_TEXT] = "graft.vertex_with_id($0)",
        [TYPE_OBJECT] = "py_target($0)",
    };
    Expr *target = call->given[index];
    if (!lookups[target->type->kind])
        return expect(low, call, index, &type_vertex);
    low->unit->needs_all_vertices = true;
    return make_pattern(low, &type_neighbour, RAISES | COSTLY, lookups[target->type->kind], target);
}

static Expr *label_argument(Lowering *low, const ApiCall *call, size_t index, bool is_edge)
{
    Expr *label = call->given[index];
    schema_check_label(low->program, is_edge ? "edge" : "vertex", label);
    Expr *element = make_pattern(low, &type_int, PURE, is_edge ? "graft.EDGE" : "graft.VERTEX");
    if (label->type->kind == TYPE_TEXT)
        return make_pattern(low, &type_int, RAISES | COSTLY, "graft.label_id($0, $1)", element,
                            label);
    if (label->type->kind == TYPE_OBJECT)
        return make_pattern(low, &type_int, RAISES, "py_label($0, $1)", element, label);
    return expect_id(low, call, index);
}

static Expr *property_argument(Lowering *low, const ApiCall *call, size_t index)
{
    Expr *owner = call->operands[index - 1];
    Expr *property = call->given[index];
    bool is_edge = owner->type->kind == TYPE_EDGE;
    schema_check_getter(low->program, is_edge ? "edge" : "vertex", owner->type->label, call->method,
                        property);
    if (property->type->kind == TYPE_OBJECT)
        return make_pattern(low, &type_int, RAISES,
                            is_edge ? "py_edge_property($0, $1)" : "py_vertex_property($0, $1)",
                            owner, property);
    if (property->type->kind != TYPE_TEXT)
        return expect_id(low, call, index);
    Expr *name =
        make_pattern(low, &type_property_name, COSTLY, "graft.property_name($0)", property);
    return make_pattern(low, &type_int, RAISES, "$0.property_id($1)", owner, name);
}

int enum_position(const ApiEnum *enumeration, const Expr *value)
{
    if (!expr_is_constant(value, TYPE_INT))
        return -1;
    WideInt position = value->constant->integer - enumeration->base;
    return position >= 0 && position < (WideInt)enumeration->count ? (int)position : -1;
}

static Expr *enum_argument(Lowering *low, const ApiCall *call, size_t index,
                           const ApiEnum *enumeration)
{
    Expr *value = call->given[index];
    int position = enum_position(enumeration, value);
    if (position > 0 && enumeration == &api_strategies)
        program_report(low->program, UDF_UNSUPPORTED_STRATEGY, value->node);
    if (position >= 0)
        return make_pattern(low, &type_int, PURE,
                            string_format(low->arena, "graft.%s", enumeration->members[position]));
    if (value->constant || (value->type->kind != TYPE_INT && value->type->kind != TYPE_OBJECT))
        return misfit(low, call, index,
                      string_format(low->arena, "a member of %s", enumeration->name));
    size_t count = enumeration == &api_strategies ? 1 : enumeration->count;
    const char *pattern =
        string_format(low->arena, "(<%s>py_member($0, %d, %zu, b\"%s\"))",
                      enumeration->runtime_type, enumeration->base, count, enumeration->name);
    return make_pattern(low, &type_int, RAISES, pattern, to_int(low, value));
}

static Expr *convert_argument(Lowering *low, const ApiCall *call, size_t index)
{
    switch (call->method->arguments[index - 1]) {
    case ARG_ID:
        return id_argument(low, call, index);
    case ARG_TARGET:
        return target_argument(low, call, index);
    case ARG_INT:
        return expect(low, call, index, &type_int);
    case ARG_TEXT:
        return expect(low, call, index, &type_text);
    case ARG_VERTEX:
        return expect(low, call, index, &type_vertex);
    case ARG_VERTICES:
        return expect(low, call, index, &type_vertices);
    case ARG_FOUND_VERTEX:
        return make_read(low, temporary(low, "found_vertex", &type_vertex));
    case ARG_VERTEX_LABEL:
        return label_argument(low, call, index, false);
    case ARG_EDGE_LABEL:
        return label_argument(low, call, index, true);
    case ARG_PROPERTY:
        return property_argument(low, call, index);
    case ARG_VALUE:
        return channel_write(low, &low->values, call->given[index]);
    case ARG_MESSAGE:
        return channel_write(low, &low->messages, call->given[index]);
    case ARG_AGGREGATOR:
        return make_pattern(low, &type_int, COSTLY, "graft.aggregator($0)",
                            expect(low, call, index, &type_text));
    case ARG_AGGREGATOR_KIND:
        return enum_argument(low, call, index, &api_aggregator_kinds);
    case ARG_MERGE_RULE:
        return enum_argument(low, call, index, &api_merge_rules);
    case ARG_STRATEGY:
        return enum_argument(low, call, index, &api_strategies);
    default:
        return call->given[index];
    }
}

static Expr *fill_pattern(Lowering *low, const ApiCall *call, const Type *result)
{
    const ApiMethod *method = call->method;
    Expr *value = expr_pattern(low->arena, result, method->effects, method->pattern, call->operands,
                               call->count);
    value->intrinsic = method->intrinsic;
    if (result->kind != TYPE_NONE)
        return value;
    emit(low, STMT_SIMPLE, NULL, value);
    return make_none(low);
}

bool is_lookup_result(const Lowering *low, const AstNode *name)
{
    const AstNode *call = name->parent;
    if (call->kind != AST_CALL || call->call.args.count != 3 || call->call.args.items[2] != name ||
        call->call.func->kind != AST_ATTRIBUTE)
        return false;
    const ApiMethod *method =
        api_find_method(low->program->model, TYPE_FRAGMENT, call->call.func->attribute.attr);
    return method && method->role == API_LOOKUP;
}

static Expr *look_up_vertex(Lowering *low, const ApiCall *call)
{
    const AstNode *name = call->node->call.args.items[2];
    Var *var = find_local(low, name);
    if (var ? var->is_parameter
            : name->kind != AST_NAME ||
                  symbol_of(low->program, low->frame.root, name)->kind != SYMBOL_UNDEFINED)
        return misfit(low, call, 3, "a local variable, from graphscope.declare");
    Expr *found = hold(low, fill_pattern(low, call, &type_bool), "found");
    Block *outer = enter_if(low, found);
    if (var)
        assign_var(low, var, call->operands[3]);
    enter_block(low, outer);
    return found;
}

static Expr *list_labels(Lowering *low, const ApiCall *call)
{
    Expr *element = make_pattern(low, &type_int, PURE, call->method->pattern);
    Expr *list = new_container(low, call->node, SITE_NAMES, TYPE_LIST, DICT_PLAIN);
    Expr *count = make_intrinsic(low, INTRINSIC_LABEL_COUNT, &type_int, element, NULL);
    Loop loop;
    Expr *label = loop_open(low, &loop, iterable_of_range(low, NULL, count));
    container_insert(
        low, list, TYPE_LIST,
        make_pattern(low, &type_text, RAISES, "graft.label_name($0, $1)", element, label));
    loop_close(low, &loop, NULL);
    return list;
}

static Expr *list_properties(Lowering *low, const ApiCall *call)
{
    Expr *element = make_pattern(low, &type_int, PURE, call->method->pattern);
    Expr *label = call->count > 1
                      ? call->operands[1]
                      : make_pattern(low, &type_int, RAISES, "$0.label_id()", call->operands[0]);
    label = hold(low, label, "label");
    Expr *list = new_container(low, call->node, SITE_NAMES, TYPE_LIST, DICT_PLAIN);
    Expr *count =
        make_pattern(low, &type_int, RAISES, "graft.property_count($0, $1)", element, label);
    Loop loop;
    Expr *id = loop_open(low, &loop, iterable_of_range(low, NULL, count));
    Expr *pair[] = {
        make_pattern(low, &type_text, RAISES, "graft.property_name_of($0, $1, $2)", element, label,
                     id),
        make_pattern(low, &type_text, RAISES, "graft.property_type_of($0, $1, $2)", element, label,
                     id),
    };
    container_insert(low, list, TYPE_LIST, make_tuple(low, pair, 2));
    loop_close(low, &loop, NULL);
    return list;
}

static void check_merge_rule(Lowering *low, const Expr *rule)
{
    int position = enum_position(&api_merge_rules, rule);
    const char *name = position < 0 ? "" : api_merge_rules.members[position];
    const ValueType *plain = low->values.declared->plain;
    bool is_text = plain && plain->type->kind == TYPE_TEXT;
    if (plain &&
        words_contain(is_text ? "kSumAggregate kProductAggregate" : "kTextAppendAggregate", name))
        program_report(low->program, UDF_WRONG_TYPE, rule->node,
                       string_format(low->arena, "for %s, vd_type", name),
                       is_text ? "a number" : "text", plain->name);
}

static Expr *finish_call(Lowering *low, ApiCall *call)
{
    const ApiMethod *method = call->method;
    const Expr *last = call->given[call->count - 1];
    switch (method->role) {
    case API_EDGES:
        return fill_pattern(
            low, call,
            type_labelled(low->arena, &type_edges,
                          expr_is_constant(last, TYPE_TEXT) ? last->constant->text.data : NULL));
    case API_GET_VALUE:
        return channel_read(low, &low->values, method->effects, method->pattern, call->operands,
                            call->count);
    case API_SIZE:
        return make_length(low, call->operands[0]);
    case API_LOOKUP:
        return look_up_vertex(low, call);
    case API_LABELS:
        return list_labels(low, call);
    case API_PROPERTIES:
        return list_properties(low, call);
    case API_AGGREGATE:
        return aggregator_add(low, call->given[1], call->operands[1], call->operands[2]);
    case API_AGGREGATED:
        return aggregator_read(low, call->given[1], call->operands[1]);
    case API_REGISTER_AGGREGATOR:
        aggregator_register(low, call->given[1], last);
        call->operands[call->count++] =
            call->persists ? to_tested(low, call->persists) : make_bool(low, false);
        low->unit->has_aggregators = true;
        break;
    case API_INIT_VALUE:
        check_merge_rule(low, last);
        call->operands[call->count++] = make_int(low, call->node->line);
        break;
    case API_REGISTER_BUFFER:
        discard(low, call->operands[2]);
        break;
    case API_SEND:
        VEC_PUSH(low->arena, &low->sends, call->node);
        break;
    default:
        break;
    }
    return fill_pattern(low, call, method->result);
}

/* A worker holds the values, properties and edges of its own vertices only. */
static void check_neighbour(Lowering *low, const ApiCall *call)
{
    ApiRole role = call->method->role;
    bool has_state = role == API_GET_VALUE || role == API_SET_VALUE || role == API_VOTE;
    if (!call->given[0]->type->is_neighbour ||
        (!has_state && role != API_GETTER && role != API_EDGES))
        return;
    program_report(low->program, UDF_NEIGHBOUR_STATE, call->node, call->method->name);
    low->unit->touches_neighbours = low->unit->touches_neighbours || has_state;
}

/* register_aggregator alone has an optional argument. */
static bool gives_persistent(const ApiMethod *method, const Arguments *args)
{
    return method->role == API_REGISTER_AGGREGATOR && !args->is_unpacked && args->count == 3 &&
           args->positional >= 2 &&
           (args->positional == 3 || string_equal(argument_keyword(args, 2), "persistent"));
}

static bool fits(const ApiMethod *method, const Arguments *args)
{
    return arguments_are(args, api_argument_count(method)) || gives_persistent(method, args);
}

/* No argument but a value or a message can be None. */
static void require_present(Lowering *low, ApiCall *call)
{
    for (size_t i = 1; i < call->count; i++) {
        ApiArgument kind = call->method->arguments[i - 1];
        if (kind == ARG_VALUE || kind == ARG_MESSAGE || kind == ARG_AGGREGATED ||
            kind == ARG_FOUND_VERTEX)
            continue;
        if (call->given[i]->type->kind == TYPE_OPTIONAL)
            pin_all(low, call->given, call->count);
        call->given[i] = present(low, call->given[i], NONE_IS_NO_OPERAND);
    }
}

static Expr *call_api(Lowering *low, const ApiMethod *method, Expr *handle, const Arguments *args)
{
    ApiCall call = {.method = method,
                    .node = args->node,
                    .count = api_argument_count(method) + 1,
                    .given = {handle},
                    .persists = gives_persistent(method, args) ? args->values[2] : NULL};
    for (size_t i = 1; i < call.count; i++)
        call.given[i] = args->values[i - 1];
    require_present(low, &call);
    /* Converting a message may take statements, which must not overtake its target. */
    if (method->role == API_SEND && !low->messages.declared->plain &&
        call.given[1]->effects & RAISES)
        call.given[1] = pin(low, call.given[1]);
    /* A property's name is resolved for its owner, which is therefore used twice. */
    if (method->role == API_GETTER && call.given[args->count]->type->kind != TYPE_INT)
        pin_all(low, call.given, args->count);
    if (!pattern_uses(method->pattern, 0) && call.given[0]->effects & (WRITES | RAISES))
        call.given[0] = pin(low, call.given[0]);
    call.operands[0] = call.given[0];
    for (size_t i = 1; i < call.count; i++)
        call.operands[i] = convert_argument(low, &call, i);
    check_neighbour(low, &call);
    if (!low->calls[method->role])
        low->calls[method->role] = call.node;
    return finish_call(low, &call);
}

void report_unknown_member(Lowering *low, UdfMessage message, const AstNode *node,
                           const Type *handle, const char *name)
{
    Model model = low->program->model;
    Diagnostic *error = program_report(low->program, message, node, type_describe(handle), name);
    uint32_t length = (uint32_t)strlen(name);
    if (node->kind == AST_ATTRIBUTE && error->span.end - error->span.start > length &&
        str_ends_with(source_slice(error->file, error->span), name))
        error->span.start = error->span.end - length;
    for (TypeKind other = TYPE_VERTEX; other <= TYPE_FRAGMENT; other++) {
        const ApiMethod *method = api_find_method(model, other, name);
        if (method) {
            diag_hint(low->program->comp, error, "%s has the method %s",
                      type_describe(&(Type){.kind = other}), api_signature(low->arena, method));
            return;
        }
    }
    program_suggest(low->program, error, api_nearest_method(model, handle->kind, name));
}

static void report_arguments(Lowering *low, const ApiMethod *method, const Arguments *args)
{
    size_t count = api_argument_count(method);
    const char *problem = "takes no keyword arguments";
    if (args->is_unpacked)
        problem = "takes no unpacked arguments";
    else if (args->count == args->positional)
        problem = string_format(low->arena, "takes %zu argument%s, but got %zu", count,
                                count == 1 ? "" : "s", args->count);
    Diagnostic *error =
        program_report(low->program, UDF_WRONG_ARGUMENTS, args->node, method->name, problem);
    diag_hint(low->program->comp, error, "call it as %s%s", api_signature(low->arena, method),
              method->role == API_EDGES ? "; a label is a name, or a number from 0" : "");
}

Expr *call_engine(Lowering *low, Expr *handle, const char *name, Arguments *args)
{
    const ApiMethod *method = api_find_method(low->program->model, handle->type->kind, name);
    if (!method && is_view(handle) && words_contain("count index copy", name))
        return call_method(low, list_of(low, handle), name, args);
    if (!method)
        report_unknown_member(low, UDF_UNKNOWN_METHOD,
                              args->node->kind == AST_CALL ? args->node->call.func : args->node,
                              handle->type, name);
    else if (!fits(method, args))
        report_arguments(low, method, args);
    else
        return call_api(low, method, handle, args);
    return make_invalid(low);
}

/*     if isinstance(receiver, py_Vertex): result = box(py_as_vertex(receiver).value())
 *     else: result = receiver.value() */
Expr *call_boxed_engine(Lowering *low, Expr *object, const char *name, Arguments *args)
{
    static const Type *const handles[] = {&type_vertex, &type_edge, &type_context, &type_fragment};
    Block *outer = low->frame.block;
    Var *result = NULL;
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        TypeKind kind = handles[i]->kind;
        const ApiMethod *method =
            low->boxed & 1U << kind ? api_find_method(low->program->model, kind, name) : NULL;
        if (!method || !fits(method, args))
            continue;
        if (!result) {
            object = pin(low, object);
            pin_all(low, args->values, args->count);
            result = temporary(low, "result", &type_object);
        }
        Stmt *branch = emit(low, STMT_IF, NULL, make_holds(low, object, kind));
        enter_block(low, &branch->body);
        Expr *handle = kind == TYPE_VERTEX || kind == TYPE_EDGE
                           ? unbox(low, object, handles[i])
                           : make_pattern(low, handles[i], PURE, "0");
        emit(low, STMT_ASSIGN, result, box(low, call_api(low, method, handle, args)));
        enter_block(low, &branch->orelse);
    }
    if (!result)
        return NULL;
    emit(low, STMT_ASSIGN, result, call_object(low, object, name, args, box));
    enter_block(low, outer);
    return make_read(low, result);
}
