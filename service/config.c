#include "service/config.h"
#include "service/log.h"
#include "service/quantity.h"
#include <ctype.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEFAULT_HTTP_THREADS = 8
};

typedef enum {
    FLAG_TEXT,
    FLAG_SWITCH,
    FLAG_COUNT,
    FLAG_SIZE,
    FLAG_TIME,
} FlagType;

typedef struct {
    const char *name;
    const char *placeholder;
    const char *fallback;
    const char *help;
    size_t offset;
    FlagType type;
    uint64_t least;
} Flag;

#define AT(member) offsetof(Config, member)

static const Flag flags[] = {
    {"listen", "HOST:PORT", "127.0.0.1:8484", "the address, or unix:PATH; port 0 takes a free one",
     AT(listen), FLAG_TEXT},
    {"workers", "N", NULL, "compiler processes (default: one a core)", AT(workers), FLAG_COUNT, 1},
    {"http-threads", "N", NULL, "threads that serve HTTP (default: one a core, up to 8)",
     AT(http_threads), FLAG_COUNT, 1},
    {"log-level", "LEVEL", "info", "info logs every request; warning, only faults", AT(log_level),
     FLAG_TEXT},
    {"db", "FILE", "graft.db", "the cache's file; :memory: for none", AT(db), FLAG_TEXT},
    {"cache-size", "SIZE", "1GiB", "results to keep", AT(cache_size), FLAG_SIZE},
    {"memory-cache-size", "SIZE", "64MiB", "results to keep in memory too", AT(memory_cache_size),
     FLAG_SIZE},
    {"shared-cache", "URL", NULL, "a Redis or Valkey server that replicas share", AT(shared_cache),
     FLAG_TEXT},
    {"tokens", "FILE", NULL, "bearer tokens, one a line; SIGHUP reads it again", AT(tokens),
     FLAG_TEXT},
    {"allow-anonymous", "", NULL, "serve beyond loopback without tokens", AT(allow_anonymous),
     FLAG_SWITCH},
    {"rate-limit", "N", "0", "requests a second for each client; 0 for no limit", AT(rate_limit),
     FLAG_COUNT},
    {"rate-burst", "N", NULL, "requests that a client may save up (default: --rate-limit)",
     AT(rate_burst), FLAG_COUNT, 1},
    {"client-header", "NAME", NULL, "the header in which a proxy gives the client's address",
     AT(client_header), FLAG_TEXT},
    {"max-body-size", "SIZE", "256MiB", "the largest request, once unpacked",
     AT(limits.max_body_size), FLAG_SIZE, 1},
    {"max-file-size", "SIZE", "16MiB", "the largest file", AT(limits.max_file_size), FLAG_SIZE, 1},
    {"max-files", "N", "50000", "files in a request", AT(limits.max_files), FLAG_COUNT, 1},
    {"job-timeout", "TIME", "2m", "the longest that a job may run", AT(job_timeout), FLAG_TIME, 1},
    {"job-memory", "SIZE", "4GiB", "the memory that a job may take", AT(job_memory), FLAG_SIZE,
     MIB},
    {"queue-size", "N", "512", "jobs that may wait for a worker", AT(queue_size), FLAG_COUNT},
    {"queue-timeout", "TIME", "60s", "the longest that a job may wait", AT(queue_timeout),
     FLAG_TIME, 1},
    {"upload-memory", "SIZE", "1GiB", "bodies held at once", AT(upload_memory), FLAG_SIZE, 1},
    {"max-connections", "N", "4096", "connections open at once", AT(max_connections), FLAG_COUNT,
     1},
    {"client-timeout", "TIME", "60s", "for a client to send headers or a body, or take a reply",
     AT(client_timeout), FLAG_TIME, 1},
    {"drain-timeout", "TIME", "35s", "for requests to finish after SIGTERM", AT(drain_timeout),
     FLAG_TIME},
    {"idle-timeout", "TIME", "0", "stop after this long with no request; 0 for never",
     AT(idle_timeout), FLAG_TIME},
};

static const char *const examples[] = {
    [FLAG_SWITCH] = "true or false",
    [FLAG_COUNT] = "a whole number up to 1000000",
    [FLAG_SIZE] = "a size such as 65536, 512KiB or 2GiB",
    [FLAG_TIME] = "a time such as 30, 500ms or 2m",
};

static bool parse_value(FlagType type, const char *text, uint64_t *value)
{
    if (type == FLAG_SIZE)
        return parse_size(text, value);
    if (type == FLAG_TIME)
        return parse_duration(text, value);
    return type == FLAG_COUNT ? parse_count(text, value) : parse_switch(text, value);
}

