/* A search with backtracking. Each function tries one goal and then all that follow it, and leaves
 * the state as it found it unless the whole pattern fits. */
#include "compiler/rewrite/match/patterns.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/scalars.h"
#include "compiler/rewrite/frameworks/operations.h"
#include "compiler/rewrite/match/einsum.h"
#include "compiler/rewrite/match/helpers.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/match/terms.h"
#include "compiler/rewrite/rules/pattern.h"

enum {
    MOST_STEPS = 100000, /* at one node */
    MOST_DEPTH = 400,    /* of goals that wait on the stack */
};

typedef struct Goal {
    const Template *code; /* NULL for a default, which has no holes */
    const AstNode *wanted;
    Term term;
    const struct Goal *next;
} Goal;

typedef enum {
    FACT_HOLE,       /* hole, term */
    FACT_FORM,       /* form */
    FACT_OPERATION,  /* node */
    FACT_READ,       /* node: a variable's read that the pattern accounts for */
    FACT_ASSIGNMENT, /* node: a statement that it accounts for; variable */
    FACT_BRANCH,     /* node: an `if` */
    FACT_DOUBT,      /* doubt */
} FactKind;

/* Something that the search has taken to be so. */
typedef struct {
    FactKind kind;
    const AstNode *node;
    const Variable *variable;
    const Hole *hole;
    Term term;
    const PatternForm *form;
    const char *doubt;
} Fact;

typedef struct {
    RulePass *pass;
    NodeSite *site;
    const Pattern *pattern;
    const GraphNode *root;
    const Map *taken;
    const Scopes *scopes;
    VEC(Fact) facts;
    size_t steps;
    size_t depth;
    const char *doubt; /* of the first way to match that had one */
} Search;

static bool solve(Search *search, const Goal *goal);

static void note(Search *search, Fact fact)
{
    VEC_PUSH(search->pass->arena, &search->facts, fact);
}

static bool solve_given(Search *search, Fact fact, const Goal *goal)
{
    note(search, fact);
    return solve(search, goal);
}

static bool solve_in_doubt(Search *search, const char *doubt, const Goal *goal)
{
    return solve_given(search, (Fact){FACT_DOUBT, .doubt = doubt}, goal);
}

static const Goal *goal_before(Search *search, const Goal *next, const Template *code,
                               const AstNode *wanted, Term term)
{
    Goal *goal = ARENA_NEW(search->pass->arena, Goal);
    *goal = (Goal){code, wanted, term, next};
    return goal;
}

static const Goal *with_term(Search *search, const Goal *goal, Term term)
{
    return goal_before(search, goal->next, goal->code, goal->wanted, term);
}

static bool has_fact(const Search *search, FactKind kind, const AstNode *node)
{
    VEC_EACH (const Fact, fact, &search->facts) {
        if (fact->kind == kind && fact->node == node)
            return true;
    }
    return false;
}

/* ---- Variables ---- */

static Term term_at(const Search *search, const AstNode *expression)
{
    return (Term){expression, search->site->unit, moment_of(expression)};
}

static const Variable *variable_of(const Search *search, Term term)
{
    return term.unit && !term.caller ? assignment_variable(search->scopes, term.expression) : NULL;
}

/* The argument that a helper's parameter stands for; else the term itself. */
static Term outside_helper(Search *search, Term term)
{
    if (!term.caller || term.expression->kind != AST_NAME)
        return term;
    const Variable *variable =
        scopes_variable(unit_scopes(search->pass->rewrite, term.unit), term.expression);
    if (variable->scope->kind != SCOPE_FUNCTION || variable->definitions.items[0]->kind != AST_ARG)
        return term;
    const GraphInput *input = node_input_named(term.caller, variable->name);
    if (input)
        return term_at(search, input->expression);
    const char *fallback =
        node_parameter_default(search->pass, search->site->unit, term.caller, variable->name);
    return fallback ? term_of_text(search->pass, fallback) : term;
}

