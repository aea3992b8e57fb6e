#include "compiler/udf/hoist.h"
#include "compiler/udf/emit/expression.h"
#include "compiler/udf/emit/names.h"
#include <string.h>

typedef struct {
    Arena *arena;
    Unit *unit;
    Map hoisted; /* the text of an expression to what stands for it */
    Map eager;   /* the set of Vars that the preparation computes */
    FunctionVec accessors;
} Hoisting;

static bool is_storable(const Type *type)
{
    return type_is_numeric(type) || type->kind == TYPE_TEXT || type->kind == TYPE_ID ||
           type->kind == TYPE_VERTEX || type->kind == TYPE_PROPERTY_NAME;
}

static bool is_placeholder(const Expr *expr)
{
    return expr->type->kind >= TYPE_CONTEXT && expr->type->kind <= TYPE_PARAMETERS;
}

static bool is_invariant(const Expr *expr)
{
    if (expr->own_effects & (READS | WRITES))
        return false;
    if (expr->kind == EXPR_VARIABLE)
        return !expr->var->owner || expr->var->per_query || is_placeholder(expr);
    for (size_t i = 0; i < expr->count; i++)
        if (!is_invariant(expr->operands[i]))
            return false;
    return true;
}

/* An invariant expression, with no local left in it. */
static Expr *closed(Hoisting *hoisting, Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && is_placeholder(expr))
        return expr_pattern(hoisting->arena, expr->type, PURE, "0", NULL, 0);
    if (expr->kind == EXPR_VARIABLE && expr->var->per_query)
        return expr->var->per_query;
    if (!expr->count)
        return expr;
    Expr *copy = ARENA_NEW(hoisting->arena, Expr);
    *copy = *expr;
    copy->operands = ARENA_ARRAY(hoisting->arena, Expr *, expr->count);
    for (size_t i = 0; i < expr->count; i++)
        copy->operands[i] = closed(hoisting, expr->operands[i]);
    return copy;
}

/* Whether it can run at the start of every query: it cannot fail, and needs no constant. */
static bool is_eager(const Hoisting *hoisting, const Expr *expr)
{
    if (expr->own_effects & RAISES || expr->type->kind == TYPE_OBJECT)
        return false;
    if (expr->kind == EXPR_VARIABLE)
        return map_get_pointer(&hoisting->eager, expr->var);
    for (size_t i = 0; i < expr->count; i++)
        if (!is_eager(hoisting, expr->operands[i]))
            return false;
    return true;
}

/* A word from the expression, to name it after. */
static const char *keyword_of(const Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && !is_placeholder(expr))
        return expr->var->per_query && !expr->var->site ? keyword_of(expr->var->per_query)
                                                        : expr->var->name;
    if (expr_is_constant(expr, TYPE_TEXT))
        return expr->constant->text.data;
    for (size_t i = 0; i < expr->count; i++) {
        const char *word = keyword_of(expr->operands[i]);
        if (word)
            return word;
    }
    return NULL;
}

/* Such as "query_rounds", or "query_label_count" after the runtime's function. */
static const char *name_for(Arena *arena, const Expr *expr, const char *word)
{
    static const char runtime[] = "graft.";
    word = word ? word : keyword_of(expr);
    if (!word && expr->pattern && str_starts_with(str_from(expr->pattern), runtime))
        word = str_copy(arena, (Str){expr->pattern + strlen(runtime),
                                     strcspn(expr->pattern, "(") - strlen(runtime)});
    if (word && str_starts_with(str_from(word), "query_"))
        word += strlen("query_");
    const char *prefix = expr->kind == EXPR_LITERAL    ? "text"
                         : expr->type->kind == TYPE_ID ? "id"
                                                       : "query";
    return string_format(arena, "%s_%.24s", prefix, word ? word : "value");
}

static Var *new_global(Hoisting *hoisting, const char *name, const Type *type)
{
    Var *var = var_create(hoisting->arena, name, type);
    var->spelled = names_claim(hoisting->arena, &hoisting->unit->names, NULL, name);
    VEC_PUSH(hoisting->arena, &hoisting->unit->globals, var);
    return var;
}

static void assign(Hoisting *hoisting, Function *function, Block *block, Var *var, Expr *value)
{
    block_append(hoisting->arena, block, STMT_ASSIGN, var, value);
    VEC_PUSH(hoisting->arena, &function->nonlocals, var);
}

static Function *new_function(Hoisting *hoisting, const char *name, Lock lock)
{
    Function *function = ARENA_NEW(hoisting->arena, Function);
    function->spelled = names_claim(hoisting->arena, &hoisting->unit->names, NULL, name);
    function->lock = lock;
    VEC_PUSH(hoisting->arena, &hoisting->accessors, function);
    return function;
}

