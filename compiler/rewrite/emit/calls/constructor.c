#include "compiler/rewrite/emit/calls/constructor.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/text/syntax.h"

static AstVec *nodes_under(Arena *arena, Map *lists, Name name)
{
    AstVec *nodes = map_get_pointer(lists, name);
    if (!nodes) {
        nodes = ARENA_NEW(arena, AstVec);
        map_put_pointer(arena, lists, name, nodes);
    }
    return nodes;
}

static void index_class(Constructor *constructor, const Scopes *scopes, const AstNode *class_def)
{
    Arena *arena = constructor->pass->arena;
    for (const AstNode *node = class_def; node; node = ast_next(node, class_def)) {
        Name name = NULL;
        if (node->kind == AST_ATTRIBUTE && order_is_self(scopes, node->attribute.value))
            name = node->attribute.attr;
        else if (ast_is_function(node) && node->parent == class_def)
            name = node->function.name;
        else if (node->kind == AST_NAME && node->context == CONTEXT_STORE &&
                 node->parent->parent == class_def)
            name = node->name.id;
        else if (ast_is_constant(node, CONSTANT_STR) && node->parent->kind == AST_CALL)
            name = intern(constructor->pass->rewrite->comp, node->constant.text); /* getattr */
        if (name)
            VEC_PUSH(arena, nodes_under(arena, &constructor->mentions, name), node);
        if (name && node->kind == AST_ATTRIBUTE && node->context != CONTEXT_LOAD)
            VEC_PUSH(arena, nodes_under(arena, &constructor->stores, name), node);
    }
}

static void index_subclasses(Constructor *constructor, const Class *cls)
{
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        Origin definition = (*subclass)->definition;
        if (map_get_pointer(&constructor->subclasses, definition.node))
            continue;
        map_put_pointer(constructor->pass->arena, &constructor->subclasses, definition.node,
                        (void *)*subclass);
        index_class(constructor, definition.module->scopes, definition.node);
        index_subclasses(constructor, *subclass);
    }
}

static void index_kin(Constructor *constructor)
{
    const Class *cls = constructor->cls;
    VEC_EACH (const Class *const, base, &cls->mro) {
        if (*base != cls && (*base)->definition.node)
            index_class(constructor, (*base)->definition.module->scopes, (*base)->definition.node);
    }
    index_subclasses(constructor, cls);
}

const AstNode *method_around(const AstNode *function)
{
    while (ast_is_function(function) && !graph_class_of(function))
        function = body_around(function);
    if (!order_self_parameter(function))
        return NULL;
    AST_EACH (decorator, function->function.decorators) {
        if (ast_is_name(decorator, "classmethod"))
            return NULL;
    }
    return function;
}

Constructor *constructor_of(const NodeSite *site)
{
    RulePass *pass = site->pass;
    const AstNode *method = method_around(site->graph->function);
    if (!method)
        return NULL;
    const AstNode *class_def = graph_class_of(method);
    Constructor *constructor = map_get_pointer(&pass->classes, class_def);
    if (constructor)
        return constructor;
    constructor = ARENA_NEW(pass->arena, Constructor);
    *constructor = (Constructor){.pass = pass,
                                 .unit = site->unit,
                                 .class_def = class_def,
                                 .cls = resolve_class_at(pass->resolution, class_def)};
    AST_EACH (member, class_def->class_def.body) {
        if (ast_is_function(member) && string_equal(member->function.name, "__init__") &&
            order_self_parameter(member))
            constructor->init = member;
    }
    index_class(constructor, site->unit->parsed->scopes, class_def);
    if (constructor->cls)
        index_kin(constructor);
    map_put_pointer(pass->arena, &pass->classes, class_def, constructor);
    return constructor;
}

Name own_attribute(const Unit *unit, const AstNode *expression)
{
    return expression->kind == AST_ATTRIBUTE &&
                   order_is_self(unit->parsed->scopes, expression->attribute.value)
               ? expression->attribute.attr
               : NULL;
}

size_t constructor_mentions(const Constructor *constructor, Name attribute)
{
    const AstVec *mentions = map_get_pointer(&constructor->mentions, attribute);
    return mentions ? mentions->count : 0;
}

const AstVec *constructor_stores(const Constructor *constructor, Name attribute)
{
    static const AstVec none = {0};
    const AstVec *stores = attribute ? map_get_pointer(&constructor->stores, attribute) : NULL;
    return stores ? stores : &none;
}

