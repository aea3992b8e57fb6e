#include "compiler/udf/symbols.h"
#include <string.h>

enum {
    MAX_ALIAS_DEPTH = 100,
};

static const char builtin_names[] =
    "len range min max sum abs int float str bool list dict set tuple print sorted enumerate zip "
    "any all round reversed isinstance aiter anext ascii bin breakpoint bytearray bytes callable "
    "chr classmethod compile complex delattr dir divmod eval exec filter format frozenset getattr "
    "globals hasattr hash hex id input issubclass iter locals map memoryview next object oct open "
    "ord pow property repr setattr slice staticmethod super type vars Ellipsis NotImplemented "
    "ArithmeticError AssertionError AttributeError BaseException BufferError DeprecationWarning "
    "EOFError Exception FileExistsError FileNotFoundError FloatingPointError GeneratorExit IOError "
    "ImportError IndexError KeyError KeyboardInterrupt LookupError MemoryError "
    "ModuleNotFoundError NameError NotImplementedError OSError OverflowError PermissionError "
    "RecursionError ReferenceError RuntimeError RuntimeWarning StopIteration SyntaxError "
    "SystemError SystemExit TimeoutError TypeError UnboundLocalError UnicodeDecodeError "
    "UnicodeEncodeError UnicodeError UserWarning ValueError Warning ZeroDivisionError";

const char symbol_math_names[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf "
    "erfc exp exp2 expm1 fabs factorial floor fma fmod frexp fsum gamma gcd hypot inf isclose "
    "isfinite isinf isnan isqrt lcm ldexp lgamma log log10 log1p log2 modf nan nextafter perm pi "
    "pow prod radians remainder sin sinh sqrt sumprod tan tanh tau trunc ulp";

/* GraphScope's compiler provides these with no import. */
static const char engine_names[] = "PregelAggregatorType PIEAggregateType MessageStrategy declare "
                                   "Vertex to_string string limits AppAssets";

static const struct {
    const char *module;
    const char *names;
} star_exports[] = {
    {"math", symbol_math_names},
    {"heapq", "heappush heappop heapify heapreplace heappushpop merge nlargest nsmallest"},
    {"collections", "ChainMap Counter OrderedDict defaultdict deque namedtuple"},
    {"typing", "NamedTuple"},
};

static const Symbol computed = {.kind = SYMBOL_VALUE};

bool words_contain(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = length ? strstr(words, word) : NULL; at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static void offer_words(Arena *arena, Nearest *nearest, const char *words)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        nearest_offer(nearest, str_copy(arena, (Str){at, length}));
        at += length;
    }
}

const char *words_nearest(Arena *arena, const char *words, const char *word)
{
    Nearest nearest = {.wanted = word};
    offer_words(arena, &nearest, words);
    return nearest.best;
}

bool node_is_within(const AstNode *node, const AstNode *root)
{
    while (node && node->index > root->index)
        node = node->parent;
    return node == root;
}

bool symbol_is_namespace(const Program *program, const Symbol *symbol)
{
    return symbol->kind == SYMBOL_CLASS && !symbol_class_is_object(program, symbol->node);
}

bool symbol_is_path(const Symbol *symbol, const char *path)
{
    return symbol->kind == SYMBOL_PATH && strcmp(symbol->path, path) == 0;
}

static const Symbol *make(const Program *program, Symbol symbol)
{
    Symbol *copy = ARENA_NEW(program->comp->arena, Symbol);
    *copy = symbol;
    return copy;
}

static bool is_engine_module(const char *module)
{
    Str top = {module, strcspn(module, ".")};
    return str_is(top, "graphscope") || str_is(top, "graft");
}

static const Symbol *path_in(const Program *program, const char *module, const char *parent,
                             const char *name)
{
    if (is_engine_module(module) && words_contain(engine_names, name))
        parent = "graphscope";
    Buffer path = {.arena = program->comp->arena};
    buffer_puts(&path, parent);
    buffer_putc(&path, '.');
    buffer_puts(&path, name);
    return make(program, (Symbol){.kind = SYMBOL_PATH,
                                  .name = name,
                                  .module = module,
                                  .path = buffer_text(&path).data});
}

static const Symbol *module_symbol(const Program *program, const char *module, const char *path)
{
    return make(program,
                (Symbol){.kind = SYMBOL_PATH, .name = path, .module = module, .path = path});
}

const Symbol *symbol_imported(const Program *program, const AstNode *alias)
{
    const AstNode *statement = alias->parent;
    Name name = alias->alias.name;
    if (statement->kind == AST_IMPORT) {
        Str top = {name, strcspn(name, ".")};
        return module_symbol(program, name,
                             alias->alias.asname ? name : str_copy(program->comp->arena, top));
    }
    if (statement->import.level)
        return make(program, (Symbol){.kind = SYMBOL_VARYING, .name = name, .node = statement});
    return path_in(program, statement->import.module, statement->import.module, name);
}

