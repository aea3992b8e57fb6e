/* Creating lists, dicts, sets and tuples: displays and comprehensions. */
#include "compiler/udf/lower/lowering.h"

static Expr *new_object(Lowering *low, TypeKind kind, DictFlavour flavour)
{
    static const char *const factories[DICT_DECLARED + 1] = {
        [DICT_DEFAULT_INT] = "int",
        [DICT_DEFAULT_FLOAT] = "float",
        [DICT_DEFAULT_LIST] = "list",
        [DICT_DEFAULT_SET] = "set",
    };
    if (flavour == DICT_COUNTER || kind == TYPE_DEQUE)
        return make_pattern(
            low, &type_object, READS | RAISES, "$0()",
            read_import(low, "collections",
                        kind == TYPE_DEQUE ? "collections.deque" : "collections.Counter"));
    if (factories[flavour])
        return make_pattern(low, &type_object, READS | RAISES, "$0($1)",
                            read_import(low, "collections", "collections.defaultdict"),
                            builtin_value(low, factories[flavour]));
    const char *pattern = kind == TYPE_LIST ? "[]" : kind == TYPE_DICT ? "{}" : "py_new_set(NULL)";
    return make_pattern(low, &type_object, READS, pattern);
}

Expr *new_container(Lowering *low, const void *site, SiteRole role, TypeKind kind,
                    DictFlavour flavour)
{
    /* As the types of its operands widen, one site may come to make another kind. */
    const Type *type = site_get(low, site, role);
    if (!type || type->kind != kind ||
        (flavour != container_of(type)->flavour && container_of(type)->flavour == DICT_DECLARED)) {
        type = type_container(low->arena, kind, flavour);
        site_put(low, site, role, (void *)type);
    }
    type_await(&low->inference, type);
    note_cause(&low->inference, type);
    Expr *created = type_stored(type)->kind == TYPE_OBJECT
                        ? new_object(low, kind, flavour)
                        : expr_create(low->arena, EXPR_NEW, type, READS, NULL, 0);
    Expr *held = hold(low, created, "items");
    held->var->holds_new = true;
    return held;
}

const Type *item_type(Lowering *low, const Expr *container)
{
    return slot_read(&low->inference, &container_of(container->type)->item);
}

const Type *key_type(Lowering *low, const Expr *container)
{
    return slot_read(&low->inference, &container_of(container->type)->key);
}

Expr *as_item(Lowering *low, const Expr *container, Expr *item)
{
    container_accept_item(&low->inference, container->type, item->type);
    return convert(low, item, item_type(low, container));
}

Expr *as_key(Lowering *low, const Expr *container, Expr *key)
{
    waits_for_none(low, key);
    container_accept_key(&low->inference, container->type, key->type);
    return convert(low, key, key_type(low, container));
}

Expr *as_sought_key(Lowering *low, const Expr *container, Expr *key)
{
    if (check_search(low, key, container_of(container->type)->key.type))
        return key;
    return as_key(low, container, key);
}

Expr *container_insert(Lowering *low, Expr *container, TypeKind kind, Expr *item)
{
    static const char *const on_objects[TYPE_KIND_COUNT] = {
        [TYPE_LIST] = "py_append($0, $1)",
        [TYPE_DEQUE] = "$0.append($1)",
        [TYPE_SET] = "py_add($0, $1)",
    };
    if (container->type->kind == TYPE_OBJECT)
        return emit_pattern(low, ANY_EFFECT, on_objects[kind], container, box(low, item));
    if (kind != TYPE_SET)
        return emit_pattern(low, WRITES, "$0.append($1)", container, as_item(low, container, item));
    return emit_pattern(low, WRITES, "$0.add($1)", container, as_key(low, container, item));
}

void dict_store(Lowering *low, Expr *dict, Expr *key, Expr *value)
{
    if (dict->type->kind == TYPE_DICT) {
        key = as_key(low, dict, key);
        emit_pattern(low, WRITES, "$0.set($1, $2)", dict, key, as_item(low, dict, value));
        return;
    }
    key = box(low, key);
    emit_pattern(low, ANY_EFFECT, "py_set_item($0, $1, $2)", dict, key, box(low, value));
}

/* What a Counter or a defaultdict gives for a missing key. */
Expr *dict_zero(Lowering *low, const Expr *dict)
{
    DictFlavour flavour = container_of(dict->type)->flavour;
    if (flavour == DICT_DEFAULT_LIST || flavour == DICT_DEFAULT_SET)
        return new_container(low, low->frame.node, SITE_NAMES,
                             flavour == DICT_DEFAULT_LIST ? TYPE_LIST : TYPE_SET, DICT_PLAIN);
    bool is_float = flavour == DICT_DEFAULT_FLOAT;
    return convert(low, is_float ? make_float(low, 0) : make_int(low, 0), item_type(low, dict));
}

