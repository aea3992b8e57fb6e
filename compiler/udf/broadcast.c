#include "compiler/udf/broadcast.h"
#include "compiler/udf/api.h"

static bool mentions(const Expr *expr, const Var *var)
{
    for (size_t i = 0; i < expr->count; i++)
        if (mentions(expr->operands[i], var))
            return true;
    return expr->var == var;
}

/* The edges that the loop walks from first to last, giving each to a variable; else NULL. */
static Expr *edges_of(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || loop->body.count != 2 || loop->orelse.count ||
        loop->value->count != 1)
        return NULL;
    const Stmt *first = loop->body.items[0];
    const Expr *size = loop->value->operands[0];
    const Expr *edge = first->value;
    if (first->kind != STMT_ASSIGN || edge->type->kind != TYPE_EDGE || edge->count != 2 ||
        edge->kind != EXPR_PATTERN || size->kind != EXPR_PATTERN || size->count != 1)
        return NULL;
    Expr *edges = edge->operands[0];
    bool walks_them = edges->type->kind == TYPE_EDGES && size->operands[0] == edges &&
                      edge->operands[1]->var == loop->target;
    return walks_them ? edges : NULL;
}

/* The message that the statement sends along `edge`, if it is the same for every edge. */
static Expr *common_message(const Stmt *statement, const Var *edge)
{
    if (statement->value->pattern != api_send)
        return NULL;
    const Expr *target = statement->value->operands[1];
    Expr *message = statement->value->operands[2];
    bool is_common = target->pattern == api_edge_end && target->operands[0]->var == edge &&
                     !mentions(message, edge) && !(message->effects & WRITES);
    return is_common ? message : NULL;
}

static void rewrite_loop(Arena *arena, Stmt *loop)
{
    Expr *edges = edges_of(loop);
    Expr *message = edges ? common_message(loop->body.items[1], loop->body.items[0]->target) : NULL;
    if (!message)
        return;
    loop->kind = STMT_IF;
    loop->target = NULL;
    loop->value = loop->value->operands[0];
    loop->body.items[0]->value =
        expr_pattern(arena, &type_edge, PURE, "$0.at($0.size() - 1)", &edges, 1);
    loop->body.items[1]->value = expr_pattern(
        arena, &type_none, WRITES, "mailbox.send_to_all($0, $1)", (Expr *[]){edges, message}, 2);
}

static void visit_block(Arena *arena, const Block *block)
{
    VEC_EACH (Stmt *, statement, block) {
        rewrite_loop(arena, *statement);
        visit_block(arena, &(*statement)->body);
        visit_block(arena, &(*statement)->orelse);
    }
}

void broadcast_unit(Arena *arena, const Unit *unit)
{
    VEC_EACH (Function *, function, &unit->functions)
        visit_block(arena, &(*function)->body);
}
