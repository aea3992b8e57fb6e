#include "handlers/accept.h"
#include "service/protocol.h"
#include "service/quantity.h"
#include "service/rate_limit.h"
#include "service/sandbox.h"
#include "tests/unit/unit.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(accept_weighs_then_prefers_the_specific)
{
    const char *diff = "text/x-diff";
    ck_assert_uint_gt(accept_preference("", diff), 0);
    ck_assert_uint_gt(accept_preference("TEXT/*", diff), 0);
    ck_assert_uint_eq(accept_preference("text/x-dif, tex/*", diff), 0);
    ck_assert_uint_eq(accept_preference("*/*, text/x-diff; q=0", diff), 0);
    ck_assert_uint_eq(accept_preference("a/b;note=\",text/x-diff,\"", diff), 0);
    const char *named = "*/*, text/x-diff";
    ck_assert_uint_gt(accept_preference(named, diff), accept_preference(named, MEDIA_JSON));
    const char *weighed = "text/x-diff;q=0.5, */*;q=0.6";
    ck_assert_uint_lt(accept_preference(weighed, diff), accept_preference(weighed, MEDIA_JSON));
}
END_TEST

START_TEST(header_parameters)
{
    Str value = STR("form-data; filename=\"a; name=b.py\" ; NAME=source");
    ck_assert(str_is(header_parameter(value, "name"), "source"));
    ck_assert(str_is(header_parameter(value, "filename"), "a; name=b.py"));
    ck_assert_ptr_null(header_parameter(value, "form-data").data);
}
END_TEST

