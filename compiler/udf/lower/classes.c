/* A class that is more than a home for constants and static methods. Python makes it at the start
 * of each query, from members that are compiled like the module's own.
 *
 *     @dataclass                       members = [("__annotations__", {"score": object})]
 *     class Item:                ->    members.append(("score", 0.0))
 *         score: float = 0.0           Item = dataclass(py_class("Item", (), members)) */
#include "compiler/udf/lower/lowering.h"

static void add_member(Lowering *low, Expr *members, const char *name, Expr *value)
{
    emit_pattern(low, ANY_EFFECT, "py_append($0, ($1, $2))", members, text_object(low, name),
                 value);
}

static void add_definition(Lowering *low, Expr *members, const AstNode *definition, Name name)
{
    const Symbol *symbol = symbol_defined_by(low->program, definition);
    add_member(low, members, name, box(low, lower_symbol(low, definition, symbol)));
}

static void add_targets(Lowering *low, Expr *members, const AstNode *target)
{
    if (target->kind == AST_NAME)
        add_definition(low, members, target, target->name.id);
    else if (target->kind != AST_TUPLE && target->kind != AST_LIST)
        unsupported(low, target, "this assignment in the body of a class", "assign to a name");
    else
        AST_EACH (item, target->sequence.items)
            add_targets(low, members, item);
}

/* Annotations are not evaluated. Only their names are kept, which are the fields of a record. */
static void add_field(Lowering *low, Expr *members, Expr *fields, const AstNode *statement)
{
    const AstNode *target = statement->ann_assign.target;
    const AstNode *annotation = statement->ann_assign.annotation;
    if (annotation_mentions(annotation, "InitVar") || annotation_mentions(annotation, "KW_ONLY"))
        unsupported(low, annotation, "this kind of field", "write __init__");
    if (target->kind == AST_NAME && !annotation_mentions(annotation, "ClassVar"))
        emit_pattern(low, ANY_EFFECT, "py_set_item($0, $1, $2)", fields,
                     text_object(low, target->name.id), builtin_value(low, "object"));
    if (statement->ann_assign.value)
        add_targets(low, members, target);
}

static void add_statement(Lowering *low, Expr *members, Expr *fields, const AstNode *statement)
{
    if (ast_is_function(statement))
        add_definition(low, members, statement, statement->function.name);
    else if (statement->kind == AST_CLASS_DEF)
        add_definition(low, members, statement, statement->class_def.name);
    else if (statement->kind == AST_ANN_ASSIGN)
        add_field(low, members, fields, statement);
    else if (statement->kind == AST_ASSIGN)
        AST_EACH (target, statement->assign.targets)
            add_targets(low, members, target);
    else if (statement->kind != AST_PASS &&
             !(statement->kind == AST_EXPR && statement->wrapper.value->kind == AST_CONSTANT))
        unsupported(low, statement, "this statement in the body of a class",
                    "a class may hold assignments, methods and classes");
}

static bool is_private(const char *name)
{
    return str_starts_with(str_from(name), "__") && !str_ends_with(str_from(name), "__");
}

/* Names are not mangled, so a class's private ones would be those of its base. */
static void check_private_names(Lowering *low, const AstNode *class_def)
{
    for (const AstNode *node = class_def; node; node = ast_next(node, class_def)) {
        if ((node->kind == AST_ATTRIBUTE && is_private(node->attribute.attr)) ||
            (node->kind == AST_NAME && is_private(node->name.id)) ||
            (ast_is_function(node) && is_private(node->function.name)))
            unsupported(low, node, "a name with two leading underscores in a derived class",
                        "use one underscore");
    }
}

/* A base or a decorator, which is computed as a constant is. */
static Expr *header_value(Lowering *low, const AstNode *node)
{
    const Symbol *symbol = symbol_of(low->program, node, node);
    const Symbol constant = {SYMBOL_CONSTANT, "class_part", .node = node};
    return box(low, lower_symbol(low, node, symbol->kind == SYMBOL_VALUE ? &constant : symbol));
}

static Expr *new_object(Lowering *low, const char *name, const char *display)
{
    return hold(low, make_pattern(low, &type_object, ANY_EFFECT, display), name);
}

Expr *lower_class(Lowering *low, const AstNode *node)
{
    low->inference.changed = low->inference.changed || !low->makes_classes;
    low->makes_classes = true;
    low->frame.node = node;
    low->frame.line = node->line;
    AST_EACH (keyword, node->class_def.keywords)
        unsupported(low, keyword, "a keyword among a class's bases", NULL);
    if (node->class_def.bases.count)
        check_private_names(low, node);
    Expr *bases = new_object(low, "bases", "[]");
    AST_EACH (base, node->class_def.bases)
        emit_pattern(low, ANY_EFFECT, "py_append($0, $1)", bases, header_value(low, base));
    Expr *members = new_object(low, "members", "[]");
    Expr *fields = new_object(low, "fields", "{}");
    add_member(low, members, "__annotations__", fields);
    AST_EACH (statement, node->class_def.body)
        add_statement(low, members, fields, statement);
    Expr *made = make_pattern(low, &type_object, ANY_EFFECT, "py_class($0, $1, $2)",
                              text_object(low, node->class_def.name), bases, members);
    const AstList *decorators = &node->class_def.decorators;
    for (size_t i = decorators->count; i > 0; i--) {
        made = pin(low, made);
        made = make_pattern(low, &type_object, ANY_EFFECT, "$0($1)",
                            header_value(low, decorators->items[i - 1]), made);
    }
    return make_pattern(low, &type_object, ANY_EFFECT, "py_numbered_class($0)", made);
}

Expr *lower_super(Lowering *low, const AstNode *call)
{
    const AstNode *method = scope_around(low->program->scopes, call)->node;
    const AstNode *self = ast_is_function(method) ? method->function.args->first_child : NULL;
    if (!self || method->parent->kind != AST_CLASS_DEF || self->kind != AST_ARG ||
        scopes_variable(low->program->scopes, self)->definitions.count > 1)
        return unsupported(low, call, "super() here", "pass it the class and the instance");
    Expr *owner = lower_symbol(low, call, symbol_defined_by(low->program, method->parent));
    return make_pattern(low, &type_object, ANY_EFFECT, "$0($1, $2)", builtin_value(low, "super"),
                        owner, box(low, make_read(low, local_var(low, self))));
}
