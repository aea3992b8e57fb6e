/* Both directions between the front process and a worker; an answer is also what tiers store. */
#include "service/protocol.h"
#include "storage/platform.h"
#include "storage/record.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <stdlib.h>
#include <xxhash.h>

static void decode_as_order(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    Order order;
    if (protocol_decode_order((Message){(char *)data, size}, arena, &order)) {
        Message again = protocol_encode_order(&order);
        assert(again.size == size);
        free(again.data);
    }
    arena_destroy(arena);
}

/* A checksum is put in front, since the fuzzer would never find it. */
static void decode_as_answer(const uint8_t *data, size_t size)
{
    RecordWriter writer = {allocated(malloc(sizeof(uint64_t) + size))};
    record_put_number(&writer, XXH3_64bits(data, size));
    memcpy(writer.data + writer.size, data, size);
    Entry *entry = protocol_decode_answer((Message){writer.data, writer.size + size},
                                          &(Digest){{0}}, (Message){"PK", 2});
    if (!entry)
        return;
    size_t size_again;
    char *again = entry_encode(&entry->content, &size_again);
    assert(size_again == entry->size && memcmp(again, entry->block, size_again) == 0);
    free(again);
    entry_release(entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    decode_as_order(data, size);
    decode_as_answer(data, size);
    return 0;
}
