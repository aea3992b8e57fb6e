#include "compiler/rewrite/emit/layers/paths.h"
#include "compiler/rewrite/analysis/children.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/placements.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/analysis/walks.h"
#include "compiler/rewrite/plan/plan.h"
#include "compiler/rewrite/text/layout.h"
#include "compiler/rewrite/text/syntax.h"

/* ---- Paths ---- */

/* A layer that is placed only later has no path in a constructor. */
static const Placement *only_placement(RulePass *pass, const Construction *built)
{
    const Placement *found = NULL;
    VEC_EACH (Placement, placement, &built->placements) {
        if (placement_is_passing(placement) ||
            runs_later(pass->analysis, built, placement->activation))
            continue;
        if (found)
            return NULL;
        found = placement;
    }
    return found;
}

const char *index_text(Arena *arena, const Construction *container, size_t index)
{
    ElementVec elements = resolve_elements(container);
    if (index >= elements.count)
        return NULL;
    if (container->cls->framework_base->traits & API_LAYER_DICT) {
        const Element *element = &elements.items[index];
        return element->key && !element->optional
                   ? constant_text(arena,
                                   &(AstConstant){CONSTANT_STR, .text = str_from(element->key)})
                   : NULL;
    }
    for (size_t i = 0; i < elements.count; i++) {
        const Element *element = &elements.items[i];
        if (element->unordered || (i <= index && (element->optional || element->repeated)))
            return NULL;
    }
    return string_format(arena, "%zu", index);
}

static bool find_constructor(RulePass *pass, const Placement *placement, Path *path)
{
    const AstNode *class_def =
        placement->at.node ? ast_ancestor(placement->at.node, AST_CLASS_DEF) : NULL;
    const Class *owner = NULL;
    path->holder = class_def ? resolve_class_at(pass->resolution, class_def) : NULL;
    if (!path->holder || !placement->name || placement->at.module->is_context ||
        !class_derives_from(placement->holder->cls, path->holder))
        return false;
    path->constructor =
        resolve_method(path->holder, intern_string(pass->rewrite->comp, "__init__"), &owner);
    path->holding = placement->at.node;
    path->attribute = placement->name;
    return owner == path->holder && function_around(path->holding) == path->constructor.node &&
           order_self_parameter(path->constructor.node);
}

static bool find_path(RulePass *pass, const Construction *built, Path *path)
{
    const Placement *placement = only_placement(pass, built);
    const char *indices = "";
    for (; placement && placement->kind == PLACED_IN_CONTAINER;
         placement = only_placement(pass, placement->holder)) {
        const char *index = index_text(pass->arena, placement->holder, placement->element);
        bool can_loop =
            !path->step_count && !(placement->holder->cls->framework_base->traits & API_LAYER_DICT);
        if (path->step_count == MAX_PATH_LENGTH || (!index && !can_loop))
            return false;
        path->is_any_item |= !index;
        path->steps[path->step_count++] = placement;
        indices = index ? string_format(pass->arena, "[%s]%s", index, indices) : indices;
    }
    if (!placement || placement->kind != PLACED_IN_ATTRIBUTE ||
        !find_constructor(pass, placement, path))
        return false;
    path->text = string_format(pass->arena, "%s.%s%s",
                               order_self_parameter(path->constructor.node)->arg.name,
                               path->attribute, indices);
    return true;
}

bool paths_add(RulePass *pass, Map *paths, Layer *layer)
{
    Path found = {0};
    if (!find_path(pass, layer->built, &found))
        return false;
    Str key =
        str_from(string_format(pass->arena, "%p %p %s %d", (const void *)found.constructor.node,
                               (const void *)layer->built->cls, found.text, found.is_any_item));
    Path *path = map_get(paths, key);
    if (!path) {
        path = ARENA_NEW(pass->arena, Path);
        *path = found;
        map_put(pass->arena, paths, key, path);
    }
    if (found.holding->span.start > path->holding->span.start)
        path->holding = found.holding;
    VEC_PUSH(pass->arena, &path->layers, layer);
    return true;
}

/* ---- What stands there, in all instances ---- */

static void meet(RulePass *pass, const Path *path, Value value, size_t steps, Company *company);

