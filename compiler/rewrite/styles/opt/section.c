/* Imports, the definitions that rules added, the helpers, the copied functions, then the classes:
 *
 *     class NetOpt(Net, BaseOpt):
 *         _graft_opt = True
 *
 *         def __init__(self, obj):
 *             _graft_adopt(self, obj)
 *
 *         def forward(self, x): ... */
#include "compiler/rewrite/styles/opt/section.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/styles/flat.h"
#include "compiler/rewrite/styles/messages.h"
#include "compiler/rewrite/text/layout.h"

typedef struct {
    Transplant transplant;
    Arena *arena;
    const AstTree *tree;
    Str margin; /* of the file's top level */
    const DefinitionVec *definitions;
    EditedText edited;
} Section;

/* Where the start of a line of the working copy went. What was inserted there comes before it. */
static uint32_t offset_after_edits(const EditedText *edited, uint32_t offset)
{
    size_t low = 0;
    size_t high = edited->segments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (edited->segments.items[middle].before.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == edited->segments.count)
        return (uint32_t)edited->text.length;
    const Segment *segment = &edited->segments.items[low];
    return segment->now.start + (segment->copied ? offset - segment->before.start : 0);
}

static void append_lines(Buffer *out, Str lines)
{
    buffer_append(out, lines);
    if (!str_ends_with(lines, "\n") && !str_ends_with(lines, "\r"))
        buffer_putc(out, '\n');
}

static void append_copy(const Section *section, Buffer *out, const AstNode *node)
{
    const SourceFile *file = section->tree->file;
    Span lines = span_of_lines(file, (Span){layout_statement_start(file, node), node->span.end});
    append_lines(out,
                 str_slice(section->edited.text, offset_after_edits(&section->edited, lines.start),
                           offset_after_edits(&section->edited, lines.end)));
}

static void append_generated(const Section *section, Buffer *out, Str margin, const char *text)
{
    buffer_puts(out, opt_reindent(section->arena, section->tree, margin, text));
}

/* Adapters stay in the file as if they were the source's own; the rest is written afresh. */
static void append_functions(const Section *section, Buffer *out, bool adapters)
{
    VEC_EACH (Definition *const, item, section->definitions) {
        const Definition *definition = *item;
        bool is_adapter =
            !str_starts_with(str_from(copy_name(section->arena, definition)), OPT_PREFIX);
        if (definition->is_copied && !definition->cls && is_adapter == adapters) {
            buffer_puts(out, "\n\n");
            append_copy(section, out, definition->node);
        }
    }
}

static void append_heading(Section *section, Buffer *out, const Class *cls)
{
    Rewrite *rewrite = section->transplant.rewrite;
    buffer_printf(out, "\n\n%.*sclass %sOpt(%s", STR_ARG(section->margin), cls->short_name,
                  cls->short_name);
    VEC_EACH (const Class *const, base, &cls->bases) {
        if (opt_has_subclass(rewrite, *base))
            buffer_printf(out, ", %s", transplant_subclass_name(&section->transplant, *base));
    }
    buffer_puts(out, "):\n");

    const SourceFile *file = section->tree->file;
    uint32_t first = layout_statement_start(file, cls->definition.node->class_def.body.items[0]);
    bool has_own_line = layout_starts_line(file, first);
    const char *level = has_own_line ? "" : "    ";
    const char *steps = opt_step_names(rewrite, section->transplant.unit);
    Buffer body = {.arena = section->arena};
    buffer_printf(&body, "%s" OPT_MARK " = True\n\n%sdef __init__(self, obj):\n", level, level);
    buffer_printf(&body, "%s    " OPT_PREFIX "adopt(self, obj)\n", level);
    if (steps)
        buffer_printf(&body, "%s    " OPT_PREFIX "edit(self%s)\n", level, steps);
    append_generated(section, out, source_indent_at(file, first), buffer_text(&body).data);
}

/* `__call__ = forward` must mean the copy too. */
static void append_aliases(const Section *section, Buffer *out, const Class *cls, const Map *copied)
{
    const SourceFile *file = section->tree->file;
    AST_EACH (statement, cls->definition.node->class_def.body) {
        if (statement->kind != AST_ASSIGN || statement->assign.value->kind != AST_NAME ||
            !map_get_pointer(copied, statement->assign.value->name.id))
            continue;
        buffer_printf(out, "\n%.*s%.*s\n", STR_ARG(source_indent_at(file, statement->span.start)),
                      STR_ARG(source_slice(file, statement->span)));
    }
}

