#include "compiler/rewrite/styles/opt/copies.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/text/layout.h"

const char *copy_name(Arena *arena, const Definition *definition)
{
    if (definition->is_new)
        return definition->name;
    return string_format(arena, OPT_PREFIX "edited_%s", definition->name);
}

static Name name_defined_by(const AstNode *statement)
{
    if (ast_is_function(statement))
        return statement->function.name;
    if (statement->kind == AST_CLASS_DEF)
        return statement->class_def.name;
    bool assigns_name = statement->kind == AST_ASSIGN && statement->first_child->kind == AST_NAME;
    return assigns_name ? statement->first_child->name.id : NULL;
}

static bool is_generated(Name name)
{
    return str_starts_with(str_from(name), OPT_PREFIX);
}

static Definition *add_definition(Rewrite *rewrite, Copies *copies, Unit *unit, const AstNode *node)
{
    Definition *definition = ARENA_NEW(rewrite->arena, Definition);
    *definition = (Definition){.unit = unit, .node = node, .name = name_defined_by(node)};
    Span span = {layout_statement_start(unit->file, node), node->span.end};
    Span sent = rewrite_span_as_sent(rewrite, unit->file, span);
    definition->is_edited =
        !str_equal(source_slice(unit->file, span), source_slice(unit->sent, sent));
    VEC_PUSH(rewrite->arena, &copies->by_unit[unit->index], definition);
    map_put_pointer(rewrite->arena, &copies->by_node, node, definition);
    return definition;
}

/* As by a later `forward = other`: a copy of the def would bring it back. */
static bool is_rebound(const Scopes *scopes, const AstNode *method)
{
    const AstVec *definitions = &scopes_variable(scopes, method)->definitions;
    return !ast_is_function(definitions->items[definitions->count - 1]);
}

static void collect_methods(Rewrite *rewrite, Copies *copies, Unit *unit, const AstNode *class_def)
{
    const Class *cls = resolve_class_at(rewrite->resolution, class_def);
    if (!cls || !opt_has_subclass(rewrite, cls))
        return;
    AST_EACH (statement, class_def->class_def.body) {
        if (ast_is_function(statement) && !string_equal(statement->function.name, "__init__") &&
            !is_rebound(unit_scopes(rewrite, unit), statement))
            add_definition(rewrite, copies, unit, statement)->cls = cls;
    }
}

static void collect(Rewrite *rewrite, Copies *copies, Unit *unit)
{
    Map sent = {0};
    AST_EACH (statement, rewrite->opt->sent[unit->index]->root->module.body) {
        if (name_defined_by(statement))
            map_put_pointer(rewrite->arena, &sent, name_defined_by(statement), &sent);
    }
    const Module *module = resolve_module_of(rewrite->resolution, unit->file);
    AST_EACH (statement, module->tree->root->module.body) {
        Name name = name_defined_by(statement);
        bool is_new = name && !map_get_pointer(&sent, name);
        if (is_new || ast_is_function(statement)) {
            Definition *definition = add_definition(rewrite, copies, unit, statement);
            definition->is_new = is_new;
            const char *qualified = string_format(rewrite->arena, "%s.%s", module->name, name);
            map_put(rewrite->arena, &copies->by_name, str_from(qualified), definition);
        } else if (statement->kind == AST_CLASS_DEF) {
            collect_methods(rewrite, copies, unit, statement);
        }
    }
}

/* What a name, or a chain of attributes on one, refers to. */
static Reference reference_at(Rewrite *rewrite, const Copies *copies, const Module *module,
                              const AstNode *node)
{
    Name qualified = resolve_name(rewrite->resolution, module, node);
    if (!qualified)
        return (Reference){0};
    Reference reference = {.at = node, .target = map_get(&copies->by_name, str_from(qualified))};
    const Class *cls = resolve_class_named(rewrite->resolution, qualified);
    if (!reference.target && cls && node->parent->kind == AST_ATTRIBUTE &&
        opt_has_subclass(rewrite, cls)) {
        Origin method = resolve_method(cls, node->parent->attribute.attr, NULL);
        reference.target = method.node ? map_get_pointer(&copies->by_node, method.node) : NULL;
        reference.cls = cls;
    }
    return reference;
}

