/* Classes such as an activation or a norm of the source's own, which can do nothing with a class or
 * a function that they are given. Which of them a block gets makes no difference to the focus. */
#include "compiler/rewrite/resolve/interpreter.h"

/* `super().__init__`, `max` or `nn.Parameter`, but no container. */
static bool is_plain_callee(Interpreter *in, const Module *module, const AstNode *callee)
{
    const Variable *root = scopes_variable(module->scopes, chain_root(callee));
    if (!root || root->scope->kind != SCOPE_MODULE)
        return false;
    Name name = resolve_name(&in->result, module, callee);
    if (ast_is_name(chain_root(callee), "super"))
        return true;
    const ApiSymbol *symbol = name ? api_lookup(str_from(name)) : NULL;
    return symbol ? !(symbol->traits & API_CONTAINER)
                  : name && dotted_starts_with(name, "builtins");
}

static bool is_method_of_self(const Class *cls, const AstNode *callee)
{
    if (callee->kind != AST_ATTRIBUTE || !ast_is_name(callee->attribute.value, "self"))
        return false;
    return class_member(cls, callee->attribute.attr, NULL) ||
           (cls->framework_base && api_has_attribute(cls->framework_base, callee->attribute.attr));
}

/* In a constructor, any call of unknown code counts. Elsewhere, one of what the instance holds. */
static bool may_use_argument(Interpreter *in, const Class *cls, const Module *module,
                             const AstNode *call)
{
    const AstNode *callee = call->call.func;
    const AstNode *function = ast_ancestor(call, AST_FUNCTION_DEF);
    if (is_method_of_self(cls, callee))
        return false;
    if (!function || function->function.name != in->names.init)
        return callee->kind == AST_ATTRIBUTE && ast_is_name(callee->attribute.value, "self");
    const Variable *root = scopes_variable(module->scopes, chain_root(callee));
    bool passes_nothing = root && root->scope->kind == SCOPE_MODULE && !callee->next_sibling;
    return !passes_nothing && !is_plain_callee(in, module, callee);
}

static bool find_leaf(Interpreter *in, const Class *cls)
{
    if (!cls->is_network || cls->has_unknown_base || (cls->framework_base->traits & API_CONTAINER))
        return false;
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        Origin at = (*ancestor)->definition;
        for (const AstNode *node = at.node; node; node = ast_next(node, at.node))
            if (node->kind == AST_CALL && may_use_argument(in, cls, at.module, node))
                return false;
    }
    return true;
}

static bool class_is_leaf(Interpreter *in, ClassInfo *cls)
{
    if (cls->is_in_focus || cls->is_root)
        return false;
    if (!cls->is_leaf)
        cls->is_leaf = find_leaf(in, &cls->view) ? TRUTH_TRUE : TRUTH_FALSE;
    return cls->is_leaf == TRUTH_TRUE;
}

/* A class of layers that can neither be the focus nor be given it. */
bool is_bystanding_layer(Interpreter *in, const Atom *atom)
{
    if (atom->kind != ATOM_CLASS || in->focus->is_everything || atom_is_in_focus(atom))
        return false;
    const ApiSymbol *symbol = atom->cls->symbol;
    if (!symbol)
        return class_is_leaf(in, class_info(atom->cls));
    return symbol->kind == API_LAYER && !(symbol->traits & (API_CONTAINER | API_IDENTITY)) &&
           !symbol->inner_layer_count;
}
