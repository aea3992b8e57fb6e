/* Routing, headers, bodies, options and rules: all that the front process does with a request.
 * An input is a line each for the method and target, Content-Type and Accept, then the body. */
#include "service/protocol.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <stdlib.h>

/* Checks what a worker would be sent, in place of compiling it. */
static Entry *check_order(void *context, const Order *order, Problem *problem)
{
    Message message = protocol_encode_order(order);
    Order received;
    bool decoded = protocol_decode_order(message, context, &received);
    assert(decoded && received.job.file_count == order->job.file_count);
    json_t *options = json_loads(received.options, JSON_ALLOW_NUL, NULL);
    json_t *again = job_normalise_options(order->job.kind, options, &problem->detail);
    assert(json_equal(again, order->job.options));
    json_decref(again);
    json_decref(options);
    free(message.data);
    problem_set(problem, PROBLEM_OVERLOADED, "no worker");
    return NULL;
}

static void ignore_warning(const char *format, ...)
{
    (void)format;
}

static Response answer(Arena *arena, const Request *request)
{
    static Cache *cache;
    static Flights flights = {PTHREAD_MUTEX_INITIALIZER};
    if (!cache)
        cache = cache_open(&(CacheConfig){.warn = ignore_warning});
    Services services = {{4096, 1024, 4}, 0, cache, &flights, arena, check_order};
    const Route *route = route_find(request->path);
    Response response = route_refusal(route, request);
    if (response.status || !route->answer_slowly)
        return response;
    response = route->answer(&services, request);
    return response.status ? response : route->answer_slowly(&services, request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    Str input = {(const char *)data, size};
    Str line = take_until(&input, '\n');
    Request request = {.method = str_copy(arena, take_until(&line, ' '))};
    request.path = str_copy(arena, take_until(&line, '?'));
    request.query = str_copy(arena, line);
    request.content_type = str_copy(arena, take_until(&input, '\n'));
    request.accept = str_copy(arena, take_until(&input, '\n'));
    request.cache_control = request.if_none_match = request.accept;
    request.body = input;
    Response response = answer(arena, &request);
    assert(!response.status || response.problem);
    response_release(&response);
    arena_destroy(arena);
    return 0;
}
