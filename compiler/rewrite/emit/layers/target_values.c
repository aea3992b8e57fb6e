/* What the placeholders of a `layer` template stand for at a target. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/edit_target.h"

/* The arguments of the call at the target, and how the template uses them. */
typedef struct {
    size_t whole_uses; /* of $layer and $args, which evaluate them all */
    AstVec named;      /* by $layer.NAME, in the template's order */
    bool is_deferred;
} Evaluation;

/* Whether the callee is always one `partial`, whose arguments neither the call nor the template
 * gives again. */
static bool can_unpack_partial(RulePass *pass, const EditTarget *target,
                               const Placeholder *placeholder)
{
    const Construction *built = target_built(target);
    const AstNode *call = built->call.node;
    Value callees = resolve_call(pass->resolution, built->call.module, call)->callees;
    if (target->depth || callees.count != 1 || callees.items[0]->kind != ATOM_PARTIAL ||
        built->partial->callee->kind != ATOM_CLASS || call_unpacks(call) ||
        call_unpacks(built->partial->call.node) || !expression_is_repeatable(call->call.func))
        return false;
    VEC_EACH (const Argument, bound, &built->partial->arguments) {
        if (bound->name &&
            (ast_keyword_value(call, bound->name) || template_overrides(placeholder, bound->name)))
            return false;
    }
    return true;
}

static void unpack_bound(Code *list, const char *stars, const AstNode *partial, const char *field)
{
    code_printf(list, "%s%s", list->pieces.count ? ", " : "", stars);
    code_expression(list, partial, PRECEDENCE_ATOM);
    code_printf(list, ".%s", field);
}

Code *target_all_arguments(RulePass *pass, const EditTarget *target, const Placeholder *placeholder)
{
    const Partial *partial = target_built(target)->partial;
    VEC_EACH (Layer *, layer, &target->layers) {
        if ((*layer)->built->partial != partial)
            return NULL;
    }
    if (!target_can_inline(pass, target) ||
        (partial && !can_unpack_partial(pass, target, placeholder)))
        return NULL;
    const AstNode *call = target_built(target)->call.node;
    Code *code = code_create(pass->arena);
    if (partial && partial->call.node->call.args.count > 1)
        unpack_bound(code, "*", call->call.func, "args");
    AST_EACH_CHILD (argument, call) {
        if (argument == call->call.func ||
            (argument->kind == AST_KEYWORD &&
             template_overrides(placeholder, argument->keyword.name)))
            continue;
        Code *carried = target_argument(pass, target, argument);
        if (!carried)
            return NULL;
        if (code->pieces.count)
            code_puts(code, ", ");
        code_append(code, carried, PRECEDENCE_YIELD);
    }
    if (partial && partial->call.node->call.keywords.count)
        unpack_bound(code, "**", call->call.func, "keywords");
    return code;
}

static Code *shared_literal(RulePass *pass, const EditTarget *target, const char *name)
{
    const char *literal = argument_literal(pass->analysis, target_built(target), name);
    VEC_EACH (Layer *, layer, &target->layers) {
        if (!string_equal(literal, argument_literal(pass->analysis, (*layer)->built, name)))
            return NULL;
    }
    Code *code = code_format(pass->arena, "%s", literal);
    if (literal[0] == '-' || (literal[0] >= '0' && literal[0] <= '9'))
        code->precedence = literal[0] == '-' ? PRECEDENCE_UNARY : PRECEDENCE_NUMBER;
    return code;
}

const AstNode *target_written(RulePass *pass, const EditTarget *target, const char *name)
{
    const AstNode *written = argument_in_call(pass->analysis, target_built(target), name);
    VEC_EACH (Layer *, layer, &target->layers) {
        if (argument_in_call(pass->analysis, (*layer)->built, name) != written)
            return NULL;
    }
    return written;
}

static Code *named_argument(RulePass *pass, const EditTarget *target, const char *name,
                            Evaluation *evaluation)
{
    const AstNode *written = target_written(pass, target, name);
    Code *code = written ? target_expression(pass, target, written) : NULL;
    if (!code)
        return shared_literal(pass, target, name);
    if (!expression_is_repeatable(written))
        VEC_PUSH(pass->arena, &evaluation->named, written);
    return code;
}

/* The text as it is now, which later edits of its span leave alone. */
static Code *copy_of(RulePass *pass, const EditTarget *target, const Code *code)
{
    const Module *module = target_at(pass, target).module;
    Str text = edits_preview(pass_unit(pass, module)->edits, code);
    Code *copy = code_format(pass->arena, "%.*s", STR_ARG(text));
    const Piece *first = code->pieces.items;
    bool is_quoted = code->pieces.count == 1 && first->kind == PIECE_EXPRESSION;
    copy->precedence =
        is_quoted ? precedence_of(module->file, first->expression) : code->precedence;
    return copy;
}