/* What star imports make of a name that the module does not define, or NULL if nothing. */
static const Symbol *star_imported(const Program *program, Name name)
{
    const Symbol *found = NULL;
    MAP_EACH (entry, &program->star_imports) {
        const char *module = entry->key;
        size_t i = 0;
        while (i < COUNT_OF(star_exports) && !string_equal(star_exports[i].module, module))
            i++;
        if (i == COUNT_OF(star_exports) && !is_engine_module(module))
            return make(program, (Symbol){SYMBOL_UNDEFINED, name, .node = entry->value});
        if (i < COUNT_OF(star_exports) && words_contain(star_exports[i].names, name))
            found = path_in(program, module, module, name);
    }
    return found;
}

static const Symbol *predefined(const Program *program, Name name)
{
    if (words_contain(engine_names, name))
        return path_in(program, "graphscope", "graphscope", name);
    if (string_equal(name, "math") || string_equal(name, "graphscope"))
        return module_symbol(program, name, name);
    const Symbol *imported = star_imported(program, name);
    if (imported)
        return imported;
    if (words_contain(builtin_names, name))
        return path_in(program, "builtins", "builtins", name);
    return make(program, (Symbol){.kind = SYMBOL_UNDEFINED, .name = name});
}

static const Symbol *resolve(const Program *program, const AstNode *root, const AstNode *node,
                             unsigned depth);

/* In `A, B = 1, 2`, the 2 for B. NULL if only unpacking can tell. */
static const AstNode *matching_item(const AstNode *target, const AstNode *value)
{
    const AstList *targets = &target->parent->sequence.items;
    if (value->kind != AST_TUPLE || value->sequence.items.count != targets->count)
        return NULL;
    const AstNode *match = NULL;
    for (size_t i = 0; i < targets->count; i++) {
        const AstNode *item = value->sequence.items.items[i];
        if (item->kind == AST_STARRED)
            return NULL;
        match = targets->items[i] == target ? item : match;
    }
    return match;
}

static const Symbol *assigned_symbol(const Program *program, const AstNode *target, unsigned depth)
{
    const AstNode *statement = ast_statement_of(target);
    bool is_unpacked = target->parent != statement;
    Symbol symbol = {.kind = SYMBOL_VARYING, .name = target->name.id, .node = target};
    if (statement->kind != AST_ASSIGN && statement->kind != AST_ANN_ASSIGN)
        return make(program, symbol);
    if (is_unpacked && (target->parent->parent != statement ||
                        (target->parent->kind != AST_TUPLE && target->parent->kind != AST_LIST)))
        return make(program, symbol);
    const AstNode *value =
        statement->kind == AST_ASSIGN ? statement->assign.value : statement->ann_assign.value;
    const AstNode *item = is_unpacked ? matching_item(target, value) : NULL;
    if (item) {
        value = item;
        is_unpacked = false;
    }
    if (!is_unpacked) {
        const Symbol *named = resolve(program, value, value, depth + 1);
        if (named->kind == SYMBOL_PATH || named->kind == SYMBOL_FUNCTION ||
            named->kind == SYMBOL_CLASS)
            return named;
    }
    symbol.kind = SYMBOL_CONSTANT;
    symbol.node = value;
    symbol.target = is_unpacked ? target : NULL;
    return make(program, symbol);
}

static const Symbol *defined_symbol(const Program *program, const AstNode *definition,
                                    unsigned depth)
{
    if (definition->kind == AST_ALIAS)
        return symbol_imported(program, definition);
    if (definition->kind == AST_NAME)
        return assigned_symbol(program, definition, depth);
    if (definition->kind == AST_CLASS_DEF)
        return make(program,
                    (Symbol){SYMBOL_CLASS, definition->class_def.name, .node = definition});
    return make(program, (Symbol){SYMBOL_FUNCTION, definition->function.name, .node = definition});
}

const Symbol *symbol_defined_by(const Program *program, const AstNode *definition)
{
    return defined_symbol(program, definition, 0);
}

static bool only_annotates(const AstNode *definition)
{
    return definition->parent->kind == AST_ANN_ASSIGN && !definition->parent->ann_assign.value;
}

/* Whether the definition runs whenever its scope does. */
static bool is_unconditional(const Variable *variable, const AstNode *definition)
{
    return definition->kind != AST_ARG &&
           ast_statement_of(definition)->parent == variable->scope->node;
}

