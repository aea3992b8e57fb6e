#include "compiler/rewrite/driver/apply.h"
#include "compiler/rewrite/driver/own_framework.h"
#include "compiler/rewrite/driver/rule_focus.h"
#include "compiler/rewrite/driver/syntax_check.h"
#include "compiler/rewrite/emit/calls/calls.h"
#include "compiler/rewrite/emit/commit.h"
#include "compiler/rewrite/emit/layers/layers.h"
#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/rules/type_globs.h"
#include "compiler/rewrite/state/messages.h"
#include "compiler/rewrite/styles/style.h"
#include <stdlib.h>
#include <string.h>

/* The rules as one framework reads them. */
typedef struct {
    const Framework *framework;
    Rule *rules;
    bool *valid;
} Reading;

typedef VEC(Reading) ReadingVec;

static void add_reading(Rewrite *rewrite, ReadingVec *readings, const Framework *framework)
{
    VEC_EACH (const Reading, reading, readings) {
        if (reading->framework == framework)
            return;
    }
    VEC_PUSH(rewrite->arena, readings,
             (Reading){framework, ARENA_ARRAY(rewrite->arena, Rule, rewrite->rule_count),
                       ARENA_ARRAY(rewrite->arena, bool, rewrite->rule_count)});
}

/* A rule is faulty only if no framework can read it: `nn.Linear` is PyTorch's alone. */
static bool decode(Rewrite *rewrite, const ReadingVec *readings, const ListedRule *listed,
                   size_t index)
{
    Compilation *comp = rewrite->comp;
    size_t diagnostics = comp->diagnostics.count;
    size_t errors = comp->error_count;
    bool valid = false;
    VEC_EACH (const Reading, reading, readings) {
        rewrite->framework = reading->framework;
        reading->valid[index] = rule_decode(rewrite, listed, &reading->rules[index]);
        valid |= reading->valid[index];
    }
    if (valid) {
        comp->diagnostics.count = diagnostics;
        comp->error_count = errors;
    }
    return valid;
}

static void forget_sites(Rule *rule, const Unit *unit)
{
    size_t kept = 0;
    VEC_EACH (const Site, site, &rule->sites) {
        if (site->unit != unit)
            rule->sites.items[kept++] = *site;
    }
    rule->sites.count = kept;
}

static void finish_unit(Rewrite *rewrite, Unit *unit)
{
    if (unit->lacks_name)
        forget_sites(rewrite->rule, unit);
    if (unit->framework != rewrite->framework || unit->lacks_name) {
        unit_discard(rewrite, unit);
        return;
    }
    if (edits_count(unit->edits) == 0)
        return;
    VEC_EACH (const Import, import, &rewrite->rule->imports) {
        if (!rule_uses_import(rewrite->rule, import))
            names_require_import(rewrite, unit, import);
    }
}

/* Style `opt` writes its result at the end, from what each rule has left. */
static void release(Rewrite *rewrite)
{
    if (rewrite->options.style == STYLE_OPT)
        return;
    rewrite_release(rewrite);
    rewrite_focus(rewrite, (Focus){.is_everything = true});
}

/* Whether only `function` makes it a match of calls. */
static bool may_pick_whole_layers(const Rule *rule)
{
    const Match *match = &rule->match;
    return match->types.count && !match->nodes.count && !match->kinds.count &&
           !match->inputs.count && !match->is_outermost && !match->is_reused &&
           !match->chain.count && !match->pattern && !match->exceptions.count &&
           !rule_only_looks(rule);
}

/* Whole layers first, and then the calls that remain. */
static void match_and_edit(Rewrite *rewrite)
{
    bool is_opt = rewrite->options.style == STYLE_OPT;
    RulePass *layers = pass_create(rewrite, NULL);
    layers->picks_by_calls = match_picks_calls(&rewrite->rule->match);
    if (is_opt && !layers->picks_by_calls)
        opt_apply_layer_rule(layers);
    else if (!is_opt && (!layers->picks_by_calls || may_pick_whole_layers(rewrite->rule)))
        layers_apply(layers);
    RulePass *calls = pass_create(rewrite, layers->picks_by_calls ? layers : NULL);
    calls_apply(calls);
    if (is_opt)
        opt_note_added_layers(calls);
    /* Methods and operators are sought in fewer functions than names are. */
    Match *match = &rewrite->rule->match;
    if (match->spellings.count > 0) {
        match->types = match->spellings;
        RulePass *spellings = pass_create(rewrite, calls);
        spellings->seeks_spellings = true;
        calls_apply(spellings);
    }
}

