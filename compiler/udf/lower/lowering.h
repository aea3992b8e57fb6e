/* What the files of the lowering share. Each lowers its operands first and then chooses, by their
 * types, between a C++ form and the general one on Python objects. An expression may emit
 * statements, which run before the statement that will hold it. */
#ifndef COMPILER_UDF_LOWER_LOWERING_H
#define COMPILER_UDF_LOWER_LOWERING_H
#include "compiler/udf/declared.h"
#include "compiler/udf/symbols.h"

/* What one argument of a helper is, as far as that makes a combination of its own. */
typedef struct {
    TypeKind kind;
    size_t count;
    const RecordClass *record;
} ArgumentKind;

/* A helper as it is compiled for one combination of kinds of argument. It outlasts the passes. */
typedef struct {
    Function function;
    ArgumentKind *signature;
    Map vars;  /* Variable to Var */
    Map sites; /* a node and a SiteRole to what the lowering keeps there */
    unsigned pass;
    bool is_open;           /* it is being lowered */
    const Var *initialises; /* Frame.initialises when it was opened */
} Instance;

/* Where statements go, and what they stand in. */
typedef struct {
    Instance *instance;
    Function *function; /* the instance's own, or a closure in it */
    const AstNode *root;
    const AstNode *node;
    Block *block;
    uint32_t line;
    unsigned loops; /* that `break` can leave */
    bool repeats;   /* in a loop or a comprehension */
    /* A wrong type is left to run time: the program may catch it, or never come here with it. */
    bool defers_errors;
    const Var *initialises; /* the constant that is being computed, unless through a closure */
} Frame;

/* The vertices' values, or the messages. */
typedef struct {
    const char *role; /* "vd_type" or "md_type" */
    const Declared *declared;
    Slot slot;
    const AstNode *site; /* one that writes to it */
    bool is_read;
} Channel;

typedef struct {
    Arena *arena;
    const Program *program;
    Unit *unit;
    Inference inference;
    Frame frame;
    unsigned pass;
    unsigned depth;
    uint8_t *flow;            /* FlowMarks, by node */
    const AstNode **versions; /* by node: the definition that began its variable anew, or NULL */

    /* These only grow from pass to pass. */
    Instance module;              /* the initialisers of constants */
    Map instances;                /* a def to its InstanceVec */
    Map constants;                /* a node to the Global that holds its value */
    Map imports;                  /* a path to its Global */
    Map aggregators;              /* a name to the set of TypeKinds that it is registered with */
    unsigned unnamed_aggregators; /* the same set, for names that are computed */
    unsigned boxed;               /* the set of kinds of handle that become objects */
    Map records;                  /* a RecordClass to its Type */
    Channel values, messages;
    bool makes_classes, draws;

    /* These describe one pass. */
    unsigned folds;                       /* the set of Folds by which messages are read */
    const AstNode *calls[API_ROLE_COUNT]; /* the first of each role */
    AstVec sends;
    const Var
        *shared_variable; /* that a closure among the constants assigns, or a memo with state */
} Lowering;

/* Something to iterate over, already evaluated. */
typedef struct Iterable Iterable;

/* ---- build.c: expressions and statements ---- */

Expr *make_int(Lowering *low, WideInt value);
Expr *make_float(Lowering *low, double value);
Expr *make_bool(Lowering *low, bool value);
Expr *make_text(Lowering *low, Str text);
Expr *make_none(Lowering *low);
/* Stands for what could not be lowered. */
Expr *make_invalid(Lowering *low);
Expr *make_read(Lowering *low, Var *var);
/* Takes as many operands as the pattern names. The pattern must bind like an atom. */
Expr *make_pattern(Lowering *low, const Type *type, unsigned effects, const char *pattern, ...);
Expr *make_binary(Lowering *low, const Type *type, unsigned effects, AstOperator op, Expr *left,
                  Expr *right);
