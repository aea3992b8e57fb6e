#include "compiler/rewrite/styles/opt/opt.h"
#include "compiler/rewrite/emit/commit.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/styles/opt/section.h"
#include "compiler/rewrite/text/layout.h"

static bool is_generated(const AstNode *statement)
{
    if (ast_is_function(statement))
        return str_starts_with(str_from(statement->function.name), OPT_PREFIX);
    if (statement->kind != AST_CLASS_DEF)
        return false;
    const AstNode *first = statement->class_def.body.items[0];
    return first->kind == AST_ASSIGN && ast_is_name(first->first_child, OPT_MARK);
}

/* With the two blank lines that were written before it. */
static Span span_of_generated(const SourceFile *file, const AstNode *statement)
{
    Span span =
        span_of_lines(file, (Span){layout_statement_start(file, statement), statement->span.end});
    uint32_t line = source_line_at(file, span.start);
    for (uint32_t blanks = 1; blanks <= 2 && blanks < line; blanks++) {
        Span above = source_line_span(file, line - blanks);
        if (above.start != above.end)
            break;
        span.start = above.start;
    }
    return span;
}

static void delete_earlier(Rewrite *rewrite, Unit *unit)
{
    VEC_EACH (const Span, span, &rewrite->opt->earlier[unit->index])
        edit_delete(unit->edits, *span);
}

void opt_start(Rewrite *rewrite)
{
    OptPlan *plan = rewrite->opt = ARENA_NEW(rewrite->arena, OptPlan);
    plan->earlier = ARENA_ARRAY(rewrite->arena, SpanVec, rewrite->unit_count);
    plan->sent = ARENA_ARRAY(rewrite->arena, const AstTree *, rewrite->unit_count);
    for (Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++) {
        AST_EACH (statement, unit_tree(rewrite, unit)->root->module.body) {
            if (is_generated(statement))
                VEC_PUSH(rewrite->arena, &plan->earlier[unit->index],
                         span_of_generated(unit->file, statement));
        }
        delete_earlier(rewrite, unit);
    }
    rewrite_commit(rewrite);
    for (size_t i = 0; i < rewrite->unit_count; i++)
        plan->sent[i] = unit_tree(rewrite, &rewrite->units[i]);
}

static void restore_with(Rewrite *rewrite, Unit *unit, Str section)
{
    rewrite_revert(rewrite, unit);
    delete_earlier(rewrite, unit);
    if (section.length == 0)
        return;
    Str text = unit->file->text;
    const SpanVec *earlier = &rewrite->opt->earlier[unit->index];
    bool ends_line = str_ends_with(text, "\n") || str_ends_with(text, "\r") ||
                     (earlier->count > 0 && earlier->items[earlier->count - 1].end == text.length);
    edit_insert(unit->edits, (uint32_t)text.length,
                code_format(rewrite->arena, "%s%.*s", ends_line ? "" : "\n", STR_ARG(section)));
}

void opt_finish(Rewrite *rewrite)
{
    for (size_t i = 0; i < rewrite->unit_count && rewrite->opt->steps.count > 0; i++)
        opt_write_steps(rewrite, &rewrite->units[i]);
    rewrite_commit(rewrite);
    if (rewrite->comp->error_count > 0)
        return;

    Copies copies = copies_choose(rewrite);
    Str *sections = ARENA_ARRAY(rewrite->arena, Str, rewrite->unit_count);
    bool adds_any = false;
    for (size_t i = 0; i < rewrite->unit_count; i++) {
        sections[i] = section_write(rewrite, &rewrite->units[i], &copies);
        adds_any |= sections[i].length > 0;
    }
    if (!adds_any)
        diag_report(rewrite->comp, &opt_no_class, NULL, (Span){0});
    for (size_t i = 0; i < rewrite->unit_count; i++)
        restore_with(rewrite, &rewrite->units[i], sections[i]);
    rewrite_commit(rewrite);
}
