#include "compiler/rewrite/match/helpers.h"
#include "compiler/rewrite/analysis/callee.h"
#include "compiler/rewrite/match/node_site.h"

/* `torch.fx.wrap`, or a function that only notes its argument somewhere and returns it. */
static bool gives_function_back(const Resolution *resolution, const Module *module,
                                const AstNode *decorator)
{
    Value value = decorator->kind == AST_NAME
                      ? resolve_global(resolution, module, decorator->name.id)
                      : (Value){0};
    const AstNode *def = value.count == 1 && value.items[0]->kind == ATOM_FUNCTION
                             ? value.items[0]->definition.node
                             : NULL;
    if (!def || def->kind != AST_FUNCTION_DEF || def->function.args->arguments.args.count != 1) {
        Name name = resolve_name(resolution, module, decorator);
        return name && dotted_starts_with(name, "torch.fx") && dotted_ends_with(name, "wrap");
    }
    const Scopes *scopes = value.items[0]->definition.module->scopes;
    const Variable *parameter =
        scopes_variable(scopes, def->function.args->arguments.args.items[0]);
    for (const AstNode *node = def; node; node = ast_next(node, def)) {
        if (node->kind == AST_RETURN && !ast_is_name(node->wrapper.value, parameter->name))
            return false;
    }
    return parameter->definitions.count == 1;
}

/* A def of a module, which its decorators leave as it is. */
static bool is_plain(const Resolution *resolution, Origin def)
{
    if (!def.node || def.node->kind != AST_FUNCTION_DEF || def.node->parent->kind != AST_MODULE)
        return false;
    AST_EACH (decorator, def.node->function.decorators) {
        if (!gives_function_back(resolution, def.module, decorator))
            return false;
    }
    return true;
}

const AstNode *helper_sole_result(const Resolution *resolution, Origin def)
{
    if (!is_plain(resolution, def))
        return NULL;
    AstList body = def.node->function.body;
    const AstNode *last = body.items[body.count - 1];
    const AstNode *parameters = def.node->function.args;
    if (parameters->arguments.vararg || parameters->arguments.kwarg || last->kind != AST_RETURN ||
        body.count != 1 + (size_t)ast_is_docstring(body.items[0]))
        return NULL;
    AST_EACH_CHILD (parameter, parameters) {
        if (parameter->kind == AST_ARG &&
            !scopes_variable(def.module->scopes, parameter)->uses.count)
            return NULL;
    }
    return last->wrapper.value;
}

static bool names_kind(const AstNode *read)
{
    static const char *const members[] = {"device",   "dtype",      "new_empty", "new_full",
                                          "new_ones", "new_tensor", "new_zeros", NULL};
    return read->parent->kind == AST_ATTRIBUTE &&
           string_is_one_of(read->parent->attribute.attr, members);
}

/* The ordinary parameter of a def that gets an argument of the call, or NULL. */
static const AstNode *parameter_for(const AstNode *def, const AstNode *call,
                                    const AstNode *argument)
{
    const AstNode *declared = def->function.args;
    AstList parameters = declared->arguments.args;
    for (size_t i = 0; i < parameters.count && declared->arguments.posonlyargs.count == 0; i++) {
        const AstNode *passed = i < call->call.args.count
                                    ? call->call.args.items[i]
                                    : ast_keyword_value(call, parameters.items[i]->arg.name);
        if (passed == argument)
            return parameters.items[i];
    }
    return NULL;
}

bool read_takes_only_kind(RulePass *pass, Unit *unit, const AstNode *read)
{
    const AstNode *call = read->parent->kind == AST_KEYWORD ? read->parent->parent : read->parent;
    if (call->kind != AST_CALL || call_unpacks(call))
        return names_kind(read);
    Origin def = callee_of_call(pass->rewrite, unit, call).body;
    if (!is_plain(pass->resolution, def) || call_is_partial(pass, unit, call))
        return false;
    const AstNode *parameter = parameter_for(def.node, call, read);
    const Variable *variable = parameter ? scopes_variable(def.module->scopes, parameter) : NULL;
    bool takes_kind = variable != NULL;
    for (size_t i = 0; takes_kind && i < variable->uses.count; i++)
        takes_kind = names_kind(variable->uses.items[i]);
    return takes_kind;
}
