/* The text of the hooks and classes that run a rule's `call` or `layer` with a matched layer. */
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/emit/layers/replacement.h"

/* A value that the adapter keeps on a layer: the new layer, or an argument that `call` uses. */
typedef struct {
    const char *attribute;
    const char *value; /* a template's text if it is passed in, else Python */
    bool is_passed;
} Held;

/* An adapter under way, and how its code names what the placeholders stand for. */
typedef struct {
    RulePass *pass;
    Arena *arena;
    Replacement *replacement;
    const Framework *framework;
    const char *self;
    const char *old_layer; /* a callable; NULL if the adapter takes the layer's place */
    StringVec inputs;
    const char *all_inputs;
    VEC(Held) held;
} Draft;

static Draft start_draft(RulePass *pass, Replacement *replacement, const char *self)
{
    const ApiSymbol *base = replacement->key.cls->framework_base;
    Draft draft = {pass, pass->arena, replacement,
                   base ? base->framework : pass->rewrite->framework, self};
    const Template *layer = pass->rule->layer;
    if (!layer)
        return draft;
    const Module *module = replacement->key.module;
    Held held = {replacement_attribute(pass, replacement->key.serial), layer->text,
                 .is_passed = true};
    if (!layer->placeholders.count && template_is_global(pass, module, layer))
        held = (Held){held.attribute, template_text(pass, module, layer, NULL)};
    VEC_PUSH(pass->arena, &draft.held, held);
    return draft;
}

static const char *held_argument(Draft *draft, const Placeholder *placeholder)
{
    const ApiSymbol *symbol = adapter_plain_class(draft->replacement->key.cls)->symbol;
    const char *name = placeholder->member;
    if (draft->old_layer && symbol && api_keeps_argument(symbol, name))
        return name;
    if (draft->old_layer)
        name =
            string_format(draft->arena, "%s_%s",
                          replacement_attribute(draft->pass, draft->replacement->key.serial), name);
    VEC_EACH (Held, held, &draft->held) {
        if (string_equal(held->attribute, name))
            return name;
    }
    VEC_PUSH(draft->arena, &draft->held, (Held){name, placeholder->text, .is_passed = true});
    return name;
}

static const char *placeholder_text(Draft *draft, const Placeholder *placeholder)
{
    if (placeholder->kind == PLACEHOLDER_INPUT)
        return placeholder->input < draft->inputs.count ? draft->inputs.items[placeholder->input]
                                                        : NULL;
    if (placeholder->kind == PLACEHOLDER_ARGS)
        return draft->all_inputs;
    if (placeholder->kind == PLACEHOLDER_NODE)
        return NULL;
    if (placeholder->kind == PLACEHOLDER_NEW)
        return string_format(draft->arena, "%s.%s", draft->self, draft->held.items[0].attribute);
    if (placeholder->member)
        return string_format(draft->arena, "%s.%s", draft->self, held_argument(draft, placeholder));
    return draft->old_layer;
}

/* The rule's operation on the draft's inputs. */
static const char *operation_text(Draft *draft)
{
    const Template *call = draft->pass->rule->call;
    if (!call)
        return string_format(draft->arena, "%s.%s(%s)", draft->self, draft->held.items[0].attribute,
                             draft->all_inputs);
    const char **texts = ARENA_ARRAY(draft->arena, const char *, call->placeholders.count + 1);
    for (size_t i = 0; i < call->placeholders.count; i++) {
        texts[i] = placeholder_text(draft, &call->placeholders.items[i]);
        if (!texts[i]) {
            draft->replacement->obstacle =
                string_format(draft->arena, "it is not called where `%s` has a value",
                              call->placeholders.items[i].text);
            return "None";
        }
    }
    return template_text(draft->pass, draft->replacement->key.module, call, texts);
}

/* The same, on the one value that flows through an insert. */
static const char *operation_on(Draft *draft, const char *value)
{
    draft->inputs = (StringVec){0};
    VEC_PUSH(draft->arena, &draft->inputs, value);
    draft->all_inputs = value;
    return operation_text(draft);
}

/* ", bn" for each value that is passed in; with `values`, ", bn=nn.BatchNorm2d(8)". */
static const char *passed_list(const Draft *draft, bool values)
{
    Buffer out = {.arena = draft->arena};
    VEC_EACH (Held, held, &draft->held) {
        if (held->is_passed)
            buffer_printf(&out, ", %s%s%s", held->attribute, values ? "=" : "",
                          values ? held->value : "");
    }
    return buffer_text(&out).data;
}

