/* A query's result as the host takes it: columns of numbers or text, and JSON for the rest. */
#ifndef GRAFT_COLUMNS_H
#define GRAFT_COLUMNS_H
#include "copies.h"
#include "large_array.h"

namespace GRAFT_PRIVATE graft
{

/* Gathers the rows of a GraftColumn of text. */
struct TextColumn {
    std::vector<int64_t> offsets{0};
    std::string text;

    template <class Text> void append(const Text &row)
    {
        text.append(row.data(), row.size());
        end_row();
    }
    void end_row() { offsets.push_back(static_cast<int64_t>(text.size())); }
    GraftColumn column() const { return {GRAFT_COLUMN_TEXT, offsets.data(), text.data(), nullptr}; }
};

/* The names of the fields in a type, which its C++ type lacks. It is written as a list of parts,
 * each with an optional name: "(distance(),path(()))". An optional value has its content's. */
struct Shape {
    std::string name;
    std::vector<Shape> parts;

    static Shape parse(const char *&text);
    bool has_fields() const { return !parts.empty() && !parts[0].name.empty(); }
    bool is_private() const { return !name.empty() && name[0] == '_'; }
};

void write_json(std::string &out, const std::string &text);
void write_json(std::string &out, double number);
void write_json(std::string &out, Vertex v);

/* Has the value never been set? Only a whole value can be so. */
template <class T> bool is_unset(const T &value)
{
    bool found = false;
    if constexpr (is_reference<T>)
        found = value.shared.is_null();
    else if constexpr (std::is_same_v<T, Vertex>)
        found = value == Vertex{};
    else if constexpr (is_tuple<T>)
        each_item([&](const auto &item) { found = found || is_unset(item); }, value);
    return found;
}

/* As json.dumps would write it, with a record as an object and a vertex as its id. */
class JsonWriter
{
  public:
    explicit JsonWriter(std::string &out) : out(out) {}

    template <class T> void write(const T &value, const Shape &shape)
    {
        if constexpr (is_optional<T>)
            value.is_none() ? write(NoneType{}, shape) : write(value.value, shape);
        else if constexpr (is_dict<T>)
            write_dict(value, shape);
        else if constexpr (has_parts<T>)
            write_parts(value, shape);
        else if constexpr (std::is_same_v<T, NoneType>)
            out += "null";
        else if constexpr (std::is_same_v<T, int>) /* Cython's truth value */
            out += value != 0 ? "true" : "false";
        else if constexpr (std::is_same_v<T, int64_t>)
            out += int_text(value);
        else if constexpr (std::is_same_v<T, Wide>)
            out += value.text();
        else if constexpr (std::is_same_v<T, Number>)
            value.whole ? write(value.integer, shape) : write(value.real, shape);
        else if constexpr (std::is_same_v<T, Held>)
            out += value.json();
        else
            write_json(out, value);
    }

  private:
    void separate()
    {
        if (out.back() != '[' && out.back() != '{')
            out += ", ";
    }

    template <class T> void write_parts(const T &value, const Shape &shape)
    {
        if constexpr (is_record<T>) {
            if (is_unset(value))
                return write(NoneType{}, shape);
        }
        size_t index = 0;
        auto write_part = [&](const auto &part) {
            const Shape &own = shape.parts[is_list<T> ? 0 : index++];
            if (own.is_private())
                return;
            separate();
            if (!own.name.empty())
                write_name(own.name);
            write(part, own);
        };
        out += shape.has_fields() ? '{' : '[';
        if (!is_list<T> || !is_unset(value))
            each_part(value, write_part);
        out += shape.has_fields() ? '}' : ']';
    }

    void write_name(const std::string &name)
    {
        write_json(out, name);
        out += ": ";
    }

    /* A key that is no text is the text of its JSON. */
    template <class K> void write_key(const K &key, const Shape &shape)
    {
        std::string json;
        JsonWriter(json).write(key, shape);
        bool is_text =
            std::is_same_v<K, std::string> || (std::is_same_v<K, Vertex> && !ids_are_numbers());
        if (is_text)
            out.append(json).append(": ");
        else
            write_name(json);
    }

    template <class K, class V> void write_dict(const Dict<K, V> &dict, const Shape &shape)
    {
        constexpr bool is_set = std::is_same_v<V, Member>;
        out += is_set ? '[' : '{';
        for (int64_t i = 0; !is_unset(dict) && i < dict.size(); i++) {
            separate();
            if constexpr (is_set) {
                write(dict.entries()[i].key, shape.parts[0]);
            } else {
                write_key(dict.entries()[i].key, shape.parts[0]);
                write(dict.entries()[i].value, shape.parts[1]);
            }
        }
        out += is_set ? ']' : '}';
    }

    std::string &out;
};

/* A column of one type of value. A row that is None is invalid. */
class ResultColumn
{
  public:
    template <class T> void append(const T &value, const Shape &shape)
    {
        if constexpr (is_optional<T>)
            value.is_none() ? append_none() : append(value.value, shape);
        else if constexpr (std::is_same_v<T, NoneType>)
            append_none();
        else if constexpr (std::is_integral_v<T>)
            append_int(value);
        else if constexpr (std::is_same_v<T, double>)
            append_double(value);
        else if constexpr (std::is_same_v<T, Number>)
            append_number(value);
        else if constexpr (std::is_same_v<T, std::string>)
            append_text(value);
        else if constexpr (std::is_same_v<T, Vertex>)
            append_vertex(value);
        else
            append_json(value, shape);
    }

    template <class T> void append_json(const T &value, const Shape &shape)
    {
        start_row(GRAFT_COLUMN_JSON);
        JsonWriter(texts.text).write(value, shape);
        texts.end_row();
    }

    void append_none();
    GraftColumn column();

  private:
    void start_row(GraftColumnType wanted)
    {
        if (GRAFT_UNLIKELY(type != wanted || none_count != 0))
            catch_up(wanted);
    }
    void append_int(int64_t value)
    {
        start_row(GRAFT_COLUMN_INT);
        cells.push_back(value);
    }
    void append_double(double value);
    void append_number(Number value);
    void append_text(const std::string &value);
    void append_vertex(Vertex v);
    void catch_up(GraftColumnType wanted);
    bool has_text() const { return type == GRAFT_COLUMN_TEXT || type == GRAFT_COLUMN_JSON; }

    GraftColumnType type = GRAFT_COLUMN_FAILED; /* until a row shows it */
    size_t none_count = 0;                      /* at the end, with no cells yet */
    LargeVector<int64_t> cells;
    TextColumn texts;
    std::vector<uint8_t> invalid;
};

} // namespace graft
#endif
