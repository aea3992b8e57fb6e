#include "compiler/rewrite/plan/new_class.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/analysis/layer_arguments.h"
#include "compiler/rewrite/match/layers.h"

static const Class *submitted_class(RulePass *pass, const Module *module, const Template *template)
{
    const char *callee = template_callee(template);
    if (callee) {
        Name resolved = resolve_dotted(pass->resolution, callee);
        return resolve_class_named(pass->resolution, resolved ? resolved : callee);
    }
    const AstNode *func = template->tree->root->call.func;
    Value value = func->kind == AST_NAME ? resolve_global(pass->resolution, module, func->name.id)
                                         : (Value){0};
    return value.count == 1 && value.items[0]->kind == ATOM_CLASS ? value.items[0]->cls : NULL;
}

static NewClass find_new_class(RulePass *pass, const Module *module)
{
    const Template *template = pass->rule->layer;
    NewClass new_class = {.name = "the new layer"};
    new_class.wraps = template_wraps(template);
    VEC_EACH (TemplateName, name, &template->names) {
        const ApiSymbol *part = name->qualified ? api_lookup(str_from(name->qualified)) : NULL;
        new_class.has_stateful_part |= part && part->traits & API_HAS_STATE;
    }
    if (template->tree->root->kind != AST_CALL)
        return new_class;
    Name called = graph_last_name(template->tree->root->call.func);
    new_class.name = called && !template_placeholder_at(template, template->tree->root->call.func)
                         ? called
                         : new_class.name;
    const char *callee = template_callee(template);
    const ApiSymbol *symbol = callee ? api_lookup(str_from(callee)) : NULL;
    const Class *cls = symbol ? NULL : submitted_class(pass, module, template);
    if (cls && !cls->has_unknown_base && cls->framework_base) {
        new_class.cls = cls->definition.node ? cls : NULL;
        new_class.symbol = cls->framework_base;
        new_class.name = cls->short_name;
    } else if (symbol && symbol->kind == API_LAYER) {
        new_class.symbol = symbol;
        new_class.name = api_last_name(symbol);
    }
    return new_class;
}

NewClass new_class_of_template(RulePass *pass, const Module *module)
{
    NewClass *new_class = map_get_pointer(&pass->new_classes, module);
    if (!new_class) {
        new_class = ARENA_NEW(pass->arena, NewClass);
        *new_class = find_new_class(pass, module);
        map_put_pointer(pass->arena, &pass->new_classes, module, new_class);
    }
    return *new_class;
}

NewClass new_class_of(RulePass *pass, const Layer *layer)
{
    const Rule *rule = pass->rule;
    const Framework *framework = pass->rewrite->framework;
    if (rule->action == ACTION_ERASE || layer->is_gap)
        return (NewClass){framework->identity, .name = "Identity"};
    if (rule->action != ACTION_REPLACE || rule_calls_old_layer(rule) || layer->is_kept)
        return (NewClass){.is_same = true};
    if (rule->call)
        return (NewClass){framework->layer_base, .name = "its replacement"};
    return new_class_of_template(pass, layer_site(layer).module);
}

Answer new_class_has_attribute(RulePass *pass, const NewClass *new_class, Name name)
{
    const ApiSymbol *base =
        new_class->symbol ? new_class->symbol : pass->rewrite->framework->layer_base;
    if (new_class->is_same || (base && api_has_attribute(base, name)) ||
        str_starts_with(str_from(name), "__"))
        return ANSWER_YES;
    if (!new_class->cls)
        return new_class->symbol ? ANSWER_NO : ANSWER_UNKNOWN;
    Name fallback = intern_string(pass->rewrite->comp, "__getattr__");
    bool defines = resolve_attribute(pass->resolution, new_class->cls, name).count ||
                   resolve_method(new_class->cls, name, NULL).node ||
                   resolve_method(new_class->cls, fallback, NULL).node;
    return defines ? ANSWER_YES : ANSWER_NO;
}

bool new_class_is_instance(const NewClass *new_class, const Class *cls)
{
    return new_class->is_same || (new_class->cls && class_derives_from(new_class->cls, cls)) ||
           api_is_subclass(new_class->symbol, cls->symbol) ||
           (cls->symbol && cls->symbol == cls->symbol->framework->layer_base);
}

bool new_class_builds(RulePass *pass, const NewClass *new_class, const Class *cls)
{
    Origin definition = new_class->cls->definition;
    for (const AstNode *node = definition.node; node; node = ast_next(node, definition.node)) {
        if (node->kind == AST_CALL &&
            resolve_name(pass->resolution, definition.module, node->call.func) == cls->name)
            return true;
    }
    return false;
}

/* The name of the constructor's parameter that the template passes the layer for, or NULL. */
static const char *wrapped_parameter(RulePass *pass, const NewClass *new_class)
{
    const Template *template = pass->rule->layer;
    const ApiSignature *signature = constructor_signature(pass->analysis, new_class->cls);
    VEC_EACH (Placeholder, placeholder, &template->placeholders) {
        const AstNode *parent = placeholder->node->parent;
        if (placeholder->member || !is_argument_of(placeholder->node, template->tree->root))
            continue;
        if (parent->kind == AST_KEYWORD)
            return parent->keyword.name;
        size_t position = ast_index_in(parent->call.args, placeholder->node);
        return position < signature->count ? signature->items[position].name : NULL;
    }
    return NULL;
}

Name new_class_inner_attribute(RulePass *pass, const NewClass *new_class)
{
    const char *parameter = new_class->cls ? wrapped_parameter(pass, new_class) : NULL;
    const AstNode *root =
        parameter
            ? resolve_method(new_class->cls, intern_string(pass->rewrite->comp, "__init__"), NULL)
                  .node
            : NULL;
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (node->kind == AST_ASSIGN && ast_is_name(node->assign.value, parameter) &&
            node->first_child->kind == AST_ATTRIBUTE)
            return node->first_child->attribute.attr;
    }
    return NULL;
}
