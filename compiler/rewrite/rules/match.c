/* What a match's keys mean, apart from any site. */
#include "compiler/rewrite/frameworks/operations.h"
#include "compiler/rewrite/resolve/resolve.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/rules/type_globs.h"
#include "compiler/rewrite/state/messages.h"
#include "compiler/rewrite/text/layout.h"
#include <string.h>

bool match_picks_calls(const Match *match)
{
    VEC_EACH (Match *const, link, &match->chain) {
        if (match_picks_calls(*link))
            return true;
    }
    VEC_EACH (Match *const, exception, &match->exceptions) {
        if (match_picks_calls(*exception))
            return true;
    }
    return match->nodes.count || match->kinds.count || match->inputs.count ||
           match->functions.count || match->pattern || match->is_outermost || match->is_reused;
}

bool match_is_only_types(const Match *match)
{
    return match->written_types.count && !match->attrs.count && !match->classes.count &&
           !match->files.count && !match->args && !match_picks_calls(match);
}

bool type_is_generic(const char *type)
{
    return *type == '.' || dotted_starts_with(type, "operator") ||
           dotted_starts_with(type, "builtins");
}

const Match *match_labelled(const Match *match, const char *label)
{
    if (!match || string_equal(match->label, label))
        return match;
    const Match *found = NULL;
    VEC_EACH (Match *const, link, &match->chain)
        found = found ? found : match_labelled(*link, label);
    VEC_EACH (Match *const, input, &match->inputs)
        found = found ? found : match_labelled(*input, label);
    return found;
}

/* `torch.ops.aten.relu` is also called by an overload, as `torch.ops.aten.relu.default`. */
static bool is_overload_of(const char *qualified, const char *type)
{
    return qualified && dotted_starts_with(qualified, TORCH_OPERATORS) &&
           dotted_starts_with(qualified, type);
}

bool match_has_type(const Match *match, const char *qualified)
{
    VEC_EACH (const char *const, type, &match->types) {
        if (string_equal(*type, qualified) || is_overload_of(qualified, *type))
            return true;
    }
    return match->types.count == 0;
}

static void check_operator(Rewrite *rewrite, const char *type, const char *where)
{
    Nearest nearest = {.wanted = dotted_last(type)};
    nearest_offer(&nearest, "getitem");
    nearest_offer(&nearest, "setitem");
    nearest_offer(&nearest, "delitem");
    for (AstOperator op = 0; op < OP_COUNT; op++) {
        const OperatorInfo *info = operator_info(op);
        if (info->function)
            nearest_offer(&nearest, info->function);
        if (info->in_place)
            nearest_offer(&nearest, info->in_place);
    }
    if (!string_equal(nearest.best, nearest.wanted))
        rule_report(
            rewrite, RULE_UNKNOWN_NAME, NULL, (Span){0}, where, "Python", type,
            rule_suggestion(rewrite, string_format(rewrite->arena, "operator.%s", nearest.best)));
}

static bool is_dotted_name(const char *name)
{
    for (const char *at = name; *at; at++) {
        if (*at == '.' ? at == name || at[-1] == '.' || !at[1] : !text_is_word_byte(*at))
            return false;
    }
    return *name;
}

static void check_glob(Rewrite *rewrite, const char *glob, const char *where)
{
    const char *qualified = *glob == '.' ? NULL : names_in_framework(rewrite, glob);
    if (qualified && type_glob_in_framework(rewrite, glob).count == 0)
        template_report_unknown_name(rewrite, where, glob, qualified);
    else if (dotted_starts_with(glob, "operator"))
        check_operator(rewrite, glob, where);
}

static void check_type(Rewrite *rewrite, const char *type, const char *where)
{
    if (type_is_glob(type)) {
        check_glob(rewrite, type, where);
        return;
    }
    const char *qualified = names_in_framework(rewrite, type);
    const ApiSymbol *symbol = qualified ? api_lookup(str_from(qualified)) : NULL;
    if (!is_dotted_name(type + (*type == '.')) || (symbol && symbol->kind == API_MODULE))
        rule_report(rewrite, RULE_NOT_A_TYPE, NULL, (Span){0}, where, type);
    else if (dotted_starts_with(type, "operator"))
        check_operator(rewrite, type, where);
    else if (qualified && !api_may_exist(str_from(qualified)))
        template_report_unknown_name(rewrite, where, type, qualified);
}

