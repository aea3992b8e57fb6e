/* Generated definitions. A file gets each one once, under a name that it does not use otherwise;
 * one that an earlier rewrite left there is recognised by its text and used again. */
#ifndef COMPILER_REWRITE_LAYERS_ADAPTERS_H
#define COMPILER_REWRITE_LAYERS_ADAPTERS_H
#include "compiler/rewrite/layers/layer_pass.h"

/* Stands for the adapter's name in its text: a byte that UTF-8 never holds. */
#define ADAPTER_NAME "\xFF"
/* How the docstring of a generated subclass ends. */
#define SUBCLASS_PROMISE "under the same checkpoint keys."

typedef struct {
    const char *name;
    const char *text;
    const Module *module;
    const AstNode *after; /* the class that it has to follow, or NULL */
    bool is_defined;
} Adapter;

/* Chooses the name, and adds nothing yet. `text` is whole lines, indented by four spaces. */
Adapter *adapter_plan(LayerPass *pass, const Module *module, const char *name, const char *text,
                      const AstNode *after);
/* `adapter` may be NULL. */
void adapter_define(LayerPass *pass, Adapter *adapter);

/* The class behind any generated subclasses: to a later rule, their instances are still of it. */
const Class *adapter_plain_class(const Class *cls);

/* Whether the template would mean the same at the top level of the module: it reads no local. */
bool template_is_global(const LayerPass *pass, const Module *module, const Template *template);
/* The template as it is written at the top level. `texts` has an item for each placeholder. */
const char *template_text(LayerPass *pass, const Module *module, const Template *template,
                          const char *const *texts);
/* How the top level of the module spells a qualified name. */
const char *adapter_spell(LayerPass *pass, const Module *module, const char *qualified);
#endif