Expr *make_unary(Lowering *low, const Type *type, unsigned effects, AstOperator op, Expr *operand);
Expr *make_test(Lowering *low, AstOperator op, Expr *left, Expr *right);
Expr *make_not(Lowering *low, Expr *test);
Expr *make_cast(Lowering *low, const Type *type, Expr *operand);
Expr *make_tuple(Lowering *low, Expr *const *items, size_t count);
/* `record` may be NULL. */
Expr *make_named_tuple(Lowering *low, const RecordClass *record, Expr *const *items, size_t count);
/* Takes as many operands as the intrinsic has: at most two. The second may be NULL. */
Expr *make_intrinsic(Lowering *low, Intrinsic intrinsic, const Type *type, Expr *first,
                     Expr *second);
Expr *text_object(Lowering *low, const char *text);
/* The same value under another description of its type. */
Expr *retype(Lowering *low, const Expr *value, const Type *type);

Var *temporary(Lowering *low, const char *name, const Type *type);
Stmt *emit(Lowering *low, StmtKind kind, Var *target, Expr *value);
/* Emits a pattern as a statement, and returns None. */
Expr *emit_pattern(Lowering *low, unsigned effects, const char *pattern, ...);
void emit_block(Lowering *low, const Block *block);
/* These send what is emitted to another block, and return the one before. */
Block *enter_block(Lowering *low, Block *block);
Block *enter_if(Lowering *low, Expr *test);

/* Evaluates `value` now, for its effects alone. */
void discard(Lowering *low, Expr *value);
/* Evaluates `value` now. The result is cheap and can be used any number of times. */
Expr *pin(Lowering *low, Expr *value);
void pin_all(Lowering *low, Expr **values, size_t count);
/* The same, but the result also survives assignments to the user's variables. */
Expr *hold(Lowering *low, Expr *value, const char *name);
/* Pins an expression that is too deep to read, or for Cython to recurse over. */
Expr *shallow(Lowering *low, Expr *value);

/* Values that are evaluated from left to right. Cython would evaluate a plain C operand after a
 * later call, and all of them after the statements that a later one emits. */
typedef struct {
    VEC(Expr *) values;
    VEC(size_t) ends; /* of the statements that each emitted */
} Operands;

void operands_add(Lowering *low, Operands *operands, Expr *value);
Expr **operands_finish(Lowering *low, Operands *operands);

/* Reports that `what` is not supported; the hint may be NULL. */
Expr *unsupported(Lowering *low, const AstNode *node, const char *what, const char *hint);

/* ---- convert.c: between types ---- */

Expr *box(Lowering *low, Expr *value);
/* For code that only reads the value: a container is copied, and so can stay unboxed. */
Expr *box_copy(Lowering *low, Expr *value);
/* The same, but text that was spelled as bytes becomes bytes. */
Expr *box_bytes(Lowering *low, Expr *value);
/* Both operands of one of Python's operators. */
void box_operands(Lowering *low, Expr **left, Expr **right);
/* From an object to `type`, or a TypeError. */
Expr *unbox(Lowering *low, Expr *object, const Type *type);
Expr *make_holds(Lowering *low, Expr *object, TypeKind handle);
/* To a type that was joined from the value's own. */
Expr *convert(Lowering *low, Expr *value, const Type *type);
Expr *to_truth(Lowering *low, Expr *value);
/* The same where the program asks for a truth, and not for the value if it is true. */
Expr *to_tested(Lowering *low, Expr *value);
Expr *to_int(Lowering *low, Expr *value);
Expr *to_float(Lowering *low, Expr *value);
Expr *to_number(Lowering *low, Expr *value);
/* str(value). */
Expr *to_text(Lowering *low, Expr *value);
Expr *tuple_item(Lowering *low, Expr *tuple, size_t index);

/* ---- optionals.c ---- */

typedef enum {
    NONE_IS_NO_OPERAND,    /* a TypeError */
    NONE_HAS_NO_ATTRIBUTE, /* an AttributeError */
} NoneError;

/* Blocks the statement if the value is so far always None, and may yet become optional. */
bool waits_for_none(Lowering *low, const Expr *value);
/* What an optional value holds, or the error for None. Any other value stays as it is. */
Expr *present(Lowering *low, Expr *value, NoneError error);
/* The same for both operands of an operator, unless one is an object, which may take None. */
void present_both(Lowering *low, Expr **left, Expr **right);
Expr *unchecked_item(Lowering *low, Expr *value);
Expr *is_none(Lowering *low, Expr *value);

