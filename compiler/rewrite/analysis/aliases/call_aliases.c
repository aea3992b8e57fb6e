#include "compiler/rewrite/analysis/aliases/call_aliases.h"
#include "compiler/rewrite/analysis/aliases/aliases.h"
#include "compiler/rewrite/analysis/aliases/in_place.h"
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/stage.h"
#include <string.h>

/* ---- What libraries do, by name ---- */

/* `names` has a space on either side of each. */
static bool is_listed(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at + 1, name));) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

bool call_collects(const AstNode *call)
{
    const AstNode *callee = call->call.func;
    return callee->kind == AST_ATTRIBUTE &&
           is_listed(" append appendleft extend insert setdefault update ", callee->attribute.attr);
}

/* ---- Arguments and parameters ---- */

size_t operand_place(size_t index)
{
    return index < OPERAND_LIMIT ? index : OPERAND_LIMIT - 1;
}

const AstNode *call_operand(const AstNode *child)
{
    if (child->kind == AST_KEYWORD)
        return child->keyword.value;
    bool is_method = child == child->parent->call.func && child->kind == AST_ATTRIBUTE;
    return is_method ? child->attribute.value : child;
}

Sharers parameter_mark(size_t index)
{
    return (Sharers)1 << (index < PARAMETER_MARKS ? index : PARAMETER_MARKS - 1);
}

static Sharers mark_of_keyword(const AstNode *parameters, Name keyword)
{
    size_t index = 0;
    AST_EACH_CHILD (parameter, parameters) {
        if (parameter->kind != AST_ARG)
            continue;
        if (parameter->arg.name == keyword || parameter == parameters->arguments.kwarg ||
            index == PARAMETER_MARKS - 1)
            return parameter_mark(index);
        index++;
    }
    return 0;
}

OperandSet operands_for(const AstNode *call, const AstNode *function, size_t bound,
                        Sharers parameters)
{
    const AstNode *list =
        function->kind == AST_LAMBDA ? function->lambda.args : function->function.args;
    size_t named = list->arguments.posonlyargs.count + list->arguments.args.count;
    OperandSet operands = 0;
    size_t position = bound;
    size_t index = 1;
    bool is_unpacked = false;
    for (const AstNode *given = call->call.func->next_sibling; given; given = given->next_sibling) {
        bool is_keyword = given->kind == AST_KEYWORD;
        is_unpacked |= given->kind == AST_STARRED || (is_keyword && !given->keyword.name);
        Sharers marks = parameter_mark(position < named ? position : named);
        if (is_keyword && given->keyword.name)
            marks = mark_of_keyword(list, given->keyword.name);
        else if (is_unpacked)
            marks = ~(marks - 1);
        else
            position++;
        if (marks & parameters & SHARES_PARAMETERS)
            operands |= 1U << operand_place(index);
        index++;
    }
    return operands;
}

size_t bound_parameters(const Atom *callee)
{
    size_t count = 0;
    for (; callee->kind == ATOM_PARTIAL; callee = callee->partial->callee) {
        VEC_EACH (const Argument, argument, &callee->partial->arguments)
            count += !argument->name;
    }
    return count + (callee->kind == ATOM_INSTANCE || callee->receiver.count > 0);
}

/* ---- Callees ---- */

/* `call` is NULL for a child of a Sequential, which gets one argument. */
typedef struct {
    Analysis *analysis;
    Certainty certainty;
    const AstNode *call;
} Question;

static const CallAliases passes_first = {.returned = FIRST_ARGUMENT};

static CallAliases guessed(const Question *question, CallAliases summary)
{
    return question->certainty == ALIAS_POSSIBLE ? summary : (CallAliases){0};
}

/* Code that was not submitted, and that no table describes, may give back what it gets. */
static CallAliases through_unknown(const Question *question)
{
    return guessed(question, passes_first);
}

static OperandSet operands_asked(const Question *question, Origin function, size_t bound,
                                 Sharers parameters)
{
    if (question->call)
        return operands_for(question->call, function.node, bound, parameters);
    return parameters & parameter_mark(bound) ? FIRST_ARGUMENT : 0;
}

static CallAliases through_function(const Question *question, Origin function, size_t bound)
{
    const Aliases *aliases = aliases_in(question->analysis, function, question->certainty);
    return (CallAliases){
        .returned = operands_asked(question, function, bound, aliases->returned),
        .kept = operands_asked(question, function, bound, aliases->kept),
        .marks = aliases->returned & ~(Sharers)SHARES_PARAMETERS,
    };
}

