/* What the parts of the abstract interpreter ask of each other, file by file. */
#ifndef COMPILER_REWRITE_RESOLVE_INTERPRETER_H
#define COMPILER_REWRITE_RESOLVE_INTERPRETER_H
#include "compiler/rewrite/resolve/state.h"

/* budget.c */
void budget_start(Interpreter *in);
void budget_add_module(Interpreter *in, const AstTree *tree);
typedef void Task(Interpreter *in, void *subject);
/* Runs a root or a module-level statement, `code`, within the budget. */
void run_guarded(Interpreter *in, Origin code, Task *task, void *subject);
/* Constructors may have used it all, and no edit is sound without the calls of their layers. */
void reserve_work_for_methods(Interpreter *in);
_Noreturn void abandon(Interpreter *in);
/* Whatever allocates calls this, so that memory is bounded as time is. */
static inline void spend(Interpreter *in, size_t steps)
{
    in->result.work += steps;
    if (in->result.work > in->hard_limit)
        abandon(in);
}

/* value.c */
void values_start(Interpreter *in);
Atom *atom_new(Interpreter *in, AtomKind kind);
Atom *atom_copy(Interpreter *in, const Atom *atom);
Value value_from_constant(Interpreter *in, const AstConstant *constant);
Value value_from_integer(Interpreter *in, int64_t integer);
Value value_from_real(Interpreter *in, double real);
Value value_from_text(Interpreter *in, Str text);
Value value_from_prefix(Interpreter *in, Str prefix);
Value value_from_truth(const Interpreter *in, Truth truth);
/* A union in three steps. Gatherings nest, so anything may be evaluated between them. */
static inline size_t gather_begin(const Interpreter *in)
{
    return in->gathered.count;
}
static inline void gather(Interpreter *in, Value value)
{
    if (value.count > 1)
        spend(in, value.count / 8);
    for (size_t i = 0; i < value.count; i++)
        VEC_PUSH(in->arena, &in->gathered, value.items[i]);
}
Value gather_end(Interpreter *in, size_t start);
Value value_join(Interpreter *in, Value left, Value right);
Value value_widen_numbers(Interpreter *in, Value value);
bool value_has(Value value, AtomKind kind);
bool value_is_same(Value left, Value right);
/* Whether it is or holds a class, partial, function or instance: what a rule may be about. */
bool value_is_tracked(Value value);
bool atom_is_opaque(const Atom *atom);
bool atom_is_constant(const Atom *atom, ConstantKind kind);
bool atom_is_number(const Atom *atom);
bool atom_is_layer(const Atom *atom);
bool atom_is_submitted_network(const Atom *atom);
bool constants_are_same(const AstConstant *left, const AstConstant *right);
/* What comes out of an opaque atom when it is indexed, called or asked for an attribute. */
Value part_of_opaque(Interpreter *in, const Atom *atom);
/* The key under which a constant or class is stored, or NULL. A string's is its own Name. */
Name atom_key(Interpreter *in, const Atom *atom);

/* object.c */
Object *object_new(Interpreter *in);
const Atom *sequence_new(Interpreter *in, Form form, size_t capacity);
const Atom *dict_new(Interpreter *in);
Value tuple_of(Interpreter *in, const Value *items, size_t count);
/* A list of any length. */
Value sequence_repeating(Interpreter *in, Value item);
Value sequence_from(Interpreter *in, Form form, ElementVec elements);
bool write_is_certain(const Interpreter *in, const Object *object);
void object_append(Interpreter *in, Object *object, Element element, bool certain);
void object_extend(Interpreter *in, Object *object, ElementVec elements, bool certain);
/* After a removal or a shuffle at an unknown place. */
void object_disorder(Interpreter *in, Object *object);
bool elements_are_exact(ElementVec elements);
Value elements_join(Interpreter *in, ElementVec elements);
Entry *entry_find(const Object *object, Name key);
void entry_store(Interpreter *in, Object *object, Entry entry, bool certain);
/* Stores under each key that `key` may be. */
void entries_store(Interpreter *in, Object *object, Value key, Value value, Origin written,
                   bool certain);
/* Gathers what is under `key`, and returns whether it is there. */
Truth entry_gather(Interpreter *in, Object *object, Name key);
Truth entries_gather(Interpreter *in, Object *object, Value key);
void entries_remove(Interpreter *in, Object *object, Value key, bool certain);
void entries_copy(Interpreter *in, Object *to, Object *from, bool certain);
Value entry_key_value(Interpreter *in, Table *table, const Entry *entry);