static bool reads_same_variables(Search *search, Term left, Term right)
{
    for (const AstNode *node = left.expression; node; node = ast_next(node, left.expression)) {
        const Variable *variable = variable_of(search, term_part(left, node));
        if (variable &&
            assignment_before(variable, left.moment) != assignment_before(variable, right.moment))
            return false;
    }
    return true;
}

static bool are_same_value(Search *search, Term left, Term right)
{
    if (!left.unit && !right.unit)
        return string_equal(left.text, right.text);
    if (!left.expression || !right.expression || !ast_equal(left.expression, right.expression))
        return false;
    if (!left.unit || !right.unit || left.caller || right.caller)
        return expression_is_literal(left.expression) ||
               (left.expression == right.expression && left.caller == right.caller);
    return (left.expression == right.expression ||
            expression_is_pure(search->pass->rewrite, left.unit, left.expression)) &&
           reads_same_variables(search, left, right);
}

/* The second place of a hole is accounted for as the first is. */
static void note_reads(Search *search, Term term)
{
    for (const AstNode *node = term.expression; node; node = ast_next(node, term.expression)) {
        if (node->kind == AST_NAME)
            note(search, (Fact){FACT_READ, node});
    }
}

static bool solve_through(Search *search, const Goal *goal, const Variable *variable,
                          const AstNode *statement)
{
    const AstNode *value = assignment_value(search->scopes, variable, statement);
    if (!value)
        return false;
    note(search, (Fact){FACT_READ, goal->term.expression});
    return solve_given(search, (Fact){FACT_ASSIGNMENT, statement, variable},
                       with_term(search, goal, term_at(search, value)));
}

/* ---- Holes ---- */

static const Fact *filling_of(const Search *search, const Hole *hole)
{
    VEC_EACH (const Fact, fact, &search->facts) {
        if (fact->kind == FACT_HOLE && fact->hole == hole)
            return fact;
    }
    return NULL;
}

static bool solve_forms(Search *search, const PatternFormVec *forms, Term term, const Goal *next)
{
    size_t known = search->facts.count;
    VEC_EACH (const PatternForm, form, forms) {
        search->facts.count = known;
        if (solve_given(search, (Fact){FACT_FORM, .form = form},
                        goal_before(search, next, form->code, form->code->tree->root, term)))
            return true;
    }
    return false;
}

static bool is_number(const Search *search, Term term)
{
    const Module *module =
        term.unit ? resolve_module_of(search->pass->resolution, term.unit->file) : NULL;
    return !module ||
           expression_is_number(search->pass->analysis, (Origin){module, term.expression});
}

static const char *text_of(const Search *search, Term term)
{
    Str text = source_slice(term.unit->file, term.expression->span);
    return str_copy(search->pass->arena, text);
}

static bool solve_value(Search *search, const Goal *goal, const Hole *hole)
{
    Term term = goal->term;
    if (term.caller && expression_is_literal(term.expression))
        term = term_of_text(search->pass, text_of(search, term));
    if (term.caller || (term.unit && !ast_is_expression(term.expression)) ||
        (term.unit &&
         (term.expression->kind == AST_STARRED || expression_holds_slice(term.expression))) ||
        (hole->kind == HOLE_TENSOR &&
         (is_number(search, term) || expression_is_sequence(term.expression))))
        return false;
    note(search, (Fact){FACT_HOLE, .hole = hole, .term = term});
    if (!term.unit && !term.text)
        return solve_in_doubt(search, "an argument of a layer is not known here", goal->next);
    if (hole->kind == HOLE_NUMBER && !is_number(search, term))
        return solve_in_doubt(search,
                              string_format(search->pass->arena,
                                            "`$%s` must be a number, and `%.80s` may be a tensor",
                                            hole->name, text_of(search, term)),
                              goal->next);
    return solve(search, goal->next);
}

