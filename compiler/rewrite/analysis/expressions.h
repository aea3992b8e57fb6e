/* What can be told of an expression from its syntax. */
#ifndef COMPILER_REWRITE_ANALYSIS_EXPRESSIONS_H
#define COMPILER_REWRITE_ANALYSIS_EXPRESSIONS_H
#include "compiler/rewrite/resolve/resolve.h"

/* Whether it may be evaluated twice, or not at all, with no difference. */
bool expression_is_repeatable(const AstNode *expression);
/* Whether it takes an item from a collection or an iterator, binds a name or yields. */
bool expression_consumes(const AstNode *expression);
/* Whether dropping it might change what other code sees: that, or a call of submitted code. */
bool expression_has_effect(const Resolution *resolution, Origin expression);
/* Whether a constant equals a value of `args`, as Python's == would have it. */
bool match_constant_equals(const AstConstant *constant, const json_t *wanted);

/* Whether a literal equals a value of a match's `args`. */
bool literal_equals(const AstNode *literal, const json_t *wanted);
/* As Python source; NULL for a constant that has no short spelling. */
const char *constant_text(Arena *arena, const AstConstant *constant);
const char *json_as_python(Arena *arena, const json_t *value);

/* Whether `expression` is passed to `call` as it is, by position or by keyword. */
bool is_argument_of(const AstNode *expression, const AstNode *call);
bool call_unpacks(const AstNode *call);
/* The def or lambda whose body holds `node`, or NULL. */
const AstNode *function_around(const AstNode *node);
/* `leaky_relu` for `LeakyReLU`, and `FakeQuantize` for `fake_quantize`. */
const char *snake_case(Arena *arena, const char *name);
const char *camel_case(Arena *arena, const char *name);
#endif
