/* A template: one Python expression whose placeholders stand for values. */
#ifndef COMPILER_REWRITE_RULES_TEMPLATE_H
#define COMPILER_REWRITE_RULES_TEMPLATE_H
#include "compiler/rewrite/pass.h"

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
} Placeholder;

typedef struct {
    const char *where; /* "rules[0].replace.layer" */
    const char *text;
    const AstTree *tree;           /* of the text with `_` for each `$`, so spans are the same */
    VEC(Placeholder) placeholders; /* in order of evaluation */
    Map names; /* each outermost name or dotted name that stands for an import, to the qualified name */
} Template;

/* What a placeholder stands for at one site. */
typedef struct {
    const Code *code; /* for $args, arguments with commas between; it may have no pieces */
    /* The expression of the file that `code` quotes, if it is one that the edit replaces or that
     * holds it. Unless it is a name or a constant it is then evaluated once and in its original
     * order, through a temporary if the template would repeat or reorder it. */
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

size_t template_count(const Template *template, PlaceholderKind kind);
/* The placeholder that a node of the template's tree is, or NULL. */
const Placeholder *template_placeholder_at(const Template *template, const AstNode *node);
/* The qualified name of what the whole template calls ("torch.nn.GELU"), or NULL. */
const char *template_callee(const Template *template);

/* Reports that a site has nothing behind a placeholder. `nearest` is a valid one, or NULL. */
void template_report_unbound(Rewrite *rewrite, const Unit *unit, Span site,
                             const Placeholder *placeholder, const char *nearest);
#endif
