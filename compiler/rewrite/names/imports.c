#include "compiler/rewrite/names/imports.h"
#include "compiler/rewrite/names/import_order.h"
#include "compiler/rewrite/text/syntax.h"
#include <string.h>

Import import_of(Arena *arena, const AstNode *alias)
{
    const AstNode *statement = alias->parent;
    if (statement->kind == AST_IMPORT)
        return (Import){alias->alias.name, NULL, alias->alias.asname};
    Buffer module = {.arena = arena};
    buffer_repeat(&module, '.', (size_t)statement->import.level);
    buffer_puts(&module, statement->import.module ? statement->import.module : "");
    return (Import){buffer_text(&module).data, alias->alias.name, alias->alias.asname};
}

const char *import_bound_name(Arena *arena, const Import *import)
{
    if (import->alias)
        return import->alias;
    return import->member ? import->member : dotted_first(arena, import->module);
}

const char *import_target(Arena *arena, const Import *import)
{
    if (!import->member)
        return import->alias ? import->module : dotted_first(arena, import->module);
    const char *dot = str_ends_with(str_from(import->module), ".") ? "" : ".";
    return string_format(arena, "%s%s%s", import->module, dot, import->member);
}

bool import_equal(const Import *left, const Import *right)
{
    return string_equal(left->module, right->module) &&
           (left->member == right->member || string_equal(left->member, right->member)) &&
           (left->alias == right->alias || string_equal(left->alias, right->alias));
}

static bool is_import(const AstNode *statement)
{
    return statement->kind == AST_IMPORT || statement->kind == AST_IMPORT_FROM;
}

static const char *imported_item(Arena *arena, const Import *import)
{
    const char *name = import->member ? import->member : import->module;
    return import->alias ? string_format(arena, "%s as %s", name, import->alias) : name;
}

/* from torch.nn import Conv2d, ReLU  ->  from torch.nn import Conv2d, GELU, ReLU */
static void extend_import(Rewrite *rewrite, Unit *unit, const AstNode *statement,
                          const Import *import)
{
    const AstList *names = &statement->import.names;
    const AstNode *last = names->items[names->count - 1];
    const char *separator = ", ";
    if (layout_starts_line(unit->file, last->span.start) && statement->span.end > last->span.end)
        separator = string_format(rewrite->arena, ",\n%.*s",
                                  STR_ARG(source_indent_at(unit->file, last->span.start)));
    const char *item = imported_item(rewrite->arena, import);
    AST_EACH (name, *names) {
        if (import_compare_members(rewrite, name->alias.name, import->member) > 0) {
            edit_insert(unit->edits, name->span.start,
                        code_format(rewrite->arena, "%s%s", item, separator));
            return;
        }
    }
    edit_insert(unit->edits, last->span.end, code_format(rewrite->arena, "%s%s", separator, item));
}

/* The start of the comments that belong to the first statement, but for `#!` and an encoding. */
static uint32_t top_of_code(const SourceFile *file, const AstNode *first)
{
    uint32_t line = source_line_at(file, layout_statement_start(file, first));
    for (; line > 1; line--) {
        Span above = source_line_span(file, line - 1);
        const char *text = file->text.data + layout_skip_blanks(file, above.start);
        const char *coding = line <= 3 ? strstr(text, "coding") : NULL;
        if (text[0] != '#' || text[1] == '!' || (coding && coding < file->text.data + above.end))
            break;
    }
    return file->line_starts[line - 1];
}

/* The file's head: what precedes its first class or function. */
typedef struct {
    AstVec imports;             /* the first unbroken run of them */
    const AstNode *last_import; /* of the whole head; it may be an `if` or `try` that has one */
    const AstNode *code;        /* the first statement that is not a docstring or in the run */
    const char *indent;
} Head;

static bool holds_import(const AstNode *statement)
{
    for (const AstNode *node = statement; node; node = ast_next(node, statement)) {
        if (is_import(node))
            return true;
    }
    return false;
}

