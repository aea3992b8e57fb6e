#include "compiler/rewrite/match/rule_pass.h"
#include "compiler/rewrite/state/messages.h"

RulePass *pass_create(Rewrite *rewrite, const RulePass *earlier)
{
    Arena *arena = rewrite->arena;
    Analysis *analysis = earlier ? earlier->analysis : ARENA_NEW(arena, Analysis);
    if (!earlier)
        *analysis = (Analysis){rewrite, arena, rewrite_resolution(rewrite)};
    RulePass *pass = ARENA_NEW(arena, RulePass);
    *pass = (RulePass){rewrite, arena, rewrite->rule, analysis->resolution, analysis};
    pass->whole_layers = earlier;
    return pass;
}

Unit *pass_unit(const RulePass *pass, const Module *module)
{
    return &pass->rewrite->units[module->index];
}

Layer *layers_add(RulePass *pass, const Construction *built)
{
    Layer *layer = ARENA_NEW(pass->arena, Layer);
    *layer = (Layer){.built = built, .arguments = VERDICT_YES};
    VEC_PUSH(pass->arena, &pass->layers, layer);
    map_put_pointer(pass->arena, &pass->by_construction, built, layer);
    return layer;
}

Layer *layers_find(const RulePass *pass, const Construction *built)
{
    return map_get_pointer(&pass->by_construction, built);
}

bool layers_include(const LayerVec *layers, const Construction *built)
{
    VEC_EACH (Layer *const, layer, layers) {
        if ((*layer)->built == built)
            return true;
    }
    return false;
}

bool layers_may_edit(const RulePass *pass, const Construction *built)
{
    const Layer *layer = layers_find(pass, built);
    return layer && (layer->state == LAYER_PENDING || layer->state == LAYER_IRRELEVANT);
}

Map layers_group(RulePass *pass, const void *(*key)(const Layer *))
{
    Map groups = {0};
    VEC_EACH (Layer *, layer, &pass->layers) {
        const void *shared = (*layer)->state == LAYER_PENDING ? key(*layer) : NULL;
        if (!shared)
            continue;
        LayerVec *group = map_get_pointer(&groups, shared);
        if (!group) {
            group = ARENA_NEW(pass->arena, LayerVec);
            map_put_pointer(pass->arena, &groups, shared, group);
        }
        VEC_PUSH(pass->arena, group, *layer);
    }
    return groups;
}

static void record_calls(RulePass *pass, const Construction *built)
{
    VEC_EACH (Use, use, &built->uses) {
        if (use->kind == USE_CALL)
            rewrite_record_site(pass->rewrite, pass_unit(pass, use->at.module), use->at.node->span);
    }
}

void layers_settle(RulePass *pass, Layer *layer, LayerState state, Origin site)
{
    if (layer->arguments == VERDICT_NO) {
        layer->state = LAYER_LEFT;
        return;
    }
    layer->state = state;
    layer->site = site;
    if (pass->picks_by_calls)
        record_calls(pass, layer->built);
    else
        rewrite_record_site(pass->rewrite, pass_unit(pass, site.module), site.node->span);
}

Origin layer_site(const Layer *layer)
{
    const Naming *naming = layer->built->naming;
    bool is_nameable = naming && !naming->computed && !naming->at.module->is_context;
    return is_nameable ? naming->at : layer->built->call;
}

const char *place_in_words(const RulePass *pass, Origin at)
{
    const SourceFile *sent = pass_unit(pass, at.module)->sent;
    Span span = rewrite_span_as_sent(pass->rewrite, at.module->file, at.node->span);
    unsigned line = source_line_at(sent, span.start);
    return pass->rewrite->unit_count == 1 ? string_format(pass->arena, "line %u", line)
                                          : string_format(pass->arena, "%s:%u", sent->path, line);
}

static void report(RulePass *pass, Hazard hazard, Origin at, va_list arguments)
{
    const HazardRow *row = &hazards[hazard];
    pass->may_miss_layers |= row->is_of_source;
    bool falls_to_calls = pass->picks_by_calls && row->kind.is_omission;
    if (row->is_of_source && (pass->edits_live_layers || falls_to_calls))
        return;
    bool *given = map_get_pointer(&pass->warned, at.node);
    if (!given) {
        given = ARENA_ARRAY(pass->arena, bool, HAZARD_COUNT);
        map_put_pointer(pass->arena, &pass->warned, at.node, given);
    }
    if (!given[hazard])
        diag_vreport(pass->rewrite->comp, &row->kind, at.module->file, at.node->span, arguments);
    given[hazard] = true;
}

void hazard_report(RulePass *pass, Hazard hazard, Origin at, ...)
{
    va_list arguments;
    va_start(arguments, at);
    report(pass, hazard, at, arguments);
    va_end(arguments);
}

bool layer_leave(RulePass *pass, Layer *layer, Hazard hazard, ...)
{
    va_list arguments;
    va_start(arguments, hazard);
    report(pass, hazard, layer->site.node ? layer->site : layer_site(layer), arguments);
    va_end(arguments);
    layer->state = hazards[hazard].is_of_source ? LAYER_LEFT : LAYER_HARMED;
    return false;
}

void rewrite_record_site(Rewrite *rewrite, const Unit *unit, Span span)
{
    Rule *rule = rewrite->rule;
    if (unit->is_context || unit->framework != rewrite->framework)
        return;
    Site site = {unit, rewrite_span_as_sent(rewrite, unit->file, span).start};
    VEC_PUSH(rewrite->comp->arena, &rule->sites, site);
    if (rule->action == ACTION_FORBID)
        diag_hint(rewrite->comp, rule_report(rewrite, RULE_FORBIDDEN, unit, span, rule->message),
                  "%s forbids it", rule->where);
}
