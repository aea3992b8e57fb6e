/* Which classes get a subclass. */
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/opt/plan.h"

static bool has_entry(const Rewrite *rewrite, const AstNode *class_def)
{
    AST_EACH (statement, class_def->class_def.body) {
        if (ast_is_function(statement) && rewrite_is_entry(rewrite, statement->function.name))
            return true;
    }
    return false;
}

static bool is_top_level(Rewrite *rewrite, const Class *cls)
{
    const AstNode *class_def = cls->definition.node;
    return class_def && class_def->parent->kind == AST_MODULE &&
           !rewrite_unit_of(rewrite, cls->definition.module->file)->is_context;
}

bool opt_may_be_layer(const Class *cls)
{
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if ((*subclass)->is_network)
            return true;
    }
    return cls->is_network || cls->has_unknown_base;
}

static bool is_mixin(Rewrite *rewrite, const Class *cls)
{
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if (!cls->is_network && (*subclass)->is_network && is_top_level(rewrite, *subclass) &&
            rewrite_admits_class(rewrite, (*subclass)->short_name))
            return true;
    }
    return false;
}

/* A class inherits its bases' edited methods, so it needs a subclass if any of them does. */
bool opt_has_subclass(Rewrite *rewrite, const Class *cls)
{
    if (!is_top_level(rewrite, cls))
        return false;
    VEC_EACH (const Class *const, item, &cls->mro) {
        const Class *ancestor = *item;
        if (is_top_level(rewrite, ancestor) &&
            rewrite_admits_class(rewrite, ancestor->short_name) &&
            (ancestor->is_network || is_mixin(rewrite, ancestor) ||
             has_entry(rewrite, ancestor->definition.node)))
            return true;
    }
    return false;
}

ClassVec opt_classes_of(Rewrite *rewrite, Unit *unit)
{
    ClassVec classes = {0};
    const Module *module = resolve_module_of(rewrite_resolution(rewrite), unit->file);
    VEC_EACH (const Class *const, cls, &module->classes) {
        if (opt_has_subclass(rewrite, *cls))
            VEC_PUSH(rewrite->arena, &classes, *cls);
    }
    return classes;
}

static bool asks_exact_type(const AstNode *node)
{
    if (node->kind == AST_ATTRIBUTE)
        return string_equal(node->attribute.attr, "__class__");
    return node->kind == AST_CALL && ast_is_name(node->call.func, "type");
}

static bool gets_subclass(Rewrite *rewrite, const char *qualified)
{
    VEC_EACH (Step *const, step, &rewrite->opt->steps) {
        if ((*step)->edits_layers && opt_needs_forward(*step) &&
            match_has_type(&(*step)->rule->match, qualified))
            return true;
    }
    const Class *cls = resolve_class_named(rewrite->resolution, qualified);
    return cls && opt_has_subclass(rewrite, cls);
}

static void check_comparison(Rewrite *rewrite, Unit *unit, const AstNode *comparison)
{
    const Module *module = resolve_module_of(rewrite_resolution(rewrite), unit->file);
    for (const AstNode *node = comparison; node; node = ast_next(node, comparison)) {
        bool is_dotted = node->kind == AST_NAME || node->kind == AST_ATTRIBUTE;
        Name qualified = is_dotted ? resolve_name(rewrite->resolution, module, node) : NULL;
        if (qualified && resolve_class_named(rewrite->resolution, qualified) &&
            gets_subclass(rewrite, qualified))
            diag_report(rewrite->comp, &opt_type_test, unit->file, comparison->span, qualified);
    }
}

void opt_check_type_tests(Rewrite *rewrite, Unit *unit, const AstNode *function)
{
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (asks_exact_type(node) && node->parent->kind == AST_COMPARE)
            check_comparison(rewrite, unit, node->parent);
    }
}
