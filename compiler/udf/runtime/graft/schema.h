/* Labels and properties, by number and by name. */
#ifndef GRAFT_SCHEMA_H
#define GRAFT_SCHEMA_H
#include "graph.h"

namespace GRAFT_PRIVATE graft
{

inline int64_t label_count(Element element)
{
    return element == VERTEX ? graph.host->vertex_label_count : graph.host->edge_label_count;
}

const char *element_name(Element element);
const GraftLabel &checked_label(Element element, int64_t label);
const GraftProperty &checked_property(Element element, int64_t label, int64_t property);

std::string label_name(Element element, int64_t label);
int64_t label_id(Element element, const std::string &name);
int64_t find_label(Element element, const std::string &name);
int64_t property_count(Element element, int64_t label);
std::string property_name_of(Element element, int64_t label, int64_t property);
std::string property_type_of(Element element, int64_t label, int64_t property);
int64_t find_property(Element element, int64_t label, const std::string &name);

} // namespace graft
#endif
