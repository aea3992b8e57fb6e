#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/analysis/constructor_code.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/stage.h"
#include <string.h>

/* The instances of a submitted class share their walks. */
static const void *holder_key(const Construction *holder)
{
    return holder->cls->definition.node ? (const void *)holder->cls : holder;
}

static UseList *list_under(Arena *arena, Map *lists, const void *key)
{
    UseList *list = map_get_pointer(lists, key);
    if (!list) {
        list = ARENA_NEW(arena, UseList);
        map_put_pointer(arena, lists, key, list);
    }
    return list;
}

static void index_walks(Analysis *analysis)
{
    Arena *arena = analysis->arena;
    list_under(arena, &analysis->walks_by_holder, analysis);
    VEC_EACH (Use, use, &analysis->resolution->member_uses) {
        VALUE_EACH (network, use->other.items[0]->receiver) {
            if (network->kind == ATOM_INSTANCE)
                VEC_PUSH(arena,
                         list_under(arena, &analysis->walks_by_holder,
                                    holder_key(network->construction)),
                         use);
        }
    }
}

/* What stands above a layer. */
typedef struct {
    UseList walks;
    ClassVec classes;
} Above;

typedef struct {
    Analysis *analysis;
    Map seen; /* holders and uses */
    Above *found;
} Ascent;

static bool is_new(Ascent *ascent, const void *key)
{
    bool is_seen = map_get_pointer(&ascent->seen, key);
    map_put_pointer(ascent->analysis->arena, &ascent->seen, key, ascent);
    return !is_seen;
}

static void ascend(Ascent *ascent, const Construction *holder);

static void ascend_from(Ascent *ascent, const Construction *built)
{
    VEC_EACH (Placement, placement, &built->placements)
        ascend(ascent, placement->holder);
}

static void ascend(Ascent *ascent, const Construction *holder)
{
    if (!is_new(ascent, holder_key(holder)))
        return;
    const UseList *own = map_get_pointer(&ascent->analysis->walks_by_holder, holder_key(holder));
    for (size_t i = 0; own && i < own->count; i++) {
        if (is_new(ascent, own->items[i]))
            VEC_PUSH(ascent->analysis->arena, &ascent->found->walks, own->items[i]);
    }
    const Class *cls = holder->cls;
    if (cls->definition.node)
        VEC_PUSH(ascent->analysis->arena, &ascent->found->classes, cls);
    else
        ascend_from(ascent, holder);
    for (size_t i = 0; cls->definition.node && i < cls->constructions.count; i++)
        ascend_from(ascent, cls->constructions.items[i]);
}

/* Above one place of the layer, or with none given, above all. */
static const Above *above(Analysis *analysis, const Construction *built, const Placement *place)
{
    if (!analysis->walks_by_holder.count)
        index_walks(analysis);
    const void *key = place ? holder_key(place->holder) : &built->placements;
    Above *found = map_get_pointer(&analysis->walks, key);
    if (found)
        return found;
    Ascent ascent = {analysis, .found = ARENA_NEW(analysis->arena, Above)};
    map_put_pointer(analysis->arena, &analysis->walks, key, ascent.found);
    if (place)
        ascend(&ascent, place->holder);
    else
        ascend_from(&ascent, built);
    return ascent.found;
}

UseList walks_over(Analysis *analysis, const Construction *built)
{
    return above(analysis, built, built->placements.count == 1 ? built->placements.items : NULL)
        ->walks;
}

ClassVec classes_holding(Analysis *analysis, const Placement *place)
{
    return above(analysis, NULL, place)->classes;
}

const Class *walk_tested_class(const Use *use)
{
    return use->other.items[0]->cls;
}

bool class_passes_test(const Class *cls, const Class *tested)
{
    return class_derives_from(cls, tested) || api_is_subclass(cls->framework_base, tested->symbol);
}

UseList writes_of(Analysis *analysis, const Construction *built, const char *name)
{
    UseList writes = {0};
    VEC_EACH (const Use, use, &built->uses) {
        if (use->kind == USE_WRITE && string_equal(use->name, name))
            VEC_PUSH(analysis->arena, &writes, use);
    }
    UseList walks = walks_over(analysis, built);
    VEC_EACH (const Use *, walk, &walks) {
        const Class *tested = walk_tested_class(*walk);
        if ((*walk)->kind == USE_WRITE && string_equal((*walk)->name, name) &&
            (!tested || class_passes_test(built->cls, tested)))
            VEC_PUSH(analysis->arena, &writes, *walk);
    }
    return writes;
}

/* Whether the constructor of a class that holds the layer, and has built it, makes the walk. What
 * other code does to a finished network, as to quantise it or to record features, comes after any
 * edit. */
static bool is_part_of_building(Analysis *analysis, const Construction *built, const Use *walk)
{
    for (const Activation *run = walk->activation; run; run = run->caller) {
        const AstNode *function = run->function.node;
        if (!function || !ast_is_function(function) ||
            !string_equal(function->function.name, "__init__"))
            continue;
        for (const Construction *owner = built->owner; owner; owner = owner->owner) {
            if (run->cls && class_derives_from(owner->cls, run->cls))
                return use_stage(analysis, built, walk) == STAGE_BUILDING;
        }
    }
    return false;
}

static bool is_of_member(const Use *walk, const ClassVec *holders)
{
    VALUE_EACH (member, walk->other) {
        VALUE_EACH (network, member->kind == ATOM_MEMBER ? member->receiver : (Value){0}) {
            /* A framework's container stands for the class that has built it. */
            const Construction *walked =
                network->kind == ATOM_INSTANCE ? network->construction : NULL;
            walked = walked && !walked->cls->definition.node ? walked->owner : walked;
            for (size_t i = 0; walked && i < holders->count; i++) {
                if (holders->items[i] == walked->cls)
                    return true;
            }
        }
    }
    return false;
}

