#include "compiler/rewrite/layers/successor.h"
#include "compiler/rewrite/layers/recipe.h"

static const Class *submitted_class(LayerPass *pass, const Module *module, const Template *template)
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

static Successor find_successor(LayerPass *pass, const Module *module)
{
    const Template *template = pass->rule->layer;
    Successor successor = {.name = "the new layer"};
    VEC_EACH (Placeholder, placeholder, &template->placeholders)
        successor.wraps |= placeholder->kind == PLACEHOLDER_LAYER && !placeholder->member;
    VEC_EACH (TemplateName, name, &template->names) {
        const ApiSymbol *part = name->qualified ? api_lookup(str_from(name->qualified)) : NULL;
        successor.has_stateful_part |= part && part->traits & API_HAS_STATE;
    }
    if (template->tree->root->kind != AST_CALL)
        return successor;
    const char *callee = template_callee(template);
    const ApiSymbol *symbol = callee ? api_lookup(str_from(callee)) : NULL;
    const Class *cls = symbol ? NULL : submitted_class(pass, module, template);
    if (cls && !cls->has_unknown_base && cls->framework_base) {
        successor.cls = cls->definition.node ? cls : NULL;
        successor.symbol = cls->framework_base;
        successor.name = cls->short_name;
    } else if (symbol && symbol->kind == API_LAYER) {
        successor.symbol = symbol;
        successor.name = api_last_name(symbol);
    }
    return successor;
}

Successor successor_of_template(LayerPass *pass, const Module *module)
{
    Successor *successor = map_get_pointer(&pass->successors, module);
    if (!successor) {
        successor = ARENA_NEW(pass->arena, Successor);
        *successor = find_successor(pass, module);
        map_put_pointer(pass->arena, &pass->successors, module, successor);
    }
    return *successor;
}

Successor successor_of(LayerPass *pass, const Layer *layer)
{
    const Rule *rule = pass->rule;
    const Framework *framework = pass->rewrite->framework;
    if (rule->action == ACTION_ERASE || layer->is_gap)
        return (Successor){framework->identity, .name = "Identity"};
    if (rule->action != ACTION_REPLACE || rule_calls_old_layer(rule) || layer->is_kept)
        return (Successor){.is_same = true};
    if (rule->call)
        return (Successor){framework->layer_base, .name = "its replacement"};
    return successor_of_template(pass, layer_site(layer).module);
}

Answer successor_has_attribute(LayerPass *pass, const Successor *successor, Name name)
{
    const ApiSymbol *base =
        successor->symbol ? successor->symbol : pass->rewrite->framework->layer_base;
    if (successor->is_same || (base && api_has_attribute(base, name)) ||
        str_starts_with(str_from(name), "__"))
        return ANSWER_YES;
    if (!successor->cls)
        return successor->symbol ? ANSWER_NO : ANSWER_UNKNOWN;
    Name fallback = intern_string(pass->rewrite->comp, "__getattr__");
    bool defines = resolve_attribute(pass->resolution, successor->cls, name).count ||
                   resolve_method(successor->cls, name, NULL).node ||
                   resolve_method(successor->cls, fallback, NULL).node;
    return defines ? ANSWER_YES : ANSWER_NO;
}

bool successor_is_instance(const Successor *successor, const Class *cls)
{
    return successor->is_same || (successor->cls && class_derives_from(successor->cls, cls)) ||
           api_is_subclass(successor->symbol, cls->symbol) ||
           (cls->symbol && cls->symbol == cls->symbol->framework->layer_base);
}