static bool solve_hole(Search *search, const Goal *goal, const Hole *hole)
{
    const Variable *variable = goal->term.expression ? variable_of(search, goal->term) : NULL;
    /* At the end of a branch, the name would also stand for what the other branch gives. */
    if (variable && goal->term.moment.is_after) {
        const AstNode *statement = assignment_before(variable, goal->term.moment);
        if (span_contains(goal->term.moment.statement->parent->span, statement->span) &&
            hole->forms.count == 0)
            return solve_through(search, goal, variable, statement);
    }
    const Fact *first = string_equal(hole->name, "_") ? NULL : filling_of(search, hole);
    if (first && !are_same_value(search, first->term, goal->term))
        return false;
    if (first && hole->forms.count > 0)
        note_reads(search, goal->term);
    if (first || hole->forms.count > 0)
        note(search, (Fact){FACT_HOLE, .hole = hole, .term = goal->term});
    if (first)
        return solve(search, goal->next);
    return hole->forms.count > 0 ? solve_forms(search, &hole->forms, goal->term, goal->next)
                                 : solve_value(search, goal, hole);
}

/* ---- Constants and names ---- */

static bool is_constant(const AstNode *node)
{
    double value;
    return expression_is_literal(node) || expression_as_double(node, &value);
}

static bool constants_are_equal(const AstNode *left, const AstNode *right)
{
    double left_value;
    double right_value;
    if (expression_as_double(left, &left_value) && expression_as_double(right, &right_value))
        return left_value == right_value;
    if ((left->kind != AST_TUPLE && left->kind != AST_LIST) ||
        (right->kind != AST_TUPLE && right->kind != AST_LIST))
        return ast_equal(left, right);
    bool are_equal = left->sequence.items.count == right->sequence.items.count;
    for (size_t i = 0; are_equal && i < left->sequence.items.count; i++)
        are_equal =
            constants_are_equal(left->sequence.items.items[i], right->sequence.items.items[i]);
    return are_equal;
}

static bool solve_constant(Search *search, const Goal *goal)
{
    Term term = goal->term;
    if (term.unit) {
        term.expression =
            through_temporaries(unit_scopes(search->pass->rewrite, term.unit), term.expression);
        const AstConstant *known =
            value_constant(node_known_value(search->pass, term.unit, term.expression));
        const char *text = known ? constant_text(search->pass->arena, known) : NULL;
        term = text ? term_of_text(search->pass, text) : term;
    }
    const AstNode *call = goal->wanted->parent;
    if (ast_is_constant(goal->wanted, CONSTANT_STR) &&
        ast_is_constant(term.expression, CONSTANT_STR) && call && call->kind == AST_CALL &&
        string_equal(graph_last_name(call->call.func), "einsum"))
        return einsum_fits(search->pass->arena, term.expression->constant.text.data,
                           goal->wanted->constant.text.data) &&
               solve(search, goal->next);
    return term.expression && constants_are_equal(goal->wanted, term.expression) &&
           solve(search, goal->next);
}

static bool solve_name(Search *search, const Goal *goal, const TemplateName *name)
{
    RulePass *pass = search->pass;
    Term term = goal->term;
    Name found = term.unit ? resolve_name(pass->resolution,
                                          resolve_module_of(pass->resolution, term.unit->file),
                                          term.expression)
                           : NULL;
    return string_equal(found, names_canonical(pass->rewrite, name->qualified)) &&
           solve(search, goal->next);
}

/* ---- Operations ---- */

static bool is_incidental(const char *parameter)
{
    return string_equal(parameter, "inplace") || string_equal(parameter, "_stacklevel");
}

