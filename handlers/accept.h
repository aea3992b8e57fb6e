/* Content negotiation (RFC 9110, section 12.5.1). */
#ifndef HANDLERS_ACCEPT_H
#define HANDLERS_ACCEPT_H
#include "handlers/http.h"

/* How much an Accept header wants a media type: more is better, and 0 is not at all. Of equal
 * weights, a type that is named beats one that a wildcard covers. */
unsigned accept_preference(const char *accept, const char *media_type);
#endif
