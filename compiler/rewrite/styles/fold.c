/*     if False:           if a:
 *         f()                 g()
 *     elif a:       ->    else:
 *         g()                 h()
 *     elif True:
 *         h()
 *
 * Every edit is a deletion or a changed keyword, so the kept lines keep their comments, and the
 * edits of nested branches never overlap. */
#include "compiler/rewrite/styles/fold.h"
#include "compiler/rewrite/analysis/clause.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/styles/constants.h"
#include "compiler/rewrite/styles/reindent.h"
#include "compiler/rewrite/text/syntax.h"

typedef struct {
    Rewrite *rewrite;
    Unit *unit;
} Folder;

typedef struct {
    Span header; /* from the keyword to the colon */
    AstList body;
    const AstNode *test; /* NULL for an `else` */
    Truth truth;
} Clause;

typedef VEC(Clause) ClauseVec;

static void fold_node(Folder *folder, const AstNode *node);

static void fold_block(Folder *folder, AstList block)
{
    AST_EACH (statement, block)
        fold_node(folder, statement);
}

/* Without its last binding, a variable would become the global of that name, or leave a
 * `nonlocal` with nothing to refer to. */
static bool is_needed_binding(const Scopes *scopes, const AstNode *node)
{
    const Variable *variable = scopes_variable(scopes, node);
    if (!variable || !variable->scope->parent || variable->definitions.count == 0 ||
        variable->definitions.items[0] != node || variable->scope->kind != SCOPE_FUNCTION)
        return false;
    return variable->captured || scope_lookup(variable->scope->parent, variable->name);
}

/* Some syntax shapes its function even where it never runs. */
static bool can_drop(Folder *folder, const AstNode *root)
{
    const Scopes *scopes = unit_scopes(folder->rewrite, folder->unit);
    const Scope *scope = scope_around(scopes, root);
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        bool shapes = node->kind == AST_YIELD || node->kind == AST_YIELD_FROM ||
                      node->kind == AST_GLOBAL || node->kind == AST_NONLOCAL ||
                      is_needed_binding(scopes, node);
        if (shapes && scope_around(scopes, node) == scope)
            return false;
    }
    return true;
}

static bool can_drop_clause(Folder *folder, const Clause *clause)
{
    AST_EACH (statement, clause->body) {
        if (!can_drop(folder, statement))
            return false;
    }
    return !clause->test || can_drop(folder, clause->test);
}

static ClauseVec clauses_of(Folder *folder, const AstNode *statement)
{
    const SourceFile *file = folder->unit->file;
    ClauseVec clauses = {0};
    AstList rest;
    do {
        const AstNode *test = statement->branch.test;
        Clause clause = {
            .header = {statement->span.start, clause_colon_end(file, test->span.end)},
            .body = statement->branch.body,
            .test = test,
            .truth = constant_truth(folder->rewrite, folder->unit, test),
        };
        /* A loop whose test is true is no less a loop. */
        if (statement->kind == AST_WHILE && clause.truth == TRUTH_TRUE)
            clause.truth = TRUTH_UNKNOWN;
        VEC_PUSH(folder->rewrite->arena, &clauses, clause);
        rest = statement->branch.orelse;
        statement = rest.count == 1 ? rest.items[0] : NULL;
    } while (statement && order_is_elif(file, statement));
    if (rest.count > 0)
        VEC_PUSH(folder->rewrite->arena, &clauses,
                 (Clause){clause_header(file, rest.items[0]), rest, NULL, TRUTH_TRUE});
    return clauses;
}

