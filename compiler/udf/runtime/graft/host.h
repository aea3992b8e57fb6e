/* The host interface: all that the runtime knows of an engine. It is plain C, since the embedded
 * engine fills it in from Python. A change that an older host or bundle would misread needs a new
 * GRAFT_HOST_VERSION, here and in manifest.json.
 *
 * A fragment numbers its vertices from 0: the inner ones label by label, then the outer ones label
 * by label. Whatever a host hands over must last until the query is finished. */
#ifndef GRAFT_HOST_H
#define GRAFT_HOST_H
#include <cstdint>

#define GRAFT_HOST_VERSION 2

struct GraftBytes {
    const char *data;
    int64_t size;
};

enum GraftColumnType : int32_t {
    GRAFT_COLUMN_FAILED, /* what a request that fails leaves in place */
    GRAFT_COLUMN_INT,
    GRAFT_COLUMN_DOUBLE,
    GRAFT_COLUMN_TEXT,
    GRAFT_COLUMN_OTHER, /* no getter reads it */
    GRAFT_COLUMN_JSON,  /* text, in a result */
};

/* Why a row of integers has no value. */
enum GraftInvalid : uint8_t {
    GRAFT_PAST_64_BITS = 1,
    GRAFT_MISSING,
};

struct GraftColumn {
    GraftColumnType type;
    const void *values;     /* int64_t or double; for text, one more offset than there are rows */
    const char *text;       /* UTF-8 */
    const uint8_t *invalid; /* null, or per row of integers: 0 or a GraftInvalid */
};

/* The edges of vertex v are targets[offsets[v]] to targets[offsets[v + 1] - 1]. An outer vertex
 * has those that join it to this fragment's inner vertices. */
struct GraftAdjacency {
    const int64_t *offsets;
    const uint32_t *targets;
};

struct GraftProperty {
    const char *name;
    const char *type; /* as GraphScope spells it: LONG, DOUBLE, STRING, ... */
};

struct GraftLabel {
    const char *name;
    const GraftProperty *properties;
    uint32_t property_count;
    uint32_t inner_count, outer_count; /* of a vertex label */
};

struct GraftHost {
    uint32_t fid, fnum;
    uint32_t vertex_label_count, edge_label_count;
    const GraftLabel *vertex_labels, *edge_labels;
    int64_t total_vertices;
    /* Per outer vertex: its fragment, and its place there among the inner vertices of its label. */
    const uint32_t *outer_fids, *outer_offsets;

    /* Requests. All but `config` come at most once a query, and only if the program needs them. */
    void *self;
    void (*config)(void *self, const GraftBytes *key, GraftBytes *value);
    void (*ids)(void *self, GraftColumn *);
    void (*adjacency)(void *self, uint32_t label, uint32_t incoming, GraftAdjacency *);
    /* A row per inner vertex of the label. */
    void (*vertex_column)(void *self, uint32_t label, uint32_t property, GraftColumn *);
    /* A row per target of the same adjacency. */
    void (*edge_column)(void *self, uint32_t label, uint32_t incoming, uint32_t property,
                        GraftColumn *);
};

/* Every fragment gives the same answer in the same round. */
enum GraftState : int32_t {
    GRAFT_RUNNING,
    GRAFT_DONE,
    GRAFT_FAILED,
};

/* Of the latest round. Rounds before the first superstep and after the last count as none. */
struct GraftActivity {
    int64_t supersteps; /* done so far */
    int64_t active, messages;
    int64_t is_busy; /* it wants another superstep */
};

struct GraftFailure {
    int32_t line; /* in the source, or 0 */
    GraftBytes kind, message, filename;
};

/* Each column has a row per inner vertex, which is invalid for None. */
struct GraftResult {
    int64_t column_count;
    const GraftColumn *columns;
    GraftBytes aggregators; /* a JSON object */
};

#endif
