#include "compiler/rewrite/analysis/resources.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/resolve/resolve.h"

enum {
    MAX_DEPTH = 16, /* of helpers and variables that are followed */
};

typedef struct {
    Arena *arena;
    const Resolution *resolution;
    Map seen; /* definitions and variables */
    int depth;
} Search;

/* A library's code is not at hand, so its names must tell: `gzip.open`, `h5py.File`. */
static bool names_resource(const char *name)
{
    static const char *const words[] = {
        "open",    "fdopen",        "popen",   "urlopen", "Popen",
        "connect", "socket",        "mmap",    "memmap",  "create_connection",
        "FileIO",  "TextIOWrapper", "scandir", NULL,
    };
    static const char *const endings[] = {
        "File", "Directory", "Writer", "Connection", "Pool", "Executor", "_open",
    };
    if (!name)
        return false;
    name = dotted_last(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (str_ends_with(str_from(name), endings[i]))
            return true;
    }
    return string_is_one_of(name, words) || str_starts_with(str_from(name), "open_");
}

static bool is_new(Search *search, const void *key)
{
    if (map_get_pointer(&search->seen, key))
        return false;
    map_put_pointer(search->arena, &search->seen, key, search);
    return true;
}

static bool holds_resource(Search *search, const Module *module, const AstNode *expression);

static bool is_attribute_store(const AstNode *node)
{
    return node->kind == AST_ASSIGN && node->assign.targets.items[0]->kind == AST_ATTRIBUTE;
}

static bool class_is_resource(Search *search, const Class *cls)
{
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        Origin at = (*ancestor)->definition;
        if (!at.node && !(*ancestor)->symbol && names_resource((*ancestor)->short_name))
            return true;
        if (!at.node || !is_new(search, at.node))
            continue;
        for (const AstNode *node = at.node; node; node = ast_next(node, at.node)) {
            if ((ast_is_function(node) && string_equal(node->function.name, "__del__")) ||
                (is_attribute_store(node) && holds_resource(search, at.module, node->assign.value)))
                return true;
        }
    }
    return false;
}

/* A generator that is dropped runs the clean-up of the `with` or `try` in which it waits. */
static bool awaits_clean_up(const AstNode *node)
{
    while (node && !ast_is_function(node) && node->kind != AST_WITH && node->kind != AST_TRY)
        node = node->parent;
    return node && !ast_is_function(node);
}

static bool gives_resource(Search *search, Origin function)
{
    if (function.node->kind == AST_LAMBDA)
        return holds_resource(search, function.module, function.node->lambda.body);
    for (const AstNode *node = function.node; node; node = ast_next(node, function.node)) {
        bool yields = node->kind == AST_YIELD || node->kind == AST_YIELD_FROM;
        if (yields && awaits_clean_up(node))
            return true;
        if (node->kind == AST_RETURN && node->wrapper.value &&
            holds_resource(search, function.module, node->wrapper.value))
            return true;
    }
    return false;
}

static bool makes_resource(Search *search, const Module *module, const AstNode *call)
{
    Value callees = resolve_call(search->resolution, module, call)->callees;
    bool is_known = callees.count > 0;
    VALUE_EACH (atom, callees) {
        is_known &= atom->kind == ATOM_FUNCTION || atom->kind == ATOM_CLASS;
        if ((atom->kind == ATOM_CLASS && class_is_resource(search, atom->cls)) ||
            (atom->kind == ATOM_FUNCTION && is_new(search, atom->definition.node) &&
             gives_resource(search, atom->definition)) ||
            ((atom->kind == ATOM_FOREIGN || atom->kind == ATOM_BUILTIN) &&
             names_resource(atom->name)))
            return true;
    }
    return !is_known && names_resource(graph_last_name(call->call.func));
}

static bool variable_holds(Search *search, const Module *module, const AstNode *name)
{
    const Variable *variable = scopes_variable(module->scopes, name);
    if (!variable || variable->scope->kind != SCOPE_FUNCTION || !is_new(search, variable))
        return false;
    VEC_EACH (const AstNode *const, definition, &variable->definitions) {
        const AstNode *statement = (*definition)->parent;
        const AstNode *value = statement->kind == AST_ASSIGN       ? statement->assign.value
                               : statement->kind == AST_ANN_ASSIGN ? statement->ann_assign.value
                                                                   : NULL;
        if (value && holds_resource(search, module, value))
            return true;
    }
    return false;
}

/* A call may keep its arguments, as `csv.writer(file)` does. `file.read()` keeps no file. */
static bool holds_resource(Search *search, const Module *module, const AstNode *expression)
{
    if (search->depth == MAX_DEPTH)
        return false;
    search->depth++;
    bool holds = false;
    for (const AstNode *node = expression; node && !holds;) {
        bool is_callee = node->parent->kind == AST_CALL && node->parent->call.func == node;
        holds = !is_callee && ((node->kind == AST_CALL && makes_resource(search, module, node)) ||
                               (node->kind == AST_NAME && variable_holds(search, module, node)));
        node = is_callee ? ast_skip(node, expression) : ast_next(node, expression);
    }
    search->depth--;
    return holds;
}

/* `file = open(path)`, `with open(path)` and `return open(path)` */
static bool is_kept(const AstNode *call)
{
    AstKind holder = call->parent->kind;
    return holder == AST_ASSIGN || holder == AST_ANN_ASSIGN || holder == AST_WITH_ITEM ||
           holder == AST_RETURN;
}

static bool drops_resource(Search *search, const Module *module, const AstNode *node)
{
    AstVec operands = order_operands(search->arena, node);
    VEC_EACH (const AstNode *const, item, &operands) {
        const AstNode *operand = *item;
        if ((operand->kind == AST_CALL && !is_kept(operand) &&
             makes_resource(search, module, operand)) ||
            (operand->first_child && drops_resource(search, module, operand)))
            return true;
    }
    return false;
}

bool resource_dies_in(Rewrite *rewrite, Unit *unit, const AstNode *statement)
{
    Search search = {rewrite->arena, rewrite_resolution(rewrite)};
    const Module *module = resolve_module_of(search.resolution, unit->file);
    return module && drops_resource(&search, module, statement);
}
