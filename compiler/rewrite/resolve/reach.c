#include "compiler/rewrite/resolve/reach.h"
#include <string.h>

typedef enum {
    SEEK_GLOBAL,     /* another module's: imported, or a member of something imported */
    SEEK_OWN,        /* the rule's own name: defined, imported, or an attribute of anything */
    SEEK_MODULE,     /* a module as a value, whose members may then be picked by any name */
    SEEK_ATTRIBUTE,  /* see reach_attribute */
    SEEK_DEFINITION, /* a def or a class */
    SEEK_IMPORTER,   /* a function that imports by name */
    SEEK_PATH,       /* the end of a dotted path in a string */
    SEEK_COUNT,
} Seek;

static const unsigned roles_for[SEEK_COUNT] = {
    [SEEK_GLOBAL] = WORD_TAKEN,        [SEEK_OWN] = WORD_ANYWHERE,
    [SEEK_MODULE] = WORD_VALUE,        [SEEK_ATTRIBUTE] = WORD_ATTRIBUTE,
    [SEEK_DEFINITION] = WORD_ANYWHERE, [SEEK_IMPORTER] = WORD_TAKEN,
    [SEEK_PATH] = WORD_QUOTED,
};

typedef struct {
    Seek seek;
    Name name;
} Search;

struct Reach {
    Program *program;
    Arena *arena;
    Map reached;   /* statements */
    Map concerned; /* statements, variables, and the ProgramFiles that have such a variable */
    Map sought[SEEK_COUNT];
    /* Chains of names may be as long as the source, so they are followed from lists. */
    VEC(Search) searches;
    VEC(Reached) unspread;
    VEC(Reached) all;
    size_t given;
};

static bool add(Reach *reach, Map *set, const void *key)
{
    bool is_new = !map_get_pointer(set, key);
    map_put_pointer(reach->arena, set, key, set);
    return is_new;
}

static void seek(Reach *reach, Seek how, Name name)
{
    if (add(reach, &reach->sought[how], name))
        VEC_PUSH(reach->arena, &reach->searches, (Search){how, name});
}

/* The method that is or holds the node, if its class is the outer statement; else that statement.
 */
static const AstNode *part_around(const AstNode *node)
{
    const AstNode *statement = outer_statement(node);
    const AstNode *part = statement;
    for (; statement->kind == AST_CLASS_DEF && node != statement; node = node->parent)
        if (ast_is_function(node))
            part = node;
    return part;
}

void reach_visit(Reach *reach, size_t file, const AstNode *node)
{
    const AstNode *part = part_around(node);
    const AstNode *statement = outer_statement(part);
    bool is_new = add(reach, &reach->reached, part);
    bool is_waiting =
        reach->given < reach->all.count && reach->all.items[reach->all.count - 1].code == part;
    if (is_new || (!is_waiting && !reach_concerns(reach, statement)))
        VEC_PUSH(reach->arena, &reach->all, (Reached){file, part, is_new});
}

void reach_concern(Reach *reach, size_t file, const AstNode *node)
{
    const AstNode *statement = outer_statement(node);
    bool is_new = add(reach, &reach->concerned, statement);
    reach_visit(reach, file, node);
    if (!is_new)
        return;
    VEC_PUSH(reach->arena, &reach->unspread, (Reached){file, statement, true});
}

typedef void Reacher(Reach *reach, size_t file, const AstNode *node);

/* Every statement and method in `root`. */
static void reach_each(Reach *reach, size_t file, const AstNode *root, Reacher *how)
{
    for (const AstNode *node = root; node;) {
        if (ast_is_statement(node))
            how(reach, file, node);
        bool is_closed = ast_is_function(node) || ast_is_expression(node);
        node = is_closed ? ast_skip(node, root) : ast_next(node, root);
    }
}

static void reach_file(Reach *reach, size_t file, Reacher *how)
{
    const AstNode *root = program_parse(reach->program, file)->tree->root;
    reach_visit(reach, file, root);
    reach_each(reach, file, root, how);
}

void reach_visit_file(Reach *reach, size_t file)
{
    reach_file(reach, file, reach_visit);
}

void reach_attribute(Reach *reach, Name name)
{
    seek(reach, SEEK_ATTRIBUTE, name);
}

/* ---- Within one file ---- */

/* An assignment may be a table, or another name. What a def or a class passes on, its run shows. */
static void reach_use(Reach *reach, size_t file, const AstNode *use)
{
    if (is_in_annotation(use))
        return;
    const AstNode *statement = outer_statement(use);
    if (is_def_or_class(statement) || is_main_block(statement))
        reach_visit(reach, file, use);
    else
        reach_concern(reach, file, use);
}

static const Variable *global_named(Reach *reach, size_t file, Name name)
{
    const Scope *scope = scopes_module(program_parse(reach->program, file)->scopes);
    return map_get_pointer(&scope->variables, name);
}

