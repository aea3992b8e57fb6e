#include "storage/redis_url.h"
#include "storage/percent.h"
#include <regex.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_PORT = 6379
};
enum {
    USER = 3,
    PASSWORD = 4,
    HOST_NAME = 6,
    HOST_IPV6 = 7,
    PORT = 9,
    DATABASE = 11,
    GROUPS
};

static const char pattern[] = "^(redis|valkey)://(([^:]*):(.*)@)?"
                              "(([^]:/@[]+)|\\[([0-9a-fA-F:.]+)\\])"
                              "(:([0-9]{1,5}))?(/([0-9]{1,5})?)?$";

static bool copy_group(const char *text, regmatch_t group, char *out, size_t capacity)
{
    size_t length = (size_t)(group.rm_eo - group.rm_so);
    if (length >= capacity)
        return false;
    if (length)
        memcpy(out, text + group.rm_so, length);
    percent_decode(out);
    return true;
}

static int number_of(const char *text, regmatch_t group, int fallback)
{
    return group.rm_so < 0 ? fallback : (int)strtol(text + group.rm_so, NULL, 10);
}

bool redis_url_parse(const char *text, RedisUrl *url)
{
    regex_t regex;
    regmatch_t groups[GROUPS];
    if (regcomp(&regex, pattern, REG_EXTENDED) != 0)
        return false;
    bool matches = regexec(&regex, text, GROUPS, groups, 0) == 0;
    regfree(&regex);
    if (!matches)
        return false;
    *url = (RedisUrl){.port = number_of(text, groups[PORT], DEFAULT_PORT),
                      .database = number_of(text, groups[DATABASE], 0)};
    regmatch_t host = groups[groups[HOST_NAME].rm_so < 0 ? HOST_IPV6 : HOST_NAME];
    return url->port <= UINT16_MAX && copy_group(text, host, url->host, sizeof url->host) &&
           copy_group(text, groups[USER], url->user, sizeof url->user) &&
           copy_group(text, groups[PASSWORD], url->password, sizeof url->password);
}
