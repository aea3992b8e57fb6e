#include "compiler/rewrite/match/unreached_nodes.h"
#include "compiler/python/precedence.h"
#include "compiler/rewrite/analysis/parsers/parser.h"
#include "compiler/rewrite/match/layers.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/text/fields.h"

typedef struct {
    RulePass *pass;
    const Graph *graph;
    Span span;          /* to report */
    const char *reason; /* why no edit can be made there */
} Place;

static bool report_if_matched(const Place *place, GraphNode *node)
{
    RulePass *pass = place->pass;
    Unit *unit = place->graph->unit;
    Verdict verdict = match_lone_node(pass, place->graph, node);
    if (verdict == VERDICT_YES && rule_only_looks(pass->rule))
        rewrite_record_site(pass->rewrite, unit, place->span);
    else if (verdict != VERDICT_NO)
        call_hazard_report(pass->rewrite, HAZARD_CALL_NOT_EDITED, unit, place->span,
                           pass->rule->where, place->reason);
    return verdict != VERDICT_NO;
}

/* Tries the nodes that the expression would have if it stood alone. They get no edges. */
static bool report_expression(const Place *place, const AstNode *expression)
{
    Rewrite *rewrite = place->pass->rewrite;
    Graph graph = {.unit = place->graph->unit, .function = place->graph->function};
    Builder builder = {
        .rewrite = rewrite,
        .arena = rewrite->arena,
        .scopes = unit_scopes(rewrite, graph.unit),
        .graph = &graph,
        .statement = ast_statement_of(expression),
    };
    flow_start(&builder.data, rewrite->arena);
    parse_node(&builder, expression);
    VEC_EACH (GraphNode *const, node, &graph.nodes) {
        if (report_if_matched(place, *node))
            return true;
    }
    return false;
}

/* A field that is not open may have no true position, so the string is reported, once. */
static void report_fields(RulePass *pass, const Graph *graph, const AstNode *string)
{
    Place place = {
        pass, graph, string->span,
        "it is in a field of an f-string that is nested, takes several lines or ends in `=`"};
    for (const AstNode *node = string; node; node = ast_next(node, string)) {
        if ((node->kind == AST_FORMATTED_VALUE || node->kind == AST_INTERPOLATION) &&
            node->formatted.value->kind != AST_NAME && !field_is_open(graph->unit->file, node) &&
            report_expression(&place, node->formatted.value))
            return;
    }
}

static void report_heading(RulePass *pass, const Graph *graph, const AstNode *definition)
{
    Place place = {pass, graph, {0}, "it is in a default or a list of bases"};
    const AstNode *returns = ast_is_function(definition) ? definition->function.returns : NULL;
    const AstNode *node = definition->first_child;
    while (node) {
        bool is_evaluated = ast_is_expression(node) && node != returns && !ast_is_decorator(node);
        place.span = node->span;
        if (is_evaluated && node->kind != AST_CONSTANT && node->kind != AST_NAME)
            report_expression(&place, node);
        node = node->kind == AST_ARGUMENTS || node->kind == AST_KEYWORD
                   ? ast_next(node, definition)
                   : ast_skip(node, definition);
    }
}

/* An operator that only a rule's `type` can ask for, since the syntax shows another or none. */
static bool report_implied(RulePass *pass, const Graph *graph, const AstNode *ast,
                           const char *function, const char *reason)
{
    GraphNode node = {
        .kind = NODE_MATH_OPS,
        .type = string_format(pass->arena, "operator.%s", function),
        .ast = ast,
    };
    return pass->rule->match.kinds.count == 0 &&
           report_if_matched(&(Place){pass, graph, ast->span, reason}, &node);
}

static void report_comparisons(RulePass *pass, const Graph *graph, const AstNode *comparison)
{
    bool is_chained = comparison->compare.ops.count > 1;
    VEC_EACH (const AstOperator, op, &comparison->compare.ops) {
        const char *function = operator_info(*op == OP_NOT_IN ? OP_IN : *op)->function;
        if (function && (is_chained || *op == OP_NOT_IN) &&
            report_implied(pass, graph, comparison, function,
                           is_chained ? "it is part of a chained comparison" : "it is a `not in`"))
            return;
    }
}

static void report_target(RulePass *pass, const Graph *graph, const AstNode *item)
{
    const char *reason = "it is the target of a statement";
    if (item->parent->kind == AST_AUG_ASSIGN &&
        report_implied(pass, graph, item, "getitem", reason))
        return;
    report_implied(pass, graph, item, item->context == CONTEXT_DEL ? "delitem" : "setitem", reason);
}

