/* Constants, imports, and helpers that are used as values. GraphScope runs a module's body only in
 * its first query, so each is a C variable that every query fills at its start. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/lower/lowering.h"
#include <string.h>

typedef struct {
    Var *var;
    bool is_open; /* its value is being lowered */
} Global;

/* What was interrupted to lower a global's value. */
typedef struct {
    Frame frame;
    bool blocked;
    Block steps;
} Detour;

static Global *global_create(Lowering *low, const char *name, const AstNode *site)
{
    Global *global = ARENA_NEW(low->arena, Global);
    global->var = var_create(low->arena, name, NULL);
    global->var->site = site;
    return global;
}

static Global *global_at(Lowering *low, const AstNode *node, const char *name)
{
    Global *global = map_get_pointer(&low->constants, node);
    if (!global) {
        global = global_create(low, name, node);
        map_put_pointer(low->arena, &low->constants, node, global);
    }
    return global;
}

/* Says whether the value has yet to be lowered in this pass. If so, end_global must follow. */
static bool begin_global(Lowering *low, Global *global, const AstNode *root, Detour *detour)
{
    if (global->var->pass == low->pass)
        return false;
    global->var->pass = low->pass;
    global->is_open = true;
    *detour = (Detour){.frame = low->frame, .blocked = low->inference.blocked};
    low->inference.blocked = false;
    low->inference.line = root ? root->line : low->frame.line;
    low->frame = (Frame){
        .instance = &low->module,
        .function = &low->module.function,
        .root = root,
        .node = root ? root : detour->frame.node,
        .block = &detour->steps,
        .line = root ? root->line : detour->frame.line,
        .initialises = global->var,
    };
    if (root)
        assigned_analyse(low->program, root, low->flow);
    return true;
}

/* Whatever the value needed has ended before, and so is computed before. */
static void end_global(Lowering *low, Global *global, Detour *detour, Expr *value)
{
    Var *var = global->var;
    assign_var(low, var, value);
    var->constant = var_type(var)->kind == value->type->kind ? value->constant : NULL;
    enter_block(low, &low->module.function.body);
    emit_block(low, &detour->steps);
    VEC_PUSH(low->arena, &low->unit->globals, var);
    global->is_open = false;
    low->frame = detour->frame;
    low->inference.blocked = detour->blocked;
    low->inference.line = low->frame.line;
}

static Expr *read_global(Lowering *low, Global *global)
{
    if (global->is_open && low->frame.initialises)
        program_report(low->program, UDF_CIRCULAR_CONSTANT, low->frame.node, global->var->name);
    if (global->is_open)
        slot_accept(&low->inference, &global->var->slot, &type_object);
    return make_read(low, global->var);
}

Expr *make_import(Lowering *low, const Symbol *symbol)
{
    if (is_draw(symbol)) {
        note_draws(low);
        return object_attribute(
            low, make_pattern(low, &type_object, ANY_EFFECT, "py_random_stream()"), symbol->name);
    }
    return make_pattern(low, &type_object, ANY_EFFECT, "py_import($0, $1)",
                        box(low, make_text(low, str_from(symbol->module))),
                        box(low, make_text(low, str_from(symbol->path))));
}

Expr *read_import(Lowering *low, const char *module, const char *path)
{
    Global *global = map_get(&low->imports, str_from(path));
    if (!global) {
        global = global_create(low, path, NULL);
        map_put(low->arena, &low->imports, str_from(path), global);
    }
    const char *dot = strrchr(path, '.');
    const Symbol symbol = {SYMBOL_PATH, dot ? dot + 1 : path, .module = module, .path = path};
    Detour detour;
    if (begin_global(low, global, NULL, &detour))
        end_global(low, global, &detour, make_import(low, &symbol));
    global->var->slot.reason = NULL; /* each line that uses it is to blame for itself */
    return read_global(low, global);
}

Expr *builtin_value(Lowering *low, const char *name)
{
    return read_import(low, "builtins", string_format(low->arena, "builtins.%s", name));
}

