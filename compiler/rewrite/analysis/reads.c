#include "compiler/rewrite/analysis/reads.h"

/* Each question looks at this many reads and bindings, so that a long function stays linear. Past
 * them the answer is the cautious one: the value is read, and is not bound again. */
enum {
    WINDOW = 16,
};

size_t nodes_first_from(const AstVec *nodes, uint32_t offset)
{
    size_t low = 0;
    size_t high = nodes->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (nodes->items[middle]->span.start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t statement_index(const AstNode *statement)
{
    const AstList *block = ast_block_of(statement);
    AstVec statements = {(const AstNode **)block->items, block->count};
    return nodes_first_from(&statements, statement->span.start);
}

static Span block_span(const AstNode *statement)
{
    const AstList *block = ast_block_of(statement);
    return (Span){block->items[0]->span.start, block->items[block->count - 1]->span.end};
}

static bool plainly_binds(const AstNode *definition)
{
    AstKind kind = ast_statement_of(definition)->kind;
    return kind == AST_ASSIGN || kind == AST_ANN_ASSIGN;
}

/* Whether the variable is certain to be bound again by a statement from `from` until `to`. */
static bool is_rebound_between(const Variable *variable, uint32_t from, const AstNode *to)
{
    const AstVec *definitions = &variable->definitions;
    size_t first = nodes_first_from(definitions, from);
    size_t end = nodes_first_from(definitions, to->span.start);
    for (size_t i = first; i < end; i++) {
        if (i == first + WINDOW / 2 && end - i > WINDOW / 2)
            i = end - WINDOW / 2;
        const AstNode *statement = ast_statement_of(definitions->items[i]);
        Span block = block_span(statement);
        if (plainly_binds(definitions->items[i]) && statement->span.end <= to->span.start &&
            (span_contains(block, to->span) || block.start < from))
            return true;
    }
    return false;
}

/* Whether control can get from the end of `statement` to `later`, which follows it in the text. */
static bool can_reach(const AstNode *statement, const AstNode *later)
{
    for (; !ast_is_function(statement) && statement->parent;
         statement = ast_statement_of(statement->parent)) {
        const AstList *block = ast_block_of(statement);
        if (span_contains(block_span(statement), later->span))
            return true;
        AstKind last = block->items[block->count - 1]->kind;
        const AstNode *parent = statement->parent;
        if (last == AST_RETURN || last == AST_RAISE || parent->kind == AST_MODULE ||
            (parent->kind == AST_IF && span_contains(parent->span, later->span)))
            return false;
    }
    return false;
}

bool reads_only_metadata(const AstNode *value)
{
    static const char *const properties[] = {"device",    "dim",      "dtype",    "ndim",
                                             "new_empty", "new_full", "new_ones", "new_zeros",
                                             "numel",     "shape",    "size"};
    const AstNode *parent = value->parent;
    for (size_t i = 0; parent->kind == AST_ATTRIBUTE && i < COUNT_OF(properties); i++) {
        if (string_equal(parent->attribute.attr, properties[i]))
            return true;
    }
    if (parent->kind == AST_COMPARE) {
        AstOperators ops = parent->compare.ops;
        return ops.count == 1 && (ops.items[0] == OP_IS || ops.items[0] == OP_IS_NOT);
    }
    const AstNode *callee = parent->kind == AST_CALL ? parent->call.func : NULL;
    return ast_is_name(callee, "len") || ast_is_name(callee, "isinstance");
}

AstVec reads_after(Arena *arena, const Variable *variable, const AstNode *statement)
{
    AstVec reads = {0};
    uint32_t end = statement->span.end;
    size_t first = nodes_first_from(&variable->uses, end);
    for (size_t i = first; i < variable->uses.count; i++) {
        const AstNode *use = variable->uses.items[i];
        if (i == first + WINDOW) {
            VEC_PUSH(arena, &reads, use);
            break;
        }
        bool is_rebound = is_rebound_between(variable, end, use);
        if (is_rebound && span_contains(block_span(ast_statement_of(use)), statement->span))
            break;
        if (!is_rebound && !reads_only_metadata(use) && can_reach(statement, use))
            VEC_PUSH(arena, &reads, use);
    }
    return reads;
}

size_t variable_first_definition(const Variable *variable, uint32_t offset)
{
    return nodes_first_from(&variable->definitions, offset);
}

bool variable_is_bound_in(const Scopes *scopes, const Variable *variable, Span stretch,
                          const AstNode *statement)
{
    const AstVec *definitions = &variable->definitions;
    size_t first = variable->captured ? 0 : variable_first_definition(variable, stretch.start);
    for (size_t i = first; i < definitions->count; i++) {
        const AstNode *definition = definitions->items[i];
        if (span_contains(stretch, definition->span) ||
            (definition->parent->kind == AST_NAMED_EXPR &&
             span_contains(statement->span, definition->span)) ||
            (definition->kind == AST_NAME && scope_around(scopes, definition) != variable->scope))
            return true;
        if (!variable->captured && definition->span.start > stretch.end &&
            definition->span.start > statement->span.end)
            break;
    }
    return false;
}
