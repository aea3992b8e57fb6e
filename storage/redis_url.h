/* redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], which hiredis does not read. */
#ifndef STORAGE_REDIS_URL_H
#define STORAGE_REDIS_URL_H
#include <stdbool.h>

typedef struct {
    char user[256];
    char password[512];
    char host[256];
    int port;
    int database;
} RedisUrl;

bool redis_url_parse(const char *text, RedisUrl *url);
#endif
