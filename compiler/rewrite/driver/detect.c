#include "compiler/rewrite/driver/detect.h"
#include "compiler/rewrite/frameworks/default_imports.h"

/* Of a class that is sent without its imports: `nn.Module` is PyTorch's alone. */
static const Framework *customary_framework(const Scopes *scopes)
{
    MAP_EACH (entry, &scopes_module(scopes)->variables) {
        const Variable *variable = entry->value;
        const ApiSymbol *torch = customary_module(&framework_torch, variable->name);
        const ApiSymbol *mindspore = customary_module(&framework_mindspore, variable->name);
        for (size_t i = 0; variable->definitions.count == 0 && i < variable->uses.count; i++) {
            const AstNode *parent = variable->uses.items[i]->parent;
            Str member = str_from(parent->kind == AST_ATTRIBUTE ? parent->attribute.attr : "");
            if (!api_member(torch, member) != !api_member(mindspore, member))
                return api_member(torch, member) ? &framework_torch : &framework_mindspore;
        }
    }
    return NULL;
}

void frameworks_detect(Rewrite *rewrite)
{
    size_t torch = 0;
    size_t mindspore = 0;
    for (size_t i = 0; i < rewrite->unit_count && !rewrite->options.framework; i++) {
        Unit *unit = &rewrite->units[i];
        unit->framework = unit->parsed->outline.framework;
        if (!unit->framework && unit->parsed->outline.uses_customary_name)
            unit->framework = customary_framework(unit_scopes(rewrite, unit));
        torch += unit->framework == &framework_torch;
        mindspore += unit->framework == &framework_mindspore;
    }
    if (rewrite->options.framework)
        rewrite->framework = framework_named(rewrite->options.framework);
    else if (torch + mindspore == 0)
        rewrite->framework = &framework_python;
    else
        rewrite->framework = torch > mindspore ? &framework_torch : &framework_mindspore;
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        if (!rewrite->units[i].framework)
            rewrite->units[i].framework = rewrite->framework;
        rewrite->program->files[i].framework = rewrite->units[i].framework;
    }
}
