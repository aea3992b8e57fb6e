#include "compiler/rewrite/rules/pattern.h"
#include "compiler/rewrite/rules/rule.h"
#include "compiler/rewrite/rules/slips.h"
#include "compiler/rewrite/state/messages.h"

typedef struct {
    Rewrite *rewrite;
    const Rule *rule;
    Pattern *pattern;
} Decoder;

static void report(Rewrite *rewrite, const char *where, const char *fault, const char *name)
{
    rule_report(rewrite, RULE_INVALID_PATTERN, NULL, (Span){0}, where, name, fault);
}

static void report_unknown(Rewrite *rewrite, const char *where, const Map *names, const char *name)
{
    Nearest nearest = {.wanted = string_format(rewrite->arena, "$%s", name)};
    MAP_EACH (entry, names)
        nearest_offer(&nearest, string_format(rewrite->arena, "$%s", (const char *)entry->key));
    rule_report(rewrite, RULE_UNKNOWN_PLACEHOLDER, NULL, (Span){0}, where, nearest.wanted,
                rule_suggestion(rewrite, nearest.best));
}

/* Here `$k.mT` is an attribute of a value, and not an argument of a layer. */
static Template *parse(Rewrite *rewrite, const Rule *rule, const char *where, const char *text)
{
    Template *template = template_parse(rewrite, where, text, &rule->imports);
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        Placeholder *placeholder = &template->placeholders.items[i];
        if (!placeholder->label || !placeholder->member)
            continue;
        placeholder->node = placeholder->node->attribute.value;
        placeholder->member = NULL;
        placeholder->text = string_format(rewrite->arena, "$%s", placeholder->label);
    }
    return template;
}

static const Template *parse_with_holes(Rewrite *rewrite, const Rule *rule, const char *where,
                                        const char *text, bool has_new)
{
    const Template *template = parse(rewrite, rule, where, text);
    for (size_t i = 0; template && i < template->placeholders.count; i++) {
        const Placeholder *placeholder = &template->placeholders.items[i];
        if (!placeholder->label && !(has_new && placeholder->kind == PLACEHOLDER_NEW)) {
            report(rewrite, where, "is no hole; give it a name of your own, such as `$x`",
                   placeholder->text);
            return NULL;
        }
    }
    return template;
}

static void add_holes(Decoder *decoder, const Template *code)
{
    Arena *arena = decoder->rewrite->arena;
    VEC_EACH (const Placeholder, placeholder, &code->placeholders) {
        if (map_get(&decoder->pattern->holes, str_from(placeholder->label)))
            continue;
        Hole *hole = ARENA_NEW(arena, Hole);
        hole->name = placeholder->label;
        map_put(arena, &decoder->pattern->holes, str_from(hole->name), hole);
    }
}

static const Template *decode_then(Decoder *decoder, const json_t *form, const char *path)
{
    Rewrite *rewrite = decoder->rewrite;
    const char *text = json_string_value(json_object_get(form, "then"));
    const char *where = string_format(rewrite->arena, "%s.then", path);
    const Template *then = text ? parse(rewrite, decoder->rule, where, text) : NULL;
    if (then && decoder->pattern->forms.count > 0)
        report(rewrite, where, "belongs to a form of the whole pattern, not of a hole", "then");
    else if (then &&
             (then->placeholders.count != 1 || !string_equal(then->placeholders.items->text, "$0")))
        report(rewrite, where, "must have `$0` once, and no other placeholder", text);
    return then;
}

static PatternFormVec decode_forms(Decoder *decoder, const json_t *list, const char *where)
{
    Rewrite *rewrite = decoder->rewrite;
    PatternFormVec forms = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *path =
            json_array_size(list) == 1 ? where : string_format(rewrite->arena, "%s[%zu]", where, i);
        PatternForm form = {parse_with_holes(
            rewrite, decoder->rule, path, json_string_value(json_object_get(item, "code")), false)};
        const char *name;
        json_t *text;
        json_object_foreach (json_object_get(item, "let"), name, text) {
            const char *at = string_format(rewrite->arena, "%s.let.%s", path, name);
            PatternLet definition = {
                name, parse_with_holes(rewrite, decoder->rule, at, json_string_value(text), false)};
            VEC_PUSH(rewrite->arena, &form.lets, definition);
        }
        form.then = decode_then(decoder, item, path);
        if (form.code)
            add_holes(decoder, form.code);
        VEC_PUSH(rewrite->arena, &forms, form);
    }
    return forms;
}

