/* What every pass of a rewrite is handed. A pass reads the current text of the files and records
 * edits; rewrite_commit then makes the edited text current. Trees, scopes and the resolution are
 * made on first use, so nothing is parsed or resolved that no pass asks for.
 *
 * The rewrite's `arena` lasts for one rule. What must outlive it goes to the compilation's.
 *
 * Report diagnostics and sites against the current text. The driver carries them back to the
 * source as it was sent. */
#ifndef COMPILER_REWRITE_STATE_UNITS_H
#define COMPILER_REWRITE_STATE_UNITS_H
#include "compiler/rewrite/resolve/focus.h"
#include "compiler/rewrite/resolve/program.h"
#include "compiler/rewrite/text/edit.h"

typedef struct Resolution Resolution;
typedef struct Rule Rule;
typedef struct Additions Additions;

/* One submitted file. */
typedef struct {
    size_t index; /* among the compilation's files */
    const SourceFile *sent;
    bool is_context;            /* only read: its edits, sites and diagnostics are dropped */
    const Framework *framework; /* the one it imports; else the one that most files do */
    const SourceFile *file;     /* the current text */
    EditSet *edits;             /* of `file`, not yet committed */
    const ProgramFile *parsed;  /* see unit_tree and unit_scopes */
    bool is_faulty;             /* the text as sent is not Python, and that has been reported */
    Additions *additions;       /* imports and names that the edits bring: see emit/names.h */
    Map taken_names;            /* see names_fresh_variable */
    Map undefined_names;        /* that the current rule has warned of */
    bool lacks_name;            /* the rule's edits would read one of those, so they are dropped */
    struct Hoister *hoister;    /* read it through unit_hoister */
} Unit;

typedef enum {
    STYLE_PATCH,
    STYLE_FLAT,
    STYLE_OPT,
} Style;

typedef struct {
    Style style;
    bool fold;
    const char *framework; /* NULL: from the imports */
    StringVec classes;     /* globs; empty: all */
    StringVec entries;     /* globs */
    size_t line_length;    /* 0: lines are not wrapped */
} RewriteOptions;

typedef struct {
    Compilation *comp;
    Arena *arena;
    RewriteOptions options;
    const Framework *framework; /* that rules' relative names belong to; never NULL */
    Unit *units;
    size_t unit_count;
    Rule *rules;
    size_t rule_count;
    json_t *packs; /* owns the rules of those that are used */
    Rule *rule;    /* the one being applied, or NULL */
    Program *program;
    Focus focus;            /* set it through rewrite_focus */
    Resolution *resolution; /* read it through rewrite_resolution */
    Arena *resolution_arena;
    VEC(Arena *) retired; /* of texts that are no longer current */
    Map needs;            /* the names that any resolution has needed */
    Map revisions;        /* each SourceFile there has been, to how it came about */
    struct OptPlan *opt;
    struct Rebindings *rebindings; /* see analysis/rebinding.h */
    Map *sent_names;               /* for each unit: see calls/node_names.h */
} Rewrite;

/* Makes a unit of each of the compilation's files. */
void rewrite_add_units(Rewrite *rewrite);

/* Of the current text; empty if that is not Python. */
const AstTree *unit_tree(Rewrite *rewrite, Unit *unit);
const Scopes *unit_scopes(Rewrite *rewrite, Unit *unit);
/* The unit that `file` is, or once was, the text of. */
Unit *rewrite_unit_of(const Rewrite *rewrite, const SourceFile *file);

/* Says what the next pass is about. Its vectors must live as long as the pass. */
void rewrite_focus(Rewrite *rewrite, Focus focus);
/* Of the current texts, for the focus. */
Resolution *rewrite_resolution(Rewrite *rewrite);
/* Makes an edited text current. `author` is the rule that made it, or "style". */
void unit_revise(Rewrite *rewrite, Unit *unit, const char *author, EditedText edited);

/* Frees what the passes so far have allocated, and the texts that they replaced. No diagnostic may
 * still point into those. */
void rewrite_release(Rewrite *rewrite);
void rewrite_destroy(Rewrite *rewrite);
/* Drops all edits that are not committed. */
void rewrite_discard(Rewrite *rewrite);
void unit_discard(Rewrite *rewrite, Unit *unit);
/* Makes the text as sent current again. */
void rewrite_revert(Rewrite *rewrite, Unit *unit);

/* The rule that made a text, or "style"; NULL for the text as sent. */
const char *rewrite_author_of(const Rewrite *rewrite, const SourceFile *file);
/* Where a span of any revision of a file was in the source as sent. Generated text gives the
 * span that it replaced. */
Span rewrite_span_as_sent(const Rewrite *rewrite, const SourceFile *file, Span span);

/* Whether the `class` option admits a class. NULL stands for code outside any class. */
bool rewrite_admits_class(const Rewrite *rewrite, const char *name);
/* Whether the `entry` option names a function. */
bool rewrite_is_entry(const Rewrite *rewrite, const char *name);

/* An empty list admits everything, NULL included; otherwise NULL matches nothing. */
bool globs_admit(const StringVec *globs, const char *name);
#endif
