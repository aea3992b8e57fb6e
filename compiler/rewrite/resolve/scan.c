/* The lexical scan behind the index. It passes over comments and strings, but not over the fields
 * of an f-string, and joins lines as Python does. A word that it missed would be missed silently,
 * so whatever it does not understand makes the file obscure. */
#include "compiler/rewrite/resolve/index.h"
#include <string.h>

enum {
    MAX_FIELD_DEPTH = 32,
    TAB_WIDTH = 8,
    NO_INDENT = -1,
};

/* A role that a word has if another, the start of its chain or its alias, turns out to be imported.
 * The import may come later in the file. */
typedef struct {
    const Word *root;
    Word *word;
    unsigned role;
} Claim;

typedef struct {
    Word *word;
    const Word *alias;
} Renaming;

typedef struct {
    Index *index;
    Arena *scratch;
    Arena *arena;
    const char *at; /* the text ends with a NUL */
    Outline outline;
    VEC(Word *) seen;
    VEC(Claim) claims;
    VEC(Renaming) renamings;
    int function_indent; /* of the outermost def that is open */
    int indent;
    unsigned brackets;
    unsigned fields;
} Scanner;

static bool is_word_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           (byte >= '0' && byte <= '9') || (byte & 0x80);
}

Str dotted_path_end(Str text)
{
    size_t start = 0;
    for (size_t i = 0; i < text.length; i++) {
        bool is_separator = text.data[i] == '.' || text.data[i] == ':';
        if (is_separator ? i == start : !is_word_byte(text.data[i]))
            return STR("");
        start = is_separator ? i + 1 : start;
    }
    return start ? str_slice(text, start, text.length) : STR("");
}

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

static void skip_line_break(Scanner *scanner)
{
    scanner->at += scanner->at[0] == '\r' && scanner->at[1] == '\n' ? 2 : 1;
}

/* Up to the next token or the end of the logical line. */
static void skip_space(Scanner *scanner)
{
    for (;;) {
        char byte = *scanner->at;
        if (byte == ' ' || byte == '\t' || byte == '\f') {
            scanner->at++;
        } else if (byte == '#') {
            scanner->at += strcspn(scanner->at, "\r\n");
        } else if (byte == '\\' && is_line_break(scanner->at[1])) {
            scanner->at++;
            skip_line_break(scanner);
        } else if (scanner->brackets && is_line_break(byte)) {
            skip_line_break(scanner);
        } else {
            return;
        }
    }
}

static bool take(Scanner *scanner, char byte)
{
    skip_space(scanner);
    bool is_there = *scanner->at == byte;
    scanner->at += is_there;
    return is_there;
}

/* Empty if none comes next. Python normalises a name that is not ASCII, so its bytes say little. */
static Str take_word(Scanner *scanner)
{
    skip_space(scanner);
    const char *start = scanner->at;
    const char *end = start;
    int bits = 0;
    for (; is_word_byte(*end); end++)
        bits |= *end;
    scanner->outline.is_obscure |= (bits & 0x80) != 0;
    scanner->at = end;
    return (Str){start, (size_t)(end - start)};
}

static bool take_keyword(Scanner *scanner, const char *keyword)
{
    const char *start = scanner->at;
    bool is_there = str_is(take_word(scanner), keyword);
    scanner->at = is_there ? scanner->at : start;
    return is_there;
}

static Word *note(Scanner *scanner, Str text, unsigned roles)
{
    Word *word = index_word(scanner->index, text);
    if (!word->roles)
        VEC_PUSH(scanner->scratch, &scanner->seen, word);
    word->roles |= WORD_ANYWHERE | roles;
    return word;
}

/* ---- Import statements ---- */

/* `a.b.c`, whose last word goes to `last`. */
static const char *take_imported(Scanner *scanner, Word **last)
{
    Buffer dotted = {.arena = scanner->arena};
    do {
        Str part = take_word(scanner);
        *last = note(scanner, part, WORD_IMPORTED);
        if (dotted.length)
            buffer_putc(&dotted, '.');
        buffer_append(&dotted, part);
    } while (take(scanner, '.'));
    return buffer_text(&dotted).data;
}

static void take_alias(Scanner *scanner, Word *word)
{
    if (take_keyword(scanner, "as"))
        VEC_PUSH(scanner->scratch, &scanner->renamings,
                 (Renaming){word, note(scanner, take_word(scanner), WORD_IMPORTED)});
}

static void note_module(Scanner *scanner, int level, const char *dotted)
{
    VEC_PUSH(scanner->arena, &scanner->outline.imports, (ImportedModule){level, dotted});
    if (!level && !scanner->outline.framework)
        scanner->outline.framework = framework_owning(str_from(dotted));
}

