/* A `call` around every instance of a submitted class goes into the class, which keeps its name:
 *
 *     def forward(self, x):          def forward(self, x):
 *         return x + self.fc(x)          return checkpoint(self._forward, x)
 *
 *                                    def _forward(self, x):
 *                                        return x + self.fc(x) */
#include "compiler/rewrite/analysis/hooks.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/analysis/order.h"
#include "compiler/rewrite/analysis/stage.h"
#include "compiler/rewrite/emit/layers/edits.h"
#include "compiler/rewrite/text/layout.h"
#include "compiler/rewrite/text/syntax.h"

/* The first statement of a def that is not its docstring, or NULL. */
static const AstNode *first_step(const AstNode *function)
{
    AstList body = function->function.body;
    size_t skipped = ast_is_docstring(body.items[0]);
    return skipped < body.count ? body.items[skipped] : NULL;
}

static bool takes_whole_classes(const RulePass *pass)
{
    const Rule *rule = pass->rule;
    const Match *match = &rule->match;
    return rule->action == ACTION_REPLACE && rule_calls_old_layer(rule) && !rule->layer &&
           !match->attrs.count && !match->classes.count && !match->files.count && !match->args &&
           !pass->picks_by_calls && !pass->rewrite->options.classes.count;
}

/* The class's own entry method, if it can be edited. */
static const AstNode *own_entry(RulePass *pass, const Class *cls)
{
    Origin entry = takes_whole_classes(pass) ? entry_method(pass->analysis, cls) : (Origin){0};
    bool is_own =
        entry.node && entry.node->parent == cls->definition.node && !entry.module->is_context;
    return is_own && order_self_parameter(entry.node) && first_step(entry.node) ? entry.node : NULL;
}

bool class_is_edited(RulePass *pass, const Class *cls)
{
    const AstNode *entry = own_entry(pass, cls);
    const AstNode *step = entry ? first_step(entry) : NULL;
    return step && step->kind == AST_RETURN && step->wrapper.value &&
           template_matches(pass->rewrite, pass_unit(pass, cls->definition.module),
                            pass->rule->call, step->wrapper.value, NULL);
}

/* Whether a subclass runs the method too, as its own or through `super()`. */
static bool is_inherited(RulePass *pass, const Class *cls, const AstNode *entry)
{
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        const AstNode *own = entry_method(pass->analysis, *subclass).node;
        for (const AstNode *node = own; node; node = ast_next(node, own)) {
            if (node == entry ||
                (node->kind == AST_ATTRIBUTE && node->attribute.attr == entry->function.name))
                return true;
        }
    }
    return false;
}

/* Where every call is in sight, an edit of the calls is the smaller one. */
static bool is_run_by_container(const Class *cls)
{
    VEC_EACH (const Construction *const, built, &cls->constructions) {
        VEC_EACH (Placement, placement, &(*built)->placements) {
            const ApiSymbol *base = placement->holder->cls->framework_base;
            if (base && base->traits & API_SEQUENTIAL)
                return true;
        }
    }
    return false;
}

static bool edits_all_instances(const RulePass *pass, const Class *cls)
{
    VEC_EACH (const Construction *const, built, &cls->constructions) {
        if ((*built)->call.node &&
            (!layers_may_edit(pass, *built) || layer_has_hook(pass->analysis, *built)))
            return false;
    }
    return true;
}

/* The method's parameters after `self`, as the arguments that pass them on and as its twin takes
 * them. */
typedef struct {
    StringVec inputs;
    Buffer passed, declared;
} Relay;

static Relay relay_of(Arena *arena, const AstNode *entry)
{
    const AstNode *list = entry->function.args;
    Relay relay = {.passed.arena = arena, .declared.arena = arena};
    size_t positional = list->arguments.posonlyargs.count + list->arguments.args.count;
    size_t index = 0;
    AST_EACH_CHILD (parameter, list) {
        if (parameter->kind != AST_ARG || index++ == 0)
            continue;
        Name name = parameter->arg.name;
        const char *stars = parameter == list->arguments.vararg  ? "*"
                            : parameter == list->arguments.kwarg ? "**"
                                                                 : "";
        /* By position where it can be, since the template's function may claim a keyword. */
        bool is_keyword = index > positional && !*stars && list->arguments.vararg;
        if (index <= positional)
            VEC_PUSH(arena, &relay.inputs, name);
        buffer_printf(&relay.declared, ", %s%s", stars, name);
        buffer_printf(&relay.passed, "%s%s%s%s%s", relay.passed.length ? ", " : "", stars, name,
                      is_keyword ? "=" : "", is_keyword ? name : "");
    }
    return relay;
}