static void meet_items(RulePass *pass, const Path *path, const Construction *container,
                       size_t steps, Company *company)
{
    const Placement *step = path->steps[steps - 1];
    ElementVec elements = resolve_elements(container);
    if (steps == 1 && path->is_any_item) {
        VEC_EACH (Element, element, &elements)
            meet(pass, path, element->value, 0, company);
    } else if (elements.count &&
               string_equal(index_text(pass->arena, container, step->element),
                            index_text(pass->arena, step->holder, step->element))) {
        meet(pass, path, elements.items[step->element].value, steps - 1, company);
    } else {
        company->is_impossible = true;
    }
}

static void meet(RulePass *pass, const Path *path, Value value, size_t steps, Company *company)
{
    const Class *cls = path->layers.items[0]->built->cls;
    VALUE_EACH (atom, value) {
        const Construction *built = atom->kind == ATOM_INSTANCE ? atom->construction : NULL;
        if (built && steps) {
            meet_items(pass, path, built, steps, company);
        } else if (!built || !layers_include(&path->layers, built)) {
            company->has_others = true;
            company->has_unknown |= !built && atom->kind != ATOM_CONSTANT;
            company->is_impossible |=
                steps || (built ? class_derives_from(built->cls, cls)
                                : atom->kind != ATOM_CONSTANT && pass->rule->match.args);
        }
    }
}

/* The statement assigns whatever it builds, so a layer with no place there comes from a run that
 * the resolver has cut short. Only its arguments or its holder could set it apart from the others.
 */
static bool is_cut_short(const RulePass *pass, const Path *path, const Construction *built)
{
    VEC_EACH (const Placement, placement, &built->placements) {
        if (placement->at.node == path->holding)
            return false;
    }
    const Match *match = &pass->rule->match;
    return built->cls == path->layers.items[0]->built->cls && !match->args && !match->classes.count;
}

static bool builds_only_them(RulePass *pass, const Path *path, const AstNode *value)
{
    if (value->kind != AST_CALL)
        return false;
    const CallSite *site = resolve_call(pass->resolution, path->constructor.module, value);
    VALUE_EACH (callee, site->callees) {
        if (callee->kind != ATOM_CLASS)
            return false;
    }
    VEC_EACH (const Construction *const, built, &site->constructions) {
        if (!layers_include(&path->layers, *built) && !is_cut_short(pass, path, *built))
            return false;
    }
    return site->constructions.count > 0;
}

static bool is_placed_by(const Path *path, const Construction *built)
{
    VEC_EACH (const Placement, place, &built->placements) {
        if ((!place->name || place->name == path->attribute) &&
            use_step_in(&(Use){.at = place->at, .activation = place->activation},
                        path->constructor.node))
            return true;
    }
    return false;
}

/* Whether the constructor always ends with one of the layers there, whatever else the attribute
 * holds at other times or in subclasses. */
static bool has_no_company(RulePass *pass, const Path *path, Value held)
{
    const AstNode *statement = path->holding->parent;
    const AstNode *constructor = path->constructor.node;
    if (path->step_count || statement->kind != AST_ASSIGN || statement->parent != constructor ||
        !builds_only_them(pass, path, statement->assign.value))
        return false;
    for (const AstNode *node = ast_skip(statement, constructor); node;
         node = ast_next(node, constructor)) {
        if (node->kind == AST_ATTRIBUTE && node->attribute.attr == path->attribute &&
            node->context != CONTEXT_LOAD)
            return false;
    }
    VALUE_EACH (atom, held) {
        if (atom->kind == ATOM_INSTANCE && !layers_include(&path->layers, atom->construction) &&
            is_placed_by(path, atom->construction))
            return false;
    }
    return true;
}

Company path_company(RulePass *pass, const Path *path)
{
    Company company = {0};
    Value held = resolve_attribute(pass->resolution, path->holder, path->attribute);
    if (!has_no_company(pass, path, held))
        meet(pass, path, held, path->step_count, &company);
    VEC_EACH (Layer *const, layer, &path->layers)
        company.has_others |= early_swap_of(pass->analysis, (*layer)->built) != NULL;
    return company;
}

/* ---- The last statement that may need the plain layer ---- */

typedef struct {
    RulePass *pass;
    const Path *path;
    bool minds_walks; /* they would reach weights of the wrapper's own */
    Map methods;      /* that have been read */
} Touch;

static bool code_may_touch(Touch *touch, const AstNode *code, const char *self);

