/* A class's attributes, and its `__init__` as the place for new ones. */
#ifndef COMPILER_REWRITE_EMIT_CALLS_CONSTRUCTOR_H
#define COMPILER_REWRITE_EMIT_CALLS_CONSTRUCTOR_H
#include "compiler/rewrite/match/node_site.h"

typedef struct {
    RulePass *pass;
    Unit *unit;
    const AstNode *class_def;
    const Class *cls;    /* NULL if the resolver never reached it */
    const AstNode *init; /* NULL if the class has none of its own */
    Map mentions;        /* each attribute name in the class and its kin, to an AstVec */
    Map stores;          /* the same for those that assign or delete it */
    Map layers;          /* the callees of matched sites, to what replaces them: see new_layer.c */
    Map matched_calls;   /* the syntax of each link of those sites, to its node */
    Map suffixes;        /* the last that each base of a new name got */
    Map subclasses;      /* the statement of each, at any depth, to its Class */
    struct Building *building;
    Code *added_init; /* the `__init__` that is being written */
} Constructor;

/* The def itself, or the one around it, that has an instance as its first parameter; or NULL. */
const AstNode *method_around(const AstNode *function);
/* Of the class of which the site's function is a method; NULL if it is none. */
Constructor *constructor_of(const NodeSite *site);

/* NAME, for `self.NAME` in a method; else NULL. */
Name own_attribute(const Unit *unit, const AstNode *expression);
/* How often the class, its bases and its subclasses name an attribute. */
size_t constructor_mentions(const Constructor *constructor, Name attribute);
const AstVec *constructor_stores(const Constructor *constructor, Name attribute);
/* How many mentions only set it to None, or ask whether it is. */
size_t constructor_presence_checks(const Constructor *constructor, Name attribute);
/* The `self.NAME = value` of `__init__`, if nothing else assigns it but None; else NULL. */
const AstNode *constructor_assignment(const Constructor *constructor, Name attribute);
/* Of an optional layer, `X if test else None`, it is X. */
const AstNode *assigned_value(const AstNode *assignment);
bool assignment_is_optional(const AstNode *assignment);
/* `base`, or `base_1` and so on: an attribute that the class does not have. It then has. */
Name constructor_fresh_attribute(Constructor *constructor, const char *base);
bool constructor_has_attribute(const Constructor *constructor, const char *name);

/* What `__init__` calls its receiver. */
const char *constructor_self(const Constructor *constructor);
/* Adds a statement after `anchor`; with none, to a new `__init__` that forwards its arguments. */
void constructor_add(Constructor *constructor, const AstNode *anchor, const Code *statement);
#endif
