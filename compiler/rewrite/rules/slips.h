/* Slips in a template that compile, and would fail only when the network is built or run. */
#ifndef COMPILER_REWRITE_RULES_SLIPS_H
#define COMPILER_REWRITE_RULES_SLIPS_H
#include "compiler/rewrite/rules/template.h"

/* Each reports what it finds. */
void template_check_layer(Rewrite *rewrite, const Template *template);
void template_check_call(Rewrite *rewrite, const Template *template);
void template_check_keyword(Rewrite *rewrite, const Template *template, const ApiSymbol *callee,
                            Name keyword);
#endif
