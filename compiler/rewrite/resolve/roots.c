/* What is run of the statements that the focus reaches, and in which order.
 *
 * 1. All classes and public functions, as a caller that was not submitted would call them: each
 *    parameter is its default or ATOM_EXTERNAL.
 * 2. The methods of each class, once for all its instances together.
 * 3. Whatever is still unseen: functions that nothing has called, and branches that every run has
 *    decided against. The latter are speculative. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <stdlib.h>

enum {
    MAX_METHOD_ROUNDS = 16,
    MAX_PLAIN_RECEIVERS = 4,
};

const bool root_is_real = false;
static const bool root_is_speculative = true;

void place_reset(Interpreter *in, ModuleInfo *module, const bool *called)
{
    in->at = (Place){.module = module,
                     .context = context_new(in, called ? called : &root_is_real),
                     .region = ++in->clock,
                     .unrolled = 1};
}

static void root_begin(Interpreter *in, Origin root, const bool *called)
{
    ModuleInfo *module = module_info(root.module);
    place_reset(in, module, called);
    in->at.frame = module->frame;
    in->trail.count = 0;

    in->root = (Root){.is_context = module->view.is_context};
}

static Value receiver_for(Interpreter *in, const Definition *definition, Value instances)
{
    Binding binding = definition->first->function->binding;
    if (!definition->cls || binding == BINDS_NOTHING)
        return NO_VALUE;
    if (binding == BINDS_CLASS)
        return name_at(in, value_of(definition->cls->atom), definition->at, true);
    return instances.count ? instances : in->external;
}

static void call_root(Interpreter *in, void *instances)
{
    Definition *definition = in->root.definition;
    const Atom *function = definition->first;
    Value receiver = receiver_for(in, definition, *(Value *)instances);
    if (receiver.count)
        function = function_bind(in, function, receiver).items[0];
    Call call = call_open(in, NOWHERE, in->external);
    Value result = call_function(in, function, &call);
    VEC_PUSH(in->arena, &definition->root_results, result);
    concern_giver(in, definition);
    if (!value_has(result, ATOM_FUNCTION))
        note_escape(in, result, in->external, definition->at);
}

static void call_as_root(Interpreter *in, Definition *definition, Value instances)
{
    in->root.definition = definition;
    in->root.cls = definition->cls;
    in->root.is_entry |= definition->continues_entry;
    run_guarded(in, definition->at, call_root, &instances);
}

static void construct_root(Interpreter *in, void *subject)
{
    ClassInfo *cls = subject;
    Call call = call_open(in, NOWHERE, in->external);
    Value built = construct(in, cls->atom, &call);
    if (!built.count || built.items[0]->kind != ATOM_INSTANCE)
        return;
    cls->root_instance = built.items[0];
    if (!cls->view.is_network && cls->record != RECORD_ENUM)
        note_settings(in, cls->root_instance);
}

static void run_class(Interpreter *in, ClassInfo *cls, Definition *uncovered)
{
    root_begin(in, cls->view.definition, uncovered ? &root_is_speculative : &cls->called);
    const Entry *constructor = class_member(&cls->view, in->names.init, NULL);
    if (constructor && constructor->cell.value.count &&
        constructor->cell.value.items[0]->kind == ATOM_FUNCTION)
        in->root.definition = constructor->cell.value.items[0]->function->definition;
    in->root.cls = cls;
    in->root.is_exhaustive = uncovered;
    run_begin(in, cls->view.definition, NOWHERE);
    run_guarded(in, cls->view.definition, construct_root, cls);
    concern_class(in, cls);
    Definition *own = in->root.definition;
    if (own)
        concern_giver(in, own);
    if (own && !own->cls)
        own->forwards_to.count = 0;
}

static bool is_public_function(const Definition *definition)
{
    const Atom *function = definition->first;
    return function && definition->at.node->kind != AST_LAMBDA && function->name[0] != '_' &&
           definition->scope->parent->kind == SCOPE_MODULE;
}

bool is_entry(const Definition *definition)
{
    const ApiSymbol *base = definition->cls->view.framework_base;
    return base ? string_equal(definition->first->name, base->framework->entry)
                : string_equal(definition->first->name, framework_torch.entry) ||
                      string_equal(definition->first->name, framework_mindspore.entry);
}

static bool is_constructor(const Interpreter *in, const Definition *definition)
{
    Name name = definition->first->name;
    return definition->cls && (name == in->names.init || name == in->names.post_init);
}

/* The instances that do not override the method; `all` itself if none does. */
static Value inheritors(Interpreter *in, Value all, const Entry *method)
{
    const Class *cls = NULL;
    bool inherits = false;
    size_t start = gather_begin(in);
    VALUE_EACH (instance, all) {
        if (class_of(instance) != cls) {
            cls = class_of(instance);
            inherits = class_member(cls, method->key, NULL) == method;
        }
        if (inherits)
            gather(in, value_of(instance));
    }
    if (in->gathered.count - start < all.count)
        return gather_end(in, start);
    in->gathered.count = start;
    return all;
}

