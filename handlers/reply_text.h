/* A result's JSON as text. Nearly all of it is code in strings, which jansson writes a character
 * at a time, several times slower. The bytes are those of json_dumps with JSON_COMPACT. */
#ifndef HANDLERS_REPLY_TEXT_H
#define HANDLERS_REPLY_TEXT_H
#include "compiler/base/text.h"
#include <jansson.h>

/* Returns false if a string is not UTF-8. */
bool reply_text_write(Buffer *out, json_t *value);
#endif
