/* Assignments in all their forms, and `del`. */
#include "compiler/udf/lower/lowering.h"

static bool is_sequence(const AstNode *node)
{
    return node->kind == AST_TUPLE || node->kind == AST_LIST;
}

static size_t count_starred(const AstNode *targets)
{
    size_t count = 0;
    AST_EACH (target, targets->sequence.items)
        count += target->kind == AST_STARRED;
    return count;
}

static bool are_all_names(const AstNode *targets)
{
    AST_EACH (target, targets->sequence.items)
        if (target->kind != AST_NAME)
            return false;
    return true;
}

static void unpack_object(Lowering *low, const AstNode *targets, Expr *value, Expr **items)
{
    size_t count = targets->sequence.items.count;
    Buffer pattern = {.arena = low->arena};
    buffer_putc(&pattern, '[');
    for (size_t i = 0; i < count; i++) {
        bool is_starred = targets->sequence.items.items[i]->kind == AST_STARRED;
        buffer_printf(&pattern, "%s%s$%zu", i ? ", " : "", is_starred ? "*" : "", i);
        items[i] = make_read(low, temporary(low, "item", &type_object));
    }
    buffer_printf(&pattern, "] = $%zu", count);
    items[count] = pin(low, value->type->is_bytes ? box_bytes(low, value) : box_copy(low, value));
    emit(low, STMT_SIMPLE, NULL,
         expr_pattern(low->arena, &type_none, ANY_EFFECT, buffer_text(&pattern).data, items,
                      count + 1));
}

static void unpack_list(Lowering *low, Expr *list, Expr **items, size_t count)
{
    emit_pattern(low, READS | RAISES, "py_check_count($0, $1)", make_length(low, list),
                 make_int(low, (WideInt)count));
    for (size_t i = 0; i < count; i++)
        items[i] = hold(low, sequence_item(low, list, make_int(low, (WideInt)i)), "item");
}

/* first, *rest = items */
static void unpack_with_star(Lowering *low, const AstNode *targets, Expr *value, Expr **items)
{
    const AstList *parts = &targets->sequence.items;
    value = hold(low, value, "items");
    WideInt after = 0;
    if (value->type->kind == TYPE_LIST)
        emit_pattern(low, READS | RAISES, "py_check_least_count($0, $1)", make_length(low, value),
                     make_int(low, (WideInt)parts->count - 1));
    for (size_t i = 0; i < parts->count; i++) {
        const AstNode *part = parts->items[i];
        Expr *position = make_int(low, (WideInt)i - after);
        if (part->kind != AST_STARRED) {
            items[i] = hold(low, load_item(low, value, position), "item");
            continue;
        }
        after = (WideInt)parts->count;
        if (value->type->kind == TYPE_LIST) {
            Expr *stop =
                i + 1 < parts->count ? make_int(low, (WideInt)i + 1 - after) : make_none(low);
            items[i] = slice_list(low, part, value, position, stop);
        } else if (is_skipped(low, part->wrapper.value)) {
            items[i] = make_none(low);
        } else {
            items[i] = new_container(low, part, SITE_CONTAINER, TYPE_LIST, DICT_PLAIN);
            for (size_t at = i; at + parts->count <= i + value->type->count; at++)
                container_insert(low, items[i], TYPE_LIST, tuple_item(low, value, at));
        }
    }
}

Expr **unpack(Lowering *low, const AstNode *targets, Expr *value)
{
    size_t count = targets->sequence.items.count;
    size_t starred = count_starred(targets);
    if (starred > 1)
        program_report(low->program, UDF_SYNTAX, targets,
                       "multiple starred expressions in assignment");
    Expr **items = ARENA_ARRAY(low->arena, Expr *, count + 1);
    value = present(low, value, NONE_IS_NO_OPERAND);
    if (value->type->kind == TYPE_LIST && !starred) {
        unpack_list(low, value, items, count);
        return items;
    }
    if (starred == 1 && (value->type->kind == TYPE_LIST ||
                         (value->type->kind == TYPE_TUPLE && value->type->count + 1 >= count))) {
        unpack_with_star(low, targets, value, items);
        return items;
    }
    if (value->type->kind != TYPE_TUPLE || value->type->count != count || starred) {
        unpack_object(low, targets, value, items);
        return items;
    }
    /* a, b = b, a: no item may be read after an earlier one was assigned. */
    if (!are_all_names(targets) || value->effects & (UNSTABLE | WRITES | RAISES))
        value = hold(low, value, "tmp");
    for (size_t i = 0; i < count; i++)
        items[i] = tuple_item(low, value, i);
    return items;
}

