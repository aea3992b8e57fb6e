/* Prints what the resolver finds, as JSON: for tests, and for seeing why a rule missed a layer.
 *     graft-resolve [--figures] < request.json
 * The request is that of POST /rewrite. `--figures` prints only sizes, gaps and CPU times. */
#include "compiler/job/job.h"
#include "compiler/python/parser.h"
#include "compiler/rewrite/resolve/resolve.h"
#include <stdio.h>
#include <time.h>

typedef struct {
    const Resolution *resolution;
    Arena *arena;
    Map numbers; /* each construction's place in the list */
} Dump;

/* "path:line:column" */
static json_t *origin_json(Origin at)
{
    if (!at.node)
        return json_null();
    Position position = source_position(at.module->file, at.node->span.start);
    return json_sprintf("%s:%u:%u", at.module->file->path, position.line, position.column);
}

static json_t *text_json(Origin at)
{
    return at.node ? json_from_str(source_slice(at.module->file, at.node->span)) : json_null();
}

static json_t *number_json(const Dump *dump, const Construction *construction)
{
    const Construction *const *place = map_get_pointer(&dump->numbers, construction);
    return place ? json_integer(place - dump->resolution->constructions.items) : json_null();
}

static json_t *constant_json(const AstConstant *constant)
{
    switch (constant->kind) {
    case CONSTANT_NONE:
        return json_string("None");
    case CONSTANT_BOOL:
        return json_string(constant->integer ? "True" : "False");
    case CONSTANT_INT:
        return json_sprintf("%lld", (long long)constant->integer);
    case CONSTANT_FLOAT:
        return json_sprintf("%g", constant->real);
    default: {
        json_t *quoted = json_sprintf("'%.*s'", STR_ARG(constant->text));
        return quoted ? quoted : json_string("<constant>");
    }
    }
}

static json_t *atom_json(const Dump *dump, const Atom *atom)
{
    static const char *const words[] = {
        [ATOM_UNKNOWN] = "<unknown>",   [ATOM_EXTERNAL] = "<external>", [ATOM_DATA] = "<data>",
        [ATOM_SEQUENCE] = "<sequence>", [ATOM_DICT] = "<dict>",         [ATOM_MEMBER] = "<member>",
        [ATOM_SUPER] = "<super>",
    };
    if (atom->kind == ATOM_CONSTANT)
        return constant_json(atom->constant);
    if (atom->kind == ATOM_METHOD)
        return json_sprintf(".%s", atom->name);
    const Atom *inner = atom_unwrapped(atom);
    Name name = atom_qualified_name(dump->resolution, inner);
    if (!name)
        name = words[inner->kind] ? words[inner->kind] : "?";
    if (atom->kind == ATOM_PARTIAL)
        return json_sprintf("partial(%s)", name);
    return json_sprintf(atom->kind == ATOM_INSTANCE ? "%s()" : "%s", name);
}

/* The distinct descriptions of its atoms. */
static json_t *value_json(const Dump *dump, Value value)
{
    json_t *list = json_array();
    json_t *seen = json_object();
    VALUE_EACH (atom, value) {
        json_t *word = atom_json(dump, atom);
        if (!json_object_get(seen, json_string_value(word)))
            json_array_append(list, word);
        json_object_set_new(seen, json_string_value(word), word);
    }
    json_decref(seen);
    return list;
}

static json_t *uses_json(const Dump *dump, const UseVec *uses)
{
    static const char *const kinds[] = {
        [USE_CONSTRUCT] = "construct", [USE_CALL] = "call",       [USE_TYPE_TEST] = "type test",
        [USE_BASE] = "base",           [USE_COMPARE] = "compare", [USE_READ] = "read",
        [USE_WRITE] = "write",         [USE_INDEX] = "index",     [USE_ITERATE] = "iterate",
        [USE_COPY] = "copy",           [USE_ESCAPE] = "escape",   [USE_EXTERNAL] = "external",
    };
    json_t *list = json_array();
    VEC_EACH (Use, use, uses)
        json_array_append_new(list,
                              json_pack("{ss so ss? sb so}", "kind", kinds[use->kind], "at",
                                        origin_json(use->at), "name", use->name, "speculative",
                                        use->speculative, "other", value_json(dump, use->other)));
    return list;
}

