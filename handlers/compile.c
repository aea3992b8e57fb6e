#include "handlers/compile.h"
#include "handlers/accept.h"
#include "handlers/key.h"
#include "handlers/result.h"
#include <stdlib.h>

typedef struct {
    const Services *services;
    Order order;
    const Digest *alias;
} Task;

static const Offer *choose_offer(const CompileRoute *route, const Request *request)
{
    const Offer *best = NULL;
    unsigned best_preference = 0;
    for (const Offer *offer = route->offers; offer->media_type; offer++) {
        unsigned preference = accept_preference(request->accept, offer->media_type);
        if (preference > best_preference) {
            best = offer;
            best_preference = preference;
        }
    }
    return best;
}

static Response refuse_accept(const CompileRoute *route, const Request *request)
{
    Buffer types = {.arena = arena_create()};
    for (const Offer *offer = route->offers; offer->media_type; offer++)
        buffer_printf(&types, "%s%s", types.length ? ", " : "", offer->media_type);
    Response response =
        response_problem(PROBLEM_NOT_ACCEPTABLE, "Accept asks for %.80s, but this route gives %s",
                         request->accept, buffer_text(&types).data);
    arena_destroy(types.arena);
    return response;
}

static bool bypasses_cache(const Request *request)
{
    for (Str rest = str_from(request->cache_control); rest.length;)
        if (header_token_is(header_next(&rest, ','), "no-cache"))
            return true;
    return false;
}

/* A multipart body has a random boundary, so it is never repeated. */
static bool find_alias(const CompileRoute *route, const Offer *offer, const Services *services,
                       const Request *request, Digest *alias)
{
    if (body_type_of(request) == BODY_MULTIPART)
        return false;
    *alias = alias_of_request(route->kind, offer->media_type, request, &services->limits);
    return true;
}

static Response stored_problem(Entry *entry)
{
    Response response = response_reply(entry);
    response.problem = problem_code(response.status == HTTP_BAD_REQUEST ? PROBLEM_BAD_OPTION
                                                                        : PROBLEM_UNCOMPILABLE);
    return response;
}

static Response refuse_incomplete(Entry *entry, const EntryArtifact *refusal)
{
    Response response = response_artifact(entry, refusal);
    response.status = problem_status(PROBLEM_INCOMPLETE);
    response.problem = problem_code(PROBLEM_INCOMPLETE);
    return response;
}

static Response select_offer(Entry *entry, const Offer *offer)
{
    const EntryContent *content = &entry->content;
    if (content->status != HTTP_OK)
        return stored_problem(entry);
    if (string_equal(offer->media_type, MEDIA_JSON))
        return response_reply(entry);
    const EntryArtifact *refusal = entry_find_artifact(entry, RESULT_REFUSAL);
    if (refusal)
        return refuse_incomplete(entry, refusal);
    for (size_t i = 0; i < content->artifact_count; i++)
        if (string_equal(content->artifacts[i].media_type, offer->media_type))
            return response_artifact(entry, &content->artifacts[i]);
    entry_release(entry);
    return response_problem(PROBLEM_NOT_ACCEPTABLE,
                            "this result has no %s artifact; ask for " MEDIA_JSON,
                            offer->media_type);
}

static Response respond(Entry *entry, const Offer *offer, CacheUse cache)
{
    Response response = select_offer(entry, offer);
    response.cache = cache;
    return response;
}

Response compile_from_alias(const CompileRoute *route, const Services *services,
                            const Request *request)
{
    const Offer *offer = choose_offer(route, request);
    if (!offer)
        return refuse_accept(route, request);
    Digest alias;
    Entry *entry = NULL;
    if (!bypasses_cache(request) && find_alias(route, offer, services, request, &alias))
        entry = cache_find_local(services->cache, BY_ALIAS, &alias);
    return entry ? respond(entry, offer, CACHE_HIT) : (Response){0};
}

static Outcome compile(void *argument)
{
    const Task *task = argument;
    const Services *services = task->services;
    Outcome outcome = {.compiled = true};
    outcome.entry = services->compile(services->context, &task->order, &outcome.problem);
    if (outcome.entry)
        cache_put(services->cache, outcome.entry, task->alias);
    return outcome;
}

static Outcome find_or_compile(void *argument)
{
    const Task *task = argument;
    Entry *entry = cache_find(task->services->cache, &task->order.key, task->alias);
    return entry ? (Outcome){.entry = entry} : compile(argument);
}

/* Asking for a form of the result is reason enough to compute it. */
static bool provide_for_offer(Submission *submission, const Offer *offer)
{
    if (offer->one_per_file && submission->files.count > 1)
        return problem_set(&submission->problem, PROBLEM_NOT_ACCEPTABLE,
                           "%s holds one file, and %zu were sent; ask for " MEDIA_JSON
                           " or text/x-diff",
                           offer->media_type, submission->files.count);
    if (!offer->emit || option_has_string(submission->options, "emit", offer->emit))
        return true;
    json_array_append_new(json_object_get(submission->options, "emit"), json_string(offer->emit));
    return submission_normalise(submission);
}

static Response run_task(Task *task, const Offer *offer, bool from_scratch)
{
    char *options = job_options_text(&task->order.job);
    task->order.options = options;
    task->order.key = key_of_job(&task->order.job, options);
    Outcome outcome = from_scratch ? compile(task)
                                   : flights_join(task->services->flights, &task->order.key,
                                                  find_or_compile, task);
    free(options);
    if (outcome.entry)
        return respond(outcome.entry, offer, outcome.compiled ? CACHE_MISS : CACHE_HIT);
    Response response = problem_response(&outcome.problem);
    response.cache = CACHE_MISS;
    return response;
}

Response compile_in_full(const CompileRoute *route, const Services *services,
                         const Request *request)
{
    const Offer *offer = choose_offer(route, request);
    Submission submission;
    Response response;
    if (submission_decode(&submission, route->kind, request, &services->limits) &&
        provide_for_offer(&submission, offer)) {
        Digest alias;
        Task task = {.services = services,
                     .order.job = submission_job(&submission),
                     .alias = find_alias(route, offer, services, request, &alias) ? &alias : NULL};
        response = run_task(&task, offer, bypasses_cache(request));
    } else {
        response = problem_response(&submission.problem);
    }
    submission_release(&submission);
    return response;
}