static void decode_where(Decoder *decoder, const json_t *json)
{
    Rewrite *rewrite = decoder->rewrite;
    const char *where = string_format(rewrite->arena, "%s.match.where", decoder->rule->where);
    VEC(Hole) described = {0};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)json, name, value) {
        Hole hole = {.name = name};
        if (json_is_string(value))
            hole.kind =
                string_equal(json_string_value(value), "number") ? HOLE_NUMBER : HOLE_TENSOR;
        hole.forms =
            decode_forms(decoder, value, string_format(rewrite->arena, "%s.%s", where, name));
        VEC_PUSH(rewrite->arena, &described, hole);
    }
    VEC_EACH (const Hole, hole, &described) {
        Hole *known = map_get(&decoder->pattern->holes, str_from(hole->name));
        if (known)
            *known = *hole;
        else
            report_unknown(rewrite, where, &decoder->pattern->holes, hole->name);
    }
}

static void decode_like(Decoder *decoder, const char *name)
{
    Rewrite *rewrite = decoder->rewrite;
    const char *where = string_format(rewrite->arena, "%s.match.like", decoder->rule->where);
    const Hole *hole = map_get(&decoder->pattern->holes, str_from(name));
    if (!hole)
        report_unknown(rewrite, where, &decoder->pattern->holes, name);
    else if (hole->forms.count > 0)
        report(rewrite, where, "has forms, so it is an inner value itself", name);
    decoder->pattern->like = hole;
}

/* `visits` has each hole that was entered, and whether it has been left. */
static bool forms_end(Decoder *decoder, const PatternFormVec *forms, Map *visits)
{
    VEC_EACH (const PatternForm, form, forms) {
        VEC_EACH (const Placeholder, placeholder, &form->code->placeholders) {
            const Hole *hole = map_get(&decoder->pattern->holes, str_from(placeholder->label));
            bool *is_left = map_get_pointer(visits, hole);
            if (is_left && *is_left)
                continue;
            if (is_left) {
                report(decoder->rewrite, form->code->where, "is described in terms of itself",
                       placeholder->text);
                return false;
            }
            is_left = ARENA_NEW(decoder->rewrite->arena, bool);
            map_put_pointer(decoder->rewrite->arena, visits, hole, is_left);
            if (!forms_end(decoder, &hole->forms, visits))
                return false;
            *is_left = true;
        }
    }
    return true;
}

static void check_root(Decoder *decoder, const Template *code)
{
    const AstNode *root = code->tree->root;
    const Placeholder *placeholder = template_placeholder_at(code, root);
    const Hole *hole =
        placeholder ? map_get(&decoder->pattern->holes, str_from(placeholder->label)) : NULL;
    if (root->kind != AST_CALL && root->kind != AST_BIN_OP && root->kind != AST_UNARY_OP &&
        root->kind != AST_COMPARE && root->kind != AST_SUBSCRIPT && root->kind != AST_IF_EXP &&
        !(hole && hole->forms.count > 0))
        report(decoder->rewrite, code->where, "is no operation; write a call or an operator",
               code->text);
}

/* A misspelt keyword would silently match nothing. */
static void check_keywords(Rewrite *rewrite, const Template *code)
{
    for (const AstNode *node = code->tree->root; node; node = ast_next(node, NULL)) {
        const TemplateName *callee =
            node->kind == AST_KEYWORD ? template_name_at(code, node->parent->call.func) : NULL;
        const ApiSymbol *symbol =
            callee && callee->qualified ? api_lookup(str_from(callee->qualified)) : NULL;
        if (node->kind == AST_KEYWORD ? !node->keyword.name : node->kind == AST_STARRED)
            report(rewrite, code->where, "unpacks arguments; end them with `...` to allow any more",
                   code->text);
        else if (symbol && !callee->import && !(symbol->traits & API_OPAQUE_ARGUMENTS))
            template_check_keyword(rewrite, code, symbol, node->keyword.name);
    }
}

static PatternFormVec all_forms(Arena *arena, const Pattern *pattern)
{
    PatternFormVec forms = {0};
    VEC_EACH (const PatternForm, form, &pattern->forms)
        VEC_PUSH(arena, &forms, *form);
    MAP_EACH (entry, &pattern->holes) {
        VEC_EACH (const PatternForm, form, &((const Hole *)entry->value)->forms)
            VEC_PUSH(arena, &forms, *form);
    }
    return forms;
}

