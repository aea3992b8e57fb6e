/* The parts of a plan, a file each. Those that give a bool give false once they have left the
 * layer. */
#ifndef COMPILER_REWRITE_PLAN_CHECKS_H
#define COMPILER_REWRITE_PLAN_CHECKS_H
#include "compiler/rewrite/plan/new_class.h"
#include "compiler/rewrite/plan/plan.h"

bool check_arguments_fit(RulePass *pass, Layer *layer, const NewClass *new_class); /* fit.c */
bool check_overwriting(RulePass *pass, Layer *layer);                              /* mutation.c */
bool check_uses(RulePass *pass, Layer *layer, const NewClass *new_class);          /* uses.c */
bool check_owners(RulePass *pass, Layer *layer, const NewClass *new_class);        /* owners.c */

void warn_of_mutation(RulePass *pass, const Layer *layer, const NewClass *new_class);
void warn_of_uses(RulePass *pass, const Layer *layer, const NewClass *new_class);
void warn_of_owners(RulePass *pass, const Layer *layer, const NewClass *new_class);

/* Whether the edit leaves None under the name of a weight, as `bias=False` does. See keys.c. */
bool edit_empties_weight(RulePass *pass, const Layer *layer, const char *name);
bool check_holder(RulePass *pass, Layer *layer, const NewClass *new_class);
bool check_construction(RulePass *pass, Layer *layer,
                        const NewClass *new_class); /* construction.c */
/* Whether a walk that met the old layer there meets the new object too. See uses.c. */
bool walk_meets_new_class(RulePass *pass, const Use *walk, const NewClass *new_class);
#endif