/* A call of a tensor's method that has no node of its own. */
static bool report_method(const Place *place, const AstNode *ast, Str name)
{
    GraphNode node = {
        .kind = NODE_CALL_METHOD,
        .type = string_format(place->pass->arena, ".%.*s", STR_ARG(name)),
        .ast = ast,
    };
    return api_tensor_method(place->graph->unit->framework, name) &&
           report_if_matched(place, &node);
}

/* `torch.Tensor.view(x, -1)` */
static void report_unbound_method(RulePass *pass, const Graph *graph, const AstNode *call)
{
    const GraphNode *written = graph_node_at(graph, call);
    if (written && written->kind == NODE_CALL_FUNCTION && written->symbol &&
        written->symbol->kind == API_METHOD)
        report_method(&(Place){pass, graph, call->span, "it is called through its class"},
                      call->call.func, str_from(api_last_name(written->symbol)));
}

/* `map(torch.Tensor.relu, parts)` or `max(parts, key=abs)` */
static void report_passed(RulePass *pass, const Graph *graph, const AstNode *argument)
{
    if (argument->kind != AST_ATTRIBUTE && (argument->kind != AST_NAME || !pass->seeks_spellings))
        return;
    const Module *module = resolve_module_of(pass->resolution, graph->unit->file);
    Name name = resolve_name(pass->resolution, module, argument);
    const ApiSymbol *symbol = name ? api_lookup(str_from(name)) : NULL;
    Place place = {pass, graph, argument->span, "it is passed on, and not called"};
    if (symbol && symbol->kind == API_METHOD)
        report_method(&place, argument, str_from(api_last_name(symbol)));
    else if (name && pass->seeks_spellings && dotted_starts_with(name, "builtins"))
        report_if_matched(&place,
                          &(GraphNode){.kind = NODE_CALL_FUNCTION, .type = name, .ast = argument});
}

/* What may be bound to a variable there: its default, the items of its loop or the assigned value.
 */
static const AstNode *source_of(const AstNode *definition)
{
    const AstNode *parent = definition->parent;
    if (definition->kind == AST_ARG)
        return ast_default_of(definition);
    return parent->kind == AST_FOR      ? parent->for_loop.iter
           : parent->kind == AST_ASSIGN ? parent->assign.value
                                        : NULL;
}

static bool report_texts(const Place *place, const AstNode *root)
{
    for (const AstNode *text = root; text; text = ast_next(text, root)) {
        if (ast_is_constant(text, CONSTANT_STR) && report_method(place, text, text->constant.text))
            return true;
    }
    return false;
}

/* Tries each text that the expression may be. */
static void report_method_named(const Place *place, const AstNode *name)
{
    Unit *unit = place->graph->unit;
    if (report_texts(place, name))
        return;
    VALUE_EACH (atom, node_known_value(place->pass, unit, name)) {
        if (atom->kind == ATOM_CONSTANT && atom->constant->kind == CONSTANT_STR &&
            report_method(place, name, atom->constant->text))
            return;
    }
    const Variable *variable = name->kind == AST_NAME
                                   ? scopes_variable(unit_scopes(place->pass->rewrite, unit), name)
                                   : NULL;
    for (size_t i = 0; variable && i < variable->definitions.count; i++) {
        if (report_texts(place, source_of(variable->definitions.items[i])))
            return;
    }
}

/* `getattr(x, "relu")()`, of an object that is not known, with the name in sight. */
static void report_method_by_name(RulePass *pass, const Graph *graph, const AstNode *call)
{
    const AstNode *lookup = call->call.func;
    if (lookup->kind != AST_CALL || !ast_is_name(lookup->call.func, "getattr") ||
        lookup->call.args.count < 2)
        return;
    const Module *module = resolve_module_of(pass->resolution, graph->unit->file);
    VALUE_EACH (atom, resolve_call(pass->resolution, module, call)->callees) {
        if (atom->kind == ATOM_INSTANCE || atom->kind == ATOM_FUNCTION ||
            atom->kind == ATOM_CLASS ||
            (atom->kind == ATOM_FOREIGN && atom->symbol && atom->symbol->kind != API_METHOD))
            return;
    }
    report_method_named(&(Place){pass, graph, call->span, "it is called through `getattr`"},
                        lookup->call.args.items[1]);
}

/* `operator.methodcaller("relu")` */
static void report_method_caller(RulePass *pass, const Graph *graph, const AstNode *call)
{
    const GraphNode *written = graph_node_at(graph, call);
    if (written && string_equal(written->type, "operator.methodcaller") && call->call.args.count)
        report_method_named(
            &(Place){pass, graph, call->span, "it is called through `methodcaller`"},
            call->call.args.items[0]);
}

