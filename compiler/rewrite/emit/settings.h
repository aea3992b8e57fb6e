/* Changes the arguments of a call where they stand, for `set_args` on a layer or on a function. */
#ifndef COMPILER_REWRITE_EMIT_SETTINGS_H
#define COMPILER_REWRITE_EMIT_SETTINGS_H
#include "compiler/rewrite/frameworks/framework.h"
#include "compiler/rewrite/state/units.h"
#include "compiler/rewrite/text/code.h"

/* One change, at one call. */
typedef struct {
    const char *name;
    const AstNode *written; /* the present value, or NULL */
    const Code *value;      /* NULL removes it */
} Setting;

typedef VEC(Setting) SettingVec;

/* The setting that changes one of a call's `args` or `keywords`, or NULL. */
const Setting *setting_of(const SettingVec *settings, const AstNode *argument);
/* The keyword that a positional argument needs once an earlier one is gone; else NULL. */
const char *keyword_needed(const ApiSignature *signature, const SettingVec *settings,
                           const AstNode *call, const AstNode *argument);
Code *keyword_code(Arena *arena, const char *name, const Code *value);
/* f(x, 0.5, True) without its second  ->  f(x, training=True) */
void settings_write(Arena *arena, Unit *unit, const AstNode *call, const ApiSignature *signature,
                    const SettingVec *settings);
#endif
