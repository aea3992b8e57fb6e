/* Tables that other modules fill as they are imported:
 *
 *     BLOCKS = {}                      @register                    BLOCKS["wide"] = Wide
 *     def register(cls): ...           class Plain(nn.Module): ...
 *
 * Those modules may have no other bearing on the rule, so nothing has run them. They are run when
 * the table is first read outside an import. */
#include "compiler/rewrite/resolve/interpreter.h"

static bool is_adder(const AstNode *callee)
{
    static const char *const adders[] = {"append", "add",        "extend", "insert",
                                         "update", "setdefault", NULL};
    return callee->kind == AST_ATTRIBUTE && string_is_one_of(callee->attribute.attr, adders);
}

/* The collection that a node puts something into, or NULL. */
static const AstNode *filled_by(const AstNode *node)
{
    if (node->kind == AST_SUBSCRIPT && node->context == CONTEXT_STORE)
        return node->subscript.value;
    return node->kind == AST_CALL && is_adder(node->call.func) ? node->call.func->attribute.value
                                                               : NULL;
}

static bool holds_object(const Entry *member, const Object *object)
{
    VALUE_EACH (atom, member ? member->cell.value : NO_VALUE)
        if ((atom->kind == ATOM_DICT || atom->kind == ATOM_SEQUENCE) && atom->object == object)
            return true;
    return false;
}

/* Whether a class adds to this collection of its own, as in `cls.blocks[name] = block`. */
static bool is_registrar(Origin made, const Object *object)
{
    const ClassInfo *cls = module_info(made.module)->notes[made.node->index];
    for (const AstNode *node = made.node; cls && node; node = ast_next(node, made.node)) {
        const AstNode *filled = filled_by(node);
        if (filled && filled->kind == AST_ATTRIBUTE &&
            holds_object(entry_find(cls->members, filled->attribute.attr), object))
            return true;
    }
    return false;
}

typedef struct {
    Interpreter *in;
    const ModuleInfo *module;
    Map seen;
    VariableVec ways; /* the module's globals through which the table can be filled */
} Filling;

static void add_ways(Filling *filling, const AstNode *statement)
{
    const Mentions *mentions = filling->in->program->files[filling->module->view.index].mentions;
    const VariableVec *bound = map_get_pointer(&mentions->by_statement, statement);
    if (!bound || map_get_pointer(&filling->seen, statement))
        return;
    map_put_pointer(filling->in->arena, &filling->seen, statement, filling);
    VEC_EACH (const Variable *const, variable, bound)
        VEC_PUSH(filling->in->arena, &filling->ways, *variable);
}

/* Any use of a registrar may register. Of the table itself, only one that adds to it does. */
static bool may_fill(const Variable *way, const AstNode *use)
{
    if (ast_is_function(way->definitions.items[0]))
        return true;
    for (const AstNode *node = use; !ast_is_statement(node->parent); node = node->parent)
        if (filled_by(node->parent) && chain_root(filled_by(node->parent)) == use)
            return true;
    static const char *const readers[] = {"get", "items", "keys", "values", "copy", "index", NULL};
    return use->parent->kind == AST_ASSIGN ||
           (use->parent->kind == AST_ATTRIBUTE &&
            !string_is_one_of(use->parent->attribute.attr, readers));
}

static void run_users(Interpreter *in, Name name)
{
    const Index *index = &in->program->index;
    FileVec files = index_files(index, in->arena, name, WORD_AT_IMPORT);
    VEC_EACH (const uint32_t, file, &files)
        if (index_has(index, *file, name, WORD_TAKEN))
            module_run(in, in->files[*file]);
}

void registry_fill(Interpreter *in, Object *object)
{
    Maker *maker = object->maker;
    if (!maker || maker->is_filled || object->is_no_registry || in->at.maker || in->is_answering)
        return;
    Origin made = maker->statement;
    object->is_no_registry = made.node->kind == AST_CLASS_DEF && !is_registrar(made, object);
    if (object->is_no_registry)
        return;
    maker->is_filled = true;
    Filling filling = {in, module_info(made.module)};
    add_ways(&filling, made.node);
    for (size_t i = 0; i < filling.ways.count; i++) {
        const Variable *way = filling.ways.items[i];
        VEC_EACH (const AstNode *const, use, &way->uses)
            if (may_fill(way, *use))
                add_ways(&filling, outer_statement(*use));
        run_users(in, way->name);
    }
}
