#include "compiler/rewrite/driver/syntax_check.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/state/messages.h"

static bool report_as_sent(Rewrite *rewrite, Unit *unit, const SyntaxFault *fault)
{
    Compilation *comp = rewrite->comp;
    if (unit->is_context) {
        rule_report(rewrite, RULE_CONTEXT_SKIPPED, NULL, (Span){0}, unit->sent->path,
                    source_line_at(unit->sent, fault->span.start), fault->message);
        return true;
    }
    Diagnostic *diagnostic = syntax_fault_report(comp, unit->sent, fault);
    if (!comp->single_source)
        diag_set_severity(comp, diagnostic, SEVERITY_WARNING);
    return !comp->single_source;
}

static void forget_sites(Rewrite *rewrite, const Unit *unit)
{
    for (size_t i = 0; i < rewrite->rule_count; i++) {
        Rule *rule = &rewrite->rules[i];
        size_t kept = 0;
        VEC_EACH (const Site, site, &rule->sites)
            if (site->unit != unit)
                rule->sites.items[kept++] = *site;
        rule->sites.count = kept;
    }
}

static bool report(Rewrite *rewrite, Unit *unit, const SyntaxFault *fault)
{
    const char *author = rewrite_author_of(rewrite, unit->file);
    SyntaxFault original = *fault;
    if (author && try_compile_module(rewrite->comp, rewrite->arena, unit->sent, &original)) {
        rule_report(rewrite, RULE_INVALID_RESULT, unit, fault->span, author, fault->message);
        return false;
    }
    rewrite_revert(rewrite, unit);
    forget_sites(rewrite, unit);
    unit->is_faulty = true;
    return report_as_sent(rewrite, unit, &original);
}

bool syntax_report_faults(Rewrite *rewrite)
{
    bool can_go_on = true;
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++)
        if (unit->parsed->fault && !unit->is_faulty)
            can_go_on &= report(rewrite, unit, unit->parsed->fault);
    return can_go_on;
}

bool syntax_check_lone_source(Rewrite *rewrite)
{
    if (rewrite->comp->single_source)
        unit_tree(rewrite, rewrite->units);
    return syntax_report_faults(rewrite);
}

static bool is_sound(Rewrite *rewrite, const Unit *unit, SyntaxFault *fault)
{
    if (unit->file != unit->sent || rewrite->unit_count == 1)
        return try_compile_module(rewrite->comp, rewrite->arena, unit->file, fault);
    return unit->parsed->tree || try_check_module(rewrite->comp, rewrite->arena, unit->file, fault);
}

bool syntax_check_result(Rewrite *rewrite)
{
    if (!syntax_report_faults(rewrite))
        return false;
    bool can_go_on = true;
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++) {
        SyntaxFault fault;
        bool is_settled = unit->is_context || (unit->is_faulty && unit->file == unit->sent);
        if (!is_settled && !is_sound(rewrite, unit, &fault))
            can_go_on &= report(rewrite, unit, &fault);
    }
    return can_go_on;
}