typedef Expr *ItemUse(Lowering *low, Expr *item, const void *context);

/* `for_none if optional is None else use(optional)`. */
Expr *unless_none(Lowering *low, Expr *optional, Expr *for_none, ItemUse *use, const void *context);
Expr *to_optional(Lowering *low, Expr *value, const Type *type);
/* `==`, where one may be None and neither is an object. */
Expr *compare_with_none(Lowering *low, Expr *left, Expr *right);

/* ---- wide.c ---- */

/* A bool, or an integer of either width. */
bool is_integer(const Expr *value);
Expr *to_wide(Lowering *low, Expr *value);
/* An integer that was wide only on the way, in 64 bits again. Any other value stays as it is. */
Expr *narrowed(Lowering *low, Expr *value);
/* Whether the value goes on to an operation that makes a large integer small again. */
bool value_is_narrowed(const Lowering *low, const AstNode *node);
/* NULL unless the operation is wide. */
Expr *wide_operation(Lowering *low, AstOperator op, Expr *left, Expr *right);
Expr *wide_unary(Lowering *low, AstOperator op, Expr *operand);

/* ---- records.c ---- */

/* Of a data class. */
const Type *record_type(Lowering *low, const RecordClass *record);
Expr *record_class_object(Lowering *low, const RecordClass *record);
Expr *make_record(Lowering *low, const RecordClass *record, Expr **fields);
Expr *record_field(Lowering *low, Expr *owner, size_t index);
bool record_can_store(const Expr *owner, const char *name);
void record_store(Lowering *low, Expr *owner, const char *name, Expr *value);
Expr *copy_record_to_object(Lowering *low, Expr *owner);

/* ---- variables.c ---- */

/* Keeps apart what is stored for one node. */
typedef enum {
    SITE_CONTAINER,
    SITE_ITEMS,
    SITE_RESULT,
    SITE_KEY,
    SITE_NAMES,
    SITE_COPY,
    SITE_LIST,
} SiteRole;

/* A site is a node, or a part of a declared type. */
void *site_get(const Lowering *low, const void *site, SiteRole role);
void site_put(Lowering *low, const void *site, SiteRole role, void *value);
/* A temporary whose type is inferred from all that is assigned to it. */
Var *site_var(Lowering *low, const AstNode *node, SiteRole role, const char *name);
/* The local that a name, parameter, def, alias or handler stands for. */
Var *local_var(Lowering *low, const AstNode *node);
/* The same for any name, or NULL if it is no local. */
Var *find_local(Lowering *low, const AstNode *name);
Expr *read_local(Lowering *low, const AstNode *name, Var *var);
void assign_var(Lowering *low, Var *var, Expr *value);
/* A list in place of messages or edges, if the variable that `node` binds is changed as one. */
Expr *as_variable_wants(Lowering *low, const AstNode *node, Expr *value);
/* As `_` in `_, middle, *_ = items`, whose values need no type in common. */
bool is_skipped(const Lowering *low, const AstNode *target);
void assign_local(Lowering *low, const AstNode *node, Expr *value);
/* Notes that the current function changes `var`. */
void claim_var(Lowering *low, Var *var);
void unbind_var(Lowering *low, Var *var);
void declare_vertex(Lowering *low, const AstNode *name);

/* ---- versions.c ---- */

/* Fills in `versions` for the locals of the def that is the frame's root. */
void split_versions(Lowering *low, const AstNode *def);

/* ---- globals.c: what is defined outside the function ---- */

Expr *lower_symbol(Lowering *low, const AstNode *node, const Symbol *symbol);
Expr *builtin_value(Lowering *low, const char *name);
Expr *read_import(Lowering *low, const char *module, const char *path);
/* The import itself, where it stands. */
Expr *make_import(Lowering *low, const Symbol *symbol);
Expr *default_value(Lowering *low, const AstNode *parameter);
Expr *read_parameter(Lowering *low, const AstNode *node, const char *name);
/* The variable of a constant, a class or a helper, or NULL if the program does not use its value.
 */