/* `origin` is the flag or variable as the user spelled it. */
static bool set_flag(Config *config, const Flag *flag, const char *text, const char *origin)
{
    void *member = (char *)config + flag->offset;
    if (flag->type == FLAG_TEXT) {
        *(const char **)member = text;
        return *text || complain("%s needs a value: %s", origin, flag->placeholder);
    }
    uint64_t value;
    if (!parse_value(flag->type, text, &value))
        return complain("%s takes %s, not \"%s\"", origin, examples[flag->type], text);
    if (value < flag->least)
        return complain("%s cannot be as little as %s", origin, text);
    if (flag->type == FLAG_SWITCH)
        *(bool *)member = value;
    else if (flag->type == FLAG_TIME)
        *(Micros *)member = (Micros)value;
    else
        *(size_t *)member = value;
    return true;
}

static bool set_from_environment(Config *config, const Flag *flag)
{
    char variable[64];
    (void)snprintf(variable, sizeof variable, "GRAFT_%s", flag->name);
    for (char *next = variable; *next; next++)
        *next = (char)(*next == '-' ? '_' : toupper(*next));
    const char *text = getenv(variable);
    if (!text || !*text)
        text = flag->fallback;
    return !text || set_flag(config, flag, text, variable);
}

static const Flag *find_flag(const char *word)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    bool dashed = strncmp(name, "--", 2) == 0;
    Nearest nearest = {.wanted = name + strspn(name, "-")};
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (dashed && string_equal(flag->name, name + 2))
            return flag;
        nearest_offer(&nearest, flag->name);
    }
    complain("unknown flag %s; did you mean --%s? See graftd --help", name, nearest.best);
    return NULL;
}

/* Takes `--name=value` or `--name value` off the front of `words`. */
static bool set_from_words(Config *config, char ***words)
{
    const char *word = *(*words)++;
    const Flag *flag = find_flag(word);
    if (!flag)
        return false;
    char origin[64];
    (void)snprintf(origin, sizeof origin, "--%s", flag->name);
    const char *equals = strchr(word, '=');
    if (equals || flag->type == FLAG_SWITCH)
        return set_flag(config, flag, equals ? equals + 1 : "true", origin);
    if (!**words || strncmp(**words, "--", 2) == 0)
        return complain("%s needs a value: %s", origin, flag->placeholder);
    return set_flag(config, flag, *(*words)++, origin);
}

static void print_help(void)
{
    puts("Usage: graftd [FLAG]...\n"
         "Serves POST /rewrite and POST /udf/compile. Each flag is also a variable:\n"
         "--cache-size is GRAFT_CACHE_SIZE. A flag wins over its variable.\n");
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        int width = 23 - (int)strlen(flag->name);
        printf("  --%s %-*s%s", flag->name, width, flag->placeholder, flag->help);
        if (flag->fallback)
            printf(" (default: %s)", flag->fallback);
        putchar('\n');
    }
    puts("  --help, --version");
}

static bool answers_at_once(char **words)
{
    for (; *words; words++) {
        if (string_equal(*words, "--help") || string_equal(*words, "-h"))
            print_help();
        else if (string_equal(*words, "--version"))
            printf("graftd " GRAFT_VERSION " (CPython %s, compiler %.12s)\n", job_parser_version(),
                   job_compiler_build());
        else
            continue;
        return true;
    }
    return false;
}

static size_t count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static bool settle(Config *config)
{
    size_t cores = count_cores();
    if (!config->workers)
        config->workers = cores;
    if (!config->http_threads)
        config->http_threads = cores < MAX_DEFAULT_HTTP_THREADS ? cores : MAX_DEFAULT_HTTP_THREADS;
    if (config->rate_burst && !config->rate_limit)
        return complain("--rate-burst needs --rate-limit");
    if (!config->rate_burst)
        config->rate_burst = config->rate_limit;
    if (config->memory_cache_size > config->cache_size)
        config->memory_cache_size = config->cache_size;
    if (string_equal(config->db, ":memory:"))
        config->db = NULL;
    return string_equal(config->log_level, "info") || string_equal(config->log_level, "warning") ||
           complain("--log-level takes info or warning, not \"%s\"", config->log_level);
}

ConfigOutcome config_load(Config *config, char **words)
{
    if (answers_at_once(words))
        return CONFIG_ANSWERED;
    *config = (Config){0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (!set_from_environment(config, &flags[i]))
            return CONFIG_INVALID;
    while (*words)
        if (!set_from_words(config, &words))
            return CONFIG_INVALID;
    return settle(config) ? CONFIG_READY : CONFIG_INVALID;
}
