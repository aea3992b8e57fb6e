#include "compiler/udf/udf.h"
#include "compiler/udf/broadcast.h"
#include "compiler/udf/bundle.h"
#include "compiler/udf/declared.h"
#include "compiler/udf/emit/module.h"
#include "compiler/udf/emit/names.h"
#include "compiler/udf/emit/support.h"
#include "compiler/udf/hoist.h"
#include "compiler/udf/lower/lower.h"
#include "compiler/udf/schema.h"
#include "compiler/udf/sharing.h"

/* Two spellings of one type are one request. */
static json_t *normalise_type(const json_t *spelling, const char *where, Refusal *refusal)
{
    (void)where;
    (void)refusal;
    const ValueType *plain = api_value_type(json_string_value(spelling));
    return json_string(plain ? plain->name : json_string_value(spelling));
}

static const char *const models[] = {"pregel", "pie", NULL};

const OptionSpec udf_option_specs[] = {
    {.name = "class", .type = OPTION_STRING},
    {.name = "model", .type = OPTION_STRING, .choices = models},
    {"vd_type", OPTION_STRING, .normalise = normalise_type},
    {"md_type", OPTION_STRING, .normalise = normalise_type},
    {.name = "schema", .type = OPTION_OBJECT, .normalise = schema_normalise},
    {.name = "strict", .type = OPTION_BOOLEAN, .fallback = "false"},
    {0},
};

json_t *udf_normalise_options(const json_t *options, Refusal *refusal)
{
    return options_normalise(options, udf_option_specs, "", refusal);
}

bool udf_prepare(void)
{
    support_prepare();
    return bundle_prepare();
}

static json_t *type_name(Arena *arena, const Storage *storage)
{
    return json_string(storage->plain
                           ? storage->plain->name
                           : declared_spelling(arena, declared_of_type(arena, storage->type)));
}

/* What a client must know to give the parameters and to read the result. */
static json_t *describe_interface(const Program *program, const Unit *unit)
{
    Arena *arena = program->comp->arena;
    json_t *parameters = json_object();
    VEC_EACH (Parameter, parameter, &program->parameters) {
        if (!unit->has_parameters)
            break;
        json_object_set_new(parameters, parameter->name,
                            json_pack("{sosb}", "type", declared_json(parameter->type), "required",
                                      !parameter->statement->ann_assign.value));
    }
    const Storage *value = &unit->value;
    return json_pack("{sososbsosb}", "value", declared_json(declared_of_type(arena, value->type)),
                     "vd_type", type_name(arena, value), "aggregates", unit->has_aggregators,
                     "parameters", parameters, "threads", unit->uses_threads);
}

static void publish(const Program *program, const Unit *unit, Str code)
{
    Compilation *comp = program->comp;
    json_t *interface = describe_interface(program, unit);
    json_object_set_new(comp->fields, "interface", interface);
    Bundle bundle = bundle_create(program, &unit->value, interface, code);
    json_t *fields = comp->fields;
    json_object_set_new(fields, "code", json_from_str(code));
    json_object_set_new(fields, "module", json_string(bundle.module));
    json_object_set_new(fields, "class", json_string(program->class_def->class_def.name));
    json_object_set_new(fields, "model", json_string(models[program->model == MODEL_PIE]));
    json_object_set_new(fields, "vd_type", type_name(comp->arena, &unit->value));
    json_object_set_new(
        fields, "md_type",
        type_name(comp->arena, program->model == MODEL_PIE ? &unit->value : &unit->message));
    compilation_add_artifact(comp, string_format(comp->arena, "%s.pyx", bundle.module),
                             "text/x-cython", code);
    compilation_add_artifact(comp, string_format(comp->arena, "%s.gar", bundle.module),
                             MEDIA_BUNDLE, bundle.rest);
}

void udf_run(Compilation *comp)
{
    if (comp->files.count != 1) {
        diag_report(comp, &udf_messages[UDF_ONE_SOURCE], NULL, (Span){0}, comp->files.count);
        return;
    }
    Program program;
    if (!program_find(&program, comp, comp->files.items[0]))
        return;
    Unit *unit = lower_program(&program);
    if (comp->error_count)
        return;
    names_give_to_module(comp->arena, unit);
    broadcast_unit(comp->arena, unit);
    hoist_unit(comp->arena, unit);
    sharing_analyse(comp->arena, unit, program.model);
    Str code = module_write(&program, unit);
    if (!comp->error_count)
        publish(&program, unit, code);
}
