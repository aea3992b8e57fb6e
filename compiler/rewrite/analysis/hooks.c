#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/constructor_code.h"
#include "compiler/rewrite/analysis/walks.h"

static bool is_hook_adder(Name method)
{
    Str name = str_from(method ? method : "");
    return str_starts_with(name, "register_") && str_ends_with(name, "_hook");
}

static bool adds_hook(const Use *use)
{
    return use->kind == USE_READ && is_hook_adder(use->name);
}

/* `self.register_forward_hook`, which the resolver notes on no instance. */
static bool hooks_itself(const AstNode *node)
{
    return node->kind == AST_ATTRIBUTE && ast_is_name(node->attribute.value, "self") &&
           is_hook_adder(node->attribute.attr);
}

static void add_own_hooks(Analysis *analysis, Origin class_def, UseList *hooks)
{
    const AstVec *reads = nodes_in(analysis, &analysis->own_hooks, class_def.node, hooks_itself);
    VEC_EACH (const AstNode *, read, reads) {
        Use *use = ARENA_NEW(analysis->arena, Use);
        *use = (Use){USE_READ, .at = {class_def.module, *read}, .name = (*read)->attribute.attr};
        VEC_PUSH(analysis->arena, hooks, use);
    }
}

static const UseList *hooking_walks(Analysis *analysis)
{
    if (!analysis->hooking_walks) {
        analysis->hooking_walks = ARENA_NEW(analysis->arena, UseList);
        VEC_EACH (const Use, use, &analysis->resolution->member_uses) {
            if (adds_hook(use))
                VEC_PUSH(analysis->arena, analysis->hooking_walks, use);
        }
    }
    return analysis->hooking_walks;
}

UseList hooks_of(Analysis *analysis, const Construction *built)
{
    UseList hooks = {0};
    VEC_EACH (const Use, use, &built->uses) {
        if (adds_hook(use))
            VEC_PUSH(analysis->arena, &hooks, use);
    }
    VEC_EACH (const Class *const, cls, &built->cls->mro) {
        if ((*cls)->definition.node)
            add_own_hooks(analysis, (*cls)->definition, &hooks);
    }
    const UseList *walks = hooking_walks(analysis);
    VEC_EACH (const Use *const, walk, walks) {
        const Class *tested = walk_tested_class(*walk);
        if ((!tested || class_passes_test(built->cls, tested)) &&
            walk_meets_while_built(analysis, built, *walk))
            VEC_PUSH(analysis->arena, &hooks, *walk);
    }
    return hooks;
}

bool layer_has_hook(Analysis *analysis, const Construction *built)
{
    return hooks_of(analysis, built).count > 0;
}
