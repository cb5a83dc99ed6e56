#include "tuner/space/index.h"

#include "support/base/alloc.h"

#include <stdlib.h>

static uint64_t whole_points(const clr_set_index *index, clr_set set, uint32_t level)
{
    uint64_t points = index->counts[set];
    for (; level < index->diagram->nodes[set].level; level++)
        points *= index->diagram->widths[level];
    return points;
}

void clr_set_index_init(clr_set_index *index, clr_diagram *diagram, const uint32_t *axis_of,
                        clr_set root)
{
    clr_diagram_compact(diagram, &root, 1);
    *index = (clr_set_index){.diagram = diagram, .axis_of = axis_of, .root = root};
    index->before = clr_alloc(diagram->edge_count, sizeof *index->before);
    index->counts = clr_alloc(diagram->node_count, sizeof *index->counts);
    index->counts[CLR_SET_ALL] = 1;
    bool whole = clr_set_points(diagram, root, 0) < 0x1p63;
    for (clr_set set = CLR_SET_ALL + 1; set < diagram->node_count; set++) {
        const clr_set_node *node = &diagram->nodes[set];
        double points = 0;
        for (uint32_t e = node->first_edge; e < node->first_edge + node->edge_count; e++) {
            if (whole) {
                index->before[e].whole = index->counts[set];
                index->counts[set] += whole_points(index, diagram->edges[e].child, node->level + 1);
            } else {
                index->before[e].real = points;
                points += clr_set_points(diagram, diagram->edges[e].child, node->level + 1);
            }
        }
    }
    index->count = whole ? whole_points(index, root, 0) : 0;
}

void clr_set_index_free(clr_set_index *index)
{
    free(index->before);
    free(index->counts);
    *index = (clr_set_index){0};
}

typedef enum search_key { BY_VALUE, BY_WHOLE, BY_REAL } search_key;

/* The node's last edge that is not past `bound`, or else its first. */
static uint32_t find_edge(const clr_set_index *index, const clr_set_node *node, search_key key,
                          union clr_point_count bound)
{
    uint32_t low = node->first_edge;
    for (uint32_t left = node->edge_count; left > 1; left -= left / 2) {
        uint32_t middle = low + left / 2;
        if (key == BY_VALUE   ? index->diagram->edges[middle].value <= bound.whole
            : key == BY_WHOLE ? index->before[middle].whole <= bound.whole
                              : index->before[middle].real <= bound.real)
            low = middle;
    }
    return low;
}

bool clr_set_index_contains(const clr_set_index *index, const uint32_t *point)
{
    const clr_diagram *diagram = index->diagram;
    clr_set set = index->root;
    for (uint32_t level = 0; level < diagram->level_count; level++) {
        uint32_t value = point[index->axis_of[level]];
        if (value >= diagram->widths[level])
            return false;
        if (diagram->nodes[set].level != level)
            continue;
        uint32_t e =
            find_edge(index, &diagram->nodes[set], BY_VALUE, (union clr_point_count){value});
        set = diagram->edges[e].value == value ? diagram->edges[e].child : CLR_SET_EMPTY;
    }
    return set == CLR_SET_ALL;
}

void clr_set_index_at(const clr_set_index *index, uint64_t number, uint32_t *point)
{
    const clr_diagram *diagram = index->diagram;
    clr_set set = index->root;
    uint64_t points = index->count;
    for (uint32_t level = 0; level < diagram->level_count; level++) {
        uint32_t *value = &point[index->axis_of[level]];
        if (diagram->nodes[set].level != level) {
            points /= diagram->widths[level];
            *value = (uint32_t)(number / points);
            number %= points;
            continue;
        }
        uint32_t e =
            find_edge(index, &diagram->nodes[set], BY_WHOLE, (union clr_point_count){number});
        number -= index->before[e].whole;
        *value = diagram->edges[e].value;
        set = diagram->edges[e].child;
        points = whole_points(index, set, level + 1);
    }
}

void clr_set_index_draw(const clr_set_index *index, clr_random *random, uint32_t *point)
{
    const clr_diagram *diagram = index->diagram;
    clr_set set = index->root;
    for (uint32_t level = 0; level < diagram->level_count; level++) {
        const clr_set_node *node = &diagram->nodes[set];
        uint32_t *value = &point[index->axis_of[level]];
        if (node->level != level) {
            *value = (uint32_t)clr_random_below(random, diagram->widths[level]);
            continue;
        }
        union clr_point_count draw;
        if (index->count)
            draw.whole = clr_random_below(random, index->counts[set]);
        else
            draw.real = clr_random_unit(random) * node->points;
        uint32_t e = find_edge(index, node, index->count ? BY_WHOLE : BY_REAL, draw);
        *value = diagram->edges[e].value;
        set = diagram->edges[e].child;
    }
}
