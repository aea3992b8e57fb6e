/* Walks a function's statements in the order in which they run. */
#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/aliases/walk.h"

enum {
    MAX_PAIRS = 16, /* in `a, b = c, d` */
};

static void walk_statement(AliasWalk *walk, const AstNode *statement);

static void lead_to(AliasWalk *walk, Sharing *path)
{
    if (path)
        sharing_join(walk->arena, path, &walk->now);
}

static void jump_to(AliasWalk *walk, Sharing *path)
{
    lead_to(walk, path);
    walk->now.is_reached = false;
}

static void walk_block(AliasWalk *walk, AstList block)
{
    walk->analysis->alias_depth++;
    for (size_t i = 0; i < block.count && walk->now.is_reached; i++) {
        walk_sweep(walk, block.items[i]);
        walk_statement(walk, block.items[i]);
        lead_to(walk, walk->raised);
    }
    walk->analysis->alias_depth--;
}

static size_t item_count(const AstNode *node)
{
    if (node->kind != AST_TUPLE && node->kind != AST_LIST)
        return 0;
    AST_EACH_CHILD (item, node) {
        if (item->kind == AST_STARRED)
            return 0;
    }
    return node->sequence.items.count;
}

static void walk_assignment(AliasWalk *walk, const AstNode *statement)
{
    AstList targets = statement->assign.targets;
    const AstNode *source = statement->assign.value;
    size_t count = targets.count == 1 ? item_count(source) : 0;
    if (!count || count > MAX_PAIRS || count != item_count(targets.items[0])) {
        Sharers value = walk_expression(walk, source);
        AST_EACH (target, targets)
            value = walk_assign(walk, target, value);
        return;
    }
    Slot items[MAX_PAIRS];
    for (size_t i = 0; i < count; i++)
        items[i] = walk_hold(walk, walk_expression(walk, source->sequence.items.items[i]));
    for (size_t i = 0; i < count; i++)
        walk_assign(walk, targets.items[0]->sequence.items.items[i],
                    walk_release(walk, items[i], source));
}

static void walk_if(AliasWalk *walk, const AstNode *branch)
{
    walk_expression(walk, branch->branch.test);
    walk_fork(walk, true);
    walk_block(walk, branch->branch.body);
    walk_switch(walk);
    walk_block(walk, branch->branch.orelse);
    walk_merge(walk);
}

static void walk_turns(AliasWalk *walk, const AstNode *loop)
{
    bool is_while = loop->kind == AST_WHILE;
    Sharers iterable = is_while ? 0 : walk_expression(walk, loop->for_loop.iter);
    Slot items = walk_hold(walk, iterable);
    for (Turns turns = walk_enter_loop(walk); walk_next_turn(walk, &turns);) {
        if (is_while)
            walk_expression(walk, loop->branch.test);
        walk->continued = walk_fork(walk, true);
        if (!is_while)
            walk_assign(walk, loop->for_loop.target,
                        walk_next_item(walk, loop->for_loop.iter, items, iterable));
        walk_block(walk, is_while ? loop->branch.body : loop->for_loop.body);
        walk_merge(walk);
    }
    walk->loop_depth--;
    walk_forget(walk, items);
}

static void walk_loop(AliasWalk *walk, const AstNode *loop)
{
    Sharing *broken = walk->broken;
    Sharing *continued = walk->continued;
    const AstNode *outer_loop = walk->outer_loop;
    walk->outer_loop = outer_loop ? outer_loop : loop;
    walk->broken = walk_fork(walk, false);
    walk_turns(walk, loop);
    walk->broken = broken;
    walk->continued = continued;
    walk->outer_loop = outer_loop;
    walk_block(walk, loop->kind == AST_WHILE ? loop->branch.orelse : loop->for_loop.orelse);
    walk_merge(walk);
}

static void walk_with(AliasWalk *walk, const AstNode *statement)
{
    AST_EACH (item, statement->with.items) {
        const AstNode *manager = item->with_item.context_expr;
        Sharers value = walk_expression(walk, manager);
        if (item->with_item.optional_vars)
            walk_assign(walk, item->with_item.optional_vars, value);
    }
    walk_block(walk, statement->with.body);
}

static void walk_try(AliasWalk *walk, const AstNode *statement)
{
    Sharing *outer = walk->raised;
    Sharing *raised = walk->raised = walk_fork(walk, true);
    walk_block(walk, statement->try_block.body);
    walk->raised = outer;
    walk_block(walk, statement->try_block.orelse);
    AST_EACH (handler, statement->try_block.handlers) {
        walk_fork(walk, true);
        walk->now = *raised;
        walk_block(walk, handler->handler.body);
        walk_merge(walk);
    }
    bool goes_on = walk->now.is_reached;
    if (outer)
        sharing_join(walk->arena, outer, raised);
    raised->is_reached &= statement->try_block.finalbody.count > 0;
    walk_merge(walk);
    walk_block(walk, statement->try_block.finalbody);
    walk->now.is_reached &= goes_on;
}