/* Puts the goal for one argument ahead of the others. False if it cannot hold. */
static bool add_argument_goal(Search *search, const Template *code, const OperationArgument *wanted,
                              const OperationArgument *found, bool is_open, const Goal **goals)
{
    RulePass *pass = search->pass;
    const OperationArgument *expected = wanted ? wanted : found;
    const OperationArgument *actual = found ? found : wanted;
    bool is_asked = wanted && wanted->is_given;
    bool is_given = found && found->is_given;
    if (!is_asked && (is_open || is_incidental(actual->name) ||
                      (!is_given && !(expected->default_text && actual->default_text))))
        return true;
    if ((!is_asked && !expected->default_text) || (!is_given && !actual->default_text))
        return false;
    Term pattern = is_asked ? wanted->value : term_of_text(pass, expected->default_text);
    *goals = goal_before(search, *goals, is_asked ? code : NULL, pattern.expression,
                         is_given ? found->value : term_of_text(pass, actual->default_text));
    return pattern.expression != NULL;
}

static bool solve_arguments(Search *search, const Goal *goal, const Operation *wanted,
                            const Operation *found)
{
    const Goal *goals = goal->next;
    for (size_t i = found->arguments.count; i-- > 0;) {
        if (!operation_counterpart(found, i, wanted) &&
            !add_argument_goal(search, goal->code, NULL, &found->arguments.items[i],
                               wanted->is_open, &goals))
            return false;
    }
    for (size_t i = wanted->arguments.count; i-- > 0;) {
        if (!add_argument_goal(search, goal->code, &wanted->arguments.items[i],
                               operation_counterpart(wanted, i, found), wanted->is_open, &goals))
            return false;
    }
    return solve(search, goals);
}

/* Swaps two arguments whose order does not matter. False if it has none. */
static bool commute(Search *search, Operation *operation)
{
    static const char *const symmetric[] = {"add", "eq", "maximum", "minimum", "mul", "ne", NULL};
    const char *name =
        operation_name(search->pass->arena, search->pass->rewrite->framework, operation->type);
    size_t first = string_equal(name, "transpose");
    if (!name || !(first || string_is_one_of(name, symmetric)) ||
        operation->arguments.count < first + 2)
        return false;
    OperationArgument *pair = operation->arguments.items + first;
    for (size_t i = first + 2; i < operation->arguments.count; i++) {
        if (operation->arguments.items[i].is_given)
            return false;
    }
    Term value = pair[0].value;
    pair[0].value = pair[1].value;
    pair[1].value = value;
    return pair[0].is_given && pair[1].is_given;
}

static bool note_operation(Search *search, Term term)
{
    if (!term.unit || term.caller)
        return true;
    note(search, (Fact){FACT_OPERATION, term.expression});
    const GraphNode *node = graph_node_at(search->site->graph, term.expression);
    return !node || !map_get_pointer(search->taken, node);
}

/* `$f($x)` */
static bool solve_any_call(Search *search, const Goal *goal, const Operation *wanted)
{
    Operation found;
    if (!operation_as_written(search->pass, goal->term, &found) ||
        !note_operation(search, goal->term))
        return false;
    Goal rest = *goal;
    rest.next = goal_before(search, goal->next, goal->code, goal->wanted->call.func,
                            term_part(goal->term, goal->term.expression->call.func));
    return solve_arguments(search, &rest, wanted, &found);
}

/* Whether the pattern asks for an operation among the operands of this one. */
static bool goes_deeper(const Search *search, const Goal *goal, const Operation *wanted)
{
    VEC_EACH (const OperationArgument, argument, &wanted->arguments) {
        const AstNode *operand = argument->is_given ? argument->value.expression : NULL;
        for (const AstNode *node = operand; node; node = ast_next(node, operand)) {
            const Placeholder *placeholder = template_placeholder_at(goal->code, node);
            const Hole *hole =
                placeholder ? map_get(&search->pattern->holes, str_from(placeholder->label)) : NULL;
            if (hole ? hole->forms.count > 0 : node->kind == AST_CALL || node->kind == AST_BIN_OP)
                return true;
        }
    }
    return false;
}