static void reach_builtin(Reach *reach, size_t file, const char *name)
{
    const Variable *builtin = global_named(reach, file, intern_string(reach->program->comp, name));
    for (size_t i = 0; builtin && !builtin->definitions.count && i < builtin->uses.count; i++)
        reach_visit(reach, file, builtin->uses.items[i]);
}

/* The file's own ways to pick a global by a computed name. */
static void visit_own_lookups(Reach *reach, size_t file)
{
    reach_builtin(reach, file, "globals");
    const Variable *own_name =
        global_named(reach, file, intern_string(reach->program->comp, "__name__"));
    for (size_t i = 0; own_name && i < own_name->uses.count; i++)
        if (own_name->uses.items[i]->parent->kind == AST_SUBSCRIPT) /* sys.modules[__name__] */
            reach_visit(reach, file, own_name->uses.items[i]);
}

/* Those, and the ways of other files: by the module, or by a package that exports its names. */
static void visit_lookups(Reach *reach, size_t file)
{
    visit_own_lookups(reach, file);
    for (const char *path = reach->program->files[file].file->path; *path;) {
        size_t length = strcspn(path, "/");
        Str part = {path, path[length] ? length : strcspn(path, ".")};
        seek(reach, SEEK_MODULE, intern(reach->program->comp, part));
        path += length + (path[length] == '/');
    }
}

void reach_global(Reach *reach, size_t file, const Variable *variable)
{
    if (!add(reach, &reach->concerned, variable))
        return;
    VEC_EACH (const AstNode *const, use, &variable->uses)
        reach_use(reach, file, *use);
    seek(reach, SEEK_GLOBAL, variable->name);
    if (add(reach, &reach->concerned, &reach->program->files[file]))
        visit_lookups(reach, file);
}

static void spread(Reach *reach, Reached from)
{
    const Mentions *mentions = reach->program->files[from.file].mentions;
    const VariableVec *bound = map_get_pointer(&mentions->by_statement, from.code);
    bool is_import = from.code->kind == AST_IMPORT || from.code->kind == AST_IMPORT_FROM;
    for (size_t i = 0; bound && !is_import && !is_main_block(from.code) && i < bound->count; i++)
        reach_global(reach, from.file, bound->items[i]);
}

static bool is_value(const AstNode *node)
{
    if (node->kind == AST_ATTRIBUTE && ast_is_name(node->attribute.value, "sys"))
        return false; /* `sys.modules` is not `torch.nn.modules` */
    return node->parent->kind != AST_ATTRIBUTE ||
           string_equal(node->parent->attribute.attr, "__dict__");
}

/* Whether a chain of attributes starts at something that may be a module. */
static bool may_start_at_module(const Scopes *scopes, const AstNode *attribute)
{
    while (attribute->kind == AST_ATTRIBUTE)
        attribute = attribute->attribute.value;
    const Variable *root = scopes_variable(scopes, attribute);
    return !root || root->scope->kind == SCOPE_MODULE ||
           (root->definitions.count && root->definitions.items[0]->kind == AST_ALIAS);
}

static void found_attribute(Reach *reach, size_t file, Seek how, const AstNode *node)
{
    bool is_member = may_start_at_module(reach->program->files[file].scopes, node);
    bool is_outside_read = how == SEEK_ATTRIBUTE && !ast_is_name(node->attribute.value, "self");
    if (is_outside_read || how == SEEK_IMPORTER)
        reach_visit(reach, file, node);
    else if (how == SEEK_OWN || (how == SEEK_GLOBAL && is_member) ||
             (how == SEEK_MODULE && is_member && is_value(node)))
        reach_use(reach, file, node);
}

static void found_variable(Reach *reach, size_t file, Seek how, const Variable *variable)
{
    if (!variable || how == SEEK_ATTRIBUTE || how == SEEK_DEFINITION)
        return;
    if ((how == SEEK_GLOBAL || how == SEEK_OWN) && variable->scope->kind == SCOPE_MODULE) {
        reach_global(reach, file, variable);
        return;
    }
    VEC_EACH (const AstNode *const, use, &variable->uses)
        if (how != SEEK_MODULE || is_value(*use))
            reach_use(reach, file, *use);
}

static void search_paths(Reach *reach, size_t file, Name name)
{
    const Mentions *mentions = program_parse(reach->program, file)->mentions;
    for (const Mention *each = map_get_pointer(&mentions->by_name, name); each; each = each->next)
        if (each->node->kind == AST_CONSTANT)
            reach_use(reach, file, each->node);
}