static json_t *arguments_json(const Dump *dump, const Arguments *arguments)
{
    static const char *const passings[] = {
        [PASSED_BY_POSITION] = "position", [PASSED_BY_KEYWORD] = "keyword", [PASSED_BY_STAR] = "*",
        [PASSED_BY_DOUBLE_STAR] = "**",    [PASSED_BY_DEFAULT] = "default",
    };
    json_t *list = json_array();
    VEC_EACH (Argument, argument, arguments)
        json_array_append_new(
            list, json_pack("{ss? so ss sb sb so}", "name", argument->name, "value",
                            value_json(dump, argument->value), "passing",
                            passings[argument->passing], "optional", argument->optional, "partial",
                            argument->partial != NULL, "written", origin_json(argument->written)));
    return list;
}

static json_t *placements_json(const Dump *dump, const Construction *construction)
{
    static const char *const kinds[] = {
        [PLACED_IN_ATTRIBUTE] = "attribute",
        [PLACED_IN_CONTAINER] = "container",
        [PLACED_IN_COLLECTION] = "collection",
        [PLACED_IN_LAYER] = "layer",
    };
    json_t *list = json_array();
    VEC_EACH (Placement, placement, &construction->placements)
        json_array_append_new(list, json_pack("{ss so ss? sI}", "kind", kinds[placement->kind],
                                              "holder", number_json(dump, placement->holder),
                                              "name", placement->name, "element",
                                              (json_int_t)placement->element));
    return list;
}

static json_t *elements_json(const Dump *dump, ElementVec elements)
{
    json_t *list = json_array();
    VEC_EACH (Element, element, &elements)
        json_array_append_new(list, json_pack("{so ss? sb sb sb}", "value",
                                              value_json(dump, element->value), "key", element->key,
                                              "optional", element->optional, "repeated",
                                              element->repeated, "unordered", element->unordered));
    return list;
}

static json_t *construction_json(const Dump *dump, const Construction *made)
{
    return json_pack(
        "{ss so so sb sb sb sb so so so so so so}", "class", made->cls->name, "call",
        origin_json(made->call), "named",
        origin_json(made->naming ? made->naming->at : (Origin){0}), "speculative",
        made->speculative, "repeated", made->repeated, "open_unknown", made->arguments.open_unknown,
        "open_external", made->arguments.open_external, "owner", number_json(dump, made->owner),
        "arguments", arguments_json(dump, &made->arguments), "base",
        made->base ? arguments_json(dump, &made->base->arguments) : json_null(), "placements",
        placements_json(dump, made), "elements", elements_json(dump, resolve_elements(made)),
        "uses", uses_json(dump, &made->uses));
}

static json_t *constructions_json(Dump *dump)
{
    json_t *list = json_array();
    VEC_EACH (const Construction *, made, &dump->resolution->constructions)
        map_put_pointer(dump->arena, &dump->numbers, *made, (void *)made);
    VEC_EACH (const Construction *, made, &dump->resolution->constructions)
        json_array_append_new(list, construction_json(dump, *made));
    return list;
}

static json_t *namings_json(const Dump *dump)
{
    json_t *list = json_array();
    VEC_EACH (const Naming *, naming, &dump->resolution->namings)
        json_array_append_new(list,
                              json_pack("{ss so sb so}", "name", (*naming)->name, "at",
                                        origin_json((*naming)->at), "computed", (*naming)->computed,
                                        "uses", uses_json(dump, &(*naming)->uses)));
    return list;
}

static json_t *call_json(const Dump *dump, const Module *module, const AstNode *node)
{
    const CallSite *site = resolve_call(dump->resolution, module, node);
    return json_pack("{so so ss? so so}", "at", origin_json(site->call), "text",
                     text_json((Origin){module, node->call.func}), "name",
                     resolve_name(dump->resolution, module, node->call.func), "callees",
                     value_json(dump, site->callees), "real_callees",
                     value_json(dump, site->real_callees));
}

static json_t *calls_json(const Dump *dump)
{
    json_t *list = json_array();
    VEC_EACH (const Module *, module, &dump->resolution->modules) {
        const AstNode *root = (*module)->tree->root;
        for (const AstNode *node = root; node; node = ast_next(node, root))
            if (node->kind == AST_CALL)
                json_array_append_new(list, call_json(dump, *module, node));
    }
    return list;
}

static json_t *classes_json(const Dump *dump)
{
    json_t *classes = json_object();
    VEC_EACH (const Class *, cls, &dump->resolution->classes) {
        json_t *mro = json_array();
        VEC_EACH (const Class *, ancestor, &(*cls)->mro)
            json_array_append_new(mro, json_string((*ancestor)->name));
        json_object_set_new(classes, (*cls)->name,
                            json_pack("{so sb sb}", "mro", mro, "is_network", (*cls)->is_network,
                                      "has_unknown_base", (*cls)->has_unknown_base));
    }
    return classes;
}

