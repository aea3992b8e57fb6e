#include "compiler/rewrite/names/import_order.h"
#include "compiler/base/options.h"
#include <ctype.h>
#include <string.h>

static const json_t *settings(const Rewrite *rewrite)
{
    return json_object_get(rewrite->comp->options, "isort");
}

/* An installed library that is sent as context is a package, and no target is in it. */
static bool is_sent_as_own(const Rewrite *rewrite, const char *package)
{
    size_t length = strlen(package);
    for (const Unit *unit = rewrite->units; unit < rewrite->units + rewrite->unit_count; unit++) {
        const char *path = unit->sent->path;
        path += str_starts_with(str_from(path), "src/") ? strlen("src/") : 0;
        if (strncmp(path, package, length) == 0 &&
            (string_equal(path + length, ".py") || (path[length] == '/' && !unit->is_context)))
            return true;
    }
    return false;
}

ImportSection import_section(Rewrite *rewrite, const Import *import)
{
    if (*import->module == '.')
        return SECTION_RELATIVE;
    const char *package = dotted_first(rewrite->arena, import->module);
    if (string_equal(package, "__future__"))
        return SECTION_FUTURE;
    if (option_has_string(settings(rewrite), "known_third_party", package))
        return SECTION_THIRD_PARTY;
    if (python_is_standard_module(package))
        return SECTION_STANDARD;
    return option_has_string(settings(rewrite), "known_first_party", package) ||
                   is_sent_as_own(rewrite, package)
               ? SECTION_FIRST_PARTY
               : SECTION_THIRD_PARTY;
}

/* Without regard to case, and with `conv2` before `conv10`. */
static int compare_naturally(const char *left, const char *right)
{
    static const char digits[] = "0123456789";
    for (size_t i = 0; left[i] || right[i]; i++) {
        size_t left_run = strspn(left + i, digits);
        size_t right_run = strspn(right + i, digits);
        if (left_run && right_run && left_run != right_run)
            return left_run < right_run ? -1 : 1;
        int order = tolower((unsigned char)left[i]) - tolower((unsigned char)right[i]);
        if (order)
            return order;
    }
    return strcmp(left, right);
}

/* A star, then CONSTANTS, Classes and the rest. */
static int rank_of(const Rewrite *rewrite, const char *member)
{
    if (*member == '*' || json_is_false(json_object_get(settings(rewrite), "order_by_type")))
        return *member != '*';
    bool has_upper = false;
    bool has_lower = false;
    for (const char *at = member; *at; at++) {
        has_upper |= isupper((unsigned char)*at) != 0;
        has_lower |= islower((unsigned char)*at) != 0;
    }
    if (member[1] && has_upper && !has_lower)
        return 1;
    return isupper((unsigned char)*member) ? 2 : 3;
}

int import_compare_members(const Rewrite *rewrite, const char *left, const char *right)
{
    int order = rank_of(rewrite, left) - rank_of(rewrite, right);
    return order ? order : compare_naturally(left, right);
}

int import_compare(const Rewrite *rewrite, const Import *left, const Import *right)
{
    int by_form = (left->member != NULL) - (right->member != NULL);
    if (by_form && !option_flag(settings(rewrite), "force_sort_within_sections"))
        return by_form;
    int order = (int)strspn(right->module, ".") - (int)strspn(left->module, ".");
    order = order ? order : compare_naturally(left->module, right->module);
    order = order ? order : by_form;
    if (!order && left->member && right->member)
        order = import_compare_members(rewrite, left->member, right->member);
    return order ? order : strcmp(left->alias ? left->alias : "", right->alias ? right->alias : "");
}

bool imports_share_statement(const Rewrite *rewrite, const Import *left, const Import *right)
{
    return left->member && right->member && *left->member != '*' && *right->member != '*' &&
           string_equal(left->module, right->module) &&
           !option_flag(settings(rewrite), "force_single_line") &&
           ((!left->alias && !right->alias) ||
            option_flag(settings(rewrite), "combine_as_imports"));
}