static bool solve_operation(Search *search, const Goal *goal, Operation *wanted)
{
    RulePass *pass = search->pass;
    Operation found;
    bool is_whole = operation_of_term(pass, goal->term, wanted->type, &found);
    if (!operation_type_fits(pass, found.type, wanted->type) || !note_operation(search, goal->term))
        return false;
    /* `n + 1` is no `torch.add`. */
    if (framework_owning(str_from(wanted->type)) && goal->term.expression->kind != AST_CALL &&
        is_number(search, goal->term))
        return false;
    /* One call with unpacked operands is no sign of a whole computation. */
    if (!is_whole && goal->term.expression == search->root->ast &&
        goes_deeper(search, goal, wanted))
        return false;
    if (!is_whole)
        return solve_in_doubt(search, "the arguments of an operation are unpacked", goal->next);
    if (found.signature.count > 0)
        operation_of_pattern(pass, goal->code, goal->wanted, found.signature, wanted);
    if (found.doubt)
        note(search, (Fact){FACT_DOUBT, .doubt = found.doubt});
    return solve_arguments(search, goal, wanted, &found) ||
           (commute(search, &found) && solve_arguments(search, goal, wanted, &found));
}

/* ---- Conditions ---- */

/* Whether one test is `a is None` and the other `b is not None`. */
static bool are_opposite(const AstNode *left, const AstNode *right)
{
    if (left->kind != AST_COMPARE || right->kind != AST_COMPARE || left->compare.ops.count != 1 ||
        right->compare.ops.count != 1)
        return false;
    AstOperator first = left->compare.ops.items[0];
    AstOperator second = right->compare.ops.items[0];
    return (first == OP_IS && second == OP_IS_NOT) || (first == OP_IS_NOT && second == OP_IS);
}

static bool solve_choice(Search *search, const Goal *goal, Term test, Term body, Term orelse)
{
    const AstNode *wanted = goal->wanted;
    const AstNode *wanted_test = wanted->if_exp.test;
    bool is_turned = are_opposite(wanted_test, test.expression);
    const Goal *goals = goal_before(search, goal->next, goal->code, wanted->if_exp.orelse,
                                    is_turned ? body : orelse);
    goals = goal_before(search, goals, goal->code, wanted->if_exp.body, is_turned ? orelse : body);
    if (!is_turned)
        return solve(search, goal_before(search, goals, goal->code, wanted_test, test));
    const AstNode *operand = test.expression->first_child;
    AST_EACH_CHILD (part, wanted_test) {
        goals = goal_before(search, goals, goal->code, part, term_part(test, operand));
        operand = operand->next_sibling;
    }
    return solve(search, goals);
}

/* The variable as a block of an `if` leaves it. */
static Term after_block(Term read, const AstNode *branch, AstList block)
{
    read.moment = block.count ? (Moment){block.items[block.count - 1], true} : (Moment){branch};
    return read;
}

static bool solve_variable(Search *search, const Goal *goal, const Variable *variable)
{
    const AstNode *statement = assignment_before(variable, goal->term.moment);
    if (statement->kind != AST_IF ||
        span_contains(statement->span, goal->term.moment.statement->span))
        return solve_through(search, goal, variable, statement);
    if (goal->wanted->kind != AST_IF_EXP)
        return false;
    note(search, (Fact){FACT_READ, goal->term.expression});
    note(search, (Fact){FACT_BRANCH, statement});
    return solve_choice(search, goal, term_at(search, statement->branch.test),
                        after_block(goal->term, statement, statement->branch.body),
                        after_block(goal->term, statement, statement->branch.orelse));
}

/* ---- Helpers ---- */