bool walk_meets_while_built(Analysis *analysis, const Construction *built, const Use *walk)
{
    return is_part_of_building(analysis, built, walk) &&
           is_of_member(walk, &above(analysis, built, NULL)->classes);
}

const Use *early_write_of(Analysis *analysis, const Construction *built, const char *name)
{
    UseList writes = writes_of(analysis, built, name);
    VEC_EACH (const Use *, write, &writes) {
        if (use_stage(analysis, built, *write) == STAGE_BUILDING)
            return *write;
    }
    return NULL;
}

bool lists_only_children(const AstNode *iterable)
{
    static const char *const listings[] = {"_cells",     "_modules",       "cells", "children",
                                           "name_cells", "named_children", NULL};
    for (const AstNode *node = iterable; node; node = ast_next(node, iterable)) {
        if (node->kind == AST_ATTRIBUTE && string_is_one_of(node->attribute.attr, listings))
            return true;
    }
    return false;
}

/* Whether the `if` that a test decides puts another layer in some place. */
static bool leads_to_swap(const AstNode *test)
{
    static const char *const setters[] = {
        "add_module", "insert_child_to_cell", "register_module", "set_submodule", "setattr", NULL};
    const AstNode *branch = ast_statement_of(test);
    for (const AstNode *node = branch->kind == AST_IF ? branch : NULL;
         node &&
         node->span.start < branch->branch.body.items[branch->branch.body.count - 1]->span.end;
         node = ast_next(node, branch)) {
        Name callee = node->kind == AST_CALL ? graph_last_name(node->call.func) : NULL;
        bool sets_own = callee && node->call.args.count && test->kind == AST_CALL &&
                        test->call.args.count &&
                        ast_equal(node->call.args.items[0], test->call.args.items[0]);
        if ((callee && string_is_one_of(callee, setters) && !sets_own) ||
            (node->kind == AST_SUBSCRIPT && node->context == CONTEXT_STORE &&
             lists_only_children(node->subscript.value)))
            return true;
    }
    return false;
}

static const UseList *swapping_tests(Analysis *analysis, const Class *cls)
{
    UseList *tests = map_get_pointer(&analysis->swapping_tests, cls);
    if (tests)
        return tests;
    tests = list_under(analysis->arena, &analysis->swapping_tests, cls);
    VEC_EACH (const Naming *const, naming, &analysis->resolution->namings) {
        for (size_t i = 0; (*naming)->cls && i < (*naming)->uses.count; i++) {
            const Use *use = &(*naming)->uses.items[i];
            if ((use->kind == USE_TYPE_TEST || use->kind == USE_COMPARE) && !use->speculative &&
                class_passes_test(cls, (*naming)->cls) && leads_to_swap(use->at.node))
                VEC_PUSH(analysis->arena, tests, use);
        }
    }
    return tests;
}

const Use *early_swap_of(Analysis *analysis, const Construction *built)
{
    const UseList *tests = swapping_tests(analysis, built->cls);
    VEC_EACH (const Use *const, test, tests) {
        if (walk_meets_while_built(analysis, built, *test))
            return *test;
    }
    return NULL;
}

static bool calls_itself(const AstNode *function, const AstNode *loop)
{
    for (const AstNode *node = loop; ast_is_function(function) && node;
         node = ast_next(node, loop)) {
        if (node->kind == AST_CALL && graph_last_name(node->call.func) == function->function.name)
            return true;
    }
    return false;
}

bool walk_is_shallow(const Use *use)
{
    const AstNode *step = use->at.node;
    for (const Activation *run = use->activation; run && step;
         step = run->call.node, run = run->caller) {
        for (const AstNode *loop = ast_ancestor(step, AST_FOR); loop;
             loop = ast_ancestor(loop, AST_FOR)) {
            if (lists_only_children(loop->for_loop.iter))
                return !calls_itself(run->function.node, loop);
        }
    }
    return false;
}

bool walk_reads_class_name(const Use *use)
{
    const AstNode *function = function_around(use->at.node);
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (node->kind == AST_ATTRIBUTE && string_equal(node->attribute.attr, "__name__"))
            return true;
    }
    return false;
}

bool walk_may_pick_name(const Use *use, const char *name)
{
    for (const AstNode *branch = ast_ancestor(use->at.node, AST_IF); branch;
         branch = ast_ancestor(branch, AST_IF)) {
        const AstNode *test = branch->branch.test;
        for (const AstNode *node = test; node; node = ast_next(node, test)) {
            if (ast_is_constant(node, CONSTANT_STR) && strcasestr(name, node->constant.text.data))
                return true;
        }
    }
    return false;
}

Name walk_asks_for(Compilation *comp, const Use *use)
{
    const AstNode *branch = ast_ancestor(use->at.node, AST_IF);
    const AstNode *test = branch && !ast_ancestor(branch, AST_IF) ? branch->branch.test : NULL;
    if (!test || test->kind != AST_CALL || !ast_is_name(test->call.func, "hasattr") ||
        test->call.args.count != 2 || !ast_is_constant(test->call.args.items[1], CONSTANT_STR))
        return NULL;
    AstList body = branch->branch.body;
    bool is_inside = use->at.node->span.end <= body.items[body.count - 1]->span.end;
    return is_inside ? intern(comp, test->call.args.items[1]->constant.text) : NULL;
}