Expr *copy_to_object(Lowering *low, Expr *container)
{
    TypeKind kind = container->type->kind;
    container = pin(low, container);
    Expr *copy = hold(low, new_object(low, kind, container_of(container->type)->flavour), "copy");
    /* A container that is still empty must not hold up the statement that only reads it. */
    bool was_blocked = low->inference.blocked;
    Loop loop;
    Expr *index = loop_open(low, &loop, iterable_of_range(low, NULL, make_length(low, container)));
    Expr *key =
        make_pattern(low, key_type(low, container), READS, "$0.key_at($1)", container, index);
    Expr *item =
        make_pattern(low, item_type(low, container), READS,
                     kind == TYPE_DICT ? "$0.value_at($1)" : "$0.at($1)", container, index);
    if (kind == TYPE_DICT)
        dict_store(low, copy, pin(low, key), pin(low, item));
    else
        container_insert(low, copy, kind, pin(low, kind == TYPE_SET ? key : item));
    loop_close(low, &loop, NULL);
    low->inference.blocked = was_blocked;
    return copy;
}

static Expr *lower_items(Lowering *low, const AstNode *node, TypeKind kind)
{
    Expr *container = new_container(low, node, SITE_CONTAINER, kind, DICT_PLAIN);
    AST_EACH (item, node->sequence.items) {
        if (item->kind == AST_STARRED)
            container_extend(low, container, kind, lower_consumed(low, item->wrapper.value));
        else
            container_insert(low, container, kind, lower_expr(low, item));
    }
    return container;
}

static void store_pair(Lowering *low, Expr *dict, const AstNode *key, const AstNode *value)
{
    Operands operands = {0};
    operands_add(low, &operands, lower_expr(low, key));
    operands_add(low, &operands, lower_expr(low, value));
    Expr **values = operands_finish(low, &operands);
    dict_store(low, dict, values[0], values[1]);
}

Expr *lower_display(Lowering *low, const AstNode *node)
{
    Expr *table = load_table(low, node);
    if (table)
        return table;
    if (node->kind != AST_DICT)
        return lower_items(low, node, node->kind == AST_LIST ? TYPE_LIST : TYPE_SET);
    Expr *dict = new_container(low, node, SITE_CONTAINER, TYPE_DICT, DICT_PLAIN);
    for (size_t i = 0; i < node->dict.values.count; i++) {
        const AstNode *value = node->dict.values.items[i];
        if (node->dict.keys.items[i]) {
            store_pair(low, dict, node->dict.keys.items[i], value);
            continue;
        }
        Expr *other = lower_expr(low, value);
        if (other->type->kind == TYPE_DICT) {
            dict_store_all(low, dict, pin(low, other));
            continue;
        }
        other = box_copy(low, other);
        emit_pattern(low, ANY_EFFECT, "py_merge($0, $1)", box(low, dict), other);
    }
    return dict;
}

Expr *lower_tuple(Lowering *low, const AstNode *node)
{
    Expr *table = load_table(low, node);
    if (table)
        return table;
    AST_EACH (item, node->sequence.items)
        if (item->kind == AST_STARRED)
            return make_pattern(low, &type_object, READS, "py_tuple($0)",
                                box(low, lower_items(low, node, TYPE_LIST)));
    Operands operands = {0};
    AST_EACH (item, node->sequence.items)
        operands_add(low, &operands, lower_expr(low, item));
    return make_tuple(low, operands_finish(low, &operands), node->sequence.items.count);
}

Expr *lower_comprehension(Lowering *low, const AstNode *node)
{
    TypeKind kind = node->kind == AST_DICT_COMP  ? TYPE_DICT
                    : node->kind == AST_SET_COMP ? TYPE_SET
                                                 : TYPE_LIST;
    Iterable *first = lower_iterable(low, node->comp.generators.items[0]->generator.iter);
    Expr *container = new_container(low, node, SITE_CONTAINER, kind, DICT_PLAIN);
    if (node->comp.generators.count == 1 && !node->comp.generators.items[0]->generator.ifs.count)
        container_reserve(low, container, first);
    Loop loop;
    loop_open_clauses(low, &loop, node, first);
    if (kind == TYPE_DICT)
        store_pair(low, container, node->comp.key, node->comp.value);
    else
        container_insert(low, container, kind, lower_expr(low, node->comp.value));
    loop_close(low, &loop, NULL);
    return container;
}
