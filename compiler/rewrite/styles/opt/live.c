/* The code that does a rule's action to live layers.
 *
 *     def _graft_rule_0(root):
 *         _graft_edit_layers(
 *             root,
 *             lambda layer, owner, names: _graft_is_a(layer, [nn.ReLU]),
 *             lambda layer, self: nn.GELU(),
 *         )
 *
 * An action with a `call`, or an insert, gives the layer another forward pass, so that it keeps its
 * class, attributes and checkpoint keys. */
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/rules/action.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/opt/plan.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

typedef struct {
    Rewrite *rewrite;
    Arena *arena;
    Unit *unit;
    const Step *step;
    const Rule *rule;
    const AstNode *place; /* where a template's names are looked up */
    LayerCodeVec layers;
} Writer;

/* As in the generated code, an entry method has `self`, and none of a constructor's variables. */
static const AstNode *place_like_generated_code(Rewrite *rewrite, Unit *unit)
{
    AstVec entries = graph_entries(rewrite, unit);
    return entries.count > 0 ? entries.items[0]->function.body.items[0]
                             : unit_tree(rewrite, unit)->root;
}

static Writer writer_for(Rewrite *rewrite, Unit *unit, const Step *step)
{
    Writer writer = {rewrite, rewrite->arena, unit,
                     step,    step->rule,     place_like_generated_code(rewrite, unit)};
    MatchVec links = opt_links_of(rewrite->arena, step->rule);
    for (size_t i = 0; i < links.count; i++) {
        bool is_chain = step->rule->match.chain.count > 0;
        const char *code = is_chain ? string_format(rewrite->arena, "layers[%zu]", i) : "layer";
        VEC_PUSH(rewrite->arena, &writer.layers, (LayerCode){links.items[i]->label, code});
    }
    return writer;
}

static const char *expand(const Writer *writer, const Template *template,
                          const char *(*spell)(const Writer *, const Placeholder *))
{
    TemplateValue *values = ARENA_ARRAY(writer->arena, TemplateValue, template->placeholders.count);
    for (size_t i = 0; i < template->placeholders.count; i++)
        values[i].code =
            code_format(writer->arena, "%s", spell(writer, &template->placeholders.items[i]));
    Code *code = code_create(writer->arena);
    code_append(code,
                template_expand(writer->rewrite, writer->unit, writer->place, template, values),
                PRECEDENCE_LAMBDA);
    return str_copy(writer->arena, edits_preview(writer->unit->edits, code));
}

static const char *matched_layer(const Writer *writer, const char *label)
{
    VEC_EACH (const LayerCode, layer, &writer->layers) {
        if (layer->code && (!label || string_equal(layer->label, label)))
            return layer->code;
        if (!label)
            break;
    }
    diag_report(writer->rewrite->comp, &opt_unsupported, NULL, (Span){0}, writer->rule->where,
                "a matched layer that is not held in an attribute of `self`");
    return "None";
}

/* A placeholder, as the layers are copied. */
static const char *spell_while_building(const Writer *writer, const Placeholder *placeholder)
{
    const char *layer = matched_layer(writer, placeholder->label);
    if (placeholder->kind == PLACEHOLDER_ARGS) {
        Buffer omitted = {.arena = writer->arena};
        AST_EACH (keyword, placeholder->node->parent->call.keywords) {
            if (keyword->keyword.name)
                buffer_printf(&omitted, ", \"%s\"", keyword->keyword.name);
        }
        return string_format(writer->arena,
                             "*" OPT_PREFIX "leading(%s%s), **" OPT_PREFIX "trailing(%s%s)", layer,
                             buffer_text(&omitted).data, layer, buffer_text(&omitted).data);
    }
    if (!placeholder->member)
        return layer;
    return string_format(writer->arena, OPT_PREFIX "argument(%s, \"%s\")", layer,
                         placeholder->member);
}

static const char *forward_name(const Writer *writer)
{
    return string_format(writer->arena, OPT_PREFIX "forward_%zu", writer->step->number);
}

static const char *new_layer_name(const Writer *writer)
{
    if (writer->rule->name)
        return writer->rule->name;
    return string_format(writer->arena, "inserted_%zu", writer->step->number);
}

