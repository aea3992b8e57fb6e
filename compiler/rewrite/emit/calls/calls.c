#include "compiler/rewrite/emit/calls/calls.h"
#include "compiler/rewrite/emit/calls/actions.h"
#include "compiler/rewrite/emit/calls/done.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/references.h"
#include "compiler/rewrite/emit/calls/removal.h"
#include "compiler/rewrite/match/found.h"
#include "compiler/rewrite/match/functions.h"
#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/match/nodes.h"
#include "compiler/rewrite/match/unreached_nodes.h"
#include "compiler/rewrite/plan/plan.h"

static bool is_layer_type(Rewrite *rewrite, const char *type)
{
    const ApiSymbol *symbol = api_lookup(str_from(type));
    if (symbol)
        return symbol->kind == API_LAYER;
    const Class *cls = resolve_class_named(rewrite_resolution(rewrite), type);
    return cls && cls->is_network;
}

static bool is_only_for_layers(Rewrite *rewrite, const Match *match)
{
    if (match_picks_calls(match) || match->chain.count > 0 ||
        rewrite->rule->action == ACTION_SET_INPUT)
        return false;
    if (match->types.count == 0)
        return match->attrs.count == 0;
    VEC_EACH (const char *const, type, &match->types) {
        if (!is_layer_type(rewrite, *type))
            return false;
    }
    return true;
}

/* The least reach that a function needs for the match to be sought in it: see functions.h. */
static Reach reach_needed(const Match *match)
{
    if (match->functions.count > 0 || (match->pattern && pattern_names_function(match->pattern)))
        return REACH_ELSEWHERE;
    if (match->nodes.count > 0 ||
        (match->kinds.count > 0 &&
         (globs_admit(&match->kinds, "Input") || globs_admit(&match->kinds, "Output"))))
        return REACH_ENTRY;
    bool is_generic = match->types.count == 0;
    VEC_EACH (const char *const, type, &match->types)
        is_generic |= type_is_generic(*type);
    Reach reach = is_generic ? REACH_FORWARD_PASS : REACH_ELSEWHERE;
    VEC_EACH (Match *const, link, &match->chain) {
        Reach of_link = reach_needed(*link);
        if (of_link != REACH_FORWARD_PASS && reach != REACH_ENTRY)
            reach = of_link;
    }
    return reach;
}

/* The graphs of the functions in which a match is sought. */
typedef VEC(const Graph *) GraphVec;

static GraphVec graphs_to_search(RulePass *pass, const BodyVec *functions, Reach reach)
{
    GraphVec graphs = {0};
    VEC_EACH (Body, function, functions) {
        Unit *unit = function->unit;
        bool is_whole = function->reach >= reach;
        if (!(is_whole || (reach == REACH_FORWARD_PASS && function->lambdas.count > 0)) ||
            unit->is_context || unit->framework != pass->rewrite->framework ||
            !(function->def->kind == AST_MODULE ||
              resolve_reaches(pass->resolution, function->def)) ||
            !match_admits(pass, &pass->rule->match, unit, function->def))
            continue;
        if (!is_whole)
            map_put_pointer(pass->arena, &pass->only_lambdas, function->def, &function->lambdas);
        VEC_PUSH(pass->arena, &graphs, pass_graph(pass, unit, function->def));
    }
    return graphs;
}

/* The first of a match's node names that none of the graphs has, or NULL. */
static const char *missing_node(RulePass *pass, const Match *match, const GraphVec *graphs)
{
    if (!match)
        return NULL;
    const char *missing = NULL;
    VEC_EACH (const char *const, name, &match->nodes) {
        bool found = false;
        VEC_EACH (const Graph *const, graph, graphs)
            found = found || map_get(node_names_of(pass, *graph), str_from(*name));
        missing = found || missing ? missing : *name;
    }
    VEC_EACH (Match *const, link, &match->chain)
        missing = missing ? missing : missing_node(pass, *link, graphs);
    VEC_EACH (Match *const, input, &match->inputs)
        missing = missing ? missing : missing_node(pass, *input, graphs);
    return missing;
}

/* `F.relu` to `my_relu($0)` must not reach the `F.relu` inside `my_relu`. */
static NodeSiteVec without_own_code(RulePass *pass, const BodyVec *functions, NodeSiteVec sites)
{
    Map run = functions_run_by(pass->rewrite, functions, pass->rule);
    size_t kept = 0;
    VEC_EACH (NodeSite *const, item, &sites) {
        NodeSite *site = *item;
        if (!map_get_pointer(&run, site->graph->function))
            sites.items[kept++] = site;
        else
            rule_report(pass->rewrite, RULE_OWN_CODE, site->unit, site_first(site)->ast->span,
                        pass->rule->where);
    }
    sites.count = kept;
    return sites;
}

