#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/scalars.h"
#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/match/patterns.h"
#include "compiler/rewrite/match/terms.h"

/* One attempt to match. */
typedef struct {
    NodeSite site;
    const char *doubt; /* why it is undecided */
} Attempt;

static Verdict both(Verdict left, Verdict right)
{
    return left < right ? left : right;
}

static Verdict verdict_if(bool holds)
{
    return holds ? VERDICT_YES : VERDICT_NO;
}

bool match_admits(const RulePass *pass, const Match *match, const Unit *unit, const AstNode *at)
{
    const AstNode *class_def = at->kind == AST_CLASS_DEF ? at : ast_ancestor(at, AST_CLASS_DEF);
    const char *class_name = class_def ? class_def->class_def.name : NULL;
    return globs_admit(&match->functions, ast_is_function(at) ? at->function.name : NULL) &&
           globs_admit(&match->classes, class_name) &&
           globs_admit(&match->files, unit->file->path) &&
           rewrite_admits_class(pass->rewrite, class_name);
}

bool call_may_unpack(const AstNode *call, const ApiParam *parameter)
{
    if (!parameter || parameter->kind != API_PARAM_KEYWORD_ONLY)
        return call_unpacks(call);
    AST_EACH (keyword, call->call.keywords) {
        if (!keyword->keyword.name)
            return true;
    }
    return false;
}

const char *node_parameter_default(RulePass *pass, Unit *unit, const GraphNode *node,
                                   const char *name)
{
    if (node->ast->kind != AST_CALL || call_is_partial(pass, unit, node->ast))
        return NULL;
    Callee callee = callee_of_call(pass->rewrite, unit, node->ast);
    const ApiParam *parameter = callee.symbol ? api_param(&callee.symbol->params, name) : NULL;
    if (call_may_unpack(node->ast, parameter))
        return NULL;
    if (parameter || !callee.body.node)
        return parameter ? parameter->default_text : NULL;
    AST_EACH_CHILD (declared, callee.body.node->function.args) {
        const AstNode *fallback =
            declared->kind == AST_ARG && string_equal(declared->arg.name, name)
                ? ast_default_of(declared)
                : NULL;
        if (fallback && expression_is_literal(fallback))
            return str_copy(pass->arena, source_slice(callee.body.module->file, fallback->span));
    }
    return NULL;
}

static Verdict value_verdict(Value value, const json_t *wanted)
{
    size_t equal = 0;
    size_t constants = 0;
    VALUE_EACH (atom, value) {
        constants += atom->kind == ATOM_CONSTANT;
        equal += atom->kind == ATOM_CONSTANT && match_constant_equals(atom->constant, wanted);
    }
    if (value.count == 0 || constants < value.count || (equal > 0 && equal < constants))
        return VERDICT_UNDECIDED;
    return verdict_if(equal > 0);
}

Value node_known_value(RulePass *pass, Unit *unit, const AstNode *expression)
{
    const Resolution *resolution = pass->resolution;
    const Scopes *scopes = unit_scopes(pass->rewrite, unit);
    if (expression->kind == AST_NAME &&
        scopes_variable(scopes, expression)->scope->kind == SCOPE_MODULE)
        return resolve_global(resolution, resolve_module_of(resolution, unit->file),
                              expression->name.id);
    if (expression->kind != AST_ATTRIBUTE || !order_is_self(scopes, expression->attribute.value))
        return (Value){0};
    const Class *cls = resolve_class_at(resolution, ast_ancestor(expression, AST_CLASS_DEF));
    return cls ? resolve_attribute(resolution, cls, expression->attribute.attr) : (Value){0};
}

static Verdict expression_verdict(RulePass *pass, Unit *unit, const AstNode *expression,
                                  const json_t *wanted)
{
    expression = through_temporaries(unit_scopes(pass->rewrite, unit), expression);
    if (expression_is_literal(expression))
        return verdict_if(literal_equals(expression, wanted));
    return value_verdict(node_known_value(pass, unit, expression), wanted);
}

static Verdict default_verdict(RulePass *pass, const char *text, const json_t *wanted)
{
    const AstNode *literal = term_of_text(pass, text).expression;
    return literal ? verdict_if(literal_equals(literal, wanted)) : VERDICT_UNDECIDED;
}