START_TEST(quantities)
{
    uint64_t value;
    ck_assert(parse_size("1.5GiB", &value) && value == 3 * GIB / 2);
    ck_assert(parse_size("64 mb", &value) && value == 64 * MIB);
    ck_assert(parse_duration("250ms", &value) && value == 250000);
    ck_assert(parse_duration("2", &value) && value == 2000000);
    static const char *const refused[] = {"", "-1", "nan", "1e99", "2x", "K"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert(!parse_size(refused[i], &value) && !parse_duration(refused[i], &value) &&
                  !parse_count(refused[i], &value));
}
END_TEST

START_TEST(rate_limit_allows_a_burst_and_then_a_steady_rate)
{
    RateLimit *limit = rate_limit_create(10, 3);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(rate_limit_take(limit, "a", SECOND), 0);
    ck_assert_int_eq(rate_limit_take(limit, "a", SECOND), 100 * MILLISECOND);
    ck_assert_int_eq(rate_limit_take(limit, "b", SECOND), 0);
    int allowed = 0;
    for (Micros now = SECOND; now <= 3 * SECOND; now += MILLISECOND)
        allowed += rate_limit_take(limit, "a", now) == 0;
    ck_assert_int_eq(allowed, 20);
    rate_limit_destroy(limit);
}
END_TEST

START_TEST(rate_limit_forgets_the_oldest_of_too_many_clients)
{
    RateLimit *limit = rate_limit_create(1, 1);
    ck_assert_int_eq(rate_limit_take(limit, "first", 0), 0);
    ck_assert_int_gt(rate_limit_take(limit, "first", 0), 0);
    for (unsigned number = 0; number < 65536; number++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%u", number);
        rate_limit_take(limit, name, 0);
    }
    ck_assert_int_eq(rate_limit_take(limit, "first", 0), 0);
    rate_limit_destroy(limit);
}
END_TEST

START_TEST(an_order_crosses_the_channel_whole_or_not_at_all)
{
    JobFile files[] = {{"a.py", STR("x\0y")}, {"b.py", STR("")}};
    Order sent = {{JOB_UDF, false, files, 2}, "{}", digest_of("", 0)};
    Message message = protocol_encode_order(&sent);
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    Message received;
    ck_assert_int_eq(channel_receive(ends[1], MIB, clock_now(), &received), CHANNEL_TIMEOUT);
    ck_assert_int_eq(channel_send(ends[0], message, NEVER), CHANNEL_OK);
    ck_assert_int_eq(channel_receive(ends[1], MIB, NEVER, &received), CHANNEL_OK);

    Arena *arena = arena_create();
    Order order;
    for (size_t size = 0; size < received.size; size++)
        ck_assert(!protocol_decode_order((Message){received.data, size}, arena, &order));
    ck_assert(protocol_decode_order(received, arena, &order));
    ck_assert(order.job.kind == JOB_UDF && order.job.file_count == 2);
    ck_assert(str_equal(order.job.files[0].text, files[0].text));
    arena_destroy(arena);
    free(received.data);

    ck_assert_int_eq(channel_send(ends[0], message, NEVER), CHANNEL_OK);
    ck_assert_int_eq(channel_receive(ends[1], 10, NEVER, &received), CHANNEL_TOO_LARGE);
    close(ends[1]);
    ck_assert_int_eq(channel_receive(ends[0], MIB, NEVER, &received), CHANNEL_UNREAD);
    free(message.data);
}
END_TEST

static Entry *answer_with(const char *media_type, const char *key_text)
{
    EntryArtifact artifacts[] = {{.name = "a", .media_type = media_type, .data = "own", .size = 3},
                                 {.name = "b", .media_type = "text/plain", .data = "b", .size = 1}};
    EntryContent content = {digest_of("k", 1), HTTP_OK, "{}", 2, artifacts, COUNT_OF(artifacts)};
    Message message;
    message.data = entry_encode(&content, &message.size);
    Digest key = digest_of(key_text, 1);
    return protocol_decode_answer(message, &key, (Message){"start, ", 7});
}

static bool is_answer_accepted(const char *media_type, const char *key_text)
{
    Entry *entry = answer_with(media_type, key_text);
    bool accepted = entry != NULL;
    entry_release(entry);
    return accepted;
}

START_TEST(a_worker_cannot_answer_another_key_or_write_a_header)
{
    ck_assert(is_answer_accepted("text/x-diff", "k"));
    ck_assert(!is_answer_accepted("text/x-diff", "o"));
    ck_assert(!is_answer_accepted("text/plain\r\nset-cookie: a", "k"));
}
END_TEST

START_TEST(a_bundle_alone_gets_its_start_back)
{
    Entry *answer = answer_with(MEDIA_BUNDLE, "k");
    Entry *stored = entry_copy(answer->block, answer->size);
    Entry *other = answer_with("text/x-diff", "k");
    ck_assert_ptr_nonnull(stored);
    ck_assert_str_eq(stored->content.artifacts[0].data, "start, own");
    ck_assert_uint_eq(stored->content.artifacts[0].size, 10);
    ck_assert_str_eq(stored->content.artifacts[1].data, "b");
    ck_assert_str_eq(other->content.artifacts[0].data, "own");
    entry_release(answer);
    entry_release(stored);
    entry_release(other);
}
END_TEST

/* Returns the number of the first step that the sandbox let through, or 0. */
static int try_the_sandbox(void)
{
    if (!sandbox_close(SIZE_MAX))
        return 1;
    if (open("/dev/null", O_RDONLY) >= 0 || errno != ENOENT)
        return 2;
    if (socket(AF_INET, SOCK_STREAM, 0) >= 0)
        return 3;
    if (execl("/bin/false", "false", NULL) == 0 || errno != EPERM)
        return 4;
    if (kill(getppid(), 0) == 0)
        return 5;
    if (mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        return 6;
    return mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? 7 : 0;
}

START_TEST(the_sandbox_allows_memory_and_nothing_else)
{
    pid_t child = fork();
    if (child == 0)
        _exit(try_the_sandbox());
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status));
    ck_assert_int_eq(WEXITSTATUS(status), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, accept_weighs_then_prefers_the_specific);
    tcase_add_test(tests, header_parameters);
    tcase_add_test(tests, quantities);
    tcase_add_test(tests, rate_limit_allows_a_burst_and_then_a_steady_rate);
    tcase_add_test(tests, rate_limit_forgets_the_oldest_of_too_many_clients);
    tcase_add_test(tests, an_order_crosses_the_channel_whole_or_not_at_all);
    tcase_add_test(tests, a_worker_cannot_answer_another_key_or_write_a_header);
    tcase_add_test(tests, a_bundle_alone_gets_its_start_back);
    tcase_add_test(tests, the_sandbox_allows_memory_and_nothing_else);
}
