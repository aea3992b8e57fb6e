#include "columns.h"

#include <cstring>

namespace graft
{
namespace
{

/* The length of the character that starts there, or 0 if those bytes are no UTF-8. */
size_t character_length(const std::string &text, size_t at)
{
    auto byte = [&](size_t i) { return at + i < text.size() ? uint8_t(text[at + i]) : 0U; };
    size_t length = byte(0) < 0x80 ? 1 : byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
    uint32_t code = byte(0) & 0xFF >> length;
    for (size_t i = 1; i < length; i++) {
        if (byte(i) >> 6 != 2)
            return 0;
        code = code << 6 | (byte(i) & 0x3F);
    }
    constexpr uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool is_valid = byte(0) >> 6 != 2 && code >= least[length] && code <= 0x10FFFF &&
                    (code < 0xD800 || code > 0xDFFF);
    return is_valid ? length : 0;
}

} // namespace

Shape Shape::parse(const char *&text)
{
    Shape shape{{text, std::strcspn(text, "(")}, {}};
    for (text += shape.name.size() + 1; *text != ')'; text += *text == ',')
        shape.parts.push_back(parse(text));
    text++;
    return shape;
}

/* A byte that is no UTF-8 is written as Python's "surrogateescape" reads it. */
void write_json(std::string &out, const std::string &text)
{
    out += '"';
    for (size_t at = 0; at < text.size();) {
        auto byte = static_cast<uint8_t>(text[at]);
        size_t length = character_length(text, at);
        char escape[8];
        if (length == 0 || byte < ' ')
            out.append(escape, std::snprintf(escape, sizeof escape, "\\u%04x",
                                             length == 0 ? 0xDC00 + byte : byte));
        else
            out.append(byte == '"' || byte == '\\' ? "\\" : "").append(text, at, length);
        at += std::max<size_t>(length, 1);
    }
    out += '"';
}

void write_json(std::string &out, double number)
{
    if (std::isfinite(number))
        out += float_text(number);
    else
        out += number > 0 ? "Infinity" : number < 0 ? "-Infinity" : "NaN";
}

void write_json(std::string &out, Vertex v)
{
    if (is_unset(v))
        out += "null";
    else if (ids_are_numbers())
        out += v.id();
    else
        write_json(out, v.id());
}

void ResultColumn::append_none()
{
    none_count++;
}

void ResultColumn::catch_up(GraftColumnType wanted)
{
    type = wanted;
    if (none_count == 0)
        return;
    size_t rows = has_text() ? texts.offsets.size() - 1 : cells.size();
    invalid.resize(rows);
    invalid.resize(rows + none_count, GRAFT_MISSING);
    if (has_text())
        texts.offsets.resize(rows + none_count + 1, texts.offsets.back());
    else
        cells.resize(rows + none_count);
    none_count = 0;
}

void ResultColumn::append_double(double value)
{
    start_row(GRAFT_COLUMN_DOUBLE);
    std::memcpy(&cells.emplace_back(), &value, sizeof value);
}

void ResultColumn::append_number(Number value)
{
    if (value != Number::of(value.real) && value.whole)
        fail(PyExc_ValueError,
             "the result would round the integer %s, since its column may also have floats; "
             "if that is for math.inf, write 2**63 - 1",
             value.text().c_str());
    append_double(value.real);
}

void ResultColumn::append_text(const std::string &value)
{
    start_row(GRAFT_COLUMN_TEXT);
    texts.append(value);
}

void ResultColumn::append_vertex(Vertex v)
{
    if (is_unset(v))
        append_none();
    else if (ids_are_numbers())
        append_int(v.id_as_int());
    else
        append_text(v.id());
}

GraftColumn ResultColumn::column()
{
    catch_up(type == GRAFT_COLUMN_FAILED ? GRAFT_COLUMN_INT : type);
    if (!invalid.empty())
        invalid.resize(graph.inner_count);
    return {type, has_text() ? texts.offsets.data() : cells.data(), texts.text.data(),
            invalid.empty() ? nullptr : invalid.data()};
}

} // namespace graft