static void write_held(const Draft *draft, Buffer *out, const char *indented_owner)
{
    VEC_EACH (Held, held, &draft->held)
        buffer_printf(out, "%s.%s = %s\n", indented_owner, held->attribute,
                      held->is_passed ? held->attribute : held->value);
}

static void finish(Draft *draft, const char *name, Buffer *text, const char *arguments,
                   const AstNode *after)
{
    Replacement *replacement = draft->replacement;
    if (replacement->obstacle)
        return;
    replacement->adapter =
        adapter_plan(draft->pass, replacement->key.module, name, buffer_text(text).data, after);
    const char *passed = passed_list(draft, true);
    if (!*arguments && *passed)
        passed += sizeof ", " - 1;
    const char *call =
        string_format(draft->arena, "%s(%s%s)", replacement->adapter->name, arguments, passed);
    replacement->template = template_derive(draft->pass->rewrite, call);
}

static bool names_tensor(const AstNode *annotation)
{
    return !annotation || ast_is_name(annotation, "Tensor") ||
           (annotation->kind == AST_ATTRIBUTE &&
            string_equal(annotation->attribute.attr, "Tensor"));
}

static bool takes_one_input(const Draft *draft)
{
    ApiSignature inputs = entry_signature(draft->pass->analysis, draft->replacement->key.cls);
    return inputs.count == 1 && inputs.items[0].required &&
           inputs.items[0].kind <= API_PARAM_ORDINARY;
}

static void note_typing(Draft *draft)
{
    const AstNode *entry = entry_method(draft->pass->analysis, draft->replacement->key.cls).node;
    bool is_plain = takes_one_input(draft);
    if (is_plain && entry) {
        AST_EACH (arg, entry->function.args->arguments.args)
            is_plain &= names_tensor(arg->arg.annotation);
        is_plain &= names_tensor(entry->function.returns);
    }
    if (draft->framework->compiles_by_annotation && !is_plain)
        draft->replacement->script_obstacle = "it is typed for one tensor in and one out";
}

static const char *side_of(const Rule *rule)
{
    return rule->action == ACTION_INSERT_BEFORE ? "before" : "after";
}

/* ---- Hooks ---- */

static const char *changed_inputs(Draft *draft)
{
    const Rule *rule = draft->pass->rule;
    Arena *arena = draft->arena;
    size_t index = rule->index;
    if (takes_one_input(draft) && index == 0)
        return string_format(arena, "(%s,)", operation_on(draft, "inputs[0]"));
    if (rule->all_inputs)
        return string_format(arena, "tuple(%s for value in inputs)", operation_on(draft, "value"));
    const char *changed = operation_on(draft, string_format(arena, "inputs[%zu]", index));
    const char *before = index ? string_format(arena, "*inputs[:%zu], ", index) : "";
    return string_format(arena, "(%s%s, *inputs[%zu:])", before, changed, index + 1);
}

static const char *wrapper_name(const Draft *draft)
{
    const char *name = string_format(draft->arena, "with_%s_%s", rule_operation_name(draft->pass),
                                     side_of(draft->pass->rule));
    size_t serial = draft->replacement->key.serial;
    return serial ? string_format(draft->arena, "%s_%zu", name, serial) : name;
}

/* A later rule's hook is added first, and has to run nearer to the layer. */
void replacement_by_hook(RulePass *pass, Replacement *replacement)
{
    Draft draft =
        start_draft(pass, replacement, template_reads_mode(pass->rule->call) ? "self" : "module");
    draft.old_layer = string_format(pass->arena, "%s.forward", draft.self);
    note_typing(&draft);
    const char *tensor =
        adapter_spell(pass, replacement->key.module, draft.framework->tensor->name);
    bool is_before = pass->rule->action == ACTION_INSERT_BEFORE;
    Buffer text = {.arena = pass->arena};
    buffer_printf(&text, "def _" ADAPTER_NAME "_hook(%s, inputs: tuple[%s]", draft.self, tensor);
    if (is_before)
        buffer_printf(&text, ") -> tuple[%s]:\n    return %s\n", tensor, changed_inputs(&draft));
    else
        buffer_printf(&text, ", output: %s) -> %s:\n    return %s\n", tensor, tensor,
                      operation_on(&draft, "output"));
    buffer_printf(
        &text,
        "\n\ndef " ADAPTER_NAME "(layer%s):\n"
        "    \"\"\"Runs %s %s the layer, which keeps its class and its checkpoint keys.\"\"\"\n",
        passed_list(&draft, false), rule_operation_name(pass), side_of(pass->rule));
    write_held(&draft, &text, "    layer");
    buffer_puts(&text, is_before ? "    layer.register_forward_pre_hook(_" ADAPTER_NAME
                                   "_hook, prepend=True)\n"
                                 : "    layer.register_forward_hook(_" ADAPTER_NAME "_hook)\n");
    buffer_puts(&text, "    return layer\n");
    finish(&draft, wrapper_name(&draft), &text, "$layer", NULL);
}

