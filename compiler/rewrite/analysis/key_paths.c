#include "compiler/rewrite/analysis/key_paths.h"
#include "compiler/rewrite/analysis/constructor_code.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/analysis/walks.h"

/* As plain text, or as a regular expression. */
static bool names_weight(Str text)
{
    text.length -= str_ends_with(text, "$");
    return str_ends_with(text, ".weight") || str_ends_with(text, ".bias");
}

static bool is_key(const AstNode *node)
{
    return ast_is_constant(node, CONSTANT_STR) && node->parent->kind != AST_EXPR &&
           names_weight(node->constant.text);
}

/* A run that the constructor's last statement starts; NULL if the class has no constructor. */
static const Activation *end_of_constructor(Analysis *analysis, const Class *cls)
{
    Origin constructor =
        resolve_method(cls, intern_string(analysis->rewrite->comp, "__init__"), NULL);
    if (!constructor.node || !ast_is_function(constructor.node))
        return NULL;
    AstList body = constructor.node->function.body;
    Activation *runs = ARENA_ARRAY(analysis->arena, Activation, 2);
    runs[0] =
        (Activation){.call = {constructor.module, body.items[body.count - 1]}, .caller = &runs[1]};
    runs[1] = (Activation){.function = constructor, .cls = cls};
    return runs;
}

static const UseVec *keys_of(Analysis *analysis, const Class *cls)
{
    UseVec *keys = map_get_pointer(&analysis->keys, cls);
    if (keys)
        return keys;
    keys = ARENA_NEW(analysis->arena, UseVec);
    map_put_pointer(analysis->arena, &analysis->keys, cls, keys);
    const AstNode *root = cls->definition.node;
    for (const AstNode *node = root; node;
         node = ast_is_function(node) ? ast_skip(node, root) : ast_next(node, root)) {
        if (is_key(node))
            VEC_PUSH(analysis->arena, keys,
                     (Use){USE_WRITE, .at = {cls->definition.module, node},
                           .activation = end_of_constructor(analysis, cls)});
    }
    return keys;
}

static bool lists_layers_by_name(const AstNode *function)
{
    static const char *const listings[] = {"cells_and_names", "named_modules", NULL};
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (node->kind == AST_ATTRIBUTE && string_is_one_of(node->attribute.attr, listings))
            return true;
    }
    return false;
}

/* `name.endswith("head")` or `name == "head"`, which the wrapped `head.base` fails. */
static bool tests_end_of_path(const AstNode *node)
{
    if (!ast_is_constant(node, CONSTANT_STR))
        return false;
    bool is_listed = node->parent->kind == AST_TUPLE || node->parent->kind == AST_LIST;
    const AstNode *test = is_listed ? node->parent->parent : node->parent;
    if (test->kind == AST_COMPARE)
        return is_listed || test->compare.ops.items[0] == OP_EQ;
    return test->kind == AST_CALL && string_equal(graph_last_name(test->call.func), "endswith");
}

static bool is_key_or_path(const AstNode *node)
{
    return is_key(node) || (tests_end_of_path(node) && lists_layers_by_name(function_around(node)));
}

static const char *without_last(Arena *arena, const char *path)
{
    Str rest = {path, (size_t)(dotted_last(path) - path) - 1};
    rest.length -= str_ends_with(rest, "\\");
    return str_copy(arena, rest);
}

/* `path` leads to a layer. A child of a container has a part of its own after the attribute. */
static bool may_lead_to(Arena *arena, const char *path, const Construction *built)
{
    VEC_EACH (const Placement, placement, &built->placements) {
        bool is_match = placement->kind == PLACED_IN_CONTAINER
                            ? dotted_last(path) != path &&
                                  may_lead_to(arena, without_last(arena, path), placement->holder)
                            : string_equal(dotted_last(path), placement->name);
        if (is_match)
            return true;
    }
    return false;
}

static bool is_repeated(const UseList *found, const Use *key)
{
    VEC_EACH (const Use *const, earlier, found) {
        if (ast_equal((*earlier)->at.node, key->at.node))
            return true;
    }
    return false;
}

/* Bases come first: a subclass that names a key again finds it tied. */
static void add_keys(Analysis *analysis, const Construction *built, const Class *holder,
                     UseList *found)
{
    for (size_t i = holder->mro.count; i-- > 0;) {
        VEC_EACH (const Use, key, keys_of(analysis, holder->mro.items[i])) {
            const char *path = without_last(analysis->arena, key->at.node->constant.text.data);
            if (may_lead_to(analysis->arena, path, built) && !is_repeated(found, key))
                VEC_PUSH(analysis->arena, found, key);
        }
    }
}

static void add_texts(Analysis *analysis, const Construction *built, const Activation *run,
                      UseList *found)
{
    const AstVec *texts = nodes_in(analysis, &analysis->keys, run->function.node, is_key_or_path);
    VEC_EACH (const AstNode *, node, texts) {
        const char *text = (*node)->constant.text.data;
        if (!may_lead_to(analysis->arena,
                         is_key(*node) ? without_last(analysis->arena, text) : text, built))
            continue;
        Use *use = ARENA_NEW(analysis->arena, Use);
        *use = (Use){USE_WRITE, .at = {run->function.module, *node}, .activation = run};
        VEC_PUSH(analysis->arena, found, use);
    }
}

UseList uses_by_key(Analysis *analysis, const Construction *built)
{
    UseList found = {0};
    bool is_built_later = runs_later(analysis, built, built->activation);
    VEC_EACH (const Placement, place, &built->placements) {
        if (!is_built_later && runs_later(analysis, built, place->activation))
            continue;
        ClassVec holders = classes_holding(analysis, place);
        VEC_EACH (const Class *, holder, &holders) {
            add_keys(analysis, built, *holder, &found);
            const RunVec *runs = constructor_runs(analysis, *holder);
            VEC_EACH (const Activation *, run, runs)
                add_texts(analysis, built, *run, &found);
        }
    }
    return found;
}
