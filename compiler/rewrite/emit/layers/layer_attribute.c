#include "compiler/rewrite/emit/layers/layer_attribute.h"
#include "compiler/rewrite/analysis/graph.h"
#include "compiler/rewrite/emit/layers/replacement.h"
#include "compiler/rewrite/text/syntax.h"
#include <string.h>

const AstNode *holding_assigned(RulePass *pass, const Construction *built, size_t *depth)
{
    if (built->placements.count != 1 || built->placements.items[0].kind != PLACED_IN_ATTRIBUTE)
        return NULL;
    const AstNode *assigned = built->placements.items[0].at.node;
    if (!assigned || assigned->kind != AST_ATTRIBUTE ||
        !ast_is_name(assigned->attribute.value, "self") || !ast_ancestor(assigned, AST_CLASS_DEF))
        return NULL;
    const AstNode *statement = assigned->parent;
    const AstNode *value = statement->kind == AST_ANN_ASSIGN ? statement->ann_assign.value : NULL;
    if (statement->kind == AST_ASSIGN && statement->assign.targets.count == 1)
        value = statement->assign.value;
    for (*depth = 0; value && *depth <= MAX_HELPER_DEPTH; ++*depth) {
        if (target_origin(pass, built, *depth).node == value)
            return assigned;
    }
    return NULL;
}

typedef struct {
    VEC(Origin) reads;
    bool is_judged;
    bool is_read_blindly;
    bool is_called_blindly;
} Outside;

/* Whether a base that could not be followed has the name of a submitted class, as when a script
 * extends `sys.path` to import it. */
static bool may_derive_unseen(const RulePass *pass, const AstNode *class_def, const Map *names)
{
    const Class *cls = resolve_class_at(pass->resolution, class_def);
    AST_EACH (base, class_def->class_def.bases) {
        Name name = graph_last_name(base);
        if (cls && cls->has_unknown_base && name && name != cls->short_name &&
            map_get_pointer(names, name))
            return true;
    }
    return false;
}

static void index_outside_reads(RulePass *pass)
{
    map_put_pointer(pass->arena, &pass->outside_reads, pass, pass);
    Map class_names = {0};
    VEC_EACH (const Class *const, cls, &pass->resolution->classes) {
        if ((*cls)->is_network)
            map_put_pointer(pass->arena, &class_names, (*cls)->short_name, pass);
    }
    VEC_EACH (const Module *const, module, &pass->resolution->modules) {
        const AstNode *root = (*module)->tree ? (*module)->tree->root : NULL;
        const AstNode *stray = NULL; /* the last class whose `self` may be of a submitted one */
        for (const AstNode *node = root; node; node = ast_next(node, root)) {
            if (node->kind == AST_CLASS_DEF && may_derive_unseen(pass, node, &class_names))
                stray = node;
            if (node->kind != AST_ATTRIBUTE || node->context != CONTEXT_LOAD ||
                (ast_is_name(node->attribute.value, "self") &&
                 !(stray && span_contains(stray->span, node->span))))
                continue;
            Outside *outside = map_get_pointer(&pass->outside_reads, node->attribute.attr);
            if (!outside) {
                outside = ARENA_NEW(pass->arena, Outside);
                map_put_pointer(pass->arena, &pass->outside_reads, node->attribute.attr, outside);
            }
            VEC_PUSH(pass->arena, &outside->reads, (Origin){*module, node});
        }
    }
}

static void judge_read(const RulePass *pass, Outside *outside, Origin read)
{
    const AstNode *call = read.node->parent;
    if (ast_is_name(read.node->attribute.value, "self")) {
        outside->is_called_blindly = true;
        return;
    }
    if (call->kind != AST_CALL || call->call.func != read.node) {
        outside->is_read_blindly |= !resolve_name(pass->resolution, read.module, read.node);
        return;
    }
    if (api_tensor_method(pass->rewrite->framework, str_from(read.node->attribute.attr)))
        return;
    VALUE_EACH (callee, resolve_call(pass->resolution, read.module, call)->callees)
        outside->is_called_blindly |= callee->kind == ATOM_UNKNOWN || callee->kind == ATOM_EXTERNAL;
}

static bool is_looked_up(const AstNode *text)
{
    static const char *const finders[] = {"get_submodule", "attrgetter", NULL};
    const AstNode *user = text->parent;
    const AstNode *callee = user->kind == AST_CALL ? user->call.func : NULL;
    if (!callee)
        return user->kind == AST_SUBSCRIPT && user->context == CONTEXT_LOAD;
    return (callee->kind == AST_ATTRIBUTE && string_is_one_of(callee->attribute.attr, finders)) ||
           (callee->kind == AST_NAME && string_is_one_of(callee->name.id, finders));
}