static void scan_import(Scanner *scanner)
{
    do {
        Word *last;
        note_module(scanner, 0, take_imported(scanner, &last));
        take_alias(scanner, last);
    } while (take(scanner, ','));
}

static void scan_import_from(Scanner *scanner)
{
    int level = 0;
    while (take(scanner, '.'))
        level++;
    Word *last;
    bool has_module = !take_keyword(scanner, "import");
    note_module(scanner, level, has_module ? take_imported(scanner, &last) : "");
    scanner->outline.is_obscure |= has_module && !take_keyword(scanner, "import");
    if (take(scanner, '*')) {
        scanner->outline.has_star_import = true;
        return;
    }
    scanner->brackets += take(scanner, '(');
    do
        take_alias(scanner, note(scanner, take_word(scanner), WORD_IMPORTED));
    while (take(scanner, ','));
}

/* ---- Strings ---- */

static void scan_code(Scanner *scanner, bool starts_statement);

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

static bool is_string_prefix(Str word)
{
    return word.length <= 2 && strspn(word.data, "rRbBuUfFtT") == word.length;
}

/* From after its `{` to its `}`, or to the `:` of its format, whose own fields come next. */
static void scan_field(Scanner *scanner)
{
    if (scanner->fields == MAX_FIELD_DEPTH) {
        scanner->outline.is_obscure = true;
        return;
    }
    unsigned brackets = scanner->brackets;
    scanner->brackets = 1;
    scanner->fields++;
    scan_code(scanner, false);
    scanner->fields--;
    scanner->brackets = brackets;
}

/* Passes over a backslash and what it escapes. Before a brace it escapes nothing. */
static void skip_escape(Scanner *scanner)
{
    char escaped = *++scanner->at;
    if (is_line_break(escaped))
        skip_line_break(scanner);
    else if (escaped && escaped != '{')
        scanner->at++;
}

static void scan_string(Scanner *scanner, bool has_fields)
{
    char quote = *scanner->at;
    const char closer[] = {quote, quote, quote};
    size_t width = strncmp(scanner->at, closer, sizeof closer) == 0 ? sizeof closer : 1;
    const char stops[] = {quote, '\\', has_fields ? '{' : quote, width > 1 ? '\0' : '\n', '\r', 0};
    scanner->at += width;
    const char *start = scanner->at;
    for (;;) {
        scanner->at += strcspn(scanner->at, stops);
        char byte = *scanner->at;
        if (!byte || is_line_break(byte)) {
            scanner->outline.is_obscure = true;
            return;
        }
        if (strncmp(scanner->at, closer, width) == 0) {
            Str last = dotted_path_end((Str){start, (size_t)(scanner->at - start)});
            if (last.length)
                note(scanner, last, WORD_QUOTED);
            scanner->at += width;
            return;
        }
        if (byte == '\\')
            skip_escape(scanner);
        else if (*++scanner->at == '{' && byte == '{')
            scanner->at++;
        else if (byte == '{')
            scan_field(scanner);
    }
}

/* ---- Code ---- */

static void claim(Scanner *scanner, const Word *root, Word *word, unsigned role)
{
    if (!root || (root->roles & WORD_IMPORTED))
        word->roles |= role;
    else if (!(word->roles & role) || root->is_customary)
        VEC_PUSH(scanner->scratch, &scanner->claims, (Claim){root, word, role});
}

static bool is_used_as_value(const Scanner *scanner)
{
    return *scanner->at != '(' && (*scanner->at != '=' || scanner->at[1] == '=');
}

static unsigned role_of_place(const Scanner *scanner)
{
    return scanner->function_indent == NO_INDENT ? WORD_AT_IMPORT : 0;
}

/* `globals()["name"]` is only a way to spell that name. */
static bool take_constant_key(Scanner *scanner)
{
    const char *key = scanner->at + strlen("()[");
    if (strncmp(scanner->at, "()[", strlen("()[")) != 0 || !is_quote(*key))
        return false;
    size_t length = 0;
    while (is_word_byte(key[1 + length]))
        length++;
    bool is_constant = key[1 + length] == *key && key[2 + length] == ']';
    if (is_constant)
        note(scanner, (Str){key + 1, length}, 0);
    return is_constant;
}