static Verdict argument_of_call(Attempt *attempt, const Match *match, const GraphNode *node,
                                const char *name)
{
    RulePass *pass = attempt->site.pass;
    Unit *unit = attempt->site.unit;
    const json_t *wanted = json_object_get(match->args, name);
    const GraphInput *input = node_input_named(node, name);
    if (input)
        return expression_verdict(pass, unit, input->expression, wanted);
    const char *fallback = node_parameter_default(pass, unit, node, name);
    if (fallback)
        return default_verdict(pass, fallback, wanted);
    /* With no `type`, a call that has no such parameter simply is not meant. */
    return match->types.count > 0 && node->ast->kind == AST_CALL ? VERDICT_UNDECIDED : VERDICT_NO;
}

static Verdict arguments_of_call(Attempt *attempt, const Match *match, const GraphNode *node)
{
    Verdict verdict = VERDICT_YES;
    for (void *item = json_object_iter((json_t *)match->args); item;
         item = json_object_iter_next((json_t *)match->args, item)) {
        Verdict one = argument_of_call(attempt, match, node, json_object_iter_key(item));
        if (one == VERDICT_UNDECIDED)
            attempt->doubt =
                string_format(attempt->site.pass->arena, "its `%s` is not a known constant",
                              json_object_iter_key(item));
        verdict = both(verdict, one);
    }
    return verdict;
}

/* The classes whose constructions and instances a rule on a class leaves to layers/. */
static bool is_layer_class(const Class *cls)
{
    return cls->is_network || cls->has_unknown_base || (!cls->definition.node && !cls->symbol);
}

static bool is_primitive(const Class *cls)
{
    return cls->framework_base && cls->framework_base->kind == API_PRIMITIVE;
}

static bool picks_layer_calls(const RulePass *pass)
{
    return match_picks_calls(&pass->rule->match) || pass->rule->match.chain.count > 0 ||
           pass->rule->action == ACTION_SET_INPUT;
}

/* `blocks` in `self.blocks[0](x)`. */
static const char *attribute_called(const GraphNode *node)
{
    const AstNode *callee = node->ast->kind == AST_CALL ? node->ast->call.func : NULL;
    while (callee && callee->kind == AST_SUBSCRIPT)
        callee = callee->subscript.value;
    return callee && callee->kind == AST_ATTRIBUTE ? callee->attribute.attr : NULL;
}

static bool has_class(const Match *match, const Class *cls)
{
    for (size_t i = 0; match->subclasses && i < cls->mro.count; i++) {
        if (match_has_type(match, cls->mro.items[i]->name))
            return true;
    }
    return match_has_type(match, cls->name) || match_class(match, cls);
}

/* Whether the rule has dealt with the whole layer. */
static bool is_settled(const RulePass *pass, const Construction *built)
{
    const Layer *layer = pass->whole_layers ? layers_find(pass->whole_layers, built) : NULL;
    return layer && (layer->state == LAYER_EDITED || layer->state == LAYER_DONE ||
                     layer->state == LAYER_HARMED);
}

static Verdict match_instance(Attempt *attempt, const Match *match, const GraphNode *node,
                              const Construction *built)
{
    RulePass *pass = attempt->site.pass;
    if ((is_layer_class(built->cls) && !picks_layer_calls(pass)) || is_settled(pass, built) ||
        !has_class(match, built->cls))
        return VERDICT_NO;
    Verdict verdict = VERDICT_YES;
    const AstNode *callee = node->ast->call.func;
    if (!globs_admit(&match->attrs, attribute_called(node)))
        verdict = callee->kind == AST_ATTRIBUTE
                      ? VERDICT_NO
                      : match_place(pass, &(Match){.attrs = match->attrs}, built);
    const char *name = NULL;
    Verdict arguments =
        verdict == VERDICT_NO ? verdict : match_arguments(pass, match, built, &name);
    if (arguments != VERDICT_NO && arguments != VERDICT_YES)
        attempt->doubt =
            string_format(pass->arena, "the layer's `%s` is not always one constant", name);
    return both(verdict, arguments);
}

/* `n ** 2` is no spelling of `torch.pow`, nor `seen.add(n)` of `torch.add`. */
static bool is_false_spelling(const NodeSite *site, const GraphNode *node)
{
    RulePass *pass = site->pass;
    return pass->seeks_spellings &&
           operation_takes_no_tensor(
               pass->analysis,
               (Origin){resolve_module_of(pass->resolution, site->unit->file), node->ast});
}

static Verdict match_function(Attempt *attempt, const Match *match, const GraphNode *node,
                              const char *type)
{
    bool is_held =
        node->ast->kind == AST_CALL && node->ast->call.func->kind == AST_ATTRIBUTE &&
        order_is_self(attempt->site.unit->parsed->scopes, node->ast->call.func->attribute.value);
    if (!match_has_type(match, type) ||
        !globs_admit(&match->attrs, is_held ? attribute_called(node) : NULL) ||
        is_false_spelling(&attempt->site, node))
        return VERDICT_NO;
    return arguments_of_call(attempt, match, node);
}