static TemplateValue *relay_values(RulePass *pass, Relay *relay, const char *twin)
{
    const Template *call = pass->rule->call;
    TemplateValue *values = ARENA_ARRAY(pass->arena, TemplateValue, call->placeholders.count);
    for (size_t i = 0; i < call->placeholders.count; i++) {
        const Placeholder *placeholder = &call->placeholders.items[i];
        const char *text =
            placeholder->kind == PLACEHOLDER_ARGS ? buffer_text(&relay->passed).data : twin;
        if (placeholder->kind == PLACEHOLDER_INPUT)
            text = placeholder->input < relay->inputs.count
                       ? relay->inputs.items[placeholder->input]
                       : NULL;
        if (!text || placeholder->member)
            return NULL;
        values[i].code = code_format(pass->arena, "%s", text);
    }
    return values;
}

static bool class_mentions(const Class *cls, const char *name)
{
    const AstNode *root = cls->definition.node;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (ast_is_name(node, name) ||
            (ast_is_function(node) && string_equal(node->function.name, name)) ||
            (node->kind == AST_ATTRIBUTE && string_equal(node->attribute.attr, name)))
            return true;
    }
    return false;
}

/* By the text: a class that sets attributes by computed names would seem to have every one. */
static bool is_taken(const Class *cls, const char *name)
{
    VEC_EACH (const Class *const, ancestor, &cls->mro) {
        if (class_mentions(*ancestor, name))
            return true;
    }
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if (is_taken(*subclass, name))
            return true;
    }
    return false;
}

static bool split_entry(RulePass *pass, const Class *cls, const AstNode *entry)
{
    const Module *module = cls->definition.module;
    const AstNode *step = first_step(entry);
    const char *self = order_self_parameter(entry)->arg.name;
    const char *twin = string_format(pass->arena, "_%s", entry->function.name);
    while (is_taken(cls, twin))
        twin = string_format(pass->arena, "_plain%s", twin);
    Relay relay = relay_of(pass->arena, entry);
    const TemplateValue *values =
        relay_values(pass, &relay, string_format(pass->arena, "%s.%s", self, twin));
    if (!values || !layout_starts_line(module->file, step->span.start))
        return false;
    Unit *unit = pass_unit(pass, module);
    Code *code = code_format(pass->arena, "%.*sreturn ",
                             STR_ARG(source_indent_at(module->file, step->span.start)));
    code_append(code, template_expand(pass->rewrite, unit, step, pass->rule->call, values),
                PRECEDENCE_LAMBDA);
    code_printf(code, "\n\n%.*sdef %s(%s%s):\n",
                STR_ARG(source_indent_at(module->file, entry->span.start)), twin, self,
                buffer_text(&relay.declared).data);
    uint32_t line = source_line_at(module->file, layout_statement_start(module->file, step));
    while (str_starts_with(
        str_skip_space(source_slice(module->file, source_line_span(module->file, line - 1))), "#"))
        line--;
    edit_insert(unit->edits, source_line_span(module->file, line).start, code);
    return true;
}

static const void *class_of(const Layer *layer)
{
    return layer->built->cls;
}

void edit_in_classes(RulePass *pass)
{
    Map classes = takes_whole_classes(pass) ? layers_group(pass, class_of) : (Map){0};
    MAP_EACH (item, &classes) {
        const Class *cls = item->key;
        const AstNode *entry = own_entry(pass, cls);
        if (!entry || has_own_call(cls) || !is_run_by_container(cls) ||
            is_inherited(pass, cls, entry) || !edits_all_instances(pass, cls) ||
            !template_runs_in_layer(pass, cls->definition.module, pass->rule->call) ||
            !split_entry(pass, cls, entry))
            continue;
        VEC_EACH (Layer *, layer, (LayerVec *)item->value)
            layers_settle(pass, *layer, LAYER_EDITED, layer_site(*layer));
    }
}
