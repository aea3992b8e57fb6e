/* The module is never run, so `TABLE = {}` followed by `TABLE[1] = 2` would silently give the
 * program an empty table. Code that is not compiled and may change a constant is an error. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/lower/lowering.h"

enum {
    MAX_LINKS = 100, /* of aliases, items and attributes that are followed */
};

static const AstNode *owner_of(const AstNode *part)
{
    if (part->kind == AST_ATTRIBUTE)
        return part->attribute.value;
    return part->kind == AST_SUBSCRIPT ? part->subscript.value : NULL;
}

static bool is_mutating_method(const AstNode *node)
{
    static const char mutators[] =
        "append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse "
        "rotate add discard update subtract setdefault fill difference_update intersection_update";
    return node->kind == AST_ATTRIBUTE && words_contain(mutators, node->attribute.attr);
}

static bool is_mutating_function(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_PATH &&
           words_contain("heapify heappush heappop insort shuffle setattr", symbol->name);
}

/* Whether what `use` names may be changed there, or by a function of the module that it goes to. */
static bool is_changed_at(const Lowering *low, const AstNode *use)
{
    for (; owner_of(use->parent) == use; use = use->parent)
        if (use->parent->context != CONTEXT_LOAD || is_mutating_method(use->parent))
            return true;
    const AstNode *holder = use->parent->kind == AST_KEYWORD ? use->parent->parent : use->parent;
    if (holder->kind != AST_CALL)
        return holder->kind == AST_AUG_ASSIGN && holder->aug_assign.target == use;
    const Symbol *callee = symbol_of(low->program, holder, holder->call.func);
    return callee->kind == SYMBOL_FUNCTION || is_mutating_function(callee);
}

static bool may_change_arguments(const Lowering *low, const AstNode *def)
{
    AST_EACH_CHILD (child, def->function.args) {
        if (child->kind != AST_ARG)
            continue;
        const Variable *parameter = scopes_variable(low->program->scopes, child);
        VEC_EACH (const AstNode *, use, &parameter->uses)
            if (is_changed_at(low, *use))
                return true;
    }
    return false;
}

/* Reports if `part` is, or belongs to, a constant that the program uses. A store to the constant
 * itself changes any; all else only one that is mutable. */
static void check_untouched(const Lowering *low, const AstNode *part, const AstNode *change)
{
    for (unsigned links = 0; part && links < MAX_LINKS; links++) {
        const Symbol *symbol = symbol_of(low->program, part, part);
        const Var *var = symbol->kind == SYMBOL_CONSTANT ? used_constant(low, symbol) : NULL;
        if (!var) {
            part = symbol->kind == SYMBOL_CONSTANT ? symbol->node : owner_of(part);
            continue;
        }
        if (part == change || type_is_container(var_type(var)) ||
            var_type(var)->kind == TYPE_OBJECT)
            program_report(low->program, UDF_CHANGED_CONSTANT, change, symbol->name);
        return;
    }
}

static void check_call(const Lowering *low, const AstNode *call)
{
    const AstNode *callee = call->call.func;
    if (is_mutating_method(callee))
        check_untouched(low, callee->attribute.value, call);
    const Symbol *symbol = symbol_of(low->program, callee, callee);
    if (symbol->kind == SYMBOL_FUNCTION ? !may_change_arguments(low, symbol->node)
                                        : !is_mutating_function(symbol))
        return;
    AST_EACH (argument, call->call.args)
        check_untouched(low, argument, call);
    AST_EACH (keyword, call->call.keywords)
        check_untouched(low, keyword->keyword.value, call);
}

void check_constants_unchanged(const Lowering *low)
{
    const AstNode *root = low->constants.count ? low->program->tree->root : NULL;
    for (const AstNode *node = root; node;) {
        if (low->flow[node->index] & FLOW_ANALYSED) {
            node = ast_skip(node, root);
            continue;
        }
        if (owner_of(node) && node->context != CONTEXT_LOAD)
            check_untouched(low, node, node);
        else if (node->kind == AST_CALL)
            check_call(low, node);
        node = ast_next(node, root);
    }
}