/* The import that all of a variable's definitions agree on, wherever they stand, or NULL. */
static const Symbol *common_import(const Program *program, const Variable *variable)
{
    const Symbol *common = NULL;
    VEC_EACH (const AstNode *, definition, &variable->definitions) {
        if ((*definition)->kind != AST_ALIAS)
            return NULL;
        const Symbol *imported = symbol_imported(program, *definition);
        if (imported->kind != SYMBOL_PATH || (common && !symbol_is_path(common, imported->path)))
            return NULL;
        if (!common || strlen(imported->module) > strlen(common->module))
            common = imported;
    }
    return common;
}

/* The value that `variable` has before the node with the index `limit` runs, or NULL if none. */
static const Symbol *variable_symbol(const Program *program, const Variable *variable,
                                     uint32_t limit, unsigned depth)
{
    const Symbol *imported = common_import(program, variable);
    if (imported)
        return imported;
    const AstNode *last = NULL;
    const AstNode *from_elsewhere = NULL;
    VEC_EACH (const AstNode *, definition, &variable->definitions) {
        if (scope_around(program->scopes, *definition) != variable->scope)
            from_elsewhere = *definition;
        else if ((*definition)->index < limit && !only_annotates(*definition))
            last = *definition;
    }
    if (!last && !from_elsewhere)
        return NULL;
    if (!from_elsewhere && is_unconditional(variable, last) && depth < MAX_ALIAS_DEPTH)
        return defined_symbol(program, last, depth);
    /* A class under `if __name__ == "__main__":` is still the only thing that its name can be. */
    if (!from_elsewhere && variable->definitions.count == 1 &&
        (last->kind == AST_CLASS_DEF || last->kind == AST_FUNCTION_DEF))
        return defined_symbol(program, last, depth);
    return make(program, (Symbol){SYMBOL_VARYING, variable->name,
                                  .node = from_elsewhere ? from_elsewhere : last});
}

/* Functions run after the whole module has; other code sees only the statements before its own. */
static uint32_t visible_limit(const Program *program, const AstNode *use, const Scope *home)
{
    const Scope *scope = scope_around(program->scopes, use);
    for (; scope && scope != home; scope = scope->parent)
        if (scope->kind == SCOPE_FUNCTION)
            return UINT32_MAX;
    return ast_statement_of(use)->index;
}

const Symbol *symbol_of_local(const Program *program, const Variable *variable)
{
    VEC_EACH (const AstNode *, definition, &variable->definitions)
        if ((*definition)->kind != AST_ALIAS || ast_ancestor(*definition, AST_TRY))
            return &computed;
    const Symbol *imported = common_import(program, variable);
    return imported ? imported : &computed;
}

static const Symbol *name_symbol(const Program *program, const AstNode *root, const AstNode *name,
                                 unsigned depth)
{
    const Variable *variable = scopes_variable(program->scopes, name);
    if (node_is_within(variable->scope->node, root))
        return symbol_of_local(program, variable);
    const Symbol *symbol =
        variable_symbol(program, variable, visible_limit(program, name, variable->scope), depth);
    if (!symbol && variable->scope->kind == SCOPE_CLASS) {
        const Scope *module = scopes_module(program->scopes);
        const Variable *global = map_get_pointer(&module->variables, name->name.id);
        symbol = global ? variable_symbol(program, global, name->index, depth) : NULL;
    }
    return symbol ? symbol : predefined(program, name->name.id);
}

static const Symbol *member_symbol(const Program *program, const AstNode *class_def, Name name,
                                   unsigned depth)
{
    const Scope *scope = scope_opened_by(program->scopes, class_def);
    const Variable *variable = map_get_pointer(&scope->variables, name);
    const Symbol *own = variable ? variable_symbol(program, variable, UINT32_MAX, depth) : NULL;
    if (own || depth >= MAX_ALIAS_DEPTH)
        return own;
    AST_EACH (base, class_def->class_def.bases) {
        const Symbol *parent = resolve(program, base, base, depth + 1);
        if (parent->kind == SYMBOL_CLASS)
            return member_symbol(program, parent->node, name, depth + 1);
    }
    return NULL;
}

const Symbol *symbol_member(const Program *program, const AstNode *class_def, Name name)
{
    return member_symbol(program, class_def, name, 0);
}

const Symbol *symbol_named(const Program *program, Name name)
{
    const Symbol *member = symbol_member(program, program->class_def, name);
    if (member && member->kind == SYMBOL_CLASS)
        return member;
    const Variable *variable = map_get_pointer(&scopes_module(program->scopes)->variables, name);
    return variable ? variable_symbol(program, variable, UINT32_MAX, 0) : NULL;
}

