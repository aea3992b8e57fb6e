#include "compiler/rewrite/emit/settings.h"
#include "compiler/rewrite/text/layout.h"
#include "compiler/rewrite/text/syntax.h"

const Setting *setting_of(const SettingVec *settings, const AstNode *argument)
{
    VEC_EACH (Setting, setting, settings) {
        if (setting->written &&
            (setting->written == argument || setting->written->parent == argument))
            return setting;
    }
    return NULL;
}

Code *keyword_code(Arena *arena, const char *name, const Code *value)
{
    Code *code = code_format(arena, "%s=", name);
    code_append(code, value, PRECEDENCE_LAMBDA);
    return code;
}

const char *keyword_needed(const ApiSignature *signature, const SettingVec *settings,
                           const AstNode *call, const AstNode *argument)
{
    bool follows_gap = false;
    for (size_t i = 0; i < call->call.args.count && i < signature->count; i++) {
        if (call->call.args.items[i] == argument)
            return follows_gap ? signature->items[i].name : NULL;
        const Setting *setting = setting_of(settings, call->call.args.items[i]);
        follows_gap |= setting && !setting->value;
    }
    return NULL;
}

void settings_write(Arena *arena, Unit *unit, const AstNode *call, const ApiSignature *signature,
                    const SettingVec *settings)
{
    EditSet *edits = unit->edits;
    AST_EACH_CHILD (argument, call) {
        const Setting *setting = setting_of(settings, argument);
        const char *keyword = keyword_needed(signature, settings, call, argument);
        if (setting && !setting->value) {
            edit_remove_argument(edits, call, argument);
            continue;
        }
        if (keyword)
            edit_insert(edits, span_with_parentheses(unit->file, argument).start,
                        code_format(arena, "%s=", keyword));
        if (setting)
            edit_expression(edits, setting->written, setting->value);
    }
    VEC_EACH (Setting, setting, settings) {
        if (!setting->written && setting->value)
            edit_append_argument(edits, call, keyword_code(arena, setting->name, setting->value));
    }
}
