#include "compiler/rewrite/styles/opt/opt.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/style.h"

void opt_start(Rewrite *rewrite)
{
    (void)rewrite;
}

void opt_finish(Rewrite *rewrite)
{
    diag_report(rewrite->comp, &opt_unsupported, NULL, (Span){0}, "style", "this build");
}

void opt_apply_layer_rule(Rewrite *rewrite)
{
    (void)rewrite;
}

void opt_note_layer(Rewrite *rewrite, Unit *unit, const AstNode *class_def, const char *attribute,
                    const MatchedLayer *layers, size_t layer_count)
{
    (void)rewrite, (void)unit, (void)class_def, (void)attribute, (void)layers, (void)layer_count;
}
