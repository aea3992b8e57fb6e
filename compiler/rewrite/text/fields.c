#include "compiler/rewrite/text/fields.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

/* Of the one literal that holds the field, among those that are joined; 0 if there is none. */
static char quote_around(const SourceFile *file, const AstNode *field)
{
    Span value = field->formatted.value->span;
    uint32_t at = field->parent->span.start;
    while (at < value.start) {
        at += (uint32_t)strcspn(file->text.data + at, "'\"");
        if (at >= value.start)
            break;
        uint32_t end = (uint32_t)text_skip_string(file->text, at);
        if (end > value.end)
            return file->text.data[at];
        at = layout_next_token(file, end);
    }
    return 0;
}

/* Python 3.11 misplaces some fields, so each name must be where it is said to be. */
static bool is_in_place(const SourceFile *file, const AstNode *value)
{
    for (const AstNode *node = value; node; node = ast_next(node, value)) {
        Str text = source_slice(file, node->span);
        if (node->kind == AST_JOINED_STR ||
            (node->kind == AST_NAME && !str_is(text, node->name.id)) ||
            (node->kind == AST_ATTRIBUTE && !str_ends_with(text, node->attribute.attr)))
            return false;
    }
    return true;
}

static bool fills_braces(const SourceFile *file, Span value)
{
    const char *text = file->text.data;
    uint32_t start = value.start;
    while (start > 0 && (text[start - 1] == ' ' || text[start - 1] == '('))
        start--;
    char after = text[value.end + strspn(text + value.end, " )")];
    return start > 0 && text[start - 1] == '{' && (after == '}' || after == ':' || after == '!');
}

bool field_is_open(const SourceFile *file, const AstNode *field)
{
    if (field->kind != AST_FORMATTED_VALUE || ast_ancestor(field->parent, AST_FORMATTED_VALUE) ||
        ast_ancestor(field, AST_TEMPLATE_STR))
        return false;
    const AstNode *value = field->formatted.value;
    /* A brace that an edit brought to the front would double the field's own. */
    Str text = source_slice(file, value->span);
    return source_line_at(file, value->span.start) == source_line_at(file, value->span.end) &&
           !memchr(text.data, '{', text.length) && fills_braces(file, value->span) &&
           is_in_place(file, value) && quote_around(file, field);
}

bool field_seals(const SourceFile *file, const AstNode *node)
{
    const AstNode *field = ast_ancestor(node, AST_FORMATTED_VALUE);
    return field && !field_is_open(file, field);
}

bool field_admits(const SourceFile *file, const AstNode *node, const char *text)
{
    const AstNode *field = ast_ancestor(node, AST_FORMATTED_VALUE);
    if (!field)
        return true;
    return field_is_open(file, field) && !strchr(text, quote_around(file, field)) &&
           !strpbrk(text, "\\#\r\n") && text[strspn(text, " ")] != '{';
}
