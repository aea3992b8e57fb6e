#include "compiler/udf/messages.h"

#define ERROR(code_, format_, hint_)                                                               \
    {                                                                                              \
        .severity = SEVERITY_ERROR, .code = (code_), .format = (format_), .hint = (hint_)          \
    }
#define WARNING(code_, format_, hint_)                                                             \
    {                                                                                              \
        .severity = SEVERITY_WARNING, .code = (code_), .format = (format_), .hint = (hint_)        \
    }

const DiagnosticKind udf_messages[UDF_MESSAGE_COUNT] = {
    [UDF_ONE_SOURCE] = {.severity = SEVERITY_ERROR,
                        .code = "one-source",
                        .format = "a UDF is compiled from one source, but %zu files were sent",
                        .hint = "put the class and the helpers that it uses in one file",
                        .blames_options = true},
    [UDF_NO_PROGRAM] = ERROR("no-program", "the source has no @pregel or @pie class",
                             "decorate the class with @pregel or @pie"),
    [UDF_NO_SUCH_CLASS] = ERROR("no-program", "the source has no class named '%s'", NULL),
    [UDF_SEVERAL_PROGRAMS] = ERROR("several-programs", "both '%s' and '%s' could be compiled",
                                   "choose one with the option 'class'"),
    [UDF_NO_MODEL] = ERROR("bad-decorator", "class '%s' has no @pregel or @pie decorator",
                           "add one, or give the option 'model'"),
    [UDF_BAD_DECORATOR] =
        ERROR("bad-decorator", "the decorator takes vd_type and md_type, once each", NULL),
    [UDF_UNKNOWN_VALUE_TYPE] =
        ERROR("unknown-type", "'%s' is not a type of values, messages or parameters", NULL),
    [UDF_MISSING_METHOD] = ERROR("missing-method", "class '%s' has no method %s", NULL),
    [UDF_NOT_STATIC] = ERROR("bad-signature", "%s must be a plain static method",
                             "decorate it with @staticmethod alone, and leave out 'self'"),
    [UDF_BAD_SIGNATURE] =
        ERROR("bad-signature", "%s must take exactly (%s)", "the parameters may have any names"),
    [UDF_SYNTAX] = ERROR("syntax-error", "%s", NULL),
    [UDF_UNSUPPORTED] = ERROR("unsupported", "%s is not supported in a UDF", NULL),
    [UDF_TOO_COMPLEX] = ERROR("too-complex", "%s nested too deeply to compile",
                              "move a part of it into a helper function"),
    [UDF_UNDEFINED_NAME] =
        ERROR("undefined-name", "name '%s' is not defined", "define it in the source that is sent"),
    [UDF_NOT_CONSTANT] =
        ERROR("not-constant", "the value of '%s' depends on code that is not compiled",
              "give it its value in one plain assignment, or pass it in the query's config"),
    [UDF_CHANGED_CONSTANT] =
        ERROR("not-constant", "the program uses '%s', and this may change it but is not compiled",
              "build the whole value in its assignment, with a comprehension or a helper"),
    [UDF_CIRCULAR_CONSTANT] = ERROR("not-constant", "'%s' is defined in terms of itself", NULL),
    [UDF_UNKNOWN_METHOD] = ERROR("unknown-method", "%s has no method '%s'", NULL),
    [UDF_UNKNOWN_ATTRIBUTE] = ERROR("unknown-attribute", "%s has no attribute '%s'", NULL),
    [UDF_WRONG_ARGUMENTS] = ERROR("wrong-arguments", "%s() %s", NULL),
    [UDF_WRONG_TYPE] = ERROR("wrong-type", "%s must be %s, not %s", NULL),
    [UDF_WRONG_OPERANDS] =
        ERROR("wrong-type", "'%s' cannot be applied to %s and %s",
              "ids and config values are text: convert with int(), float() or str()"),
    [UDF_NEVER_FOUND] = ERROR("wrong-type", "%s never equals %s", NULL),
    [UDF_OUT_OF_RANGE] = ERROR("out-of-range", "this value does not fit %s, which is %s", NULL),
    [UDF_UNREGISTERED_AGGREGATOR] =
        ERROR("unregistered-aggregator", "no aggregator is registered as %s",
              "call context.register_aggregator(name, kind) in Init"),
    [UDF_UNSUPPORTED_STRATEGY] =
        ERROR("unsupported-strategy", "the engine implements only kSyncOnOuterVertex",
              "use MessageStrategy.kSyncOnOuterVertex"),
    [UDF_NO_INIT_VALUE] =
        ERROR("no-init-value", "vertex values are used, but init_value() is never called",
              "in Init, call context.init_value(frag.nodes(label), label, value, rule)"),
    [UDF_SCHEMA_LABEL] = ERROR("schema-mismatch", "the schema has no %s label '%s'", NULL),
    [UDF_SCHEMA_PROPERTY] = ERROR("schema-mismatch", "the schema has no %s property %s%s", NULL),
    [UDF_SCHEMA_GETTER] =
        ERROR("schema-mismatch", "%s() cannot read the %s property '%s', which is %s", NULL),
    [UDF_NEVER_VOTES] = WARNING("never-halts", "no vertex ever votes to halt, so no query can end",
                                "call vote_to_halt() on the vertex in Compute"),
    [UDF_ALWAYS_SENDS] = WARNING(
        "never-halts", "every call of Compute sends, so a query on a graph with a cycle cannot end",
        "send only when the value changed, or up to some superstep"),
    [UDF_NO_SYNC_BUFFER] =
        WARNING("no-sync-buffer", "IncEval never runs, because no sync buffer is registered",
                "in Init, call context.register_sync_buffer(label, "
                "MessageStrategy.kSyncOnOuterVertex)"),
    [UDF_NEIGHBOUR_STATE] =
        WARNING("neighbour-state", "%s() on a neighbour fails when another worker holds it",
                "have the neighbour send what is needed as a message"),
    [UDF_NEVER_EQUAL] =
        WARNING("never-equal", "text is never equal to a number",
                "ids and config values are text: convert with int(), float() or str()"),
    [UDF_IGNORED_CALL] =
        WARNING("ignored-call", "this call is not compiled, so the program's '%s' stays as it was",
                "build the whole value in its assignment, with a helper"),
    [UDF_UNSEEDED] = WARNING("ignored-call", "this call is not compiled, so it seeds nothing",
                             "draw from the module random, and give the run a seed"),
    [UDF_PYTHON_OBJECT] = {.severity = SEVERITY_NOTE,
                           .code = "python-object",
                           .format = "'%s' stays a Python object, which is slower: %s"},
};