/* Marks false the clauses that never run. Returns how many are left. */
static size_t settle(Folder *folder, ClauseVec *clauses)
{
    bool is_decided = false;
    bool can_fold = true;
    size_t kept = 0;
    VEC_EACH (Clause, clause, clauses) {
        if (is_decided)
            clause->truth = TRUTH_FALSE;
        is_decided |= clause->truth == TRUTH_TRUE;
        kept += clause->truth != TRUTH_FALSE;
        if (clause->test && clause->truth == TRUTH_TRUE)
            can_fold &= can_drop(folder, clause->test);
        if (clause->truth == TRUTH_FALSE)
            can_fold &= can_drop_clause(folder, clause);
    }
    if (can_fold)
        return kept;
    VEC_EACH (Clause, clause, clauses)
        clause->truth = TRUTH_UNKNOWN;
    return clauses->count;
}

static Span lines_of(const SourceFile *file, const Clause *clause)
{
    const AstNode *last = clause->body.items[clause->body.count - 1];
    return span_of_lines(file, (Span){clause->header.start, last->span.end});
}

/* The block takes its header's place. */
static void unwrap(Folder *folder, const Clause *clause)
{
    const SourceFile *file = folder->unit->file;
    EditSet *edits = folder->unit->edits;
    Span header = clause->header;
    uint32_t rest = layout_skip_blanks(file, header.end);
    uint32_t first = layout_statement_start(file, clause->body.items[0]);
    if (!layout_ends_line(file, header.end)) {
        edit_delete(edits, (Span){header.start, first});
        return;
    }
    Span header_lines = span_of_lines(file, header);
    edit_delete(edits, file->text.data[rest] == '#' ? (Span){header.start, rest} : header_lines);
    dedent_lines(edits, clause->body, (Span){header_lines.end, lines_of(file, clause).end},
                 source_indent_at(file, header.start));
}

static void fold_branches(Folder *folder, const AstNode *statement)
{
    EditSet *edits = folder->unit->edits;
    ClauseVec clauses = clauses_of(folder, statement);
    if (settle(folder, &clauses) == 0) {
        edit_remove_statement(edits, statement);
        return;
    }
    bool is_first = true;
    VEC_EACH (const Clause, clause, &clauses) {
        uint32_t start = clause->header.start;
        if (clause->truth == TRUTH_FALSE) {
            edit_delete(edits, lines_of(folder->unit->file, clause));
            continue;
        }
        if (clause->truth == TRUTH_TRUE && is_first)
            unwrap(folder, clause);
        else if (clause->truth == TRUTH_TRUE && clause->test)
            edit_replace(edits, clause->header, code_format(folder->rewrite->arena, "else:"));
        else if (is_first && clause != clauses.items)
            edit_delete(edits, (Span){start, start + (uint32_t)sizeof "el" - 1});
        is_first = false;
        if (clause->truth == TRUTH_UNKNOWN && clause->test)
            fold_node(folder, clause->test);
        fold_block(folder, clause->body);
    }
}

static bool fold_conditional(Folder *folder, const AstNode *node)
{
    Truth truth = constant_truth(folder->rewrite, folder->unit, node->if_exp.test);
    const AstNode *kept = truth == TRUTH_TRUE ? node->if_exp.body : node->if_exp.orelse;
    const AstNode *dropped = truth == TRUTH_TRUE ? node->if_exp.orelse : node->if_exp.body;
    if (truth == TRUTH_UNKNOWN || !can_drop(folder, dropped) ||
        !can_drop(folder, node->if_exp.test))
        return false;
    edit_expression(folder->unit->edits, node, code_of(folder->rewrite->arena, kept));
    fold_node(folder, kept);
    return true;
}

static void fold_node(Folder *folder, const AstNode *node)
{
    if (ast_is_function(node) || node->kind == AST_CLASS_DEF || node->kind == AST_JOINED_STR)
        return;
    if (node->kind == AST_IF || node->kind == AST_WHILE) {
        fold_branches(folder, node);
    } else if (node->kind != AST_IF_EXP || !fold_conditional(folder, node)) {
        AST_EACH_CHILD (child, node)
            fold_node(folder, child);
    }
}

void fold_function(Rewrite *rewrite, Unit *unit, const AstNode *function)
{
    Folder folder = {rewrite, unit};
    fold_block(&folder, function->function.body);
}
