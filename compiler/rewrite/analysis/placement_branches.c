/* Which code runs only sometimes, as far as the syntax tells. */
#include "compiler/rewrite/analysis/placement_proof.h"
#include "compiler/rewrite/analysis/reads.h"

/* `if act is not None:` holds whenever `act` is the layer. */
static bool tests_only(const AstNode *test, Origin subject)
{
    if (!subject.node || subject.node->kind != AST_NAME)
        return false;
    bool is_mentioned = false;
    for (const AstNode *node = test; node; node = ast_next(node, test)) {
        if (node->kind != AST_NAME)
            continue;
        is_mentioned |= node->name.id == subject.node->name.id;
        if (node->name.id != subject.node->name.id &&
            scopes_variable(subject.module->scopes, node)->scope->kind != SCOPE_MODULE)
            return false;
    }
    return is_mentioned;
}

static bool is_branch(const AstNode *node, Origin subject)
{
    const AstNode *parent = node->parent;
    if (parent->kind == AST_IF)
        return !tests_only(parent->branch.test, subject);
    if (parent->kind == AST_IF_EXP)
        return !tests_only(parent->if_exp.test, subject);
    if (parent->kind == AST_BOOL_OP)
        return node != parent->first_child;
    return parent->kind == AST_MATCH_CASE || parent->kind == AST_EXCEPT_HANDLER;
}

static Span span_of_block(const AstNode *statement)
{
    const AstList *block = ast_block_of(statement);
    return (Span){block->items[0]->span.start, block->items[block->count - 1]->span.end};
}

bool code_may_follow(const AstNode *first, const AstNode *later)
{
    if (!first || !later || function_around(first) != function_around(later) ||
        later->span.start < first->span.end)
        return false;
    const AstNode *statement = ast_statement_of(first);
    for (; statement->parent; statement = statement->parent) {
        if (ast_is_statement(statement) && span_contains(span_of_block(statement), later->span))
            return true;
        if (span_contains(statement->parent->span, later->span))
            break;
    }
    return false;
}

static bool may_jump(Proof *proof, const AstNode *statement, bool is_in_loop)
{
    if (!proof_step(proof) || statement->kind == AST_RETURN)
        return true;
    if (statement->kind == AST_BREAK || statement->kind == AST_CONTINUE)
        return !is_in_loop;
    if (ast_is_expression(statement) || ast_is_function(statement))
        return false;
    is_in_loop |= statement->kind == AST_FOR || statement->kind == AST_WHILE;
    AST_EACH_CHILD (child, statement) {
        if (!ast_is_expression(child) && may_jump(proof, child, is_in_loop))
            return true;
    }
    return false;
}

static bool follows_jump(Proof *proof, const AstNode *statement, const AstNode *start)
{
    const AstList *block = ast_block_of(statement);
    for (size_t i = statement_index(statement); i > 0; i--) {
        const AstNode *earlier = block->items[i - 1];
        if (start && earlier->span.start <= start->span.start)
            return false;
        if (may_jump(proof, earlier, false))
            return true;
    }
    return false;
}

bool code_may_be_missed(Proof *proof, Origin at, Origin start, const AstNode *subject)
{
    bool is_local =
        start.module == at.module && function_around(start.node) == function_around(at.node);
    for (const AstNode *node = at.node; node->parent && !ast_is_function(node);
         node = node->parent) {
        if (is_local && span_contains(node->span, start.node->span))
            return false;
        if (ast_is_statement(node) && follows_jump(proof, node, is_local ? start.node : NULL))
            return true;
        if (is_local && ast_is_statement(node) &&
            span_contains(span_of_block(node), start.node->span))
            return false;
        if (is_branch(node, (Origin){at.module, subject}))
            return true;
    }
    return false;
}
