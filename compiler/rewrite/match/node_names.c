#include "compiler/rewrite/match/node_names.h"
#include "compiler/rewrite/match/functions.h"
#include "compiler/rewrite/text/layout.h"

static bool match_names_nodes(const Match *match)
{
    if (!match)
        return false;
    bool names = match->nodes.count > 0;
    VEC_EACH (Match *const, link, &match->chain)
        names |= match_names_nodes(*link);
    VEC_EACH (Match *const, input, &match->inputs)
        names |= match_names_nodes(*input);
    VEC_EACH (Match *const, exception, &match->exceptions)
        names |= match_names_nodes(*exception);
    return names;
}

static bool template_names_nodes(const Template *template)
{
    return template && template_count(template, PLACEHOLDER_NODE) > 0;
}

static bool rule_names_nodes(const Rule *rule)
{
    bool names = match_names_nodes(&rule->match) || rule->node || template_names_nodes(rule->call);
    VEC_EACH (const ArgumentChange, change, &rule->changes)
        names |= template_names_nodes(change->value);
    return names;
}

/* One byte that is the node's own, and none of its operands'. */
static Span token_of(const SourceFile *file, const AstNode *ast)
{
    uint32_t at = ast->span.start;
    if (ast->kind == AST_CALL || ast->kind == AST_SUBSCRIPT || ast->kind == AST_ATTRIBUTE) {
        at = ast->span.end - 1;
    } else if (ast->kind == AST_BIN_OP || ast->kind == AST_BOOL_OP || ast->kind == AST_COMPARE ||
               ast->kind == AST_AUG_ASSIGN || ast->kind == AST_IF_EXP) {
        const AstNode *left = ast->kind == AST_IF_EXP ? ast->if_exp.body : ast->first_child;
        at = layout_next_token(file, span_with_parentheses(file, left).end);
    }
    return (Span){at, at + 1};
}

static Str key_of(const Span *span)
{
    return (Str){(const char *)span, sizeof *span};
}

static void remember(Arena *arena, Map *names, Span span, const char *name)
{
    Span *key = ARENA_NEW(arena, Span);
    *key = span;
    map_put(arena, names, key_of(key), (void *)name);
}

void node_names_remember(Rewrite *rewrite, const Rule *rules)
{
    bool needed = false;
    for (size_t i = 1; i < rewrite->rule_count; i++)
        needed |= rule_names_nodes(&rules[i]);
    if (!needed)
        return;
    rewrite->sent_names = ARENA_ARRAY(rewrite->arena, Map, rewrite->unit_count);
    BodyVec functions = functions_list(rewrite);
    VEC_EACH (const Body, function, &functions) {
        const Graph *graph = graph_build(rewrite, function->unit, function->def);
        Map *names = &rewrite->sent_names[function->unit->index];
        VEC_EACH (GraphNode *const, node, &graph->nodes) {
            remember(rewrite->arena, names, (*node)->ast->span, (*node)->name);
            remember(rewrite->arena, names, token_of(function->unit->file, (*node)->ast),
                     (*node)->name);
        }
    }
}

/* Takes the nodes whose token survived; or else, outermost first, those that replaced one. */
static void recall(RulePass *pass, const Graph *graph, bool survivors, Map *names)
{
    const Unit *unit = graph->unit;
    for (size_t i = graph->nodes.count; i-- > 0;) {
        GraphNode *node = graph->nodes.items[i];
        Span span =
            rewrite_span_as_sent(pass->rewrite, unit->file, token_of(unit->file, node->ast));
        const char *name = map_get(&pass->rewrite->sent_names[unit->index], key_of(&span));
        if (name && (span.end - span.start == 1) == survivors && !map_get(names, str_from(name)))
            map_put(pass->arena, names, str_from(name), node);
    }
}

const Map *node_names_of(RulePass *pass, const Graph *graph)
{
    Map *names = map_get_pointer(&pass->node_names, graph);
    if (names)
        return names;
    names = ARENA_NEW(pass->arena, Map);
    map_put_pointer(pass->arena, &pass->node_names, graph, names);
    if (pass->rewrite->sent_names && graph->unit->file != graph->unit->sent) {
        recall(pass, graph, true, names);
        recall(pass, graph, false, names);
        return names;
    }
    VEC_EACH (GraphNode *const, node, &graph->nodes)
        map_put(pass->arena, names, str_from((*node)->name), *node);
    return names;
}

void node_names_offer(RulePass *pass, const Graph *graph, Nearest *nearest)
{
    MAP_EACH (entry, node_names_of(pass, graph))
        nearest_offer(nearest, entry->key);
}
