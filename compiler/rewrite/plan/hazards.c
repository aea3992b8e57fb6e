#include "compiler/rewrite/plan/hazards.h"
#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/plan/new_class.h"

/* The reason to leave a layer may stand in a context file, whose own omissions are dropped. */
static void keep_for_site(RulePass *pass, const Layer *layer, Diagnostic *warning)
{
    Rewrite *rewrite = pass->rewrite;
    if (warning && !layer_site(layer).module->is_context)
        map_put_pointer(rewrite->comp->arena, &rewrite->about_targets, warning, warning);
}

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

static const ArgumentChange *change_of(const Rule *rule, const char *name)
{
    VEC_EACH (ArgumentChange, change, &rule->changes) {
        if (string_equal(change->name, name))
            return change;
    }
    return NULL;
}

/* Erasing a layer is meant to lose what it did. */
static bool stops_working_in_place(const Rule *rule, const char *flag)
{
    const ArgumentChange *change = change_of(rule, flag);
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

bool edit_loses_in_place_effect(RulePass *pass, const Layer *layer)
{
    if (!stops_overwriting(pass, layer))
        return false;
    Origin observer = sure_input_observer(pass->analysis, layer->built);
    if (observer.node)
        keep_for_site(pass, layer,
                      layers_report(pass, LAYERS_LOSES_IN_PLACE, observer,
                                    layer->built->cls->short_name,
                                    layer_location(pass, layer, observer)));
    return observer.node;
}

/* One factory may build every activation of a package, so a mere chance does not stop its edit. */
static void warn_of_possible_effect(RulePass *pass, const Layer *layer)
{
    Origin observer =
        stops_overwriting(pass, layer) ? input_observer(pass->analysis, layer->built) : (Origin){0};
    if (observer.node)
        layers_report(pass, LAYERS_MAY_LOSE_IN_PLACE, observer, layer->built->cls->short_name,
                      layer_location(pass, layer, observer));
}

static bool tests_object(const AstNode *test, const AstNode *object)
{
    for (const AstNode *node = test; node; node = ast_next(node, test)) {
        const AstNode *callee =
            node->kind == AST_CALL && node->call.args.count ? node->call.func : NULL;
        if ((ast_is_name(callee, "isinstance") || ast_is_name(callee, "hasattr") ||
             ast_is_name(callee, "type")) &&
            ast_equal(node->call.args.items[0], object))
            return true;
    }
    return false;
}

/* A read that only happens once the object has passed a test, or that has a default. */
static bool is_cautious(const AstNode *read)
{
    if (read->kind != AST_ATTRIBUTE)
        return read->kind == AST_CALL &&
               (read->call.args.count == 3 || ast_is_name(read->call.func, "hasattr"));
    const AstNode *object = read->attribute.value;
    for (const AstNode *node = read; node->parent && !ast_is_function(node); node = node->parent) {
        const AstNode *parent = node->parent;
        const AstNode *test = parent->kind == AST_IF        ? parent->branch.test
                              : parent->kind == AST_IF_EXP  ? parent->if_exp.test
                              : parent->kind == AST_BOOL_OP ? parent->first_child
                                                            : NULL;
        if (test && test != node && tests_object(test, object))
            return true;
    }
    return false;
}

/* A read that the old layer cannot answer is meant for something else that the variable holds. */
static bool is_read_of_another(const Construction *built, const Use *use)
{
    const ApiSymbol *symbol = built->cls->symbol;
    return symbol && symbol->attributes && !(symbol->traits & API_CONTAINER) &&
           !api_has_attribute(symbol, use->name);
}

/* The attribute that a use needs of the object, or NULL. */
static Name needed_attribute(const RulePass *pass, const Layer *layer, const Use *use)
{
    if (use->kind == USE_INDEX || use->kind == USE_ITERATE)
        return intern_string(pass->rewrite->comp, use->kind == USE_INDEX ? "[...]" : "iteration");
    bool is_needed = use->kind == USE_READ && !is_cautious(use->at.node) &&
                     !is_read_of_another(layer->built, use);
    return is_needed ? use->name : NULL;
}

static Answer supports(RulePass *pass, const NewClass *new_class, const Use *use, Name name)
{
    if (use->kind == USE_READ)
        return new_class_has_attribute(pass, new_class, name);
    if (new_class->is_same || (new_class->symbol && new_class->symbol->traits & API_CONTAINER))
        return ANSWER_YES;
    return new_class->symbol && !new_class->cls ? ANSWER_NO : ANSWER_UNKNOWN;
}

static bool passes_one_input(const AstNode *call)
{
    return call->kind != AST_CALL ||
           (call->call.args.count == 1 && !call->call.keywords.count && !call_unpacks(call));
}

/* An Identity takes one input, and a hook sees only those that are passed by position. */
static const char *call_obstacle(const RulePass *pass, const Layer *layer, const AstNode *call)
{
    const Rule *rule = pass->rule;
    if (rule->action == ACTION_ERASE && !layer->is_kept && !passes_one_input(call))
        return "it is called with more than an input, which an Identity in its place would refuse";
    if (rule->action == ACTION_INSERT_BEFORE && pass->rewrite->framework->has_reliable_hooks &&
        call->kind == AST_CALL &&
        (rule->all_inputs ? call->call.keywords.count > 0
                          : call->call.args.count <= rule->index && !call_unpacks(call)))
        return "it is not given that input by position";
    return NULL;
}

bool edit_breaks_uses(RulePass *pass, const Layer *layer)
{
    const Construction *built = layer->built;
    const char *name = built->cls->short_name;
    NewClass new_class = new_class_of(pass, layer);
    if (!new_class.is_same && adapter_plain_class(built->cls) != built->cls && !new_class.wraps) {
        layers_report(pass, LAYERS_CANNOT_EDIT, built->call, name,
                      "what an earlier rule added to it would be lost");
        return true;
    }
    VEC_EACH (Use, use, &built->uses) {
        const char *obstacle =
            use->kind == USE_CALL ? call_obstacle(pass, layer, use->at.node) : NULL;
        if (use->kind == USE_REBUILD && !new_class.is_same)
            obstacle = "other code takes its class, as with `type`, and builds another of it";
        if (obstacle) {
            layers_report(pass, LAYERS_CANNOT_EDIT, layer_site(layer), name, obstacle);
            return true;
        }
        Name attribute = new_class.wraps ? NULL : needed_attribute(pass, layer, use);
        if (attribute && supports(pass, &new_class, use, attribute) == ANSWER_NO) {
            keep_for_site(pass, layer,
                          layers_report(pass, LAYERS_BREAKS_READ, use->at, name,
                                        layer_location(pass, layer, use->at), attribute,
                                        new_class.name));
            return true;
        }
    }
    return false;
}

static void warn_of_reads(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    VEC_EACH (Use, use, &layer->built->uses) {
        Name attribute = needed_attribute(pass, layer, use);
        if (attribute && supports(pass, new_class, use, attribute) != ANSWER_YES)
            layers_report(pass, new_class->wraps ? LAYERS_WRAPPED_READ : LAYERS_UNKNOWN_READ,
                          use->at, attribute, layer->built->cls->short_name,
                          layer_location(pass, layer, use->at));
    }
}

bool layer_is_run(const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_CALL || use->kind == USE_ESCAPE)
            return true;
    }
    VEC_EACH (Placement, placement, &built->placements) {
        if (placement->kind != PLACED_IN_ATTRIBUTE)
            return true;
    }
    return false;
}

