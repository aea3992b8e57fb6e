#include "compiler/udf/broadcast.h"

/* How a variable that the loop's body assigns depends on the turn. */
typedef enum {
    TURN_UNKNOWN, /* it has not been assigned yet in this turn, or may be anything */
    TURN_SAME,
    TURN_EDGE,
    TURN_TARGET, /* the other end of the turn's edge */
} Turn;

typedef struct {
    Arena *arena;
    Map turns; /* a Var to its Turn */
} Copies;

static void note(Copies *copies, const Var *var, Turn turn)
{
    Turn *kept = ARENA_NEW(copies->arena, Turn);
    *kept = turn;
    map_put_pointer(copies->arena, &copies->turns, var, kept);
}

static Turn turn_of(const Copies *copies, const Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE) {
        const Turn *turn = map_get_pointer(&copies->turns, expr->var);
        return turn ? *turn : TURN_SAME;
    }
    if (expr->intrinsic == INTRINSIC_EDGE_END && turn_of(copies, expr->operands[0]) == TURN_EDGE)
        return TURN_TARGET;
    for (size_t i = 0; i < expr->count; i++)
        if (turn_of(copies, expr->operands[i]) != TURN_SAME)
            return TURN_UNKNOWN;
    return expr->effects & WRITES ? TURN_UNKNOWN : TURN_SAME;
}

/* The edges that the loop walks from first to last, giving each to a variable; else NULL. */
static Expr *edges_of(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || loop->body.count < 2 || loop->orelse.count ||
        loop->value->intrinsic != INTRINSIC_RANGE)
        return NULL;
    const Stmt *first = loop->body.items[0];
    const Expr *size = loop->value->operands[0];
    const Expr *edge = first->value;
    if (first->kind != STMT_ASSIGN || edge->intrinsic != INTRINSIC_EDGE_AT ||
        size->intrinsic != INTRINSIC_SIZE)
        return NULL;
    Expr *edges = edge->operands[0];
    return size->operands[0] == edges && edge->operands[1]->var == loop->target ? edges : NULL;
}

/* Whether the body only assigns variables, which the last turn alone decides, and then sends the
 * same message along each edge. */
static bool sends_one_message(Arena *arena, const Stmt *loop)
{
    Stmt *const *body = loop->body.items;
    size_t last = loop->body.count - 1;
    Copies copies = {.arena = arena};
    note(&copies, loop->target, TURN_UNKNOWN);
    for (size_t i = 0; i < last; i++) {
        if (body[i]->kind != STMT_ASSIGN)
            return false;
        note(&copies, body[i]->target, TURN_UNKNOWN);
    }
    note(&copies, body[0]->target, TURN_EDGE);
    for (size_t i = 1; i < last; i++) {
        Turn turn = turn_of(&copies, body[i]->value);
        if (turn == TURN_UNKNOWN)
            return false;
        note(&copies, body[i]->target, turn);
    }
    const Expr *send = body[last]->value;
    return send->intrinsic == INTRINSIC_SEND &&
           turn_of(&copies, send->operands[1]) == TURN_TARGET &&
           turn_of(&copies, send->operands[2]) == TURN_SAME;
}

static void rewrite_loop(Arena *arena, Stmt *loop)
{
    Expr *edges = edges_of(loop);
    if (!edges || !sends_one_message(arena, loop))
        return;
    Stmt *send = loop->body.items[loop->body.count - 1];
    loop->kind = STMT_IF;
    loop->target = NULL;
    loop->value = loop->value->operands[0];
    loop->body.items[0]->value = expr_intrinsic(arena, INTRINSIC_LAST_EDGE, &type_edge, &edges, 1);
    send->value = expr_intrinsic(arena, INTRINSIC_SEND_TO_ALL, &type_none,
                                 (Expr *[]){edges, send->value->operands[2]}, 2);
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
