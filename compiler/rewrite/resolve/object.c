/* What lists, dicts and instances hold. */
#include "compiler/rewrite/resolve/interpreter.h"
#include <string.h>

enum {
    MAX_UNINDEXED = 16,
    MAX_COPIED_ELEMENTS = 4096, /* more are merged into one: `x = x + x` must not double forever */
    RECENT_COMPUTED = 8,
};

Object *object_new(Interpreter *in)
{
    Object *object = ARENA_NEW(in->arena, Object);
    object->born = in->clock;
    object->home = in->at.home;
    object->maker = in->at.maker;
    return object;
}

const Atom *sequence_new(Interpreter *in, Form form, size_t capacity)
{
    Atom *atom = atom_new(in, ATOM_SEQUENCE);
    atom->form = form;
    atom->object = object_new(in);
    if (capacity) {
        atom->object->elements.items = ARENA_ARRAY(in->arena, Element, capacity);
        atom->object->elements.capacity = capacity;
    }
    return atom;
}

const Atom *dict_new(Interpreter *in)
{
    Atom *atom = atom_new(in, ATOM_DICT);
    atom->object = object_new(in);
    return atom;
}

Value tuple_of(Interpreter *in, const Value *items, size_t count)
{
    const Atom *tuple = sequence_new(in, FORM_TUPLE, count);
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(in->arena, &tuple->object->elements, (Element){.value = items[i]});
    return value_of(tuple);
}

Value sequence_repeating(Interpreter *in, Value item)
{
    const Atom *list = sequence_new(in, FORM_LIST, 1);
    VEC_PUSH(in->arena, &list->object->elements,
             (Element){.value = item, .optional = true, .repeated = true});
    return value_of(list);
}

Value sequence_from(Interpreter *in, Form form, ElementVec elements)
{
    bool fits = elements.count <= MAX_COPIED_ELEMENTS && !out_of_work(in);
    const Atom *sequence = sequence_new(in, form, fits ? elements.count : 0);
    object_extend(in, sequence->object, elements, true);
    return value_of(sequence);
}

bool write_is_certain(const Interpreter *in, const Object *object)
{
    return object->born >= in->at.region && !object->sealed && (!object->maker || in->at.maker) &&
           !(object->home && object->home->sealed);
}

static bool write_repeats(const Interpreter *in, const Object *object)
{
    return in->at.loop && object->born < in->at.loop->start;
}

void object_append(Interpreter *in, Object *object, Element element, bool certain)
{
    spend(in, 1);
    element.optional |= !certain || !write_is_certain(in, object);
    element.repeated |= write_repeats(in, object);
    object_note_change(in, object, element.value);
    loops_note_growth(in, object);
    VEC_PUSH(in->arena, &object->elements, element);
}

void object_extend(Interpreter *in, Object *object, ElementVec elements, bool certain)
{
    if (elements.count > (out_of_work(in) ? MAX_UNINDEXED : MAX_COPIED_ELEMENTS)) {
        Element all = {.value = elements_join(in, elements), .repeated = true};
        object_append(in, object, all, false);
        return;
    }
    VEC_EACH (Element, element, &elements)
        object_append(in, object, *element, certain);
}

void object_disorder(Interpreter *in, Object *object)
{
    in->result.work += object->elements.count;
    loops_note_growth(in, object);
    VEC_EACH (Element, element, &object->elements)
        element->optional = element->unordered = true;
}

bool elements_are_exact(ElementVec elements)
{
    VEC_EACH (Element, element, &elements)
        if (element->optional || element->repeated || element->unordered)
            return false;
    return true;
}

Value elements_join(Interpreter *in, ElementVec elements)
{
    if (elements.count == 1)
        return elements.items[0].value;
    size_t start = gather_begin(in);
    VEC_EACH (Element, element, &elements)
        gather(in, element->value);
    return gather_end(in, start);
}

Entry *entry_find(const Object *object, Name key)
{
    const Table *table = object->table;
    if (!table)
        return NULL;
    if (table->entries.count > MAX_UNINDEXED)
        return map_get_pointer(&table->index, key);
    VEC_EACH (Entry *, entry, &table->entries)
        if ((*entry)->key == key)
            return *entry;
    return NULL;
}

/* A computed key that is written again by the same expression is the same entry. */
static Entry *find_computed(const Object *object, const Entry *like)
{
    const Table *table = object->table;
    for (size_t i = 0; table && i < table->computed.count && i < RECENT_COMPUTED; i++) {
        Entry *entry = table->computed.items[table->computed.count - 1 - i];
        if (entry->prefix == like->prefix && entry->written.node == like->written.node)
            return entry;
    }
    return NULL;
}

static void index_entries(Interpreter *in, Table *table)
{
    size_t count = table->entries.count;
    if (count <= MAX_UNINDEXED)
        return;
    for (size_t i = count == MAX_UNINDEXED + 1 ? 0 : count - 1; i < count; i++)
        if (table->entries.items[i]->key)
            map_put_pointer(in->arena, &table->index, table->entries.items[i]->key,
                            table->entries.items[i]);
}

static void add_entry(Interpreter *in, Object *object, const Entry *fields)
{
    if (!object->table) {
        object->table = ARENA_NEW(in->arena, Table);
        object->table->arena = in->arena;
    }
    Entry *entry = ARENA_NEW(in->arena, Entry);
    *entry = *fields;
    VEC_PUSH(in->arena, &object->table->entries, entry);
    if (!entry->key)
        VEC_PUSH(in->arena, &object->table->computed, entry);
    index_entries(in, object->table);
    loops_note_growth(in, object);
}

