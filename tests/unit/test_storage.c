#include "storage/database.h"
#include "storage/memory_tier.h"
#include "storage/platform.h"
#include "storage/redis_url.h"
#include "tests/unit/unit.h"
#include <stdlib.h>

static Digest digest_for(int number)
{
    return digest_of(&number, sizeof number);
}

static Entry *make_entry(int number)
{
    EntryArtifact artifact = {"a.py", "text/x-python", digest_of("x\0y", 3), "x\0y", 3};
    EntryContent content = {digest_for(number), 200, "{}", 2, &artifact, 1};
    size_t size;
    char *block = entry_encode(&content, &size);
    return entry_adopt(block, size);
}

static size_t cost_of_one(void)
{
    Entry *entry = make_entry(0);
    size_t cost = entry->size + ENTRY_OVERHEAD;
    entry_release(entry);
    return cost;
}

/* Whether `entry` is the one for this number. Releases it. */
static bool is_entry(Entry *entry, int number)
{
    Digest key = digest_for(number);
    entry = entry_if_keyed(entry, &key);
    bool matches = entry != NULL;
    entry_release(entry);
    return matches;
}

static bool holds(MemoryTier *tier, int number)
{
    Digest key = digest_for(number);
    return is_entry(memory_tier_find(tier, BY_KEY, &key), number);
}

static void offer(MemoryTier *tier, int number, const Digest *alias)
{
    Entry *entry = make_entry(number);
    memory_tier_offer(tier, entry, alias);
    entry_release(entry);
}

