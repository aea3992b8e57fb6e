/* Bearer tokens, from a file of lines `TOKEN` or `NAME TOKEN`. Only their digests are kept. */
#ifndef SERVICE_TOKENS_H
#define SERVICE_TOKENS_H
#include "compiler/base/options.h"
#include "service/log.h"

typedef struct Tokens Tokens;

/* Returns NULL, with a message that never quotes the file, unless it holds a token. */
Tokens *tokens_load(const char *path, Refusal *refusal);
/* Keeps the tokens that it has if the file will not do. */
bool tokens_reload(Tokens *tokens, Refusal *refusal);
void tokens_destroy(Tokens *tokens);

/* Gives the name of the token in an Authorization header. The time taken does not depend on how
 * much of a token is right. Safe in any thread. */
bool tokens_identify(Tokens *tokens, const char *authorization, char name[LOG_WORD_SIZE]);
#endif
