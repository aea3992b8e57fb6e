#include "compiler/rewrite/emit/calls/fusion.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/match/chain_guard.h"
#include "compiler/rewrite/text/syntax.h"

/* What a place that names a link does with it. */
typedef enum {
    REFERENCE_OVERRIDE, /* in a subclass with a method of its own in place of the site's */
    REFERENCE_TESTED,   /* it first asks whether the layer has the parameter */
    REFERENCE_IDLE,     /* neither building nor running the network gets there */
    REFERENCE_LIVE,
} ReferenceKind;

typedef struct {
    ReferenceKind kind;
    Origin at;
} Reference;

typedef VEC(Reference) ReferenceVec;

bool site_fuses(const NodeSite *site)
{
    return rule_fuses(site->pass->rule) && site->links.count > 1;
}

static bool names(const AstNode *root, Name name)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (node->kind == AST_ATTRIBUTE ? node->attribute.attr == name : ast_is_name(node, name))
            return true;
    }
    return false;
}

/* Whether a constructor or an entry function of its file leads to a def, going by names. */
static bool is_run(RulePass *pass, const AstNode *def, Map *seen)
{
    if (!ast_is_function(def) || string_equal(def->function.name, "__init__") ||
        rewrite_is_entry(pass->rewrite, def->function.name))
        return true;
    map_put_pointer(pass->arena, seen, def, seen);
    const AstNode *module = ast_ancestor(def, AST_MODULE);
    for (const AstNode *node = module; node;) {
        if (ast_is_function(node) && !map_get_pointer(seen, node) &&
            names(node, def->function.name) && is_run(pass, node, seen))
            return true;
        node = ast_is_function(node) ? ast_skip(node, module) : ast_next(node, module);
    }
    return false;
}

static bool is_link(const AstNode *node, Name attribute)
{
    return node->kind == AST_ATTRIBUTE && node->attribute.attr == attribute;
}

/* The `m.bn.weight` of `m.bn.weight is not None`, or a `getattr(m.bn, "weight", None)`, in the test
 * of an `if` around a node; or NULL. */
static const AstNode *presence_test_around(const AstNode *node, Name attribute)
{
    const AstNode *branch = ast_ancestor(node, AST_IF);
    const AstNode *test = branch ? branch->branch.test : NULL;
    for (const AstNode *at = test; at; at = ast_next(at, test)) {
        if (at->kind != AST_COMPARE || at->compare.ops.items[0] != OP_IS_NOT ||
            !ast_is_constant(at->compare.comparators.items[0], CONSTANT_NONE))
            continue;
        const AstNode *left = at->compare.left;
        if (left->kind == AST_ATTRIBUTE
                ? is_link(left->attribute.value, attribute)
                : left->kind == AST_CALL && ast_is_name(left->call.func, "getattr") &&
                      left->call.args.count == 3 && is_link(left->call.args.items[0], attribute))
            return left;
    }
    return NULL;
}

static const AstNode *site_method(const Build *build)
{
    return method_around(build->site->graph->function);
}

/* The def that a subclass runs in place of the site's method, or NULL. */
static const AstNode *override_in(const Build *build, const Class *subclass)
{
    const AstNode *method = site_method(build);
    const AstNode *found =
        subclass ? resolve_method(subclass, method->function.name, NULL).node : NULL;
    return found == method ? NULL : found;
}

/* A test of the instance's class can then tell those that run the site from those that do not. */
static bool overrides_are_whole(const Build *build)
{
    MAP_EACH (entry, &build->constructor->subclasses) {
        const AstNode *override = override_in(build, entry->value);
        if (override && names(override, site_method(build)->function.name))
            return false;
    }
    return true;
}

/* `hasattr(m, "bn")` in other code, which is thus prepared for the layer to be gone. */
static bool asks_from_outside(const Build *build, const AstNode *node)
{
    const AstNode *class_def = ast_ancestor(node, AST_CLASS_DEF);
    return node->kind == AST_CALL && ast_is_name(node->call.func, "hasattr") &&
           class_def != build->constructor->class_def &&
           !map_get_pointer(&build->constructor->subclasses, class_def);
}

