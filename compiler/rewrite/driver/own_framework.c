#include "compiler/rewrite/driver/own_framework.h"
#include "compiler/rewrite/resolve/resolve.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/state/hazards.h"
#include <string.h>

static bool is_in_framework(const Unit *unit, const Framework *framework)
{
    const char *folder = framework->root->name;
    size_t length = strlen(folder);
    for (const char *rest = unit->file->path; rest; rest = strchr(rest, '/')) {
        rest += *rest == '/';
        if (strncmp(rest, folder, length) == 0 && rest[length] == '/')
            return true;
    }
    return false;
}

/* By its name in the source, which a class from the table does not have. */
static bool is_own_focus(Rewrite *rewrite, const Module *module, const AstNode *use)
{
    const Resolution *resolution = rewrite_resolution(rewrite);
    VALUE_EACH (atom, resolve_global(resolution, module, use->name.id)) {
        bool is_submitted =
            atom->kind == ATOM_FUNCTION || (atom->kind == ATOM_CLASS && !atom->cls->symbol);
        const char *name = is_submitted ? atom_qualified_name(resolution, atom) : NULL;
        name = name ? strstr(name, rewrite->framework->root->name) : NULL;
        const ApiSymbol *symbol = name ? api_lookup(str_from(name)) : NULL;
        if (symbol && focus_has_symbol(&rewrite->focus, symbol))
            return true;
    }
    return false;
}

static void report_uses(Rewrite *rewrite, Unit *unit, const char *word)
{
    const Variable *variable = map_get_pointer(
        &scopes_module(unit_scopes(rewrite, unit))->variables, intern_string(rewrite->comp, word));
    if (!variable || !variable->uses.count)
        return;
    const Module *module = resolve_module_of(rewrite_resolution(rewrite), unit->file);
    if (!is_own_focus(rewrite, module, variable->uses.items[0]))
        return;
    VEC_EACH (const AstNode *const, use, &variable->uses) {
        const AstNode *user = (*use)->parent;
        if (user->kind != AST_CALL || !ast_is_name(user->call.func, "super"))
            call_hazard_report(
                rewrite, HAZARD_CALL_NOT_EDITED, unit, (*use)->span, rewrite->rule->where,
                "this is the framework's own source, which takes it from its definition");
    }
}

void own_framework_report(Rewrite *rewrite)
{
    if (!rewrite->focus.symbols.count)
        return;
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++) {
        if (unit->is_context || !is_in_framework(unit, rewrite->framework))
            continue;
        VEC_EACH (const ApiSymbol *const, symbol, &rewrite->focus.symbols) {
            const char *word = api_last_name(*symbol);
            if (index_has(&rewrite->program->index, (uint32_t)unit->index, word, WORD_ANYWHERE))
                report_uses(rewrite, unit, word);
        }
    }
}
