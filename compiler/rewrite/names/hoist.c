#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/resources.h"
#include "compiler/rewrite/names/names.h"
#include "compiler/rewrite/text/syntax.h"
#include <string.h>

typedef struct {
    const AstNode *expression;
    Name name;     /* NULL until it is needed */
    bool is_moved; /* false if it is only copied */
    Spread copy;
    VEC(const Code *) followers;
} Hoist;

typedef VEC(Hoist *) HoistVec;

static bool is_target(const AstNode *expression)
{
    return expression->context != CONTEXT_LOAD &&
           (expression->kind == AST_NAME || expression->kind == AST_ATTRIBUTE ||
            expression->kind == AST_SUBSCRIPT);
}

static bool is_augmented_target(const AstNode *expression)
{
    return expression->parent->kind == AST_AUG_ASSIGN && is_target(expression);
}

/* A slice is no value outside its brackets. */
static bool holds_slice(const AstNode *expression)
{
    if (expression->kind != AST_TUPLE)
        return expression->kind == AST_SLICE;
    AST_EACH (item, expression->sequence.items) {
        if (item->kind == AST_SLICE)
            return true;
    }
    return false;
}

bool hoist_is_possible(Rewrite *rewrite, Unit *unit, const AstNode *expression)
{
    if (!ast_is_expression(expression) || is_target(expression) || holds_slice(expression))
        return false;
    const AstNode *node = expression;
    while (node && !ast_is_statement(node))
        node = order_consumer(node);
    /* In a class body, a temporary would become an attribute. */
    return node && !order_is_elif(unit->file, node) &&
           scope_around(unit_scopes(rewrite, unit), node)->kind != SCOPE_CLASS &&
           !resource_dies_in(rewrite, unit, node);
}

static Hoist *hoist_of(Hoister *hoister, const AstNode *expression)
{
    Hoist *hoist = map_get_pointer(&hoister->temporaries, expression);
    if (!hoist) {
        hoist = ARENA_NEW(hoister->rewrite->arena, Hoist);
        hoist->expression = expression;
        map_put_pointer(hoister->rewrite->arena, &hoister->temporaries, expression, hoist);
    }
    return hoist;
}

static Name fresh_temporary(Hoister *hoister, const AstNode *expression, const char *stem)
{
    stem += strspn(stem, "_");
    size_t length = strlen(stem);
    while (length > 0 && stem[length - 1] == '_')
        length--;
    bool is_word = length > 0 && (stem[0] < '0' || stem[0] > '9');
    const char *base = string_format(hoister->rewrite->arena, "%s%.*s_var", is_word ? "" : "value",
                                     (int)length, stem);
    return names_fresh_variable(hoister->rewrite, hoister->unit, expression, base);
}

static Name name_of(Hoister *hoister, Hoist *hoist)
{
    if (!hoist->name)
        hoist->name = fresh_temporary(hoister, hoist->expression, graph_stem_of(hoist->expression));
    return hoist->name;
}

void hoist_operand(Hoister *hoister, const AstNode *statement, const AstNode *expression)
{
    hoist_of(hoister, expression)->is_moved = true;
    map_put_pointer(hoister->rewrite->arena, &hoister->statements, statement, hoister);
}

Name hoist_expression(Hoister *hoister, const AstNode *expression, Name name)
{
    if (!hoist_is_possible(hoister->rewrite, hoister->unit, expression))
        return NULL;
    hoist_operand(hoister, ast_statement_of(expression), expression);
    Hoist *hoist = hoist_of(hoister, expression);
    if (!hoist->name)
        hoist->name = name;
    return name_of(hoister, hoist);
}

void hoist_pass_over(Hoister *hoister, const AstNode *expression)
{
    map_put_pointer(hoister->rewrite->arena, &hoister->dropped, expression, hoister);
}

void hoist_follow(Hoister *hoister, const AstNode *expression, const Code *statement)
{
    Hoist *hoist = hoist_of(hoister, expression);
    VEC_PUSH(hoister->rewrite->arena, &hoist->followers, statement);
}

static bool plan_operands(Hoister *hoister, const AstNode *node, bool overtaken, HoistVec *plan);

/* Walks against the order of evaluation. An expression is overtaken if a later one is hoisted.
 * Returns whether the expressions before it are. */