/* Also notes which attributes are mentioned outside constructors. */
static void find_references(Rewrite *rewrite, const Copies *copies, Definition *definition,
                            Map *mentioned)
{
    const Module *module = resolve_module_of(rewrite->resolution, definition->unit->file);
    for (const AstNode *node = definition->node; node; node = ast_next(node, definition->node)) {
        if (node->kind == AST_ATTRIBUTE)
            map_put_pointer(rewrite->arena, mentioned, node->attribute.attr, mentioned);
        if (node->kind != AST_NAME || node->context != CONTEXT_LOAD ||
            scopes_variable(module->scopes, node)->scope->kind != SCOPE_MODULE)
            continue;
        const AstNode *chain = node;
        Reference reference = reference_at(rewrite, copies, module, chain);
        while (!reference.target && chain->parent->kind == AST_ATTRIBUTE) {
            chain = chain->parent;
            reference = reference_at(rewrite, copies, module, chain);
        }
        if (reference.target) {
            VEC_PUSH(rewrite->arena, &definition->references, reference);
            VEC_PUSH(rewrite->arena, &reference.target->referrers, definition);
        }
    }
}

static bool is_entry(const Rewrite *rewrite, const Definition *definition)
{
    return rewrite_is_entry(rewrite, definition->name) &&
           rewrite_admits_class(rewrite, definition->cls ? definition->cls->short_name : NULL);
}

static void spread_edits(Rewrite *rewrite, const Copies *copies)
{
    DefinitionVec pending = {0};
    MAP_EACH (entry, &copies->by_node) {
        Definition *definition = entry->value;
        definition->is_edited |= is_entry(rewrite, definition);
        if (definition->is_edited)
            VEC_PUSH(rewrite->arena, &pending, definition);
    }
    while (pending.count > 0) {
        const Definition *edited = pending.items[--pending.count];
        VEC_EACH (Definition *const, referrer, &edited->referrers) {
            if (!(*referrer)->is_edited)
                VEC_PUSH(rewrite->arena, &pending, *referrer);
            (*referrer)->is_edited = true;
        }
    }
}

static void copy_with_references(Arena *arena, Definition *root)
{
    DefinitionVec pending = {0};
    VEC_PUSH(arena, &pending, root);
    while (pending.count > 0) {
        Definition *definition = pending.items[--pending.count];
        if (definition->is_copied || !definition->is_edited)
            continue;
        definition->is_copied = true;
        VEC_EACH (const Reference, reference, &definition->references)
            VEC_PUSH(arena, &pending, reference->target);
    }
}

static Span span_as_sent(const Rewrite *rewrite, const Definition *definition)
{
    return rewrite_span_as_sent(rewrite, definition->unit->file, definition->node->span);
}

/* Of a unit's definitions, the one that held an offset of the source as sent, or NULL. */
static Definition *definition_at(const Rewrite *rewrite, const DefinitionVec *definitions,
                                 uint32_t offset)
{
    size_t low = 0;
    size_t high = definitions->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (span_as_sent(rewrite, definitions->items[middle]).end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    bool holds =
        low < definitions->count && span_as_sent(rewrite, definitions->items[low]).start <= offset;
    return holds ? definitions->items[low] : NULL;
}

typedef VEC(Site) SiteVec;

/* Those that edit code, not live layers. One at the very end is in a generated forward pass. */
static SiteVec call_sites(Rewrite *rewrite)
{
    SiteVec sites = {0};
    for (size_t i = 0; i < rewrite->rule_count; i++) {
        VEC_EACH (const Site, site, &rewrite->rules[i].sites) {
            if (!map_get(&rewrite->opt->layer_sites, opt_site_key(rewrite->arena, site)) &&
                site->offset < rewrite->opt->sent[site->unit->index]->file->text.length)
                VEC_PUSH(rewrite->arena, &sites, *site);
        }
    }
    return sites;
}

/* A property's getter and setter go together. */
static void copy_namesakes(Arena *arena, const DefinitionVec *definitions)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 1; i < definitions->count; i++) {
            size_t at = pass == 0 ? i : definitions->count - i;
            Definition *first = definitions->items[at - 1];
            Definition *second = definitions->items[at];
            if (!first->cls || first->cls != second->cls || first->name != second->name ||
                first->is_copied == second->is_copied)
                continue;
            first->is_edited = second->is_edited = true;
            copy_with_references(arena, first);
            copy_with_references(arena, second);
        }
    }
}