void replacement_by_appending(RulePass *pass, Replacement *replacement)
{
    Draft draft = start_draft(pass, replacement, "layers");
    const Held *held = &draft.held.items[0];
    Buffer text = {.arena = pass->arena};
    buffer_printf(&text,
                  "def " ADAPTER_NAME "(layers%s):\n"
                  "    \"\"\"Runs %s after the layers, which keep their checkpoint keys.\"\"\"\n"
                  "    layers.append(%s)\n"
                  "    return layers\n",
                  passed_list(&draft, false), rule_operation_name(pass),
                  held->is_passed ? held->attribute : held->value);
    finish(&draft, wrapper_name(&draft), &text, "$layer", NULL);
}

/* ---- Classes ---- */

static size_t inputs_needed(const Rule *rule, const ApiSignature *signature)
{
    size_t count = rule->action == ACTION_INSERT_BEFORE ? rule->index + 1 : 1;
    for (size_t i = 0; rule->action == ACTION_REPLACE && i < rule->call->placeholders.count; i++) {
        const Placeholder *placeholder = &rule->call->placeholders.items[i];
        if (placeholder->kind == PLACEHOLDER_INPUT && placeholder->input >= count)
            count = placeholder->input + 1;
    }
    while (count < signature->count && signature->items[count].required &&
           signature->items[count].kind <= API_PARAM_ORDINARY)
        count++;
    return count;
}

/* Names the inputs as the layer's own entry method does. Returns the list of parameters. */
static const char *declare_inputs(Draft *draft)
{
    ApiSignature signature = entry_signature(draft->pass->analysis, draft->replacement->key.cls);
    size_t count = inputs_needed(draft->pass->rule, &signature);
    Buffer names = {.arena = draft->arena};
    Buffer declared = {.arena = draft->arena};
    for (size_t i = 0; i < count && i <= signature.count; i++) {
        const ApiParam *param = i < signature.count ? &signature.items[i] : NULL;
        bool is_named = param && param->kind <= API_PARAM_ORDINARY;
        if (!is_named && i > 0)
            break;
        const char *name = is_named ? param->name : "x";
        const char *fallback = is_named ? param->default_text : NULL;
        VEC_PUSH(draft->arena, &draft->inputs, name);
        buffer_printf(&names, "%s%s", i ? ", " : "", name);
        buffer_printf(&declared, "%s%s%s%s", i ? ", " : "", name, fallback ? "=" : "",
                      fallback ? fallback : "");
    }
    const char *rest = draft->inputs.count == signature.count &&
                               signature.items[signature.count - 1].kind <= API_PARAM_ORDINARY
                           ? ""
                           : ", *args, **kwargs";
    draft->all_inputs = string_format(draft->arena, "%s%s", buffer_text(&names).data, rest);
    return string_format(draft->arena, "%s%s", buffer_text(&declared).data, rest);
}

static const char *subclass_body(Draft *draft)
{
    const Rule *rule = draft->pass->rule;
    StringVec inputs = draft->inputs;
    const char *old = string_format(draft->arena, "%s(%s)", draft->old_layer, draft->all_inputs);
    if (rule->action == ACTION_REPLACE)
        return string_format(draft->arena, "        return %s\n", operation_text(draft));
    if (rule->action == ACTION_INSERT_AFTER)
        return string_format(draft->arena, "        output = %s\n        return %s\n", old,
                             operation_on(draft, "output"));
    if (!rule->all_inputs && rule->index >= inputs.count)
        draft->replacement->obstacle =
            string_format(draft->arena, "it has no input %zu", rule->index);
    Buffer out = {.arena = draft->arena};
    for (size_t i = 0; i < inputs.count; i++) {
        if (rule->all_inputs || i == rule->index)
            buffer_printf(&out, "        %s = %s\n", inputs.items[i],
                          operation_on(draft, inputs.items[i]));
    }
    buffer_printf(&out, "        return %s\n", old);
    return buffer_text(&out).data;
}

