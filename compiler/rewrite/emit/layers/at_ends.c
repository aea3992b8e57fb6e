/* Wraps a layer after the constructor's last use of it, so that tying, initialising and hooks still
 * meet the plain layer:
 *
 *     self.head = nn.Linear(4, 5)
 *     self.head.weight = self.embed.weight
 *     self.head = LowRank(self.head) */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/emit/layers/paths.h"
#include "compiler/rewrite/plan/plan.h"
#include "compiler/rewrite/text/layout.h"
#include "compiler/rewrite/text/syntax.h"

static const Code *wrapper_argument(RulePass *pass, const LayerVec *layers, const char *name,
                                    const Code *layer)
{
    const Construction *first = layers->items[0]->built;
    const char *literal = setting_literal(pass->analysis, first, name);
    VEC_EACH (Layer *const, each, layers)
        literal = string_equal(literal, setting_literal(pass->analysis, (*each)->built, name))
                      ? literal
                      : NULL;
    if (literal)
        return code_literal(pass->arena, literal);
    if (!layer || !first->cls->framework_base ||
        !api_keeps_argument(first->cls->framework_base, name))
        return NULL;
    Code *code = code_create(pass->arena);
    code_append(code, layer, PRECEDENCE_ATOM);
    code_printf(code, ".%s", name);
    return code;
}

TemplateValue *wrapper_values(RulePass *pass, const LayerVec *layers, const Template *template,
                              const Code *layer, bool is_name)
{
    TemplateValue *values = ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count);
    size_t instances = 0;
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        instances += !placeholder->member;
        values[i].code = placeholder->member ? wrapper_argument(pass, layers, placeholder->member,
                                                                is_name ? layer : NULL)
                                             : layer;
        if (placeholder->kind != PLACEHOLDER_LAYER || !values[i].code ||
            (instances > 1 && !is_name))
            return NULL;
    }
    return values;
}

/* Lines, each one level deeper than the last. */
typedef struct {
    Code *code;
    const char *indent;
    Str step;
} Nest;

static void open_block(Nest *nest, const char *heading)
{
    nest->indent = string_format(nest->code->arena, "%s%.*s", nest->indent, STR_ARG(nest->step));
    code_printf(nest->code, "%s:\n%s", heading, nest->indent);
}

/* Lines to follow `last`, which run only if the constructor has set the path's attribute. */
static Nest open_nest(RulePass *pass, const Path *path, const AstNode *last)
{
    Arena *arena = pass->arena;
    const Module *module = path->constructor.module;
    Nest nest = {code_create(arena),
                 str_copy(arena, source_indent_at(module->file, last->span.start)),
                 indent_step(module->tree)};
    if (ast_statement_of(path->holding)->parent != path->constructor.node)
        open_block(&nest, string_format(arena, "if hasattr(%s, \"%s\")",
                                        order_self_parameter(path->constructor.node)->arg.name,
                                        path->attribute));
    return nest;
}

static void write_wrap(RulePass *pass, const Path *path, const AstNode *last,
                       const Company *company)
{
    Arena *arena = pass->arena;
    const Module *module = path->constructor.module;
    Unit *unit = pass_unit(pass, module);
    const Replacement *replacement = replacement_for_layers(pass, module, &path->layers);
    const char *layer =
        path->is_any_item ? names_fresh_variable(pass->rewrite, unit, last, "layer") : path->text;
    const TemplateValue *values = template_wraps(replacement->template)
                                      ? wrapper_values(pass, &path->layers, replacement->template,
                                                       code_format(arena, "%s", layer), true)
                                      : NULL;
    if (!values)
        return;
    Nest nest = open_nest(pass, path, last);
    const char *assigned = path->text;
    if (path->is_any_item) {
        Name index = names_fresh_variable(pass->rewrite, unit, last, "index");
        open_block(&nest,
                   string_format(arena, "for %s, %s in enumerate(%s)", index, layer, path->text));
        assigned = string_format(arena, "%s[%s]", path->text, index);
    }
    bool is_exact = company->has_unknown && !pass->rule->match.subclasses;
    if (company->has_others)
        open_block(&nest,
                   string_format(arena, is_exact ? "if type(%s) is %s" : "if isinstance(%s, %s)",
                                 layer,
                                 names_spell(pass->rewrite, unit, last,
                                             path->layers.items[0]->built->cls->name)));
    code_printf(nest.code, "%s = ", assigned);
    code_append(nest.code,
                template_expand(pass->rewrite, unit, last, replacement->template, values),
                PRECEDENCE_LAMBDA);
    edit_statement_after(unit->edits, last, nest.code);
    VEC_EACH (Layer *const, each, &path->layers) {
        (*each)->wrapped_in = path->constructor.node;
        settle_edited(pass, &(LayerVec){(Layer **)each, 1, 1}, replacement, layer_site(*each));
    }
}

