#include "compiler/udf/program.h"
#include "compiler/base/options.h"
#include "compiler/udf/cell.h"
#include "compiler/udf/declared.h"
#include "compiler/udf/symbols.h"
#include <string.h>

Diagnostic *program_report(const Program *program, UdfMessage message, const AstNode *node, ...)
{
    Span span = node ? node->span : (Span){0, 0};
    if (node && ast_is_statement(node)) {
        uint32_t line_end = source_line_span(program->file, node->line).end;
        span.end = span.end < line_end ? span.end : line_end;
    }
    va_list arguments;
    va_start(arguments, node);
    Diagnostic *diagnostic =
        diag_vreport(program->comp, &udf_messages[message], program->file, span, arguments);
    va_end(arguments);
    return diagnostic;
}

void program_suggest(const Program *program, Diagnostic *diagnostic, const char *nearest)
{
    if (nearest)
        diag_hint(program->comp, diagnostic, "did you mean '%s'?", nearest);
}

static Model model_named(const char *name)
{
    if (string_equal(name, "pregel"))
        return MODEL_PREGEL;
    return string_equal(name, "pie") ? MODEL_PIE : 0;
}

/* A cell may use a decorator that an earlier cell imported, so its last name decides. */
static Model model_of(const Program *program, const AstNode *decorator)
{
    const AstNode *callee = decorator->kind == AST_CALL ? decorator->call.func : decorator;
    if (callee->kind == AST_ATTRIBUTE)
        return model_named(callee->attribute.attr);
    if (callee->kind != AST_NAME)
        return 0;
    const Symbol *symbol = symbol_of(program, callee, callee);
    const char *dot = symbol->kind == SYMBOL_PATH ? strrchr(symbol->path, '.') : NULL;
    return model_named(dot ? dot + 1 : callee->name.id);
}

static const AstNode *decorator_of(const Program *program, const AstNode *class_def)
{
    AST_EACH (decorator, class_def->class_def.decorators)
        if (model_of(program, decorator))
            return decorator;
    return NULL;
}

static bool defines_init(const AstNode *class_def)
{
    AST_EACH (statement, class_def->class_def.body)
        if (ast_is_function(statement) && string_equal(statement->function.name, "Init"))
            return true;
    return false;
}

/* Returns the classes, and notes the star imports. */
static AstVec survey_module(Program *program)
{
    AstVec classes = {0};
    const AstNode *root = program->tree->root;
    for (const AstNode *node = root; node;) {
        if (node->kind == AST_CLASS_DEF)
            VEC_PUSH(program->comp->arena, &classes, node);
        if (node->kind == AST_ALIAS && string_equal(node->alias.name, "*"))
            map_put(program->comp->arena, &program->star_imports,
                    str_from(node->parent->import.level ? "." : node->parent->import.module),
                    node->parent);
        node = ast_is_expression(node) ? ast_skip(node, root) : ast_next(node, root);
    }
    return classes;
}

/* As in Python, a later class replaces an earlier one of its name. */
static const AstNode *class_named(const Program *program, const AstVec *classes, const char *name)
{
    const AstNode *found = NULL;
    Nearest nearest = {.wanted = name};
    VEC_EACH (const AstNode *, class_def, classes) {
        if (string_equal((*class_def)->class_def.name, name))
            found = *class_def;
        nearest_offer(&nearest, (*class_def)->class_def.name);
    }
    if (!found)
        program_suggest(program, program_report(program, UDF_NO_SUCH_CLASS, NULL, name),
                        nearest.best);
    return found;
}

static const AstNode *only_class(const Program *program, const AstVec *classes)
{
    bool any_decorated = false;
    VEC_EACH (const AstNode *, class_def, classes)
        any_decorated = any_decorated || decorator_of(program, *class_def);
    const AstNode *found = NULL;
    VEC_EACH (const AstNode *, class_def, classes) {
        if (any_decorated ? !decorator_of(program, *class_def) : !defines_init(*class_def))
            continue;
        if (found && found->class_def.name != (*class_def)->class_def.name) {
            program_report(program, UDF_SEVERAL_PROGRAMS, *class_def, found->class_def.name,
                           (*class_def)->class_def.name);
            return NULL;
        }
        found = *class_def;
    }
    if (!found)
        program_report(program, UDF_NO_PROGRAM, NULL);
    return found;
}

static const char *const type_keywords[] = {"vd_type", "md_type"};

static void check_decorator(const Program *program, const AstNode *call)
{
    size_t positional = call->call.args.count;
    if (positional > COUNT_OF(type_keywords))
        program_report(program, UDF_BAD_DECORATOR, call);
    AST_EACH (keyword, call->call.keywords) {
        bool is_known = false;
        for (size_t i = positional; i < COUNT_OF(type_keywords); i++)
            is_known = is_known || string_equal(keyword->keyword.name, type_keywords[i]);
        if (!is_known)
            program_report(program, UDF_BAD_DECORATOR, keyword);
    }
}