void entry_store(Interpreter *in, Object *object, Entry entry, bool certain)
{
    spend(in, 1);
    entry.optional |= !certain || !write_is_certain(in, object);
    entry.repeated |= !entry.key && write_repeats(in, object);
    object_note_change(in, object, entry.cell.value);
    entry.stored = ++in->clock;
    entry.cell = (Cell){.value = entry.cell.value, .written = in->clock};
    Entry *old = entry.key ? entry_find(object, entry.key) : find_computed(object, &entry);
    if (!old) {
        add_entry(in, object, &entry);
    } else if (entry.key && !entry.optional) {
        *old = entry;
    } else {
        if (!old->cell.value.count)
            old->written = entry.written;
        else if (old->written.node != entry.written.node)
            old->written = NOWHERE;
        old->cell.value = value_join(in, old->cell.value, entry.cell.value);
        if (!entry.key) {
            old->key_value = value_join(in, old->key_value, entry.key_value);
            old->stored = entry.stored;
            old->repeated = true;
        }
    }
}

static Name prefix_of(const Atom *key)
{
    return key->kind == ATOM_DATA ? key->name : NULL;
}

void entries_store(Interpreter *in, Object *object, Value key, Value value, Origin written,
                   bool certain)
{
    VALUE_EACH (atom, key) {
        Entry entry = {.key = atom_key(in, atom),
                       .prefix = prefix_of(atom),
                       .key_value = value_of(atom),
                       .cell.value = value,
                       .written = written};
        entry_store(in, object, entry, certain && key.count == 1);
    }
}

static bool has_prefix(Name text, Name prefix)
{
    return !prefix || strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether a key that starts with `prefix` may be this entry's. */
static bool entry_fits(const Entry *entry, Name prefix)
{
    if (entry->key)
        return has_prefix(entry->key, prefix);
    return !prefix || !entry->prefix || has_prefix(entry->prefix, prefix) ||
           has_prefix(prefix, entry->prefix);
}

Truth entry_gather(Interpreter *in, Object *object, Name key)
{
    spend(in, 0);
    Entry *named = entry_find(object, key);
    bool sure = named && !named->optional;
    bool possible = named && (sure || named->cell.value.count);
    if (named)
        gather(in, cell_read(in, &named->cell));
    for (size_t i = 0; object->table && i < object->table->computed.count; i++) {
        Entry *entry = object->table->computed.items[i];
        in->result.work++;
        if (has_prefix(key, entry->prefix) &&
            (!named || named->stored < entry->stored || (!sure && named->cell.value.count))) {
            gather(in, cell_read(in, &entry->cell));
            possible = true;
        }
    }
    if (sure)
        return TRUTH_TRUE;
    return possible ? TRUTH_EITHER : TRUTH_FALSE;
}

static Truth gather_by_computed_key(Interpreter *in, Object *object, const Atom *key)
{
    bool is_other = object->table && key == object->table->other_key;
    spend(in, 0);
    Truth found = TRUTH_FALSE;
    for (size_t i = 0; object->table && i < object->table->entries.count; i++) {
        Entry *entry = object->table->entries.items[i];
        in->result.work++;
        if (is_other ? !entry->key : entry_fits(entry, prefix_of(key))) {
            gather(in, cell_read(in, &entry->cell));
            found = TRUTH_EITHER;
        }
    }
    return found;
}

Truth entries_gather(Interpreter *in, Object *object, Value key)
{
    registry_fill(in, object);
    unsigned found = 0;
    VALUE_EACH (atom, key) {
        Name name = atom_key(in, atom);
        found |= name ? entry_gather(in, object, name) : gather_by_computed_key(in, object, atom);
    }
    if (found != TRUTH_TRUE)
        object->surveyed = in->clock;
    return found ? (Truth)found : TRUTH_EITHER;
}

/* A removed entry stays, optional and without a value, so that it hides older computed ones. */
void entries_remove(Interpreter *in, Object *object, Value key, bool certain)
{
    certain = certain && key.count == 1 && write_is_certain(in, object);
    loops_note_growth(in, object);
    VALUE_EACH (atom, key) {
        Name name = atom_key(in, atom);
        if (name && certain) {
            entry_store(in, object, (Entry){.key = name}, true);
            entry_find(object, name)->optional = true;
            continue;
        }
        for (size_t i = 0; object->table && i < object->table->entries.count; i++) {
            Entry *entry = object->table->entries.items[i];
            in->result.work++;
            if (name ? entry->key == name : entry_fits(entry, prefix_of(atom)))
                entry->optional = true;
        }
    }
}

void entries_copy(Interpreter *in, Object *to, Object *from, bool certain)
{
    registry_fill(in, from);
    from->surveyed = in->clock;
    size_t count = from->table && from != to ? from->table->entries.count : 0;
    in->result.work += count;
    if (count > MAX_UNINDEXED && out_of_work(in)) {
        note_gap(in, (Gap){.kind = GAP_BUDGET, .at = in->at.run->view.function});
        entries_store(in, to, in->unknown, in->unknown, NOWHERE, false);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        Entry *entry = from->table->entries.items[i];
        if (cell_read(in, &entry->cell).count)
            entry_store(in, to, *entry, certain);
    }
}

/* A loop over the keys meets the named ones by name. So the text that stands for the rest finds
 * only the rest, and `{key: options[key] for key in options}` keeps its values apart. */
Value entry_key_value(Interpreter *in, Table *table, const Entry *entry)
{
    if (entry->key_value.count && !value_is_same(entry->key_value, in->text))
        return entry->key_value;
    if (entry->key)
        return value_from_text(in, str_from(entry->key));
    if (!table->other_key)
        table->other_key = atom_copy(in, in->text.items[0]);
    return value_of(table->other_key);
}