static CallAliases through_framework_layer(const Question *question, const Construction *built)
{
    const ApiSymbol *base = built->cls->framework_base;
    if (!base)
        return through_unknown(question);
    if (base->traits & API_SEQUENTIAL) {
        ElementVec elements = resolve_elements(built);
        Arrival end =
            arrival_at(question->analysis, &elements, elements.count, question->certainty);
        return (CallAliases){.returned = end.is_input ? FIRST_ARGUMENT : 0,
                             .marks = end.keeper.node ? SHARES_KEPT : 0};
    }
    return base->traits & API_SHARES_INPUT || layer_works_in_place(question->analysis, built)
               ? passes_first
               : (CallAliases){0};
}

static CallAliases through_instance(const Question *question, const Construction *built,
                                    size_t bound)
{
    Origin method = entry_method(question->analysis, built->cls);
    if (!method.node && built->cls->definition.node)
        method = resolve_method(built->cls,
                                intern_string(question->analysis->rewrite->comp, "__call__"), NULL);
    CallAliases summary = method.node ? through_function(question, method, bound)
                                      : through_framework_layer(question, built);
    /* A hook may store what the layer takes and gives. */
    if (question->certainty == ALIAS_POSSIBLE && layer_has_hook(question->analysis, built)) {
        summary.kept |= FIRST_ARGUMENT;
        summary.marks |= SHARES_KEPT;
    }
    return summary;
}

static bool may_set_flag(const Question *question, const ApiSymbol *function)
{
    const char *name = function->framework->inplace_param;
    const ApiParam *param = name ? api_param(&function->params, name) : NULL;
    if (!param || !question->call)
        return false;
    size_t position = (size_t)(param - function->params.items);
    AstList given = question->call->call.args;
    const AstNode *flag =
        position < given.count ? given.items[position] : ast_keyword_value(question->call, name);
    return flag && (flag->kind != AST_CONSTANT || flag->constant.integer);
}

bool runs_first_argument(const Analysis *analysis, Origin call)
{
    static const char *const runners[] = {"checkpoint", "recompute", "map", NULL};
    VALUE_EACH (callee, call.node->kind == AST_CALL
                            ? resolve_call(analysis->resolution, call.module, call.node)->callees
                            : (Value){0}) {
        const Atom *inner = atom_unwrapped(callee);
        if ((inner->kind == ATOM_FOREIGN || inner->kind == ATOM_BUILTIN) &&
            string_is_one_of(dotted_last(inner->name), runners))
            return call.node->call.args.count > 1;
    }
    return false;
}

static CallAliases through_library(const Question *question, const Atom *function)
{
    const ApiSymbol *symbol = function->symbol;
    const char *name = dotted_last(function->name);
    if (api_may_share_input(question->analysis->rewrite->framework, name) ||
        (symbol && (symbol->traits & API_MUTATES_INPUT || may_set_flag(question, symbol))))
        return passes_first;
    static const char *const plain[] = {"math", "numpy", "operator", NULL};
    bool is_described =
        symbol || framework_owning(str_from(function->name)) ||
        string_is_one_of(dotted_first(question->analysis->arena, function->name), plain);
    return is_described ? (CallAliases){0} : through_unknown(question);
}

/* `zip(features, self.layers)` is asked about for the sake of the features. */
static CallAliases through_collection(const Question *question)
{
    CallAliases summary = {0};
    size_t index = 1;
    for (const AstNode *given = question->call ? question->call->call.func->next_sibling : NULL;
         given; given = given->next_sibling, index++) {
        if (given->kind != AST_ATTRIBUTE)
            summary.returned |= 1U << operand_place(index);
    }
    return guessed(question, summary);
}

static CallAliases through_itertools(const Question *question, const char *name)
{
    CallAliases summary = through_collection(question);
    if (summary.returned && is_listed(" combinations combinations_with_replacement cycle pairwise "
                                      "permutations product repeat tee ",
                                      name))
        summary.marks = SHARES_ITSELF;
    return summary;
}

static CallAliases through_method(const Question *question)
{
    const AstNode *callee = question->call ? question->call->call.func : NULL;
    if (!callee || callee->kind != AST_ATTRIBUTE || ast_is_name(callee->attribute.value, "self"))
        return (CallAliases){0};
    Name name = callee->attribute.attr;
    const ApiSymbol *method =
        api_tensor_method(question->analysis->rewrite->framework, str_from(name));
    CallAliases summary = {.returned = RECEIVER};
    if (api_may_share_input(question->analysis->rewrite->framework, name) ||
        (method && method->traits & API_MUTATES_INPUT))
        return summary;
    return is_listed(" copy get items pop popleft values ", name) ? guessed(question, summary)
                                                                  : (CallAliases){0};
}