/* frame.c */
typedef struct {
    size_t trail_mark;
    size_t undone_mark;
    Tick outer_region;
    unsigned jumps;
} Fork;

/* `spare` is a frame of the same scope that nothing refers to any more, or NULL. */
Frame *frame_new(Interpreter *in, const Scope *scope, Frame *parent, Frame *spare);
void frame_note_exit(Interpreter *in);
void frame_close(Interpreter *in, bool falls_off_end);
Value cell_read(Interpreter *in, Cell *cell);
Cell *variable_cell(Interpreter *in, const Variable *variable, Frame **holder);
Value variable_load(Interpreter *in, const AstNode *name);
void variable_store(Interpreter *in, const AstNode *binder, Value value);
/* The cell of a name that a test may narrow, or NULL. */
Cell *variable_to_narrow(Interpreter *in, const AstNode *name);
void cell_narrow(Interpreter *in, Cell *cell, Value value);
/* fork_begin, one branch, fork_switch, the other, fork_join; or, for code that may or may not run,
 * fork_begin, the code, fork_merge. */
Fork fork_begin(Interpreter *in);
void fork_switch(Interpreter *in, const Fork *fork);
void fork_join(Interpreter *in, const Fork *fork, bool first_goes_on, bool second_goes_on);
void fork_merge(Interpreter *in, const Fork *fork);
void jump_record(Interpreter *in);
void jumps_land(Interpreter *in, JumpTarget *target);

/* loops.c */
void loop_begin(Interpreter *in, Loop *loop, const AstNode *node);
/* Whether another turn is needed; if not, the loop is over. */
bool loop_again(Interpreter *in, Loop *loop);
void object_note_change(Interpreter *in, const Object *object, Value stored);
/* Tells the loops that relied on an object's extent that it has grown. */
void loops_note_growth(Interpreter *in, const Object *object);
Flow execute_for(Interpreter *in, const AstNode *node);
Flow execute_while(Interpreter *in, const AstNode *node);
Value evaluate_comprehension(Interpreter *in, const AstNode *node);

/* statements.c */
Flow execute_block(Interpreter *in, AstList block);
void assign_target(Interpreter *in, const AstNode *target, Value value, Origin written);
/* Notes code that a decided test skips, so that a later run covers it if no other does. */
void note_pruned(Interpreter *in, const AstNode *node);

/* expressions.c */
Value evaluate(Interpreter *in, const AstNode *node);
/* For an operand that may be skipped. */
Value evaluate_branch(Interpreter *in, const AstNode *node);

/* conditions.c */
Truth atom_truth(Interpreter *in, const Atom *atom);
Truth value_truth(Interpreter *in, Value value);
/* The ways to follow: both, in an exhaustive frame. */
Truth evaluate_test(Interpreter *in, const AstNode *test);
/* Narrows the variables in a test that has just been evaluated. */
void assume(Interpreter *in, const AstNode *test, bool outcome);
Value evaluate_bool_op(Interpreter *in, const AstNode *node);
Value evaluate_if_exp(Interpreter *in, const AstNode *node);

/* comparisons.c */
Truth atoms_equal(const Atom *left, const Atom *right);
Truth atom_contains(Interpreter *in, const Atom *holder, const Atom *item);
Truth atom_is_instance(const Atom *atom, Value classes);
Truth atom_is_callable(const Atom *atom);
/* The classes in the second argument of isinstance, with tuples opened. */
Value tested_classes(Interpreter *in, Value value);
Value evaluate_compare(Interpreter *in, const AstNode *node);

/* operators.c */
Value apply_operator(Interpreter *in, AstOperator op, Value left, Value right, Origin at);
Value evaluate_unary_op(Interpreter *in, const AstNode *node);

/* strings.c */
Value text_of(Interpreter *in, Value value);
Value text_concatenate(Interpreter *in, Value left, Value right);
/* `template % values` or `template.format(values)`, with `marker` starting each field. */
Value text_interpolate(Interpreter *in, const Atom *template, char marker, ElementVec values);
Value evaluate_joined_str(Interpreter *in, const AstNode *node);
Value call_text_method(Interpreter *in, const Atom *text, Name method, const Call *call);

