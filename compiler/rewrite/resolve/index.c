#include "compiler/rewrite/resolve/index.h"
#include "compiler/rewrite/frameworks/default_imports.h"
#include <string.h>

Word *index_word(Index *index, Str text)
{
    Word *word = map_get(&index->words, text);
    if (!word) {
        const char *kept = str_copy(index->arena, text);
        word = ARENA_NEW(index->arena, Word);
        word->is_customary = customary_module(&framework_torch, kept) ||
                             customary_module(&framework_mindspore, kept);
        map_put(index->arena, &index->words, (Str){kept, text.length}, word);
    }
    return word;
}

/* Where the file's posting is, or belongs. */
static size_t position_of(const Word *word, uint32_t file)
{
    size_t low = 0;
    size_t high = word->postings.count;
    if (high && word->postings.items[high - 1].file < file)
        return high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (word->postings.items[middle].file < file)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Posting *posting_of(const Word *word, uint32_t file)
{
    size_t at = position_of(word, file);
    Posting *posting = at < word->postings.count ? &word->postings.items[at] : NULL;
    return posting && posting->file == file ? posting : NULL;
}

void index_post(Index *index, Word *word, uint32_t file)
{
    Posting *posting = posting_of(word, file);
    if (!posting) {
        size_t at = position_of(word, file);
        VEC_PUSH(index->arena, &word->postings, (Posting){0});
        posting = &word->postings.items[at];
        memmove(posting + 1, posting, (word->postings.count - 1 - at) * sizeof *posting);
        *posting = (Posting){.file = file};
    }
    posting->roles |= word->roles;
    word->roles = 0;
}

static bool is_obscure(const Index *index, uint32_t file)
{
    VEC_EACH (const uint32_t, obscure, &index->obscure)
        if (*obscure == file)
            return true;
    return false;
}

void index_note_obscure(Index *index, uint32_t file)
{
    if (!is_obscure(index, file))
        VEC_PUSH(index->arena, &index->obscure, file);
}

FileVec index_files(const Index *index, Arena *arena, const char *word, unsigned roles)
{
    FileVec files = {0};
    const Word *found = map_get(&index->words, str_from(word));
    for (size_t i = 0; found && i < found->postings.count; i++)
        if (found->postings.items[i].roles & roles)
            VEC_PUSH(arena, &files, found->postings.items[i].file);
    VEC_EACH (const uint32_t, obscure, &index->obscure)
        VEC_PUSH(arena, &files, *obscure);
    return files;
}

bool index_has(const Index *index, uint32_t file, const char *word, unsigned roles)
{
    const Word *found = map_get(&index->words, str_from(word));
    const Posting *posting = found ? posting_of(found, file) : NULL;
    return (posting && (posting->roles & roles)) || is_obscure(index, file);
}