/* `F.linear(x, self.qkv.weight)` and `self.conv.forward(x)` go round whatever is tied to a call. */
static void warn_of_bypass(RulePass *pass, const Layer *layer)
{
    const Construction *built = layer->built;
    const char *entry = pass->rewrite->framework->entry;
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind != USE_READ)
            continue;
        const AstNode *function = function_around(use->at.node);
        bool is_in_entry =
            function && ast_is_function(function) && string_equal(function->function.name, entry);
        bool skips_hook =
            string_equal(use->name, entry) && rule_inserts(pass->rule) && !layer->subclassed;
        if (skips_hook ||
            (is_in_entry && string_equal(use->name, "weight") && !layer_is_run(built)))
            layers_report(pass, LAYERS_CALL_BYPASSED, use->at, use->name, built->cls->short_name,
                          layer_location(pass, layer, use->at));
    }
}

static void warn_of_mutation(RulePass *pass, const Layer *layer)
{
    const Rule *rule = pass->rule;
    const Construction *built = layer->built;
    const char *name = built->cls->short_name;
    const ArgumentChange *flag = change_of(rule, pass->rewrite->framework->inplace_param);
    if (flag && flag->value && is_true(flag->value->tree->root)) {
        Origin observer = input_observer(pass->analysis, built);
        if (observer.node)
            layers_report(pass, LAYERS_INPUT_MUTATED, observer, name,
                          layer_location(pass, layer, observer));
    }
    bool is_erased = rule->action == ACTION_ERASE;
    /* What a wrapper gives is, as a rule, what the layer inside it gave. */
    bool is_wrapped = rule->action == ACTION_REPLACE && !rule->call &&
                      new_class_of_template(pass, layer->site.module).wraps;
    bool has_new_result =
        rule->action == ACTION_INSERT_AFTER || (rule->action == ACTION_REPLACE && !is_wrapped);
    if (is_erased ? layer_works_in_place(pass->analysis, built) ||
                        !input_observer(pass->analysis, built).node
                  : !has_new_result)
        return;
    Origin mutator = result_mutator(pass->analysis, built);
    if (mutator.node)
        layers_report(pass, LAYERS_RESULT_MUTATED, mutator, name,
                      layer_location(pass, layer, mutator),
                      is_erased ? "which is its input, and is used again"
                                : "which the backward pass may need");
}