static void walk_match(AliasWalk *walk, const AstNode *statement)
{
    Slot subject = walk_hold(walk, walk_expression(walk, statement->match.subject));
    Sharing *ends = walk_fork(walk, false);
    AST_EACH (option, statement->match.cases) {
        walk_fork(walk, true);
        const AstNode *pattern = option->match_case.pattern;
        for (const AstNode *node = pattern; node; node = ast_next(node, pattern)) {
            if ((node->kind == AST_MATCH_AS || node->kind == AST_MATCH_STAR) && node->pattern.name)
                walk_bind(walk, node, walk_guess(walk, walk_held(walk, subject)));
        }
        if (option->match_case.guard)
            walk_expression(walk, option->match_case.guard);
        walk_block(walk, option->match_case.body);
        jump_to(walk, ends);
        walk_merge(walk);
    }
    walk_merge(walk);
    walk_forget(walk, subject);
}

static Sharers walk_children(AliasWalk *walk, const AstNode *statement)
{
    Sharers value = 0;
    AST_EACH_CHILD (child, statement)
        value = walk_expression(walk, child);
    return value;
}

static void walk_statement(AliasWalk *walk, const AstNode *statement)
{
    switch (statement->kind) {
    case AST_ASSIGN:
        walk_assignment(walk, statement);
        break;
    case AST_ANN_ASSIGN:
        if (statement->ann_assign.value)
            walk_assign(walk, statement->ann_assign.target,
                        walk_expression(walk, statement->ann_assign.value));
        break;
    case AST_AUG_ASSIGN:
        walk_augment(walk, statement);
        break;
    case AST_IF:
        walk_if(walk, statement);
        break;
    case AST_FOR:
    case AST_ASYNC_FOR:
    case AST_WHILE:
        walk_loop(walk, statement);
        break;
    case AST_WITH:
    case AST_ASYNC_WITH:
        walk_with(walk, statement);
        break;
    case AST_TRY:
    case AST_TRY_STAR:
        walk_try(walk, statement);
        break;
    case AST_MATCH:
        walk_match(walk, statement);
        break;
    case AST_RETURN:
        walk->found->returned |= walk_children(walk, statement) & SHARES_MARKS;
        jump_to(walk, walk->raised);
        break;
    case AST_RAISE:
        walk_children(walk, statement);
        jump_to(walk, walk->raised);
        break;
    case AST_BREAK:
        jump_to(walk, walk->broken);
        break;
    case AST_CONTINUE:
        jump_to(walk, walk->continued);
        break;
    case AST_FUNCTION_DEF:
    case AST_ASYNC_FUNCTION_DEF:
        walk_bind(walk, statement, walk_closure(walk, statement));
        break;
    case AST_EXPR:
    case AST_ASSERT:
        walk_children(walk, statement);
        break;
    default:
        break;
    }
}

static bool is_declared_scalar(const AstNode *parameter)
{
    const AstNode *type = parameter->arg.annotation;
    return ast_is_name(type, "int") || ast_is_name(type, "float") || ast_is_name(type, "bool") ||
           ast_is_name(type, "str");
}

static void bind_parameters(AliasWalk *walk, const AstNode *parameters)
{
    size_t index = 0;
    AST_EACH_CHILD (parameter, parameters) {
        if (parameter->kind != AST_ARG)
            continue;
        const Variable *variable = scopes_variable(walk->function.module->scopes, parameter);
        if (index == 0 && string_equal(parameter->arg.name, "self"))
            map_put_pointer(walk->arena, &walk->homeless, variable, (void *)variable);
        else
            walk_bind(walk, parameter, is_declared_scalar(parameter) ? 0 : parameter_mark(index));
        index++;
    }
}

static void walk_body(AliasWalk *walk, const AstNode *node)
{
    if (node->kind == AST_LAMBDA) {
        bind_parameters(walk, node->lambda.args);
        walk->found->returned |= walk_expression(walk, node->lambda.body) & SHARES_MARKS;
    } else if (ast_is_function(node)) {
        bind_parameters(walk, node->function.args);
        walk_block(walk, node->function.body);
    } else if (node->kind == AST_MODULE || node->kind == AST_CLASS_DEF) {
        walk_block(walk, node->kind == AST_MODULE ? node->module.body : node->class_def.body);
    }
}

/* A recursive call gets what has been found so far. */
const Aliases *aliases_in(Analysis *analysis, Origin function, Certainty certainty)
{
    Aliases *found = map_get_pointer(&analysis->aliases[certainty], function.node);
    if (found)
        return found;
    found = ARENA_NEW(analysis->arena, Aliases);
    map_put_pointer(analysis->arena, &analysis->aliases[certainty], function.node, found);
    AliasWalk walk = {analysis,  analysis->arena, function,
                      certainty, found,           .now.is_reached = true};
    walk_body(&walk, function.node);
    return found;
}

Origin body_evaluating(Origin node)
{
    const Scope *scope = scope_around(node.module->scopes, node.node);
    while (scope->kind == SCOPE_COMPREHENSION)
        scope = scope->parent;
    return (Origin){node.module, scope->node};
}
