#include "compiler/rewrite/rules/packs.h"
#include "compiler/base/embedded.h"
#include "compiler/rewrite/rules/schema.h"
#include <assert.h>
#include <string.h>

extern const EmbeddedFile pack_files[];

static Str name_of(const EmbeddedFile *file)
{
    return (Str){file->name, strcspn(file->name, ".")};
}

Str pack_text(const char *name, const char *where, Refusal *refusal)
{
    for (const EmbeddedFile *file = pack_files; file->name; file++) {
        if (str_is(name_of(file), name))
            return file->bytes;
    }
    json_t *packs = packs_list();
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < json_array_size(packs); i++)
        nearest_offer(&nearest, option_string(json_array_get(packs, i), "name"));
    refuse(refusal, "%s: there is no pack \"%.80s\"; the nearest is \"%s\"", where, name,
           nearest.best);
    json_decref(packs);
    return (Str){0};
}

json_t *packs_list(void)
{
    json_t *packs = json_array();
    for (const EmbeddedFile *file = pack_files; file->name; file++) {
        json_t *pack = json_loads(file->bytes.data, 0, NULL);
        json_object_del(pack, "rules");
        json_object_set_new(pack, "name", json_stringn(file->name, name_of(file).length));
        json_array_append_new(packs, pack);
    }
    return packs;
}

static const json_t *rules_of(const char *name, json_t *packs)
{
    if (!json_object_get(packs, name)) {
        Refusal refusal;
        json_t *pack = json_loads(pack_text(name, name, &refusal).data, 0, NULL);
        json_t *rules = rules_normalise(json_object_get(pack, "rules"), name, &refusal);
        assert(json_array_size(rules) > 0);
        json_object_set_new(packs, name, rules);
        json_decref(pack);
    }
    return json_object_get(packs, name);
}

ListedRuleVec packs_expand(Arena *arena, const json_t *rules, json_t *packs)
{
    ListedRuleVec listed = {0};
    for (size_t entry = 0; entry < json_array_size(rules); entry++) {
        const json_t *rule = json_array_get(rules, entry);
        const char *name = option_string(rule, "use");
        if (!name) {
            VEC_PUSH(arena, &listed,
                     (ListedRule){rule, string_format(arena, "rules[%zu]", entry), entry});
            continue;
        }
        const json_t *own = rules_of(name, packs);
        for (size_t i = 0; i < json_array_size(own); i++) {
            const char *where = string_format(arena, "rules[%zu](%s)[%zu]", entry, name, i);
            VEC_PUSH(arena, &listed, (ListedRule){json_array_get(own, i), where, entry});
        }
    }
    return listed;
}