/* items.c */
ElementVec iterate(Interpreter *in, Value iterable, Origin at);
/* For a target of fixed length: something opaque is taken to have that length too. */
ElementVec iterate_fixed(Interpreter *in, Value iterable, Origin at);
/* For an operation that makes a new sequence of each: under a test, their number would double. */
Value merge_sequences(Interpreter *in, Value value, Form form, Origin at);
void elements_reverse(ElementVec elements);
typedef enum {
    VIEW_KEYS,
    VIEW_VALUES,
    VIEW_ITEMS,
} DictView;
ElementVec dict_view(Interpreter *in, Object *dict, DictView view);
Value item_load(Interpreter *in, Value holder, Value index, Origin at);
Value evaluate_subscript(Interpreter *in, const AstNode *node);
void item_store(Interpreter *in, const AstNode *target, Value value, Origin written);
void item_store_in(Interpreter *in, const Atom *holder, Value index, Element stored, Origin at,
                   bool certain);
void item_delete(Interpreter *in, const AstNode *target);

/* collections.c */
void dict_update(Interpreter *in, Object *dict, Value source, Origin at, bool certain);
void dict_fill(Interpreter *in, Object *dict, const Call *call, bool certain);
Value call_collection_method(Interpreter *in, const Atom *self, Name method, const Call *call,
                             bool certain);
Value value_copy(Interpreter *in, Value value, bool deep, Origin at);

/* attributes.c */
/* A module, submitted or a framework's. */
bool atom_is_namespace(const Atom *atom);
/* Whether the attribute that `at` reads or writes is one of the running method's `self`. */
bool is_through_self(const Interpreter *in, Origin at);
Value evaluate_attribute(Interpreter *in, const AstNode *node);
Value attribute_load(Interpreter *in, Value holder, Name name, Origin at);
/* getattr: `found` tells whether the default is needed. */
Value attribute_load_computed(Interpreter *in, Value holder, Value name, Origin at, Truth *found);
/* A method that the instance's submitted classes define, bound; else nothing. */
Value special_method(Interpreter *in, const Atom *instance, Name name);
Value method_of_library(Interpreter *in, Value receiver, Name name);
Value classes_of(Interpreter *in, Value instances, Origin at);
/* The class that `naming` names is built at `at`. */
void note_rebuild(Interpreter *in, const Naming *naming, Origin at);

/* stores.c */
void attribute_store(Interpreter *in, Value holder, Value name, Value value, Origin at,
                     Origin written);
void attribute_store_named(Interpreter *in, Value holder, Name name, Value value, Origin at,
                           Origin written);
/* Unless it is `certain`, the attribute may also keep what it has. */
void attribute_store_if(Interpreter *in, const Atom *holder, Name name, Element stored, Origin at,
                        bool certain);

/* modules.c */
void modules_register(Interpreter *in);
/* Does nothing if it has started. */
void module_run(Interpreter *in, ModuleInfo *module);
/* The cell of a global, with any pending import made; NULL if the module has no such variable. */
Cell *module_cell(Interpreter *in, ModuleInfo *module, Name name);
Name module_qualify(Interpreter *in, const ModuleInfo *module, Name name);
/* What a star import of `star` brings under that name, or nothing. */
Value star_member(Interpreter *in, const Atom *star, Name name, unsigned depth);
/* Nothing if it has none. */
Value module_member(Interpreter *in, ModuleInfo *module, Name name);
/* What it lacks is taken to come from a file that was not sent. */
Value module_attribute(Interpreter *in, ModuleInfo *module, Name name);
void module_store(Interpreter *in, ModuleInfo *module, Name name, Value value);
/* For a name that the module does not bind: from a star import, else a builtin. */
Value module_fallback(Interpreter *in, ModuleInfo *module, Name name);

/* imports.c */
Flow execute_import(Interpreter *in, const AstNode *node);
Flow execute_import_from(Interpreter *in, const AstNode *node);
/* A module, submitted or not. Nothing is run. */
const Atom *imported_module(Interpreter *in, const ModuleInfo *importer, ImportedModule name);
/* What an import statement binds to one of its aliases. */
Value imported_value(Interpreter *in, ModuleInfo *importer, const AstNode *alias);
/* Makes the pending import of a global. */
void import_pending(Interpreter *in, ModuleInfo *module, const Variable *variable);
/* importlib.import_module */
Value import_by_name(Interpreter *in, Value names);

