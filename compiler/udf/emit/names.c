#include "compiler/udf/emit/names.h"
#include "compiler/udf/symbols.h"
#include <ctype.h>
#include <string.h>

enum {
    MAX_NAME_LENGTH = 80,
};

static const char keywords[] =
    "include ctypedef cdef cpdef cimport DEF IF ELIF ELSE NULL sizeof typeid print exec lambda";

/* Cython's types and modifiers, and what the generated functions refer to. */
static const char reserved[] =
    "new by extern public api inline const volatile struct union enum nogil gil signed unsigned "
    "long short int char double float void object bint size_t ssize_t Py_ssize_t Py_hash_t Py_UCS4 "
    "Py_UNICODE Py_tss_t ptrdiff_t complex readonly packed fused cppclass namespace operator "
    "noexcept cython bool string int64_t range isinstance AssertionError graft libm vertex_values "
    "mailbox Context Fragment";

/* What the frame and support.pxi refer to, which a local may hide. */
static const char reserved_in_module[] =
    "start_query begin_query end_query Init PEval IncEval TypeError "
    "hasattr property type str bytes bytearray tuple slice "
    "list dict set frozenset len zip getattr iter next repr all any id hash callable staticmethod "
    "enumerate Exception ValueError";

static bool is_word_byte(char byte)
{
    return !(byte & 0x80) && (isalnum((unsigned char)byte) || byte == '_');
}

bool name_is_plain(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_word_byte(*at))
            return false;
    return !words_contain(keywords, name);
}

static const char *identifier_like(Arena *arena, const char *wanted, bool is_local)
{
    Str text = str_from(wanted);
    bool is_ours = str_starts_with(text, "py_") || str_starts_with(text, "graft_") ||
                   str_starts_with(text, "__") || str_starts_with(text, "Type_");
    Buffer name = {.arena = arena};
    buffer_puts(&name, is_ours ? "user_" : "");
    for (size_t i = 0; i < text.length && name.length < MAX_NAME_LENGTH; i++) {
        if (is_word_byte(wanted[i]))
            buffer_putc(&name, wanted[i]);
        else if (!name.length)
            buffer_puts(&name, "u_");
        else if (name.data[name.length - 1] != '_')
            buffer_putc(&name, '_');
    }
    const char *result = buffer_text(&name).data;
    if (words_contain(keywords, result) || words_contain(reserved, result) ||
        (!is_local && words_contain(reserved_in_module, result)))
        buffer_putc(&name, '_');
    return buffer_text(&name).data;
}

/* Each name maps to the last number that was appended to it. */
const char *names_claim(Arena *arena, Map *taken, const Map *outer, const char *wanted)
{
    const char *base = identifier_like(arena, wanted, outer != NULL);
    unsigned *last = map_get(taken, str_from(base));
    const char *name = base;
    unsigned number = last ? *last : 1;
    while (map_get(taken, str_from(name)) || (outer && map_get(outer, str_from(name))))
        name = string_format(arena, "%s_%u", base, ++number);
    if (last)
        *last = number;
    unsigned *own = ARENA_NEW(arena, unsigned);
    *own = 1;
    map_put(arena, taken, str_from(name), own);
    return name;
}

void names_give_to_module(Arena *arena, Unit *unit)
{
    VEC_EACH (Function *, function, &unit->functions)
        (*function)->spelled = names_claim(arena, &unit->names, NULL, (*function)->name);
    VEC_EACH (Var *, var, &unit->globals)
        (*var)->spelled = names_claim(arena, &unit->names, NULL, (*var)->name);
    if (unit->constants)
        unit->constants->spelled = names_claim(arena, &unit->names, NULL, unit->constants->name);
    if (unit->closing)
        unit->closing->spelled = names_claim(arena, &unit->names, NULL, unit->closing->name);
}

typedef struct {
    Arena *arena;
    const Unit *unit;
    Map taken;
    Map spellings; /* a name of the user's to its first spelling */
    Map versions;  /* a Variable to the last of its versions that was declared */
    bool temporaries;
} Naming;

/* Versions of one variable that have one type stay one variable, as the user wrote it. */
static bool share_spelling(Naming *naming, Var *var)
{
    const Var *last = var->variable ? map_get_pointer(&naming->versions, var->variable) : NULL;
    if (last && last->owner == var->owner && type_equal(var_type(last), var_type(var))) {
        var->spelled = last->spelled;
        var->needs_no_declaration = true;
        return true;
    }
    if (var->variable)
        map_put_pointer(naming->arena, &naming->versions, var->variable, var);
    return false;
}

static void name_var(Naming *naming, Var *var)
{
    if (!var || var->spelled || (!var->site && !naming->temporaries))
        return;
    /* Callers may pass a closure's parameter by name, so it shadows as it does in the source. */
    if (var->site && var->is_parameter && var->owner->parent)
        var->spelled = map_get(&naming->spellings, str_from(var->name));
    if (var->spelled || share_spelling(naming, var))
        return;
    var->spelled = names_claim(naming->arena, &naming->taken, &naming->unit->names, var->name);
    if (var->site && !map_get(&naming->spellings, str_from(var->name)))
        map_put(naming->arena, &naming->spellings, str_from(var->name), (void *)var->spelled);
}

static void name_expr(Naming *naming, const Expr *expr)
{
    name_var(naming, expr->var);
    for (size_t i = 0; i < expr->count; i++)
        name_expr(naming, expr->operands[i]);
}

static void name_block(Naming *naming, const Block *block)
{
    VEC_EACH (Stmt *, item, block) {
        const Stmt *statement = *item;
        name_var(naming, statement->target);
        name_expr(naming, statement->value);
        name_block(naming, statement->function ? &statement->function->body : &statement->body);
        name_block(naming, &statement->orelse);
    }
}

void names_give_to_locals(Arena *arena, const Unit *unit, const Function *function)
{
    Naming naming = {.arena = arena, .unit = unit};
    /* The user's variables choose first. */
    for (int round = 0; round < 2; round++) {
        naming.temporaries = round == 1;
        VEC_EACH (Var *, parameter, &function->parameters)
            name_var(&naming, *parameter);
        name_block(&naming, &function->body);
    }
}