/* Returns false if what is given is no type. */
static bool read_value_type(const Program *program, const AstNode *decorator, size_t index,
                            const Declared **type)
{
    const char *parameter = type_keywords[index];
    const char *option = option_string(program->comp->options, parameter);
    const AstNode *given = NULL;
    if (decorator && decorator->kind == AST_CALL)
        given = index < decorator->call.args.count ? decorator->call.args.items[index]
                                                   : ast_keyword_value(decorator, parameter);
    if (!option && (!given || ast_is_constant(given, CONSTANT_NONE)))
        return true;
    *type = option ? declared_parse(program, str_from(option), program->class_def)
                   : declared_read(program, given);
    return *type;
}

/* A class's own come after those that it inherits, and replace them. */
static void add_parameters(Program *program, const AstNode *class_def)
{
    const AstNode *base = symbol_own_base(program, class_def);
    if (base)
        add_parameters(program, base);
    AST_EACH (statement, class_def->class_def.body) {
        if (statement->kind != AST_ANN_ASSIGN || statement->ann_assign.target->kind != AST_NAME ||
            annotation_mentions(statement->ann_assign.annotation, "ClassVar"))
            continue;
        Parameter parameter = {statement->ann_assign.target->name.id, statement, NULL};
        Parameter *same = NULL;
        VEC_EACH (Parameter, earlier, &program->parameters)
            same = earlier->name == parameter.name ? earlier : same;
        if (same)
            *same = parameter;
        else
            VEC_PUSH(program->comp->arena, &program->parameters, parameter);
    }
}

bool function_is_undecorated(const AstNode *function)
{
    const AstList *decorators = &function->function.decorators;
    return decorators->count == 0 ||
           (decorators->count == 1 && ast_is_name(decorators->items[0], "staticmethod"));
}

static bool takes_exactly(const AstNode *function, size_t count)
{
    const AstNode *args = function->function.args;
    return args->arguments.posonlyargs.count + args->arguments.args.count == count &&
           !args->arguments.vararg && !args->arguments.kwarg && !args->arguments.kwonlyargs.count;
}

static void report_missing(const Program *program, const EntryMethod *entry)
{
    const AstNode *class_def = program->class_def;
    Diagnostic *missing = program_report(program, UDF_MISSING_METHOD, class_def,
                                         class_def->class_def.name, entry->name);
    diag_hint(program->comp, missing, "add a @staticmethod %s(%s)", entry->name, entry->signature);
}

static const AstNode *entry_method(const Program *program, const EntryMethod *entry)
{
    Name name = intern_string(program->comp, entry->name);
    const Symbol *member = symbol_member(program, program->class_def, name);
    if (!member) {
        if (!entry->is_optional)
            report_missing(program, entry);
        return NULL;
    }
    const AstNode *method = member->node;
    if (member->kind != SYMBOL_FUNCTION || method->kind != AST_FUNCTION_DEF ||
        !method->function.decorators.count || !function_is_undecorated(method)) {
        program_report(program, UDF_NOT_STATIC, method, entry->name);
        return NULL;
    }
    if (!takes_exactly(method, entry->count)) {
        program_report(program, UDF_BAD_SIGNATURE, method, entry->name, entry->signature);
        return NULL;
    }
    if (scope_opened_by(program->scopes, method)->is_generator) {
        program_report(program, UDF_UNSUPPORTED, method, "'yield' in a method of the model");
        return NULL;
    }
    return method;
}

static bool read_class(Program *program)
{
    const AstNode *class_def = program->class_def;
    const AstNode *decorator = decorator_of(program, class_def);
    program->model = model_named(option_string(program->comp->options, "model"));
    if (!program->model && !decorator) {
        program_report(program, UDF_NO_MODEL, class_def, class_def->class_def.name);
        return false;
    }
    if (!program->model)
        program->model = model_of(program, decorator);
    AST_EACH (other, class_def->class_def.decorators)
        if (other != decorator)
            program_report(program, UDF_UNSUPPORTED, other, "a second decorator on the class");
    const AstNode *base = symbol_foreign_base(program, class_def);
    if (base)
        program_report(program, UDF_UNSUPPORTED, base,
                       "a base class other than AppAssets or one plain class of this source");
    if (decorator && decorator->kind == AST_CALL)
        check_decorator(program, decorator);
    if (!base)
        add_parameters(program, class_def);
    bool has_value_type = read_value_type(program, decorator, 0, &program->vd_type);
    bool has_message_type = read_value_type(program, decorator, 1, &program->md_type);
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        program->methods[i] = entry_method(program, &api_entry_methods(program->model)[i]);
    return has_value_type && has_message_type;
}

bool program_find(Program *program, Compilation *comp, const SourceFile *file)
{
    const AstTree *tree = cell_parse(comp, file);
    if (!tree)
        return false;
    *program = (Program){
        .comp = comp,
        .file = file,
        .tree = tree,
        .scopes = scopes_analyse(comp, comp->arena, tree),
        .symbols = ARENA_ARRAY(comp->arena, const Symbol *, tree->node_count),
        .records = ARENA_NEW(comp->arena, Map),
        .schema = json_object_get(comp->options, "schema"),
    };
    AstVec classes = survey_module(program);
    const char *name = option_string(comp->options, "class");
    program->class_def =
        name ? class_named(program, &classes, name) : only_class(program, &classes);
    return program->class_def && read_class(program);
}
