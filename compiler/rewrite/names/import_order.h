/* The order of imports, as isort and ruff's rule I001 have it. */
#ifndef COMPILER_REWRITE_NAMES_IMPORT_ORDER_H
#define COMPILER_REWRITE_NAMES_IMPORT_ORDER_H
#include "compiler/rewrite/names/imports.h"

/* A blank line parts one from the next. */
typedef enum {
    SECTION_FUTURE,
    SECTION_STANDARD,
    SECTION_THIRD_PARTY,
    SECTION_FIRST_PARTY,
    SECTION_RELATIVE,
} ImportSection;

ImportSection import_section(Rewrite *rewrite, const Import *import);
/* Of two statements of one section, each given by its first name. Negative if `left` goes first. */
int import_compare(const Rewrite *rewrite, const Import *left, const Import *right);
/* Of two names in one `from` import. */
int import_compare_members(const Rewrite *rewrite, const char *left, const char *right);
/* Whether one statement holds both. */
bool imports_share_statement(const Rewrite *rewrite, const Import *left, const Import *right);
#endif
