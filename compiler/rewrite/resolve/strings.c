/* Strings, as far as they name attributes and the keys of tables. One that cannot be known keeps
 * its start: `f"stage{i}"` finds `self.stage1`, and not `self.head`. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum {
    MAX_COMBINATIONS = 16,
    MAX_TEMPLATE = 256,
};

static bool is_text(const Atom *atom)
{
    return atom_is_constant(atom, CONSTANT_STR);
}

Value text_of(Interpreter *in, Value value)
{
    size_t start = gather_begin(in);
    VALUE_EACH (atom, value) {
        if (is_text(atom) || (atom->kind == ATOM_DATA && atom->form == FORM_TEXT)) {
            gather(in, value_of(atom));
        } else if (atom_is_constant(atom, CONSTANT_INT)) {
            const char *digits = string_format(in->arena, "%" PRId64, atom->constant->integer);
            gather(in, value_from_text(in, str_from(digits)));
        } else {
            gather(in, in->text);
        }
    }
    return value.count ? gather_end(in, start) : in->text;
}

static Value concatenate_atoms(Interpreter *in, const Atom *left, const Atom *right)
{
    if (!is_text(left))
        return left->kind == ATOM_DATA && left->form == FORM_TEXT ? value_of(left) : in->text;
    Str tail = STR("");
    if (is_text(right))
        tail = right->constant->text;
    else if (right->kind == ATOM_DATA && right->name)
        tail = str_from(right->name);
    if (left->constant->text.length + tail.length > MAX_TEMPLATE)
        return in->text;
    char joined[MAX_TEMPLATE];
    memcpy(joined, left->constant->text.data, left->constant->text.length);
    memcpy(joined + left->constant->text.length, tail.data, tail.length);
    Str text = {joined, left->constant->text.length + tail.length};
    return is_text(right) ? value_from_text(in, text) : value_from_prefix(in, text);
}

Value text_concatenate(Interpreter *in, Value left, Value right)
{
    if (left.count * right.count > MAX_COMBINATIONS)
        right = in->text;
    if (left.count > MAX_COMBINATIONS)
        return in->text;
    size_t start = gather_begin(in);
    VALUE_EACH (first, left)
        VALUE_EACH (second, right)
            gather(in, concatenate_atoms(in, first, second));
    return gather_end(in, start);
}

static bool is_plain_field(Str rest, char marker)
{
    return marker == '{' ? str_starts_with(rest, "{}")
                         : str_starts_with(rest, "%d") || str_starts_with(rest, "%s");
}

Value text_interpolate(Interpreter *in, const Atom *template, char marker, ElementVec values)
{
    if (!is_text(template) || template->constant->text.length > MAX_TEMPLATE)
        return in->text;
    Str rest = template->constant->text;
    Value result = value_from_text(in, STR(""));
    for (size_t field = 0;; field++) {
        const char *found = memchr(rest.data, marker, rest.length);
        size_t length = found ? (size_t)(found - rest.data) : rest.length;
        result = text_concatenate(in, result, value_from_text(in, str_slice(rest, 0, length)));
        if (!found)
            return result;
        rest = str_slice(rest, length, rest.length);
        if (!is_plain_field(rest, marker) || field >= values.count || !elements_are_exact(values))
            return text_concatenate(in, result, in->text);
        result = text_concatenate(in, result, text_of(in, values.items[field].value));
        rest = str_slice(rest, 2, rest.length);
    }
}

/* The text of a message is never a key, and most f-strings are messages. */
static bool is_message(const AstNode *node)
{
    const AstNode *holder = node->parent;
    return holder->kind == AST_ASSERT || (holder->parent && holder->parent->kind == AST_RAISE);
}

Value evaluate_joined_str(Interpreter *in, const AstNode *node)
{
    Value result = is_message(node) ? in->text : NO_VALUE;
    AST_EACH (part, node->sequence.items) {
        bool is_field = part->kind == AST_FORMATTED_VALUE;
        Value text = evaluate(in, is_field ? part->formatted.value : part);
        if (is_field && part->formatted.format_spec)
            evaluate(in, part->formatted.format_spec);
        if (result.items == in->text.items)
            continue;
        bool is_plain =
            !is_field || (!part->formatted.format_spec && part->formatted.conversion < 0);
        text = is_plain ? text_of(in, text) : in->text;
        result = result.count ? text_concatenate(in, result, text) : text;
    }
    return result.count ? result : in->text;
}

static Value change_case(Interpreter *in, Str text, int (*change)(int))
{
    char *changed = str_copy(in->arena, text);
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)changed[i] > SCHAR_MAX)
            return in->text;
        changed[i] = (char)change((unsigned char)changed[i]);
    }
    return value_from_text(in, (Str){changed, text.length});
}

static Value test_end(Interpreter *in, Str text, const Call *call, bool (*test)(Str, const char *))
{
    Value wanted = call_value_at(call, 0);
    if (call->arguments.count != 1 || wanted.count != 1 || !is_text(wanted.items[0]))
        return in->boolean;
    return test(text, wanted.items[0]->constant->text.data) ? in->yes : in->no;
}

Value call_text_method(Interpreter *in, const Atom *text, Name method, const Call *call)
{
    if (string_equal(method, "format"))
        return text_interpolate(in, text, '{', call_positionals(in, call));
    if (!is_text(text) || text->constant->text.length > MAX_TEMPLATE)
        return in->data;
    Str content = text->constant->text;
    if (string_equal(method, "lower") || string_equal(method, "casefold"))
        return change_case(in, content, tolower);
    if (string_equal(method, "upper"))
        return change_case(in, content, toupper);
    if (string_equal(method, "startswith"))
        return test_end(in, content, call, str_starts_with);
    if (string_equal(method, "endswith"))
        return test_end(in, content, call, str_ends_with);
    if (string_equal(method, "strip") && !call->arguments.count &&
        !strpbrk(content.data, " \t\n\r\f\v"))
        return value_of(text);
    return in->data;
}
