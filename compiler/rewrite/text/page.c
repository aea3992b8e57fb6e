#include "compiler/rewrite/text/page.h"

enum {
    TAB_WIDTH = 4,
};

typedef enum {
    UNDECIDED,
    FLAT,
    BROKEN,
} Choice;

struct Group {
    GroupKind kind;
    Group *outer;
    Group *enclosure; /* the nearest outer one that has brackets or may have them */
    size_t end;       /* the index after its last mark */
    bool is_unbroken;
    bool is_forced;
    Choice choice;
};

typedef enum {
    MARK_OPEN,
    MARK_TEXT,
    MARK_UNMEASURED_TEXT,
    MARK_TEXT_IF_BROKEN,
    MARK_BREAK,
    MARK_INDENT,
} MarkKind;

struct Mark {
    MarkKind kind;
    Group *group;
    Str text;
    int levels;
};

size_t text_width(Str text)
{
    size_t width = str_count_characters(text);
    for (size_t i = 0; i < text.length; i++)
        width += text.data[i] == '\t' ? TAB_WIDTH - 1 : 0;
    return width;
}

static void add(Page *page, MarkKind kind, Str text)
{
    VEC_PUSH(page->arena, &page->marks, (Mark){kind, page->open, text, 0});
}

void page_text(Page *page, Str text)
{
    add(page, MARK_TEXT, text);
}

void page_unmeasured_text(Page *page, Str text)
{
    add(page, MARK_UNMEASURED_TEXT, text);
}

void page_text_if_broken(Page *page, Str text)
{
    add(page, MARK_TEXT_IF_BROKEN, text);
}

void page_break(Page *page, const char *flat)
{
    add(page, MARK_BREAK, str_from(flat));
}

void page_indent(Page *page, int levels)
{
    VEC_PUSH(page->arena, &page->marks, (Mark){MARK_INDENT, page->open, {0}, levels});
}

static bool is_optional(const Group *group)
{
    return group->kind == GROUP_IF_NEEDED || group->kind == GROUP_IF_IT_HELPS;
}

static Group *enclosure_of(Group *group)
{
    bool encloses = !group || group->kind == GROUP_BRACKETS || group->kind >= GROUP_IF_LONG;
    return encloses ? group : group->enclosure;
}

void page_open(Page *page, GroupKind kind)
{
    Group *group = ARENA_NEW(page->arena, Group);
    *group = (Group){kind, page->open, enclosure_of(page->open)};
    group->is_unbroken = kind == GROUP_UNBROKEN || (page->open && page->open->is_unbroken);
    page->open = group;
    add(page, MARK_OPEN, (Str){0});
}

void page_close(Page *page)
{
    page->open->end = page->marks.count;
    page->open = page->open->outer;
}

bool page_force(Page *page)
{
    for (Group *group = page->open; group && !is_optional(group); group = group->outer)
        group->is_forced = true;
    return page->open && !page->open->is_unbroken && page->open->kind != GROUP_OPERATORS &&
           !is_optional(page->open);
}

typedef struct {
    const Page *page;
    Margins margins;
    Buffer *out; /* NULL in a trial */
    size_t column;
    int depth;
    bool has_overflowed;
} Printer;

static bool cannot_break(const Group *group)
{
    const Group *enclosure = group->enclosure;
    bool is_exposed = !enclosure || (enclosure->kind >= GROUP_IF_LONG && enclosure->choice == FLAT);
    return group->is_unbroken || (group->kind == GROUP_OPERATORS && is_exposed);
}

static size_t margin(const Printer *printer)
{
    return text_width(printer->margins.indent) +
           (size_t)printer->depth * text_width(printer->margins.step);
}

/* Whether the rest of the line fits if the group that opens at `start` is flat. */
static bool fits(const Printer *printer, size_t start)
{
    const Mark *marks = printer->page->marks.items;
    const Group *group = marks[start].group;
    size_t column = printer->column;
    for (size_t i = start; i < printer->page->marks.count && column <= printer->margins.width;
         i++) {
        const Group *owner = marks[i].group;
        bool is_inside = i < group->end;
        if (marks[i].kind == MARK_BREAK && is_inside && is_optional(group) &&
            owner->kind == GROUP_BRACKETS) {
            if (group->kind == GROUP_IF_IT_HELPS)
                return true;
            column = margin(printer) + 1; /* of the closing bracket */
            i = owner->end - 1;
            continue;
        }
        bool breaks = !is_inside && owner && owner->choice != FLAT && !cannot_break(owner);
        if (marks[i].kind == MARK_BREAK && breaks)
            return true;
        if (marks[i].kind == MARK_TEXT_IF_BROKEN ? breaks : marks[i].kind != MARK_UNMEASURED_TEXT)
            column += text_width(marks[i].text);
    }
    return column <= printer->margins.width;
}

static void print_marks(Printer *printer, size_t start, size_t end);

static bool fits_broken(const Printer *printer, size_t start)
{
    Mark *marks = printer->page->marks.items;
    Printer trial = *printer;
    trial.out = NULL;
    trial.has_overflowed = false;
    marks[start].group->choice = BROKEN;
    print_marks(&trial, start + 1, printer->page->marks.count);
    for (size_t i = start; i < printer->page->marks.count; i++) {
        if (marks[i].kind == MARK_OPEN)
            marks[i].group->choice = UNDECIDED;
    }
    return !trial.has_overflowed;
}

static Choice choose(const Printer *printer, size_t start)
{
    const Group *group = printer->page->marks.items[start].group;
    if (cannot_break(group) || (!group->is_forced && fits(printer, start)))
        return FLAT;
    return group->kind != GROUP_IF_IT_HELPS || fits_broken(printer, start) ? BROKEN : FLAT;
}

static void put(Printer *printer, Str text)
{
    printer->column += text_width(text);
    printer->has_overflowed |= printer->column > printer->margins.width;
    if (printer->out)
        buffer_append(printer->out, text);
}

static void start_line(Printer *printer)
{
    if (printer->out)
        buffer_putc(printer->out, '\n');
    printer->column = 0;
    put(printer, printer->margins.indent);
    for (int level = 0; level < printer->depth; level++)
        put(printer, printer->margins.step);
}

static void print_marks(Printer *printer, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        const Mark *mark = &printer->page->marks.items[i];
        bool is_broken = mark->group && mark->group->choice == BROKEN;
        if (mark->kind == MARK_OPEN && mark->group)
            mark->group->choice = choose(printer, i);
        else if (mark->kind == MARK_INDENT)
            printer->depth += is_broken ? mark->levels : 0;
        else if (mark->kind == MARK_BREAK && is_broken)
            start_line(printer);
        else if (mark->kind != MARK_TEXT_IF_BROKEN || is_broken)
            put(printer, mark->text);
    }
}

Str page_print(Page *page, Margins margins)
{
    Buffer out = {.arena = page->arena};
    Printer printer = {page, margins, &out, text_width(margins.indent), 0, false};
    print_marks(&printer, 0, page->marks.count);
    return buffer_text(&out);
}