/* Whether the placeholder's value is found when the layer is copied, and kept on the copy. */
static bool is_kept(const Writer *writer, const Placeholder *placeholder)
{
    return placeholder->kind == PLACEHOLDER_LAYER &&
           (placeholder->member || writer->layers.count > 1);
}

static const char *kept_name(const Writer *writer, const Placeholder *placeholder)
{
    return string_format(writer->arena, "%s_%s_%zu",
                         placeholder->label ? placeholder->label : "layer",
                         placeholder->member ? placeholder->member : "held", writer->step->number);
}

static const char *all_inputs(const Writer *writer)
{
    return writer->step->takes_one_input ? "x" : "*inputs, **keywords";
}

/* A placeholder, in the new forward pass. */
static const char *spell_while_running(const Writer *writer, const Placeholder *placeholder)
{
    if (placeholder->kind == PLACEHOLDER_ARGS)
        return all_inputs(writer);
    if (placeholder->kind == PLACEHOLDER_INPUT) {
        bool is_x = placeholder->input == 0 &&
                    (writer->step->takes_one_input || rule_inserts(writer->rule));
        return is_x ? "x" : string_format(writer->arena, "inputs[%zu]", placeholder->input);
    }
    const char *member = forward_name(writer);
    if (placeholder->kind == PLACEHOLDER_NEW)
        member = new_layer_name(writer);
    else if (is_kept(writer, placeholder))
        member = kept_name(writer, placeholder);
    return string_format(writer->arena, "self.%s", member);
}

bool opt_needs_forward(const Step *step)
{
    const Rule *rule = step->rule;
    return rule->call || rule_inserts(rule) ||
           (rule->action == ACTION_ERASE && !step->takes_one_input);
}

static const char *forward_body(const Writer *writer)
{
    const Rule *rule = writer->rule;
    Arena *arena = writer->arena;
    if (rule->action == ACTION_ERASE)
        return "return inputs[0]";
    const char *own = forward_name(writer);
    const char *step = rule->call ? expand(writer, rule->call, spell_while_running)
                                  : string_format(arena, "self.%s(x)", new_layer_name(writer));
    if (rule->action == ACTION_REPLACE)
        return string_format(arena, "return %s", step);
    if (rule->action == ACTION_INSERT_AFTER)
        return string_format(arena, "x = self.%s(%s)\n    return %s", own, all_inputs(writer),
                             step);
    if (writer->step->takes_one_input)
        return string_format(arena, "x = %s\n    return self.%s(x)", step, own);
    if (rule->all_inputs)
        return string_format(arena, "return self.%s(*[%s for x in inputs], **keywords)", own, step);
    return string_format(arena,
                         "x = inputs[%zu]\n    x = %s\n"
                         "    return self.%s(*inputs[:%zu], x, *inputs[%zu:], **keywords)",
                         rule->index, step, own, rule->index, rule->index + 1);
}

/* After a statement, and at the depth of `peer`. */
static void append_text(const Writer *writer, uint32_t offset, const AstNode *peer,
                        const char *text)
{
    const SourceFile *file = writer->unit->file;
    const char *placed = opt_reindent(writer->arena, unit_tree(writer->rewrite, writer->unit),
                                      source_indent_at(file, peer->span.start), text);
    edit_insert(writer->unit->edits, offset, code_format(writer->arena, "\n\n%s", placed));
}

static void append_definition(const Writer *writer, const char *text)
{
    const AstNode *root = unit_tree(writer->rewrite, writer->unit)->root;
    append_text(writer, (uint32_t)writer->unit->file->text.length, root->first_child, text);
}

void opt_write_forward(Rewrite *rewrite, Unit *unit, const Step *step)
{
    Writer writer = writer_for(rewrite, unit, step);
    append_definition(&writer, string_format(writer.arena, "def %s(self, %s):\n    %s\n",
                                             forward_name(&writer), all_inputs(&writer),
                                             forward_body(&writer)));
}