static void add_reference(const Build *build, const Held *held, Origin at, ReferenceVec *references)
{
    RulePass *pass = build->site->pass;
    const Class *subclass =
        map_get_pointer(&build->constructor->subclasses, ast_ancestor(at.node, AST_CLASS_DEF));
    ReferenceKind kind = REFERENCE_IDLE;
    if (override_in(build, subclass) && overrides_are_whole(build))
        kind = REFERENCE_OVERRIDE;
    else if (!at.module->is_context && presence_test_around(at.node, held->attribute))
        kind = REFERENCE_TESTED;
    else if (!asks_from_outside(build, at.node) && is_run(pass, body_around(at.node), &(Map){0}))
        kind = REFERENCE_LIVE;
    VEC_PUSH(pass->arena, references, (Reference){kind, at});
}

static bool may_be_holder(const Build *build, Value members)
{
    const Class *cls = build->constructor->cls;
    VALUE_EACH (member, members) {
        if (!member->cls || !cls || class_derives_from(member->cls, cls) ||
            class_derives_from(cls, member->cls))
            return true;
    }
    return false;
}

static const Module *module_around(const RulePass *pass, const AstNode *node)
{
    const AstNode *root = ast_ancestor(node, AST_MODULE);
    const Module *const *module = pass->resolution->modules.items;
    while ((*module)->tree->root != root)
        module++;
    return *module;
}

static bool is_matched_call(const Build *build, const AstNode *call)
{
    return map_get_pointer(&build->constructor->matched_calls, call) != NULL;
}

/* A use through an attribute that only idle code gives the layer to counts as that code. */
static Origin way_to_use(RulePass *pass, const Construction *built, const Use *use)
{
    const AstNode *node = use->at.node;
    const AstNode *named = node->kind == AST_CALL ? node->call.func : node->first_child;
    Name attribute = named ? own_attribute(pass_unit(pass, use->at.module), named) : NULL;
    Origin way = use->at;
    VEC_EACH (const Placement, placement, &built->placements) {
        if (!attribute || placement->name != attribute || !use->activation ||
            !use->activation->cls ||
            !class_derives_from(placement->holder->cls, use->activation->cls))
            continue;
        if (!placement->at.node || is_run(pass, body_around(placement->at.node), &(Map){0}))
            return use->at;
        way = placement->at;
    }
    return way;
}

/* All that name a link, but for its assignment and the matched calls. */
static ReferenceVec references_to(const Build *build, const Held *held)
{
    RulePass *pass = build->site->pass;
    ReferenceVec references = {0};
    const AstVec *mentions = map_get_pointer(&build->constructor->mentions, held->attribute);
    VEC_EACH (const AstNode *const, mention, mentions) {
        const AstNode *parent = (*mention)->parent;
        if (parent != held->assignment && !is_matched_call(build, parent))
            add_reference(build, held, (Origin){module_around(pass, *mention), *mention},
                          &references);
    }
    ConstructionVec instances = held_instances(build->site, held->node);
    VEC_EACH (const Construction *const, built, &instances) {
        VEC_EACH (const Use, use, &(*built)->uses) {
            if ((use->kind == USE_CALL || use->kind == USE_READ || use->kind == USE_WRITE) &&
                !is_matched_call(build, use->at.node))
                add_reference(build, held, way_to_use(pass, *built, use), &references);
        }
    }
    VEC_EACH (const Use, use, &pass->resolution->member_uses) {
        if (use->name == held->attribute && may_be_holder(build, use->other))
            add_reference(build, held, use->at, &references);
    }
    return references;
}

static bool is_call_of_link(const AstNode *node)
{
    return node->kind == AST_CALL ||
           (node->parent->kind == AST_CALL && node->parent->call.func == node);
}