/* A misspelt parameter would silently match nothing. */
static void check_argument(Rewrite *rewrite, const Match *match, const char *name,
                           const char *where)
{
    Nearest nearest = {.wanted = name};
    VEC_EACH (const char *const, type, &match->written_types) {
        const char *qualified = names_in_framework(rewrite, *type);
        const ApiSymbol *symbol = qualified ? api_lookup(str_from(qualified)) : NULL;
        if (!symbol || symbol->traits & API_OPAQUE_ARGUMENTS || match->subclasses)
            return;
        for (size_t i = 0; i < symbol->params.count; i++) {
            if (symbol->params.items[i].kind == API_PARAM_VAR_KEYWORD)
                return;
            nearest_offer(&nearest, symbol->params.items[i].name);
        }
    }
    if (match->written_types.count > 0 && !string_equal(nearest.best, name))
        rule_report(rewrite, RULE_UNKNOWN_NAME, NULL, (Span){0},
                    string_format(rewrite->arena, "%s.match.args", where),
                    match->written_types.items[0], name, rule_suggestion(rewrite, nearest.best));
}

void match_check_types(Rewrite *rewrite, const Match *match, const char *where)
{
    if (!match)
        return;
    VEC_EACH (const char *const, type, &match->written_types)
        check_type(rewrite, *type, string_format(rewrite->arena, "%s.match.type", where));
    for (void *item = json_object_iter((json_t *)match->args); item;
         item = json_object_iter_next((json_t *)match->args, item))
        check_argument(rewrite, match, json_object_iter_key(item), where);
    VEC_EACH (Match *const, link, &match->chain)
        match_check_types(rewrite, *link, where);
    VEC_EACH (Match *const, input, &match->inputs)
        match_check_types(rewrite, *input, where);
    VEC_EACH (Match *const, exception, &match->exceptions)
        match_check_types(rewrite, *exception, where);
}

static void add_type(Rewrite *rewrite, Match *match, const char *type)
{
    if (match->types.count == 0 || !match_has_type(match, type))
        VEC_PUSH(rewrite->arena, &match->types, type);
}

static void add_symbol(Rewrite *rewrite, Match *match, const ApiSymbol *symbol)
{
    add_type(rewrite, match,
             symbol->kind == API_METHOD ? strrchr(symbol->name, '.') : symbol->name);
}

/* The source's own classes and functions, and those it imports from other libraries. */
static size_t add_source_types(Rewrite *rewrite, Match *match, const char *written)
{
    const Resolution *resolution = rewrite_resolution(rewrite);
    StringVec found = {0};
    VEC_EACH (const Class *const, cls, &resolution->classes) {
        if (dotted_ends_with((*cls)->name, written))
            VEC_PUSH(rewrite->arena, &found, (*cls)->name);
    }
    VEC_EACH (const Naming *const, naming, &resolution->namings) {
        if (!(*naming)->symbol && dotted_ends_with((*naming)->name, written))
            VEC_PUSH(rewrite->arena, &found, (*naming)->name);
    }
    VEC_EACH (const Module *const, item, &resolution->modules) {
        const Module *module = *item;
        for (const AstNode *node = module->tree->root; node; node = ast_next(node, NULL)) {
            if (!ast_is_function(node) || !string_equal(node->function.name, dotted_last(written)))
                continue;
            const AstNode *owner = node->parent->kind == AST_CLASS_DEF ? node->parent : NULL;
            const Class *cls = owner ? resolve_class_at(resolution, owner) : NULL;
            const char *name = string_format(rewrite->arena, "%s.%s",
                                             cls ? cls->name : module->name, node->function.name);
            if (dotted_ends_with(name, written))
                VEC_PUSH(rewrite->arena, &found, name);
        }
    }
    VEC_EACH (const char *, name, &found)
        add_type(rewrite, match, *name);
    return found.count;
}

/* A name that the source lacks is no fault, since one rule file serves many sources; but `ReLU`
 * was surely meant to be `nn.ReLU`. */
static void warn_if_misplaced(Rewrite *rewrite, const char *written, const char *where)
{
    const char *nearest = api_nearest(rewrite->arena, rewrite->framework, dotted_last(written));
    if (nearest && string_equal(dotted_last(nearest), dotted_last(written)))
        rule_report(rewrite, RULE_UNSEEN_TYPE, NULL, (Span){0}, where, written,
                    rule_suggestion(rewrite, nearest));
}

/* Any value may have any method, so only a near miss of a tensor's is worth a word. */
static void warn_if_misspelt(Rewrite *rewrite, const char *method, const char *where)
{
    Nearest one_slip = {.wanted = "a"};
    nearest_offer(&one_slip, "b");
    const ApiSymbol *tensor = rewrite->framework->tensor;
    Nearest nearest = {.wanted = method + 1};
    for (size_t i = 0; tensor && i < tensor->member_count; i++)
        nearest_offer(&nearest, tensor->members[i].name);
    bool is_near = nearest.best && nearest.distance <= one_slip.distance &&
                   !string_equal(nearest.best, method + 1);
    for (size_t i = 0; is_near && i < rewrite->unit_count; i++)
        is_near = !strstr(rewrite->units[i].sent->text.data, method);
    if (is_near)
        rule_report(rewrite, RULE_UNSEEN_TYPE, NULL, (Span){0}, where, method,
                    rule_suggestion(rewrite, string_format(rewrite->arena, ".%s", nearest.best)));
}

