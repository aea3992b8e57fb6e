#include "compiler/rewrite/match/found.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include <stdlib.h>

enum {
    MOST_CONTAINERS = 16, /* around one layer */
};

/* Takes `details`. */
static void describe_last_site(RulePass *pass, json_t *details)
{
    Rule *rule = pass->rewrite->rule;
    Arena *arena = pass->rewrite->comp->arena;
    char *text = json_dumps(details, JSON_COMPACT);
    Site site = rule->sites.items[rule->sites.count - 1];
    rule->sites.count -= site.details == NULL;
    site.details = text ? str_copy(arena, str_from(text)) : NULL;
    VEC_PUSH(arena, &rule->sites, site);
    free(text);
    json_decref(details);
}

static json_t *position_of(RulePass *pass, Origin at)
{
    const SourceFile *sent = pass_unit(pass, at.module)->sent;
    Position position = source_position(
        sent, rewrite_span_as_sent(pass->rewrite, at.module->file, at.node->span).start);
    return json_pack("{s:s, s:I, s:I}", "file", sent->path, "line", (json_int_t)position.line,
                     "column", (json_int_t)position.column);
}

static void add_argument(RulePass *pass, json_t *arguments, const char *name, Str text)
{
    name = name ? name : string_format(pass->arena, "%zu", json_object_size(arguments));
    json_object_set_new(arguments, name, json_from_str(text));
}

static json_t *arguments_of(RulePass *pass, const Construction *built)
{
    json_t *arguments = json_object();
    VEC_EACH (const Argument, argument, &built->arguments) {
        if (argument->passing == PASSED_BY_DEFAULT)
            continue;
        const char *literal =
            argument->name ? argument_literal(pass->analysis, built, argument->name) : NULL;
        Origin written = argument->written;
        add_argument(pass, arguments, argument->name,
                     literal        ? str_from(literal)
                     : written.node ? source_slice(written.module->file, written.node->span)
                                    : STR("..."));
    }
    return arguments;
}

/* The place in a submitted class of the layer, or of the containers around it; or NULL. */
static const Placement *place_in_class(const Placement *placement)
{
    for (int depth = 0; placement && depth < MOST_CONTAINERS; depth++) {
        if (placement->holder->cls->definition.node)
            return placement;
        placement = placement->holder->placements.items;
    }
    return NULL;
}

static void describe_layer(RulePass *pass, const Construction *built, const Placement *place)
{
    const Construction *holder = place ? place->holder : built->owner;
    describe_last_site(pass,
                       json_pack("{s:s, s:o, s:s?, s:s?, s:o}", "type", built->cls->name, "built",
                                 position_of(pass, built->call), "class",
                                 holder ? holder->cls->short_name : NULL, "attr",
                                 place ? place->name : NULL, "args", arguments_of(pass, built)));
}

static bool is_wanted(const RulePass *pass, const Unit *unit)
{
    return pass->rule->action == ACTION_FIND && !unit->is_context &&
           unit->framework == pass->rewrite->framework;
}

/* A helper is also entered as if from outside, which says nothing that its real callers do not. */
static bool has_real_twin(RulePass *pass, const Construction *built)
{
    const CallSite *call = resolve_call(pass->resolution, built->call.module, built->call.node);
    VEC_EACH (const Construction *const, other, &call->constructions) {
        if (!(*other)->speculative && (*other)->naming == built->naming &&
            layers_find(pass, *other))
            return true;
    }
    return false;
}

void found_layer(RulePass *pass, const Construction *built)
{
    if (!is_wanted(pass, pass_unit(pass, layer_site(&(Layer){built}).module)))
        return;
    Rule *rule = pass->rewrite->rule;
    if (built->speculative && has_real_twin(pass, built)) {
        rule->sites.count--;
        return;
    }
    bool is_held = false;
    VEC_EACH (const Placement, placement, &built->placements) {
        const Placement *place = place_in_class(placement);
        if (place)
            describe_layer(pass, built, place);
        is_held |= place != NULL;
    }
    if (!is_held)
        describe_layer(pass, built, NULL);
}

void found_node(const NodeSite *site)
{
    RulePass *pass = site->pass;
    const SourceFile *file = site->unit->file;
    if (!is_wanted(pass, site->unit))
        return;
    const GraphNode *node = site_first(site);
    json_t *arguments = json_object();
    VEC_EACH (const Capture, capture, &site->captures) {
        if (pass->rule->match.pattern)
            add_argument(pass, arguments, capture->label,
                         capture->value ? source_slice(file, capture->value->span)
                                        : str_from(capture->text));
    }
    VEC_EACH (const GraphInput, input, &node->inputs) {
        if (!pass->rule->match.pattern)
            add_argument(pass, arguments, input->parameter,
                         source_slice(file, input->expression->span));
    }
    const AstNode *function = site->graph->function;
    const AstNode *class_def = ast_ancestor(node->ast, AST_CLASS_DEF);
    describe_last_site(pass, json_pack("{s:s?, s:s?, s:s?, s:o}", "type", node->type, "class",
                                       class_def ? class_def->class_def.name : NULL, "function",
                                       ast_is_function(function) ? function->function.name : NULL,
                                       "args", arguments));
}
