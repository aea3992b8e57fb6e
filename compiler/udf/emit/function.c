#include "compiler/udf/emit/function.h"
#include "compiler/udf/emit/types.h"
#include <string.h>

enum {
    INDENT = 4,
    MAX_DEPTH = 60, /* Cython recurses over blocks, within Python's limit */
    LINE_WIDTH = 100,
};

static void begin_line(Writer *writer, unsigned depth)
{
    buffer_repeat(&writer->printer.out, ' ', (size_t)depth * INDENT);
}

/* `source` is 0 for a line that cannot fail, or whose caller is to blame. */
static void end_line(Writer *writer, uint32_t source)
{
    buffer_putc(&writer->printer.out, '\n');
    writer->line_count++;
    if (source)
        VEC_PUSH(writer->printer.out.arena, &writer->lines, (LinePair){writer->line_count, source});
}

static void write_line(Writer *writer, unsigned depth, const char *text)
{
    begin_line(writer, depth);
    buffer_puts(&writer->printer.out, text);
    end_line(writer, 0);
}

/* "HEAD a, b, c", on as many lines as it takes. */
static void write_list(Writer *writer, unsigned depth, const char *head, const StringVec *items)
{
    Buffer *out = &writer->printer.out;
    for (size_t i = 0; i < items->count;) {
        size_t start = out->length;
        begin_line(writer, depth);
        buffer_printf(out, "%s %s", head, items->items[i++]);
        while (i < items->count && out->length - start + strlen(items->items[i]) + 2 <= LINE_WIDTH)
            buffer_printf(out, ", %s", items->items[i++]);
        end_line(writer, 0);
    }
}

static void add_to_group(Arena *arena, Map *groups, const char *head, const char *item)
{
    StringVec *group = map_get(groups, str_from(head));
    if (!group) {
        group = ARENA_NEW(arena, StringVec);
        map_put(arena, groups, str_from(head), group);
    }
    VEC_PUSH(arena, group, item);
}

/* Objects start as None: whether a variable is bound is tracked by flags, not by Cython. */
static const char *declarator(Arena *arena, const Var *var)
{
    TypeKind kind = var_type(var)->kind;
    if (kind == TYPE_OBJECT)
        return string_format(arena, "%s = None", var->spelled);
    return kind == TYPE_BOOL && !var->site ? string_format(arena, "%s = False", var->spelled)
                                           : var->spelled;
}

static void write_declarations(Writer *writer, const Function *function, unsigned depth)
{
    Arena *arena = writer->printer.out.arena;
    Map groups = {0};
    Map seen = {0};
    VEC_EACH (Var *, var, &function->nonlocals) {
        if ((*var)->spelled && !map_get_pointer(&seen, *var))
            add_to_group(arena, &groups, (*var)->owner ? "nonlocal" : "global", (*var)->spelled);
        map_put_pointer(arena, &seen, *var, *var);
    }
    VEC_EACH (Var *, item, &function->locals) {
        const Var *var = *item;
        if (var->spelled && !var->is_parameter && !var->needs_no_declaration)
            add_to_group(
                arena, &groups,
                string_format(arena, "cdef %s", printed_type(&writer->printer, var_type(var))),
                declarator(arena, var));
    }
    MAP_EACH (group, &groups)
        write_list(writer, depth, group->key, group->value);
}

static void write_block(Writer *writer, const Block *block, unsigned depth);

static void write_suite(Writer *writer, const Stmt *header, const Block *block, unsigned depth)
{
    buffer_putc(&writer->printer.out, ':');
    end_line(writer, header->line);
    if (depth >= MAX_DEPTH && !writer->too_deep_at)
        writer->too_deep_at = header->line;
    if (header->function)
        write_declarations(writer, header->function, depth + 1);
    write_block(writer, block, depth + 1);
}

static void write_else(Writer *writer, const Stmt *statement, unsigned depth)
{
    Buffer *out = &writer->printer.out;
    while (statement->kind == STMT_IF && statement->orelse.count == 1 &&
           statement->orelse.items[0]->kind == STMT_IF) {
        statement = statement->orelse.items[0];
        begin_line(writer, depth);
        buffer_puts(out, "elif ");
        print_expr(&writer->printer, statement->value);
        write_suite(writer, statement, &statement->body, depth);
    }
    if (!statement->orelse.count)
        return;
    begin_line(writer, depth);
    buffer_puts(out, "else");
    write_suite(writer, statement, &statement->orelse, depth);
}

static bool takes_keyword(const Var *parameter)
{
    const AstNode *node = parameter->site;
    if (!node || node->kind != AST_ARG)
        return false;
    const AstNode *args = node->parent;
    return node != args->arguments.vararg && node != args->arguments.kwarg &&
           ast_index_in(args->arguments.posonlyargs, node) == args->arguments.posonlyargs.count;
}

