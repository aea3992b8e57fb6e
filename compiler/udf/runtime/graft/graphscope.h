/* GraphScope as the host: drives a whole query from inside the PIE frame's PEval, carries parcels
 * over MPI, and leaves the values where the frame's result selectors look for them. */
#ifndef GRAFT_GRAPHSCOPE_H
#define GRAFT_GRAPHSCOPE_H
#include "graphscope_graph.h"
#include "query.h"

#include <dlfcn.h>
#include <mpi.h>

namespace GRAFT_PRIVATE graft
{

using FrameContext = python_grape::Context<_VD_TYPE, _MD_TYPE>;

/* All-to-all exchange between the workers, by fragment. */
class Post
{
  public:
    Post(int fid, int fnum) : received(fnum), fid(fid), ranks(fnum), buffers(fnum)
    {
        MPI_Comm_dup(MPI_COMM_WORLD, &workers);
        std::vector<int> fids(fnum);
        MPI_Allgather(&fid, 1, MPI_INT, fids.data(), 1, MPI_INT, workers);
        for (int rank = 0; rank < fnum; rank++)
            ranks[fids[rank]] = rank;
    }
    Post(const Post &) = delete;
    ~Post() { MPI_Comm_free(&workers); }

    /* How many workers share this one's machine. */
    int neighbours() const
    {
        MPI_Comm machine = MPI_COMM_NULL;
        int count = 1;
        MPI_Comm_split_type(workers, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
        MPI_Comm_size(machine, &count);
        MPI_Comm_free(&machine);
        return count;
    }

    /* The first failure of any worker, or nothing. */
    std::string agree(const std::string &failure)
    {
        exchange(std::vector<GraftBytes>(ranks.size(), {failure.data(), int64_t(failure.size())}));
        for (GraftBytes each : received) {
            if (each.size != 0)
                return {each.data, static_cast<size_t>(each.size)};
        }
        return "";
    }

    void exchange(const std::vector<GraftBytes> &sent)
    {
        std::vector<int64_t> outgoing(sent.size()), incoming(sent.size());
        for (size_t other = 0; other < sent.size(); other++)
            outgoing[ranks[other]] = sent[other].size;
        MPI_Alltoall(outgoing.data(), 1, MPI_INT64_T, incoming.data(), 1, MPI_INT64_T, workers);
        received[fid] = sent[fid];
        for (size_t other = 0; other < sent.size(); other++) {
            if (other == fid)
                continue;
            int64_t size = incoming[ranks[other]];
            buffers[other].resize(size);
            received[other] = {buffers[other].data(), size};
            transfer(MPI_Irecv, buffers[other].data(), size, ranks[other]);
            transfer(MPI_Isend, sent[other].data, sent[other].size, ranks[other]);
        }
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        requests.clear();
    }

    std::vector<GraftBytes> received;

  private:
    /* In pieces, since MPI counts in int. */
    template <class Start, class Byte>
    void transfer(Start start, Byte *data, int64_t size, int rank)
    {
        constexpr int64_t piece = 1 << 30;
        for (int64_t done = 0; done < size; done += piece)
            start(data + done, static_cast<int>(std::min(piece, size - done)), MPI_BYTE, rank, 0,
                  workers, &requests.emplace_back());
    }

    size_t fid;
    MPI_Comm workers = MPI_COMM_NULL;
    std::vector<int> ranks;
    std::vector<std::string> buffers;
    std::vector<MPI_Request> requests;
};

/* The engine loads libpython privately, which hides it from extension modules such as math. */
inline void expose_libpython()
{
    Dl_info library;
    if (dladdr(reinterpret_cast<void *>(&Py_IsInitialized), &library) != 0)
        dlopen(library.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);
}

/* A bundle is built once for each type of graph, and the libraries share its module's name. The
 * frame has just registered this one, but Python imports the first that ever had the name. */
inline void import_own_module()
{
    _inittab *own = PyImport_Inittab;
    while (own[1].name != nullptr)
        own++;
    _inittab *first = PyImport_Inittab;
    while (std::strcmp(first->name, own->name) != 0)
        first++;
    if (first->initfunc == own->initfunc)
        return;
    first->initfunc = own->initfunc;
    if (PyDict_DelItemString(PyImport_GetModuleDict(), own->name) < 0 ||
        Object(PyImport_ImportModule(own->name)) == nullptr)
        throw std::runtime_error("the bundle's module cannot be imported");
}

/* The engine ends the interpreter only when the next query starts. */
inline void flush_prints()
{
    for (const char *name : {"stdout", "stderr"}) {
        if (PyObject *stream = PySys_GetObject(name))
            Py_XDECREF(PyObject_CallMethod(stream, "flush", nullptr));
        PyErr_Clear();
    }
}

/* The frame's wrapper has ids only as text, and no typed columns. Its one member is the fragment.
 */
inline const python_grape::FRAG_T &unwrap(const python_grape::Fragment &wrapper)
{
    static_assert(std::is_standard_layout_v<python_grape::Fragment> &&
                  sizeof wrapper == sizeof(void *));
    return **reinterpret_cast<const python_grape::FRAG_T *const *>(&wrapper);
}

template <class Value> Value result_at(const GraftColumn &values, size_t row)
{
    const auto *ints = static_cast<const int64_t *>(values.values);
    if constexpr (std::is_same_v<Value, std::string>)
        return std::string(values.text + ints[row], values.text + ints[row + 1]);
    else if (values.type == GRAFT_COLUMN_INT)
        return static_cast<Value>(ints[row]);
    else
        return static_cast<Value>(static_cast<const double *>(values.values)[row]);
}

inline void store_result(const GraphScopeGraph &source, const GraftColumn &values,
                         FrameContext &context)
{
    size_t row = 0;
    for (int label : source.vertex_label_ids) {
        auto &result = context.partial_result(label);
        for (auto v : source.fragment.InnerVertices(label))
            result[v] = result_at<FrameContext::vd_t>(values, row++);
    }
}

/* The client gets an error's text from every worker in one gRPC header, which holds 8 KB. */
inline std::string abridged(GraftBytes message)
{
    constexpr size_t limit = 400;
    std::string text(message.data, message.size);
    std::replace(text.begin(), text.end(), '\0', ' ');
    if (text.size() <= limit)
        return text;
    size_t end = limit;
    while ((text[end] & 0xC0) == 0x80) /* inside a character */
        end--;
    return text.substr(0, end) + "...";
}

/* "ZeroDivisionError: division by zero (pagerank.py, line 7)" */
inline std::string failure_text(const GraftFailure &outcome)
{
    std::string text(outcome.kind.data, outcome.kind.size);
    if (outcome.message.size != 0)
        text += ": " + abridged(outcome.message);
    if (outcome.line != 0)
        text.append(" (")
            .append(outcome.filename.data, outcome.filename.size)
            .append(", line " + std::to_string(outcome.line) + ")");
    return text;
}

/* Of the latest query. A result holds only a value for each vertex, so the client asks for these
 * in queries of their own, a piece at a time, and gets each in an error's text. */
inline std::string last_aggregators;

inline void answer_for_aggregators(const std::string &offset, bool is_first_worker)
{
    constexpr size_t piece = 1024;
    std::string digits;
    for (size_t i = std::stoul(offset); i < last_aggregators.size() && digits.size() < 2 * piece;
         i++) {
        char pair[3];
        digits.append(pair, std::snprintf(pair, sizeof pair, "%02x", uint8_t(last_aggregators[i])));
    }
    throw std::runtime_error(is_first_worker ? "The aggregators are <" + digits + ">" : "Asked");
}

/* Runs the rounds, and stores the result. Returns what went wrong on this worker, if anything. */
inline std::string run_query(const GraphScopeGraph &source, Post &post, FrameContext &context)
{
    std::vector<GraftBytes> sent(source.host.fnum);
    while (run_round(post.received.data(), sent.data()) == GRAFT_RUNNING)
        post.exchange(sent);
    const GraftResult *result = query_result(true);
    if (result == nullptr)
        return failure_text(query_failure());
    store_result(source, result->columns[0], context);
    last_aggregators.assign(result->aggregators.data, result->aggregators.size);
    return "";
}

/* GraphScope makes an array of results for as many labels as remain, and then picks one by a
 * label's old number. */
inline void require_room_for_result(const GraphScopeGraph::Fragment &fragment)
{
    for (int label = 0; label < fragment.vertex_label_num(); label++) {
        if (!fragment.schema().IsVertexValid(label))
            throw std::runtime_error(
                "GraphScope has no room for a result, since project() "
                "dropped a vertex label before one that it kept; add the kept labels first");
    }
}

/* A failure is thrown on every worker at once; the engine survives no other way. */
inline void enter(const python_grape::Fragment &wrapper, FrameContext &context,
                  FragmentFunction start, FragmentFunction end)
{
    const auto &fragment = unwrap(wrapper);
    if (std::string offset = context.get_config("graft_aggregators"); !offset.empty())
        answer_for_aggregators(offset, fragment.fid() == 0);
    require_room_for_result(fragment);
    expose_libpython();
    import_own_module();
    Post post(fragment.fid(), fragment.fnum());
    GraphScopeGraph source(fragment,
                           [&](const std::string &key) { return context.get_config(key); });
    set_default_threads(std::max<int64_t>(core_count() / post.neighbours(), 1));

    start_query(source.host, start, end);
    std::string failure = post.agree(run_query(source, post, context));
    finish_query();
    flush_prints();
    if (!failure.empty())
        throw std::runtime_error("The query raised " + failure);
}

} // namespace graft
#endif
