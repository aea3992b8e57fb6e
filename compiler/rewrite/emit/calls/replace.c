/* Replaces and erases nodes. A chain is replaced at one link, and its other links are erased. */
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/emit/calls/actions.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/removal.h"
#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/plan/effects.h"
#include "compiler/rewrite/text/syntax.h"

/* What an expression comes to once the erased nodes are gone from it. */
static const AstNode *remainder_of(const RulePass *pass, const AstNode *expression)
{
    const AstNode *inner;
    while ((inner = map_get_pointer(&pass->erased, expression)))
        expression = inner;
    return expression;
}

/* `if self.training: x = dropout(x)` goes whole. */
static void remove_statement(const NodeSite *site, const AstNode *statement)
{
    const SourceFile *file = site->unit->file;
    const AstNode *parent = statement->parent;
    while (parent->kind == AST_IF && parent->branch.body.count == 1 &&
           parent->branch.orelse.count == 0 && !order_is_elif(file, parent) &&
           expression_is_repeatable(parent->branch.test) &&
           !text_shape(source_slice(file, parent->span)).has_comment) {
        statement = parent;
        parent = parent->parent;
    }
    edit_remove_statement(site->unit->edits, statement);
}

/* `x = x` and a bare `x` are dropped. */
static void remove_if_idle(const NodeSite *site, const AstNode *statement)
{
    bool is_assignment = statement->kind == AST_ASSIGN && statement->assign.targets.count == 1;
    if (!is_assignment && statement->kind != AST_EXPR)
        return;
    const AstNode *value = is_assignment ? statement->assign.value : statement->wrapper.value;
    const AstNode *rest = remainder_of(site->pass, value);
    if (rest != value && rest->kind == AST_NAME &&
        (!is_assignment || ast_equal(rest, statement->first_child)))
        remove_statement(site, statement);
}

static void assign_to_target(const NodeSite *site, const GraphNode *node, const Code *value)
{
    Code *code = code_of(site->pass->arena, node->ast->aug_assign.target);
    code_puts(code, " = ");
    code_append(code, value, PRECEDENCE_YIELD);
    edit_replace(site->unit->edits, node->ast->span, code);
}

static void erase_node(const NodeSite *site, const GraphNode *node, const AstNode *kept)
{
    RulePass *pass = site->pass;
    if (node->ast->kind == AST_AUG_ASSIGN && kept == node->ast->aug_assign.value) {
        assign_to_target(site, node, code_of(pass->arena, kept));
    } else if (ast_is_statement(node->ast)) {
        edit_remove_statement(site->unit->edits, node->ast);
    } else {
        edit_expression(site->unit->edits, node->ast, code_of(pass->arena, kept));
        map_put_pointer(pass->arena, &pass->erased, node->ast, (void *)kept);
        remove_if_idle(site, node->statement);
    }
}

/* The input through which a link gets the chain's value. */
static const AstNode *flowing_input(const NodeSite *site, size_t link)
{
    const GraphNode *node = site->links.items[link];
    VEC_EACH (const GraphInput, input, &node->inputs) {
        if (link == 0 || input->source == site->links.items[link - 1])
            return input->expression;
    }
    return NULL;
}

static void erase_links(const NodeSite *site, const GraphNode *except)
{
    for (size_t i = 0; i < site->links.count; i++) {
        if (site->links.items[i] != except)
            erase_node(site, site->links.items[i], flowing_input(site, i));
    }
}

/* `y, mask = self.dropout(x)` and `self.dropout(x)[0]` would take apart the tensor itself. */
static bool gives_several_results(const NodeSite *site)
{
    const GraphNode *node = site_last(site);
    const AstNode *parent = node->ast->parent;
    if (site->is_delegated || !node_calls_layer(node) ||
        site_first(site)->inputs.items[0].expression->kind == AST_TUPLE)
        return false;
    if (parent->kind == AST_SUBSCRIPT)
        return node->kind == NODE_CALL_PRIMITIVE && parent->subscript.value == node->ast &&
               ast_is_constant(parent->subscript.slice, CONSTANT_INT);
    return parent->kind == AST_ASSIGN && parent->first_child->kind == AST_TUPLE;
}

bool erase_site(const NodeSite *site)
{
    const GraphNode *first = site_first(site);
    if (first->ast->parent->kind == AST_EXPR && first->inputs.count == 0) {
        edit_remove_statement(site->unit->edits, first->statement);
        return true;
    }
    const AstNode *result = site_last(site)->ast;
    if (ast_is_decorator(result) || result->parent->kind == AST_WITH_ITEM)
        return site_decline(site, site_last(site),
                            "its input cannot stand for a decorator or a context manager");
    if (!site_input(site, first, 0))
        return false;
    if (gives_several_results(site))
        return site_decline(site, site_last(site),
                            "it gives several results, which its one input cannot stand for; "
                            "`replace` it by a tuple");
    effects_warn_of_alias(site);
    erase_links(site, NULL);
    return true;
}