static bool solve_in_helper(Search *search, const Goal *goal)
{
    Term term = goal->term;
    const GraphNode *node = term.unit && !term.caller && term.expression->kind == AST_CALL
                                ? graph_node_at(search->site->graph, term.expression)
                                : NULL;
    if (!node || node == search->root || node->kind != NODE_CALL_FUNCTION ||
        call_unpacks(node->ast))
        return false;
    Callee callee = callee_of_call(search->pass->rewrite, term.unit, node->ast);
    const AstNode *result = helper_sole_result(search->pass->resolution, callee.body);
    Term inside = {result, result ? pass_unit(search->pass, callee.body.module) : NULL,
                   .caller = node};
    return result && note_operation(search, term) && solve(search, with_term(search, goal, inside));
}

/* ---- Other syntax ---- */

static bool solve_children(Search *search, const Goal *goal, const AstNode *wanted,
                           const AstNode *found, const Goal **goals)
{
    if (!wanted || !found)
        return wanted == found;
    if (!solve_children(search, goal, wanted->next_sibling, found->next_sibling, goals))
        return false;
    *goals = goal_before(search, *goals, goal->code, wanted, term_part(goal->term, found));
    return true;
}

static bool solve_syntax(Search *search, const Goal *goal)
{
    Term term = goal->term;
    const AstNode *found = term.expression;
    Operation operation;
    if (goal->code &&
        operation_of_pattern(search->pass, goal->code, goal->wanted, (ApiSignature){0}, &operation))
        return operation.type ? solve_operation(search, goal, &operation)
                              : solve_any_call(search, goal, &operation);
    if (goal->wanted->kind != found->kind || !template_same_fields(goal->wanted, found) ||
        !note_operation(search, term))
        return false;
    if (found->kind == AST_IF_EXP)
        return solve_choice(search, goal, term_part(term, found->if_exp.test),
                            term_part(term, found->if_exp.body),
                            term_part(term, found->if_exp.orelse));
    const Goal *goals = goal->next;
    return solve_children(search, goal, goal->wanted->first_child, found->first_child, &goals) &&
           solve(search, goals);
}

/* ---- The search ---- */

/* The variable in the pattern's `like` hole, if it can stand for an inner value at this read. */
static const AstNode *stand_in_at(Search *search, const AstNode *read)
{
    const Fact *like = filling_of(search, search->pattern->like);
    if (!like || !like->term.expression || !variable_of(search, like->term) ||
        !assignment_variable(search->scopes, read) ||
        !read_takes_only_kind(search->pass, search->site->unit, read))
        return NULL;
    Term there = like->term;
    there.moment = moment_of(read);
    const AstNode *statement = assignment_before(variable_of(search, there), there.moment);
    return reads_same_variables(search, like->term, there) &&
                   !has_fact(search, FACT_ASSIGNMENT, statement)
               ? there.expression
               : NULL;
}

/* Why the statements that the pattern accounts for cannot go, or NULL. */
static const char *other_reader(Search *search)
{
    search->site->borrowers.count = 0;
    RulePass *pass = search->pass;
    Unit *unit = search->site->unit;
    VEC_EACH (const Fact, fact, &search->facts) {
        if (fact->kind != FACT_ASSIGNMENT)
            continue;
        AstVec readers =
            assignment_readers(pass->arena, search->scopes, fact->variable, fact->node);
        VEC_EACH (const AstNode *const, reader, &readers) {
            Origin at = {resolve_module_of(pass->resolution, unit->file), *reader};
            if (has_fact(search, FACT_READ, *reader))
                continue;
            search->site->stand_in = stand_in_at(search, *reader);
            if (!search->site->stand_in)
                return string_format(pass->arena, "%s also uses `%s`, which the pattern computes",
                                     pass_location(pass, at, unit), fact->variable->name);
            VEC_PUSH(pass->arena, &search->site->borrowers, *reader);
        }
    }
    return NULL;
}

static bool accept(Search *search)
{
    const char *doubt = NULL;
    VEC_EACH (const Fact, fact, &search->facts)
        doubt = doubt ? doubt : fact->doubt;
    if (!doubt && search->pass->rule->action == ACTION_REPLACE)
        doubt = other_reader(search);
    search->doubt = search->doubt ? search->doubt : doubt;
    return !doubt;
}