static Verdict match_atom(Attempt *attempt, const Match *match, const GraphNode *node,
                          const Atom *atom)
{
    RulePass *pass = attempt->site.pass;
    if (atom->kind == ATOM_INSTANCE)
        return match_instance(attempt, match, node, atom->construction);
    const Atom *inner = atom_unwrapped(atom);
    if ((inner->kind == ATOM_CLASS && (is_layer_class(inner->cls) || is_primitive(inner->cls))) ||
        (inner->kind == ATOM_FOREIGN && map_get_pointer(&pass->respelled, inner->naming)))
        return VERDICT_NO;
    return match_function(attempt, match, node, atom_qualified_name(pass->resolution, inner));
}

/* `type`, `attr` and `args`, which must hold for all that the node may call. */
static Verdict match_callee(Attempt *attempt, const Match *match, const GraphNode *node)
{
    if (match->types.count == 0 && match->attrs.count == 0 && !match->args)
        return VERDICT_YES;
    RulePass *pass = attempt->site.pass;
    Callee callee = {0};
    if (node->ast->kind == AST_CALL)
        callee = callee_in_any_instance(pass, attempt->site.unit, node->ast);
    if (callee.atoms.count == 0)
        return match_function(attempt, match, node, node->type);
    size_t misses = 0;
    Verdict verdict = VERDICT_YES;
    VALUE_EACH (atom, callee.atoms) {
        Verdict one = match_atom(attempt, match, node, atom);
        misses += one == VERDICT_NO;
        verdict = one == VERDICT_NO ? verdict : both(verdict, one);
    }
    if (misses == callee.atoms.count)
        return VERDICT_NO;
    bool is_lost = !callee.type && callee.atoms.count == 1 && match->types.count > 0;
    if (misses == 0 && !is_lost)
        return verdict;
    attempt->doubt = "what is called here matches only sometimes";
    return both(verdict, is_lost ? VERDICT_UNDECIDED : VERDICT_SOMETIMES);
}

static bool has_name(Attempt *attempt, const Match *match, const GraphNode *node)
{
    VEC_EACH (const char *const, name, &match->nodes) {
        if (map_get(node_names_of(attempt->site.pass, attempt->site.graph), str_from(*name)) ==
            node)
            return true;
    }
    return match->nodes.count == 0;
}

static bool is_held_anywhere(const Class *cls)
{
    VEC_EACH (const Construction *const, built, &cls->constructions) {
        if ((*built)->placements.count > 0)
            return true;
    }
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if (is_held_anywhere(*subclass))
            return true;
    }
    return false;
}

static bool is_in_outermost(const NodeSite *site)
{
    const AstNode *class_def = site->graph->class_def;
    const Class *cls = class_def ? resolve_class_at(site->pass->resolution, class_def) : NULL;
    return cls && cls->is_network && !is_held_anywhere(cls);
}

/* Whether its class calls the same `self.NAME` further up. */
static bool is_reused(const NodeSite *site, const GraphNode *node)
{
    const AstNode *root = site->graph->class_def;
    const AstNode *callee = node_calls_held_layer(node) ? node->ast->call.func : NULL;
    if (!callee || callee->kind != AST_ATTRIBUTE ||
        !order_is_self(site->unit->parsed->scopes, callee->attribute.value))
        return false;
    for (const AstNode *at = root; at; at = ast_next(at, root)) {
        if (at->kind == AST_CALL && at->span.end < node->ast->span.end &&
            ast_equal(at->call.func, callee))
            return true;
    }
    return false;
}

static bool asks_nothing(const Match *match)
{
    return !match->types.count && !match->attrs.count && !match->args && !match->nodes.count &&
           !match->kinds.count && !match->inputs.count && !match->exceptions.count &&
           !match->is_outermost && !match->is_reused;
}

static Verdict match_node(Attempt *attempt, const Match *match, GraphNode *node,
                          const AstNode *value);

static Verdict match_input(Attempt *attempt, const Match *match, const GraphInput *input)
{
    NodeSite *site = &attempt->site;
    if (asks_nothing(match)) {
        VEC_PUSH(site->pass->arena, &site->captures,
                 (Capture){match->label, NULL, input->expression});
        return VERDICT_YES;
    }
    if (!input->source)
        return VERDICT_NO;
    VEC_PUSH(site->pass->arena, &site->inner, input->source);
    return match_node(attempt, match, input->source, input->expression);
}

