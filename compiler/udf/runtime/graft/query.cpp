#include "query.h"

#include "aggregators.h"

#include <optional>

namespace graft
{
namespace
{

/* The first byte of a parcel. */
enum class Status : char {
    idle,
    busy,
    failed,
};

struct Query {
    FragmentFunction end = nullptr;
    std::unique_ptr<Model> model;
    std::optional<Failure> failure;
    int64_t rounds = 0;
    Parcels parcels[2];
    TextColumn result_text;
    GraftOutcome outcome{};
} query;

template <class Work> void guarded(Work work)
{
    try {
        work();
        if (past_limit) /* a `finally` that returns has dropped the error, and its line */
            fail(PyExc_OverflowError, "a number did not fit its type, and the error was ignored");
    } catch (...) {
        query.failure = current_failure();
    }
}

GraftBytes view(const std::string &bytes)
{
    return {bytes.data(), static_cast<int64_t>(bytes.size())};
}

void open_parcels(Parcels &parcels, Status status)
{
    for (Parcel &parcel : parcels) {
        parcel.bytes.clear();
        parcel.put(status);
    }
}

void send_news(Parcels &parcels)
{
    open_parcels(parcels, Status::idle);
    if (query.model->send(parcels)) {
        for (Parcel &parcel : parcels)
            parcel.bytes[0] = static_cast<char>(Status::busy);
    }
}

void send_failure(Parcels &parcels, const Failure &failure)
{
    open_parcels(parcels, Status::failed);
    for (Parcel &parcel : parcels) {
        parcel.put(failure.kind);
        parcel.put(failure.message);
        parcel.put(failure.filename);
        parcel.put(failure.line);
    }
}

void adopt_failure(ParcelReader &parcel)
{
    query.failure = {parcel.take<std::string>(), parcel.take<std::string>(),
                     parcel.take<std::string>(), parcel.take<int32_t>()};
    query.outcome.kind = view(query.failure->kind);
    query.outcome.message = view(query.failure->message);
    query.outcome.filename = view(query.failure->filename);
    query.outcome.line = query.failure->line;
}

/* Of several failures, every fragment takes the first fragment's. */
GraftState agree(std::vector<ParcelReader> &received)
{
    bool busy = false;
    for (ParcelReader &parcel : received) {
        auto status = parcel.take<Status>();
        if (status == Status::failed) {
            adopt_failure(parcel);
            return GRAFT_FAILED;
        }
        busy = busy || status == Status::busy;
    }
    if (busy)
        return GRAFT_RUNNING;
    query.outcome.values = query.model->values().column(query.result_text);
    return GRAFT_DONE;
}

} // namespace

void set_model(ValueType value_type, std::unique_ptr<Model> model)
{
    query.outcome.value_type = value_type;
    query.model = std::move(model);
}

void start_query(const GraftHost &host, FragmentFunction start, FragmentFunction end)
{
    query = {};
    query.end = end;
    past_limit = false;
    for (Parcels &parcels : query.parcels)
        parcels.resize(host.fnum);
    guarded([&] {
        open_graph(host);
        check(start());
        if (!query.model)
            fail(PyExc_SystemError, "the program chose neither Pregel nor PIE");
    });
}

GraftState run_round(const GraftBytes *received, GraftBytes *sent)
{
    Parcels &parcels = query.parcels[query.rounds % 2];
    if (query.rounds++ != 0) {
        std::vector<ParcelReader> readers(received, received + parcels.size());
        if (GraftState state = agree(readers); state != GRAFT_RUNNING)
            return state;
        guarded([&] { query.model->next_round(readers); });
    } else if (!query.failure) {
        guarded([] { query.model->first_round(); });
    }
    if (!query.failure)
        guarded([&] { send_news(parcels); });
    if (query.failure)
        send_failure(parcels, *query.failure);
    for (size_t i = 0; i < parcels.size(); i++)
        sent[i] = view(parcels[i].bytes);
    return GRAFT_RUNNING;
}

const GraftOutcome &query_outcome()
{
    return query.outcome;
}

void finish_query()
{
    if (query.end != nullptr && query.end() < 0)
        PyErr_WriteUnraisable(nullptr);
    query.model.reset();
    query = {};
    drop_aggregators();
    close_graph();
}

} // namespace graft