static Expr *call_of(Arena *arena, Function *function)
{
    Expr *call = expr_create(arena, EXPR_CALL, function_result(function), RAISES, NULL, 0);
    call->callee = function;
    return call;
}

static Stmt *append_on_flag(Arena *arena, Block *block, StmtKind kind, const char *pattern,
                            Var *flag)
{
    Expr *read = expr_variable(arena, flag, &type_flag);
    return block_append(arena, block, kind, NULL,
                        expr_pattern(arena, &type_bool, READS | WRITES, pattern, &read, 1));
}

/* Python code may let go of the lock, so another thread may have finished first. */
static Function *computation(Hoisting *hoisting, Var *kept, Var *known, Expr *value)
{
    Arena *arena = hoisting->arena;
    Function *function =
        new_function(hoisting, string_format(arena, "compute_%s", kept->spelled), LOCK_TAKEN);
    Var *computed = var_create(arena, "computed", value->type);
    computed->owner = function;
    VEC_PUSH(arena, &function->locals, computed);
    block_append(arena, &function->body, STMT_ASSIGN, computed, value);
    Block *first = &append_on_flag(arena, &function->body, STMT_IF, "not $0.is_set()", known)->body;
    assign(hoisting, function, first, kept, expr_variable(arena, computed, value->type));
    append_on_flag(arena, first, STMT_SIMPLE, "$0.set(True)", known);
    block_append(arena, &function->body, STMT_RETURN, NULL,
                 expr_literal(arena, &type_int, (Constant){.kind = TYPE_INT}));
    return function;
}

/* What may fail is computed when it is first reached, so that it fails only there. */
static Expr *lazily(Hoisting *hoisting, const char *name, Expr *value)
{
    Arena *arena = hoisting->arena;
    Var *kept = new_global(hoisting, string_format(arena, "%s_value", name), value->type);
    Var *known = new_global(hoisting, string_format(arena, "%s_is_known", name), &type_flag);
    append_on_flag(arena, &hoisting->unit->preparation->body, STMT_SIMPLE, "$0.set(False)", known);
    Expr *compute = call_of(arena, computation(hoisting, kept, known, value));
    Function *accessor = new_function(hoisting, name, LOCK_FREE);
    accessor->result.type = value->type;
    /* Cython would test a value for failure at each use; the test of an address folds away. */
    accessor->is_inline = accessor->returns_address = true;
    Stmt *first_time = append_on_flag(arena, &accessor->body, STMT_IF, "not $0.is_set()", known);
    block_append(arena, &first_time->body, STMT_SIMPLE, NULL, compute);
    Expr *result = expr_variable(arena, kept, value->type);
    block_append(arena, &accessor->body, STMT_RETURN, NULL,
                 expr_pattern(arena, value->type, PURE, "&$0", &result, 1));
    return call_of(arena, accessor);
}

static Expr *eagerly(Hoisting *hoisting, const char *name, Expr *value)
{
    Var *var = new_global(hoisting, name, value->type);
    Function *preparation = hoisting->unit->preparation;
    assign(hoisting, preparation, &preparation->body, var, value);
    map_put_pointer(hoisting->arena, &hoisting->eager, var, var);
    return expr_variable(hoisting->arena, var, value->type);
}

/* `word` names it, and may be NULL. */
static Expr *hoist(Hoisting *hoisting, Expr *expr, const char *word)
{
    Arena *arena = hoisting->arena;
    Expr *value = closed(hoisting, expr);
    if (value->kind == EXPR_VARIABLE ||
        (value->kind == EXPR_LITERAL && value->type->kind != TYPE_TEXT))
        return value;
    Printer key = {.out = {.arena = arena}};
    print_expr(&key, value);
    Expr *known = map_get(&hoisting->hoisted, buffer_text(&key.out));
    if (known)
        return known;
    const char *name = name_for(arena, expr, word);
    known =
        is_eager(hoisting, value) ? eagerly(hoisting, name, value) : lazily(hoisting, name, value);
    map_put(arena, &hoisting->hoisted, buffer_text(&key.out), known);
    return known;
}

static Expr *vertex_of_id(const Expr *expr)
{
    return expr->intrinsic == INTRINSIC_ID ? expr->operands[expr->count - 1] : NULL;
}