static const char *rerouted(const Writer *writer, const char *layer)
{
    const Rule *rule = writer->rule;
    Buffer members = {.arena = writer->arena};
    Map written = {0};
    bool needs_layer = rule_inserts(rule);
    for (size_t i = 0; rule->call && i < rule->call->placeholders.count; i++) {
        const Placeholder *placeholder = &rule->call->placeholders.items[i];
        if (!is_kept(writer, placeholder)) {
            needs_layer |=
                placeholder->kind == PLACEHOLDER_LAYER || placeholder->kind == PLACEHOLDER_CALLEE;
            continue;
        }
        const char *name = kept_name(writer, placeholder);
        if (!map_get(&written, str_from(name)))
            buffer_printf(&members, ", %s=%s", name, spell_while_building(writer, placeholder));
        map_put(writer->arena, &written, str_from(name), &written);
    }
    if (rule->layer)
        buffer_printf(&members, ", %s=%s", new_layer_name(writer),
                      expand(writer, rule->layer, spell_while_building));
    return string_format(writer->arena, OPT_PREFIX "reroute(%s, %s%s)",
                         needs_layer ? layer : OPT_PREFIX "identity()", forward_name(writer),
                         buffer_text(&members).data);
}

static const char *rebuilt(const Writer *writer)
{
    Buffer removed = {.arena = writer->arena};
    Buffer changed = {.arena = writer->arena};
    VEC_EACH (const ArgumentChange, change, &writer->rule->changes) {
        if (change->value)
            buffer_printf(&changed, ", %s=%s", change->name,
                          expand(writer, change->value, spell_while_building));
        else
            buffer_printf(&removed, "%s\"%s\"", removed.length > 0 ? ", " : "", change->name);
    }
    Buffer relayed = {.arena = writer->arena};
    VEC_EACH (const Relayed, each, &writer->step->relayed)
        buffer_printf(&relayed, "%s(\"%s\", \"%s\", \"%s\")", relayed.length > 0 ? ", " : "",
                      each->cls, each->parameter, each->attribute);
    return string_format(writer->arena, OPT_PREFIX "rebuild(%s, [%s], [%s]%s)",
                         matched_layer(writer, NULL), buffer_text(&removed).data,
                         buffer_text(&relayed).data, buffer_text(&changed).data);
}

static const char *built_layer(const Writer *writer)
{
    if (writer->rule->action == ACTION_SET_ARGS)
        return rebuilt(writer);
    return expand(writer, writer->rule->layer, spell_while_building);
}

/* What takes the place of one link. */
static const char *edited_link(const Writer *writer, size_t index)
{
    const Rule *rule = writer->rule;
    const char *layer = writer->layers.items[index].code;
    size_t edited = rule->action == ACTION_INSERT_AFTER ? writer->layers.count - 1 : 0;
    if (index == edited && opt_needs_forward(writer->step))
        return rerouted(writer, layer);
    if (index == edited && rule->action != ACTION_ERASE)
        return built_layer(writer);
    return rule_inserts(rule) || rule->action == ACTION_SET_ARGS ? layer : OPT_PREFIX "identity()";
}

static void write_test(const Writer *writer, Buffer *out, const Match *match)
{
    opt_write_test(writer->rewrite, writer->unit, out, match);
    VEC_EACH (const Spared, spared, &writer->step->spared) {
        buffer_printf(out, " and (" OPT_PREFIX "type(owner).__name__, names[0]) != (\"%s\", ",
                      spared->holder);
        opt_write_string(out, spared->attribute);
        buffer_putc(out, ')');
    }
}

static void write_layer_edit(const Writer *writer, Buffer *out)
{
    const MatchVec *chain = &writer->rule->match.chain;
    if (chain->count == 0) {
        buffer_puts(out, "    " OPT_PREFIX "edit_layers(\n        root,\n        ");
        write_test(writer, out, &writer->rule->match);
        buffer_printf(out, ",\n        lambda layer, self: %s,\n    )\n", edited_link(writer, 0));
        return;
    }
    buffer_puts(out, "    " OPT_PREFIX "edit_chains(\n        root,\n        [\n");
    VEC_EACH (Match *const, item, chain) {
        Match link = **item;
        if (link.classes.count == 0)
            link.classes = writer->rule->match.classes;
        buffer_puts(out, "            ");
        write_test(writer, out, &link);
        buffer_puts(out, ",\n");
    }
    buffer_puts(out, "        ],\n        lambda layers, self: [\n");
    for (size_t i = 0; i < chain->count; i++)
        buffer_printf(out, "            %s,\n", edited_link(writer, i));
    buffer_puts(out, "        ],\n    )\n");
}

