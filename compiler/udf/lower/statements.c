/* The registry of statements, and those that direct control. */
#include "compiler/udf/assigned.h"
#include "compiler/udf/lower/lowering.h"

typedef void StmtLowering(Lowering *low, const AstNode *node);

static void lower_into(Lowering *low, Block *block, AstList statements)
{
    Block *outer = enter_block(low, block);
    lower_block(low, statements);
    enter_block(low, outer);
}

static void lower_expression(Lowering *low, const AstNode *node)
{
    if (node->wrapper.value->kind != AST_CONSTANT)
        discard(low, lower_expr(low, node->wrapper.value));
}

static void lower_nothing(Lowering *low, const AstNode *node)
{
    (void)low;
    (void)node;
}

void emit_return(Lowering *low, Expr *value)
{
    Function *function = low->frame.function;
    slot_accept(&low->inference, &function->result, value->type);
    if (function_result(function)->kind != TYPE_NONE) {
        emit(low, STMT_RETURN, NULL, convert(low, value, function_result(function)));
        return;
    }
    discard(low, value);
    emit(low, STMT_RETURN, NULL, make_int(low, 0));
}

static void lower_return(Lowering *low, const AstNode *node)
{
    emit_return(low, node->wrapper.value ? lower_expr(low, node->wrapper.value) : make_none(low));
}

static void lower_if(Lowering *low, const AstNode *node)
{
    Stmt *statement = emit(low, STMT_IF, NULL, lower_test(low, node->branch.test));
    lower_into(low, &statement->body, node->branch.body);
    lower_into(low, &statement->orelse, node->branch.orelse);
}

static void lower_loop_body(Lowering *low, AstList body)
{
    low->frame.loops++;
    lower_block(low, body);
    low->frame.loops--;
}

/* A test that needs statements moves into the loop, and a flag then stands in for `else`. */
static void lower_while(Lowering *low, const AstNode *node)
{
    bool repeated = low->frame.repeats;
    low->frame.repeats = true;
    Block steps = {0};
    Block *outer = enter_block(low, &steps);
    Expr *test = lower_test(low, node->branch.test);
    enter_block(low, outer);
    Var *finished =
        steps.count && node->branch.orelse.count ? temporary(low, "finished", &type_bool) : NULL;
    if (finished)
        emit(low, STMT_ASSIGN, finished, make_bool(low, false));
    Stmt *loop = emit(low, STMT_WHILE, NULL, steps.count ? make_bool(low, true) : test);
    enter_block(low, &loop->body);
    emit_pattern(low, PURE, "graft.poll()");
    if (steps.count) {
        emit_block(low, &steps);
        enter_if(low, make_not(low, test));
        if (finished)
            emit(low, STMT_ASSIGN, finished, make_bool(low, true));
        emit_pattern(low, PURE, "break");
        enter_block(low, &loop->body);
    }
    lower_loop_body(low, node->branch.body);
    enter_block(low, outer);
    low->frame.repeats = repeated;
    Block *orelse =
        finished ? &emit(low, STMT_IF, NULL, make_read(low, finished))->body : &loop->orelse;
    lower_into(low, orelse, node->branch.orelse);
}

static void lower_for(Lowering *low, const AstNode *node)
{
    Iterable *iterable = lower_iterable(low, node->for_loop.iter);
    Fold fold = iterable_is_messages(iterable) ? fold_of_loop(low, node) : FOLD_NONE;
    iterable_allow_fold(low, iterable, fold);
    if (fold == FOLD_SUM) /* an overflow in the fold belongs to the addition */
        low->frame.line = node->for_loop.body.items[node->for_loop.body.count - 1]->line;
    Loop loop;
    loop_open_over(low, &loop, iterable, node->for_loop.target);
    lower_loop_body(low, node->for_loop.body);
    loop_close(low, &loop, NULL);
    lower_into(low, &loop.statement->orelse, node->for_loop.orelse);
}

static void lower_jump(Lowering *low, const AstNode *node)
{
    const char *keyword = node->kind == AST_BREAK ? "break" : "continue";
    if (!low->frame.loops)
        program_report(low->program, UDF_SYNTAX, node,
                       string_format(low->arena, "'%s' outside loop", keyword));
    emit_pattern(low, PURE, keyword);
}

/* It is an object's statement, since it needs the interpreter's state. */
static void raise_again(Lowering *low)
{
    emit(low, STMT_SIMPLE, NULL, make_pattern(low, &type_object, ANY_EFFECT, "raise"));
}