static bool is_used_early(const RulePass *pass)
{
    VEC_EACH (Layer *const, layer, &pass->layers) {
        if ((*layer)->early_uses.count)
            return true;
    }
    return false;
}

void edit_at_ends(RulePass *pass, bool is_last_resort)
{
    if (!pass->rewrite->framework->layer_base ||
        (!template_wraps(pass->rule->layer) && !is_used_early(pass)))
        return;
    Map paths = {0};
    VEC_EACH (Layer *, layer, &pass->layers) {
        if ((*layer)->state == LAYER_PENDING && !(*layer)->guarded &&
            (!is_last_resort || (*layer)->early_uses.count))
            paths_add(pass, &paths, *layer);
    }
    MAP_EACH (entry, &paths) {
        const Path *path = entry->value;
        const AstNode *last = path_last_touch(pass, path, is_last_resort);
        Company company = last ? path_company(pass, path) : (Company){.is_impossible = true};
        if (!company.is_impossible)
            write_wrap(pass, path, last, &company);
    }
}

/* ---- The first link of a chain ---- */

/* The containers stand in for their child, so that no other container is taken for them. */
static const Path *path_of_containers(RulePass *pass, const ConstructionVec *containers,
                                      const LayerVec *children)
{
    UseList early_uses = {0};
    VEC_EACH (Layer *const, child, children) {
        VEC_EACH (const Use *const, use, &(*child)->early_uses)
            VEC_PUSH(pass->arena, &early_uses, *use);
    }
    Map paths = {0};
    VEC_EACH (const Construction *const, container, containers) {
        Layer *layer = ARENA_NEW(pass->arena, Layer);
        *layer = (Layer){*container, .early_uses = early_uses};
        if (!paths_add(pass, &paths, layer) || paths.count > 1)
            return NULL;
    }
    const Path *path = NULL;
    MAP_EACH (entry, &paths)
        path = entry->value;
    bool is_own = function_around(containers->items[0]->call.node) == path->constructor.node;
    if (!is_own || path->is_any_item)
        return NULL;
    Company company = path_company(pass, path);
    return company.has_others || company.is_impossible ? NULL : path;
}

bool wrap_child_at_end(RulePass *pass, const ConstructionVec *containers, const char *index,
                       const LayerVec *children, const Code *guard)
{
    const Path *path = path_of_containers(pass, containers, children);
    const AstNode *last = path ? path_last_touch(pass, path, true) : NULL;
    if (!last)
        return false;
    const char *child = string_format(pass->arena, "%s[%s]", path->text, index);
    const TemplateValue *values = wrapper_values(pass, children, pass->rule->layer,
                                                 code_format(pass->arena, "%s", child), true);
    if (!values)
        return false;
    Nest nest = open_nest(pass, path, last);
    Unit *unit = pass_unit(pass, path->constructor.module);
    if (guard)
        open_block(&nest, string_format(pass->arena, "if %.*s",
                                        STR_ARG(edits_preview(unit->edits, guard))));
    code_printf(nest.code, "%s = ", child);
    code_append(nest.code, template_expand(pass->rewrite, unit, last, pass->rule->layer, values),
                PRECEDENCE_LAMBDA);
    edit_statement_after(unit->edits, last, nest.code);
    VEC_EACH (Layer *const, each, children)
        (*each)->wrapped_in = path->constructor.node;
    return true;
}
