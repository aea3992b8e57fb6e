#include "storage/digest.h"
#include "storage/platform.h"
#include <endian.h>
#include <openssl/evp.h>
#include <search.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdef";
static EVP_MD *sha256;

static void fetch_sha256(void)
{
    sha256 = allocated(EVP_MD_fetch(NULL, "SHA256", NULL));
}

Hasher hasher_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch_sha256);
    EVP_MD_CTX *context = allocated(EVP_MD_CTX_new());
    return (Hasher){allocated(EVP_DigestInit_ex(context, sha256, NULL) ? context : NULL)};
}

void hasher_add_number(Hasher hasher, uint64_t number)
{
    number = htole64(number);
    EVP_DigestUpdate(hasher.context, &number, sizeof number);
}

void hasher_add(Hasher hasher, const void *data, size_t size)
{
    hasher_add_number(hasher, size);
    EVP_DigestUpdate(hasher.context, data, size);
}

void hasher_add_string(Hasher hasher, const char *string)
{
    hasher_add(hasher, string, strlen(string));
}

Digest hasher_finish(Hasher hasher)
{
    Digest digest;
    EVP_DigestFinal_ex(hasher.context, digest.bytes, NULL);
    EVP_MD_CTX_free(hasher.context);
    return digest;
}

Hasher hasher_of_prefix(const void *data, size_t size)
{
    Hasher hasher = hasher_start();
    EVP_DigestUpdate(hasher.context, data, size);
    return hasher;
}

Digest digest_after_prefix(Hasher prefix, const void *rest, size_t size)
{
    EVP_MD_CTX *copy = allocated(EVP_MD_CTX_new());
    Hasher hasher = {allocated(EVP_MD_CTX_copy_ex(copy, prefix.context) ? copy : NULL)};
    EVP_DigestUpdate(hasher.context, rest, size);
    return hasher_finish(hasher);
}

Digest digest_of(const void *data, size_t size)
{
    return hasher_finish(hasher_of_prefix(data, size));
}

static int compare_digests(const void *left, const void *right)
{
    return memcmp(left, right, DIGEST_SIZE);
}

bool digest_equal(const Digest *left, const Digest *right)
{
    return compare_digests(left, right) == 0;
}

DigestHex digest_to_hex(const Digest *digest)
{
    DigestHex hex = {{0}};
    for (size_t i = 0; i < DIGEST_SIZE; i++) {
        hex.text[2 * i] = hex_digits[digest->bytes[i] >> 4];
        hex.text[2 * i + 1] = hex_digits[digest->bytes[i] & 15];
    }
    return hex;
}

bool digest_from_hex(const char *text, size_t length, Digest *digest)
{
    if (length != DIGEST_HEX_LENGTH)
        return false;
    *digest = (Digest){{0}};
    for (size_t i = 0; i < length; i++) {
        const char *digit = memchr(hex_digits, text[i], sizeof hex_digits - 1);
        if (!digit)
            return false;
        digest->bytes[i / 2] = (uint8_t)(digest->bytes[i / 2] << 4 | (digit - hex_digits));
    }
    return true;
}

static size_t bucket_of(const Digest *digest)
{
    return (size_t)(digest->bytes[0] << 8 | digest->bytes[1]) % DIGEST_INDEX_BUCKETS;
}

void *digest_index_find(const DigestIndex *index, const Digest *digest)
{
    void **found = tfind(digest, &index->roots[bucket_of(digest)], compare_digests);
    return found ? *found : NULL;
}

void digest_index_add(DigestIndex *index, Digest *record)
{
    allocated(tsearch(record, &index->roots[bucket_of(record)], compare_digests));
}

void digest_index_remove(DigestIndex *index, const Digest *record)
{
    tdelete(record, &index->roots[bucket_of(record)], compare_digests);
}