static Verdict match_exceptions(Attempt *attempt, const Match *match, GraphNode *node)
{
    Verdict verdict = VERDICT_YES;
    VEC_EACH (Match *const, exception, &match->exceptions) {
        Attempt other = {.site = {attempt->site.pass, attempt->site.unit, attempt->site.graph}};
        Verdict holds = match_node(&other, *exception, node, NULL);
        if (holds == VERDICT_YES)
            return VERDICT_NO;
        if (holds != VERDICT_NO) {
            attempt->doubt = other.doubt ? other.doubt : "its `not` holds only sometimes";
            verdict = VERDICT_UNDECIDED;
        }
    }
    return verdict;
}

static Verdict match_node(Attempt *attempt, const Match *match, GraphNode *node,
                          const AstNode *value)
{
    NodeSite *site = &attempt->site;
    if (!globs_admit(&match->kinds, node_kind_names[node->kind]) ||
        !has_name(attempt, match, node) || match->inputs.count > node->inputs.count)
        return VERDICT_NO;
    if ((match->is_outermost && !is_in_outermost(site)) ||
        (match->is_reused && !is_reused(site, node)))
        return VERDICT_NO;
    /* `super()` is a call, but gives no value that flows. */
    if (match->types.count == 0 && match->nodes.count == 0 &&
        string_equal(node->type, "builtins.super"))
        return VERDICT_NO;
    Verdict verdict = match_callee(attempt, match, node);
    if (verdict == VERDICT_NO ||
        !match_admits(site->pass, match, site->unit, site->graph->function))
        return VERDICT_NO;
    verdict = both(verdict, match_exceptions(attempt, match, node));
    for (size_t i = 0; i < match->inputs.count && verdict != VERDICT_NO; i++) {
        if (match->inputs.items[i])
            verdict =
                both(verdict, match_input(attempt, match->inputs.items[i], &node->inputs.items[i]));
    }
    if (match->label && verdict != VERDICT_NO)
        VEC_PUSH(site->pass->arena, &site->captures, (Capture){match->label, node, value});
    return verdict;
}

/* Other functions may read a `global` or `nonlocal` variable. */
static bool is_published(const Graph *graph, const GraphNode *node)
{
    const AstNode *target = node_variable(node);
    return target &&
           scopes_variable(graph->unit->parsed->scopes, target)->scope->node != graph->function;
}

/* The one node that takes this one's whole result, once, whenever this one has run; or NULL. */
static GraphNode *only_user(const GraphNode *node)
{
    GraphNode *user = node->users.count == 1 ? node->users.items[0] : NULL;
    if (!user || user->parent != node->parent ||
        ast_block_of(user->statement) != ast_block_of(node->statement))
        return NULL;
    size_t whole = 0;
    size_t any = 0;
    VEC_EACH (const GraphInput, input, &user->inputs) {
        whole += input->source == node;
        VEC_EACH (GraphNode *const, provider, &input->providers)
            any += *provider == node;
    }
    return whole == 1 && any == 1 ? user : NULL;
}

static bool is_fed_by(const GraphNode *user, const GraphNode *node)
{
    const GraphInput *input = user->inputs.items;
    if (user->inputs.count == 0 || input->expression->kind != AST_NAME)
        return false;
    VEC_EACH (GraphNode *const, provider, &input->providers) {
        if (*provider == node)
            return true;
    }
    return false;
}

/* The node that alone takes the result on some paths, as a norm does under `if self.norm:`. */
static GraphNode *occasional_user(const GraphNode *node)
{
    const AstNode *variable = node_variable(node);
    GraphNode *user = variable && node->users.count > 0 ? node->users.items[0] : NULL;
    if (!user || user->index < node->index || !is_fed_by(user, node) ||
        ast_block_of(user->statement) == ast_block_of(node->statement))
        return NULL;
    const AstNode *target = node_variable(user);
    return node->users.count == 1 || (target && ast_equal(target, variable)) ? user : NULL;
}

static Verdict match_chain(Attempt *attempt, const MatchVec *chain, GraphNode *node,
                           const Map *taken)
{
    Verdict verdict = VERDICT_YES;
    VEC_EACH (Match *const, link, chain) {
        if (!node || map_get_pointer(taken, node))
            return VERDICT_NO;
        verdict = both(verdict, match_node(attempt, *link, node, NULL));
        if (verdict != VERDICT_NO && (*link)->pattern)
            verdict = both(verdict, match_pattern(&attempt->site, (*link)->pattern, node, taken,
                                                  &attempt->doubt));
        if (verdict == VERDICT_NO)
            break;
        VEC_PUSH(attempt->site.pass->arena, &attempt->site.links, node);
        GraphNode *next = is_published(attempt->site.graph, node) ? NULL : only_user(node);
        if (!next && link + 1 < chain->items + chain->count && (next = occasional_user(node))) {
            attempt->doubt =
                "the links are in different blocks, so they do not always run together";
            verdict = both(verdict, VERDICT_UNDECIDED);
        }
        node = next;
    }
    return verdict;
}