static Definition *method_in(const ClassInfo *cls, const Entry *member)
{
    const Atom *atom = member->cell.value.count ? member->cell.value.items[0] : NULL;
    if (!atom || atom->kind != ATOM_FUNCTION || !member->key)
        return NULL;
    Definition *definition = atom->function->definition;
    return definition->cls == cls && definition->first ? definition : NULL;
}

static void run_method(Interpreter *in, ClassInfo *cls, const Entry *member, Value instances,
                       bool real, Loop *loop)
{
    Definition *definition = method_in(cls, member);
    bool is_bound = definition->first->function->binding == BINDS_INSTANCE ||
                    definition->first->function->binding == BINDS_PROPERTY;
    bool has_run = is_bound ? definition->ran_in_constructor ||
                                  (definition->last_receiver.items == instances.items &&
                                   definition->last_entered >= loop->start)
                            : definition->runs > 0;
    if (is_constructor(in, definition) || (has_run && !is_entry(definition)))
        return;
    instances = receivers_for(in, definition, inheritors(in, instances, member));
    if (!instances.count)
        return;
    const bool *called = is_entry(definition) ? &root_is_real : &definition->called;
    root_begin(in, definition->at, real ? called : &root_is_speculative);
    in->at.loop = loop;
    in->root.is_entry = is_entry(definition);
    call_as_root(in, definition, instances);
}

/* Methods may be called in any order, so they run again if one changes what another has read. */
static void run_methods_on(Interpreter *in, ClassInfo *cls, Value instances, bool real)
{
    const Table *table = cls->members->table;
    if (!instances.count || !table)
        return;
    survey_instances(in, instances);
    Loop loop;
    in->at.loop = NULL;
    loop_begin(in, &loop, NULL);
    do {
        for (int entries_first = 1; entries_first >= 0; entries_first--) {
            for (size_t i = 0; i < table->entries.count; i++) {
                const Definition *method = method_in(cls, table->entries.items[i]);
                if (method && is_entry(method) == entries_first)
                    run_method(in, cls, table->entries.items[i], instances, real, &loop);
            }
        }
        idle_reset(in);
    } while (loop.turn == 0 && loop_again(in, &loop));
    in->at.loop = NULL;
}

/* Of objects that have nothing to do with layers, a few stand for all. */
static Value select_instances(Interpreter *in, Value instances, bool real)
{
    size_t plain = 0;
    size_t start = gather_begin(in);
    VALUE_EACH (instance, instances) {
        if (instance->object->context->real != real)
            continue;
        bool matters = value_holds_layers(value_of(instance));
        if (matters || plain++ < MAX_PLAIN_RECEIVERS)
            gather(in, value_of(instance));
    }
    return gather_end(in, start);
}

static bool run_methods(Interpreter *in)
{
    bool has_run = false;
    contexts_settle(in);
    size_t class_count = in->result.classes.count;
    size_t settled = in->contexts.count;
    for (size_t i = 0; i < class_count; i++) {
        ClassInfo *cls = class_info(in->result.classes.items[i]);
        size_t end = cls->instances_run;
        while (end < cls->instances.count &&
               cls->instances.items[end]->object->context->index < settled)
            end++;
        if (end == cls->instances_run || cls->rounds == MAX_METHOD_ROUNDS)
            continue;
        Value fresh = {cls->instances.items + cls->instances_run, end - cls->instances_run};
        cls->instances_run = end;
        cls->rounds++;
        run_methods_on(in, cls, select_instances(in, fresh, true), true);
        run_methods_on(in, cls, select_instances(in, fresh, false), false);
        has_run = true;
    }
    return has_run;
}

static bool has_unseen_code(const Definition *definition)
{
    const uint8_t *flags = module_info(definition->at.module)->flags;
    VEC_EACH (const AstNode *, node, &definition->pruned)
        if (!(flags[(*node)->index] & NODE_VISITED))
            return true;
    return !definition->runs;
}

static void run_definition(Interpreter *in, Definition *definition, bool exhaustive)
{
    ClassInfo *cls = definition->cls;
    root_begin(in, definition->at, exhaustive ? &root_is_speculative : &definition->called);
    in->root.is_exhaustive = exhaustive;
    /* An exhaustive run does what cannot happen, so it gets one instance to do it to. */
    Value instances = cls && cls->root_instance ? value_of(cls->root_instance) : NO_VALUE;
    call_as_root(in, definition, instances);
}

static bool cover(Interpreter *in, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        Definition *definition = in->root_definitions.items[i];
        if (definition->first && !definition->runs)
            run_definition(in, definition, false);
    }
    for (size_t i = from; i < to; i++) {
        Definition *definition = in->root_definitions.items[i];
        if (!definition->first || !has_unseen_code(definition))
            continue;
        if (definition->cls && definition->first->name == in->names.init)
            run_class(in, definition->cls, definition);
        if (has_unseen_code(definition))
            run_definition(in, definition, true);
    }
    return from < to;
}