static Head head_of(Rewrite *rewrite, Unit *unit)
{
    Head head = {.indent = ""};
    const AstNode *module = unit_tree(rewrite, unit)->root;
    AST_EACH (statement, module->module.body) {
        if (statement == module->first_child) {
            Str indent = source_indent_at(unit->file, statement->span.start);
            head.indent = str_copy(rewrite->arena, indent);
            if (ast_is_docstring(statement))
                continue;
        }
        if (is_import(statement) && !head.code)
            VEC_PUSH(rewrite->arena, &head.imports, statement);
        else if (!head.code)
            head.code = statement;
        if (ast_is_function(statement) || statement->kind == AST_CLASS_DEF)
            break;
        if (holds_import(statement))
            head.last_import = statement;
    }
    return head;
}

/* A statement that is to be added. */
typedef struct {
    Import first;
    ImportSection section;
    const char *text;
} NewImport;

typedef VEC(NewImport) NewImportVec;

static Import first_import_of(Arena *arena, const AstNode *statement)
{
    return import_of(arena, statement->import.names.items[0]);
}

static bool precedes(Rewrite *rewrite, const Import *left, const Import *right)
{
    int order = (int)import_section(rewrite, left) - (int)import_section(rewrite, right);
    return (order ? order : import_compare(rewrite, left, right)) < 0;
}

static ImportVec in_order(Rewrite *rewrite, const ImportVec *imports)
{
    ImportVec sorted = {0};
    VEC_EACH (const Import, import, imports) {
        VEC_PUSH(rewrite->arena, &sorted, *import);
        size_t at = sorted.count - 1;
        for (; at > 0 && precedes(rewrite, import, &sorted.items[at - 1]); at--)
            sorted.items[at] = sorted.items[at - 1];
        sorted.items[at] = *import;
    }
    return sorted;
}

static bool extend_any(Rewrite *rewrite, Unit *unit, const Head *head, NewImportVec *added,
                       const Import *import)
{
    VEC_EACH (const AstNode *const, statement, &head->imports) {
        Import existing = first_import_of(rewrite->arena, *statement);
        if (imports_share_statement(rewrite, &existing, import)) {
            extend_import(rewrite, unit, *statement, import);
            return true;
        }
    }
    VEC_EACH (NewImport, earlier, added) {
        if (imports_share_statement(rewrite, &earlier->first, import)) {
            earlier->text = string_format(rewrite->arena, "%s, %s", earlier->text,
                                          imported_item(rewrite->arena, import));
            return true;
        }
    }
    return false;
}

/* Those that no statement of the file can take, in order. */
static NewImportVec new_statements(Rewrite *rewrite, Unit *unit, const Head *head,
                                   const ImportVec *imports)
{
    Arena *arena = rewrite->arena;
    NewImportVec added = {0};
    ImportVec sorted = in_order(rewrite, imports);
    VEC_EACH (const Import, import, &sorted) {
        if (extend_any(rewrite, unit, head, &added, import))
            continue;
        const char *item = imported_item(arena, import);
        const char *text = import->member
                               ? string_format(arena, "from %s import %s", import->module, item)
                               : string_format(arena, "import %s", item);
        VEC_PUSH(arena, &added, (NewImport){*import, import_section(rewrite, import), text});
    }
    return added;
}

/* An import of the file, and the side on which a new one goes. */
typedef struct {
    const AstNode *statement;
    ImportSection section;
    bool is_before;
} Place;

/* Within its section if the file has that, so that it also looks right among unsorted imports. */
static Place place_of(Rewrite *rewrite, const Head *head, const NewImport *import)
{
    Place place = {0};
    VEC_EACH (const AstNode *const, statement, &head->imports) {
        Import existing = first_import_of(rewrite->arena, *statement);
        ImportSection section = import_section(rewrite, &existing);
        bool is_earlier = precedes(rewrite, &existing, &import->first);
        bool has_section = place.statement && place.section == import->section;
        if (!place.statement ||
            (section == import->section ? is_earlier || !has_section : is_earlier && !has_section))
            place = (Place){*statement, section, !is_earlier};
    }
    return place;
}