static CallAliases through_atom(const Question *question, const Atom *callee)
{
    const Atom *inner = atom_unwrapped(callee);
    switch (inner->kind) {
    case ATOM_FUNCTION:
        return through_function(question, inner->definition, bound_parameters(callee));
    case ATOM_INSTANCE:
        return through_instance(question, inner->construction, bound_parameters(callee));
    case ATOM_FOREIGN:
        return str_starts_with(str_from(inner->name), "itertools.")
                   ? through_itertools(question, dotted_last(inner->name))
                   : through_library(question, inner);
    case ATOM_CLASS:
        return inner->cls->is_network ? (CallAliases){0} : through_collection(question);
    case ATOM_BUILTIN:
        return is_listed(" dict enumerate filter iter list next reversed sorted tuple zip ",
                         inner->name)
                   ? through_collection(question)
                   : (CallAliases){0};
    case ATOM_METHOD: /* `super().forward(x)` */
        if (string_equal(inner->name, question->analysis->rewrite->framework->entry) &&
            inner->receiver.count && inner->receiver.items[0]->kind == ATOM_INSTANCE)
            return through_framework_layer(question, inner->receiver.items[0]->construction);
        return through_method(question);
    default:
        return through_method(question);
    }
}

/* A summary is sure if every callee has it. What an unseen caller may supply does not count. */
static CallAliases through_any(const Question *question, Value callees)
{
    Analysis *analysis = question->analysis;
    if (analysis->alias_depth > MAX_ALIAS_DEPTH)
        return guessed(question, (CallAliases){.returned = ALL_ARGUMENTS});
    CallAliases some = {0};
    CallAliases all = {~0U, ~0U, ~(Sharers)0};
    bool is_known = false;
    analysis->alias_depth++;
    VALUE_EACH (callee, callees) {
        if (callee->kind == ATOM_CONSTANT || callee->kind == ATOM_EXTERNAL)
            continue;
        CallAliases one = through_atom(question, callee);
        some = (CallAliases){some.returned | one.returned, some.kept | one.kept,
                             some.marks | one.marks};
        all =
            (CallAliases){all.returned & one.returned, all.kept & one.kept, all.marks & one.marks};
        is_known = true;
    }
    analysis->alias_depth--;
    if (!is_known)
        return through_method(question);
    return question->certainty == ALIAS_SURE ? all : some;
}

CallAliases aliases_of_call(Analysis *analysis, Origin call, Certainty certainty)
{
    const CallSite *site = resolve_call(analysis->resolution, call.module, call.node);
    bool prefers_real = certainty == ALIAS_SURE && site->real_callees.count;
    CallAliases summary = through_any(&(Question){analysis, certainty, call.node},
                                      prefers_real ? site->real_callees : site->callees);
    if (certainty == ALIAS_POSSIBLE && runs_first_argument(analysis, call))
        summary.returned |= FIRST_ARGUMENT << 1;
    /* A context manager may hand back whatever it was given. */
    if (call.node->parent->kind == AST_WITH_ITEM)
        summary.returned |= ALL_ARGUMENTS;
    size_t index = call.node->call.args.count + 1;
    AST_EACH (keyword, call.node->call.keywords) {
        if (string_equal(keyword->keyword.name, "out"))
            summary.returned |= 1U << operand_place(index);
        index++;
    }
    return summary;
}

/* ---- Sequentials ---- */

/* Whether what the child gives may be what reached it; if not, sets what it is. */
static bool is_passed(const Question *question, const Element *child, Arrival *arrival)
{
    CallAliases summary = through_any(question, child->value);
    if (summary.marks & (SHARES_KEPT | SHARES_OUTER) || summary.kept & summary.returned) {
        arrival->keeper = child->written;
        return false;
    }
    bool may_be_absent = child->optional && !child->repeated;
    return summary.returned || (may_be_absent && question->certainty == ALIAS_POSSIBLE);
}

Arrival arrival_at(Analysis *analysis, const ElementVec *elements, size_t index,
                   Certainty certainty)
{
    Map *known = &analysis->arrivals[certainty];
    Arrival *arrival = ARENA_NEW(analysis->arena, Arrival);
    for (index = index < elements->count ? index : elements->count; index-- > 0;) {
        const Element *child = &elements->items[index];
        const Arrival *earlier = map_get_pointer(known, child);
        if (earlier)
            return *arrival = *earlier;
        map_put_pointer(analysis->arena, known, child, arrival);
        if (!is_passed(&(Question){analysis, certainty, NULL}, child, arrival))
            return *arrival;
    }
    arrival->is_input = true;
    return *arrival;
}