const Pattern *pattern_decode(Rewrite *rewrite, const Rule *rule, const json_t *match)
{
    if (!json_object_get(match, "pattern"))
        return NULL;
    size_t errors = rewrite->comp->error_count;
    Decoder decoder = {rewrite, rule, ARENA_NEW(rewrite->arena, Pattern)};
    Pattern *pattern = decoder.pattern;
    pattern->forms = decode_forms(&decoder, json_object_get(match, "pattern"),
                                  string_format(rewrite->arena, "%s.match.pattern", rule->where));
    if (rewrite->comp->error_count == errors)
        decode_where(&decoder, json_object_get(match, "where"));
    if (rewrite->comp->error_count == errors && json_object_get(match, "like"))
        decode_like(&decoder, json_string_value(json_object_get(match, "like")));
    if (rewrite->comp->error_count > errors || !forms_end(&decoder, &pattern->forms, &(Map){0}))
        return NULL;
    VEC_EACH (const PatternForm, form, &pattern->forms)
        check_root(&decoder, form->code);
    PatternFormVec forms = all_forms(rewrite->arena, pattern);
    VEC_EACH (const PatternForm, form, &forms)
        check_keywords(rewrite, form->code);
    return pattern;
}

static bool forms_name_function(const PatternFormVec *forms)
{
    VEC_EACH (const PatternForm, form, forms) {
        VEC_EACH (const TemplateName, name, &form->code->names) {
            if (name->qualified ||
                !(ast_is_name(name->node, "self") || names_is_builtin(name->node->name.id)))
                return true;
        }
    }
    return false;
}

bool pattern_names_function(const Pattern *pattern)
{
    bool names = forms_name_function(&pattern->forms);
    MAP_EACH (entry, &pattern->holes)
        names |= forms_name_function(&((const Hole *)entry->value)->forms);
    return names;
}

static bool forms_use_import(const PatternFormVec *forms, const Import *import)
{
    bool uses = false;
    VEC_EACH (const PatternForm, form, forms) {
        uses |=
            template_uses_import(form->code, import) || template_uses_import(form->then, import);
        VEC_EACH (const PatternLet, definition, &form->lets)
            uses |= template_uses_import(definition->value, import);
    }
    return uses;
}

bool pattern_uses_import(const Pattern *pattern, const Import *import)
{
    bool uses = forms_use_import(&pattern->forms, import);
    MAP_EACH (entry, &pattern->holes)
        uses |= forms_use_import(&((const Hole *)entry->value)->forms, import);
    return uses;
}

/* ---- The rule's call ---- */

/* Reports any that is not among the `known`. */
static void note_uses(Rewrite *rewrite, const Template *template, const Map *known, Map *used)
{
    VEC_EACH (const Placeholder, placeholder, &template->placeholders) {
        if (placeholder->label && !map_get(known, str_from(placeholder->label)))
            report_unknown(rewrite, template->where, known, placeholder->label);
        else if (placeholder->label)
            map_put(rewrite->arena, used, str_from(placeholder->label), used);
    }
}

static size_t count_of(const Template *code, const char *label)
{
    size_t count = 0;
    VEC_EACH (const Placeholder, placeholder, &code->placeholders)
        count += string_equal(placeholder->label, label);
    return count;
}

/* A value that the replacement forgets, such as a mask, would change the result without a word. */
static void check_all_are_used(Rewrite *rewrite, const Pattern *pattern, const Template *call,
                               Map *used)
{
    PatternFormVec forms = all_forms(rewrite->arena, pattern);
    VEC_EACH (const PatternForm, form, &forms) {
        VEC_EACH (const Placeholder, placeholder, &form->code->placeholders) {
            Str name = str_from(placeholder->label);
            const Hole *hole = map_get(&pattern->holes, name);
            if (*hole->name == '_' || hole->forms.count > 0 || map_get(used, name) ||
                count_of(form->code, hole->name) > 1)
                continue;
            map_put(rewrite->arena, used, name, used);
            rule_report(rewrite, RULE_UNUSED_HOLE, NULL, (Span){0}, call->where, hole->name,
                        hole->name);
        }
    }
}