static void report_hidden_methods(RulePass *pass, const Graph *graph, const AstNode *call)
{
    if (pass->rule->match.kinds.count > 0 || !graph->unit->framework->tensor)
        return;
    report_unbound_method(pass, graph, call);
    AST_EACH (argument, call->call.args)
        report_passed(pass, graph, argument);
    AST_EACH (keyword, call->call.keywords)
        report_passed(pass, graph, keyword->keyword.value);
    report_method_by_name(pass, graph, call);
    report_method_caller(pass, graph, call);
}

/* `self.conv.forward(x)` */
static void report_direct_entry(RulePass *pass, const Graph *graph, const AstNode *call)
{
    const AstNode *callee = call->call.func;
    if (callee->kind != AST_ATTRIBUTE || callee->attribute.value->kind == AST_CALL ||
        !(string_equal(callee->attribute.attr, graph->unit->framework->entry) ||
          string_equal(callee->attribute.attr, "__call__")))
        return;
    const Resolution *resolution = pass->resolution;
    const Module *module = resolve_module_of(resolution, graph->unit->file);
    VALUE_EACH (atom, resolve_call(resolution, module, call)->callees) {
        if (!match_may_mean_layer(pass, graph, call, atom->receiver))
            continue;
        call_hazard_report(pass->rewrite, HAZARD_CALL_NOT_EDITED, graph->unit, call->span,
                           pass->rule->where, "the layer is run through a method, and not called");
        return;
    }
}

static bool is_followed_by(const Construction *built, const Match *link)
{
    VEC_EACH (Placement, placement, &built->placements) {
        ElementVec elements = placement->kind == PLACED_IN_CONTAINER
                                  ? resolve_elements(placement->holder)
                                  : (ElementVec){0};
        Value next = placement->element + 1 < elements.count
                         ? elements.items[placement->element + 1].value
                         : (Value){0};
        VALUE_EACH (atom, next) {
            if (atom->kind == ATOM_INSTANCE && match_class(link, atom->construction->cls))
                return true;
        }
    }
    return false;
}

/* `for layer in self.layers: x = layer(x)` runs a chain's links through one call. */
static void report_chain_in_loop(RulePass *pass, const Graph *graph, const AstNode *call)
{
    const MatchVec *links = &pass->rule->match.chain;
    if (links->count < 2 || !ast_ancestor(call, AST_FOR))
        return;
    const Module *module = resolve_module_of(pass->resolution, graph->unit->file);
    bool calls_first = false;
    bool calls_second = false;
    VALUE_EACH (atom, resolve_call(pass->resolution, module, call)->callees) {
        const Construction *built = atom->kind == ATOM_INSTANCE ? atom->construction : NULL;
        calls_first |= built && match_class(links->items[0], built->cls) &&
                       is_followed_by(built, links->items[1]);
        calls_second |= built && match_class(links->items[1], built->cls);
    }
    if (calls_first && calls_second)
        call_hazard_report(
            pass->rewrite, HAZARD_CALL_NOT_EDITED, graph->unit, call->span, pass->rule->where,
            "this one call runs the chain's layers in turn; put them in a Sequential");
}

static void report_node(RulePass *pass, const Graph *graph, const AstNode *node)
{
    if (ast_is_function(node) || node->kind == AST_CLASS_DEF)
        report_heading(pass, graph, node);
    else if ((node->kind == AST_JOINED_STR && node->parent->kind != AST_FORMATTED_VALUE) ||
             node->kind == AST_TEMPLATE_STR)
        report_fields(pass, graph, node);
    else if (node->kind == AST_COMPARE)
        report_comparisons(pass, graph, node);
    else if (node->kind == AST_SUBSCRIPT && node->context != CONTEXT_LOAD)
        report_target(pass, graph, node);
    if (node->kind == AST_CALL) {
        report_hidden_methods(pass, graph, node);
        report_direct_entry(pass, graph, node);
        report_chain_in_loop(pass, graph, node);
    }
}

static bool holds_no_nodes(const SourceFile *file, const AstNode *node)
{
    return ast_is_function(node) || node->kind == AST_CLASS_DEF || node->kind == AST_TEMPLATE_STR ||
           (node->kind == AST_FORMATTED_VALUE && !field_is_open(file, node));
}

void unreached_report(RulePass *pass, const Graph *graph)
{
    AST_EACH_CHILD (statement, graph->function) {
        const AstNode *node = ast_is_statement(statement) ? statement : NULL;
        while (node) {
            report_node(pass, graph, node);
            node = holds_no_nodes(graph->unit->file, node) ? ast_skip(node, statement)
                                                           : ast_next(node, statement);
        }
    }
}