static void bind_type(Rewrite *rewrite, Match *match, const char *written, const char *where)
{
    if (type_is_glob(written)) {
        StringVec types = type_glob_expand(rewrite, written);
        VEC_EACH (const char *const, type, &types)
            add_type(rewrite, match, *type);
        return;
    }
    if (*written == '.')
        warn_if_misspelt(rewrite, written, where);
    if (*written == '.' || dotted_starts_with(written, "operator")) {
        add_type(rewrite, match, written);
        return;
    }
    const char *qualified = names_in_framework(rewrite, written);
    const ApiSymbol *listed = qualified ? api_lookup(str_from(qualified)) : NULL;
    if (listed)
        add_symbol(rewrite, match, listed);
    else if (qualified)
        add_type(rewrite, match, qualified);
    if (qualified)
        return;
    const char *canonical = names_canonical(rewrite, written);
    if (add_source_types(rewrite, match, written) > 0)
        return;
    const ApiSymbol *symbol = api_lookup_relative(rewrite->framework, str_from(written));
    if (names_is_builtin(written))
        add_type(rewrite, match, string_format(rewrite->arena, "builtins.%s", written));
    else if (symbol)
        add_symbol(rewrite, match, symbol);
    else
        add_type(rewrite, match, canonical);
    if (!symbol && !names_is_builtin(written) && string_equal(canonical, written) &&
        !rewrite->rule->needs_mention)
        warn_if_misplaced(rewrite, written, where);
}

static bool is_excepted(const Match *match, const char *type)
{
    VEC_EACH (Match *const, exception, &match->exceptions) {
        if (match_is_only_types(*exception) && match_has_type(*exception, type))
            return true;
    }
    return false;
}

/* With `subclasses`, an excepted class may still have some that match. */
static void drop_excepted_types(Rewrite *rewrite, Match *match)
{
    size_t kept = 0;
    VEC_EACH (const char *const, type, &match->types) {
        if (match->subclasses || !is_excepted(match, *type))
            match->types.items[kept++] = *type;
    }
    match->types.count = kept;
    /* No types would mean any. */
    if (kept == 0 && match->written_types.count > 0)
        VEC_PUSH(rewrite->arena, &match->types, "<nothing>");
}

void match_add_spellings(Rewrite *rewrite, Match *match)
{
    Match named = {0};
    VEC_EACH (const char *const, written, &match->written_types) {
        const char *qualified = **written == '.' ? NULL : names_in_framework(rewrite, *written);
        const ApiSymbol *symbol = qualified ? api_lookup(str_from(qualified)) : NULL;
        if (symbol && symbol->kind != API_LAYER)
            add_symbol(rewrite, &named, symbol);
        else if (type_is_generic(*written))
            add_type(rewrite, &named, *written);
    }
    match->spellings = (StringVec){0};
    VEC_EACH (const char *const, type, &named.types) {
        StringVec spellings = operation_spellings(rewrite->arena, rewrite->framework, *type);
        VEC_EACH (const char *const, spelling, &spellings) {
            if (is_excepted(match, *spelling) || match_has_type(match, *spelling))
                continue;
            if (type_is_generic(*spelling))
                VEC_PUSH(rewrite->arena, &match->spellings, *spelling);
            else
                add_type(rewrite, match, *spelling);
        }
        VEC_PUSH(rewrite->arena, &spellings, *type);
        for (size_t i = 0; rewrite->framework == &framework_torch && i < spellings.count; i++) {
            const char *kernel = string_format(rewrite->arena, TORCH_OPERATORS ".%s",
                                               dotted_last(spellings.items[i]));
            if (!is_excepted(match, kernel))
                add_type(rewrite, match, kernel);
        }
    }
}

void match_bind_types(Rewrite *rewrite, Match *match, const char *where)
{
    if (!match)
        return;
    match->types = (StringVec){0};
    VEC_EACH (const char *const, type, &match->written_types)
        bind_type(rewrite, match, *type, where);
    VEC_EACH (Match *const, link, &match->chain)
        match_bind_types(rewrite, *link, where);
    VEC_EACH (Match *const, input, &match->inputs)
        match_bind_types(rewrite, *input, where);
    VEC_EACH (Match *const, exception, &match->exceptions)
        match_bind_types(rewrite, *exception, where);
    drop_excepted_types(rewrite, match);
}