/* A parameter that could not keep its name must still answer to it. */
static void write_keyword_names(Writer *writer, const Stmt *def, unsigned depth)
{
    Buffer names = {.arena = writer->printer.out.arena};
    VEC_EACH (Var *, item, &def->function->parameters) {
        const Var *var = *item;
        if (takes_keyword(var) && !string_equal(var->name, var->spelled))
            buffer_printf(&names, "%s\"%s\": \"%s\"", names.length ? ", " : "", var->name,
                          var->spelled);
    }
    const char *function = def->value->operands[0]->var->spelled;
    if (names.length)
        write_line(writer, depth,
                   string_format(names.arena, "%s = py_renaming(%s, {%s})", function, function,
                                 buffer_text(&names).data));
}

static void write_own_name(Writer *writer, const Stmt *def, unsigned depth)
{
    const Function *function = def->function;
    const char *spelled = def->value->operands[0]->var->spelled;
    if (ast_is_function(function->node) && !string_equal(spelled, function->name))
        write_line(writer, depth,
                   string_format(writer->printer.out.arena, "%s.__name__ = \"%s\"", spelled,
                                 function->name));
}

static void write_filled_return(Writer *writer, const Stmt *statement, unsigned depth)
{
    begin_line(writer, depth);
    buffer_puts(&writer->printer.out, "graft_result[0] = ");
    print_expr(&writer->printer, statement->value);
    end_line(writer, statement->line);
    write_line(writer, depth, "return graft_result");
}

static void write_statement(Writer *writer, const Stmt *statement, unsigned depth)
{
    static const char *const keywords[STMT_DEF + 1] = {
        [STMT_RETURN] = "return ", [STMT_IF] = "if ", [STMT_WHILE] = "while ", [STMT_FOR] = "for "};
    Buffer *out = &writer->printer.out;
    StmtKind kind = statement->kind;
    if (kind == STMT_RETURN && writer->function->fills_result) {
        write_filled_return(writer, statement, depth);
        return;
    }
    begin_line(writer, depth);
    buffer_puts(out, keywords[kind] ? keywords[kind] : "");
    if (kind == STMT_ASSIGN || kind == STMT_FOR) {
        buffer_puts(out, statement->target->spelled);
        buffer_puts(out, kind == STMT_FOR ? " in " : " = ");
    }
    (kind == STMT_FOR ? print_opaque : print_expr)(&writer->printer, statement->value);
    if (kind == STMT_CLAUSE && statement->target)
        buffer_printf(out, " as %s", statement->target->spelled);
    if (kind == STMT_SIMPLE || kind == STMT_ASSIGN || kind == STMT_RETURN) {
        end_line(writer, statement->line);
        return;
    }
    write_suite(writer, statement,
                statement->function ? &statement->function->body : &statement->body, depth);
    write_else(writer, statement, depth);
    if (statement->function) {
        write_keyword_names(writer, statement, depth);
        write_own_name(writer, statement, depth);
    }
}

static void write_block(Writer *writer, const Block *block, unsigned depth)
{
    if (!block->count)
        write_line(writer, depth, "pass");
    VEC_EACH (Stmt *, statement, block)
        write_statement(writer, *statement, depth);
}

static const char *exception_clause(const Type *result)
{
    switch (result->kind) {
    case TYPE_NONE:
    case TYPE_BOOL:
        return " except -1";
    case TYPE_INT:
    case TYPE_FLOAT:
        return " except? -1";
    case TYPE_OBJECT:
        return "";
    default:
        return " except *";
    }
}

void write_function(Writer *writer, const Function *function)
{
    Printer *printer = &writer->printer;
    static const char *const locks[] = {
        [LOCK_HELD] = "", [LOCK_FREE] = " nogil", [LOCK_TAKEN] = " with gil"};
    const Type *result = function_result(function);
    writer->function = function;
    write_line(writer, 0, "");
    write_line(writer, 0, "");
    buffer_printf(&printer->out, "cdef %s%s %s%s(", function->is_inline ? "inline " : "",
                  result->kind == TYPE_NONE ? "int" : printed_type(printer, result),
                  function->returns_address ? "*" : "", function->spelled);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const Var *parameter = function->parameters.items[i];
        buffer_printf(&printer->out, "%s%s %s", i ? ", " : "",
                      printed_type(printer, var_type(parameter)), parameter->spelled);
    }
    if (function->fills_result)
        buffer_printf(&printer->out, "%s%s *graft_result", function->parameters.count ? ", " : "",
                      printed_type(printer, result));
    buffer_printf(&printer->out,
                  ")%s%s:", function->returns_address ? " except NULL" : exception_clause(result),
                  locks[function->lock]);
    end_line(writer, 0);
    write_declarations(writer, function, 1);
    write_block(writer, &function->body, 1);
}
