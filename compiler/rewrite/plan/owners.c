/* What the framework's own code needs of a layer that it holds or is handed. */
#include "compiler/rewrite/analysis/constructor_code.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/plan/checks.h"
#include <string.h>

/* What the framework's own code knows the layer as, or NULL. `owner` gets that layer's class. */
static const ApiChild *child_at(const Placement *placement, const ApiSymbol **owner)
{
    *owner = placement->holder->cls->framework_base;
    if (!*owner || !placement->name)
        return NULL;
    if (placement->kind == PLACED_IN_LAYER)
        return api_child_for(*owner, placement->name);
    return placement->kind == PLACED_IN_ATTRIBUTE ? api_child(*owner, placement->name) : NULL;
}

/* A subclass that has a forward pass of its own may never run the framework's. */
static bool runs_framework_code(RulePass *pass, const Placement *placement)
{
    const AstNode *entry = entry_method(pass->analysis, placement->holder->cls).node;
    for (const AstNode *node = entry; node; node = ast_next(node, entry)) {
        if (node->kind == AST_ATTRIBUTE && node->attribute.attr == entry->function.name)
            return true;
    }
    return !entry || placement->kind == PLACED_IN_LAYER;
}

/* The first of the attributes, between spaces, that the new class is not known to have; or NULL. */
static Name first_lacking(RulePass *pass, const NewClass *new_class, const char *attributes)
{
    for (const char *at = attributes; at && at[1]; at += 1 + strcspn(at + 1, " ")) {
        Name name = intern(pass->rewrite->comp, (Str){at + 1, strcspn(at + 1, " ")});
        Answer answer = new_class_has_attribute(pass, new_class, name);
        if (answer == ANSWER_NO || (answer == ANSWER_UNKNOWN && new_class->wraps))
            return name;
    }
    return NULL;
}

bool check_owners(RulePass *pass, Layer *layer, const NewClass *new_class)
{
    const char *name = layer->built->cls->short_name;
    VEC_EACH (Placement, placement, &layer->built->placements) {
        const ApiSymbol *owner = NULL;
        const ApiChild *child = child_at(placement, &owner);
        Name lacking = child && runs_framework_code(pass, placement)
                           ? first_lacking(pass, new_class, child->reads)
                           : NULL;
        if (lacking)
            return layer_leave(pass, layer, HAZARD_BREAKS_READ, name, api_last_name(owner), lacking,
                               new_class->name);
    }
    return true;
}

static bool is_fusion(const AstNode *call)
{
    Name callee = call->kind == AST_CALL ? graph_last_name(call->call.func) : NULL;
    return callee && strstr(callee, "fuse_modules");
}

static bool names_layer(const AstNode *call, Name name)
{
    for (const AstNode *node = call; name && node; node = ast_next(node, call)) {
        if (ast_is_constant(node, CONSTANT_STR) &&
            string_equal(dotted_last(node->constant.text.data), name))
            return true;
    }
    return false;
}

/* PyTorch fuses layers that it is given the names of, if their classes are in its table. */
static void warn_of_fusion(RulePass *pass, const Layer *layer, const Placement *placement)
{
    const char *name = layer->built->cls->short_name;
    VEC_EACH (Use, use, &placement->holder->uses) {
        if (use->kind == USE_ESCAPE && is_fusion(use->at.node) &&
            (placement->kind == PLACED_IN_CONTAINER || names_layer(use->at.node, placement->name)))
            hazard_report(pass, HAZARD_FUSED_BY_NAME, use->at, name, "`fuse_modules`");
    }
    VEC_EACH (const Class *, cls, &placement->holder->cls->mro) {
        Origin defined = (*cls)->definition;
        /* The resolver runs no method that only names its layers by strings. */
        const AstVec *calls =
            defined.node ? nodes_in(pass->analysis, &pass->fusions, defined.node, is_fusion)
                         : &(AstVec){0};
        VEC_EACH (const AstNode *const, call, calls) {
            if (names_layer(*call, placement->name))
                hazard_report(pass, HAZARD_FUSED_BY_NAME, (Origin){defined.module, *call}, name,
                              "`fuse_modules`");
        }
    }
}

void warn_of_owners(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    VEC_EACH (Placement, placement, &layer->built->placements) {
        const ApiSymbol *owner = NULL;
        const ApiChild *child = child_at(placement, &owner);
        bool is_derived_anew = placement->kind == PLACED_IN_LAYER && !pass->edits_live_layers;
        bool is_stale =
            child && (child->derived ? !is_derived_anew : child->is_bypassed || !child->is_called);
        if (is_stale && pass->rule->action != ACTION_SET_ARGS &&
            runs_framework_code(pass, placement))
            hazard_report(pass, HAZARD_STALE_OWNER, layer->site, api_last_name(owner),
                          layer->built->cls->short_name);
        if (!new_class->is_same)
            warn_of_fusion(pass, layer, placement);
    }
}

bool holder_refuses_containers(const Construction *built)
{
    VEC_EACH (Placement, placement, &built->placements) {
        const ApiSymbol *holder = placement->holder->cls->framework_base;
        if (placement->kind == PLACED_IN_CONTAINER && holder && holder->traits & API_LAYER_DICT &&
            holder->framework->dict_refuses_containers)
            return true;
    }
    return false;
}

bool check_holder(RulePass *pass, Layer *layer, const NewClass *new_class)
{
    if (new_class->is_same || !new_class->symbol || !(new_class->symbol->traits & API_CONTAINER) ||
        !holder_refuses_containers(layer->built))
        return true;
    return layer_leave(pass, layer, HAZARD_CANNOT_EDIT, layer->built->cls->short_name,
                       "the dictionary that holds it takes no container");
}