/* v.id() == source  ->  v.has_id(id_source), which builds no text. NULL for anything else. */
static Expr *test_of_handle(Hoisting *hoisting, const Expr *expr)
{
    if (expr->kind != EXPR_BINARY || (expr->op != OP_EQ && expr->op != OP_NOT_EQ))
        return NULL;
    size_t side = vertex_of_id(expr->operands[0]) ? 0 : 1;
    Expr *vertex = vertex_of_id(expr->operands[side]);
    Expr *text = expr->operands[1 - side];
    if (!vertex || !is_invariant(text))
        return NULL;
    Arena *arena = hoisting->arena;
    Expr *id =
        hoist(hoisting, expr_pattern(arena, &type_id, COSTLY, "graft.make_id($0)", &text, 1), NULL);
    const char *pattern = expr->op == OP_EQ ? "$0.has_id($1)" : "(not $0.has_id($1))";
    return expr_pattern(arena, &type_bool, RAISES, pattern, (Expr *[]){vertex, id}, 2);
}

static bool is_worth_hoisting(const Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE) /* to save the copy of a text, or a temporary */
        return expr->var->per_query && expr_is_leaf(expr->var->per_query) &&
               (expr->type->kind == TYPE_TEXT || !expr->var->site);
    if (expr->kind == EXPR_LITERAL)
        return expr->type->kind == TYPE_TEXT;
    return expr->effects & (COSTLY | RAISES) &&
           (expr->count || expr->kind != EXPR_CALL || !expr->callee->is_inline);
}

static Expr *visit_expr(Hoisting *hoisting, Expr *expr)
{
    if (is_storable(expr->type) && is_worth_hoisting(expr) && is_invariant(expr))
        return hoist(hoisting, expr, NULL);
    Expr *test = test_of_handle(hoisting, expr);
    expr = test ? test : expr;
    for (size_t i = 0; i < expr->count; i++)
        expr->operands[i] = visit_expr(hoisting, expr->operands[i]);
    return expr;
}

static bool is_fixed_local(const Stmt *statement)
{
    const Var *var = statement->target;
    return statement->kind == STMT_ASSIGN && var->owner && var->assignments == 1 &&
           !var->is_parameter && !(var->read_effects & READS) && is_storable(var_type(var)) &&
           is_invariant(statement->value);
}

static void visit_block(Hoisting *hoisting, const Block *block, bool runs_once)
{
    VEC_EACH (Stmt *, item, block) {
        Stmt *statement = *item;
        Var *var = statement->target;
        if (statement->kind == STMT_DEF)
            visit_block(hoisting, &statement->function->body, false);
        else if (!runs_once && is_fixed_local(statement))
            var->per_query = statement->value =
                hoist(hoisting, statement->value, var->site ? var->name : NULL);
        else if (!runs_once && statement->value)
            statement->value = visit_expr(hoisting, statement->value);
        visit_block(hoisting, &statement->body, runs_once);
        visit_block(hoisting, &statement->orelse, runs_once);
    }
}

static void count_expr_reads(const Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE)
        expr->var->reads++;
    for (size_t i = 0; i < expr->count; i++)
        count_expr_reads(expr->operands[i]);
}

static void count_reads(const Block *block)
{
    VEC_EACH (Stmt *, statement, block) {
        count_expr_reads((*statement)->value);
        count_reads((*statement)->function ? &(*statement)->function->body : &(*statement)->body);
        count_reads(&(*statement)->orelse);
    }
}

/* Drops the assignments that nothing reads any more. */
static void drop_unread(Block *block)
{
    size_t kept = 0;
    VEC_EACH (Stmt *, item, block) {
        Stmt *statement = *item;
        const Var *var = statement->target;
        drop_unread(statement->function ? &statement->function->body : &statement->body);
        drop_unread(&statement->orelse);
        if (statement->kind != STMT_ASSIGN || !var->owner || var->reads ||
            statement->value->effects & (WRITES | RAISES))
            block->items[kept++] = statement;
    }
    block->count = kept;
}

void hoist_unit(Arena *arena, Unit *unit)
{
    Hoisting hoisting = {.arena = arena, .unit = unit};
    unit->preparation = ARENA_NEW(arena, Function);
    unit->preparation->spelled = names_claim(arena, &unit->names, NULL, "prepare_query");
    if (unit->constants)
        visit_block(&hoisting, &unit->constants->body, true);
    VEC_EACH (Function *, function, &unit->functions) {
        visit_block(&hoisting, &(*function)->body, false);
        count_reads(&(*function)->body);
        drop_unread(&(*function)->body);
    }
    VEC_EACH (Function *, accessor, &hoisting.accessors)
        VEC_PUSH(arena, &unit->functions, *accessor);
    if (!unit->preparation->body.count)
        unit->preparation = NULL;
}