/* The fused layer can stand for the first link, except where that is run with no second. */
static bool is_in_the_way(const Build *build, const Held *held, const Reference *reference)
{
    const AstNode *node = reference->at.node;
    return reference->kind == REFERENCE_LIVE &&
           (held != build->held.items || is_call_of_link(node) ||
            !string_equal(body_around(node)->kind == AST_FUNCTION_DEF
                              ? body_around(node)->function.name
                              : NULL,
                          "__init__"));
}

static bool claim_link(Build *build, Held *held)
{
    const NodeSite *site = build->site;
    if (!held->assignment || assignment_is_optional(held->assignment))
        return site_decline(site, held->node,
                            "no one statement of the constructor builds this layer");
    ReferenceVec references = references_to(build, held);
    VEC_EACH (const Reference, reference, &references) {
        if (is_in_the_way(build, held, reference))
            return site_decline(site, held->node,
                                string_format(site->pass->arena,
                                              "%s also uses `%s`, and needs it as it is",
                                              pass_location(site->pass, reference->at, site->unit),
                                              held->attribute));
        build->has_overrides |= reference->kind == REFERENCE_OVERRIDE;
    }
    held->is_owned = true;
    return true;
}

static size_t count_matched_calls(const Build *build, const Held *held)
{
    size_t count = 0;
    MAP_EACH (entry, &build->constructor->matched_calls)
        count += held_attribute(build->site, entry->value) == held->attribute;
    return count;
}

/* NULL if the links' classes cannot vary, or cannot be tested. */
static const Code *guard_of(const Build *build)
{
    const NodeSite *site = build->site;
    BuiltLink *links = ARENA_ARRAY(site->pass->arena, BuiltLink, site->links.count);
    bool is_wanted = site->has_other_classes;
    for (size_t i = 0; i < site->links.count; i++) {
        const Held *held = &build->held.items[i];
        if ((!held->built && !held->helper) || site->pass->rewrite->options.style == STYLE_OPT ||
            ast_block_of(held->assignment) != ast_block_of(build->held.items[0].assignment))
            return NULL;
        links[i] = (BuiltLink){held->built ? held->built : target_built(held->helper),
                               assigned_value(held->assignment)};
        is_wanted |= link_may_vary(site->pass, &links[i]);
    }
    return is_wanted ? chain_guard(site->pass, links, NULL) : NULL;
}

/* A guard in the constructor says nothing of a layer that is built somewhere else. */
static bool are_built_by_assignments(const Build *build)
{
    const NodeSite *site = build->site;
    for (size_t i = 0; i < site->links.count; i++) {
        const Held *held = &build->held.items[i];
        if (held->helper && held_instances(site, held->node).count <
                                node_instances(site->pass, site->unit, held->node).count)
            return false;
    }
    return true;
}

bool fusion_claim_links(Build *build, size_t site_count)
{
    const NodeSite *site = build->site;
    for (size_t i = 0; i < site->links.count; i++) {
        Held *held = &build->held.items[i];
        if (!claim_link(build, held))
            return false;
        if (count_matched_calls(build, held) != site_count)
            return site_decline(site, held->node, "this layer is a link of another chain too");
    }
    build->guard = guard_of(build);
    if (site->has_other_classes && !(build->guard && are_built_by_assignments(build)))
        return site_decline(
            site, site_first(site),
            "these layers match only sometimes, and the constructor cannot test when");
    return true;
}

/* m.bn.weight is not None  ->  getattr(m.bn, "weight", None) is not None */
static void allow_for_identity(RulePass *pass, Origin reference, Name attribute)
{
    const AstNode *read = presence_test_around(reference.node, attribute);
    if (read->kind != AST_ATTRIBUTE || map_get_pointer(&pass->erased, read))
        return;
    map_put_pointer(pass->arena, &pass->erased, read, read->attribute.value);
    Code *code = code_format(pass->arena, "getattr(");
    code_expression(code, read->attribute.value, PRECEDENCE_LAMBDA);
    code_printf(code, ", \"%s\", None)", read->attribute.attr);
    edit_expression(pass_unit(pass, reference.module)->edits, read, code);
}

