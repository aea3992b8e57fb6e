/* Chooses the host that frame.pxi's entry points lead to. */
#ifndef GRAFT_FRAME_H
#define GRAFT_FRAME_H
#ifdef GRAFT_EMBEDDED
#include "embedded.h"
#else
#include "graphscope.h"
#endif
#endif
