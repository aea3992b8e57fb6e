/* Follows a layer's input and result through variables, Sequentials and callers, to find
 * where writing in place can be noticed. */
#ifndef COMPILER_REWRITE_ANALYSIS_ALIASES_IN_PLACE_H
#define COMPILER_REWRITE_ANALYSIS_ALIASES_IN_PLACE_H
#include "compiler/rewrite/analysis/analysis.h"

/* Whether the instance may be built to overwrite its input. */
bool layer_works_in_place(Analysis *analysis, const Construction *built);
/* A place that would notice whether the instance overwrites its input, or nowhere. */
Origin input_observer(Analysis *analysis, const Construction *built);
/* The same, unless it takes a guess: that the layer works in place at all, that the layers before
 * it in a Sequential are absent, or any other that ALIAS_POSSIBLE allows. */
Origin sure_input_observer(Analysis *analysis, const Construction *built);
/* The same for an argument, a receiver or the target of an augmented assignment. */
Origin operand_observer(Analysis *analysis, Origin operand, Certainty certainty);
/* An operation that overwrites the instance's result, or nowhere. */
Origin result_mutator(Analysis *analysis, const Construction *built);

/* One among these that may be built to overwrite its input, or NULL. */
const Construction *in_place_layer(Analysis *analysis, Value layers);
const AstNode *first_input(const AstNode *call);
/* The variable that `value` alone is assigned to, or NULL. */
const Variable *assigned_variable(const Module *module, const AstNode *value);
#endif