/* By the last part of a type; of a glob, by all its plain parts. */
static bool is_mentioned(Rewrite *rewrite, const char *text, const char *type)
{
    if (!type_is_glob(type))
        return strstr(text, dotted_last(type)) != NULL;
    for (const char *part; *type; type += strlen(part) + (type[strlen(part)] == '.')) {
        part = dotted_first(rewrite->arena, type);
        if (!type_is_glob(part) && !strstr(text, part))
            return false;
    }
    return true;
}

static bool is_idle(Rewrite *rewrite, const Rule *rule)
{
    for (size_t i = 0; rule->needs_mention && i < rewrite->unit_count; i++) {
        VEC_EACH (const char *const, type, &rule->match.written_types) {
            if (dotted_starts_with(*type, "operator") ||
                is_mentioned(rewrite, rewrite->units[i].file->text.data, *type))
                return false;
        }
    }
    return rule->needs_mention;
}

static bool apply(Rewrite *rewrite, const Reading *reading, size_t index, Findings *findings)
{
    Rule *rule = &reading->rules[index];
    if (is_idle(rewrite, rule))
        return true;
    release(rewrite);
    rewrite->framework = reading->framework;
    rewrite->rules = reading->rules;
    rewrite->rule = rule;
    focus_on_rule(rewrite, rule);
    own_framework_report(rewrite);
    match_and_edit(rewrite);
    for (size_t i = 0; i < rewrite->unit_count; i++)
        finish_unit(rewrite, &rewrite->units[i]);
    rewrite_commit(rewrite);
    rewrite->rule = NULL;
    bool is_readable = syntax_report_faults(rewrite);
    findings_settle(findings, rule);
    return is_readable;
}

static int compare_sites(const void *left_item, const void *right_item)
{
    const Site *left = left_item;
    const Site *right = right_item;
    if (left->unit != right->unit)
        return left->unit->index < right->unit->index ? -1 : 1;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return strcmp(left->details ? left->details : "", right->details ? right->details : "");
}

/* Gathers the sites of every reading in the first one's rule, each once and in order. */
static void gather_sites(Rewrite *rewrite, const ReadingVec *readings, size_t index)
{
    Rule *rule = &readings->items[0].rules[index];
    for (size_t i = 1; i < readings->count; i++) {
        VEC_EACH (const Site, site, &readings->items[i].rules[index].sites)
            VEC_PUSH(rewrite->comp->arena, &rule->sites, *site);
    }
    if (rule->sites.count < 2)
        return;
    Site *sites = rule->sites.items;
    qsort(sites, rule->sites.count, sizeof(Site), compare_sites);
    size_t kept = 1;
    for (size_t i = 1; i < rule->sites.count; i++) {
        if (compare_sites(&sites[kept - 1], &sites[i]) != 0)
            sites[kept++] = sites[i];
    }
    rule->sites.count = kept;
}

static void check_count(Rewrite *rewrite, const Rule *rule)
{
    size_t count = rule->sites.count;
    if (count < rule->expect_min)
        rule_report(rewrite, RULE_UNEXPECTED_COUNT, NULL, (Span){0}, rule->where, "at least",
                    rule->expect_min, count);
    else if (count > rule->expect_max)
        rule_report(rewrite, RULE_UNEXPECTED_COUNT, NULL, (Span){0}, rule->where, "at most",
                    rule->expect_max, count);
}

bool rules_apply(Rewrite *rewrite, Findings *findings)
{
    rewrite->packs = json_object();
    ListedRuleVec rules = packs_expand(
        rewrite->comp->arena, json_object_get(rewrite->comp->options, "rules"), rewrite->packs);
    rewrite->rule_count = rules.count;
    ReadingVec readings = {0};
    add_reading(rewrite, &readings, rewrite->framework);
    for (size_t i = 0; i < rewrite->unit_count; i++)
        add_reading(rewrite, &readings, rewrite->units[i].framework);

    bool usable = true;
    for (size_t i = 0; i < rewrite->rule_count; i++)
        usable &= decode(rewrite, &readings, &rules.items[i], i);
    if (!usable)
        return false;
    node_names_remember(rewrite, readings.items[0].rules);
    findings_settle(findings, NULL);
    for (size_t i = 0; i < rewrite->rule_count; i++) {
        VEC_EACH (const Reading, reading, &readings) {
            const Framework *only = reading->rules[i].framework;
            if (reading->valid[i] && (!only || only == reading->framework) &&
                !apply(rewrite, reading, i, findings))
                return false;
        }
        gather_sites(rewrite, &readings, i);
        check_count(rewrite, &readings.items[0].rules[i]);
    }
    release(rewrite);
    rewrite->framework = readings.items[0].framework;
    rewrite->rules = readings.items[0].rules;
    return rewrite->comp->error_count == 0;
}