const Var *used_constant(const Lowering *low, const Symbol *symbol);

/* ---- data.c ---- */

Expr *load_parameter(Lowering *low, Parameter *parameter);
/* NULL unless the display is a large constant of literals. */
Expr *load_table(Lowering *low, const AstNode *display);

/* ---- shared_state.c ---- */

/* Adds what notices a change to a constant or a parameter, after the last pass. */
void guard_shared_state(Lowering *low);

/* ---- classes.c ---- */

Expr *lower_class(Lowering *low, const AstNode *node);
/* `super()`, with no arguments. */
Expr *lower_super(Lowering *low, const AstNode *call);

/* ---- mutations.c ---- */

/* Reports the code outside the program that may change a constant which it uses. */
void check_constants_unchanged(const Lowering *low);
/* Whether the code around an expression stores into it, or calls a method that changes it. */
bool place_is_changed(const AstNode *use);
/* Whether a use of the variable sorts it, appends to it or the like. */
bool is_changed_as_list(const Lowering *low, const Variable *variable);

/* ---- expressions.c ---- */

typedef struct {
    Block steps;
    Expr *value;
} Branch;

Expr *lower_expr(Lowering *low, const AstNode *node);
Expr *lower_test(Lowering *low, const AstNode *node);
/* `yes if test else no`, where each was lowered into its own steps. */
Expr *choose(Lowering *low, Expr *test, Branch *yes, Branch *no);
Expr *choose_values(Lowering *low, Expr *test, Expr *yes, Expr *no);
/* `left and right`, or `left or right`, with Python's value. */
Expr *short_circuit(Lowering *low, AstOperator op, Expr *left, Branch *right);
/* Whether the lowering may go a level deeper; if so, the caller decrements the depth afterwards. */
bool descend(Lowering *low, const AstNode *node);

/* ---- operators.c, comparisons.c ---- */

Expr *apply_binary(Lowering *low, AstOperator op, Expr *left, Expr *right);
Expr *apply_in_place(Lowering *low, AstOperator op, Expr *left, Expr *right);
Expr *apply_unary(Lowering *low, AstOperator op, Expr *operand);
Expr *apply_comparison(Lowering *low, AstOperator op, Expr *left, Expr *right);
/* Reports an id that is sought among integers, and its kin. Returns whether it is one. */
bool check_search(Lowering *low, const Expr *sought, const Type *among);
/* Whether C++ can look for the item in a list of these. */
bool can_search(Lowering *low, Expr *item, const Type *items);
/* The same at run time, in a container that is an object. Returns what is sought. */
Expr *check_object_search(Lowering *low, Expr *sought, Expr **container);
/* Reports an operator between text and a number, unless the program may be catching it. */
void check_text_and_number(Lowering *low, AstOperator op, const Expr *left, const Expr *right);

/* ---- calls.c, helpers.c, closures.c ---- */

typedef struct {
    const AstNode *node;         /* the call, or what stands for it in messages */
    const AstNode *const *nodes; /* of each value; NULL if all are plain and positional */
    Expr **values;               /* the positional ones first */
    size_t positional;
    size_t count;
    bool is_unpacked; /* has *items or **mapping */
} Arguments;

/* What is called: a symbol, a method of `value`, or `value` itself. */
typedef struct {
    const AstNode *node;
    const Symbol *symbol;
    const char *method;
    Expr *value;
} Callee;

Expr *lower_call(Lowering *low, const AstNode *node);
Callee lower_callee(Lowering *low, const AstNode *node);
Expr *apply_call(Lowering *low, const Callee *callee, Arguments *args);
Arguments plain_arguments(Lowering *low, Expr *const *values, size_t count);
bool arguments_are(const Arguments *args, size_t positional);
bool has_unpacking(const AstNode *call);
/* The name of a keyword argument, else NULL. */
const char *argument_keyword(const Arguments *args, size_t index);

typedef Expr *Boxing(Lowering *low, Expr *value);

/* `callee(...)`, or `callee.method(...)`. `boxing` is for the positional arguments. */
Expr *call_object(Lowering *low, Expr *callee, const char *method, Arguments *args, Boxing *boxing);
/* Unboxes the result of a call that is known to return `type` and, given no objects, to depend on
 * its arguments alone. */
