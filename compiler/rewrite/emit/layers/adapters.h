/* Generated definitions. A file gets each one once, under a name that it does not use otherwise;
 * one that an earlier rewrite left there is recognised by its text and used again. */
#ifndef COMPILER_REWRITE_EMIT_LAYERS_ADAPTERS_H
#define COMPILER_REWRITE_EMIT_LAYERS_ADAPTERS_H
#include "compiler/rewrite/match/layers.h"

/* Stands for the adapter's name in its text: a byte that UTF-8 never holds. */
#define ADAPTER_NAME "\xFF"
typedef struct {
    const char *name;
    const char *text;
    const Module *module;
    const AstNode *after; /* the class that it has to follow, or NULL */
    bool is_defined;
} Adapter;

/* Chooses the name, and adds nothing yet. `text` is whole lines, indented by four spaces. */
Adapter *adapter_plan(RulePass *pass, const Module *module, const char *name, const char *text,
                      const AstNode *after);
/* `adapter` may be NULL. */
void adapter_define(RulePass *pass, Adapter *adapter);

/* Whether the template would mean the same at the top level of the module: it reads no local. */
bool template_is_global(const RulePass *pass, const Module *module, const Template *template);
/* The same in a method or hook of a layer, where `self.training` is that layer's own flag. */
bool template_runs_in_layer(const RulePass *pass, const Module *module, const Template *template);
/* The template as it is written at the top level. `texts` has an item for each placeholder. */
const char *template_text(RulePass *pass, const Module *module, const Template *template,
                          const char *const *texts);
/* How the top level of the module spells a qualified name. */
const char *adapter_spell(RulePass *pass, const Module *module, const char *qualified);
#endif