/* `.b.c` after a name, or after any other expression if `root` is NULL. */
static void scan_attributes(Scanner *scanner, Word *root, bool is_self)
{
    Word *last = root;
    for (bool is_first = true; take(scanner, '.'); is_first = false) {
        Str name = take_word(scanner);
        if (!name.length || (name.data[0] >= '0' && name.data[0] <= '9'))
            return;
        if (last && str_is(name, "__dict__"))
            claim(scanner, root, last, WORD_VALUE);
        last = note(scanner, name,
                    role_of_place(scanner) | (is_self && is_first ? 0 : WORD_ATTRIBUTE));
        if (!is_self)
            claim(scanner, root, last, WORD_MEMBER);
    }
    if (last && last == root && *scanner->at == '(' && !take_constant_key(scanner))
        root->roles |= WORD_CALLED;
    else if (last && !is_self && is_used_as_value(scanner))
        claim(scanner, root, last, WORD_VALUE);
}

/* `1e5`, `0x1f`, and the `1` of `1if x else y`, after which a keyword is of no interest. */
static bool is_number(Str word)
{
    return word.data[0] >= '0' && word.data[0] <= '9';
}

static void scan_word(Scanner *scanner, bool starts_statement)
{
    Str word = take_word(scanner);
    if (is_number(word))
        return;
    if (is_quote(*scanner->at) && is_string_prefix(word))
        scan_string(scanner, strcspn(word.data, "fFtT'\"") < word.length);
    else if (str_is(word, "import"))
        scan_import(scanner);
    else if (starts_statement && str_is(word, "from"))
        scan_import_from(scanner);
    else if (!str_is(word, "def"))
        scan_attributes(scanner, note(scanner, word, role_of_place(scanner)), str_is(word, "self"));
    else if (scanner->function_indent == NO_INDENT)
        scanner->function_indent = scanner->indent;
}

static void scan_bracket(Scanner *scanner, char byte)
{
    if (byte == '(' || byte == '[' || byte == '{')
        scanner->brackets++;
    else if (scanner->brackets && (byte == ')' || byte == ']' || byte == '}'))
        scanner->brackets--;
}

/* To the end of the logical line, or of the expression in a field. */
static void scan_code(Scanner *scanner, bool starts_statement)
{
    for (;;) {
        skip_space(scanner);
        char byte = *scanner->at;
        bool ends_field = scanner->fields && scanner->brackets == 1 && (byte == '}' || byte == ':');
        if (!byte || is_line_break(byte) || ends_field)
            return;
        if (is_word_byte(byte))
            scan_word(scanner, starts_statement);
        else if (is_quote(byte))
            scan_string(scanner, false);
        else if (byte == '.')
            scan_attributes(scanner, NULL, false);
        else
            scan_bracket(scanner, *scanner->at++);
        starts_statement = !scanner->brackets && (byte == ';' || byte == ':');
    }
}

static void scan_line(Scanner *scanner)
{
    int indent = 0;
    for (; *scanner->at == ' ' || *scanner->at == '\t'; scanner->at++)
        indent += *scanner->at == ' ' ? 1 : TAB_WIDTH - (indent % TAB_WIDTH);
    skip_space(scanner);
    if (!is_line_break(*scanner->at) && indent <= scanner->function_indent)
        scanner->function_indent = NO_INDENT;
    scanner->indent = indent;
    scan_code(scanner, true);
    if (*scanner->at)
        skip_line_break(scanner);
}

static void post_words(Scanner *scanner, uint32_t file)
{
    VEC_EACH (Word *, word, &scanner->seen)
        (*word)->roles |= scanner->outline.has_star_import ? WORD_IMPORTED : 0;
    VEC_EACH (const Claim, claim, &scanner->claims) {
        if ((claim->root->roles & WORD_IMPORTED) || claim->root->is_customary)
            claim->word->roles |= claim->role;
        scanner->outline.uses_customary_name |= claim->root->is_customary;
    }
    VEC_EACH (const Renaming, renaming, &scanner->renamings)
        renaming->word->roles |= renaming->alias->roles & (WORD_VALUE | WORD_AT_IMPORT);
    VEC_EACH (Word *, word, &scanner->seen)
        index_post(scanner->index, *word, file);
}

Outline index_scan(Index *index, uint32_t file, Str text, Arena *arena)
{
    Scanner scanner = {index, arena_create(), arena, str_without_bom(text).data,
                       .function_indent = NO_INDENT};
    while (*scanner.at)
        scan_line(&scanner);
    post_words(&scanner, file);
    arena_destroy(scanner.scratch);
    scanner.outline.is_obscure |= scanner.brackets || scanner.at != text.data + text.length;
    if (scanner.outline.is_obscure)
        index_note_obscure(index, file);
    return scanner.outline;
}
