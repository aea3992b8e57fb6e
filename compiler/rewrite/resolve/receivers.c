/* Which instances a method is run on. A base class of every model in a library has a hundred
 * methods and thousands of instances, and few of those pairs touch the focus. */
#include "compiler/rewrite/resolve/interpreter.h"

enum {
    FEW_RECEIVERS = 64,
    SAMPLED_RECEIVERS = 4,
};

static void survey_table(Interpreter *in, Object *object)
{
    if (object->is_surveyed)
        return;
    object->is_surveyed = true;
    for (size_t i = 0; object->table && i < object->table->entries.count; i++) {
        Entry *entry = object->table->entries.items[i];
        entry->holds_focus = value_holds_focus(in, entry->cell.value);
        object->holds_focus = object->holds_focus || value_leads_to_focus(in, entry->cell.value);
    }
    VEC_EACH (const Element, element, &object->elements)
        object->holds_focus = object->holds_focus || value_holds_focus(in, element->value);
}

void survey_instances(Interpreter *in, Value instances)
{
    VALUE_EACH (instance, instances) {
        survey_table(in, instance->object);
        VEC_EACH (const Class *const, ancestor, &class_of(instance)->mro)
            if (class_info(*ancestor)->members)
                survey_table(in, class_info(*ancestor)->members);
    }
}

/* How a method may get at the focus. */
typedef struct {
    NameVec own_names;
    bool takes_any_own; /* by a computed name, or as one of all the children */
    bool reads_further; /* `self.block.act`, or a method that handles the focus */
} Interest;

static bool takes_any_attribute(const AstNode *self)
{
    const AstNode *parent = self->parent;
    if (parent->kind == AST_ATTRIBUTE)
        return lists_children(parent->attribute.attr);
    return parent->kind != AST_CALL || ast_is_name(parent->call.func, "getattr");
}

static Interest interest_of(Interpreter *in, const Definition *method)
{
    Interest interest = {0};
    const AstNode *def = method->at.node;
    Name self = method->signature.count ? method->signature.items[0].name : NULL;
    for (const AstNode *node = def; node; node = ast_next(node, def)) {
        if (node->kind == AST_NAME && node->name.id == self)
            interest.takes_any_own |= takes_any_attribute(node);
        if (node->kind != AST_ATTRIBUTE)
            continue;
        const AstNode *holder = node->attribute.value;
        if (holder->kind == AST_NAME && holder->name.id == self)
            VEC_PUSH(in->arena, &interest.own_names, node->attribute.attr);
        else
            interest.reads_further |=
                map_get_pointer(&in->held_names, node->attribute.attr) != NULL;
        interest.takes_any_own |= in->focus->follows_calls && lists_children(node->attribute.attr);
    }
    return interest;
}

static bool member_has_focus(const Interpreter *in, const Entry *member)
{
    VALUE_EACH (atom, member->cell.value)
        if (atom->kind == ATOM_FUNCTION && atom->function->definition->is_root &&
            atom->function->definition->gives_parts &&
            reach_concerns(in->reach, atom->definition.node))
            return true;
    return member->holds_focus;
}

static bool is_of_interest(const Interpreter *in, const Interest *interest, const Atom *instance)
{
    const Object *object = instance->object;
    bool has_computed = object->table && object->table->computed.count;
    if (object->holds_focus && (interest->takes_any_own || has_computed))
        return true;
    VEC_EACH (const Name, name, &interest->own_names) {
        const Entry *own = entry_find(object, *name);
        const Entry *member = own ? NULL : class_member(class_of(instance), *name, NULL);
        if (own ? own->holds_focus ||
                      (interest->reads_further && value_holds_layers(own->cell.value))
                : member && member_has_focus(in, member))
            return true;
    }
    return false;
}

bool method_may_touch_focus(Interpreter *in, const Definition *method, Value surveyed)
{
    Interest interest = interest_of(in, method);
    VALUE_EACH (instance, surveyed)
        if (instance->kind != ATOM_INSTANCE || is_of_interest(in, &interest, instance))
            return true;
    return false;
}

Value receivers_for(Interpreter *in, const Definition *method, Value instances)
{
    if (is_entry(method) || (method->is_root && instances.count <= FEW_RECEIVERS))
        return instances;
    Interest interest = interest_of(in, method);
    size_t others = method->is_root ? SAMPLED_RECEIVERS : 0;
    size_t start = gather_begin(in);
    VALUE_EACH (instance, instances) {
        bool is_wanted = is_of_interest(in, &interest, instance);
        if (is_wanted || others)
            gather(in, value_of(instance));
        others -= !is_wanted && others;
    }
    return gather_end(in, start);
}