/* Configurations go first, since networks read them. */
static size_t run_classes(Interpreter *in, size_t from)
{
    size_t to = in->root_classes.count;
    for (int networks = 0; networks <= 1; networks++)
        for (size_t i = from; i < to; i++)
            if (in->root_classes.items[i]->view.is_network == networks)
                run_class(in, in->root_classes.items[i], NULL);
    return to;
}

/* So that the branches which its defaults and callers decide against are seen too. */
static void visit_constructor(Interpreter *in, const ClassInfo *cls)
{
    Origin definition = cls->view.definition;
    AST_EACH (member, definition.node->class_def.body)
        if (ast_is_function(member) && member->function.name == in->names.init)
            reach_visit(in->reach, definition.module->index, member);
}

static void add_root(Interpreter *in, ModuleInfo *module, const AstNode *node)
{
    void *note =
        is_def_or_class(node) || node->kind == AST_LAMBDA ? module->notes[node->index] : NULL;
    if (!note)
        return;
    if (node->kind == AST_CLASS_DEF && !((ClassInfo *)note)->is_root) {
        ClassInfo *cls = note;
        cls->is_root = true;
        visit_constructor(in, cls);
        VEC_PUSH(in->arena, &in->root_classes, cls);
    } else if (node->kind != AST_CLASS_DEF && !((Definition *)note)->is_root) {
        ((Definition *)note)->is_root = true;
        VEC_PUSH(in->arena, &in->root_definitions, note);
        if (((Definition *)note)->cls)
            ((Definition *)note)->cls->instances_run = 0; /* this method may not have seen them */
    }
}

void roots_offer(Interpreter *in, ModuleInfo *module, const AstNode *node)
{
    if ((is_def_or_class(node) || node->kind == AST_LAMBDA) && reach_has(in->reach, node))
        add_root(in, module, node);
}

static int compare_reached(const void *left_item, const void *right_item)
{
    const Reached *left = left_item;
    const Reached *right = right_item;
    if (left->file != right->file)
        return left->file < right->file ? -1 : 1;
    return (left->code->index > right->code->index) - (left->code->index < right->code->index);
}

static void run_script(Interpreter *in, void *block)
{
    execute_block(in, ((const AstNode *)block)->branch.body);
}

static void run_main_block(Interpreter *in, Origin block)
{
    root_begin(in, block, NULL);
    run_begin(in, origin_of(in, block.module->tree->root), NOWHERE);
    run_guarded(in, block, run_script, (void *)block.node);
}

static void take_statement(Interpreter *in, Reached reached)
{
    ModuleInfo *module = in->files[reached.file];
    const AstNode *statement = reached.code;
    module_run(in, module);
    if (!reached.is_new) {
        concern_again(in, module, outer_statement(statement));
        return;
    }
    add_root(in, module, outer_statement(statement)); /* a method needs an instance */
    if (is_main_block(statement))
        run_main_block(in, (Origin){&module->view, statement});
    for (const AstNode *node = statement; node && node->kind != AST_MODULE;) {
        roots_offer(in, module, node);
        bool is_other_method =
            ast_is_function(node) && node != statement && statement->kind == AST_CLASS_DEF;
        node = is_other_method ? ast_skip(node, statement) : ast_next(node, statement);
    }
}

/* Runs the modules of the statements that have been reached, which may reach more. */
static bool take_reached(Interpreter *in)
{
    VEC(Reached) batch = {0};
    for (Reached next; reach_next(in->reach, &next);)
        VEC_PUSH(in->arena, &batch, next);
    if (batch.count > 1)
        qsort(batch.items, batch.count, sizeof(Reached), compare_reached);
    VEC_EACH (const Reached, reached, &batch)
        take_statement(in, *reached);
    return batch.count > 0;
}

typedef struct {
    size_t classes, functions, covered;
    bool has_reserved;
} Progress;

/* The first step that has anything to do; false if none has. */
static bool advance(Interpreter *in, Progress *done)
{
    if (take_reached(in))
        return true;
    if (done->classes < in->root_classes.count) {
        done->classes = run_classes(in, done->classes);
        return true;
    }
    if (done->functions < in->root_definitions.count) {
        for (; done->functions < in->root_definitions.count; done->functions++)
            if (is_public_function(in->root_definitions.items[done->functions]))
                run_definition(in, in->root_definitions.items[done->functions], false);
        return true;
    }
    if (!done->has_reserved)
        reserve_work_for_methods(in);
    done->has_reserved = true;
    bool has_run = run_methods(in);
    size_t from = done->covered;
    done->covered = in->root_definitions.count;
    return cover(in, from, done->covered) || has_run || concern_after_unsettling(in);
}

void roots_run(Interpreter *in)
{
    Progress done = {0};
    while (advance(in, &done))
        continue;
}
