/* Type tests are never rewritten. Those whose outcome an edit changes get a warning. */
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/plan/checks.h"
#include "compiler/rewrite/plan/new_class.h"
#include <string.h>

/* The edited layers of one class. */
typedef struct {
    const Class *cls;
    NewClass new_class;
    bool subclassed;
    Map instances;
    Map holders; /* the containers, and the classes of the networks, that hold them at any depth */
} Edited;

/* One class that a test names. */
typedef struct {
    const Class *cls;
    const Use *use;
} Test;

typedef VEC(Test) TestVec;

static void mark_holders(Arena *arena, Map *holders, const Construction *built);

static void mark_holder(Arena *arena, Map *holders, const Construction *holder)
{
    const Class *cls = holder->cls;
    const void *key = cls->definition.node ? (const void *)cls : holder;
    if (map_get_pointer(holders, key))
        return;
    map_put_pointer(arena, holders, key, (void *)key);
    if (!cls->definition.node)
        mark_holders(arena, holders, holder);
    for (size_t i = 0; cls->definition.node && i < cls->constructions.count; i++)
        mark_holders(arena, holders, cls->constructions.items[i]);
}

static void mark_holders(Arena *arena, Map *holders, const Construction *built)
{
    VEC_EACH (Placement, placement, &built->placements)
        mark_holder(arena, holders, placement->holder);
}

static bool holds_edited(const Edited *edited, Value networks)
{
    VALUE_EACH (atom, networks) {
        if (atom->kind != ATOM_INSTANCE || map_get_pointer(&edited->holders, atom->construction) ||
            map_get_pointer(&edited->holders, atom->construction->cls))
            return true;
    }
    return false;
}

static bool is_table_key(const Use *use)
{
    return use->kind == USE_COMPARE && use->at.node->parent->kind == AST_DICT && !use->other.count;
}

/* A constructor's own walks are made before its layers are wrapped. */
static bool lists_finished_children(const Use *use)
{
    for (const Activation *run = use->activation; run; run = run->caller) {
        const AstNode *function = run->function.node;
        if (function && ast_is_function(function) &&
            string_equal(function->function.name, "__init__"))
            return false;
    }
    const AstNode *loop = ast_ancestor(use->at.node, AST_FOR);
    return walk_is_shallow(use) || (loop && loop->for_loop.iter->kind == AST_ATTRIBUTE);
}

/* A walk over all of a network's layers still finds one that has been wrapped. */
static bool may_test_edited(const Edited *edited, const Use *use)
{
    VALUE_EACH (atom, use->other) {
        if (atom->kind == ATOM_INSTANCE && map_get_pointer(&edited->instances, atom->construction))
            return true;
        bool is_any =
            atom->kind == ATOM_UNKNOWN || atom->kind == ATOM_EXTERNAL ||
            (atom->kind == ATOM_CLASS && use->kind == USE_COMPARE && atom->cls == edited->cls);
        if (!edited->new_class.wraps &&
            (is_any || (atom->kind == ATOM_MEMBER && holds_edited(edited, atom->receiver))))
            return true;
        if (atom->kind == ATOM_MEMBER && holds_edited(edited, atom->receiver) &&
            lists_finished_children(use))
            return true;
    }
    return is_table_key(use) && !edited->new_class.wraps;
}

static bool is_type_of(const AstNode *node)
{
    return (node->kind == AST_CALL && ast_is_name(node->call.func, "type")) ||
           (node->kind == AST_ATTRIBUTE && string_equal(node->attribute.attr, "__class__"));
}

/* `table[type(m)]`, `table.get(m.__class__)` or `type(m) in table`, of whatever table. */
static bool looks_up_by_type(const Module *module)
{
    const AstNode *root = module->tree->root;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        const AstNode *parent = is_type_of(node) ? node->parent : NULL;
        if (!parent)
            continue;
        bool is_key =
            parent->first_child != node &&
            (parent->kind == AST_SUBSCRIPT ||
             (parent->kind == AST_CALL && string_equal(graph_last_name(parent->call.func), "get")));
        if (is_key || (parent->kind == AST_COMPARE && (parent->compare.ops.items[0] == OP_IN ||
                                                       parent->compare.ops.items[0] == OP_NOT_IN)))
            return true;
    }
    return false;
}

/* `type(m) is C` or `m.__class__ == C`; or `{C: ...}` in a file that looks layers up by type. */
static bool compares_type(const Use *use)
{
    if (is_table_key(use))
        return looks_up_by_type(use->at.module);
    AST_EACH_CHILD (operand, use->at.node) {
        if (is_type_of(operand))
            return true;
    }
    return false;
}

static bool is_instance_test(const Use *use)
{
    const AstNode *test = use->at.node;
    return use->kind == USE_TYPE_TEST &&
           !(test->kind == AST_CALL && ast_is_name(test->call.func, "issubclass"));
}

static bool passed_before(const Edited *edited, const Class *cls, const Use *use)
{
    if (use->kind == USE_COMPARE)
        return cls == edited->cls && compares_type(use);
    return is_instance_test(use) && class_passes_test(edited->cls, cls);
}

static bool passes_now(const Edited *edited, const Class *cls, const Use *use)
{
    const NewClass *new_class = &edited->new_class;
    if (use->kind != USE_COMPARE)
        return new_class_is_instance(new_class, cls);
    if (new_class->is_same)
        return !edited->subclassed && cls == edited->cls;
    return new_class->cls ? new_class->cls == cls
                          : new_class->symbol && new_class->symbol == cls->symbol;
}

