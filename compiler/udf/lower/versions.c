/* A name that is reused for unrelated values is several variables, each with its own type:
 *
 *     rounds = context.get_config("rounds")      text
 *     rounds = int(rounds)                       an integer, from here on
 *
 * A definition starts a new version if it is certain to run before all the later mentions, and no
 * earlier one can run after it. */
#include "compiler/udf/lower/lowering.h"
#include <stdlib.h>

static bool is_consumed_at_once(const Lowering *low, const AstNode *node)
{
    static const char consumers[] = "builtins.sum builtins.min builtins.max builtins.any "
                                    "builtins.all builtins.list builtins.set builtins.sorted";
    const AstNode *call = node->parent;
    if (node->kind != AST_GENERATOR_EXP || call->kind != AST_CALL || call->call.args.count != 1)
        return false;
    const Symbol *callee = symbol_of(low->program, low->frame.root, call->call.func);
    return callee->kind == SYMBOL_PATH && words_contain(consumers, callee->path);
}

/* Whether the mention takes effect where it stands, and is no `del`, handler or `:=`. */
static bool is_plain_mention(const Lowering *low, const Variable *variable, const AstNode *node)
{
    if (node->kind == AST_ARG)
        return true;
    if (node->kind != AST_NAME || node->context == CONTEXT_DEL ||
        (node->parent->kind == AST_NAMED_EXPR && node->context == CONTEXT_STORE) ||
        is_lookup_result(low, node))
        return false;
    for (const AstNode *outer = node->parent; outer != variable->scope->node;
         outer = outer->parent) {
        bool runs_later = outer->kind == AST_LAMBDA || outer->kind == AST_GENERATOR_EXP ||
                          outer->kind == AST_CLASS_DEF || ast_is_function(outer);
        if (runs_later && !is_consumed_at_once(low, outer))
            return false;
    }
    return true;
}

static int by_index(const void *left, const void *right)
{
    uint32_t first = (*(const AstNode *const *)left)->index;
    uint32_t second = (*(const AstNode *const *)right)->index;
    return (first > second) - (first < second);
}

/* In preorder; none if any is not plain. */
static AstVec mentions_of(const Lowering *low, const Variable *variable)
{
    AstVec mentions = {0};
    const AstVec *lists[] = {&variable->definitions, &variable->uses};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (const AstNode *, node, lists[i]) {
            if (!is_plain_mention(low, variable, *node))
                return (AstVec){0};
            VEC_PUSH(low->arena, &mentions, *node);
        }
    }
    if (mentions.count)
        qsort((void *)mentions.items, mentions.count, sizeof *mentions.items, by_index);
    return mentions;
}

/* The nodes with the indexes [start, end). */
typedef struct {
    uint32_t start;
    uint32_t end;
} Reach;

static uint32_t index_after(const AstNode *node, const AstNode *function)
{
    const AstNode *next = ast_skip(node, function);
    return next ? next->index : UINT32_MAX;
}

/* What runs only after the definition has; empty unless it is `x = ...` or `for x in ...`. */
static Reach reach_of(const AstNode *definition, const AstNode *function)
{
    const AstNode *statement = definition->parent;
    bool is_loop = statement->kind == AST_FOR;
    if (!is_loop && (statement->kind != AST_ASSIGN || statement->assign.targets.count != 1))
        return (Reach){0};
    const AstList *block = is_loop ? &statement->for_loop.body : ast_block_of(statement);
    return (Reach){is_loop ? block->items[0]->index : index_after(statement, function),
                   index_after(block->items[block->count - 1], function)};
}

static bool share_a_loop(const AstNode *statement, const AstNode *earlier, const AstNode *function)
{
    for (const AstNode *outer = statement->parent; outer != function; outer = outer->parent)
        if ((outer->kind == AST_FOR || outer->kind == AST_WHILE) && node_is_within(earlier, outer))
            return true;
    return false;
}

/* `mentions` are those that no later version has taken. */
static void try_split(Lowering *low, const AstNode *definition, AstVec *mentions,
                      const AstNode *function)
{
    Reach reach = reach_of(definition, function);
    const AstNode **items = mentions->items;
    if (items[mentions->count - 1]->index >= reach.end)
        return;
    size_t kept = mentions->count;
    while (items[kept - 1]->index >= reach.start)
        kept--;
    /* Its own statement may read the old value after it. */
    size_t own = kept - 1;
    while (items[own] != definition)
        own--;
    if (kept == 1 ||
        share_a_loop(definition->parent, items[own + 1 < kept ? kept - 1 : own - 1], function))
        return;
    low->versions[definition->index] = definition;
    for (size_t i = kept; i < mentions->count; i++)
        low->versions[items[i]->index] = definition;
    for (size_t i = own + 1; i < kept; i++)
        items[i - 1] = items[i];
    mentions->count = kept - 1;
}

void split_versions(Lowering *low, const AstNode *def)
{
    MAP_EACH (entry, &scope_opened_by(low->program->scopes, def)->variables) {
        const Variable *variable = entry->value;
        AstVec mentions =
            variable->definitions.count > 1 ? mentions_of(low, variable) : (AstVec){0};
        for (size_t i = variable->definitions.count; mentions.count && i > 1; i--)
            try_split(low, variable->definitions.items[i - 1], &mentions, def);
    }
}
