#include "compiler/rewrite/analysis/callee.h"
#include "compiler/rewrite/analysis/order.h"

static bool is_built_in_place(const Construction *layer)
{
    const ApiSymbol *symbol = layer->cls->symbol;
    const AstConstant *flag = NULL;
    VEC_EACH (const Argument, argument, &layer->arguments) {
        if (symbol && string_equal(argument->name, symbol->framework->inplace_param))
            flag = value_constant(argument->value);
    }
    return flag && flag->kind == CONSTANT_BOOL && flag->integer;
}

static Callee describe_instance(Rewrite *rewrite, const Construction *instance)
{
    const Class *cls = instance->cls;
    const ApiSymbol *base = cls->framework_base;
    const char *entry = base ? base->framework->entry : rewrite->framework->entry;
    Callee callee = {
        .kind = NODE_CALL_CELL,
        .type = cls->name,
        .symbol = cls->symbol,
        .binds_self = true,
        .is_in_place = is_built_in_place(instance),
    };
    if (entry)
        callee.body = resolve_method(cls, intern_string(rewrite->comp, entry), NULL);

    if (base && base->kind == API_PRIMITIVE) {
        callee.kind = NODE_CALL_PRIMITIVE;
    } else if (base && (base->traits & API_CONTAINER) && !callee.body.node) {
        callee.kind = NODE_CELL_CONTAINER;
    } else if (cls->definition.node && (cls->is_network || callee.body.node)) {
        callee.kind = NODE_TREE;
    } else if (cls->definition.node && !cls->has_unknown_base) {
        callee.kind = NODE_CALL_FUNCTION;
        callee.body = resolve_method(cls, intern_string(rewrite->comp, "__call__"), NULL);
    }
    return callee;
}

static Callee describe(Rewrite *rewrite, const Atom *atom)
{
    if (atom->kind == ATOM_INSTANCE)
        return describe_instance(rewrite, atom->construction);
    const Atom *inner = atom_unwrapped(atom);
    Callee callee = {
        .kind = NODE_CALL_FUNCTION,
        .type = atom_qualified_name(rewrite_resolution(rewrite), inner),
    };
    if (inner->kind == ATOM_FOREIGN)
        callee.symbol = inner->symbol;
    if (inner->kind == ATOM_CLASS)
        callee.symbol = inner->cls->symbol;
    if (atom->kind == ATOM_FUNCTION && ast_is_function(atom->definition.node)) {
        callee.body = atom->definition;
        callee.binds_self = atom->receiver.count > 0;
    }
    return callee;
}

static bool is_known(const Atom *atom)
{
    return atom->kind == ATOM_INSTANCE || atom->kind == ATOM_FOREIGN ||
           atom->kind == ATOM_BUILTIN || atom->kind == ATOM_CLASS || atom->kind == ATOM_PARTIAL ||
           atom->kind == ATOM_FUNCTION;
}

static bool is_layer(NodeKind kind)
{
    return kind == NODE_CALL_CELL || kind == NODE_TREE || kind == NODE_CELL_CONTAINER;
}

/* Keeps what the two agree on. */
static void narrow(Callee *common, const Callee *other)
{
    if (common->kind != other->kind)
        common->kind =
            is_layer(common->kind) && is_layer(other->kind) ? NODE_CALL_CELL : NODE_CALL_FUNCTION;
    if (!string_equal(common->type, other->type)) {
        common->type = NULL;
        common->symbol = NULL;
    }
    if (common->body.node != other->body.node)
        common->body = (Origin){0};
    common->is_in_place &= other->is_in_place;
}

/* What an unseen caller might pass in its place does not hide what the source does pass. */
Callee callee_of_value(Rewrite *rewrite, Value value)
{
    Callee common = {.kind = NODE_CALL_FUNCTION};
    VEC(const Atom *) known = {0};
    bool is_lost = false;
    VALUE_EACH (atom, value) {
        is_lost |= atom->kind == ATOM_UNKNOWN;
        if (!is_known(atom))
            continue;
        Callee callee = describe(rewrite, atom);
        if (known.count == 0)
            common = callee;
        narrow(&common, &callee);
        VEC_PUSH(rewrite->arena, &known, atom);
    }
    if (is_lost)
        narrow(&common, &(Callee){.kind = common.kind});
    common.atoms = (Value){known.items, known.count};
    return common;
}

static bool is_receiver(const Scopes *scopes, const AstNode *holder)
{
    bool is_super = holder->kind == AST_CALL && ast_is_name(holder->call.func, "super");
    return !is_super && !order_is_self(scopes, holder);
}

/* For code that the resolver never reached. */
static Callee describe_by_name(const Resolution *resolution, const Module *module,
                               const AstNode *function)
{
    Name name = resolve_name(resolution, module, function);
    return (Callee){
        .kind = NODE_CALL_FUNCTION,
        .type = name,
        .symbol = name ? api_lookup(str_from(name)) : NULL,
    };
}

Callee callee_of_call(Rewrite *rewrite, Unit *unit, const AstNode *call)
{
    const Resolution *resolution = rewrite_resolution(rewrite);
    const Module *module = resolve_module_of(resolution, unit->file);
    const CallSite *site = resolve_call(resolution, module, call);
    Callee callee = callee_of_value(rewrite, site->real_callees);
    if (callee.atoms.count == 0)
        callee = callee_of_value(rewrite, site->callees);
    if (callee.atoms.count > 0)
        return callee;

    const AstNode *function = call->call.func;
    callee = describe_by_name(resolution, module, function);
    if (!callee.type && function->kind == AST_ATTRIBUTE &&
        is_receiver(module->scopes, function->attribute.value)) {
        callee.kind = NODE_CALL_METHOD;
        callee.type = string_format(rewrite->arena, ".%s", function->attribute.attr);
        callee.symbol = api_tensor_method(unit->framework, str_from(function->attribute.attr));
    }
    return callee;
}
