/* SHA-256 digests, which name everything in the cache. */
#ifndef STORAGE_DIGEST_H
#define STORAGE_DIGEST_H
#include <openssl/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DIGEST_SIZE = 32,
    DIGEST_HEX_LENGTH = 2 * DIGEST_SIZE
};

typedef struct {
    uint8_t bytes[DIGEST_SIZE];
} Digest;

typedef struct {
    char text[DIGEST_HEX_LENGTH + 1];
} DigestHex;

Digest digest_of(const void *data, size_t size);
bool digest_equal(const Digest *left, const Digest *right);
DigestHex digest_to_hex(const Digest *digest);
/* Takes exactly what digest_to_hex gives. */
bool digest_from_hex(const char *text, size_t length, Digest *digest);

/* Hashes a series of fields. Each is framed, so no two series share a digest. */
typedef struct {
    EVP_MD_CTX *context;
} Hasher;

Hasher hasher_start(void);
void hasher_add(Hasher hasher, const void *data, size_t size);
void hasher_add_string(Hasher hasher, const char *string);
void hasher_add_number(Hasher hasher, uint64_t number);
Digest hasher_finish(Hasher hasher);

/* For many texts that start alike: digest_of the prefix and then the rest, unframed. */
Hasher hasher_of_prefix(const void *data, size_t size);
Digest digest_after_prefix(Hasher prefix, const void *rest, size_t size);

/* Finds records by the Digest that is their first member. It does not own them, and all zeros is
 * an empty one. It is a hash table of balanced trees, so no choice of digests makes it slow. */
enum {
    DIGEST_INDEX_BUCKETS = 2048
};

typedef struct {
    void *roots[DIGEST_INDEX_BUCKETS];
} DigestIndex;

void *digest_index_find(const DigestIndex *index, const Digest *digest);
void digest_index_add(DigestIndex *index, Digest *record);
void digest_index_remove(DigestIndex *index, const Digest *record);
#endif
