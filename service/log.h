/* The log: one JSON object a line, on stderr. A thread of its own writes it, so a reader that
 * stalls costs lines, which are counted, and never a request. */
#ifndef SERVICE_LOG_H
#define SERVICE_LOG_H
#include "compiler/base/text.h"
#include "storage/digest.h"
#include "storage/platform.h"

/* Every text here is the server's own or has passed log_is_safe_word. */
typedef struct {
    const char *id;
    const char *client;
    unsigned status;
    const char *method; /* optional, like the next four */
    const char *route;
    const char *problem;
    const char *cache;
    const Digest *key;
    size_t bytes_in;
    size_t bytes_out;
    Micros duration;
} RequestLine;

enum {
    LOG_WORD_SIZE = 65
};

/* Whether text is 1 to 64 letters, digits and the marks `-_.:@`, which need no escape anywhere. */
bool log_is_safe_word(Str text);

void log_start(bool with_info);
/* Writes what is pending first. */
void log_stop(void);

/* For a request that brings none. */
void log_new_id(char id[LOG_WORD_SIZE]);
void log_request(const RequestLine *request);
void log_info(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
size_t log_dropped_lines(void);

/* For what keeps the server from starting: prints a plain line at once, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);
#endif