static TestVec find_tests(const RulePass *pass)
{
    TestVec tests = {0};
    VEC_EACH (const Naming *const, naming, &pass->resolution->namings) {
        for (size_t i = 0; (*naming)->cls && i < (*naming)->uses.count; i++) {
            const Use *use = &(*naming)->uses.items[i];
            if (use->kind == USE_TYPE_TEST || use->kind == USE_COMPARE)
                VEC_PUSH(pass->arena, &tests, (Test){(*naming)->cls, use});
        }
    }
    return tests;
}

/* What holds all the classes that one test accepts. */
static const AstNode *whole_test(const Use *use)
{
    return is_table_key(use) ? use->at.node->parent : use->at.node;
}

static void check_tests(RulePass *pass, const Edited *edited, const TestVec *tests)
{
    Map still_passed = {0};
    VEC(const Use *) affected = {0};
    VEC_EACH (Test, test, tests) {
        const Use *use = test->use;
        if (passes_now(edited, test->cls, use))
            map_put_pointer(pass->arena, &still_passed, whole_test(use), (void *)use);
        else if (passed_before(edited, test->cls, use) && may_test_edited(edited, use))
            VEC_PUSH(pass->arena, &affected, use);
    }
    VEC_EACH (const Use *, use, &affected) {
        if (!map_get_pointer(&still_passed, whole_test(*use)))
            hazard_report(pass, HAZARD_TYPE_TEST, (*use)->at, edited->cls->short_name);
    }
}

/* ---- Tests of a class's name ---- */

static bool is_class_name(const AstNode *node)
{
    if (node->kind != AST_ATTRIBUTE || !string_equal(node->attribute.attr, "__name__"))
        return false;
    const AstNode *type = node->attribute.value;
    return is_type_of(type) && !ast_is_name(type->kind == AST_CALL ? type->first_child->next_sibling
                                                                   : type->first_child,
                                            "self");
}

/* The comparison that an expression is an operand of, or the call of its method; else NULL. */
static const AstNode *test_of(const AstNode *name)
{
    const AstNode *parent = name->parent;
    if (parent->kind == AST_ATTRIBUTE && parent->parent->kind == AST_CALL)
        return parent->parent;
    return parent->kind == AST_COMPARE ? parent : NULL;
}

static void add_name_tests(Arena *arena, AstVec *tests, const AstNode *name)
{
    if (test_of(name))
        VEC_PUSH(arena, tests, test_of(name));
    const AstNode *variable = name->parent->kind == AST_ASSIGN ? name->parent->first_child : NULL;
    const AstNode *function = variable && variable->kind == AST_NAME ? function_around(name) : NULL;
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (ast_is_name(node, variable->name.id) && test_of(node))
            VEC_PUSH(arena, tests, test_of(node));
    }
}

static bool picks_name(const AstNode *test, const char *name)
{
    for (const AstNode *node = test; node; node = ast_next(node, test)) {
        if (ast_is_constant(node, CONSTANT_STR) && node->constant.text.length > 2 &&
            strstr(name, node->constant.text.data))
            return true;
    }
    return false;
}

static void check_name_tests(RulePass *pass, const Module *module, const Map *classes)
{
    AstVec tests = {0};
    const AstNode *root = module->tree->root;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (is_class_name(node))
            add_name_tests(pass->arena, &tests, node);
    }
    VEC_EACH (const AstNode *, test, &tests) {
        MAP_EACH (entry, classes) {
            const Edited *edited = entry->value;
            const NewClass *new_class = &edited->new_class;
            if (!new_class->is_same && !new_class->wraps &&
                picks_name(*test, edited->cls->short_name) && !picks_name(*test, new_class->name))
                hazard_report(pass, HAZARD_TYPE_TEST, (Origin){module, *test},
                              edited->cls->short_name);
        }
    }
}

/* Nearly every file has a `__name__`, and few that of a class, so the text is asked first. */
static bool may_read_class_name(const Module *module)
{
    const char *text = module->tree && !module->is_context ? module->file->text.data : "";
    return strstr(text, "__class__.__name__") || strstr(text, ").__name__");
}

void warn_of_type_tests(RulePass *pass)
{
    Map classes = {0};
    VEC_EACH (Layer *, item, &pass->layers) {
        const Layer *layer = *item;
        NewClass new_class =
            layer->state == LAYER_EDITED ? new_class_of(pass, layer) : (NewClass){.is_same = true};
        if (new_class.is_same && !layer->subclassed)
            continue;
        const Class *cls = layer->built->cls;
        Edited *edited = map_get_pointer(&classes, cls);
        if (!edited) {
            edited = ARENA_NEW(pass->arena, Edited);
            *edited = (Edited){cls, new_class, layer->subclassed};
            map_put_pointer(pass->arena, &classes, cls, edited);
        }
        map_put_pointer(pass->arena, &edited->instances, layer->built, (void *)layer);
        mark_holders(pass->arena, &edited->holders, layer->built);
    }
    TestVec tests = classes.count ? find_tests(pass) : (TestVec){0};
    MAP_EACH (entry, &classes)
        check_tests(pass, entry->value, &tests);
    VEC_EACH (const Module *const, module, &pass->resolution->modules) {
        if (classes.count && may_read_class_name(*module))
            check_name_tests(pass, *module, &classes);
    }
}