static Expr *unknown_attribute(Lowering *low, const AstNode *node, const char *owner,
                               const char *name, const char *nearest)
{
    program_suggest(low->program,
                    program_report(low->program, UDF_UNKNOWN_ATTRIBUTE, node, owner, name),
                    nearest);
    return make_invalid(low);
}

/* `path` is what follows "graphscope.". */
static Expr *engine_value(Lowering *low, const AstNode *node, const char *path)
{
    size_t length = strcspn(path, ".");
    const ApiEnum *enumeration = api_find_enum((Str){path, length});
    if (str_is((Str){path, length}, "limits") && path[length])
        return unknown_attribute(low, node, "limits", path + length + 1, NULL);
    if (!enumeration || !path[length])
        return unsupported(low, node, string_format(low->arena, "using '%s' as a value", path),
                           NULL);
    const char *member = path + length + 1;
    for (size_t i = 0; i < enumeration->count; i++)
        if (strcmp(enumeration->members[i], member) == 0)
            return make_int(low, enumeration->base + (int)i);
    return unknown_attribute(low, node, enumeration->name, member,
                             nearest_of(member, enumeration->members));
}

static Expr *path_value(Lowering *low, const AstNode *node, const Symbol *symbol)
{
    Expr *constant = numeric_constant(low, symbol->path);
    if (constant)
        return constant;
    Str path = str_from(symbol->path);
    const char *dot = strchr(symbol->path, '.');
    const char *member = dot ? dot + 1 : symbol->path;
    if (str_starts_with(path, "graphscope.") || str_is(path, "graphscope"))
        return engine_value(low, node, member);
    if (str_starts_with(path, "math.") && !strchr(member, '.') &&
        !words_contain(symbol_math_names, member))
        return unknown_attribute(low, node, "math", member,
                                 words_nearest(low->arena, symbol_math_names, member));
    if (str_starts_with(path, "builtins.") &&
        words_contain("locals globals vars dir eval exec", member))
        return unsupported(low, node, string_format(low->arena, "%s()", member),
                           "compiled code has no dictionary of its variables");
    return read_import(low, symbol->module, symbol->path);
}

/* As in `RED, GREEN = range(2)`, where nothing can tell the range from a list of its integers. */
static bool is_unpacked_range(const Lowering *low, const AstNode *value)
{
    const AstNode *statement = value->parent;
    if (value->kind != AST_CALL || statement->kind != AST_ASSIGN ||
        statement->assign.targets.count != 1 ||
        statement->assign.targets.items[0]->kind != AST_TUPLE)
        return false;
    return symbol_is_path(symbol_of(low->program, value, value->call.func), "builtins.range");
}

static Expr *constant_value(Lowering *low, const Symbol *symbol)
{
    const AstNode *target = symbol->target;
    Global *global = global_at(low, target ? target : symbol->node, symbol->name);
    Detour detour;
    if (!begin_global(low, global, symbol->node, &detour))
        return read_global(low, global);
    Expr *value = NULL;
    if (target) {
        const Symbol whole = {SYMBOL_CONSTANT, "unpacked", .node = symbol->node};
        value = constant_value(low, &whole);
        size_t index = 0;
        while (target->parent->sequence.items.items[index] != target)
            index++;
        value = unpack(low, target->parent, value)[index];
    } else if (is_unpacked_range(low, symbol->node)) {
        value = collect(low, symbol->node, SITE_COPY, TYPE_LIST, lower_consumed(low, symbol->node));
    } else {
        value = lower_expr(low, symbol->node);
    }
    end_global(low, global, &detour, value);
    return read_global(low, global);
}

Expr *default_value(Lowering *low, const AstNode *parameter)
{
    const AstNode *value = ast_default_of(parameter);
    if (value->kind == AST_CONSTANT)
        return lower_expr(low, value);
    const char *name = string_format(low->arena, "default_%s", parameter->arg.name);
    return constant_value(low, &(Symbol){SYMBOL_CONSTANT, name, .node = value});
}

