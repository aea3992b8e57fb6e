#include "compiler/rewrite/analysis/assignments.h"
#include "compiler/rewrite/analysis/reads.h"

enum {
    MOST_STATEMENTS = 1000, /* that one search goes back, so that a long function stays linear */
};

Moment moment_of(const AstNode *expression)
{
    return (Moment){ast_statement_of(expression), false};
}

/* Those of the nodes, which are in source order, that start in the span. */
static AstVec nodes_in(const AstVec *nodes, Span span)
{
    size_t first = nodes_first_from(nodes, span.start);
    size_t end = nodes_first_from(nodes, span.end);
    return end > first ? (AstVec){nodes->items + first, end - first} : (AstVec){0};
}

static bool is_changed_by_statement(const AstNode *read)
{
    const AstNode *method = read->parent;
    const AstNode *call = method->parent;
    return method->kind == AST_ATTRIBUTE && str_ends_with(str_from(method->attribute.attr), "_") &&
           call->kind == AST_CALL && call->call.func == method && call->parent->kind == AST_EXPR;
}

static bool may_assign(const AstNode *statement, const Variable *variable)
{
    AstVec reads = nodes_in(&variable->uses, statement->span);
    VEC_EACH (const AstNode *const, read, &reads) {
        if (is_changed_by_statement(*read))
            return true;
    }
    return nodes_in(&variable->definitions, statement->span).count > 0;
}

const AstNode *assignment_before(const Variable *variable, Moment moment)
{
    size_t steps = 0;
    for (const AstNode *statement = moment.statement;; statement = statement->parent) {
        const AstList *block = ast_block_of(statement);
        size_t end =
            statement_index(statement) + (statement == moment.statement && moment.is_after);
        while (end-- > 0) {
            if (may_assign(block->items[end], variable) || ++steps == MOST_STATEMENTS)
                return block->items[end];
        }
        if (statement->parent->kind != AST_IF ||
            nodes_in(&variable->definitions, statement->parent->branch.test->span).count > 0)
            return statement->parent;
    }
}

static bool names(const Scopes *scopes, const AstNode *node, const Variable *variable)
{
    return node->kind == AST_NAME && scopes_variable(scopes, node) == variable;
}

const AstNode *assignment_value(const Scopes *scopes, const Variable *variable,
                                const AstNode *statement)
{
    if (statement->kind == AST_EXPR) {
        AstVec reads = nodes_in(&variable->uses, statement->span);
        return reads.count > 0 && is_changed_by_statement(reads.items[0]) ? statement->wrapper.value
                                                                          : NULL;
    }
    if (!statement->first_child || !names(scopes, statement->first_child, variable))
        return NULL;
    if (statement->kind == AST_ASSIGN)
        return statement->assign.targets.count == 1 ? statement->assign.value : NULL;
    if (statement->kind == AST_ANN_ASSIGN)
        return statement->ann_assign.value;
    return statement->kind == AST_AUG_ASSIGN ? statement : NULL;
}

typedef struct {
    Arena *arena;
    const Scopes *scopes;
    const Variable *variable;
    AstVec readers;
    bool may_jump; /* control may have left the block before the variable was bound again */
} Search;

static void add_readers(Search *search, Span span)
{
    AstVec reads = nodes_in(&search->variable->uses, span);
    VEC_EACH (const AstNode *const, read, &reads)
        VEC_PUSH(search->arena, &search->readers, *read);
    AstVec definitions = nodes_in(&search->variable->definitions, span);
    VEC_EACH (const AstNode *const, definition, &definitions) {
        if ((*definition)->context == CONTEXT_DEL)
            VEC_PUSH(search->arena, &search->readers, *definition);
    }
}

static bool holds_jump(const AstNode *statement)
{
    for (const AstNode *node = statement; node;) {
        if (node->kind == AST_BREAK || node->kind == AST_CONTINUE)
            return true;
        node = ast_is_expression(node) ? ast_skip(node, statement) : ast_next(node, statement);
    }
    return false;
}

/* Returns whether the value is gone at the block's end. */
static bool search_block(Search *search, const AstList *block, size_t start)
{
    for (size_t i = start; i < block->count; i++) {
        const AstNode *statement = block->items[i];
        if (statement->kind == AST_IF) {
            add_readers(search, statement->branch.test->span);
            bool is_gone = search_block(search, &statement->branch.body, 0);
            if (search_block(search, &statement->branch.orelse, 0) && is_gone)
                return true;
            continue;
        }
        add_readers(search, statement->span);
        search->may_jump |= holds_jump(statement);
        if (statement->kind == AST_RETURN || statement->kind == AST_RAISE ||
            (statement->kind != AST_EXPR &&
             assignment_value(search->scopes, search->variable, statement)))
            return true;
    }
    return false;
}

/* What may run after one of a compound statement's blocks, before the statement ends. */
static void search_rest_of(Search *search, const AstNode *compound, const AstNode *left)
{
    if (compound->kind == AST_WHILE) {
        add_readers(search, compound->branch.test->span);
        search_block(search, &compound->branch.body, 0);
        search_block(search, &compound->branch.orelse, 0);
    } else if (compound->kind == AST_FOR || compound->kind == AST_ASYNC_FOR) {
        search_block(search, &compound->for_loop.body, 0);
        search_block(search, &compound->for_loop.orelse, 0);
    } else if (compound->kind == AST_TRY || compound->kind == AST_TRY_STAR) {
        const AstList *block = ast_block_of(left);
        add_readers(search, (Span){block->items[block->count - 1]->span.end, compound->span.end});
    }
}

static bool is_deferred(const Scopes *scopes, const AstNode *read, const Variable *variable)
{
    const Scope *scope = scope_around(scopes, read);
    while (scope->kind == SCOPE_COMPREHENSION && scope->node->kind != AST_GENERATOR_EXP)
        scope = scope->parent;
    return scope != variable->scope;
}

AstVec assignment_readers(Arena *arena, const Scopes *scopes, const Variable *variable,
                          const AstNode *statement)
{
    Search search = {arena, scopes, variable};
    for (size_t i = 0; variable->captured && i < variable->uses.count; i++) {
        if (is_deferred(scopes, variable->uses.items[i], variable))
            VEC_PUSH(arena, &search.readers, variable->uses.items[i]);
    }
    search.may_jump = ast_ancestor(statement, AST_TRY) || ast_ancestor(statement, AST_TRY_STAR);
    while (statement != variable->scope->node) {
        bool is_gone =
            search_block(&search, ast_block_of(statement), statement_index(statement) + 1);
        if (is_gone && !search.may_jump)
            break;
        const AstNode *compound = ast_statement_of(statement->parent);
        search_rest_of(&search, compound, statement);
        statement = compound;
    }
    return search.readers;
}

const Variable *assignment_variable(const Scopes *scopes, const AstNode *name)
{
    const Variable *variable = name->kind == AST_NAME ? scopes_variable(scopes, name) : NULL;
    if (!variable || !ast_is_function(variable->scope->node) ||
        scope_around(scopes, name) != variable->scope)
        return NULL;
    const AstNode *statement = ast_statement_of(name);
    Span nowhere = {statement->span.start, statement->span.start};
    return variable_is_bound_in(scopes, variable, nowhere, statement) ? NULL : variable;
}