static void insert_line(Unit *unit, Place place, const Code *code)
{
    if (place.is_before)
        edit_statement_before(unit->edits, place.statement, code);
    else
        edit_statement_after(unit->edits, place.statement, code);
}

static void insert_among(Rewrite *rewrite, Unit *unit, const Head *head, const NewImportVec *added)
{
    for (size_t i = 0; i < added->count; i++) {
        const NewImport *import = &added->items[i];
        Place place = place_of(rewrite, head, import);
        /* The first of a new section, seen from the file's own imports, is set off from them. */
        size_t neighbour = place.is_before ? i + 1 : i - 1;
        bool needs_gap =
            place.section != import->section && !*head->indent &&
            (neighbour >= added->count || added->items[neighbour].section != import->section) &&
            layout_starts_line(unit->file, place.statement->span.start) &&
            layout_ends_line(unit->file, place.statement->span.end);
        insert_line(unit, place,
                    code_format(rewrite->arena, "%s%s%s", needs_gap && !place.is_before ? "\n" : "",
                                import->text, needs_gap && place.is_before ? "\n" : ""));
    }
}

static void insert_at_top(Rewrite *rewrite, Unit *unit, const Head *head, const NewImportVec *added)
{
    Code *code = code_create(rewrite->arena);
    for (size_t i = 0; i < added->count; i++) {
        bool starts_section = i > 0 && added->items[i - 1].section != added->items[i].section;
        code_printf(code, "%s%s%s\n", starts_section ? "\n" : "", head->indent,
                    added->items[i].text);
    }
    bool is_definition = ast_is_function(head->code) || head->code->kind == AST_CLASS_DEF;
    code_puts(code, is_definition ? "\n\n" : "\n");
    edit_insert_first(unit->edits, top_of_code(unit->file, head->code), code);
}

/* Writes `text`, which is indented by four spaces a level, as the file indents. */
static void put_definition(Code *code, const char *text, const char *indent, Str step)
{
    while (*text) {
        size_t spaces = strspn(text, " ");
        size_t length = strcspn(text, "\n");
        if (length > spaces) {
            code_puts(code, indent);
            for (size_t level = 0; level < spaces / 4; level++)
                code_printf(code, "%.*s", STR_ARG(step));
            code_printf(code, "%.*s", (int)(length - spaces / 4 * 4), text + spaces / 4 * 4);
        }
        code_puts(code, "\n");
        text += length + (text[length] == '\n');
    }
}

static void insert_definitions(Rewrite *rewrite, Unit *unit, const Head *head,
                               const StringVec *definitions)
{
    Str step = indent_step(unit_tree(rewrite, unit));
    const SourceFile *file = unit->file;
    uint32_t offset = head->last_import ? span_of_lines(file, head->last_import->span).end
                                        : top_of_code(file, head->code);
    Code *code = code_create(rewrite->arena);
    VEC_EACH (const char *const, definition, definitions) {
        code_puts(code, head->last_import ? "\n\n" : "");
        put_definition(code, *definition, head->indent, step);
        code_puts(code, head->last_import ? "" : "\n\n");
    }
    uint32_t line = source_line_at(file, offset);
    for (uint32_t next = line; head->last_import && next < line + 2; next++) {
        Span span = source_line_span(file, next < file->line_count ? next : file->line_count);
        if (layout_skip_blanks(file, span.start) < span.end) {
            code_puts(code, next == line ? "\n\n" : "\n");
            break;
        }
    }
    edit_insert(unit->edits, offset, code);
}

void imports_insert(Rewrite *rewrite, Unit *unit, const ImportVec *imports,
                    const StringVec *definitions)
{
    Head head = head_of(rewrite, unit);
    if (!head.code)
        return;
    NewImportVec added = new_statements(rewrite, unit, &head, imports);
    if (head.imports.count > 0)
        insert_among(rewrite, unit, &head, &added);
    else if (added.count > 0)
        insert_at_top(rewrite, unit, &head, &added);
    if (definitions->count > 0)
        insert_definitions(rewrite, unit, &head, definitions);
}