/* Returns whether any of them needs the attribute to stay. */
static bool settle_references(const Build *build, const Held *held)
{
    RulePass *pass = build->site->pass;
    bool is_first = held == build->held.items;
    bool is_tested = false;
    bool is_warned = false;
    ReferenceVec references = references_to(build, held);
    VEC_EACH (const Reference, reference, &references) {
        if (reference->kind == REFERENCE_TESTED && !is_first) {
            allow_for_identity(pass, reference->at, held->attribute);
            is_tested = true;
        } else if (reference->kind == REFERENCE_IDLE && !is_warned &&
                   (!is_first || is_call_of_link(reference->at.node))) {
            call_hazard_report(pass->rewrite, HAZARD_FUSED_LAYER_USED, build->site->unit,
                               held->assignment->span, pass->rule->where, held->attribute,
                               pass_location(pass, reference->at, build->site->unit));
            is_warned = true;
        }
    }
    return is_tested;
}

/* `type(self).forward is Conv.forward`, or its opposite. */
static const char *runs_site_test(const Build *build, const char *comparison)
{
    Name method = site_method(build)->function.name;
    return string_format(build->site->pass->arena, "type(%s).%s %s %s.%s",
                         constructor_self(build->constructor), method, comparison,
                         build->constructor->class_def->class_def.name, method);
}

static void assign(const Build *build, const Held *held, const Code *value)
{
    const AstNode *old = assigned_value(held->assignment);
    Code *guarded = code_create(build->site->pass->arena);
    guarded->precedence = PRECEDENCE_CONDITIONAL;
    code_append(guarded, value, PRECEDENCE_OR);
    code_puts(guarded, " if ");
    if (build->guard)
        code_append(guarded, build->guard, PRECEDENCE_AND);
    if (build->has_overrides)
        code_printf(guarded, "%s%s", build->guard ? " and " : "", runs_site_test(build, "is"));
    code_puts(guarded, " else ");
    code_expression(guarded, old, PRECEDENCE_CONDITIONAL);
    edit_expression(build->site->unit->edits, old,
                    build->guard || build->has_overrides ? guarded : value);
}

static void remove_link(const Build *build, const Held *held)
{
    Rewrite *rewrite = build->site->pass->rewrite;
    Unit *unit = build->site->unit;
    const AstNode *statement = held->assignment;
    if (!build->has_overrides) {
        edit_remove_statement(unit->edits, statement);
        return;
    }
    Span line = span_of_lines(unit->file, statement->span);
    Str indent = source_slice(unit->file, (Span){line.start, statement->span.start});
    edit_insert(unit->edits, statement->span.start,
                code_format(rewrite->arena, "if %s:\n%.*s%.*s", runs_site_test(build, "is not"),
                            STR_ARG(indent), STR_ARG(indent_step(unit_tree(rewrite, unit)))));
}

void fusion_write(const Build *build, const Code *value)
{
    Rewrite *rewrite = build->site->pass->rewrite;
    Unit *unit = build->site->unit;
    settle_references(build, build->held.items);
    assign(build, build->held.items, value);
    for (size_t i = 1; i < build->site->links.count; i++) {
        const Held *held = &build->held.items[i];
        bool shares_line = !layout_starts_line(unit->file, held->assignment->span.start) ||
                           !layout_ends_line(unit->file, held->assignment->span.end);
        if (settle_references(build, held) || build->guard || (build->has_overrides && shares_line))
            assign(build, held,
                   code_format(rewrite->arena, "%s()",
                               names_spell(rewrite, unit, held->assignment,
                                           unit->framework->identity->name)));
        else
            remove_link(build, held);
    }
}