static void emit_raise(Lowering *low, Expr *error)
{
    emit(low, STMT_SIMPLE, NULL, make_intrinsic(low, INTRINSIC_RAISE, &type_none, error, NULL));
}

static void lower_raise(Lowering *low, const AstNode *node)
{
    if (!node->raise.exc) {
        raise_again(low);
        return;
    }
    Expr *error = box(low, lower_expr(low, node->raise.exc));
    if (!node->raise.cause) {
        emit_raise(low, error);
        return;
    }
    error = pin(low, error);
    emit_pattern(low, RAISES, "raise $0 from $1", error,
                 box(low, lower_expr(low, node->raise.cause)));
}

static void lower_assert(Lowering *low, const AstNode *node)
{
    Block *outer = enter_if(low, make_not(low, lower_test(low, node->assertion.test)));
    Expr *message =
        node->assertion.msg ? box_copy(low, lower_expr(low, node->assertion.msg)) : NULL;
    emit_raise(low, make_pattern(low, &type_object, RAISES,
                                 message ? "AssertionError($0)" : "AssertionError", message));
    enter_block(low, outer);
}

static Block *emit_clause(Lowering *low, const char *keyword)
{
    return &emit(low, STMT_CLAUSE, NULL, make_pattern(low, &type_none, PURE, keyword))->body;
}

static Expr *handler_header(Lowering *low, const AstNode *handler)
{
    if (!handler->handler.type)
        return make_pattern(low, &type_none, PURE, "except");
    Block steps = {0};
    Block *outer = enter_block(low, &steps);
    Expr *type = box(low, lower_expr(low, handler->handler.type));
    enter_block(low, outer);
    if (steps.count)
        unsupported(low, handler->handler.type, "computing the type of an 'except' clause in place",
                    "assign it to a variable before the 'try'");
    return make_pattern(low, &type_none, PURE, "except $0", type);
}

static bool takes_any_error(const Lowering *low, const AstNode *handler)
{
    const AstNode *type = handler->handler.type;
    for (const AstNode *node = type; node; node = ast_next(node, type))
        if (symbol_is_path(symbol_of(low->program, low->frame.root, node),
                           "builtins.BaseException"))
            return true;
    return !type;
}

static void pass_on_limits(Lowering *low)
{
    Block *outer = enter_if(low, make_pattern(low, &type_bool, READS, "graft.past_limit"));
    raise_again(low);
    enter_block(low, outer);
}

static void lower_handler(Lowering *low, const AstNode *handler)
{
    low->frame.line = handler->line;
    low->inference.blocked = false;
    Var *caught = handler->handler.name ? temporary(low, "caught", &type_object) : NULL;
    Block *outer =
        enter_block(low, &emit(low, STMT_CLAUSE, caught, handler_header(low, handler))->body);
    if (takes_any_error(low, handler))
        pass_on_limits(low);
    if (caught) {
        /* Python unbinds the name however the handler is left. */
        assign_local(low, handler, make_read(low, caught));
        lower_into(low, emit_clause(low, "try"), handler->handler.body);
        enter_block(low, emit_clause(low, "finally"));
        unbind_var(low, local_var(low, handler));
    } else {
        lower_block(low, handler->handler.body);
    }
    enter_block(low, outer);
}

static void lower_try(Lowering *low, const AstNode *node)
{
    const AstList *handlers = &node->try_block.handlers;
    bool deferred = low->frame.defers_errors;
    low->frame.defers_errors = deferred || handlers->count;
    lower_into(low, emit_clause(low, "try"), node->try_block.body);
    low->frame.defers_errors = deferred;
    AST_EACH (handler, *handlers) {
        if (!handler->handler.type && handler != handlers->items[handlers->count - 1])
            program_report(low->program, UDF_SYNTAX, handler, "default 'except:' must be last");
        lower_handler(low, handler);
    }
    if (node->try_block.orelse.count)
        lower_into(low, emit_clause(low, "else"), node->try_block.orelse);
    if (node->try_block.finalbody.count)
        lower_into(low, emit_clause(low, "finally"), node->try_block.finalbody);
}

static void lower_with(Lowering *low, const AstNode *node)
{
    Block *outer = low->frame.block;
    bool deferred = low->frame.defers_errors;
    AST_EACH (item, node->with.items) {
        Expr *manager = box(low, lower_expr(low, item->with_item.context_expr));
        const AstNode *target = item->with_item.optional_vars;
        Var *entered = target ? temporary(low, "entered", &type_object) : NULL;
        Expr *header = make_pattern(low, &type_none, ANY_EFFECT, "with $0", manager);
        enter_block(low, &emit(low, STMT_CLAUSE, entered, header)->body);
        low->frame.defers_errors = true;
        if (target)
            store_target(low, target, make_read(low, entered));
    }
    lower_block(low, node->with.body);
    low->frame.defers_errors = deferred;
    enter_block(low, outer);
}