/* concerns.c */
/* The focus's class or function, also in a partial, or an instance of that class. */
bool atom_is_in_focus(const Atom *atom);
/* Also inside a collection or a plain object; and a class or function that is concerned. */
bool value_holds_focus(Interpreter *in, Value value);
bool closes_over_focus(const Function *function);
void note_class_focus(Interpreter *in, ClassInfo *cls);
void note_library_focus(Interpreter *in, const Atom *foreign);
/* The code at `at` builds or calls the atom. */
bool value_leads_to_focus(Interpreter *in, Value value); /* also inside a network that it holds */
void concern_user(Interpreter *in, const Atom *atom, Origin at);
void concern_giver(Interpreter *in, const Definition *root);
void concern_again(Interpreter *in, const ModuleInfo *module, const AstNode *statement);
/* After its run as a root. */
void concern_class(Interpreter *in, ClassInfo *cls);
bool concern_after_unsettling(Interpreter *in); /* false if no class has been unsettled */
/* The running root has passed on one of its own parameters, where it bears on the focus. */
void concern_root(Interpreter *in, const Atom *focus);
void concern_computed_name(Interpreter *in, const ApiSymbol *module, Origin at);
void concern_holder(Interpreter *in, const Object *object, Value stored);
void note_forwarding(Interpreter *in, Origin callee, const Call *call);
void note_held_name(Interpreter *in, const Atom *layer, Name name);

/* settling.c */
bool layer_is_settled(Interpreter *in, const Atom *atom);
bool call_is_settled(const Atom *callee, const AstNode *call);
bool class_is_settled(const ClassInfo *cls);
/* Does nothing once it has been unsettled. */
void class_settle(ClassInfo *cls);
void class_unsettle(Interpreter *in, ClassInfo *cls);

/* lookups.c */
/* Whether it is the dotted name of a class or function of the focus. */
bool text_spells_focus(Interpreter *in, Str text);
/* What `at` finds by an unknown name in an unknown module. */
Value unknown_member(Interpreter *in, Origin at);
/* A layer may be built from the hint at `at`. */
void note_hint_used(Interpreter *in, const Atom *hint, Origin at);
Builtin builtin_locate, builtin_import, builtin_eval;

/* detours.c */
bool call_brings_focus(Interpreter *in, const Call *call);
bool is_detour(Interpreter *in, const Atom *callee, const Call *call);
bool may_take_detour(const Interpreter *in, const Atom *callee, const Call *call);
bool is_needless_forward(Interpreter *in, const Atom *callee, const Call *call);
/* A network around a finished one, such as a feature extractor, can only call its layers. */
bool is_needless_wrapper(Interpreter *in, const ClassInfo *cls, const Call *call);

/* receivers.c */
/* Notes which of their attributes hold the focus. */
void survey_instances(Interpreter *in, Value instances);
bool method_may_touch_focus(Interpreter *in, const Definition *method, Value surveyed);
/* Those of the surveyed instances that the method is worth running on. */
Value receivers_for(Interpreter *in, const Definition *method, Value instances);

/* registries.c */
/* Before an object's contents are relied on: runs the modules that may add to it, if it is global.
 */
void registry_fill(Interpreter *in, Object *object);

/* needs.c */
void visit_users_of_unseen_code(Interpreter *in);
/* Whether it is a library that was not sent, whose layers may have the focus inside. */
bool may_give_sought_layers(Interpreter *in, const Atom *module);
/* Whether the name is of a module that was not sent, and is neither Python's nor a framework's. */
bool can_be_sent(Interpreter *in, Name name);
void note_loose_import(Interpreter *in, const ModuleInfo *importer, Name name);
/* What a library's thing gives when it is called or indexed. */
Value result_of_foreign(Interpreter *in, const Atom *foreign);
/* The atom is run as a layer, is a base of a class that is built, or decides a match. */
void need_source_of(Interpreter *in, const Atom *atom);
/* The atom is put into a container of layers at `at`, or called there as a network's attribute. */
void note_run_as_layer(Interpreter *in, const Atom *atom, Origin at);
void note_called(Interpreter *in, const Atom *callee, Origin call);
/* The focus's class or function is handed to `callee`. */
void need_own_receiver(Interpreter *in, const Class *network, Value callee);
void need_receiver(Interpreter *in, Value callee);

/* holders.c */
void visit_holders_of_library_layers(Interpreter *in, size_t file);

/* foreign.c */
const Atom *foreign_named(Interpreter *in, Name qualified);
const Atom *foreign_symbol(Interpreter *in, const ApiSymbol *symbol);
const Atom *foreign_member(Interpreter *in, const Atom *parent, Name name);
Value call_foreign(Interpreter *in, const Atom *callee, const Call *call);

/* builtins.c */
/* NULL if Python has no such builtin. */
const Atom *builtin_named(Interpreter *in, Name name);
Builtin builtin_dict, builtin_list, builtin_property;

