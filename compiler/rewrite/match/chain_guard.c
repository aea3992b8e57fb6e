#include "compiler/rewrite/match/chain_guard.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/match/guard.h"
#include "compiler/rewrite/match/layers.h"

static const CallSite *building_call(const RulePass *pass, const BuiltLink *link)
{
    return resolve_call(pass->resolution, link->built->call.module, link->built->call.node);
}

bool link_may_vary(const RulePass *pass, const BuiltLink *link)
{
    VALUE_EACH (callee, building_call(pass, link)->callees) {
        const Atom *inner = atom_unwrapped(callee);
        if (inner->kind != ATOM_CLASS || inner->cls != link->built->cls)
            return true;
    }
    return false;
}

static bool names_its_class(const RulePass *pass, const BuiltLink *link)
{
    Origin call = link->built->call;
    return resolve_name(pass->resolution, call.module, call.node->call.func) ==
           link->built->cls->name;
}

/* Whether a test of the class picks the link's layers and no others. */
static bool is_told_by_class(RulePass *pass, const Match *match, const BuiltLink *link,
                             bool *has_partial)
{
    VEC_EACH (const Construction *const, built, &building_call(pass, link)->constructions) {
        const char *doubt = NULL;
        if (!match_class(match, (*built)->cls))
            continue;
        if ((*built)->cls != link->built->cls ||
            match_arguments(pass, match, *built, &doubt) != VERDICT_YES)
            return false;
        *has_partial |= (*built)->partial != NULL;
    }
    return true;
}

/* From the start of the first link's statement to the end of the last link. */
static Span span_of_links(const BuiltLink *links, size_t count)
{
    Span span = links->expression->span;
    for (size_t i = 0; i < count; i++) {
        uint32_t start = ast_statement_of(links[i].expression)->span.start;
        span.start = start < span.start ? start : span.start;
        span.end =
            links[i].expression->span.end > span.end ? links[i].expression->span.end : span.end;
    }
    return span;
}

static bool stores_part_of(const AstNode *target, const AstNode *callee)
{
    for (; callee->kind == AST_ATTRIBUTE; callee = callee->attribute.value) {
        if (target->kind == AST_ATTRIBUTE && target->attribute.attr == callee->attribute.attr)
            return true;
    }
    return callee->kind != AST_NAME || ast_is_name(target, callee->name.id);
}

/* Whether the callee has the same value at every link. */
static bool is_steady(const AstNode *callee, Span span)
{
    const AstNode *root = ast_ancestor(callee, AST_MODULE);
    for (const AstNode *node = root; node;) {
        bool is_apart = node != root && ast_is_statement(node) &&
                        (node->span.end <= span.start || node->span.start >= span.end);
        if (node->context == CONTEXT_STORE && span_contains(span, node->span) &&
            stores_part_of(node, callee))
            return false;
        node = is_apart ? ast_skip(node, root) : ast_next(node, root);
    }
    return true;
}

const Code *chain_guard(RulePass *pass, const BuiltLink *links, const AstNode *function)
{
    const MatchVec *matches = &pass->rule->match.chain;
    Span span = span_of_links(links, matches->count);
    if (function && function_around(links->expression) != function)
        return NULL;
    span.end = function ? function->span.end : span.end;
    Code *guard = code_create(pass->arena);
    guard->precedence = PRECEDENCE_AND;
    for (size_t i = 0; i < matches->count; i++) {
        const BuiltLink *link = &links[i];
        const AstNode *call = link->built->call.node;
        bool has_partial = false;
        if (!is_told_by_class(pass, matches->items[i], link, &has_partial))
            return NULL;
        if (names_its_class(pass, link) || (call != link->expression && !link_may_vary(pass, link)))
            continue;
        const Code *test = call == link->expression && is_steady(call->call.func, span)
                               ? guard_on_callee(pass, link->built, has_partial)
                               : NULL;
        if (!test)
            return NULL;
        if (guard->pieces.count)
            code_puts(guard, " and ");
        code_append(guard, test, PRECEDENCE_AND);
    }
    return guard->pieces.count ? guard : NULL;
}