static void warn_of_misfits(RulePass *pass, const Layer *layer, const NewClass *new_class)
{
    const Template *template = pass->rule->layer;
    const AstNode *root = template ? template->tree->root : NULL;
    const Placeholder *first = root && root->kind == AST_CALL && root->call.args.count
                                   ? template_placeholder_at(template, root->call.args.items[0])
                                   : NULL;
    if (!first || first->kind != PLACEHOLDER_ARGS || !new_class->symbol || new_class->cls)
        return;
    const ApiSignature *signature = &new_class->symbol->params;
    if (signature->count && signature->items[signature->count - 1].kind == API_PARAM_VAR_KEYWORD)
        return;
    size_t position = 0;
    VEC_EACH (Argument, argument, &layer->built->arguments) {
        bool by_position =
            argument->passing == PASSED_BY_POSITION || argument->passing == PASSED_BY_STAR;
        if (!argument->name || argument->passing == PASSED_BY_DEFAULT)
            continue;
        /* By position a new name is fine, unless it is a flag that lands on a number. */
        bool is_flag = string_equal(argument->name, new_class->symbol->framework->inplace_param);
        bool fits =
            by_position
                ? position < signature->count &&
                      (!is_flag || string_equal(signature->items[position].name, argument->name))
                : api_param(signature, argument->name) != NULL;
        position += by_position;
        if (!fits)
            layers_report(pass, LAYERS_ARGUMENT_MISFITS, layer->site, layer->built->cls->short_name,
                          argument->name, new_class->name);
    }
}

void warn_of_side_effects(RulePass *pass, const Layer *layer)
{
    NewClass new_class = new_class_of(pass, layer);
    warn_of_reads(pass, layer, &new_class);
    warn_of_misfits(pass, layer, &new_class);
    warn_of_mutation(pass, layer);
    warn_of_possible_effect(pass, layer);
    if (pass->rule->action != ACTION_SET_ARGS && new_class.is_same)
        warn_of_bypass(pass, layer);
}