static const char *subclass_name(RulePass *pass, const char *base)
{
    const char *operation = camel_case(pass->arena, rule_operation_name(pass));
    if (pass->rule->action == ACTION_INSERT_BEFORE)
        return string_format(pass->arena, "%sThen%s", operation, base);
    return string_format(pass->arena, "%s%s%s", base,
                         pass->rule->action == ACTION_REPLACE ? "Via" : "Then", operation);
}

void replacement_by_subclass(RulePass *pass, Replacement *replacement)
{
    Arena *arena = pass->arena;
    const Class *cls = replacement->key.cls;
    const AstNode *after =
        cls->definition.module == replacement->key.module ? cls->definition.node : NULL;
    if (cls->definition.node && cls->definition.node->parent->kind != AST_MODULE) {
        replacement->obstacle =
            "it needs a subclass, and its class is not defined at the top level";
        return;
    }
    Draft draft = start_draft(pass, replacement, "self");
    if (draft.framework->compiles_by_annotation)
        replacement->script_obstacle = "it calls `super()`";
    const char *entry = replacement->key.is_in_call ? "__call__" : draft.framework->entry;
    const char *base =
        after ? cls->short_name : adapter_spell(pass, replacement->key.module, cls->name);
    draft.old_layer = string_format(arena, "super().%s", entry);
    const char *parameters = declare_inputs(&draft);
    const char *body = subclass_body(&draft);

    Buffer text = {.arena = arena};
    buffer_printf(&text,
                  "class " ADAPTER_NAME "(%s):\n    \"\"\"%s with %s %s it, " SUBCLASS_PROMISE
                  "\"\"\"\n\n",
                  base, cls->short_name, rule_operation_name(pass),
                  rule_inserts(pass->rule) ? side_of(pass->rule) : "around");
    if (cls->framework_base && cls->framework_base->becomes)
        buffer_puts(&text, "    cls_to_become = None\n\n");
    if (draft.held.count) {
        buffer_printf(&text,
                      "    def __init__(self, *args%s, **kwargs):\n        super().__init__(*args, "
                      "**kwargs)\n",
                      passed_list(&draft, false));
        write_held(&draft, &text, "        self");
        buffer_putc(&text, '\n');
    }
    buffer_printf(&text, "    def %s(self, %s):\n%s", entry, parameters, body);
    if (replacement->key.is_in_call)
        buffer_puts(&text, "\n    def __prepare_scriptable__(self):\n"
                           "        raise RuntimeError(\"TorchScript would skip __call__\")\n");
    buffer_printf(&text, "\n\n" ADAPTER_NAME ".__name__ = \"%s\"\n",
                  adapter_plain_class(cls)->short_name);
    replacement->subclasses = true;
    const char *name = string_format(arena, "%s%s", subclass_name(pass, cls->short_name),
                                     replacement->key.is_in_call ? "Call" : "");
    finish(&draft, name, &text, "$args", after);
}

void replacement_by_new_class(RulePass *pass, Replacement *replacement)
{
    Draft draft = start_draft(pass, replacement, "self");
    note_typing(&draft);
    const char *parameters = declare_inputs(&draft);
    const char *operation = operation_text(&draft);
    Buffer text = {.arena = pass->arena};
    buffer_printf(&text, "class " ADAPTER_NAME "(%s):\n",
                  adapter_spell(pass, replacement->key.module, draft.framework->layer_base->name));
    if (draft.held.count) {
        buffer_printf(&text, "    def __init__(self%s):\n        super().__init__()\n",
                      passed_list(&draft, false));
        write_held(&draft, &text, "        self");
        buffer_putc(&text, '\n');
    }
    buffer_printf(&text, "    def %s(self, %s):\n        return %s\n", draft.framework->entry,
                  parameters, operation);
    const char *name = camel_case(pass->arena, rule_operation_name(pass));
    finish(&draft, string_format(pass->arena, "%sLayer", name), &text, "", NULL);
}