static bool plan_expression(Hoister *hoister, const AstNode *expression, bool overtaken,
                            HoistVec *plan)
{
    Rewrite *rewrite = hoister->rewrite;
    const Hoist *asked = map_get_pointer(&hoister->temporaries, expression);
    bool is_moved = asked || (overtaken && !map_get_pointer(&hoister->dropped, expression) &&
                              !order_commutes(rewrite, hoister->unit, expression));
    Spread copy = SPREAD_NONE;
    if (overtaken)
        copy = order_spread_of(unit_scopes(rewrite, hoister->unit), expression);
    if (!is_moved && copy == SPREAD_NONE)
        return plan_operands(hoister, expression, overtaken, plan);

    Hoist *hoist = hoist_of(hoister, expression);
    hoist->is_moved = is_moved;
    hoist->copy = copy;
    VEC_PUSH(rewrite->arena, plan, hoist);
    /* An augmented target is written twice, so its operands must run before either. */
    plan_operands(hoister, expression, is_augmented_target(expression), plan);
    return true;
}

static bool plan_operands(Hoister *hoister, const AstNode *node, bool overtaken, HoistVec *plan)
{
    if (!node->first_child)
        return overtaken;
    AstVec operands = order_operands(hoister->rewrite->arena, node);
    for (size_t i = operands.count; i-- > 0;)
        overtaken = plan_expression(hoister, operands.items[i], overtaken, plan);
    return overtaken;
}

static bool has_comment(const SourceFile *file, Span span)
{
    return text_shape(source_slice(file, span)).has_comment;
}

/* A variable needs no parentheses, and no line break before its method: (a + b) * c  ->  t * c */
static void close_up(Unit *unit, const AstNode *expression)
{
    if (layout_shares_parentheses(expression))
        return;
    Span whole = span_with_parentheses(unit->file, expression);
    Span before = {whole.start, expression->span.start};
    Span after = {expression->span.end, whole.end};
    if (expression->parent->kind == AST_ATTRIBUTE)
        after.end = layout_next_token(unit->file, after.end);
    if (has_comment(unit->file, before) || has_comment(unit->file, after))
        return;
    if (before.start < before.end)
        edit_delete(unit->edits, before);
    if (after.start < after.end)
        edit_delete(unit->edits, after);
}

static Code *assignment(Arena *arena, Name name, const Code *value)
{
    Code *code = code_format(arena, "%s = ", name);
    code_append(code, value, PRECEDENCE_LAMBDA);
    return code;
}

/* f(*items, g())  ->  items_var = (*items,) */
static Code *unpacked_copy(Arena *arena, Spread spread, const Code *value)
{
    Code *code = code_format(arena, "%s", spread == SPREAD_ITEMS ? "(*" : "{**");
    code_append(code, value, PRECEDENCE_BIT_OR);
    code_puts(code, spread == SPREAD_ITEMS ? ",)" : "}");
    return code;
}

static void write_hoist(Hoister *hoister, const AstNode *statement, Hoist *hoist, int64_t *rank)
{
    Arena *arena = hoister->rewrite->arena;
    EditSet *edits = hoister->unit->edits;
    const AstNode *expression = hoist->expression;
    Name moved = hoist->is_moved ? name_of(hoister, hoist) : NULL;
    Name copied = NULL;
    if (hoist->copy != SPREAD_NONE)
        copied = fresh_temporary(hoister, expression, graph_stem_of(expression));
    const Code *value = edit_extract(edits, expression, copied ? copied : moved);
    close_up(hoister->unit, expression);

    if (moved)
        edit_statement_before_ranked(edits, statement, assignment(arena, moved, value), (*rank)++);
    VEC_EACH (const Code *const, follower, &hoist->followers)
        edit_statement_before_ranked(edits, statement, *follower, (*rank)++);
    if (copied) {
        const Code *copy =
            unpacked_copy(arena, hoist->copy, moved ? code_format(arena, "%s", moved) : value);
        edit_statement_before_ranked(edits, statement, assignment(arena, copied, copy), (*rank)++);
    }
    /* d[k] += f()  ->  t = d[k]; u = f(); t += u; d[k] = t */
    if (is_augmented_target(expression)) {
        Code *store = code_create(arena);
        code_append(store, value, PRECEDENCE_LAMBDA);
        code_printf(store, " = %s", moved);
        edit_statement_directly_after(edits, statement, store);
    }
}

void hoist_finish(Hoister *hoister)
{
    HoistVec plan = {0};
    MAP_EACH (entry, &hoister->statements) {
        plan.count = 0;
        plan_operands(hoister, entry->key, false, &plan);
        int64_t rank = 0;
        for (size_t i = plan.count; i-- > 0;)
            write_hoist(hoister, entry->key, plan.items[i], &rank);
    }
    hoister->statements = hoister->temporaries = hoister->dropped = (Map){0};
}

Hoister *unit_hoister(Rewrite *rewrite, Unit *unit)
{
    if (!unit->hoister) {
        unit->hoister = ARENA_NEW(rewrite->arena, Hoister);
        *unit->hoister = (Hoister){.rewrite = rewrite, .unit = unit};
    }
    return unit->hoister;
}
