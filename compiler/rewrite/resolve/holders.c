/* The networks that may hold a layer of a library that was not sent. No name of the focus leads to
 * them, so they are found from the file's imports, through its own helpers and base classes:
 *
 *     def backbone(): return timm.create_model("resnet18")
 *     class Net(nn.Module):
 *         def __init__(self): self.body = backbone()
 *
 * What a forward pass takes from a library is an operation, and is no reason to run its class. */
#include "compiler/rewrite/resolve/interpreter.h"

typedef struct {
    Interpreter *in;
    size_t file;
    const ProgramFile *source;
    Map seen; /* variables, and outer statements */
    VariableVec pending;
} Search;

static const char *const containers[] = {"Sequential", "SequentialCell", NULL};

static bool is_forward_pass(const AstNode *node)
{
    return ast_is_function(node) && (string_equal(node->function.name, framework_torch.entry) ||
                                     string_equal(node->function.name, framework_mindspore.entry));
}

static bool is_in_forward_pass(const AstNode *node)
{
    while (node && !is_forward_pass(node))
        node = node->parent;
    return node != NULL;
}

static bool runs_layers(const AstNode *statement)
{
    for (const AstNode *node = statement; node; node = ast_next(node, statement)) {
        Name name = node->kind == AST_ATTRIBUTE ? node->attribute.attr
                    : node->kind == AST_NAME    ? node->name.id
                                                : NULL;
        if (is_forward_pass(node) || (name && string_is_one_of(name, containers)))
            return true;
    }
    return false;
}

static bool is_first_sight(Search *search, const void *key)
{
    bool is_new = !map_get_pointer(&search->seen, key);
    map_put_pointer(search->in->arena, &search->seen, key, search);
    return is_new;
}

static void add_variable(Search *search, const Variable *variable)
{
    if (variable && is_first_sight(search, variable))
        VEC_PUSH(search->in->arena, &search->pending, variable);
}

/* A network that is run answers for its own layers, so the search ends there. */
static void follow_use(Search *search, const AstNode *use)
{
    const AstNode *statement = outer_statement(use);
    if (is_in_annotation(use) || is_in_forward_pass(use) || !is_first_sight(search, statement))
        return;
    if (runs_layers(statement)) {
        reach_visit(search->in->reach, search->file, statement);
        return;
    }
    const VariableVec *bound = map_get_pointer(&search->source->mentions->by_statement, statement);
    for (size_t i = 0; bound && i < bound->count; i++)
        add_variable(search, bound->items[i]);
}

static void add_import(Search *search, const AstNode *alias)
{
    Interpreter *in = search->in;
    const AstNode *statement = alias->parent;
    ImportedModule name = {.dotted = alias->alias.name};
    if (statement->kind == AST_IMPORT_FROM)
        name = (ImportedModule){statement->import.level, statement->import.module};
    if (name.level ||
        !may_give_sought_layers(in, imported_module(in, in->files[search->file], name)))
        return;
    if (string_equal(alias->alias.name, "*"))
        reach_visit_file(in->reach, search->file);
    else
        add_variable(search, scopes_variable(search->source->scopes, alias));
}

static bool may_run_layers(const Index *index, uint32_t file)
{
    for (const char *const *name = containers; *name; name++)
        if (index_has(index, file, *name, WORD_TAKEN))
            return true;
    return index_has(index, file, framework_torch.entry, WORD_ANYWHERE) ||
           index_has(index, file, framework_mindspore.entry, WORD_ANYWHERE);
}

void visit_holders_of_library_layers(Interpreter *in, size_t file)
{
    if (!may_run_layers(&in->program->index, (uint32_t)file))
        return;
    Search search = {in, file, program_parse(in->program, file)};
    for (const AstNode *node = search.source->tree->root; node;) {
        if (node->kind == AST_ALIAS)
            add_import(&search, node);
        node = ast_is_expression(node) ? ast_skip(node, NULL) : ast_next(node, NULL);
    }
    while (search.pending.count) {
        const Variable *variable = search.pending.items[--search.pending.count];
        VEC_EACH (const AstNode *const, use, &variable->uses)
            follow_use(&search, *use);
    }
}