/* Only a network's layers are copied: the source's own uses of another class stay the original's.
 */
static bool is_used_unedited(const Rewrite *rewrite, const Definition *method)
{
    const Class *cls = method->cls;
    if (!cls || !rewrite->framework->entry || cls->is_network || cls->namings.count == 0)
        return false;
    /* A static entry is an autograd function's, which runs through `apply`. */
    Origin entry =
        resolve_method(cls, intern_string(rewrite->comp, rewrite->framework->entry), NULL);
    return !opt_may_be_layer(cls) || (entry.node && !order_self_parameter(entry.node));
}

/* `TABLE = {"relu": helper}` and `self.act = helper` go on holding the original. */
static bool is_held_unedited(Rewrite *rewrite, const Copies *copies, const Definition *function)
{
    const Variable *variable =
        scopes_variable(unit_scopes(rewrite, function->unit), function->node);
    for (size_t i = 0; !function->cls && variable && i < variable->uses.count; i++) {
        const AstNode *node = variable->uses.items[i];
        if (node->parent->kind == AST_CALL && node->parent->call.func == node)
            continue;
        while (node && !map_get_pointer(&copies->by_node, node))
            node = node->parent;
        if (!node)
            return true;
    }
    return false;
}

static void choose(Rewrite *rewrite, const Copies *copies, const Map *mentioned)
{
    MAP_EACH (entry, &copies->by_node) {
        Definition *definition = entry->value;
        if (is_generated(definition->name) || is_entry(rewrite, definition) ||
            (definition->cls && map_get_pointer(mentioned, definition->name)))
            copy_with_references(rewrite->arena, definition);
        if (is_entry(rewrite, definition) || map_get_pointer(mentioned, definition->name))
            opt_check_type_tests(rewrite, definition->unit, definition->node);
    }
    SiteVec sites = call_sites(rewrite);
    VEC_EACH (const Site, site, &sites) {
        Definition *holder =
            definition_at(rewrite, &copies->by_unit[site->unit->index], site->offset);
        if (holder && holder->cls)
            copy_with_references(rewrite->arena, holder);
    }
    for (size_t i = 0; i < rewrite->unit_count; i++)
        copy_namesakes(rewrite->arena, &copies->by_unit[i]);
    VEC_EACH (const Site, site, &sites) {
        Definition *holder =
            definition_at(rewrite, &copies->by_unit[site->unit->index], site->offset);
        if (!holder ||
            (holder->is_edited && (!holder->is_copied || is_used_unedited(rewrite, holder) ||
                                   is_held_unedited(rewrite, copies, holder))))
            diag_report(rewrite->comp, &opt_edit_not_kept, site->unit->sent,
                        (Span){site->offset, site->offset});
    }
}

Copies copies_choose(Rewrite *rewrite)
{
    rewrite_resolution(rewrite);
    Copies copies = {.by_unit = ARENA_ARRAY(rewrite->arena, DefinitionVec, rewrite->unit_count)};
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        if (!rewrite->units[i].is_context)
            collect(rewrite, &copies, &rewrite->units[i]);
    }
    Map mentioned = {0};
    MAP_EACH (entry, &copies.by_node)
        find_references(rewrite, &copies, entry->value, &mentioned);
    spread_edits(rewrite, &copies);
    choose(rewrite, &copies, &mentioned);
    return copies;
}
