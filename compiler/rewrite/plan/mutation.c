/* What an edit of a layer does to operations in place. */
#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/plan/checks.h"

static bool is_true(const AstNode *node)
{
    return ast_is_constant(node, CONSTANT_BOOL) && node->constant.integer;
}

static bool template_works_in_place(const Template *template, const char *flag)
{
    if (!template)
        return false;
    VEC_EACH (Placeholder, placeholder, &template->placeholders) {
        bool is_old_layer =
            placeholder->kind == PLACEHOLDER_LAYER || placeholder->kind == PLACEHOLDER_CALLEE;
        if (is_old_layer && (!placeholder->member || string_equal(placeholder->member, flag)))
            return true;
    }
    const AstNode *root = template->tree->root;
    if (root->kind != AST_CALL)
        return false;
    const AstNode *callee = root->call.func;
    return is_true(ast_keyword_value(root, flag)) ||
           (callee->kind == AST_ATTRIBUTE && str_ends_with(str_from(callee->attribute.attr), "_"));
}

/* Erasing a layer is meant to lose what it did. */
static bool stops_working_in_place(const Rule *rule, const char *flag)
{
    const ArgumentChange *change = rule_change_of(rule, flag);
    if (change)
        return !change->value || !is_true(change->value->tree->root);
    if (rule->action != ACTION_REPLACE)
        return rule->action == ACTION_INSERT_BEFORE;
    bool forwards_flag = rule->layer && template_count(rule->layer, PLACEHOLDER_ARGS);
    return !forwards_flag && !template_works_in_place(rule->layer, flag) &&
           !template_works_in_place(rule->call, flag);
}

static bool stops_overwriting(RulePass *pass, const Layer *layer)
{
    const char *flag = pass->rewrite->framework->inplace_param;
    return flag && stops_working_in_place(pass->rule, flag) &&
           layer_works_in_place(pass->analysis, layer->built);
}

bool check_overwriting(RulePass *pass, Layer *layer)
{
    Origin observer = stops_overwriting(pass, layer)
                          ? sure_input_observer(pass->analysis, layer->built)
                          : (Origin){0};
    return !observer.node ||
           layer_leave(pass, layer, HAZARD_LOSES_IN_PLACE, layer->built->cls->short_name,
                       place_in_words(pass, observer));
}

/* One factory may build every activation of a package, so a mere chance does not stop its edit. */
static void warn_of_input(RulePass *pass, const Layer *layer)
{
    const ArgumentChange *flag =
        rule_change_of(pass->rule, pass->rewrite->framework->inplace_param);
    bool starts = flag && flag->value && is_true(flag->value->tree->root);
    Origin observer = starts || stops_overwriting(pass, layer)
                          ? input_observer(pass->analysis, layer->built)
                          : (Origin){0};
    if (observer.node)
        hazard_report(pass, starts ? HAZARD_INPUT_MUTATED : HAZARD_MAY_LOSE_IN_PLACE, observer,
                      layer->built->cls->short_name);
}

/* What a wrapper gives is, as a rule, what the layer inside it gave. */
static bool gives_needed_result(RulePass *pass, const NewClass *new_class)
{
    const Rule *rule = pass->rule;
    bool is_wrapped = !rule->call && new_class->wraps;
    return (rule->action == ACTION_INSERT_AFTER ||
            (rule->action == ACTION_REPLACE && !is_wrapped)) &&
           rule_may_need_result(rule);
}

void warn_of_mutation(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    const Construction *built = layer->built;
    warn_of_input(pass, layer);
    bool is_erased = pass->rule->action == ACTION_ERASE;
    bool is_exposed = is_erased ? !layer_works_in_place(pass->analysis, built) &&
                                      input_observer(pass->analysis, built).node
                                : gives_needed_result(pass, new_class) && !layer->is_gap;
    Origin mutator = is_exposed ? result_mutator(pass->analysis, built) : (Origin){0};
    if (mutator.node)
        hazard_report(pass, HAZARD_RESULT_MUTATED, mutator, built->cls->short_name,
                      is_erased ? "which is its input, and is used again"
                                : "which the backward pass may need");
}