static void search_file(Reach *reach, size_t file, Search search)
{
    const ProgramFile *source = program_parse(reach->program, file);
    const Mention *mention = map_get_pointer(&source->mentions->by_name, search.name);
    for (; mention; mention = mention->next) {
        const AstNode *node = mention->node;
        if (node->kind == AST_CONSTANT)
            continue;
        if (node->kind == AST_ATTRIBUTE)
            found_attribute(reach, file, search.seek, node);
        else if (node->kind == AST_ALIAS)
            found_variable(reach, file, search.seek, scopes_variable(source->scopes, node));
        else if (search.seek == SEEK_OWN)
            reach_each(reach, file, node, reach_concern);
        else if (search.seek == SEEK_DEFINITION)
            reach_each(reach, file, node, reach_visit);
    }
    /* With no definition, it comes from a star import, or is a framework's customary name. */
    const Variable *global = global_named(reach, file, search.name);
    if (global && (!global->definitions.count || search.seek == SEEK_OWN))
        found_variable(reach, file, search.seek, global);
}

/* ---- Over all files ---- */

void reach_outside_reads(Reach *reach, Name attribute)
{
    FileVec files = index_files(&reach->program->index, reach->arena, attribute, WORD_ATTRIBUTE);
    VEC_EACH (const uint32_t, file, &files) {
        const Mentions *mentions = program_parse(reach->program, *file)->mentions;
        const Mention *mention = map_get_pointer(&mentions->by_name, attribute);
        for (; mention; mention = mention->next)
            if (mention->node->kind == AST_ATTRIBUTE && mention->node->context != CONTEXT_STORE &&
                !ast_is_name(mention->node->attribute.value, "self"))
                reach_concern(reach, *file, mention->node);
    }
}

static void search_files(Reach *reach, Search search)
{
    FileVec files =
        index_files(&reach->program->index, reach->arena, search.name, roles_for[search.seek]);
    VEC_EACH (const uint32_t, file, &files) {
        if (search.seek == SEEK_PATH)
            search_paths(reach, *file, search.name);
        else
            search_file(reach, *file, search);
    }
}

bool reach_next(Reach *reach, Reached *next)
{
    while (reach->unspread.count || reach->searches.count) {
        if (reach->unspread.count)
            spread(reach, reach->unspread.items[--reach->unspread.count]);
        else
            search_files(reach, reach->searches.items[--reach->searches.count]);
    }
    if (reach->given == reach->all.count)
        return false;
    *next = reach->all.items[reach->given++];
    return true;
}

bool reach_has(const Reach *reach, const AstNode *node)
{
    return map_get_pointer(&reach->reached, part_around(node)) != NULL;
}

bool reach_concerns(const Reach *reach, const AstNode *node)
{
    return map_get_pointer(&reach->concerned, outer_statement(node)) != NULL;
}

bool reach_has_global(const Reach *reach, size_t file)
{
    return map_get_pointer(&reach->concerned, &reach->program->files[file]) != NULL;
}

bool reach_has_name(const Reach *reach, Name name)
{
    return map_get_pointer(&reach->sought[SEEK_GLOBAL], name) != NULL;
}

static void seek_each(Reach *reach, Seek how, const NameVec *names)
{
    VEC_EACH (const Name, name, names)
        seek(reach, how, *name);
}

/* Code that may come by the rule's class without naming it or its module. */
static void visit_computed_names(Reach *reach)
{
    Program *program = reach->program;
    static const char *const builtins[] = {"eval", "__import__"};
    static const char *const importers[] = {"import_module", "locate", "resolve_name"};
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        FileVec callers = index_files(&program->index, reach->arena, builtins[i], WORD_CALLED);
        VEC_EACH (const uint32_t, file, &callers)
            reach_builtin(reach, *file, builtins[i]);
    }
    FileVec files = index_files(&program->index, reach->arena, "globals", WORD_CALLED);
    VEC_EACH (const uint32_t, file, &files)
        if (program->files[*file].outline.has_star_import)
            visit_own_lookups(reach, *file);
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        seek(reach, SEEK_IMPORTER, intern_string(program->comp, importers[i]));
}

Reach *reach_create(Program *program, Arena *arena, const Focus *focus)
{
    Reach *reach = ARENA_NEW(arena, Reach);
    *reach = (Reach){program, arena};
    Spellings spellings = focus_spellings(focus, program->comp, arena);
    seek_each(reach, SEEK_GLOBAL, &spellings.members);
    seek_each(reach, SEEK_MODULE, &spellings.modules);
    seek_each(reach, SEEK_PATH, &spellings.members);
    seek_each(reach, SEEK_PATH, &focus->names);
    seek_each(reach, SEEK_OWN, &focus->names);
    seek_each(reach, SEEK_DEFINITION, &focus->helpers);
    if (focus->symbols.count || focus->names.count)
        visit_computed_names(reach);
    for (size_t i = 0; focus->is_everything && i < program->count; i++)
        if (!program->files[i].is_context)
            reach_file(reach, i, reach_concern);
    return reach;
}
