#include "compiler/rewrite/match/guard.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/names/names.h"

static bool is_comparison(const AstNode *test)
{
    return test->kind == AST_COMPARE && test->compare.ops.count == 1 &&
           (test->compare.ops.items[0] == OP_IS || test->compare.ops.items[0] == OP_EQ);
}

/* `getattr(act, "func", act)` looks through a partial. */
static const AstNode *without_unwrapping(const AstNode *tested)
{
    if (tested->kind != AST_CALL || !ast_is_name(tested->call.func, "getattr") ||
        tested->call.args.count != 3)
        return NULL;
    AstNode *const *args = tested->call.args.items;
    bool reads_func =
        ast_is_constant(args[1], CONSTANT_STR) && str_is(args[1]->constant.text, "func");
    return reads_func && ast_equal(args[0], args[2]) ? args[0] : NULL;
}

static bool tests_class(const RulePass *pass, const Construction *built, const AstNode *test)
{
    const AstNode *tested = test->compare.left;
    const AstNode *unwrapped = without_unwrapping(tested);
    if (built->partial && !unwrapped)
        return false;
    return ast_equal(unwrapped ? unwrapped : tested, built->call.node->call.func) &&
           resolve_name(pass->resolution, built->call.module, test->compare.comparators.items[0]) ==
               built->cls->name;
}

/* The name among the match's `args` that the comparison checks, or NULL. */
static const char *tested_argument(RulePass *pass, const Match *match, const Construction *built,
                                   const AstNode *test)
{
    const char *name = NULL;
    json_t *wanted = NULL;
    json_object_foreach ((json_t *)match->args, name, wanted) {
        const AstNode *written = argument_in_call(pass->analysis, built, name);
        if (written && ast_equal(written, test->compare.left) &&
            literal_equals(test->compare.comparators.items[0], wanted))
            return name;
    }
    return NULL;
}

static bool is_called_nearby(const AstNode *callee)
{
    const AstNode *function = function_around(callee);
    for (const AstNode *node = function; node; node = ast_next(node, function)) {
        if (node->kind == AST_CALL && ast_equal(node->call.func, callee))
            return true;
    }
    return false;
}

/* The guard of a chain also tests the other links' classes, and which forward method runs. */
static bool tests_rest_of_chain(const RulePass *pass, const Match *match, const Construction *built,
                                const AstNode *test)
{
    const AstNode *tested = test->compare.left;
    if (tested->kind == AST_ATTRIBUTE && tested->attribute.value->kind == AST_CALL &&
        ast_is_name(tested->attribute.value->call.func, "type"))
        return rule_fuses(pass->rule);
    const AstNode *unwrapped = without_unwrapping(tested);
    VEC_EACH (Match *const, link, &pass->rule->match.chain) {
        Name cls =
            resolve_name(pass->resolution, built->call.module, test->compare.comparators.items[0]);
        if (*link != match && cls && match_has_type(*link, cls))
            return is_called_nearby(unwrapped ? unwrapped : tested);
    }
    return false;
}

/* Adds what holds if `test` does. Returns whether the match implies all of the test. */
static bool learn(RulePass *pass, const Match *match, const Construction *built,
                  const AstNode *test, GuardFacts *facts)
{
    if (test->kind == AST_BOOL_OP && test->bool_op.op == OP_AND) {
        bool is_implied = true;
        AST_EACH (part, test->bool_op.values)
            is_implied &= learn(pass, match, built, part, facts);
        return is_implied;
    }
    if (!is_comparison(test))
        return false;
    if (tests_class(pass, built, test)) {
        facts->knows_class = true;
        return true;
    }
    if (tests_rest_of_chain(pass, match, built, test))
        return true;
    const char *name = match->args ? tested_argument(pass, match, built, test) : NULL;
    if (name)
        VEC_PUSH(pass->arena, &facts->known_arguments, name);
    return name;
}

GuardFacts guard_facts(RulePass *pass, const Match *match, const Construction *built)
{
    GuardFacts facts = {0};
    for (const AstNode *node = built->call.node; !ast_is_statement(node); node = node->parent) {
        const AstNode *parent = node->parent;
        if (parent->kind == AST_LAMBDA)
            break;
        if (parent->kind != AST_IF_EXP)
            continue;
        GuardFacts unused = {0};
        if (node == parent->if_exp.body)
            learn(pass, match, built, parent->if_exp.test, &facts);
        else if (node == parent->if_exp.orelse)
            facts.excludes |= learn(pass, match, built, parent->if_exp.test, &unused);
    }
    return facts;
}

bool guard_knows_argument(const GuardFacts *facts, const char *name)
{
    VEC_EACH (const char *, known, &facts->known_arguments) {
        if (string_equal(*known, name))
            return true;
    }
    return false;
}

static bool always_holds(RulePass *pass, const LayerVec *layers, const char *name,
                         const json_t *wanted)
{
    VEC_EACH (Layer *, layer, layers) {
        if (argument_verdict(pass->analysis, (*layer)->built, name, wanted) != VERDICT_YES)
            return false;
    }
    return true;
}

/* The expression that gives the argument to all of the layers, if it can be evaluated again. */
static const AstNode *testable_argument(RulePass *pass, const LayerVec *layers, const char *name)
{
    const AstNode *written = argument_in_call(pass->analysis, layers->items[0]->built, name);
    VEC_EACH (Layer *, layer, layers) {
        if (argument_in_call(pass->analysis, (*layer)->built, name) != written)
            return NULL;
    }
    return written && expression_is_repeatable(written) ? written : NULL;
}

Code *guard_on_arguments(RulePass *pass, const LayerVec *layers)
{
    Code *test = code_create(pass->arena);
    test->precedence = PRECEDENCE_AND;
    const char *name = NULL;
    json_t *wanted = NULL;
    json_object_foreach ((json_t *)pass->rule->match.args, name, wanted) {
        if (always_holds(pass, layers, name, wanted))
            continue;
        const AstNode *written = testable_argument(pass, layers, name);
        if (!written)
            return NULL;
        if (test->pieces.count)
            code_puts(test, " and ");
        code_expression(test, written, PRECEDENCE_BIT_OR);
        code_printf(test, " %s %s",
                    json_is_null(wanted) ? "is" : "==", json_as_python(pass->arena, wanted));
    }
    return test->pieces.count ? test : NULL;
}

Code *guard_on_class(RulePass *pass, const LayerVec *layers)
{
    bool has_partial = false;
    VEC_EACH (Layer *, layer, layers)
        has_partial |= (*layer)->built->partial != NULL;
    return guard_on_callee(pass, layers->items[0]->built, has_partial);
}

Code *guard_on_callee(RulePass *pass, const Construction *built, bool has_partial)
{
    const AstNode *callee = built->call.node->call.func;
    if (!expression_is_repeatable(callee))
        return NULL;
    Code *test = code_create(pass->arena);
    test->precedence = PRECEDENCE_COMPARE;
    if (has_partial) {
        code_puts(test, "getattr(");
        code_expression(test, callee, PRECEDENCE_LAMBDA);
        code_puts(test, ", \"func\", ");
    }
    code_expression(test, callee, PRECEDENCE_BIT_OR);
    code_printf(test, "%s is %s", has_partial ? ")" : "",
                names_spell(pass->rewrite, pass_unit(pass, built->call.module), built->call.node,
                            built->cls->name));
    return test;
}