static Expr *parameter_value(Lowering *low, Parameter *parameter)
{
    Global *global = global_at(low, parameter->statement, parameter->name);
    Detour detour;
    if (begin_global(low, global, parameter->statement, &detour))
        end_global(low, global, &detour, load_parameter(low, parameter));
    return read_global(low, global);
}

/* A run must give even those parameters that it does not come to read. */
Expr *read_parameter(Lowering *low, const AstNode *node, const char *name)
{
    Parameter *wanted = NULL;
    Nearest nearest = {.wanted = name};
    bool was_blocked = low->inference.blocked;
    low->unit->has_parameters = true;
    VEC_EACH (Parameter, parameter, &low->program->parameters) {
        wanted = string_equal(parameter->name, name) ? parameter : wanted;
        nearest_offer(&nearest, parameter->name);
        parameter_value(low, parameter);
    }
    low->inference.blocked = was_blocked;
    if (wanted)
        return parameter_value(low, wanted);
    Diagnostic *error =
        program_report(low->program, UDF_UNKNOWN_ATTRIBUTE, node, "context.params", name);
    error->hint = "declare it in the class, as in `rounds: int = 10`";
    program_suggest(low->program, error, nearest.best);
    return make_invalid(low);
}

static Expr *class_value(Lowering *low, const AstNode *node, const Symbol *symbol)
{
    if (!symbol_class_is_object(low->program, symbol->node))
        return unsupported(
            low, node, string_format(low->arena, "using the class '%s' as a value", symbol->name),
            "it can only hold constants and static methods; define another in the module");
    Global *global = global_at(low, symbol->node, symbol->name);
    if (!descend(low, node))
        return make_invalid(low);
    Detour detour;
    if (begin_global(low, global, NULL, &detour))
        end_global(low, global, &detour, lower_class(low, symbol->node));
    low->depth--;
    global->var->slot.reason =
        string_format(low->arena, "the class '%s' is used as a Python object", symbol->name);
    return read_global(low, global);
}

static Expr *function_value(Lowering *low, const Symbol *symbol)
{
    Global *global = global_at(low, symbol->node, symbol->name);
    Detour detour;
    if (begin_global(low, global, symbol->node, &detour))
        end_global(low, global, &detour, lower_closure(low, symbol->node));
    return read_global(low, global);
}

static Expr *undefined(Lowering *low, const AstNode *node, const Symbol *symbol)
{
    if (symbol->node)
        return unsupported(low, symbol->node, "'import *' from this module",
                           "import the names that the program uses");
    Diagnostic *error = program_report(low->program, UDF_UNDEFINED_NAME, node, symbol->name);
    if (is_lookup_result(low, node))
        diag_hint(low->program->comp, error, "first call graphscope.declare(graphscope.Vertex, %s)",
                  symbol->name);
    else if (low->program->comp->error_count < 100)
        program_suggest(low->program, error, symbol_nearest(low->program, node));
    return make_invalid(low);
}

Expr *lower_symbol(Lowering *low, const AstNode *node, const Symbol *symbol)
{
    switch (symbol->kind) {
    case SYMBOL_PATH:
        return path_value(low, node, symbol);
    case SYMBOL_CONSTANT:
        return constant_value(low, symbol);
    case SYMBOL_FUNCTION:
        return function_value(low, symbol);
    case SYMBOL_CLASS:
        return class_value(low, node, symbol);
    case SYMBOL_UNDEFINED:
        return undefined(low, node, symbol);
    default:
        program_report(low->program, UDF_NOT_CONSTANT, symbol->node, symbol->name);
        return make_invalid(low);
    }
}

const Var *used_constant(const Lowering *low, const Symbol *symbol)
{
    const Global *global =
        map_get_pointer(&low->constants, symbol->target ? symbol->target : symbol->node);
    return global && global->var->pass == low->pass ? global->var : NULL;
}