Expr *known_result(Lowering *low, Expr *call, const Arguments *args, const Type *type);

/* Whether a call by name needs no Python function, if the def has no decorator. */
bool helper_has_plain_call(const Lowering *low, const AstNode *def);
bool helper_is_direct(const Lowering *low, const AstNode *def);
Expr *call_helper(Lowering *low, const AstNode *def, Arguments *args);
void check_parameters(Lowering *low, const AstNode *args);
/* Makes unbounded recursion a RecursionError. */
void guard_recursion(Lowering *low, Function *function);

/* A def, a lambda or a generator expression, as a Python object. */
Expr *lower_closure(Lowering *low, const AstNode *node);
Expr *lower_yield(Lowering *low, const AstNode *node);
Expr *bound_method(Lowering *low, Expr *handle, const ApiMethod *method);

/* ---- builtins.c, reductions.c, maths.c, draws.c, records.c, sets.c: NULL where Python's own
 * function must be called ---- */

Expr *call_record_class(Lowering *low, const RecordClass *record, Arguments *args);
Expr *call_record_method(Lowering *low, Expr *owner, const char *name, Arguments *args);
Expr *record_attribute(Lowering *low, Expr *owner, const char *name);
/* A copy in which the keyword arguments replace fields. */
Expr *record_replace(Lowering *low, Expr *owner, Arguments *args);

/* The second operand may be any unboxed collection. */
Expr *set_operation(Lowering *low, AstOperator op, Expr *left, Expr *right);
Expr *update_set(Lowering *low, AstOperator op, Expr *set, Expr *other);
Expr *compare_sets(Lowering *low, AstOperator op, Expr *left, Expr *right);
Expr *call_set_method(Lowering *low, Expr *set, const char *name, Arguments *args);

/* Whether it is a function of the module `random`. */
bool is_draw(const Symbol *symbol);
void note_draws(Lowering *low);
Expr *call_random(Lowering *low, const char *name, Arguments *args);

/* `list.sort(key=...)`, with nothing lowered if it returns NULL. */
Expr *lower_sort_by_key(Lowering *low, Expr *list, const AstNode *call);

Expr *call_builtin(Lowering *low, const char *path, Arguments *args);
/* Nothing has been lowered when this returns NULL. */
Expr *lower_reduction(Lowering *low, const char *path, const AstNode *call);
Expr *call_math(Lowering *low, const char *name, Arguments *args);
/* The same for C's library, which `context.math` names; unknown functions give NULL. */
Expr *call_c_math(Lowering *low, const char *name, Arguments *args);
Expr *numeric_constant(Lowering *low, const char *path);
bool is_context_math(Lowering *low, const AstNode *node);
Expr *make_length(Lowering *low, Expr *value);

/* ---- containers.c, methods.c, places.c ---- */

/* An empty container, which is a Python object if inference has found that it must be. */
Expr *new_container(Lowering *low, const void *site, SiteRole role, TypeKind kind,
                    DictFlavour flavour);
const Type *item_type(Lowering *low, const Expr *container);
const Type *key_type(Lowering *low, const Expr *container);
/* These convert a value that is about to be stored, or looked up. */
Expr *as_item(Lowering *low, const Expr *container, Expr *item);
Expr *as_key(Lowering *low, const Expr *container, Expr *key);
/* A key that is only sought, and is reported if it can never be found. */
Expr *as_sought_key(Lowering *low, const Expr *container, Expr *key);
/* Appends to a list or adds to a set that is unboxed or that new_container made. */
Expr *container_insert(Lowering *low, Expr *container, TypeKind kind, Expr *item);
void dict_store(Lowering *low, Expr *dict, Expr *key, Expr *value);
Expr *dict_zero(Lowering *low, const Expr *dict);
Expr *copy_to_object(Lowering *low, Expr *container);
Expr *lower_display(Lowering *low, const AstNode *node);
Expr *lower_tuple(Lowering *low, const AstNode *node);
/* A generator expression gives a list. */
Expr *lower_comprehension(Lowering *low, const AstNode *node);

