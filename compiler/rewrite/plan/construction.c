/* What constructors do to a layer after building it, where that would undo the edit or fail. */
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/key_paths.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/plan/checks.h"

/* After `self.norm.eps = 0.1` in a constructor, `$layer.eps` is no longer the argument. The new
 * layer still gets that value if the assignment reaches it, and it has such an attribute. */
static const Use *lost_setting(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    const Template *template = pass->rule->layer;
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if (placeholder->kind != PLACEHOLDER_LAYER || !placeholder->member)
            continue;
        UseList writes = writes_of(pass->analysis, layer->built, placeholder->member);
        VEC_EACH (const Use *, item, &writes) {
            const Use *write = *item;
            bool is_walk = write->other.count && write->other.items[0]->kind == ATOM_MEMBER;
            bool is_repeated = !new_class->is_same &&
                               (!is_walk || walk_meets_new_class(pass, write, new_class)) &&
                               new_class_has_attribute(pass, new_class, write->name) == ANSWER_YES;
            if (!is_repeated && use_stage(pass->analysis, layer->built, write) == STAGE_BUILDING)
                return write;
        }
    }
    return NULL;
}

static const Use *overwritten_change(RulePass *pass, const Layer *layer)
{
    VEC_EACH (const ArgumentChange, change, &pass->rule->changes) {
        const Use *write = early_write_of(pass->analysis, layer->built, change->name);
        if (write)
            return write;
    }
    return NULL;
}

static bool loses_weight(RulePass *pass, const Layer *layer, const NewClass *new_class, Name name)
{
    return new_class_has_attribute(pass, new_class, name) == ANSWER_NO ||
           edit_empties_weight(pass, layer, name);
}

/* `state_dict()["norm.bias"]` or `get_parameter("norm.bias")`. */
static bool fetches_by_key(const AstNode *key)
{
    const AstNode *parent = key->parent;
    return parent->kind == AST_SUBSCRIPT ||
           (parent->kind == AST_CALL &&
            string_equal(graph_last_name(parent->call.func), "get_parameter"));
}

/* `weight, bias = norm.parameters()` */
static bool unpacks_weights(const Use *use)
{
    const AstNode *statement = ast_statement_of(use->at.node);
    return use->kind == USE_READ && string_equal(use->name, "parameters") &&
           statement->kind == AST_ASSIGN && statement->assign.value == use->at.node->parent &&
           statement->first_child->kind == AST_TUPLE;
}

static const Use *fetch_of_lost_bias(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    const ApiSymbol *base = layer->built->cls->framework_base;
    Name bias = intern_string(pass->rewrite->comp, "bias");
    if (!base || !api_has_attribute(base, bias) || !loses_weight(pass, layer, new_class, bias))
        return NULL;
    UseList keys = uses_by_key(pass->analysis, layer->built);
    VEC_EACH (const Use *, key, &keys) {
        const AstNode *text = (*key)->at.node;
        if (fetches_by_key(text) && str_ends_with(text->constant.text, ".bias"))
            return *key;
    }
    VEC_EACH (const Use, use, &layer->built->uses) {
        if (unpacks_weights(use))
            return use;
    }
    return NULL;
}

bool check_construction(RulePass *pass, Layer *layer, const NewClass *new_class)
{
    if (pass->edits_live_layers || new_class->wraps)
        return true;
    const char *name = layer->built->cls->short_name;
    const Use *write = lost_setting(pass, layer, new_class);
    write = write ? write : overwritten_change(pass, layer);
    if (write)
        return layer_leave(pass, layer, HAZARD_CANNOT_WRITE, name,
                           string_format(pass->arena, "%s sets its `%s` after it is built",
                                         place_in_words(pass, write->at), write->name));
    const Use *fetch = fetch_of_lost_bias(pass, layer, new_class);
    return !fetch ||
           layer_leave(pass, layer, HAZARD_READ_WHILE_BUILT, name, place_in_words(pass, fetch->at),
                       "bias", new_class->is_same ? "the changed layer" : new_class->name);
}
