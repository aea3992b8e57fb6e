#include "compiler/base/compilation.h"
#include "compiler/base/options.h"
#include "tests/unit/unit.h"
#include <stdlib.h>
#include <string.h>

static Arena *arena;

static void set_up(void)
{
    arena = arena_create();
}

static void tear_down(void)
{
    arena_destroy(arena);
}

START_TEST(map_keeps_values_and_order_as_it_grows)
{
    Map map = {0};
    int values[1000];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        map_put(arena, &map, str_from(string_format(arena, "key%zu", i)), &values[i]);
    map_put(arena, &map, STR("key7"), &values[0]);
    ck_assert_uint_eq(map.count, 1000);
    ck_assert_ptr_eq(map_get(&map, STR("key999")), &values[999]);
    ck_assert_ptr_eq(map.items[7].value, &values[0]);
    ck_assert_ptr_null(map_get(&map, STR("key")));
}
END_TEST

START_TEST(buffer_formats_long_text)
{
    Buffer out = {.arena = arena};
    buffer_printf(&out, "%0500d", 7);
    buffer_puts(&out, "!");
    ck_assert_uint_eq(out.length, 501);
    ck_assert(str_ends_with(buffer_text(&out), "007!"));
}
END_TEST

START_TEST(buffer_formats_strings_as_printf_does)
{
    ck_assert_str_eq(string_format(arena, "%s%s, %s.", "%s", "", "%d"), "%s, %d.");
    ck_assert_str_eq(string_format(arena, "%s", ""), "");
    ck_assert_str_eq(string_format(arena, "%s%%s %.1s%d", "a", "bc", 1), "a%s b1");
}
END_TEST

START_TEST(arena_gives_zeroed_memory_apart_at_every_size)
{
    char *earlier = arena_alloc(arena, 1);
    for (size_t size = 1; size < 100000; size += 1 + size / 8) {
        char *bytes = arena_alloc(arena, size);
        ck_assert(!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
        *earlier = 0;
        memset(bytes, 1, size);
        ck_assert_int_eq(*earlier, 0);
        earlier = bytes + size - 1;
    }
}
END_TEST

START_TEST(nearest_name_forgives_case_and_swaps)
{
    const char *const choices[] = {"GELU", "ReLU", "SELU", "style", "strict", NULL};
    ck_assert_str_eq(nearest_of("RELU", choices), "ReLU");
    ck_assert_str_eq(nearest_of("stlye", choices), "style");
}
END_TEST

START_TEST(positions_count_characters_and_every_line_end)
{
    const SourceFile *file = source_create(arena, "a.py", STR("\xEF\xBB\xBFé=1\r\nb\rc\n"));
    ck_assert_uint_eq(file->line_count, 4);
    ck_assert_str_eq(file->newline, "\r\n");
    ck_assert_uint_eq(source_position(file, 5).column, 2);
    ck_assert_uint_eq(source_position(file, 11).line, 3);
    ck_assert_uint_eq(source_offset(file, (Position){1, 2}), 5);
    ck_assert(str_is(source_slice(file, source_line_span(file, 1)), "é=1"));
}
END_TEST

START_TEST(columns_are_right_all_along_a_long_line)
{
    Buffer text = {.arena = arena};
    buffer_puts(&text, "é\n");
    for (size_t i = 0; i < 1000; i++)
        buffer_puts(&text, "€");
    const SourceFile *file = source_create(arena, "a.py", buffer_text(&text));
    for (uint32_t i = 0; i <= 1000; i++)
        ck_assert_uint_eq(source_position(file, 3 + 3 * i).column, i + 1);
}
END_TEST

START_TEST(diagnostics_are_ordered_and_not_repeated)
{
    static const DiagnosticKind odd = {SEVERITY_WARNING, "odd", "%s is odd"};
    Compilation comp = {.arena = arena};
    const SourceFile *file = source_create(arena, "a.py", STR("a\nb\n"));
    diag_report(&comp, &odd, file, (Span){2, 3}, "\xFF");
    diag_report(&comp, &odd, file, (Span){0, 1}, "a");
    diag_report(&comp, &odd, file, (Span){0, 1}, "a");
    json_t *list = diagnostics_to_json(arena, &comp.diagnostics);
    ck_assert_uint_eq(json_array_size(list), 2);
    ck_assert_str_eq(option_string(json_array_get(list, 1), "message"), "\\xff is odd");
    json_decref(list);
}
END_TEST

static const char *const styles[] = {"patch", "flat", NULL};
static const OptionSpec specs[] = {
    {"style", OPTION_STRING, styles, "\"patch\""},
    {"class", OPTION_STRINGS},
    {"fold", OPTION_BOOLEAN, NULL, "false"},
    {0},
};

static const char *const option_cases[][2] = {
    {"{}", "{\"fold\":false,\"style\":\"patch\"}"},
    {"{\"class\":\"A\",\"fold\":null}", "{\"class\":[\"A\"],\"fold\":false,\"style\":\"patch\"}"},
    {"{\"stile\":1}", "unknown option 'stile'; the nearest valid one is 'style'"},
    {"{\"style\":\"flt\"}", "'style' cannot be 'flt'; the nearest valid value is 'flat'"},
    {"{\"fold\":1}", "'fold' must be true or false, not an integer"},
    {"{\"class\":[1]}", "'class' must hold only strings, not an integer"},
    {"{\"class\":\"a\\u0000\"}", "'class' holds a NUL character"},
    {"[]", "'options' must be an object, not a list"},
};

START_TEST(options_are_normalised_or_refused)
{
    json_t *given = json_loads(option_cases[_i][0], JSON_ALLOW_NUL, NULL);
    Refusal refusal;
    json_t *normal = options_normalise(given, specs, "", &refusal);
    char *text = json_dumps(normal, JSON_COMPACT | JSON_SORT_KEYS);
    ck_assert_str_eq(normal ? text : refusal.message, option_cases[_i][1]);
    free(text);
    json_decref(normal);
    json_decref(given);
}
END_TEST

START_TEST(a_refusal_never_cuts_a_character)
{
    Refusal refusal;
    refuse(&refusal, "'%.3s'", "éé");
    ck_assert_str_eq(refusal.message, "'é'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, map_keeps_values_and_order_as_it_grows);
    tcase_add_test(tests, buffer_formats_long_text);
    tcase_add_test(tests, buffer_formats_strings_as_printf_does);
    tcase_add_test(tests, arena_gives_zeroed_memory_apart_at_every_size);
    tcase_add_test(tests, nearest_name_forgives_case_and_swaps);
    tcase_add_test(tests, positions_count_characters_and_every_line_end);
    tcase_add_test(tests, columns_are_right_all_along_a_long_line);
    tcase_add_test(tests, diagnostics_are_ordered_and_not_repeated);
    tcase_add_loop_test(tests, options_are_normalised_or_refused, 0, COUNT_OF(option_cases));
    tcase_add_test(tests, a_refusal_never_cuts_a_character);
}