const AstNode *symbol_foreign_base(const Program *program, const AstNode *class_def)
{
    for (unsigned depth = 0; class_def; depth++) {
        if (class_def->class_def.keywords.count)
            return class_def->class_def.keywords.items[0];
        const AstNode *parent = NULL;
        AST_EACH (base, class_def->class_def.bases) {
            const Symbol *symbol = symbol_of(program, base, base);
            if (symbol->kind == SYMBOL_CLASS && !parent && depth < MAX_ALIAS_DEPTH)
                parent = symbol->node;
            else if (!symbol_is_path(symbol, "graphscope.AppAssets") &&
                     !symbol_is_path(symbol, "builtins.object"))
                return base;
        }
        class_def = parent;
    }
    return NULL;
}

const AstNode *symbol_own_base(const Program *program, const AstNode *class_def)
{
    AST_EACH (base, class_def->class_def.bases) {
        const Symbol *symbol = symbol_of(program, base, base);
        if (symbol->kind == SYMBOL_CLASS)
            return symbol->node;
    }
    return NULL;
}

/* The program's class, one of its bases, or another program of the source. */
static bool is_program(const Program *program, const AstNode *class_def)
{
    const AstNode *ancestor = program->class_def;
    for (unsigned depth = 0; ancestor && ancestor != class_def && depth < MAX_ALIAS_DEPTH; depth++)
        ancestor = symbol_own_base(program, ancestor);
    return ancestor == class_def ||
           symbol_member(program, class_def, intern_string(program->comp, "Init"));
}

static bool is_used_as_value(const Program *program, const AstNode *class_def)
{
    VEC_EACH (const AstNode *, use, &scopes_variable(program->scopes, class_def)->uses)
        if ((*use)->parent->kind != AST_ATTRIBUTE)
            return true;
    return false;
}

static bool needs_object(const Program *program, const AstNode *class_def)
{
    if (class_def->class_def.decorators.count || is_used_as_value(program, class_def) ||
        symbol_foreign_base(program, class_def))
        return true;
    AST_EACH (statement, class_def->class_def.body) {
        if (!ast_is_function(statement))
            continue;
        if (str_starts_with(str_from(statement->function.name), "__init"))
            return true;
        AST_EACH (decorator, statement->function.decorators)
            if (ast_is_name(decorator, "classmethod"))
                return true;
    }
    const AstNode *base = symbol_own_base(program, class_def);
    return base && symbol_class_is_object(program, base);
}

bool symbol_class_is_object(const Program *program, const AstNode *class_def)
{
    static const Symbol namespace = {.kind = SYMBOL_CLASS};
    const Symbol **known = &program->symbols[class_def->index];
    if (!*known) {
        *known = &namespace; /* ends a cycle of bases */
        if (!is_program(program, class_def) && needs_object(program, class_def))
            *known = &computed;
    }
    return *known == &computed;
}

static const Symbol *attribute_symbol(const Program *program, const AstNode *root,
                                      const AstNode *node, unsigned depth)
{
    const Symbol *owner = resolve(program, root, node->attribute.value, depth);
    if (owner->kind == SYMBOL_PATH)
        return path_in(program, owner->module, owner->path, node->attribute.attr);
    if (!symbol_is_namespace(program, owner))
        return &computed;
    const Symbol *member = member_symbol(program, owner->node, node->attribute.attr, depth + 1);
    return member ? member : &computed;
}

static const Symbol *resolve(const Program *program, const AstNode *root, const AstNode *node,
                             unsigned depth)
{
    if (node->kind != AST_NAME && node->kind != AST_ATTRIBUTE)
        return &computed;
    const Symbol **known = &program->symbols[node->index];
    if (!*known) {
        *known = &computed; /* ends a cycle of aliases */
        *known = node->kind == AST_NAME ? name_symbol(program, root, node, depth)
                                        : attribute_symbol(program, root, node, depth);
    }
    return *known;
}

const Symbol *symbol_of(const Program *program, const AstNode *root, const AstNode *node)
{
    return resolve(program, root, node, 0);
}

const char *symbol_nearest(const Program *program, const AstNode *name)
{
    Nearest nearest = {.wanted = name->name.id};
    for (const Scope *scope = scope_around(program->scopes, name); scope; scope = scope->parent) {
        MAP_EACH (entry, &scope->variables) {
            const Variable *variable = entry->value;
            if (variable->definitions.count && variable->name != name->name.id)
                nearest_offer(&nearest, variable->name);
        }
    }
    offer_words(program->comp->arena, &nearest, builtin_names);
    offer_words(program->comp->arena, &nearest, engine_names);
    /* The distance from nothing is that of typing the whole name. */
    Nearest unrelated = {.wanted = nearest.wanted};
    nearest_offer(&unrelated, "");
    return nearest.distance * 3 <= unrelated.distance ? nearest.best : NULL;
}
