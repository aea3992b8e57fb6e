#include "handlers/reply_text.h"

static const char short_escapes[] = {
    ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n',  ['\r'] = 'r',
    ['\t'] = 't', ['"'] = '"',  ['\\'] = '\\',
};

static bool is_utf8(Str text)
{
    json_t *checked = json_stringn(text.data, text.length);
    json_decref(checked);
    return checked != NULL;
}

static void write_escape(Buffer *out, unsigned char byte)
{
    if (short_escapes[byte])
        buffer_append(out, (Str){(char[]){'\\', short_escapes[byte]}, 2});
    else
        buffer_printf(out, "\\u%04X", byte);
}

static bool write_string(Buffer *out, Str text)
{
    size_t written = 0;
    unsigned char all_bits = 0;
    buffer_putc(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        all_bits |= byte;
        if (byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        buffer_append(out, str_slice(text, written, i));
        write_escape(out, byte);
        written = i + 1;
    }
    buffer_append(out, str_slice(text, written, text.length));
    buffer_putc(out, '"');
    return all_bits < 0x80 || is_utf8(text);
}

static bool write_object(Buffer *out, json_t *object)
{
    bool sound = true;
    const char *separator = "";
    const char *key;
    json_t *value;
    buffer_putc(out, '{');
    json_object_foreach (object, key, value) {
        buffer_puts(out, separator);
        sound &= write_string(out, str_from(key));
        buffer_putc(out, ':');
        sound &= reply_text_write(out, value);
        separator = ",";
    }
    buffer_putc(out, '}');
    return sound;
}

static bool write_array(Buffer *out, const json_t *array)
{
    bool sound = true;
    buffer_putc(out, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i)
            buffer_putc(out, ',');
        sound &= reply_text_write(out, json_array_get(array, i));
    }
    buffer_putc(out, ']');
    return sound;
}

static int append_chunk(const char *chunk, size_t size, void *buffer)
{
    buffer_append(buffer, (Str){chunk, size});
    return 0;
}

bool reply_text_write(Buffer *out, json_t *value)
{
    if (json_is_string(value))
        return write_string(out, (Str){json_string_value(value), json_string_length(value)});
    if (json_is_object(value))
        return write_object(out, value);
    if (json_is_array(value))
        return write_array(out, value);
    return json_dump_callback(value, append_chunk, out, JSON_ENCODE_ANY) == 0;
}