/* `reverse` may be NULL, and so may `keys`, which is a list. */
void emit_sort(Lowering *low, Expr *list, Expr *keys, Expr *reverse);
Expr *copy_of_dict(Lowering *low, Expr *dict, DictFlavour flavour);
/* Stores the entries of an unboxed dict. */
void dict_store_all(Lowering *low, Expr *dict, Expr *other);
void dict_store_pairs(Lowering *low, Expr *dict, Iterable *pairs);
/* Adds 1 to a Counter for each item. */
void count_items(Lowering *low, Expr *counts, const Iterable *items);
Expr *call_method(Lowering *low, Expr *receiver, const char *name, Arguments *args);
Expr *call_heapq(Lowering *low, const char *name, Arguments *args);
/* Appends to a variable of text, where it is. */
void append_text(Lowering *low, Var *var, Expr *text);

Expr *lower_subscript(Lowering *low, const AstNode *node);
Expr *lower_slice(Lowering *low, const AstNode *node);
Expr *lower_attribute(Lowering *low, const AstNode *node);
Expr *load_item(Lowering *low, Expr *container, Expr *index);
Expr *object_attribute(Lowering *low, Expr *object, const char *name);
/* Stores into a subscript or an attribute, or deletes it if `value` is NULL. */
void store_place(Lowering *low, const AstNode *target, Expr *value);
void update_place(Lowering *low, const AstNode *aug_assign);

/* ---- lists.c ---- */

/* Whether a slice, given as its three bounds, has no step and only integers or None. */
bool bounds_are_plain(Lowering *low, Expr *const *bounds);
Expr *slice_list(Lowering *low, const AstNode *node, Expr *list, Expr *lower, Expr *upper);
/* `list[lower:upper] = items`, or `del` if `items` is NULL. All are pinned. */
void replace_slice(Lowering *low, Expr *list, Expr *lower, Expr *upper, Expr *items);
Expr *call_bisect(Lowering *low, const char *name, Arguments *args);

/* ---- loops.c ---- */

/* An open loop, or the nested loops of a comprehension. */
typedef struct {
    Stmt *statement; /* the outermost */
    Block *outer;
    bool repeated;
    VEC(Block *) nested; /* the blocks that hold the inner loops */
} Loop;

Iterable *lower_iterable(Lowering *low, const AstNode *node);
/* For a consumer that is lowered in place, which may take a generator expression apart. */
Iterable *lower_consumed(Lowering *low, const AstNode *node);
Iterable *iterable_of_value(Lowering *low, Expr *value);
/* `start` may be NULL. */
Iterable *iterable_of_range(Lowering *low, Expr *start, Expr *stop);
/* Of a list, messages, edges or vertices; the position is not checked. */
Expr *sequence_item(Lowering *low, Expr *sequence, Expr *position);
Expr *iterable_object(Lowering *low, const Iterable *iterable);
bool iterable_is_messages(const Iterable *iterable);
bool iterable_may_be_mapping(const Iterable *iterable);
/* Of one that may be a mapping. */
Expr *iterable_value(const Iterable *iterable);
/* Promises that the loop's result is the same if messages were folded so. */
void iterable_allow_fold(Lowering *low, Iterable *iterable, Fold fold);

/* Enters the loop's body, and returns the item, which must be used or pinned at once. */
Expr *loop_open(Lowering *low, Loop *loop, const Iterable *iterable);
void loop_open_over(Lowering *low, Loop *loop, const Iterable *iterable, const AstNode *target);
/* Enters the innermost clause of a comprehension whose first iterable is `first`. */
void loop_open_clauses(Lowering *low, Loop *loop, const AstNode *node, const Iterable *first);
/* A `break` leaves all the loops if `stopped` is then true. It may be NULL. */
void loop_close(Lowering *low, Loop *loop, Expr *stopped);
/* Adds the iterable's items to a list or a set, as container_insert does. */
void container_extend(Lowering *low, Expr *container, TypeKind kind, Iterable *iterable);

