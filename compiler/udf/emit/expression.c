#include "compiler/udf/emit/expression.h"
#include "compiler/python/parser.h"
#include "compiler/python/precedence.h"
#include "compiler/udf/emit/types.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_quoted(Buffer *out, Str text)
{
    buffer_putc(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte == '"' || byte == '\\')
            buffer_putc(out, '\\');
        if (byte >= ' ' && byte <= '~')
            buffer_putc(out, (char)byte);
        else
            buffer_printf(out, "\\x%02x", byte);
    }
    buffer_putc(out, '"');
}

void print_bytes(Buffer *out, Str bytes)
{
    buffer_putc(out, 'b');
    print_quoted(out, bytes);
}

static void print_digits(Buffer *out, WideInt negated)
{
    if (negated <= -10)
        print_digits(out, negated / 10);
    buffer_putc(out, (char)('0' - negated % 10));
}

/* Without a suffix, Cython makes a Python object of an integer past 32 bits. */
static void print_integer(Buffer *out, WideInt value, bool is_object)
{
    if (value == INT64_MIN) {
        buffer_puts(out, "py_lowest");
        return;
    }
    buffer_puts(out, value < 0 ? "-" : "");
    print_digits(out, value < 0 ? value : -value);
    buffer_puts(out, !is_object && (value <= INT32_MIN || value > INT32_MAX) ? "LL" : "");
}

static void print_literal(Buffer *out, const Expr *expr)
{
    const Constant *constant = expr->constant;
    bool is_object = expr->type->kind == TYPE_OBJECT;
    if (expr->type->kind == TYPE_WIDE) {
        buffer_puts(out, "graft.wide_constant(");
        print_integer(out, constant->integer >> 64, false);
        buffer_puts(out, ", ");
        print_integer(out, (int64_t)constant->integer, false);
        buffer_putc(out, ')');
    } else if (expr->type->kind == TYPE_NONE) {
        buffer_puts(out, "graft.NoneType()");
    } else if (constant->kind == TYPE_INT) {
        print_integer(out, constant->integer, is_object);
    } else if (constant->kind == TYPE_FLOAT && isfinite(constant->real)) {
        buffer_puts(out, python_float_repr(out->arena, constant->real));
    } else if (constant->kind == TYPE_FLOAT) {
        buffer_puts(out, signbit(constant->real) ? "-" : "");
        buffer_puts(out, isnan(constant->real) ? "py_nan" : "py_infinity");
    } else if (constant->kind == TYPE_TEXT && is_object) {
        print_quoted(out, constant->text);
    } else if (constant->kind == TYPE_TEXT) {
        buffer_puts(out, "py_literal(");
        print_bytes(out, constant->text);
        buffer_printf(out, ", %zu)", constant->text.length);
    } else {
        buffer_puts(out, constant->kind == TYPE_NONE ? "None"
                         : constant->integer         ? "True"
                                                     : "False");
    }
}

static Precedence binding_of(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LITERAL:
        return expr->constant->integer < 0 || signbit(expr->constant->real) ? PRECEDENCE_UNARY
                                                                            : PRECEDENCE_ATOM;
    case EXPR_BINARY:
    case EXPR_UNARY:
        return operator_info(expr->op)->precedence;
    case EXPR_CAST:
        return PRECEDENCE_UNARY;
    case EXPR_CONDITIONAL:
        return PRECEDENCE_CONDITIONAL;
    default:
        return PRECEDENCE_ATOM;
    }
}

static void print_within(Printer *printer, const Expr *expr, Precedence needed)
{
    bool needs_parentheses = binding_of(expr) < needed;
    buffer_puts(&printer->out, needs_parentheses ? "(" : "");
    print_expr(printer, expr);
    buffer_puts(&printer->out, needs_parentheses ? ")" : "");
}

static void print_cast(Printer *printer, const char *type, const Expr *operand)
{
    buffer_printf(&printer->out, "<%s>", type);
    print_within(printer, operand, PRECEDENCE_POWER);
}

static void print_operand(Printer *printer, const Expr *expr, Precedence needed)
{
    if (!expr->is_display) {
        print_within(printer, expr, needed);
        return;
    }
    bool needs_parentheses = needed > PRECEDENCE_UNARY;
    buffer_puts(&printer->out, needs_parentheses ? "(" : "");
    print_cast(printer, "object", expr);
    buffer_puts(&printer->out, needs_parentheses ? ")" : "");
}

void print_opaque(Printer *printer, const Expr *expr)
{
    print_operand(printer, expr, PRECEDENCE_CONDITIONAL);
}