static json_t *gaps_json(const Resolution *resolution)
{
    static const char *const kinds[] = {
        [GAP_BUDGET] = "budget", [GAP_DEPTH] = "depth", [GAP_COMPUTED_NAME] = "computed name"};
    json_t *list = json_array();
    VEC_EACH (Gap, gap, &resolution->gaps)
        json_array_append_new(list, json_pack("{ss so ss? sb sb}", "kind", kinds[gap->kind], "at",
                                              origin_json(gap->at), "name", gap->name, "external",
                                              gap->external, "speculative", gap->speculative));
    return list;
}

static double lap_milliseconds(clock_t *since)
{
    clock_t start = *since;
    *since = clock();
    return 1000.0 * (double)(*since - start) / CLOCKS_PER_SEC;
}

/* A request's `focus` lists what a rule would have as its `type`, in full. Without it, all runs. */
static Focus focus_of(Compilation *comp, const json_t *types)
{
    Focus focus = {.is_everything = !types};
    for (size_t i = 0; i < json_array_size(types); i++) {
        const char *type = json_string_value(json_array_get(types, i));
        const ApiSymbol *symbol = api_lookup(str_from(type));
        if (symbol)
            VEC_PUSH(comp->arena, &focus.symbols, symbol);
        else
            VEC_PUSH(comp->arena, &focus.names, intern_string(comp, dotted_last(type)));
    }
    return focus;
}

static json_t *modules_json(const Resolution *resolution, json_int_t *nodes)
{
    json_t *paths = json_array();
    VEC_EACH (const Module *const, module, &resolution->modules) {
        json_array_append_new(paths, json_string((*module)->file->path));
        *nodes += (*module)->tree->node_count;
    }
    return paths;
}

static bool report_faults(const Program *program)
{
    for (const ProgramFile *source = program->files; source < program->files + program->count;
         source++)
        if (source->fault)
            syntax_fault_report(program->comp, source->file, source->fault);
    return program->comp->error_count > 0;
}

static json_t *resolve_files(Program *program, const Focus *focus, bool figures_only)
{
    Compilation *comp = program->comp;
    clock_t since = clock();
    Dump dump = {resolve_program(program, comp->arena, focus), comp->arena};
    double resolving = lap_milliseconds(&since);
    if (report_faults(program))
        return NULL;
    json_int_t nodes = 0;
    json_t *modules = modules_json(dump.resolution, &nodes);
    json_t *result =
        json_pack("{sI sI sI sf so so}", "nodes", nodes, "work", (json_int_t)dump.resolution->work,
                  "built", (json_int_t)dump.resolution->constructions.count, "resolve_ms",
                  resolving, "gaps", gaps_json(dump.resolution), "modules", modules);
    if (figures_only)
        return result;
    json_object_set_new(result, "constructions", constructions_json(&dump));
    json_object_set_new(result, "namings", namings_json(&dump));
    json_object_set_new(result, "calls", calls_json(&dump));
    json_object_set_new(result, "classes", classes_json(&dump));
    json_object_set_new(result, "member_uses", uses_json(&dump, &dump.resolution->member_uses));
    return result;
}

int main(int argc, char **argv)
{
    json_error_t error;
    json_t *request = json_loadf(stdin, 0, &error);
    if (!request || !parser_start()) {
        fprintf(stderr, "graft-resolve: %s\n", request ? "the parser did not start" : error.text);
        return 2;
    }
    if (json_object_get(request, "source"))
        json_object_set_new(request, "files",
                            json_pack("{sO}", "source.py", json_object_get(request, "source")));
    Compilation comp = {.arena = arena_create()};
    const char *path;
    json_t *text;
    json_object_foreach (json_object_get(request, "files"), path, text) {
        Str source = {json_string_value(text), json_string_length(text)};
        VEC_PUSH(comp.arena, &comp.files, source_create(comp.arena, path, source));
    }
    Program *program = program_create(&comp);
    Focus focus = focus_of(&comp, json_object_get(request, "focus"));
    json_t *result = resolve_files(program, &focus, argc > 1 && string_equal(argv[1], "--figures"));
    json_t *printed = result ? result : diagnostics_to_json(comp.arena, &comp.diagnostics);
    json_dumpf(printed, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    putchar('\n');
    json_decref(printed);
    json_decref(request);
    program_destroy(program);
    arena_destroy(comp.arena);
    return result ? 0 : 1;
}
