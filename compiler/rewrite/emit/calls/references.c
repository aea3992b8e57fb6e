#include "compiler/rewrite/emit/calls/references.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/text/fields.h"

/* The placeholder in `function($0)` or `function($args)`, if that is all the rule does. */
static const Placeholder *sole_operand(const Rule *rule)
{
    const Template *call = rule->call;
    if (rule->action != ACTION_REPLACE || rule->layer || rule->match.args ||
        call->placeholders.count != 1 || call->tree->root->kind != AST_CALL)
        return NULL;
    const AstNode *root = call->tree->root;
    const Placeholder *operand = call->placeholders.items;
    bool is_sole = root->call.args.count == 1 && root->call.keywords.count == 0 &&
                   root->call.args.items[0] == operand->node;
    return is_sole && (operand->kind == PLACEHOLDER_ARGS ||
                       (operand->kind == PLACEHOLDER_INPUT && operand->input == 0))
               ? operand
               : NULL;
}

static bool is_called_directly(const AstNode *name)
{
    return name->parent->kind == AST_CALL && name->parent->call.func == name;
}

static bool can_respell(const Naming *naming, const Placeholder *operand)
{
    if (!operand || naming->computed || is_called_directly(naming->at.node) ||
        field_seals(naming->at.module->file, naming->at.node))
        return false;
    bool takes_all = operand->kind == PLACEHOLDER_ARGS;
    size_t consumers = 0;
    VEC_EACH (const Use, use, &naming->uses) {
        const AstNode *call = use->at.node;
        if (use->kind == USE_CALL && !takes_all &&
            (call->call.args.count != 1 || call->call.keywords.count > 0 || call_unpacks(call)))
            return false;
        if (use->kind == USE_COMPARE)
            return false;
        consumers++;
    }
    return consumers > 0 && (takes_all || naming->partials.count == 0);
}

static void respell(RulePass *pass, Unit *unit, const Naming *naming)
{
    const Template *template = pass->rule->call;
    const AstNode *at = naming->at.node;
    Code *callee = template_expand_part(pass->rewrite, unit, at, template,
                                        template->tree->root->call.func, &(TemplateValue){0});
    edit_expression(unit->edits, at, callee);
    rewrite_record_site(pass->rewrite, unit, at->span);
    map_put_pointer(pass->arena, &pass->respelled, naming, callee);
}

static void report_escape(RulePass *pass, Unit *unit, const Naming *naming)
{
    VEC_EACH (const Use, use, &naming->uses) {
        if (use->kind != USE_ESCAPE && (use->kind != USE_EXTERNAL || use->speculative))
            continue;
        if (pass->rule->action == ACTION_FORBID && !pass->rule->match.args)
            rewrite_record_site(pass->rewrite, unit, naming->at.node->span);
        else
            rule_report(pass->rewrite, RULE_NOT_EDITED, unit, naming->at.node->span,
                        pass->rule->where,
                        "it is handed to code that was not submitted, which calls it");
        return;
    }
}

/* `getattr(F, name)` may be the matched function. */
static void report_computed_names(RulePass *pass)
{
    const Match *match = &pass->rule->match;
    VEC_EACH (const Gap, gap, &pass->resolution->gaps) {
        const ApiSymbol *module = gap->name ? api_lookup(str_from(gap->name)) : NULL;
        Unit *unit = module ? rewrite_unit_of(pass->rewrite, gap->at.module->file) : NULL;
        if (!unit || gap->speculative ||
            !match_admits(pass, match, unit, body_around(gap->at.node)))
            continue;
        VEC_EACH (const char *const, type, &match->types) {
            const ApiSymbol *member = api_member(module, str_from(dotted_last(*type)));
            if (member && member->kind != API_LAYER && string_equal(member->name, *type))
                rule_report(pass->rewrite, RULE_UNDECIDED, unit, gap->at.node->span,
                            pass->rule->where,
                            string_format(pass->arena, "this computed name may give `%s`", *type));
        }
    }
}

void references_apply(RulePass *pass)
{
    const Match *match = &pass->rule->match;
    if (match->types.count == 0 || match->attrs.count > 0 || match->nodes.count > 0 ||
        match->kinds.count > 0 || match->inputs.count > 0)
        return;
    report_computed_names(pass);
    /* A new name would also reach the calls that other functions make through it. */
    const Placeholder *operand = match->functions.count > 0 ? NULL : sole_operand(pass->rule);
    VEC_EACH (const Naming *const, item, &pass->resolution->namings) {
        const Naming *naming = *item;
        if (naming->cls || !match_has_type(match, naming->name))
            continue;
        Unit *unit = rewrite_unit_of(pass->rewrite, naming->at.module->file);
        if (unit->is_context || !match_admits(pass, match, unit, body_around(naming->at.node)))
            continue;
        if (can_respell(naming, operand))
            respell(pass, unit, naming);
        else
            report_escape(pass, unit, naming);
    }
}
