#include "compiler/rewrite/emit/calls/removal.h"
#include "compiler/rewrite/emit/calls/new_layer.h"
#include "compiler/rewrite/emit/calls/values.h"
#include "compiler/rewrite/names/hoist.h"
#include "compiler/rewrite/plan/plan.h"
#include "compiler/rewrite/text/syntax.h"

static bool is_inside_any(const AstVec *nodes, const AstNode *node)
{
    VEC_EACH (const AstNode *const, outer, nodes) {
        if (span_contains((*outer)->span, node->span))
            return true;
    }
    return false;
}

/* `k.mT` is an operation of the pattern that has no node. */
static void pass_over_transposes(const DeadWork *work, const GraphNode *node)
{
    VEC_EACH (const GraphInput, input, &node->inputs) {
        if (input->expression->kind == AST_ATTRIBUTE &&
            !is_inside_any(&work->kept, input->expression))
            hoist_pass_over(unit_hoister(work->site->pass->rewrite, work->site->unit),
                            input->expression);
    }
}

void remove_dead_work(const DeadWork *work)
{
    const NodeSite *site = work->site;
    VEC_EACH (GraphNode *const, inner, &site->inner) {
        const AstNode *ast = (*inner)->ast;
        if (is_inside_any(&work->kept, ast) || !(span_contains(work->place->ast->span, ast->span) ||
                                                 is_inside_any(&work->statements, ast)))
            continue;
        hoist_pass_over(unit_hoister(site->pass->rewrite, site->unit), ast);
        pass_over_transposes(work, *inner);
        map_put_pointer(site->pass->arena, &site->pass->dropped, *inner, *inner);
    }
    VEC_EACH (const AstNode *const, read, &site->borrowers) {
        if (is_inside_any(&work->kept, *read) || !is_inside_any(&work->statements, *read))
            edit_expression(site->unit->edits, *read,
                            code_format(site->pass->arena, "%s", site->stand_in->name.id));
    }
    VEC_EACH (const AstNode *const, statement, &work->statements) {
        if (!is_inside_any(&work->statements, (*statement)->parent))
            edit_remove_statement(site->unit->edits, *statement);
    }
}

/* `self.name = Layer(...)`, if that is all that the constructor does with the layer; else NULL. */
static const AstNode *sole_assignment(const Construction *built, Name name)
{
    const AstNode *statement = built->call.node ? built->call.node->parent : NULL;
    if (!statement || statement->kind != AST_ASSIGN || statement->assign.targets.count != 1 ||
        built->placements.count != 1 || built->placements.items[0].name != name ||
        built->call.module->is_context)
        return NULL;
    return arguments_are_repeatable(built->call.node) ? statement : NULL;
}

/* Whether the class names the attribute only to assign it and in the calls that are gone. */
static bool is_idle(const AstNode *assignment, Name name, const Map *gone)
{
    const AstNode *class_def = ast_ancestor(assignment, AST_CLASS_DEF);
    for (const AstNode *node = class_def; node; node = ast_next(node, class_def)) {
        bool is_named = node->kind == AST_ATTRIBUTE && node->attribute.attr == name &&
                        node->attribute.value->kind == AST_NAME &&
                        ast_is_name(node->attribute.value, "self");
        if (is_named && node->parent != assignment && !map_get_pointer(gone, node->parent))
            return false;
    }
    return class_def != NULL;
}

static bool is_used_elsewhere(const Construction *built, const Map *gone)
{
    VEC_EACH (const Use, use, &built->uses) {
        if (!map_get_pointer(gone, use->at.node))
            return true;
    }
    return false;
}

static void remove_if_idle(const NodeSite *site, const GraphNode *node, Map *gone)
{
    RulePass *pass = site->pass;
    Name name = graph_last_name(node->ast->call.func);
    ConstructionVec instances = node_instances(pass, site->unit, node);
    const AstNode *assignment = instances.count ? sole_assignment(instances.items[0], name) : NULL;
    if (!assignment || map_get_pointer(gone, assignment) || !is_idle(assignment, name, gone))
        return;
    VEC_EACH (const Construction *const, built, &instances) {
        if (sole_assignment(*built, name) != assignment || layer_has_state(pass, *built) ||
            is_used_elsewhere(*built, gone))
            return;
    }
    map_put_pointer(pass->arena, gone, assignment, gone);
    edit_remove_statement(pass_unit(pass, instances.items[0]->call.module)->edits, assignment);
}

/* Whether the replacement has the layer, or a setting of it such as `self.drop.p`. */
static bool is_still_read(const NodeSite *site, const GraphNode *node)
{
    const char *layer = ast_dotted_name(site->pass->arena, node->ast->call.func);
    bool is_read = !layer;
    VEC_EACH (const Placeholder, placeholder,
              &call_template_of(site, site->pass->rule)->placeholders) {
        const Capture *capture = placeholder->label ? site_capture(site, placeholder->label) : NULL;
        if (capture && capture->node == node)
            is_read |=
                !placeholder->member || !layer_argument_code(site, node, NULL, placeholder->member);
        else if (capture && layer)
            is_read |= capture->value == node->ast->call.func ||
                       (capture->text && dotted_starts_with(capture->text, layer));
    }
    return is_read;
}

static NodeVec dropped_layer_calls(const NodeSite *site)
{
    NodeVec calls = {0};
    VEC_EACH (GraphNode *const, node, &site->inner) {
        if (map_get_pointer(&site->pass->dropped, *node) && node_calls_held_layer(*node) &&
            !is_still_read(site, *node))
            VEC_PUSH(site->pass->arena, &calls, *node);
    }
    GraphNode *root = site_last(site);
    if (site->call && !site->new_attribute && node_calls_held_layer(root) &&
        !is_still_read(site, root))
        VEC_PUSH(site->pass->arena, &calls, root);
    return calls;
}

void remove_idle_layers(RulePass *pass, const NodeSiteVec *edited)
{
    Map gone = {0};
    VEC_EACH (NodeSite *const, site, edited) {
        NodeVec calls = dropped_layer_calls(*site);
        VEC_EACH (GraphNode *const, call, &calls)
            map_put_pointer(pass->arena, &gone, (*call)->ast, &gone);
    }
    VEC_EACH (NodeSite *const, site, edited) {
        NodeVec calls = dropped_layer_calls(*site);
        VEC_EACH (GraphNode *const, call, &calls)
            remove_if_idle(*site, *call, &gone);
    }
}