/* library.c: the model of a function of the standard library, or NULL. */
Builtin *library_model(Name qualified);

/* classes.c */
ClassInfo *class_new(Interpreter *in, Name name);
void class_describe_symbol(Interpreter *in, ClassInfo *cls, const ApiSymbol *symbol);
/* Qualified as `module.Outer.name`. */
Name definition_name(Interpreter *in, Origin at, Name name);
Flow execute_class_def(Interpreter *in, const AstNode *node);
/* A submitted member, searching the MRO after `after` if that is not NULL. */
Entry *class_member(const Class *cls, Name name, const Class *after);

/* functions.c */
Flow execute_function_def(Interpreter *in, const AstNode *node);
Value evaluate_lambda(Interpreter *in, const AstNode *node);
const Value *evaluate_decorators(Interpreter *in, AstList decorators);
bool is_followed_decorator(const Atom *decorator);
void note_recursion_cut(Interpreter *in, const Arguments *running, const Call *call);
Value function_bind(Interpreter *in, const Atom *function, Value receiver);
Value call_function(Interpreter *in, const Atom *callee, const Call *call);
/* Past its wrappers, shortcuts and limits. */
Value function_run(Interpreter *in, const Atom *callee, const Call *call);
void run_begin(Interpreter *in, Origin function, Origin call);
/* False, with a gap, if the call is past a limit. */
bool may_enter(Interpreter *in, const Call *call);

/* contents.c */
/* A framework's layer or a subclass of one, built or not. */
bool value_holds_layers(Value value);
bool value_holds_built_layers(Value value);
/* A layer's class, or a function in a table, which may give one. */
bool value_holds_makers(Value value);
bool value_shows_focus(Value value);
/* It holds no layer, class of one or function, at any depth. */
bool value_is_mere_data(Value value);

/* summaries.c */
/* function_run, noting what the run shows of the function. */
Value function_enter(Interpreter *in, const Atom *callee, const Call *call);
/* False if the call has to be entered. */
bool call_summarised(Interpreter *in, const Atom *callee, const Call *call, Value *result);

/* arguments.c */
void arguments_evaluate(Interpreter *in, const AstNode *call, Arguments *arguments);
bool argument_is_positional(const Argument *argument);
/* By position or, if `keyword` is not NULL, by that; NULL if it is not passed. */
const Argument *call_argument(const Call *call, size_t position, const char *keyword);
Value call_value_at(const Call *call, size_t position);
ElementVec call_positionals(Interpreter *in, const Call *call);
Call call_without_first(const Call *call);
Arguments arguments_copy(Interpreter *in, const Arguments *given);
bool arguments_are_tracked(const Arguments *arguments);
const Signature *signature_of_symbol(Interpreter *in, const ApiSymbol *symbol);
/* A copy in the same order, with the names of parameters; the first `skipped` are taken. */
void arguments_name_in_place(Arguments *arguments, const Signature *signature, size_t skipped);
Arguments arguments_name(Interpreter *in, const Arguments *given, const Signature *signature,
                         size_t skipped);
/* What can be said of them without their guesses: overridden ones go, unknown ones become flags. */
Arguments arguments_settle(Arguments named);
/* False if a required parameter is certainly missing. */
bool arguments_suffice(const Signature *signature, bool has_receiver, const Arguments *given);
/* Fills `cells`, by each parameter's `variable`. */
void arguments_bind(Interpreter *in, const Signature *signature, const Value *defaults,
                    Value receiver, const Arguments *given, Cell *cells);

/* calls.c */
CallRecord *call_record(Interpreter *in, Origin at);
Value evaluate_call(Interpreter *in, const AstNode *node);
Value call_value(Interpreter *in, Value callees, const Call *given);
/* A call that the source implies, with positional arguments. */
Value call_implied(Interpreter *in, Value callee, Origin at, const Value *arguments, size_t count);
/* A call with any arguments, all of which are `filler`. */
Argument any_arguments(Value filler, Passing stars); /* `*filler` or `**filler` */
Call call_open(Interpreter *in, Origin at, Value filler);
Value call_unfollowed(Interpreter *in, Value callee, const Call *call);

/* instances.c */
Value construct(Interpreter *in, const Atom *atom, const Call *call);
/* `shared` is the contents of an equal instance, or NULL. */
Construction *construction_new(Interpreter *in, const Atom *cls, const Call *call, Object *shared);
/* Another like it, from the same call and with the same contents. */
const Atom *construct_again(Interpreter *in, const Construction *first);
/* So that its methods are run on it. */
void register_instance(Interpreter *in, const Atom *instance);
/* The `__init__` of the first base that was not submitted. */
void initialise_base(Interpreter *in, const Atom *instance, const Call *call);