static void check_names(Rewrite *rewrite, const Pattern *pattern, const Template *call)
{
    size_t errors = rewrite->comp->error_count;
    Map values = {0};
    MAP_EACH (entry, &pattern->holes) {
        Hole *hole = entry->value;
        if (hole->forms.count == 0 && !string_equal(hole->name, "_"))
            map_put(rewrite->arena, &values, str_from(hole->name), hole);
    }
    Map used = {0};
    PatternFormVec forms = all_forms(rewrite->arena, pattern);
    VEC_EACH (const PatternForm, form, &forms) {
        VEC_EACH (const PatternLet, definition, &form->lets)
            note_uses(rewrite, definition->value, &values, &used);
    }
    VEC_EACH (const PatternForm, form, &forms) {
        VEC_EACH (PatternLet, definition, &form->lets)
            map_put(rewrite->arena, &values, str_from(definition->name), definition);
    }
    note_uses(rewrite, call, &values, &used);
    if (rewrite->comp->error_count == errors)
        check_all_are_used(rewrite, pattern, call, &used);
}

/* `$new($x, $y)` */
static const char *call_of_new_layer(Arena *arena, const Pattern *pattern)
{
    Buffer arguments = {.arena = arena};
    MAP_EACH (entry, &pattern->holes) {
        const Hole *hole = entry->value;
        if (*hole->name != '_' && hole->forms.count == 0)
            buffer_printf(&arguments, "%s$%s", arguments.length ? ", " : "", hole->name);
    }
    return string_format(arena, "$new(%s)", buffer_text(&arguments).data);
}

const Template *pattern_decode_call(Rewrite *rewrite, const Rule *rule, const char *text)
{
    const Pattern *pattern = rule->match.pattern;
    const Template *call = parse_with_holes(
        rewrite, rule, string_format(rewrite->arena, "%s.replace.call", rule->where),
        text ? text : call_of_new_layer(rewrite->arena, pattern), rule->layer != NULL);
    if (call)
        check_names(rewrite, pattern, call);
    return call;
}

static const Filling *filling_of(const FillingVec *fillings, const char *name)
{
    const Filling *found = NULL;
    VEC_EACH (const Filling, filling, fillings) {
        if (string_equal(filling->name, name) && (!found || (filling->value && !found->value)))
            found = filling;
    }
    return found;
}

/* The keyword argument around a placeholder, with the comma before it; else the empty span. */
static Span span_of_keyword(const Template *call, const AstNode *node)
{
    const AstNode *keyword = ast_ancestor(node, AST_KEYWORD);
    if (!keyword)
        return (Span){0};
    Span span = keyword->span;
    uint32_t at = span.start;
    while (call->text[at - 1] == ' ' || call->text[at - 1] == '\n')
        at--;
    if (call->text[at - 1] == ',')
        return (Span){at - 1, span.end};
    return (Span){span.start, keyword->next_sibling ? keyword->next_sibling->span.start : span.end};
}

/* The template's text for the place of a placeholder, in parentheses if it needs them. */
static const char *text_for(Arena *arena, const Template *value, const Placeholder *place)
{
    return precedence_of(value->tree->file, value->tree->root) < precedence_needed_at(place->node)
               ? string_format(arena, "(%s)", value->text)
               : value->text;
}

static const Template *apply_then(Rewrite *rewrite, const Rule *rule, const Template *then,
                                  const Template *call)
{
    const Placeholder *place = then->placeholders.items;
    Span span = place->node->span;
    return parse(rewrite, rule, call->where,
                 string_format(rewrite->arena, "%.*s%s%s", (int)span.start, then->text,
                               text_for(rewrite->arena, call, place), then->text + span.end));
}

const Template *pattern_fill_call(Rewrite *rewrite, const Rule *rule, const PatternForm *form,
                                  const FillingVec *fillings)
{
    const Template *call = rule->call;
    const char **written = ARENA_ARRAY(rewrite->arena, const char *, call->tree->file->text.length);
    VEC_EACH (const Placeholder, placeholder, &call->placeholders) {
        const Filling *filling = filling_of(fillings, placeholder->label);
        const Template *value = filling ? filling->value : NULL;
        Span span = value ? placeholder->node->span : (Span){0};
        if (placeholder->label && !filling)
            span = span_of_keyword(call, placeholder->node);
        if (span.start == span.end || (value && written[span.start]))
            continue;
        for (uint32_t at = span.start; at < span.end; at++)
            written[at] = "";
        if (value)
            written[span.start] = text_for(rewrite->arena, value, placeholder);
    }
    Buffer text = {.arena = rewrite->arena};
    for (size_t at = 0; call->text[at]; at++)
        buffer_append(&text, written[at] ? str_from(written[at]) : (Str){call->text + at, 1});
    call = parse(rewrite, rule, call->where, buffer_text(&text).data);
    return call && form->then ? apply_then(rewrite, rule, form->then, call) : call;
}
