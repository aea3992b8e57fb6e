#include "compiler/rewrite/analysis/children.h"
#include "compiler/rewrite/analysis/walks.h"
#include <string.h>

static bool holds_kind(const AstNode *root, AstKind kind)
{
    for (const AstNode *node = root; node; node = ast_next(node, root)) {
        if (node->kind == kind)
            return true;
    }
    return false;
}

/* Whether a child is taken in a loop that breaks, after a check that the wanted names are there:
 *
 *     if not wanted <= {name for name, _ in net.named_children()}: raise ValueError
 *     for name, child in net.named_children(): ... break */
static bool is_taken_up_to_name(const AstNode *written)
{
    const AstNode *loop = written ? ast_ancestor(written, AST_FOR) : NULL;
    if (!loop || !lists_only_children(loop->for_loop.iter) || !holds_kind(loop, AST_BREAK))
        return false;
    const AstList *block = ast_block_of(loop);
    for (AstNode *const *earlier = block->items; *earlier != loop; earlier++) {
        if ((*earlier)->kind == AST_IF && lists_only_children((*earlier)->branch.test) &&
            (*earlier)->branch.body.items[0]->kind == AST_RAISE)
            return true;
    }
    return false;
}

static void note_listed(Analysis *analysis, Map *classes, Value members)
{
    VALUE_EACH (member, members) {
        VALUE_EACH (network, member->kind == ATOM_MEMBER ? member->receiver : (Value){0}) {
            if (network->kind == ATOM_INSTANCE)
                map_put_pointer(analysis->arena, classes, network->construction->cls, analysis);
        }
    }
}

/* `len(self._modules)` */
static bool counts_children(Origin class_def)
{
    Str text = source_slice(class_def.module->file, class_def.node->span);
    if (!memmem(text.data, text.length, "len(", strlen("len(")))
        return false;
    for (const AstNode *node = class_def.node; node; node = ast_next(node, class_def.node)) {
        if (node->kind == AST_CALL && ast_is_name(node->call.func, "len") &&
            lists_only_children(node))
            return true;
    }
    return false;
}

static void index_listed(Analysis *analysis)
{
    analysis->listed_classes = ARENA_NEW(analysis->arena, Map);
    Map takers = {0}; /* the containers that are filled up to a name, and run what they hold */
    VEC_EACH (const Construction *const, built, &analysis->resolution->constructions) {
        ElementVec elements = resolve_elements(*built);
        VEC_EACH (Element, element, &elements) {
            bool is_cut = is_taken_up_to_name(element->written.node);
            note_listed(analysis, is_cut ? &analysis->listed_up_to_name : analysis->listed_classes,
                        element->value);
            if (is_cut && (*built)->cls->definition.node)
                map_put_pointer(analysis->arena, &takers, (*built)->cls->definition.node, analysis);
        }
    }
    VEC_EACH (const Class *const, cls, &analysis->resolution->classes) {
        if ((*cls)->is_network && counts_children((*cls)->definition))
            map_put_pointer(analysis->arena, analysis->listed_classes, *cls, analysis);
    }
    VEC_EACH (Use, use, &analysis->resolution->member_uses) {
        if (use->kind == USE_CALL &&
            !map_get_pointer(&takers, ast_ancestor(use->at.node, AST_CLASS_DEF)))
            note_listed(analysis, analysis->listed_classes, use->other);
    }
}

bool children_are_listed(Analysis *analysis, const Class *cls)
{
    if (!analysis->listed_classes)
        index_listed(analysis);
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if (children_are_listed(analysis, *subclass))
            return true;
    }
    return map_get_pointer(analysis->listed_classes, cls) ||
           map_get_pointer(&analysis->listed_up_to_name, cls);
}

bool children_are_listed_up_to_name(Analysis *analysis, const Class *cls)
{
    VEC_EACH (const Class *const, subclass, &cls->subclasses) {
        if (children_are_listed(analysis, *subclass))
            return false;
    }
    return children_are_listed(analysis, cls) && !map_get_pointer(analysis->listed_classes, cls);
}

static bool holds_child_of(Value value, const Class *cls, bool looks_inside)
{
    VALUE_EACH (atom, value) {
        VALUE_EACH (network, atom->kind == ATOM_MEMBER ? atom->receiver : (Value){0}) {
            if (network->kind == ATOM_INSTANCE &&
                class_derives_from(network->construction->cls, cls))
                return true;
        }
        ElementVec items = {0};
        if (looks_inside && atom->kind == ATOM_INSTANCE)
            items = resolve_elements(atom->construction);
        else if (looks_inside && (atom->kind == ATOM_SEQUENCE || atom->kind == ATOM_DICT))
            items = resolve_items(atom);
        VEC_EACH (const Element, item, &items) {
            if (holds_child_of(item->value, cls, false))
                return true;
        }
    }
    return false;
}

bool code_keeps_children(Analysis *analysis, const Class *cls, const AstNode *code,
                         const char *self)
{
    for (const AstNode *node = code; node; node = ast_next(node, code)) {
        if (node->kind == AST_ATTRIBUTE && ast_is_name(node->attribute.value, self) &&
            holds_child_of(resolve_attribute(analysis->resolution, cls, node->attribute.attr), cls,
                           true))
            return true;
    }
    return false;
}