/* leaves.c */
bool is_bystanding_layer(Interpreter *in, const Atom *atom);

/* generalise.c */
Call call_unshared(Interpreter *in, const Call *general);
void arguments_generalise(Interpreter *in, const Arguments *given, Arguments *general);

/* memo_key.c */
/* Widens what varies too much, then gives the key under which equal networks are found; an empty
 * one if the arguments are too large to compare. Valid until the next call. */
Str sharing_key(Interpreter *in, ClassInfo *cls, Arguments *given, const Arguments *named,
                const Signature *signature);
/* The same for one partial, collection or plain object. */
Str atom_contents_key(Interpreter *in, const Atom *atom);
/* The same for a call of `function`, with its arguments as they are. */
Str call_key(Interpreter *in, const Atom *function, const Arguments *arguments);

/* records.c */
Builtin builtin_namedtuple;
bool record_has_generated_constructor(const Interpreter *in, const ClassInfo *cls);
/* Then `super().__init__` is a generated one. */
bool record_inherits_fields(const ClassInfo *cls);
void record_initialise(Interpreter *in, Construction *instance, const Call *call);
void enum_wrap_members(Interpreter *in, ClassInfo *cls);
/* A configuration that only outside code passes in arrives as ATOM_EXTERNAL. So the classes that
 * the fields of `instance` hold by default are remembered, and come out of any external attribute
 * of the same name. */
void note_settings(Interpreter *in, const Atom *instance);
Value external_attribute(Interpreter *in, Name name);
Value enum_members(Interpreter *in, const Class *cls, Value name);

/* containers.c */
unsigned container_traits(const Atom *atom);
void container_fill(Interpreter *in, const Atom *container, const Call *call);
void container_add(Interpreter *in, const Atom *container, Element element, bool certain);
/* `add_module`: under a name, on any layer. */
void layer_add_named(Interpreter *in, const Atom *holder, Value name, Value layer, Origin written,
                     bool certain);
void place_layers(Interpreter *in, Value value, Placement placement);
/* An ATOM_MEMBER. */
Value any_layer_in(Interpreter *in, Value layers);
/* For `_modules` and the like; else nothing. */
Value layer_children_attribute(Interpreter *in, const Atom *layer, Name name);
bool lists_children(Name method);
/* For `modules()`, `apply(f)` and the like; else nothing. */
Value layers_walk(Interpreter *in, Value layers, Name method, const Call *call);
Value call_layer_method(Interpreter *in, const Atom *layer, Name method, const Call *call,
                        bool certain);

/* uses.c */
/* Gives each class or library function in `value` that has no naming yet the naming `at`. */
Value name_each_at(Interpreter *in, Value value, Origin at, bool computed);
static inline Value name_at(Interpreter *in, Value value, Origin at, bool computed)
{
    bool is_plain = value.count == 1 && value.items[0]->kind != ATOM_CLASS &&
                    value.items[0]->kind != ATOM_FOREIGN;
    return is_plain ? value : name_each_at(in, value, at, computed);
}
void add_use(Interpreter *in, UseVec *uses, Use use);
/* Whether two uses at one node happen at the same point of building a network. */
bool uses_coincide(const Use *left, const Use *right);
void note_use(Interpreter *in, const Atom *atom, Use use);
void note_uses(Interpreter *in, Value value, Use use);
/* `value`, with all that it holds, goes to `callee`, which cannot be followed. */
void note_escape(Interpreter *in, Value value, Value callee, Origin at);
void note_gap(Interpreter *in, Gap gap);

/* result.c */
Context *context_new(Interpreter *in, const bool *called);
void contexts_settle(Interpreter *in);
void result_finish(Interpreter *in);

/* roots.c */
/* Whether a method is `forward` or `construct`. */
bool is_entry(const Definition *definition);
void roots_run(Interpreter *in);
/* Makes a root of a new def or class, if the focus reaches it. */
void roots_offer(Interpreter *in, ModuleInfo *module, const AstNode *node);
/* Starts afresh, under a new root. With no `called`, it is never speculative. */
void place_reset(Interpreter *in, ModuleInfo *module, const bool *called);
extern const bool root_is_real;
static inline bool context_is_surely_real(const Context *context)
{
    return context->called == &root_is_real;
}
#endif
