/* A Construction with several placements may be one object under several names, or several objects
 * that go separate ways:
 *
 *     self.a = self.b = nn.ReLU()
 *     self.a, self.b = [nn.ReLU() for _ in range(2)]
 *
 * The resolver records both alike, so the first has to be shown from the code. */
#ifndef COMPILER_REWRITE_ANALYSIS_PLACEMENTS_H
#define COMPILER_REWRITE_ANALYSIS_PLACEMENTS_H
#include "compiler/rewrite/resolve/resolve.h"

/* Whether every object that `built` stands for is put there. False if that cannot be shown. */
bool placement_takes_all(const Resolution *resolution, const Construction *built,
                         const Placement *placement);
/* Whether the holder is a container that only hands its children on, and is no part of a network.
 */
bool placement_is_passing(const Placement *placement);
/* Of a construction that has a placement: whether some of its objects may live on with none, in a
 * closure or in what a library has made of them. */
bool placements_may_omit_some(const Construction *built);
#endif