static bool stands_alone(const Template *template, const AstNode *part)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (span_contains(part->span, placeholder->node->span) &&
            placeholder->kind != PLACEHOLDER_NEW && placeholder->kind != PLACEHOLDER_NODE)
            return false;
    }
    return true;
}

/* How many of the template's first arguments are the call's own, where they already stand. */
static size_t arguments_kept(const Template *template, const AstNode *call, const GraphNode *node,
                             bool *keeps_all)
{
    const AstList *wanted = &template->tree->root->call.args;
    size_t kept = 0;
    for (; kept < wanted->count; kept++) {
        const Placeholder *placeholder = template_placeholder_at(template, wanted->items[kept]);
        *keeps_all = placeholder && placeholder->kind == PLACEHOLDER_ARGS && wanted->count == 1;
        if (*keeps_all)
            return 1;
        if (!placeholder || placeholder->kind != PLACEHOLDER_INPUT || placeholder->input != kept ||
            kept >= call->call.args.count ||
            node->inputs.items[kept].expression != call->call.args.items[kept])
            break;
    }
    return kept;
}

static void drop_arguments(const NodeSite *site, const AstNode *call, const Template *template,
                           size_t kept, bool keeps_all)
{
    for (size_t i = kept; i < call->call.args.count && !keeps_all; i++)
        edit_remove_argument(site->unit->edits, call, call->call.args.items[i]);
    AST_EACH (keyword, call->call.keywords) {
        Name name = keyword->keyword.name;
        if (!keeps_all || (name && ast_keyword_value(template->tree->root, name)))
            edit_remove_argument(site->unit->edits, call, keyword);
    }
}

/* `F.relu(x, True)` with `F.gelu($0)` changes the callee and drops an argument, so the layout and
 * comments of the call stay. False if the template rearranges more than that. */
static bool replace_callee(const NodeSite *site, const GraphNode *node, const Template *template,
                           const TemplateValue *values)
{
    const AstNode *call = node->ast;
    const AstNode *root = template->tree->root;
    if (root->kind != AST_CALL || call->kind != AST_CALL || node->kind == NODE_CALL_METHOD ||
        node != site_first(site) || site->call || !stands_alone(template, root->call.func))
        return false;
    bool keeps_all = false;
    size_t kept = arguments_kept(template, call, node, &keeps_all);
    const AstNode *added = root->call.func->next_sibling;
    for (size_t i = 0; i < kept; i++)
        added = added->next_sibling;
    for (const AstNode *part = added; part; part = part->next_sibling) {
        if (!stands_alone(template, part))
            return false;
    }
    Rewrite *rewrite = site->pass->rewrite;
    edit_expression(
        site->unit->edits, call->call.func,
        template_expand_part(rewrite, site->unit, call, template, root->call.func, values));
    drop_arguments(site, call, template, kept, keeps_all);
    for (const AstNode *part = added; part; part = part->next_sibling) {
        Code *argument = code_create(rewrite->arena);
        bool is_plain = ast_is_expression(part) && part->kind != AST_STARRED;
        code_append(argument,
                    template_expand_part(rewrite, site->unit, call, template, part, values),
                    is_plain ? PRECEDENCE_LAMBDA : PRECEDENCE_YIELD);
        edit_append_argument(site->unit->edits, call, argument);
    }
    return true;
}

static Binding binding_of(const NodeSite *site, const Template *template)
{
    if (site->call || !values_need_last_link(site, template))
        return (Binding){.site = site, .place = site_first(site)};
    const AstNode *flowing = flowing_input(site, site->links.count - 1);
    return (Binding){site, site_last(site), {code_of(site->pass->arena, flowing), flowing}};
}

bool replace_is_possible(const NodeSite *site)
{
    const Template *template = call_template_of(site, site->pass->rule);
    if (site->links.count > 1 && !site_input(site, site_first(site), 0))
        return false;
    Binding binding = binding_of(site, template);
    const AstNode *ast = binding.place->ast;
    if (ast->kind == AST_AUG_ASSIGN && !expression_is_repeatable(ast->aug_assign.target))
        return site_decline(site, binding.place, "its target cannot be evaluated a second time");
    return effects_allow_reading_late(site, flowing_input(site, 0), binding.place) &&
           values_exist(&binding, template);
}

void replace_site(const NodeSite *site)
{
    Rewrite *rewrite = site->pass->rewrite;
    const Template *template = call_template_of(site, site->pass->rule);
    Binding binding = binding_of(site, template);
    const GraphNode *node = binding.place;
    const TemplateValue *values = values_bind(&binding, template);
    if (node->ast->kind == AST_AUG_ASSIGN)
        assign_to_target(site, node,
                         template_expand(rewrite, site->unit, node->ast, template, values));
    else if (!replace_callee(site, node, template, values))
        edit_expression(site->unit->edits, node->ast,
                        template_expand(rewrite, site->unit, node->ast, template, values));
    erase_links(site, node);
    DeadWork work = values_dead_work(&binding, template);
    remove_dead_work(&work);
    if (template_overwrites(rewrite, template))
        effects_warn_if_overwriting(site, site_first(site));
    effects_warn_if_mutated(site, site_last(site));
}