static void note_path(RulePass *pass, Str text)
{
    if (!memchr(text.data, '.', text.length) || memchr(text.data, ' ', text.length))
        return;
    for (size_t start = 0, end = 0; end <= text.length; end++) {
        if (end < text.length && text.data[end] != '.')
            continue;
        map_put(pass->arena, pass->path_parts, str_slice(text, start, end), pass);
        start = end + 1;
    }
}

/* `get_submodule("block.drop")`, or a key of `dict(named_modules())`. */
static bool is_in_dotted_path(RulePass *pass, Name name)
{
    if (!pass->path_parts) {
        pass->path_parts = ARENA_NEW(pass->arena, Map);
        VEC_EACH (const Module *const, module, &pass->resolution->modules) {
            const AstNode *root = (*module)->tree->root;
            for (const AstNode *node = root; node; node = ast_next(node, root))
                if (ast_is_constant(node, CONSTANT_STR) && is_looked_up(node))
                    note_path(pass, node->constant.text);
        }
    }
    return name && map_get(pass->path_parts, str_from(name));
}

bool attribute_has_blind_use(RulePass *pass, Name name, bool as_callee)
{
    if (is_in_dotted_path(pass, name))
        return true;
    if (!pass->outside_reads.count)
        index_outside_reads(pass);
    Outside *outside = name ? map_get_pointer(&pass->outside_reads, name) : NULL;
    if (!outside)
        return false;
    for (size_t i = 0; !outside->is_judged && i < outside->reads.count; i++)
        judge_read(pass, outside, outside->reads.items[i]);
    outside->is_judged = true;
    return outside->is_called_blindly || (outside->is_read_blindly && !as_callee);
}

static const AstNode *assigned_to(const Construction *built)
{
    return built->placements.items[0].at.node;
}

/* If the old statement stays, its arguments are evaluated a second time. */
static TemplateValue *values_beside(RulePass *pass, const EditTarget *target)
{
    const Template *template = pass->rule->layer;
    if (target->can_go)
        return target_values(pass, target, template);
    TemplateValue *values =
        ARENA_ARRAY(pass->arena, TemplateValue, template->placeholders.count + 1);
    for (size_t i = 0; i < template->placeholders.count; i++) {
        const char *name = template->placeholders.items[i].member;
        values[i].code = name ? target_repeated_argument(pass, target, name) : NULL;
        if (!values[i].code)
            return NULL;
    }
    return values;
}

bool holding_can_add(RulePass *pass, const EditTarget *target)
{
    return values_beside(pass, target);
}

static Str attribute_key(Arena *arena, const AstNode *class_def, const char *name)
{
    return str_from(string_format(arena, "%p %s", (const void *)class_def, name));
}

static bool is_attribute_taken(RulePass *pass, const Construction *holder, const AstNode *class_def,
                               const char *name)
{
    if (layer_has_attribute(pass, holder, name) ||
        map_get(&pass->taken_attributes, attribute_key(pass->arena, class_def, name)))
        return true;
    /* A base class and its subclass share their instances' attributes. */
    VEC_EACH (const Class *, ancestor, &holder->cls->mro) {
        if (map_get(&pass->taken_attributes,
                    attribute_key(pass->arena, (*ancestor)->definition.node, name)))
            return true;
    }
    const Class *cls = resolve_class_at(pass->resolution, class_def);
    return cls &&
           resolve_attribute(pass->resolution, cls, intern_string(pass->rewrite->comp, name)).count;
}

const char *holding_new_attribute(RulePass *pass, const Construction *built)
{
    Arena *arena = pass->arena;
    const AstNode *assigned = assigned_to(built);
    const AstNode *class_def = ast_ancestor(assigned, AST_CLASS_DEF);
    Str key = attribute_key(arena, class_def, assigned->attribute.attr);
    const char *name = map_get(&pass->new_attributes, key);
    if (name)
        return name;
    const char *base = pass->rule->name ? pass->rule->name
                                        : string_format(arena, "%s_%s", assigned->attribute.attr,
                                                        rule_operation_name(pass));
    Str series = attribute_key(arena, class_def, string_format(arena, "%s#", base));
    size_t *serial = map_get(&pass->new_attributes, series);
    if (!serial) {
        serial = ARENA_NEW(arena, size_t);
        map_put(arena, &pass->new_attributes, series, serial);
    }
    name = base;
    while (is_attribute_taken(pass, built->placements.items[0].holder, class_def, name))
        name = string_format(arena, "%s_%zu", base, ++*serial);
    map_put(arena, &pass->new_attributes, key, (void *)name);
    map_put(arena, &pass->taken_attributes, attribute_key(arena, class_def, name), (void *)name);
    return name;
}

