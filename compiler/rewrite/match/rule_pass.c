#include "compiler/rewrite/match/rule_pass.h"
#include "compiler/rewrite/state/messages.h"

RulePass *pass_create(Rewrite *rewrite)
{
    Arena *arena = rewrite->arena;
    Analysis *analysis = ARENA_NEW(arena, Analysis);
    *analysis = (Analysis){rewrite, arena, rewrite_resolution(rewrite)};
    RulePass *pass = ARENA_NEW(arena, RulePass);
    *pass = (RulePass){rewrite, arena, rewrite->rule, analysis->resolution, analysis};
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

void layers_settle(RulePass *pass, Layer *layer, LayerState state, Origin site)
{
    if (layer->arguments == VERDICT_NO) {
        layer->state = LAYER_LEFT;
        return;
    }
    layer->state = state;
    layer->site = site;
    rewrite_record_site(pass->rewrite, pass_unit(pass, site.module), site.node->span);
}

Origin layer_site(const Layer *layer)
{
    const Naming *naming = layer->built->naming;
    bool is_nameable = naming && !naming->computed && !naming->at.module->is_context;
    return is_nameable ? naming->at : layer->built->call;
}

const char *layer_location(const RulePass *pass, const Layer *layer, Origin from)
{
    Origin site = layer_site(layer);
    const SourceFile *sent = pass_unit(pass, site.module)->sent;
    Span span = rewrite_span_as_sent(pass->rewrite, site.module->file, site.node->span);
    unsigned line = source_line_at(sent, span.start);
    return site.module == from.module ? string_format(pass->arena, "line %u", line)
                                      : string_format(pass->arena, "%s:%u", sent->path, line);
}

Diagnostic *layers_report(RulePass *pass, LayerMessage message, Origin at, ...)
{
    bool *given = map_get_pointer(&pass->warned, at.node);
    if (!given) {
        given = ARENA_ARRAY(pass->arena, bool, LAYERS_MESSAGE_COUNT);
        map_put_pointer(pass->arena, &pass->warned, at.node, given);
    }
    if (given[message])
        return NULL;
    given[message] = true;
    va_list arguments;
    va_start(arguments, at);
    Diagnostic *diagnostic = diag_vreport(pass->rewrite->comp, &layer_messages[message],
                                          at.module->file, at.node->span, arguments);
    va_end(arguments);
    return diagnostic;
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