static bool is_branching(const Expr *expr)
{
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_BOOL)
        return is_branching(expr->operands[0]);
    return expr->kind == EXPR_CONDITIONAL ||
           (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
}

/* Cython gives the temporary of `a or b` and of `1 if c else 2` the type of the parameter. For a
 * `const T&` that does not build, or points at a value that is gone. A cast to `bint` is dropped.
 */
static void print_argument(Printer *printer, const Expr *expr)
{
    TypeKind kind = expr->type->kind;
    if (kind == TYPE_BOOL && is_branching(expr)) {
        print_cast(printer, "int", expr);
        buffer_puts(&printer->out, " != 0");
    } else if ((kind == TYPE_INT || kind == TYPE_FLOAT) && is_branching(expr)) {
        print_cast(printer, printed_type(printer, expr->type), expr);
    } else {
        print_expr(printer, expr);
    }
}

static void print_call(Printer *printer, const char *callee, const Expr *expr)
{
    buffer_puts(&printer->out, callee);
    buffer_putc(&printer->out, '(');
    for (size_t i = 0; i < expr->count; i++) {
        buffer_puts(&printer->out, i ? ", " : "");
        print_argument(printer, expr->operands[i]);
    }
    buffer_putc(&printer->out, ')');
}

/* What follows an operand in the pattern tells how it must bind. */
static void print_pattern(Printer *printer, const Expr *expr)
{
    for (const char *at = expr->pattern; *at;) {
        size_t length = strcspn(at, "$");
        buffer_append(&printer->out, (Str){at, length});
        at += length;
        if (!*at)
            break;
        bool is_unpacked = at > expr->pattern && at[-1] == '*';
        char *end = NULL;
        const Expr *operand = expr->operands[strtoul(at + 1, &end, 10)];
        at = end;
        if (!is_unpacked && (*at == ',' || *at == ')'))
            print_argument(printer, operand);
        else
            print_operand(printer, operand,
                          *at && *at != ' ' ? PRECEDENCE_ATOM : PRECEDENCE_BIT_OR);
    }
}

static void print_binary(Printer *printer, const Expr *expr)
{
    const OperatorInfo *info = operator_info(expr->op);
    Precedence tighter = info->precedence + 1;
    bool groups_left = info->precedence != PRECEDENCE_COMPARE && expr->op != OP_POW;
    void (*print)(Printer *, const Expr *, Precedence) =
        expr->op == OP_IS ? print_within : print_operand;
    print(printer, expr->operands[0], groups_left ? info->precedence : tighter);
    buffer_printf(&printer->out, " %s ", info->symbol);
    print(printer, expr->operands[1], tighter);
}

static void print_conditional(Printer *printer, const Expr *expr)
{
    print_operand(printer, expr->operands[1], PRECEDENCE_OR);
    buffer_puts(&printer->out, " if ");
    print_operand(printer, expr->operands[0], PRECEDENCE_OR);
    buffer_puts(&printer->out, " else ");
    print_operand(printer, expr->operands[2], PRECEDENCE_CONDITIONAL);
}

void print_expr(Printer *printer, const Expr *expr)
{
    Buffer *out = &printer->out;
    switch (expr->kind) {
    case EXPR_LITERAL:
        print_literal(out, expr);
        break;
    case EXPR_VARIABLE:
        buffer_puts(out, expr->var->spelled);
        break;
    case EXPR_PATTERN:
        print_pattern(printer, expr);
        break;
    case EXPR_CALL:
        print_call(printer, expr->callee->spelled, expr);
        if (expr->callee->returns_address)
            buffer_puts(out, "[0]");
        break;
    case EXPR_BINARY:
        print_binary(printer, expr);
        break;
    case EXPR_UNARY:
        buffer_puts(out, expr->op == OP_NOT ? "not " : operator_info(expr->op)->symbol);
        print_operand(printer, expr->operands[0],
                      expr->op == OP_NOT ? PRECEDENCE_NOT : PRECEDENCE_POWER);
        break;
    case EXPR_CAST:
        print_cast(printer, printed_type(printer, expr->type), expr->operands[0]);
        break;
    case EXPR_CONDITIONAL:
        print_conditional(printer, expr);
        break;
    case EXPR_TUPLE:
    case EXPR_OPTIONAL:
        print_call(printer, printed_type(printer, expr->type), expr);
        break;
    case EXPR_NEW:
        print_call(printer,
                   string_format(out->arena, "%s.create", printed_type(printer, expr->type)), expr);
        break;
    }
}