/* How often a class says `.NAME`, or a module has the string "NAME". */
static size_t count_mentions(RulePass *pass, const AstNode *root, Name name)
{
    Map *counts = map_get_pointer(&pass->mentions, root);
    if (!counts) {
        counts = ARENA_NEW(pass->arena, Map);
        map_put_pointer(pass->arena, &pass->mentions, root, counts);
        for (const AstNode *node = root; node; node = ast_next(node, root)) {
            bool counts_here = root->kind == AST_MODULE ? ast_is_constant(node, CONSTANT_STR)
                                                        : node->kind == AST_ATTRIBUTE;
            if (!counts_here)
                continue;
            Str word =
                root->kind == AST_MODULE ? node->constant.text : str_from(node->attribute.attr);
            size_t *count = map_get(counts, word);
            if (!count) {
                count = ARENA_NEW(pass->arena, size_t);
                map_put(pass->arena, counts, word, count);
            }
            ++*count;
        }
    }
    const size_t *count = map_get(counts, str_from(name));
    return count ? *count : 0;
}

static size_t count_in_family(RulePass *pass, const Class *cls, Name name)
{
    size_t count = count_mentions(pass, cls->definition.node, name);
    VEC_EACH (const Class *, subclass, &cls->subclasses)
        count += count_in_family(pass, *subclass, name);
    return count;
}

/* The distinct calls `self.NAME(...)` of the layers; 0 if they have any other use. */
static size_t count_calls(RulePass *pass, const EditTarget *target, Name name)
{
    Map calls = {0};
    VEC_EACH (Layer *, layer, &target->layers) {
        VEC_EACH (Use, use, &(*layer)->built->uses) {
            const AstNode *callee = use->kind == USE_CALL ? use->at.node->call.func : NULL;
            if (use->kind == USE_EXTERNAL)
                continue;
            if (!callee || callee->kind != AST_ATTRIBUTE || callee->attribute.attr != name ||
                !ast_is_name(callee->attribute.value, "self"))
                return 0;
            /* Taking away the only statement of a block would leave a `pass`. */
            const AstNode *statement = ast_statement_of(use->at.node);
            if (pass->rule->action == ACTION_ERASE && statement->kind != AST_RETURN &&
                ast_block_of(statement)->count == 1)
                return 0;
            map_put_pointer(pass->arena, &calls, use->at.node, use);
        }
    }
    return calls.count;
}

bool holding_can_remove(RulePass *pass, const EditTarget *target)
{
    const AstNode *assigned = assigned_to(target_built(target));
    Name name = assigned->attribute.attr;
    Origin at = target_at(pass, target);
    const Class *cls = resolve_class_at(pass->resolution, ast_ancestor(assigned, AST_CLASS_DEF));
    size_t calls = count_calls(pass, target, name);
    if (!cls || !calls || !ast_is_function(assigned->parent->parent) ||
        count_mentions(pass, at.module->tree->root, name) ||
        count_in_family(pass, cls, name) != calls + 1 || attribute_has_blind_use(pass, name, false))
        return false;
    for (const AstNode *argument = at.node->call.func->next_sibling; argument;
         argument = argument->next_sibling) {
        if (expression_has_effect(pass->resolution, (Origin){at.module, argument}))
            return false;
    }
    return true;
}

void holding_edit(RulePass *pass, const EditTarget *target, bool removes)
{
    Origin at = target_at(pass, target);
    Unit *unit = pass_unit(pass, at.module);
    const AstNode *statement = at.node->parent;
    if (!pass->rule->layer) {
        if (removes)
            edit_remove_statement(unit->edits, statement);
        return;
    }
    Code *code =
        code_format(pass->arena, "self.%s = ", holding_new_attribute(pass, target_built(target)));
    code_append(code,
                template_expand(pass->rewrite, unit, at.node, pass->rule->layer,
                                values_beside(pass, target)),
                PRECEDENCE_LAMBDA);
    if (removes)
        edit_replace(unit->edits, statement->span, code);
    else
        edit_statement_after(unit->edits, statement, code);
}