/* `self.x = None`, `self.x is None` or `if self.x:`. */
static bool concerns_presence(const AstNode *mention)
{
    const AstNode *parent = mention->parent;
    if (parent->kind == AST_ASSIGN)
        return ast_is_constant(parent->assign.value, CONSTANT_NONE);
    if (parent->kind == AST_COMPARE)
        return ast_is_constant(mention->next_sibling, CONSTANT_NONE);
    return parent->kind == AST_IF || (parent->kind == AST_IF_EXP && parent->if_exp.test == mention);
}

size_t constructor_presence_checks(const Constructor *constructor, Name attribute)
{
    const AstVec *mentions = map_get_pointer(&constructor->mentions, attribute);
    size_t count = 0;
    for (size_t i = 0; mentions && i < mentions->count; i++)
        count += concerns_presence(mentions->items[i]);
    return count;
}

const AstNode *assigned_value(const AstNode *assignment)
{
    const AstNode *value =
        assignment->kind == AST_ASSIGN ? assignment->assign.value : assignment->ann_assign.value;
    if (!value || value->kind != AST_IF_EXP)
        return value;
    if (ast_is_constant(value->if_exp.orelse, CONSTANT_NONE))
        return value->if_exp.body;
    return ast_is_constant(value->if_exp.body, CONSTANT_NONE) ? value->if_exp.orelse : value;
}

bool assignment_is_optional(const AstNode *assignment)
{
    return assignment && assigned_value(assignment)->parent != assignment;
}

const AstNode *constructor_assignment(const Constructor *constructor, Name attribute)
{
    const AstNode *found = NULL;
    VEC_EACH (const AstNode *const, store, constructor_stores(constructor, attribute)) {
        const AstNode *statement = (*store)->parent;
        bool is_plain = (statement->kind == AST_ASSIGN && statement->assign.targets.count == 1) ||
                        (statement->kind == AST_ANN_ASSIGN && statement->ann_assign.value);
        if (is_plain && ast_is_constant(assigned_value(statement), CONSTANT_NONE))
            continue;
        if (found || !is_plain || body_around(statement) != constructor->init)
            return NULL;
        found = statement;
    }
    return found;
}

bool constructor_has_attribute(const Constructor *constructor, const char *name)
{
    Rewrite *rewrite = constructor->pass->rewrite;
    const ApiSymbol *base = constructor->cls ? constructor->cls->framework_base : NULL;
    return map_get_pointer(&constructor->mentions, intern_string(rewrite->comp, name)) ||
           (base && api_has_attribute(base, name));
}

Name constructor_fresh_attribute(Constructor *constructor, const char *base)
{
    Rewrite *rewrite = constructor->pass->rewrite;
    size_t *suffix = map_get(&constructor->suffixes, str_from(base));
    if (!suffix) {
        suffix = ARENA_NEW(rewrite->arena, size_t);
        map_put(rewrite->arena, &constructor->suffixes, str_from(base), suffix);
    }
    const char *name = base;
    while (constructor_has_attribute(constructor, name))
        name = string_format(rewrite->arena, "%s_%zu", base, ++*suffix);
    Name attribute = intern_string(rewrite->comp, name);
    nodes_under(rewrite->arena, &constructor->mentions, attribute);
    return attribute;
}

const char *constructor_self(const Constructor *constructor)
{
    return constructor->init ? order_self_parameter(constructor->init)->arg.name : "self";
}

static const AstNode *first_method(const AstNode *class_def)
{
    AST_EACH (member, class_def->class_def.body) {
        if (ast_is_function(member))
            return member;
    }
    return NULL;
}

void constructor_add(Constructor *constructor, const AstNode *anchor, const Code *statement)
{
    Unit *unit = constructor->unit;
    Arena *arena = constructor->pass->arena;
    if (anchor) {
        edit_statement_after(unit->edits, anchor, statement);
        return;
    }
    const AstNode *method = first_method(constructor->class_def);
    Str outer = source_indent_at(unit->file, method->span.start);
    const char *inner =
        string_format(arena, "%.*s%.*s", STR_ARG(outer), STR_ARG(indent_step(unit->parsed->tree)));
    if (!constructor->added_init) {
        constructor->added_init = code_format(
            arena, "def __init__(self, *args, **kwargs):\n%ssuper().__init__(*args, **kwargs)\n",
            inner);
        edit_statement_before(unit->edits, method, constructor->added_init);
    }
    code_puts(constructor->added_init, inner);
    code_append(constructor->added_init, statement, PRECEDENCE_YIELD);
    code_puts(constructor->added_init, "\n");
}
