#include "service/log.h"
#include "handlers/problem.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 1 << 20,
    MAX_MESSAGE_SIZE = 512,
    MAX_LINE_SIZE = 8 * MAX_MESSAGE_SIZE
};
#define FLUSH_INTERVAL (10 * MILLISECOND)
#define STOP_PATIENCE (2 * SECOND)

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    char *filling; /* one of `buffers`; the thread writes the other */
    size_t length;
    size_t dropped;
    bool writing;
    bool with_info;
    _Atomic uint64_t next_id;
} state = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static char buffers[2][BUFFER_SIZE];

/* Built by hand: printf would cost a tenth of a cache hit. Every field has a bounded length. */
typedef struct {
    char text[MAX_LINE_SIZE];
    char *end;
} Line;

bool log_is_safe_word(Str text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.data[i]) &&
            !(text.data[i] && strchr("-_.:@", text.data[i])))
            return false;
    return text.length && text.length < LOG_WORD_SIZE;
}

static void write_fully(const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(STDERR_FILENO, data, size);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return;
        if (written < 0) {
            clock_sleep(FLUSH_INTERVAL);
            continue;
        }
        data += written;
        size -= (size_t)written;
    }
}

static void *write_forever(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&state.mutex);
        state.writing = false;
        pthread_cond_broadcast(&state.changed);
        while (!state.length)
            pthread_cond_wait(&state.changed, &state.mutex);
        const char *full = state.filling;
        size_t length = state.length;
        state.filling = buffers[full == buffers[0]];
        state.length = 0;
        state.writing = true;
        pthread_mutex_unlock(&state.mutex);
        write_fully(full, length);
        clock_sleep(FLUSH_INTERVAL);
    }
    return unused;
}

void log_start(bool with_info)
{
    state.with_info = with_info;
    state.filling = buffers[0];
    uint64_t first_id;
    if (getrandom(&first_id, sizeof first_id, 0) == sizeof first_id)
        state.next_id = first_id;
    thread_start_or_abort(NULL, write_forever, NULL);
}

void log_stop(void)
{
    Micros deadline = clock_now() + STOP_PATIENCE;
    pthread_mutex_lock(&state.mutex);
    while ((state.length || state.writing) &&
           condition_wait_until(&state.changed, &state.mutex, deadline))
        ;
    pthread_mutex_unlock(&state.mutex);
}

static inline void put(Line *line, const char *text)
{
    line->end = mempcpy(line->end, text, strlen(text));
}

static void put_digits(Line *line, uint64_t number, size_t least_digits)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    for (size_t count = 0; number || count < least_digits; count++, number /= 10)
        *--first = (char)('0' + number % 10);
    put(line, first);
}

static inline void put_name(Line *line, const char *name)
{
    put(line, ",\"");
    put(line, name);
    put(line, "\":");
}

static inline void put_word(Line *line, const char *name, const char *word)
{
    if (!word)
        return;
    put_name(line, name);
    put(line, "\"");
    put(line, word);
    put(line, "\"");
}

static inline void put_number(Line *line, const char *name, uint64_t number)
{
    put_name(line, name);
    put_digits(line, number, 1);
}

static void begin_line(Line *line, const char *level)
{
    static _Thread_local time_t known_second;
    static _Thread_local char known_text[32];
    Micros now = clock_wall();
    if (known_second != now / SECOND) {
        known_second = now / SECOND;
        (void)strftime(known_text, sizeof known_text, "%FT%T.",
                       gmtime_r(&known_second, &(struct tm){0}));
    }
    line->end = line->text;
    put(line, "{\"time\":\"");
    put(line, known_text);
    put_digits(line, (uint64_t)(now % SECOND / MILLISECOND), 3);
    put(line, "Z\"");
    put_word(line, "level", level);
}

static void end_line(Line *line)
{
    put(line, "}\n");
    size_t length = (size_t)(line->end - line->text);
    pthread_mutex_lock(&state.mutex);
    if (!state.filling || state.length + length > BUFFER_SIZE) {
        state.dropped++;
    } else {
        if (!state.length)
            pthread_cond_broadcast(&state.changed);
        memcpy(state.filling + state.length, line->text, length);
        state.length += length;
    }
    pthread_mutex_unlock(&state.mutex);
}

void log_new_id(char id[LOG_WORD_SIZE])
{
    (void)snprintf(id, LOG_WORD_SIZE, "%016" PRIx64, (uint64_t)state.next_id++);
}

void log_request(const RequestLine *request)
{
    bool failed = request->status >= 500;
    if (!state.with_info && !failed)
        return;
    Line line;
    begin_line(&line, failed ? "warning" : "info");
    put_word(&line, "id", request->id);
    put_word(&line, "client", request->client);
    put_word(&line, "method", request->method);
    put_word(&line, "route", request->route);
    put_number(&line, "status", request->status);
    put_word(&line, "problem", request->problem);
    put_word(&line, "cache", request->cache);
    if (request->key) {
        DigestHex key = digest_to_hex(request->key);
        put_word(&line, "key", key.text);
    }
    put_number(&line, "bytes_in", request->bytes_in);
    put_number(&line, "bytes_out", request->bytes_out);
    put_number(&line, "microseconds", (uint64_t)request->duration);
    end_line(&line);
}

PRINTF_LIKE(2, 0) static void log_message(const char *level, const char *format, va_list arguments)
{
    char text[MAX_MESSAGE_SIZE];
    (void)vsnprintf(text, sizeof text, format, arguments);
    json_t *string = json_from_message(text);
    char *quoted = allocated(json_dumps(string, JSON_ENCODE_ANY));
    Line line;
    begin_line(&line, level);
    put_name(&line, "message");
    put(&line, quoted);
    end_line(&line);
    free(quoted);
    json_decref(string);
}

void log_info(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (state.with_info)
        log_message("info", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_message("warning", format, arguments);
    va_end(arguments);
}

size_t log_dropped_lines(void)
{
    pthread_mutex_lock(&state.mutex);
    size_t dropped = state.dropped;
    pthread_mutex_unlock(&state.mutex);
    return dropped;
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("graftd: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return false;
}