static void append_classes(Section *section, Buffer *out, const ClassVec *classes)
{
    size_t next = 0;
    VEC_EACH (const Class *const, cls, classes) {
        append_heading(section, out, *cls);
        Map copied = {0};
        for (; next < section->definitions->count; next++) {
            const Definition *definition = section->definitions->items[next];
            if (definition->cls && definition->cls != *cls)
                break;
            if (definition->cls && definition->is_copied) {
                buffer_putc(out, '\n');
                append_copy(section, out, definition->node);
                if (!str_starts_with(str_from(definition->name), "__"))
                    map_put_pointer(section->arena, &copied, definition->name, out);
            }
        }
        append_aliases(section, out, *cls, &copied);
    }
}

static bool is_import(const AstNode *statement)
{
    return statement->kind == AST_IMPORT || statement->kind == AST_IMPORT_FROM;
}

static bool is_needed_import(const Section *section, const AstNode *statement)
{
    const Scopes *scopes = unit_scopes(section->transplant.rewrite, section->transplant.unit);
    AST_EACH (alias, statement->import.names) {
        const Variable *variable = scopes_variable(scopes, alias);
        if (!variable || map_get_pointer(&section->transplant.mentioned, variable->name))
            return true;
    }
    return false;
}

/* Those that the rules added to the working copy, and those of other files' copies. */
static void append_imports(Section *section, Buffer *out)
{
    const Transplant *transplant = &section->transplant;
    const AstTree *sent = transplant->rewrite->opt->sent[transplant->unit->index];
    Map present = {0};
    AST_EACH (statement, sent->root->module.body) {
        if (is_import(statement))
            map_put(section->arena, &present, source_slice(sent->file, statement->span), &present);
    }
    Buffer lines = {.arena = section->arena};
    AST_EACH (statement, section->tree->root->module.body) {
        Str text = source_slice(section->tree->file, statement->span);
        if (is_import(statement) && !map_get(&present, text) &&
            is_needed_import(section, statement))
            buffer_printf(&lines, "%.*s%.*s\n", STR_ARG(section->margin), STR_ARG(text));
    }
    VEC_EACH (const char *const, line, &transplant->imports) {
        if (!map_get(&present, str_from(*line)))
            buffer_printf(&lines, "%.*s%s\n", STR_ARG(section->margin), *line);
    }
    if (lines.length > 0)
        buffer_printf(out, "\n\n%s", buffer_text(&lines).data);
}

static void claim_names(Section *section, const ClassVec *classes)
{
    Rewrite *rewrite = section->transplant.rewrite;
    const Scope *module = scopes_module(unit_scopes(rewrite, section->transplant.unit));
    VEC_EACH (const Class *const, cls, classes) {
        const char *name = string_format(section->arena, "%sOpt", (*cls)->short_name);
        const Variable *variable = scope_lookup(module, intern_string(rewrite->comp, name));
        if (variable && variable->definitions.count > 0)
            diag_report(rewrite->comp, &opt_name_taken, section->tree->file,
                        variable->definitions.items[0]->span, name);
        graph_number_name(section->arena, &section->transplant.taken, name);
    }
    VEC_EACH (Definition *const, definition, section->definitions) {
        if ((*definition)->is_copied && !(*definition)->cls)
            graph_number_name(section->arena, &section->transplant.taken,
                              copy_name(section->arena, *definition));
    }
}

static void edit_copies(Section *section)
{
    Rewrite *rewrite = section->transplant.rewrite;
    Unit *unit = section->transplant.unit;
    VEC_EACH (Definition *const, definition, section->definitions) {
        if ((*definition)->is_copied)
            transplant_definition(&section->transplant, *definition);
    }
    AstVec entries = graph_entries(rewrite, unit);
    VEC_EACH (const AstNode *const, function, &entries)
        flatten_function(rewrite, unit, *function);
    section->edited = edits_apply(unit->edits);
}

Str section_write(Rewrite *rewrite, Unit *unit, const Copies *copies)
{
    Section section = {
        .transplant = {.rewrite = rewrite, .unit = unit},
        .arena = rewrite->arena,
        .tree = unit_tree(rewrite, unit),
        .definitions = &copies->by_unit[unit->index],
    };
    if (!section.tree->root->first_child)
        return STR("");
    section.margin = source_indent_at(unit->file, section.tree->root->first_child->span.start);
    ClassVec classes = opt_classes_of(rewrite, unit);
    claim_names(&section, &classes);
    edit_copies(&section);

    Buffer own = {.arena = section.arena};
    append_functions(&section, &own, false);
    append_classes(&section, &own, &classes);
    Buffer out = {.arena = section.arena};
    if (own.length == 0)
        return STR("");
    append_imports(&section, &out);
    append_functions(&section, &out, true);
    StringVec helpers = opt_support_for(section.arena, unit->framework, buffer_text(&own));
    VEC_EACH (const char *const, helper, &helpers) {
        buffer_puts(&out, "\n\n");
        append_generated(&section, &out, section.margin, *helper);
    }
    buffer_append(&out, buffer_text(&own));
    return buffer_text(&out);
}
