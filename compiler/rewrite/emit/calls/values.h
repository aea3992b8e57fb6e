/* What the placeholders of a template that runs in the forward pass stand for at one site. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_VALUES_H
#define COMPILER_REWRITE_EMIT_CALLS_VALUES_H
#include "compiler/rewrite/plan/dead_work.h"

typedef struct {
    const NodeSite *site;
    const GraphNode *place; /* the node in whose statement the template will stand */
    TemplateValue flowing;  /* $0, if it is not simply the first input; else all zeros */
    bool follows_place;     /* it will stand in a statement after that one */
} Binding;

/* NULL, after a diagnostic, if a placeholder has nothing behind it. Nothing is edited then. */
TemplateValue *values_bind(const Binding *binding, const Template *template);
/* Whether that would succeed, with the same diagnostics. It edits nothing. */
bool values_exist(const Binding *binding, const Template *template);
/* What a replacement by the template makes dead. Call it only if the values exist. */
DeadWork values_dead_work(const Binding *binding, const Template *template);
/* Whether the template reads an operand of a link that runs after the first link's statement. */
bool values_need_last_link(const NodeSite *site, const Template *template);

/* A constructor argument of a layer where only the layer is at hand: a literal, or the attribute
 * that keeps it. `layer` spells the layer. NULL if neither gives it. */
const Code *layer_argument_code(const NodeSite *site, const GraphNode *node, const Code *layer,
                                const char *name);
/* False, after an error, if the layer's constructor has no such parameter. */
bool layer_has_parameter(const NodeSite *site, const GraphNode *node,
                         const Placeholder *placeholder);
/* Appends a call's arguments, but for those that the template passes itself. */
void code_arguments(Code *code, const AstNode *call, const Placeholder *placeholder);
#endif