START_TEST(digest_is_sha256)
{
    Digest digest = digest_of("abc", 3);
    DigestHex hex = digest_to_hex(&digest);
    ck_assert_str_eq(hex.text, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    Digest read;
    ck_assert(digest_from_hex(hex.text, DIGEST_HEX_LENGTH, &read) && digest_equal(&read, &digest));
    hex.text[5] = 'g';
    ck_assert(!digest_from_hex(hex.text, DIGEST_HEX_LENGTH, &read));
}
END_TEST

static Digest hash_pair(const char *first, const char *second)
{
    Hasher hasher = hasher_start();
    hasher_add_string(hasher, first);
    hasher_add_string(hasher, second);
    return hasher_finish(hasher);
}

START_TEST(fields_do_not_run_together)
{
    Digest left = hash_pair("a.py", "x");
    Digest right = hash_pair("a.p", "yx");
    ck_assert(!digest_equal(&left, &right));
}
END_TEST

START_TEST(entry_keeps_its_content_and_its_format)
{
    Entry *entry = make_entry(1);
    ck_assert_str_eq(entry->content.reply, "{}");
    ck_assert_mem_eq(entry_find_artifact(entry, "a.py")->data, "x\0y", 3);
    ck_assert_ptr_null(entry_find_artifact(entry, "a"));
    /* Files and Redis hold these bytes: another layout needs another ENTRY_FORMAT. */
    Digest digest = digest_of(entry->block, entry->size);
    DigestHex hex = digest_to_hex(&digest);
    ck_assert_str_eq(hex.text, "9a02db84282cdf35bc669eaa080901155f7dcf348946d35a6b06eb65675e7591");
    entry_release(entry);
}
END_TEST

START_TEST(entry_refuses_any_flipped_byte_or_cut)
{
    Entry *entry = make_entry(1);
    for (size_t i = 0; i < entry->size; i++) {
        ck_assert_ptr_null(entry_copy(entry->block, i));
        entry->block[i] ^= 1;
        ck_assert_ptr_null(entry_copy(entry->block, entry->size));
        entry->block[i] ^= 1;
    }
    ck_assert(is_entry(entry_copy(entry->block, entry->size), 1));
    entry_release(entry);
}
END_TEST

START_TEST(memory_evicts_the_least_recently_used_with_its_aliases)
{
    TierStats stats = {0};
    MemoryTier *tier = memory_tier_create(2 * cost_of_one(), &stats);
    Digest alias = digest_for(-1);
    offer(tier, 1, NULL);
    offer(tier, 2, &alias);
    ck_assert(is_entry(memory_tier_find(tier, BY_ALIAS, &alias), 2));
    ck_assert(holds(tier, 1));
    offer(tier, 3, NULL);
    ck_assert(holds(tier, 1) && !holds(tier, 2) && holds(tier, 3));
    ck_assert_ptr_null(memory_tier_find(tier, BY_ALIAS, &alias));
    ck_assert_uint_eq(stats.evictions, 1);
    memory_tier_destroy(tier);
}
END_TEST

START_TEST(memory_keeps_the_newest_aliases)
{
    TierStats stats = {0};
    MemoryTier *tier = memory_tier_create(MIB, &stats);
    for (int i = 0; i < 10; i++) {
        Digest alias = digest_for(100 + i);
        offer(tier, 1, &alias);
    }
    for (int i = 0; i < 10; i++) {
        Digest alias = digest_for(100 + i);
        ck_assert(is_entry(memory_tier_find(tier, BY_ALIAS, &alias), 1) ==
                  (i >= 10 - ALIASES_PER_ENTRY));
    }
    memory_tier_destroy(tier);
}
END_TEST

START_TEST(a_pinned_entry_stays_until_it_is_stored)
{
    TierStats stats = {0};
    MemoryTier *tier = memory_tier_create(0, &stats);
    Entry *entries[] = {make_entry(1), make_entry(2)};
    memory_tier_pin(tier, entries[0], NULL);
    memory_tier_pin(tier, entries[1], NULL);
    ck_assert(holds(tier, 1) && holds(tier, 2));
    memory_tier_unpin(tier, &entries[0]->content.key, true);
    memory_tier_unpin(tier, &entries[1]->content.key, false);
    ck_assert(!holds(tier, 1) && holds(tier, 2));
    memory_tier_destroy(tier);
    entry_release(entries[0]);
    entry_release(entries[1]);
}
END_TEST

START_TEST(database_bounds_aliases_and_evicts_them_with_their_entry)
{
    Database *database = database_open(":memory:", true);
    Entry *entries[] = {make_entry(1), make_entry(2)};
    Digest aliases[ALIASES_PER_ENTRY + 1];
    database_begin(database);
    database_put(database, entries[0], 10);
    database_put(database, entries[1], 20);
    database_put(database, entries[0], 30);
    for (int i = 0; i <= ALIASES_PER_ENTRY; i++) {
        aliases[i] = digest_for(100 + i);
        database_add_alias(database, &entries[1]->content.key, &aliases[i]);
    }
    ck_assert(database_commit(database));
    ck_assert_uint_eq(database_totals(database).bytes, 2 * cost_of_one());
    ck_assert(is_entry(database_find(database, BY_ALIAS, &aliases[0]), 2));
    ck_assert_ptr_null(database_find(database, BY_ALIAS, &aliases[ALIASES_PER_ENTRY]));

    database_begin(database);
    database_evict(database, cost_of_one());
    Entry *successor = make_entry(3); /* takes the evicted row's id */
    database_put(database, successor, 40);
    ck_assert(database_commit(database));
    ck_assert(is_entry(database_find(database, BY_KEY, &entries[0]->content.key), 1));
    ck_assert_ptr_null(database_find(database, BY_ALIAS, &aliases[0]));
    ck_assert_int_eq(database_fault(database), DATABASE_OK);
    database_close(database);
    entry_release(entries[0]);
    entry_release(entries[1]);
    entry_release(successor);
}
END_TEST

START_TEST(redis_urls)
{
    RedisUrl url;
    ck_assert(redis_url_parse("redis://cache", &url));
    ck_assert_str_eq(url.host, "cache");
    ck_assert(url.port == 6379 && url.database == 0 && !*url.password);
    ck_assert(redis_url_parse("valkey://ci:p%40ss:@w@[::1]:7000/2", &url));
    ck_assert_str_eq(url.user, "ci");
    ck_assert_str_eq(url.password, "p@ss:@w");
    ck_assert_str_eq(url.host, "::1");
    ck_assert(url.port == 7000 && url.database == 2);
    static const char *const refused[] = {"cache:6379", "rediss://cache", "redis://",
                                          "redis://cache:70000", "redis://cache/x"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ck_assert_msg(!redis_url_parse(refused[i], &url), "%s", refused[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, digest_is_sha256);
    tcase_add_test(tests, fields_do_not_run_together);
    tcase_add_test(tests, entry_keeps_its_content_and_its_format);
    tcase_add_test(tests, entry_refuses_any_flipped_byte_or_cut);
    tcase_add_test(tests, memory_evicts_the_least_recently_used_with_its_aliases);
    tcase_add_test(tests, memory_keeps_the_newest_aliases);
    tcase_add_test(tests, a_pinned_entry_stays_until_it_is_stored);
    tcase_add_test(tests, database_bounds_aliases_and_evicts_them_with_their_entry);
    tcase_add_test(tests, redis_urls);
}
