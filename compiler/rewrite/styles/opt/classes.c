/* Which classes get a subclass. */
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

/* A class inherits its bases' edited methods, so it needs a subclass if any of them does. */
bool opt_has_subclass(Rewrite *rewrite, const Class *cls)
{
    if (!is_top_level(rewrite, cls))
        return false;
    VEC_EACH (const Class *const, item, &cls->mro) {
        const Class *ancestor = *item;
        if (is_top_level(rewrite, ancestor) &&
            rewrite_admits_class(rewrite, ancestor->short_name) &&
            (ancestor->is_network || has_entry(rewrite, ancestor->definition.node)))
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
