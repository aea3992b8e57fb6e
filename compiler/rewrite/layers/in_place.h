/* Follows a layer's input and result through variables, Sequentials and entry methods, to find
 * where writing in place can be noticed. */
#ifndef COMPILER_REWRITE_LAYERS_IN_PLACE_H
#define COMPILER_REWRITE_LAYERS_IN_PLACE_H
#include "compiler/rewrite/layers/layer_pass.h"

/* Whether the instance may be built to overwrite its input. */
bool layer_works_in_place(LayerPass *pass, const Construction *built);
/* A place that would notice whether the instance overwrites its input, or nowhere. */
Origin input_observer(LayerPass *pass, const Construction *built);
/* The same, unless it takes a guess: that the layer works in place at all, or that the layers
 * before it in a Sequential are absent. */
Origin sure_input_observer(LayerPass *pass, const Construction *built);
/* An operation that overwrites the instance's result, or nowhere. */
Origin result_mutator(LayerPass *pass, const Construction *built);
#endif