/* A new list, deque or set with the items. `iterable` may be NULL. */
Expr *collect(Lowering *low, const void *site, SiteRole role, TypeKind kind, Iterable *iterable);
/* Makes room in a new container, if the number of items is known. */
void container_reserve(Lowering *low, Expr *container, const Iterable *iterable);
/* Messages, edges or a range of vertices: what the runtime owns, and a program reads as a list. */
bool is_view(const Expr *value);
/* What is iterated over with no Python object. */
bool is_collection(const Expr *value);
/* A new list of a collection's items. */
Expr *list_of(Lowering *low, Expr *items);

/* A loop that stops at the first item for which a test holds. */
typedef struct {
    Loop loop;
    Var *found;
    Expr *item;
} Search;

Search search_open(Lowering *low, const Iterable *iterable);
/* Returns whether there was one. With no `test`, it is the first. */
Expr *search_close(Lowering *low, Search *search, Expr *test);

/* ---- channels.c ---- */

/* NULL for one that leaves the type to inference. */
const Type *type_of_declared(Lowering *low, const Declared *declared);
void channel_open(Lowering *low, Channel *channel, const char *role, const Declared *declared);
/* Checks a value and converts it to the runtime's form, to be stored or sent. */
Expr *channel_write(Lowering *low, Channel *channel, Expr *value);
/* The pattern gives the runtime's form. */
Expr *channel_read(Lowering *low, Channel *channel, unsigned effects, const char *pattern,
                   Expr *const *operands, size_t count);
/* For when inference is stuck. Returns whether it gave the messages a type. */
bool guess_messages(Lowering *low);
/* After the last pass. */
Storage channel_storage(Lowering *low, const Channel *channel);
/* The runtime can make an empty list, but not one that is a Python object. */
void start_object_value(Lowering *low, Expr *vertex);

/* ---- folds.c ---- */

/* How messages can be folded without the `for` loop over them noticing. */
Fold fold_of_loop(Lowering *low, const AstNode *loop);
/* Whether a generator expression gives its items as they are or, for a sum, times a factor. */
bool generator_keeps_fold(Lowering *low, const AstNode *generator, Fold fold);
void note_fold(Lowering *low, Fold fold);
Fold chosen_fold(const Lowering *low);

/* ---- statements.c, assignments.c ---- */

void lower_block(Lowering *low, AstList statements);
void store_target(Lowering *low, const AstNode *target, Expr *value);
/* One value for each of the targets in a tuple or a list. */
Expr **unpack(Lowering *low, const AstNode *targets, Expr *value);
void lower_assignment(Lowering *low, const AstNode *node);
void lower_delete(Lowering *low, const AstNode *node);
void emit_return(Lowering *low, Expr *value);

/* ---- engine.c, aggregators.c: GraphScope's API ---- */

Expr *call_engine(Lowering *low, Expr *handle, const char *name, Arguments *args);
/* A call on an object that may be a boxed handle; NULL if none has the method. */
Expr *call_boxed_engine(Lowering *low, Expr *object, const char *name, Arguments *args);
void report_unknown_member(Lowering *low, UdfMessage message, const AstNode *node,
                           const Type *handle, const char *name);
/* Whether the name stands where a lookup of a vertex puts its result. */
bool is_lookup_result(const Lowering *low, const AstNode *name);
/* Checks that a value fits; `role` is "vd_type" or "md_type". */
Expr *to_engine_value(Lowering *low, Expr *value, const ValueType *type, const char *role);
/* What to_engine_value gave, as the program sees it. */
Expr *as_engine_type(Lowering *low, Expr *value, const ValueType *type);
Expr *wrong_type(Lowering *low, const Expr *value, const char *what, const char *wanted);
/* The position of a member of the enumeration, or -1 if it is not known yet. */
int enum_position(const ApiEnum *enumeration, const Expr *value);

void aggregator_register(Lowering *low, const Expr *name, const Expr *kind);
Expr *aggregator_add(Lowering *low, const Expr *name, Expr *slot, Expr *value);
Expr *aggregator_read(Lowering *low, const Expr *name, Expr *slot);

/* ---- advice.c ---- */

/* What can be said only of the whole program, after the last pass. */
void advise(Lowering *low);
#endif
