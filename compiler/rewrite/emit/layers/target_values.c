/* What the placeholders of a `layer` template stand for at an anchor. */
#include "compiler/rewrite/layers/anchor.h"
#include "compiler/rewrite/layers/arguments.h"

/* The arguments of the call at the anchor, and how the template uses them. */
typedef struct {
    size_t whole_uses; /* of $layer and $args, which evaluate them all */
    AstVec named;      /* by $layer.NAME, in the template's order */
    bool is_deferred;
} Evaluation;

static Code *all_arguments(LayerPass *pass, const Anchor *anchor, const Placeholder *placeholder)
{
    VEC_EACH (Layer *, layer, &anchor->layers) {
        if ((*layer)->built->partial)
            return NULL;
    }
    if (!anchor_can_inline(pass, anchor))
        return NULL;
    const AstNode *call = anchor_built(anchor)->call.node;
    Code *code = code_create(pass->arena);
    AST_EACH_CHILD (argument, call) {
        if (argument == call->call.func ||
            (argument->kind == AST_KEYWORD &&
             template_overrides(placeholder, argument->keyword.name)))
            continue;
        Code *carried = anchor_argument(pass, anchor, argument);
        if (!carried)
            return NULL;
        if (code->pieces.count)
            code_puts(code, ", ");
        code_append(code, carried, PRECEDENCE_YIELD);
    }
    return code;
}

static Code *shared_literal(LayerPass *pass, const Anchor *anchor, const char *name)
{
    const char *literal = argument_literal(pass, anchor_built(anchor), name);
    VEC_EACH (Layer *, layer, &anchor->layers) {
        if (!string_equal(literal, argument_literal(pass, (*layer)->built, name)))
            return NULL;
    }
    Code *code = code_format(pass->arena, "%s", literal);
    if (literal[0] == '-' || (literal[0] >= '0' && literal[0] <= '9'))
        code->precedence = literal[0] == '-' ? PRECEDENCE_UNARY : PRECEDENCE_NUMBER;
    return code;
}

const AstNode *anchor_written(LayerPass *pass, const Anchor *anchor, const char *name)
{
    const AstNode *written = argument_in_call(pass, anchor_built(anchor), name);
    VEC_EACH (Layer *, layer, &anchor->layers) {
        if (argument_in_call(pass, (*layer)->built, name) != written)
            return NULL;
    }
    return written;
}

static Code *named_argument(LayerPass *pass, const Anchor *anchor, const char *name,
                            Evaluation *evaluation)
{
    const AstNode *written = anchor_written(pass, anchor, name);
    Code *code = written ? anchor_expression(pass, anchor, written) : NULL;
    if (!code)
        return shared_literal(pass, anchor, name);
    if (!expression_is_repeatable(written))
        VEC_PUSH(pass->arena, &evaluation->named, written);
    return code;
}

/* The text as it is now, which later edits of its span leave alone. */
static Code *copy_of(LayerPass *pass, const Anchor *anchor, const Code *code)
{
    const Module *module = anchor_at(pass, anchor).module;
    Str text = edits_preview(layers_unit(pass, module)->edits, code);
    Code *copy = code_format(pass->arena, "%.*s", STR_ARG(text));
    const Piece *first = code->pieces.items;
    bool is_quoted = code->pieces.count == 1 && first->kind == PIECE_EXPRESSION;
    copy->precedence =
        is_quoted ? precedence_of(module->file, first->expression) : code->precedence;
    return copy;
}

Code *anchor_repeated_argument(LayerPass *pass, const Anchor *anchor, const char *name)
{
    Evaluation evaluation = {0};
    Code *code = named_argument(pass, anchor, name, &evaluation);
    return code && !evaluation.named.count ? copy_of(pass, anchor, code) : NULL;
}

static Code *value_at(LayerPass *pass, const Anchor *anchor, const Placeholder *placeholder,
                      Evaluation *evaluation)
{
    evaluation->is_deferred |= placeholder->deferred;
    if (placeholder->member)
        return named_argument(pass, anchor, placeholder->member, evaluation);
    evaluation->whole_uses++;
    return placeholder->kind == PLACEHOLDER_ARGS
               ? all_arguments(pass, anchor, placeholder)
               : code_of(pass->arena, anchor_at(pass, anchor).node);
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
static Code *value_from_link(LayerPass *pass, const Anchor *anchor, const Anchor *link,
                             const Placeholder *placeholder)
{
    Origin from = anchor_at(pass, link);
    Origin to = anchor_at(pass, anchor);
    if (from.module != to.module || !can_move(from, to.node))
        return placeholder->member ? shared_literal(pass, link, placeholder->member) : NULL;
    Evaluation evaluation = {0};
    Code *code = value_at(pass, link, placeholder, &evaluation);
    return code && !evaluation.named.count ? copy_of(pass, link, code) : NULL;
}

static const Anchor *labelled_link(const LayerPass *pass, const Anchor *anchor, const char *label)
{
    const MatchVec *chain = &pass->rule->match.chain;
    for (size_t i = 0; label && anchor->links && i < chain->count; i++) {
        if (string_equal(chain->items[i]->label, label) &&
            anchor_built(&anchor->links[i]) != anchor_built(anchor))
            return &anchor->links[i];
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
static bool keeps_evaluation(LayerPass *pass, const Anchor *anchor, const Evaluation *evaluation)
{
    const AstVec *named = &evaluation->named;
    if (named->count && (evaluation->whole_uses || evaluation->is_deferred))
        return false;
    for (size_t i = 1; i < named->count; i++) {
        if (named->items[i]->span.start <= named->items[i - 1]->span.start)
            return false;
    }
    Origin at = anchor_at(pass, anchor);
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

TemplateValue *anchor_values(LayerPass *pass, const Anchor *anchor, const Template *template)
{
    /* `$layer` twice is one instance, which only a factory can name. */
    if (count_instances(template) > 1)
        return NULL;
    TemplateValue *values =
        ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count + 1);
    Evaluation evaluation = {0};
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        const Anchor *link = labelled_link(pass, anchor, placeholder->label);
        values[i].code = link ? value_from_link(pass, anchor, link, placeholder)
                              : value_at(pass, anchor, placeholder, &evaluation);
        if (!values[i].code)
            return NULL;
    }
    return keeps_evaluation(pass, anchor, &evaluation) ? values : NULL;
}