/* An instance that lacks a matched layer, as a block may its shortcut, must not get the new one. */
static void write_addition(const Writer *writer, Buffer *body, const char *attribute)
{
    Buffer held = {.arena = writer->arena};
    VEC_EACH (const LayerCode, layer, &writer->layers) {
        if (layer->code)
            buffer_printf(&held, "%s%s", held.length > 0 ? ", " : "", layer->code);
    }
    if (held.length > 0)
        buffer_printf(body, "    if " OPT_PREFIX "exist(lambda: [%s]):\n    ",
                      buffer_text(&held).data);
    bool is_own = !strpbrk(attribute, "[.");
    buffer_printf(body,
                  is_own ? "    " OPT_PREFIX "set_child(self, \"%s\", %s)\n" : "    self.%s = %s\n",
                  attribute, built_layer(writer));
}

/* The layers that a rule adds to one class are made by a method of that class. */
static void write_additions(Rewrite *rewrite, Unit *unit, const Step *step, const ClassVec *classes)
{
    Writer writer = writer_for(rewrite, unit, step);
    Map bodies = {0};
    VEC_EACH (const Addition, addition, &step->additions) {
        if (addition->unit != unit)
            continue;
        Buffer *body = map_get_pointer(&bodies, addition->class_name);
        if (!body) {
            body = ARENA_NEW(writer.arena, Buffer);
            body->arena = writer.arena;
            buffer_printf(body, "def " OPT_PREFIX "add_%zu(self):\n", step->number);
            map_put_pointer(writer.arena, &bodies, addition->class_name, body);
        }
        writer.layers = addition->layers;
        write_addition(&writer, body, addition->attribute);
    }
    VEC_EACH (const Class *const, cls, classes) {
        const AstNode *class_def = (*cls)->definition.node;
        Buffer *body = map_get_pointer(&bodies, class_def->class_def.name);
        if (body)
            append_text(&writer, span_of_lines(unit->file, class_def->span).end,
                        class_def->class_def.body.items[0], buffer_text(body).data);
    }
}

static void write_step(Rewrite *rewrite, Unit *unit, const Step *step)
{
    Writer writer = writer_for(rewrite, unit, step);
    Buffer out = {.arena = rewrite->arena};
    buffer_printf(&out, "def " OPT_PREFIX "rule_%zu(root):\n", step->number);
    if (step->edits_layers)
        write_layer_edit(&writer, &out);
    if (step->additions.count > 0)
        buffer_printf(&out, "    " OPT_PREFIX "add_layers(root, \"" OPT_PREFIX "add_%zu\")\n",
                      step->number);
    append_definition(&writer, buffer_text(&out).data);
    VEC_EACH (const Import, import, &step->rule->imports) {
        if (!rule_uses_import(step->rule, import))
            names_require_import(rewrite, unit, import);
    }
}

void opt_write_steps(Rewrite *rewrite, Unit *unit)
{
    ClassVec classes = opt_classes_of(rewrite, unit);
    if (classes.count == 0)
        return;
    const Framework *framework = rewrite->framework;
    rewrite->framework = unit->framework;
    /* Methods first: the last class may end where the file does. */
    for (int is_method = 1; is_method >= 0; is_method--) {
        VEC_EACH (Step *const, step, &rewrite->opt->steps) {
            rewrite->rule = (*step)->rule;
            if ((*step)->framework == unit->framework && is_method)
                write_additions(rewrite, unit, *step, &classes);
            else if ((*step)->framework == unit->framework)
                write_step(rewrite, unit, *step);
        }
    }
    rewrite->rule = NULL;
    rewrite->framework = framework;
}

const char *opt_step_names(Rewrite *rewrite, const Unit *unit)
{
    Buffer names = {.arena = rewrite->arena};
    VEC_EACH (Step *const, step, &rewrite->opt->steps) {
        if ((*step)->framework == unit->framework)
            buffer_printf(&names, ", " OPT_PREFIX "rule_%zu", (*step)->number);
    }
    return names.length > 0 ? buffer_text(&names).data : NULL;
}