Code *target_repeated_argument(RulePass *pass, const EditTarget *target, const char *name)
{
    Evaluation evaluation = {0};
    Code *code = named_argument(pass, target, name, &evaluation);
    return code && !evaluation.named.count ? copy_of(pass, target, code) : NULL;
}

static Code *value_at(RulePass *pass, const EditTarget *target, const Placeholder *placeholder,
                      Evaluation *evaluation)
{
    evaluation->is_deferred |= placeholder->deferred;
    if (placeholder->member)
        return named_argument(pass, target, placeholder->member, evaluation);
    evaluation->whole_uses++;
    return placeholder->kind == PLACEHOLDER_ARGS
               ? target_all_arguments(pass, target, placeholder)
               : code_of(pass->arena, target_at(pass, target).node);
}

/* Whether text from `from` means the same at `to`, which stands before it in a container. */
static bool can_move(Origin from, const AstNode *to)
{
    if (ast_statement_of(from.node) == ast_statement_of(to))
        return true;
    if (function_around(from.node) != function_around(to))
        return false;
    for (const AstNode *node = from.node; node; node = ast_next(node, from.node)) {
        const Variable *variable =
            node->kind == AST_NAME ? scopes_variable(from.module->scopes, node) : NULL;
        for (size_t i = 0; variable && i < variable->definitions.count; i++) {
            uint32_t defined = variable->definitions.items[i]->span.start;
            if (defined >= ast_statement_of(to)->span.start && defined < from.node->span.start)
                return false;
        }
    }
    return true;
}

/* A value from a later link of a chain, whose own text is about to go. */
static Code *value_from_link(RulePass *pass, const EditTarget *target, const EditTarget *link,
                             const Placeholder *placeholder)
{
    Origin from = target_at(pass, link);
    Origin to = target_at(pass, target);
    if (from.module != to.module || !can_move(from, to.node))
        return placeholder->member ? shared_literal(pass, link, placeholder->member) : NULL;
    Evaluation evaluation = {0};
    Code *code = value_at(pass, link, placeholder, &evaluation);
    return code && !evaluation.named.count ? copy_of(pass, link, code) : NULL;
}

static const EditTarget *labelled_link(const RulePass *pass, const EditTarget *target,
                                       const char *label)
{
    const MatchVec *chain = &pass->rule->match.chain;
    for (size_t i = 0; label && target->links && i < chain->count; i++) {
        if (string_equal(chain->items[i]->label, label) &&
            target_built(&target->links[i]) != target_built(target))
            return &target->links[i];
    }
    return NULL;
}

static bool is_named(const Evaluation *evaluation, const AstNode *argument)
{
    VEC_EACH (const AstNode *, named, &evaluation->named) {
        if (*named == argument || (*named)->parent == argument)
            return true;
    }
    return false;
}

/* Each argument that is more than a lookup must still run once, and in its order. */
static bool keeps_evaluation(RulePass *pass, const EditTarget *target, const Evaluation *evaluation)
{
    const AstVec *named = &evaluation->named;
    if (named->count && (evaluation->whole_uses || evaluation->is_deferred))
        return false;
    for (size_t i = 1; i < named->count; i++) {
        if (named->items[i]->span.start <= named->items[i - 1]->span.start)
            return false;
    }
    Origin at = target_at(pass, target);
    AST_EACH_CHILD (argument, at.node) {
        if (argument == at.node->call.func || is_named(evaluation, argument))
            continue;
        if (evaluation->whole_uses != 1 &&
            expression_has_effect(pass->resolution, (Origin){at.module, argument}))
            return false;
    }
    return true;
}

static size_t count_instances(const Template *template)
{
    size_t count = 0;
    VEC_EACH (Placeholder, placeholder, &template->placeholders)
        count +=
            placeholder->kind == PLACEHOLDER_LAYER && !placeholder->member && !placeholder->label;
    return count;
}

TemplateValue *target_values(RulePass *pass, const EditTarget *target, const Template *template)
{
    /* `$layer` twice is one instance, which only a factory can name. */
    if (count_instances(template) > 1)
        return NULL;
    TemplateValue *values =
        ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count + 1);
    Evaluation evaluation = {0};
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        const EditTarget *link = labelled_link(pass, target, placeholder->label);
        values[i].code = link ? value_from_link(pass, target, link, placeholder)
                              : value_at(pass, target, placeholder, &evaluation);
        if (!values[i].code)
            return NULL;
    }
    return keeps_evaluation(pass, target, &evaluation) ? values : NULL;
}