static bool solve_goal(Search *search, const Goal *goal)
{
    const Placeholder *placeholder =
        goal->code ? template_placeholder_at(goal->code, goal->wanted) : NULL;
    if (placeholder)
        return solve_hole(search, goal,
                          map_get(&search->pattern->holes, str_from(placeholder->label)));
    if (!goal->term.expression)
        return solve_in_doubt(search, "an argument of a layer is not always one constant",
                              goal->next);
    if (is_constant(goal->wanted))
        return solve_constant(search, goal);
    const TemplateName *name = goal->code ? template_name_at(goal->code, goal->wanted) : NULL;
    if (name && name->qualified)
        return solve_name(search, goal, name);
    const Variable *variable =
        goal->wanted->kind == AST_NAME ? NULL : variable_of(search, goal->term);
    if (variable)
        return solve_variable(search, goal, variable);
    size_t known = search->facts.count;
    if (solve_syntax(search, goal))
        return true;
    search->facts.count = known;
    return solve_in_helper(search, goal);
}

static bool solve(Search *search, const Goal *goal)
{
    if (!goal)
        return accept(search);
    if (++search->steps > MOST_STEPS || search->depth == MOST_DEPTH) {
        search->doubt = "the pattern is too large to be decided here";
        return false;
    }
    size_t known = search->facts.count;
    if (goal->term.caller)
        goal = with_term(search, goal, outside_helper(search, goal->term));
    search->depth++;
    bool is_solved = solve_goal(search, goal);
    search->depth--;
    if (!is_solved)
        search->facts.count = known;
    return is_solved;
}

static void fill_site(const Search *search)
{
    NodeSite *site = search->site;
    Arena *arena = search->pass->arena;
    FillingVec fillings = {0};
    VEC_EACH (const Fact, fact, &search->facts) {
        GraphNode *node =
            fact->kind == FACT_OPERATION ? graph_node_at(site->graph, fact->node) : NULL;
        if (node && node != search->root)
            VEC_PUSH(arena, &site->inner, node);
        if (fact->kind == FACT_ASSIGNMENT || fact->kind == FACT_BRANCH)
            VEC_PUSH(arena, &site->statements, fact->node);
        for (size_t i = 0; fact->form && i < fact->form->lets.count; i++) {
            const PatternLet *definition = &fact->form->lets.items[i];
            VEC_PUSH(arena, &fillings, (Filling){definition->name, definition->value});
        }
        if (fact->kind != FACT_HOLE || fact->hole->forms.count > 0)
            continue;
        VEC_PUSH(arena, &fillings, (Filling){fact->hole->name, NULL});
        VEC_PUSH(arena, &site->captures,
                 (Capture){fact->hole->name, NULL, fact->term.unit ? fact->term.expression : NULL,
                           fact->term.text});
    }
    const Rule *rule = search->pass->rule;
    if (rule->action == ACTION_REPLACE)
        site->call =
            pattern_fill_call(search->pass->rewrite, rule, search->facts.items[0].form, &fillings);
}

Verdict match_pattern(NodeSite *site, const Pattern *pattern, GraphNode *root, const Map *taken,
                      const char **doubt)
{
    if (!node_is_expression(root) && root->ast->kind != AST_AUG_ASSIGN)
        return VERDICT_NO;
    RulePass *pass = site->pass;
    Search search = {pass, site, pattern, root, taken, unit_scopes(pass->rewrite, site->unit)};
    if (solve_forms(&search, &pattern->forms, term_at(&search, root->ast), NULL)) {
        fill_site(&search);
        return VERDICT_YES;
    }
    *doubt = search.doubt;
    return search.doubt ? VERDICT_UNDECIDED : VERDICT_NO;
}