static NodeSiteVec find_sites(RulePass *pass)
{
    const Match *match = &pass->rule->match;
    BodyVec functions = functions_list(pass->rewrite);
    Reach reach = reach_needed(match);
    GraphVec graphs = graphs_to_search(pass, &functions, reach);
    /* An entry function may only hand over to another method, which has the node. */
    if (reach == REACH_ENTRY && missing_node(pass, match, &graphs))
        graphs = graphs_to_search(pass, &functions, REACH_FORWARD_PASS);
    const char *missing = missing_node(pass, match, &graphs);
    Nearest nearest = {.wanted = missing};
    NodeSiteVec sites = {0};
    VEC_EACH (const Graph *const, graph, &graphs) {
        if (missing) {
            node_names_offer(pass, *graph, &nearest);
            continue;
        }
        match_nodes(pass, *graph, &sites);
        unreached_report(pass, *graph);
    }
    if (missing)
        rule_report(pass->rewrite, RULE_UNKNOWN_NODE, NULL, (Span){0}, pass->rule->where, missing,
                    rule_suggestion(pass->rewrite, nearest.best));
    return without_own_code(pass, &functions, sites);
}

static void record(const NodeSite *site)
{
    rewrite_record_site(site->pass->rewrite, site->unit, site_first(site)->ast->span);
    found_node(site);
}

/* A call that still shares its layer is not done, even if the new layer is like the old. */
static bool splits_layers(const Rule *rule)
{
    return rule->match.is_reused && rule->action == ACTION_REPLACE && rule->layer;
}

/* Records the sites that are done, and drops them and those that an earlier run wrote. */
static NodeSiteVec pending_sites(RulePass *pass, const NodeSiteVec *sites)
{
    Map written = {0};
    bool *done = ARENA_ARRAY(pass->arena, bool, sites->count + 1);
    /* What stands before a node was evaluated earlier, so those inserts are sought backwards. */
    bool backwards = pass->rule->action == ACTION_INSERT_BEFORE;
    for (size_t n = 0; n < sites->count; n++) {
        size_t i = backwards ? sites->count - 1 - n : n;
        const AstNode *own = site_first(sites->items[i])->ast;
        AstVec parts = {0};
        if (map_get_pointer(&written, own))
            continue;
        done[i] = !splits_layers(pass->rule) && action_is_done(sites->items[i], &parts);
        VEC_EACH (const AstNode *const, part, &parts) {
            if (*part != own)
                map_put_pointer(pass->arena, &written, *part, done);
        }
    }
    NodeSiteVec pending = {0};
    for (size_t i = 0; i < sites->count; i++) {
        NodeSite *site = sites->items[i];
        if (done[i])
            record(site);
        else if (!map_get_pointer(&written, site_first(site)->ast) && !site_is_own_insert(site) &&
                 action_is_possible(site))
            VEC_PUSH(pass->arena, &pending, site);
    }
    return pending;
}

/* `"call": "nn.GELU()"` would put the layer itself where its result should be. */
static void check_call_gives_value(Rewrite *rewrite)
{
    const Template *call = rewrite->rule->call;
    const char *callee = call ? template_callee(call) : NULL;
    const ApiSymbol *symbol = callee ? api_lookup(str_from(callee)) : NULL;
    if (symbol && symbol->kind == API_LAYER)
        rule_report(rewrite, RULE_TEMPLATE_MISUSE, NULL, (Span){0}, call->where,
                    "it builds a layer and never calls it; use `layer`");
}

void calls_apply(RulePass *pass)
{
    Rewrite *rewrite = pass->rewrite;
    if (is_only_for_layers(rewrite, &rewrite->rule->match)) {
        check_call_gives_value(rewrite);
        return;
    }
    references_apply(pass);
    NodeSiteVec sites = find_sites(pass);
    VEC_EACH (NodeSite *const, site, &sites)
        map_put_pointer(pass->arena, &pass->matched, site_last(*site), *site);
    sites = pending_sites(pass, &sites);
    pass->matched = (Map){0};
    VEC_EACH (NodeSite *const, site, &sites) {
        map_put_pointer(pass->arena, &pass->matched, site_last(*site), *site);
        if (new_layer_is_needed(*site))
            new_layer_announce(*site);
    }
    NodeSiteVec edited = {0};
    VEC_EACH (NodeSite *const, site, &sites) {
        if ((new_layer_is_needed(*site) && !new_layer_build(*site)) || !action_apply(*site))
            continue;
        record(*site);
        VEC_PUSH(pass->arena, &edited, *site);
    }
    remove_idle_layers(pass, &edited);
    warn_of_type_tests(pass);
}

/* A site for a call that layers/ matched; it has no links if the call has no node. */
static NodeSite delegated_site(RulePass *pass, Unit *unit, const AstNode *call)
{
    NodeSite site = {.pass = pass, .unit = unit, .is_delegated = true};
    site.graph = pass_graph(site.pass, unit, body_around(call));
    GraphNode *node = graph_node_at(site.graph, call);
    if (node)
        VEC_PUSH(pass->arena, &site.links, node);
    return site;
}

bool calls_layer_call_is_done(RulePass *pass, Unit *unit, const AstNode *call)
{
    NodeSite site = delegated_site(pass, unit, call);
    return site.links.count > 0 && action_is_done(&site, &(AstVec){0});
}

bool calls_edit_layer_call(RulePass *pass, Unit *unit, const AstNode *call,
                           const char *new_attribute)
{
    NodeSite site = delegated_site(pass, unit, call);
    site.new_attribute = new_attribute;
    if (site.links.count == 0) {
        call_hazard_report(pass->rewrite, HAZARD_CALL_NOT_EDITED, unit, call->span,
                           pass->rule->where, "it is called inside an f-string or a default");
        return false;
    }
    return action_is_done(&site, &(AstVec){0}) ||
           (action_is_possible(&site) && action_apply(&site));
}