/* In a function that is searched only for its lambdas, nothing else is. */
static bool is_searched(const RulePass *pass, const Graph *graph, const AstNode *ast)
{
    const Map *lambdas = map_get_pointer(&pass->only_lambdas, graph->function);
    if (!lambdas)
        return true;
    do
        ast = ast_ancestor(ast, AST_LAMBDA);
    while (ast && !map_get_pointer(lambdas, ast));
    return ast != NULL;
}

static Verdict match_without_edges(Attempt *attempt, const Match *match, GraphNode *node)
{
    Match own = *match;
    own.inputs = (MatchVec){0};
    return both(match_node(attempt, &own, node, NULL),
                match->inputs.count > 0 ? VERDICT_UNDECIDED : VERDICT_YES);
}

bool match_may_mean_layer(RulePass *pass, const Graph *graph, const AstNode *call, Value layers)
{
    Match *match = &pass->rewrite->rule->match;
    MatchVec chain = match->chain.count > 0 ? match->chain : (MatchVec){&match, 1, 1};
    if (!picks_layer_calls(pass) || !is_searched(pass, graph, call))
        return false;
    VALUE_EACH (atom, layers) {
        VEC_EACH (Match *const, link, &chain) {
            if (atom->kind == ATOM_INSTANCE && (*link)->types.count > 0 &&
                (*link)->nodes.count == 0 && has_class(*link, atom->construction->cls))
                return true;
        }
    }
    return false;
}

Verdict match_lone_node(RulePass *pass, const Graph *graph, GraphNode *node)
{
    const Match *match = &pass->rule->match;
    Attempt attempt = {.site = {.pass = pass, .unit = graph->unit, .graph = graph}};
    if (!is_searched(pass, graph, node->ast))
        return VERDICT_NO;
    if (match->pattern)
        return match_pattern(&attempt.site, match->pattern, node, &(Map){0}, &attempt.doubt);
    if (match->chain.count == 0)
        return match_without_edges(&attempt, match, node);
    const Match *last = match->chain.items[match->chain.count - 1];
    return both(match_without_edges(&attempt, last, node), VERDICT_UNDECIDED);
}

void match_nodes(RulePass *pass, const Graph *graph, NodeSiteVec *sites)
{
    Match *match = &pass->rewrite->rule->match;
    MatchVec chain = match->chain.count > 0 ? match->chain : (MatchVec){&match, 1, 1};
    Map taken = {0};
    VEC_EACH (GraphNode *const, node, &graph->nodes) {
        if (!is_searched(pass, graph, (*node)->ast))
            continue;
        Attempt attempt = {.site = {.pass = pass, .unit = graph->unit, .graph = graph},
                           .doubt = "it matches only sometimes"};
        Verdict verdict = match_chain(&attempt, &chain, *node, &taken);
        if (verdict == VERDICT_NO)
            continue;
        attempt.site.has_other_classes = verdict == VERDICT_SOMETIMES && rule_fuses(pass->rule);
        /* A call that is sometimes of the class is a use of it, which is all that such a rule asks.
         */
        if (verdict == VERDICT_SOMETIMES && rule_only_looks(pass->rule) &&
            attempt.site.links.count == 1 && !attempt.site.inner.count && !match->pattern)
            verdict = VERDICT_YES;
        if (verdict != VERDICT_YES && !attempt.site.has_other_classes) {
            call_hazard_report(pass->rewrite,
                               match->pattern ? HAZARD_CALL_NOT_EDITED : HAZARD_UNDECIDED_CALL,
                               graph->unit, (*node)->ast->span, pass->rule->where, attempt.doubt);
            continue;
        }
        NodeSite *site = ARENA_NEW(pass->arena, NodeSite);
        *site = attempt.site;
        VEC_PUSH(pass->arena, sites, site);
        VEC_EACH (GraphNode *const, link, &site->links)
            map_put_pointer(pass->arena, &taken, *link, site);
        for (size_t i = 0; site->call && i < site->inner.count; i++)
            map_put_pointer(pass->arena, &taken, site->inner.items[i], site);
    }
}