static bool method_may_touch(Touch *touch, Name name)
{
    static const char *const harmless[] = {"add_module", "insert_child_to_cell", "register_buffer",
                                           "register_parameter", NULL};
    static const char *const walks[] = {"apply", "cells_and_names", "modules", NULL};
    RulePass *pass = touch->pass;
    const AstNode *method = resolve_method(touch->path->holder, name, NULL).node;
    if (!method) {
        bool is_held = resolve_attribute(pass->resolution, touch->path->holder, name).count &&
                       !api_has_attribute(pass->rewrite->framework->layer_base, name) &&
                       !touch->path->holder->has_unknown_base;
        return string_is_one_of(name, walks) ? touch->minds_walks
                                             : !is_held && !string_is_one_of(name, harmless);
    }
    if (map_get_pointer(&touch->methods, method) || !order_self_parameter(method))
        return false;
    map_put_pointer(pass->arena, &touch->methods, method, touch);
    return code_may_touch(touch, method, order_self_parameter(method)->arg.name);
}

static bool code_may_touch(Touch *touch, const AstNode *code, const char *self)
{
    for (const AstNode *node = code; node; node = ast_next(node, code)) {
        const AstNode *parent = ast_is_name(node, self) ? node->parent : NULL;
        const AstNode *callee = parent && parent->kind == AST_CALL ? parent->call.func : NULL;
        if (!parent || ast_is_name(callee, "super") || ast_is_name(callee, "setattr"))
            continue;
        if (parent->kind != AST_ATTRIBUTE || parent->attribute.attr == touch->path->attribute)
            return true;
        bool is_called = parent->parent->kind == AST_CALL && parent->parent->call.func == parent;
        if (is_called && method_may_touch(touch, parent->attribute.attr))
            return true;
    }
    return false;
}

static const AstNode *top_statement(const Path *path, const AstNode *node)
{
    while (node->parent != path->constructor.node)
        node = node->parent;
    return node;
}

static bool may_return(const AstNode *statement)
{
    for (const AstNode *node = statement; node;
         node = ast_is_function(node) ? ast_skip(node, statement) : ast_next(node, statement)) {
        if (node->kind == AST_RETURN)
            return true;
    }
    return false;
}

/* Where the early uses end; NULL if some are out of the constructor's reach. */
static const AstNode *end_of_early_uses(const Path *path)
{
    const AstNode *last = top_statement(path, path->holding);
    VEC_EACH (Layer *const, layer, &path->layers) {
        VEC_EACH (const Use *const, use, &(*layer)->early_uses) {
            const AstNode *step = use_step_in(*use, path->constructor.node);
            if (!step)
                return NULL;
            last = step->span.start > last->span.end ? top_statement(path, step) : last;
        }
    }
    return last;
}

static bool is_used_after_holding(const Path *path)
{
    VEC_EACH (Layer *const, layer, &path->layers) {
        VEC_EACH (const Use *const, use, &(*layer)->early_uses) {
            if (use_step_in(*use, path->constructor.node)->span.start >=
                ast_statement_of(path->holding)->span.end)
                return true;
        }
    }
    return false;
}

/* The first later statement that may keep the layer by another name, and so must find it wrapped.
 */
static const AstNode *first_keeper(RulePass *pass, const Path *path)
{
    const char *self = order_self_parameter(path->constructor.node)->arg.name;
    for (const AstNode *next = top_statement(path, path->holding)->next_sibling;
         next && ast_is_statement(next); next = next->next_sibling) {
        if (code_keeps_children(pass->analysis, path->holder, next, self))
            return next;
    }
    return NULL;
}

const AstNode *path_last_touch(RulePass *pass, const Path *path, bool has_to_wait)
{
    const AstNode *last = end_of_early_uses(path);
    const AstNode *keeper = last ? first_keeper(pass, path) : NULL;
    if (keeper && keeper->span.start <= last->span.start)
        return NULL;
    bool is_wrapped = template_wraps(pass->rule->layer);
    has_to_wait = last && (has_to_wait || is_used_after_holding(path));
    const AstNode *first = top_statement(path, path->holding);
    for (const AstNode *next = first->next_sibling;
         last && is_wrapped && next && next != keeper && ast_is_statement(next);
         next = next->next_sibling) {
        Touch touch = {pass, path, rule_layer_has_state(pass, path->constructor.module)};
        if (code_may_touch(&touch, next, order_self_parameter(path->constructor.node)->arg.name)) {
            has_to_wait = true;
            last = next->span.start > last->span.start ? next : last;
        }
    }
    for (const AstNode *next = first; has_to_wait && next != last->next_sibling;
         next = next->next_sibling)
        has_to_wait = !may_return(next);
    return has_to_wait && layout_ends_line(path->constructor.module->file, last->span.end) ? last
                                                                                           : NULL;
}
