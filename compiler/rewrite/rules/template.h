/* A template: one Python expression whose placeholders stand for values. */
#ifndef COMPILER_REWRITE_RULES_TEMPLATE_H
#define COMPILER_REWRITE_RULES_TEMPLATE_H
#include "compiler/rewrite/names/names.h"

typedef enum {
    PLACEHOLDER_INPUT,  /* $0 */
    PLACEHOLDER_LAYER,  /* $layer, $layer.NAME, and the same by a name that `as` gave */
    PLACEHOLDER_ARGS,   /* $args: always a whole argument of a call */
    PLACEHOLDER_CALLEE, /* $callee */
    PLACEHOLDER_NODE,   /* $node.NAME */
    PLACEHOLDER_NEW,    /* $new */
} PlaceholderKind;

/* One occurrence. */
typedef struct {
    PlaceholderKind kind;
    size_t input;        /* of $0 */
    const char *label;   /* the name that `as` gave; NULL for $layer itself */
    const char *member;  /* NAME, or NULL */
    const char *text;    /* as written, for messages: "$c.in_channels" */
    const AstNode *node; /* in the template's tree, NAME included */
    bool deferred;       /* in a lambda, a comprehension or a branch: not evaluated just once */
    bool is_enclosed;    /* in a lambda or a comprehension, which may read it late or hide it */
} Placeholder;

/* A name or dotted name that the template does not bind itself. */
typedef struct {
    const AstNode *node;
    const char *qualified; /* "torch.nn.GELU"; NULL if it is the file's own, or a builtin */
    const Import *import;  /* of the rule's `imports`, or NULL */
} TemplateName;

typedef struct {
    const char *where; /* "rules[0].replace.layer" */
    const char *text;
    const AstTree *tree;           /* of the text with `_` for each `$`, so spans are the same */
    VEC(Placeholder) placeholders; /* in order of evaluation */
    VEC(TemplateName) names;
    bool trusts_names; /* it is derived, or its rule has a star import: any name may be defined */
} Template;

/* Reports what is wrong and returns NULL. Any unknown `$name` is taken for a label. */
Template *template_parse(Rewrite *rewrite, const char *where, const char *text,
                         const ImportVec *imports);
/* A template that a pass composes for the current rule, whose imports it shares. */
const Template *template_derive(Rewrite *rewrite, const char *text);

/* What a placeholder stands for at one site. */
typedef struct {
    const Code *code; /* for $args, arguments with commas between; it may have no pieces */
    /* The expression of the file that `code` quotes, if it is one that the edit replaces or that
     * holds it. Unless it is a name or a constant it is then evaluated once and in its original
     * order, through a temporary if the template would repeat or reorder it. For $args it is
     * the call. */
    const AstNode *origin;
} TemplateValue;

/* The template as code to stand in place of the expression `at`. `values` has an item for each
 * of `placeholders`. It may record edits for temporaries, so call it only to make the edit. */
Code *template_expand(Rewrite *rewrite, Unit *unit, const AstNode *at, const Template *template,
                      const TemplateValue *values);
/* The same for one node of the template's tree, such as its callee or one argument. */
Code *template_expand_part(Rewrite *rewrite, Unit *unit, const AstNode *at,
                           const Template *template, const AstNode *part,
                           const TemplateValue *values);

/* Whether `expression` already has the template's form, however it spells imported names. If so,
 * `found` (optional; an item for each placeholder) gets what stands at each; NULL for $args. */
bool template_matches(Rewrite *rewrite, Unit *unit, const Template *template,
                      const AstNode *expression, const AstNode **found);

typedef struct {
    const AstNode **found;
    AstVec parts; /* the expressions that the template's own text accounts for */
} TemplateForm;

/* The same. Both look through a temporary that is assigned once, as `flat` makes them. */
bool template_find_form(Rewrite *rewrite, Unit *unit, const Template *template,
                        const AstNode *expression, TemplateForm *form);
/* Whether two nodes of one kind are the same, apart from their children. */
bool template_same_fields(const AstNode *pattern, const AstNode *node);
/* What was assigned to `expression`, if it is such a temporary; else `expression`. */
const AstNode *through_temporaries(const Scopes *scopes, const AstNode *expression);

/* A name, a constant, or an attribute or tuple of such: evaluating it again changes nothing. */
bool expression_is_inert(const AstNode *expression);
/* `(lambda parameter: body)(argument)` */
Code *code_apply_lambda(Arena *arena, Name parameter, const Code *body, const Code *argument);
/* Whether the call around this $args passes the keyword `name` itself. */
bool template_overrides(const Placeholder *placeholder, const char *name);
const TemplateName *template_name_at(const Template *template, const AstNode *node);
/* `template` may be NULL. */
bool template_uses_import(const Template *template, const Import *import);
size_t template_count(const Template *template, PlaceholderKind kind);
/* The placeholder that a node of the template's tree is, or NULL. */
const Placeholder *template_placeholder_at(const Template *template, const AstNode *node);
/* The qualified name of what the whole template calls ("torch.nn.GELU"), or NULL. */
const char *template_callee(const Template *template);

/* Reports that a framework lacks `qualified`, which a rule spells as `written`. */
Diagnostic *template_report_unknown_name(Rewrite *rewrite, const char *where, const char *written,
                                         const char *qualified);
/* Reports that a site has nothing behind a placeholder. `nearest` is a valid one, or NULL. */
void template_report_unbound(Rewrite *rewrite, const Unit *unit, Span site,
                             const Placeholder *placeholder, const char *nearest);
#endif
