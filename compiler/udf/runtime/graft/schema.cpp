#include "schema.h"

namespace graft
{
namespace
{

const GraftLabel *labels_of(Element element)
{
    return element == VERTEX ? graph.host->vertex_labels : graph.host->edge_labels;
}

/* "0 weight, 1 kind", for a message about one that is missing. */
template <class Named> std::string listing(const Named *items, int64_t count)
{
    std::string text = count == 0 ? "none" : "";
    for (int64_t i = 0; i < count; i++)
        text += (i == 0 ? "" : ", ") + std::to_string(i) + " " + items[i].name;
    return text;
}

template <class Named> int64_t position(const Named *items, int64_t count, const std::string &name)
{
    for (int64_t i = 0; i < count; i++) {
        if (name == items[i].name)
            return i;
    }
    return -1;
}

template <class Key> [[noreturn]] void fail_label(PyObject *type, Element element, const Key &label)
{
    Gil gil;
    fail(type, "no %s label %R; the graph has: %s", element_name(element), to_object(label).get(),
         listing(labels_of(element), label_count(element)).c_str());
}

template <class Key>
[[noreturn]] void fail_property(PyObject *type, Element element, const GraftLabel &label,
                                const Key &property)
{
    Gil gil;
    fail(type, "no property %R; the %s label '%s' has: %s", to_object(property).get(),
         element_name(element), label.name,
         listing(label.properties, label.property_count).c_str());
}

} // namespace

const char *element_name(Element element)
{
    return element == VERTEX ? "vertex" : "edge";
}

const GraftLabel &checked_label(Element element, int64_t label)
{
    if (label < 0 || label >= label_count(element))
        fail_label(PyExc_IndexError, element, label);
    return labels_of(element)[label];
}

const GraftProperty &checked_property(Element element, int64_t label, int64_t property)
{
    const GraftLabel &entry = checked_label(element, label);
    if (property < 0 || property >= entry.property_count)
        fail_property(PyExc_IndexError, element, entry, property);
    return entry.properties[property];
}

void PropertyName::fail_unknown(Element element, int64_t label) const
{
    fail_property(PyExc_KeyError, element, checked_label(element, label), resolved->name);
}

std::string label_name(Element element, int64_t label)
{
    return checked_label(element, label).name;
}

int64_t label_id(Element element, const std::string &name)
{
    int64_t label = find_label(element, name);
    if (label < 0)
        fail_label(PyExc_KeyError, element, name);
    return label;
}

int64_t find_label(Element element, const std::string &name)
{
    return position(labels_of(element), label_count(element), name);
}

int64_t property_count(Element element, int64_t label)
{
    return checked_label(element, label).property_count;
}

std::string property_name_of(Element element, int64_t label, int64_t property)
{
    return checked_property(element, label, property).name;
}

std::string property_type_of(Element element, int64_t label, int64_t property)
{
    return checked_property(element, label, property).type;
}

int64_t find_property(Element element, int64_t label, const std::string &name)
{
    const GraftLabel &entry = checked_label(element, label);
    return position(entry.properties, entry.property_count, name);
}

} // namespace graft
