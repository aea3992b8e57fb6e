#include "service/tokens.h"
#include "handlers/http.h"
#include <ctype.h>
#include <errno.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

enum {
    STRONG_LENGTH = 16
};

typedef struct {
    Digest digest;
    char name[LOG_WORD_SIZE];
} Token;

typedef struct {
    Arena *arena;
    VEC(Token) all;
    size_t weak_count;
} TokenSet;

struct Tokens {
    const char *path;
    pthread_rwlock_t lock;
    TokenSet set;
};

static bool is_printable_ascii(const char *text)
{
    while (isgraph((unsigned char)*text))
        text++;
    return !*text;
}

static const char *next_word(char **rest)
{
    const char *word = strtok_r(NULL, BLANKS, rest);
    return word && *word != '#' ? word : NULL;
}

/* Returns NULL, or what is wrong with the line. */
static const char *add_line(TokenSet *set, char *line, size_t length)
{
    if (strlen(line) != length)
        return "it is not UTF-8 text";
    line += length - str_without_bom((Str){line, length}).length;
    const char *first = next_word(&line);
    const char *second = first ? next_word(&line) : NULL;
    if (!first)
        return NULL;
    const char *secret = second ? second : first;
    if (second && next_word(&line))
        return "expected TOKEN or NAME TOKEN";
    if (second && !log_is_safe_word(str_from(first)))
        return "a name is up to 64 letters, digits and the marks -_.:@";
    if (!is_printable_ascii(secret))
        return "a token is printable ASCII";
    /* A name becomes the token if the command that should have printed one failed. */
    set->weak_count += strlen(secret) < STRONG_LENGTH;
    Token token = {digest_of(secret, strlen(secret))};
    if (second)
        (void)snprintf(token.name, sizeof token.name, "%s", first);
    else
        (void)snprintf(token.name, sizeof token.name, "token-%zu", set->all.count + 1);
    VEC_PUSH(set->arena, &set->all, token);
    return NULL;
}

static bool read_lines(TokenSet *set, FILE *file, const char *path, Refusal *refusal)
{
    char *line = NULL;
    size_t capacity = 0;
    size_t number = 0;
    const char *fault = NULL;
    for (ssize_t length; !fault && (length = getline(&line, &capacity, file)) > 0; number++)
        fault = add_line(set, line, (size_t)length);
    OPENSSL_clear_free(line, capacity);
    if (fault)
        refuse(refusal, "--tokens %s, line %zu: %s", path, number, fault);
    else if (ferror(file) || !set->all.count)
        refuse(refusal, "--tokens %s: %s", path,
               ferror(file) ? strerror(errno) : "it has no token");
    else
        return true;
    return false;
}

bool tokens_reload(Tokens *tokens, Refusal *refusal)
{
    FILE *file = fopen(tokens->path, "re");
    if (!file) {
        refuse(refusal, "--tokens %s: %s", tokens->path, strerror(errno));
        return false;
    }
    TokenSet set = {.arena = arena_create()};
    bool loaded = read_lines(&set, file, tokens->path, refusal);
    (void)fclose(file);
    if (loaded && set.weak_count)
        log_warning("--tokens %s: %zu of its tokens are under %d characters, and can be guessed",
                    tokens->path, set.weak_count, STRONG_LENGTH);
    if (loaded) {
        pthread_rwlock_wrlock(&tokens->lock);
        TokenSet old = tokens->set;
        tokens->set = set;
        set = old;
        pthread_rwlock_unlock(&tokens->lock);
    }
    arena_destroy(set.arena);
    return loaded;
}

Tokens *tokens_load(const char *path, Refusal *refusal)
{
    Tokens *tokens = NEW(Tokens);
    *tokens = (Tokens){path, PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP, {arena_create()}};
    if (tokens_reload(tokens, refusal))
        return tokens;
    tokens_destroy(tokens);
    return NULL;
}

void tokens_destroy(Tokens *tokens)
{
    arena_destroy(tokens->set.arena);
    free(tokens);
}

bool tokens_identify(Tokens *tokens, const char *authorization, char name[LOG_WORD_SIZE])
{
    Str rest = str_from(authorization);
    if (!header_token_is(header_next(&rest, ' '), "Bearer"))
        return false;
    Str secret = header_next(&rest, '\n');
    Digest digest = digest_of(secret.data, secret.length);
    const Token *match = NULL;
    pthread_rwlock_rdlock(&tokens->lock);
    VEC_EACH (const Token, token, &tokens->set.all)
        if (CRYPTO_memcmp(&token->digest, &digest, sizeof digest) == 0)
            match = token;
    if (match)
        memcpy(name, match->name, LOG_WORD_SIZE);
    pthread_rwlock_unlock(&tokens->lock);
    return match != NULL;
}
