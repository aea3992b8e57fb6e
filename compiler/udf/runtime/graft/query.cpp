#include "query.h"

#include "aggregators.h"
#include "directory.h"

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

/* What the latest round did. */
enum class Stage {
    nothing,
    directory,
    superstep,
    closing,
};

struct Query {
    FragmentFunction first = nullptr, last = nullptr, end = nullptr;
    bool needs_directory = false;
    ValueType value_type = COMPOSITE;
    Shape shape;
    std::unique_ptr<Model> model;
    Stage stage = Stage::nothing;
    int64_t rounds = 0;
    Parcels parcels[2];
    GraftActivity activity{};
    std::optional<Failure> failure;
    GraftFailure reported{};
    Result values;
    std::string aggregators;
    GraftResult result{};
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
    query.activity.supersteps++;
    query.activity.is_busy = query.model->send(parcels, query.activity);
    if (query.activity.is_busy != 0) {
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

Failure take_failure(ParcelReader &parcel)
{
    return {parcel.take<std::string>(), parcel.take<std::string>(), parcel.take<std::string>(),
            parcel.take<int32_t>()};
}

/* Of several failures, every fragment takes the first fragment's. */
Status agree(std::vector<ParcelReader> &received)
{
    Status agreed = Status::idle;
    for (ParcelReader &parcel : received) {
        agreed = std::max(agreed, parcel.take<Status>());
        if (agreed == Status::failed) {
            query.failure = take_failure(parcel);
            break;
        }
    }
    return agreed;
}

void run_first_superstep(Parcels &parcels)
{
    query.stage = Stage::superstep;
    query.model->open();
    if (query.first != nullptr)
        check(query.first());
    query.model->first_round();
    send_news(parcels);
}

void begin(Parcels &parcels)
{
    if (!query.needs_directory || fnum() == 1)
        return run_first_superstep(parcels);
    query.stage = Stage::directory;
    open_parcels(parcels, Status::busy);
    pack_directory(parcels);
}

/* What can fail at the end takes a round of its own, so that all fragments hear of it. */
void run_closing(Parcels &parcels)
{
    query.stage = Stage::closing;
    open_parcels(parcels, Status::idle);
    check(query.last());
}

/* Returns false if the query is done. */
bool go_on(Status status, std::vector<ParcelReader> &received, Parcels &parcels)
{
    if (query.stage == Stage::closing)
        return false;
    if (query.stage == Stage::directory) {
        unpack_directory(received);
        run_first_superstep(parcels);
        return true;
    }
    query.model->hear(received);
    if (status == Status::busy) {
        query.model->next_round(received);
        send_news(parcels);
    } else if (query.last != nullptr) {
        run_closing(parcels);
    }
    return status == Status::busy || query.last != nullptr;
}

} // namespace

void set_model(std::unique_ptr<Model> model)
{
    query.model = std::move(model);
}

void describe_values(ValueType type, const char *shape)
{
    query.value_type = type;
    query.shape = Shape::parse(shape);
}

ValueType value_type()
{
    return query.value_type;
}

void allow_threads()
{
    choose_threads(get_config("threads"));
}

void need_all_vertices()
{
    query.needs_directory = true;
}

void call_first(FragmentFunction function)
{
    query.first = function;
}

void call_last(FragmentFunction function)
{
    query.last = function;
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
        Status status = agree(readers);
        if (status == Status::failed)
            return GRAFT_FAILED;
        bool is_done = false;
        guarded([&] { is_done = !go_on(status, readers, parcels); });
        if (is_done)
            return GRAFT_DONE;
    } else if (!query.failure) {
        guarded([&] { begin(parcels); });
    }
    if (query.failure)
        send_failure(parcels, *query.failure);
    for (size_t i = 0; i < parcels.size(); i++)
        sent[i] = view(parcels[i].bytes);
    return GRAFT_RUNNING;
}

const GraftActivity &query_activity()
{
    return query.activity;
}

const GraftFailure &query_failure()
{
    const Failure &failure = *query.failure;
    return query.reported = {failure.line, view(failure.kind), view(failure.message),
                             view(failure.filename)};
}

const GraftResult *query_result(bool is_whole)
{
    if (!query.failure)
        guarded([&] {
            query.values = {};
            query.model->values().describe(query.values, query.shape, is_whole);
            query.aggregators = aggregators_as_json();
        });
    query.result = {static_cast<int64_t>(query.values.columns.size()), query.values.columns.data(),
                    view(query.aggregators)};
    return query.failure ? nullptr : &query.result;
}

void finish_query()
{
    if (query.end != nullptr && query.end() < 0)
        PyErr_WriteUnraisable(nullptr);
    query.model.reset();
    query = {};
    stop_threads();
    constant_keeper.clear();
    drop_query_objects();
    drop_aggregators();
    drop_directory();
    close_graph();
}

} // namespace graft
