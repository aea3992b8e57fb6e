#include "compiler/udf/udf.h"
#include "compiler/udf/broadcast.h"
#include "compiler/udf/bundle.h"
#include "compiler/udf/emit/module.h"
#include "compiler/udf/emit/names.h"
#include "compiler/udf/emit/support.h"
#include "compiler/udf/hoist.h"
#include "compiler/udf/lower/lower.h"
#include "compiler/udf/schema.h"

static json_t *normalise_type(const json_t *spelling, const char *where, Refusal *refusal)
{
    (void)where;
    (void)refusal;
    return json_string(api_value_type(json_string_value(spelling))->name);
}

static const char *const models[] = {"pregel", "pie", NULL};

const OptionSpec udf_option_specs[] = {
    {.name = "class", .type = OPTION_STRING},
    {.name = "model", .type = OPTION_STRING, .choices = models},
    {"vd_type", OPTION_STRING, api_type_spellings, .normalise = normalise_type},
    {"md_type", OPTION_STRING, api_type_spellings, .normalise = normalise_type},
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

static void publish(const Program *program, Str code)
{
    Compilation *comp = program->comp;
    Bundle bundle = bundle_create(program, code);
    json_t *fields = comp->fields;
    json_object_set_new(fields, "code", json_from_str(code));
    json_object_set_new(fields, "module", json_string(bundle.module));
    json_object_set_new(fields, "class", json_string(program->class_def->class_def.name));
    json_object_set_new(fields, "model", json_string(models[program->model == MODEL_PIE]));
    json_object_set_new(fields, "vd_type", json_string(program->vd_type->name));
    json_object_set_new(fields, "md_type", json_string(program->md_type->name));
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
    Str code = module_write(&program, unit);
    if (!comp->error_count)
        publish(&program, code);
}
