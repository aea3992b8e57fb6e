/* Items between brackets, with their commas and comments. */
#include "compiler/rewrite/text/formatter.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

void format_open(Formatter *formatter, const char *bracket)
{
    page_open(&formatter->page, GROUP_BRACKETS);
    page_text(&formatter->page, (Str){bracket, 1});
    page_indent(&formatter->page, 1);
    page_break(&formatter->page, "");
}

void format_close(Formatter *formatter, const char *bracket)
{
    page_indent(&formatter->page, -1);
    page_break(&formatter->page, "");
    page_text(&formatter->page, (Str){bracket, 1});
    page_close(&formatter->page);
}

Str format_comment_after(const SourceFile *file, uint32_t offset)
{
    const char *start = file->text.data + layout_skip_blanks(file, offset);
    return (Str){start, *start == '#' ? strcspn(start, "\r\n") : 0};
}

Str format_measured_comment(Arena *arena, Str comment)
{
    static const char *const pragmas[] = {
        "noqa", "type:", "pyright:", "pylint:", "flake8:", "ruff:", "isort:", "nosec"};
    if (!comment.length)
        return comment;
    Str words = str_skip_space(str_slice(comment, 1, comment.length));
    for (size_t i = 0; i < COUNT_OF(pragmas); i++) {
        if (str_starts_with(words, pragmas[i]))
            return STR("");
    }
    return str_from(string_format(arena, "  %.*s", STR_ARG(comment)));
}

/* The comments between two items: the one that ends the first one's line, or those on lines of
 * their own, which `is_last` says stand after the last item. */
static void put_comments(Formatter *formatter, Span gap, bool own_lines, bool is_last)
{
    const SourceFile *file = formatter->file;
    for (uint32_t at = gap.start; at < gap.end; at++) {
        if (file->text.data[at] != '#')
            continue;
        Str comment = format_comment_after(file, at);
        if (layout_starts_line(file, at) == own_lines) {
            formatter->is_declined |= !page_force(&formatter->page);
            if (own_lines && is_last)
                page_break(&formatter->page, "");
            bool is_free =
                own_lines || !format_measured_comment(formatter->page.arena, comment).length;
            Str text = str_from(string_format(formatter->page.arena, "%s%.*s",
                                              own_lines ? "" : "  ", STR_ARG(comment)));
            if (is_free)
                page_unmeasured_text(&formatter->page, text);
            else
                page_text(&formatter->page, text);
            if (own_lines && !is_last)
                page_break(&formatter->page, "");
            formatter->comments++;
        }
        at += (uint32_t)comment.length;
    }
}

static void put_parameter(Formatter *formatter, const ListItem *item)
{
    const AstNode *annotation = item->node->arg.annotation;
    format_puts(formatter, item->node->arg.name);
    if (annotation) {
        format_puts(formatter, ": ");
        format_expression(formatter, annotation);
    }
    if (item->value) {
        format_puts(formatter, annotation ? " = " : "=");
        format_expression(formatter, item->value);
    }
}

static void put_item(Formatter *formatter, const ListItem *item)
{
    format_puts(formatter, item->prefix ? item->prefix : "");
    if (item->key) {
        format_expression(formatter, item->key);
        format_puts(formatter, ": ");
    }
    if (item->node && item->node->kind == AST_ARG)
        put_parameter(formatter, item);
    else if (item->node)
        format_expression(formatter, item->node);
}

ListItems format_items_of(Formatter *formatter, AstList nodes)
{
    ListItems items = {0};
    AST_EACH (node, nodes)
        VEC_PUSH(formatter->page.arena, &items,
                 (ListItem){span_with_parentheses(formatter->file, node), .node = node});
    return items;
}

static void put_last_comma(Formatter *formatter, ListItems items, unsigned flags)
{
    const SourceFile *file = formatter->file;
    uint32_t end = items.items[items.count - 1].span.end;
    bool has_comma = file->text.data[layout_next_token(file, end)] == ',';
    if (items.count == 1 && flags & LIST_IS_TUPLE) {
        format_puts(formatter, ",");
        return;
    }
    if (has_comma)
        page_force(&formatter->page);
    if (has_comma || items.count > 1 || flags & LIST_COMMA_ON_ONE)
        page_text_if_broken(&formatter->page, STR(","));
}

void format_items(Formatter *formatter, ListItems items, Span inside, unsigned flags)
{
    uint32_t previous = inside.start;
    for (size_t i = 0; i < items.count; i++) {
        const ListItem *item = &items.items[i];
        bool is_last = i + 1 == items.count;
        put_comments(formatter, (Span){previous, item->span.start}, true, false);
        put_item(formatter, item);
        previous = item->span.end;
        if (is_last)
            put_last_comma(formatter, items, flags);
        else
            format_puts(formatter, ",");
        Span gap = {previous, is_last ? inside.end : item[1].span.start};
        put_comments(formatter, gap, false, is_last);
        if (is_last)
            put_comments(formatter, gap, true, true);
        else
            page_break(&formatter->page, " ");
    }
}

void format_list(Formatter *formatter, const char *brackets, ListItems items, Span inside,
                 unsigned flags)
{
    if (items.count == 0) {
        format_puts(formatter, brackets);
        return;
    }
    page_open(&formatter->page, GROUP_BRACKETS);
    page_text(&formatter->page, (Str){brackets, 1});
    put_comments(formatter, (Span){inside.start, items.items[0].span.start}, false, false);
    page_indent(&formatter->page, 1);
    page_break(&formatter->page, "");
    if (flags & LIST_FILLS_LINE)
        page_open(&formatter->page, GROUP_PLAIN);
    format_items(formatter, items, inside, flags);
    if (flags & LIST_FILLS_LINE)
        page_close(&formatter->page);
    format_close(formatter, brackets + 1);
}

static void add_parameter(Formatter *formatter, ListItems *items, const char *prefix,
                          const AstNode *parameter)
{
    const AstNode *value = ast_default_of(parameter);
    Span span = parameter->span;
    if (value)
        span.end = span_with_parentheses(formatter->file, value).end;
    VEC_PUSH(formatter->page.arena, items, (ListItem){span, prefix, NULL, parameter, value});
}

/* A bare `*` or `/`, which has no node: it is the next token but for a comma. */
static void add_separator(Formatter *formatter, ListItems *items, const char *text, uint32_t start)
{
    const SourceFile *file = formatter->file;
    if (items->count)
        start = layout_next_token(
            file, layout_next_token(file, items->items[items->count - 1].span.end) + 1);
    VEC_PUSH(formatter->page.arena, items, (ListItem){{start, start + 1}, text});
}

ListItems format_parameters_of(Formatter *formatter, const AstNode *list)
{
    ListItems items = {0};
    AST_EACH (parameter, list->arguments.posonlyargs)
        add_parameter(formatter, &items, "", parameter);
    if (items.count)
        add_separator(formatter, &items, "/", 0);
    AST_EACH (parameter, list->arguments.args)
        add_parameter(formatter, &items, "", parameter);
    if (list->arguments.vararg)
        add_parameter(formatter, &items, "*", list->arguments.vararg);
    else if (list->arguments.kwonlyargs.count)
        add_separator(formatter, &items, "*", list->arguments.kwonlyargs.items[0]->span.start - 1);
    AST_EACH (parameter, list->arguments.kwonlyargs)
        add_parameter(formatter, &items, "", parameter);
    if (list->arguments.kwarg)
        add_parameter(formatter, &items, "**", list->arguments.kwarg);
    return items;
}
