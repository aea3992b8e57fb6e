/* When a use of a layer happens. */
#ifndef COMPILER_REWRITE_ANALYSIS_STAGE_H
#define COMPILER_REWRITE_ANALYSIS_STAGE_H
#include "compiler/rewrite/analysis/analysis.h"

typedef enum {
    STAGE_BUILDING, /* in a constructor, or in the code around one */
    STAGE_RUNNING,  /* in a forward pass */
    STAGE_LATER,    /* in a method that neither runs, such as `fuse` */
} Stage;

Stage use_stage(Analysis *analysis, const Construction *built, const Use *use);
/* Whether the run finds the layer's network built, as that of `resize_token_embeddings` does. */
bool runs_later(Analysis *analysis, const Construction *built, const Activation *run);
/* The node of a def that is the use, or the call that leads to it; NULL if the def does not. */
const AstNode *use_step_in(const Use *use, const AstNode *function);
/* Whether the use only happens once its object has passed a test, or has a default. */
bool use_is_cautious(const Use *use);
/* Whether a read would still work if the attribute were None, as a missing `bias` is. */
bool use_allows_none(const Use *use);
#endif