/* Most imports are resolved where their names are used, and leave nothing to do here. */
static void lower_import(Lowering *low, const AstNode *node)
{
    AST_EACH (alias, node->import.names) {
        const Symbol *symbol = symbol_imported(low->program, alias);
        if (string_equal(alias->alias.name, "*"))
            program_report(low->program, UDF_SYNTAX, node, "import * only allowed at module level");
        else if (symbol->kind != SYMBOL_PATH)
            unsupported(low, node, "a relative import", NULL);
        else if (symbol_of_local(low->program, scopes_variable(low->program->scopes, alias))
                     ->kind == SYMBOL_VALUE)
            assign_local(low, alias, make_import(low, symbol));
    }
}

static void lower_nested_def(Lowering *low, const AstNode *node)
{
    /* So that the function can call itself. */
    slot_accept(&low->inference, &local_var(low, node)->slot, &type_object);
    assign_local(low, node, lower_closure(low, node));
}

static void lower_nonlocal(Lowering *low, const AstNode *node)
{
    const Scope *scope = scope_around(low->program->scopes, node);
    for (size_t i = 0; i < node->declaration.names.count; i++) {
        Name name = node->declaration.names.items[i];
        const Variable *variable = scope_lookup(scope, name);
        if (!variable || variable->scope->kind != SCOPE_FUNCTION || variable->scope == scope)
            program_report(low->program, UDF_SYNTAX, node,
                           string_format(low->arena, "no binding for nonlocal '%s' found", name));
    }
}

static StmtLowering *const lowerings[AST_KIND_COUNT] = {
    [AST_FUNCTION_DEF] = lower_nested_def,
    [AST_RETURN] = lower_return,
    [AST_DELETE] = lower_delete,
    [AST_ASSIGN] = lower_assignment,
    [AST_AUG_ASSIGN] = lower_assignment,
    [AST_ANN_ASSIGN] = lower_assignment,
    [AST_FOR] = lower_for,
    [AST_WHILE] = lower_while,
    [AST_IF] = lower_if,
    [AST_WITH] = lower_with,
    [AST_RAISE] = lower_raise,
    [AST_TRY] = lower_try,
    [AST_ASSERT] = lower_assert,
    [AST_IMPORT] = lower_import,
    [AST_IMPORT_FROM] = lower_import,
    [AST_NONLOCAL] = lower_nonlocal,
    [AST_EXPR] = lower_expression,
    [AST_PASS] = lower_nothing,
    [AST_BREAK] = lower_jump,
    [AST_CONTINUE] = lower_jump,
};

static const struct {
    const char *what;
    const char *hint;
} refusals[AST_KIND_COUNT] = {
    [AST_ASYNC_FUNCTION_DEF] = {"'async def'", NULL},
    [AST_ASYNC_FOR] = {"'async for'", NULL},
    [AST_ASYNC_WITH] = {"'async with'", NULL},
    [AST_CLASS_DEF] = {"a class inside a function", "define it in the module"},
    [AST_GLOBAL] = {"'global'", "each worker would have its own copy: use an aggregator"},
    [AST_MATCH] = {"'match'", "use if and elif"},
    [AST_TRY_STAR] = {"'except*'", NULL},
    [AST_TYPE_ALIAS] = {"a 'type' statement", NULL},
    [AST_UNKNOWN] = {"this statement", NULL},
};

static void lower_statement(Lowering *low, const AstNode *node)
{
    if (!lowerings[node->kind]) {
        unsupported(low, node, refusals[node->kind].what, refusals[node->kind].hint);
        return;
    }
    if (low->flow[node->index] & FLOW_UNREACHABLE || !descend(low, node))
        return;
    const AstNode *outer = low->frame.node;
    uint32_t outer_line = low->frame.line;
    bool was_blocked = low->inference.blocked;
    low->frame.node = node;
    const char *outer_cause = low->inference.cause;
    low->frame.line = low->inference.line = node->line;
    low->inference.blocked = false;
    low->inference.cause = NULL;
    lowerings[node->kind](low, node);
    low->inference.blocked = was_blocked;
    low->inference.cause = outer_cause;
    low->inference.line = outer_line;
    low->frame.node = outer;
    low->frame.line = outer_line;
    low->depth--;
}

void lower_block(Lowering *low, AstList statements)
{
    AST_EACH (statement, statements)
        lower_statement(low, statement);
}