void store_target(Lowering *low, const AstNode *target, Expr *value)
{
    if (target->kind == AST_NAME) {
        assign_local(low, target, value);
    } else if (is_sequence(target)) {
        Expr **items = unpack(low, target, value);
        AST_EACH (part, target->sequence.items)
            store_target(low, part->kind == AST_STARRED ? part->wrapper.value : part, *items++);
    } else if (target->kind == AST_STARRED) {
        program_report(low->program, UDF_SYNTAX, target,
                       "starred assignment target must be in a list or tuple");
    } else {
        store_place(low, target, value);
    }
}

/* items = List.create(); heap = items  ->  heap = List.create() */
static Expr *without_temporary(Lowering *low, Expr *value)
{
    Block *block = low->frame.block;
    const Stmt *last = block->count ? block->items[block->count - 1] : NULL;
    if (!last || last->kind != STMT_ASSIGN || last->target != value->var || value->var->site ||
        value->var->pass || value->var->assignments != 1 || last->line != low->frame.line)
        return value;
    block->count--;
    return retype(low, last->value, value->type);
}

static void assign_all(Lowering *low, AstList targets, const AstNode *node)
{
    Expr *value = lower_expr(low, node);
    if (targets.count > 1)
        value = hold(low, value, "tmp");
    else if (targets.items[0]->kind == AST_NAME && value->var)
        value = without_temporary(low, value);
    AST_EACH (target, targets)
        store_target(low, target, value);
}

static void update_variable(Lowering *low, const AstNode *node)
{
    const AstNode *target = node->aug_assign.target;
    Operands operands = {0};
    operands_add(low, &operands, lower_expr(low, target));
    operands_add(low, &operands, lower_expr(low, node->aug_assign.value));
    Expr **values = operands_finish(low, &operands);
    Var *var = values[0]->var;
    if (node->aug_assign.op == OP_ADD && var && var == find_local(low, target) &&
        values[0]->type->kind == TYPE_TEXT && !values[0]->type->is_bytes &&
        values[1]->type->kind == TYPE_TEXT)
        append_text(low, var, values[1]);
    else
        assign_local(low, target, apply_in_place(low, node->aug_assign.op, values[0], values[1]));
}

void lower_assignment(Lowering *low, const AstNode *node)
{
    if (node->kind == AST_ASSIGN) {
        assign_all(low, node->assign.targets, node->assign.value);
    } else if (node->kind == AST_ANN_ASSIGN) {
        /* Python ignores a local's annotation, so it proves nothing. */
        AstNode *target = node->ann_assign.target;
        if (node->ann_assign.value)
            assign_all(low, (AstList){&target, 1}, node->ann_assign.value);
    } else if (node->aug_assign.target->kind == AST_NAME) {
        update_variable(low, node);
    } else {
        update_place(low, node);
    }
}

static void delete_target(Lowering *low, const AstNode *target)
{
    Var *var = find_local(low, target);
    if (is_sequence(target)) {
        AST_EACH (part, target->sequence.items)
            delete_target(low, part);
    } else if (var) {
        read_local(low, target, var);
        unbind_var(low, var);
    } else if (target->kind == AST_NAME) {
        unsupported(low, target, "deleting a variable from outside the function", NULL);
    } else {
        store_place(low, target, NULL);
    }
}

void lower_delete(Lowering *low, const AstNode *node)
{
    AST_EACH (target, node->assign.targets)
        delete_target(low, target);
}
