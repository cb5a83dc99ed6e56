#include "tuner/space/diagram.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

/*
 * The diagram takes about 110 MB when both limits are reached. A step is the cost of one operator
 * in an expression.
 */
enum { MAX_NODES = 1 << 20, MAX_EDGES = 6 << 20, FIRST_CAPACITY = 1 << 12, NODE_STEPS = 64 };

/*
 * A node's content is hashed to one of this many keys, and nodes that share a key form a list. That
 * holds the map to 8 MB, where a key for each node would take 32 MB.
 */
enum { CONTENT_KEYS = MAX_NODES / 3 };

enum { INTERSECT = 1, UNITE, PROJECT };

void clr_diagram_init(clr_diagram *diagram, const uint32_t *widths, uint32_t level_count)
{
    *diagram = (clr_diagram){.widths = widths,
                             .level_count = level_count,
                             .node_count = 2,
                             .node_capacity = FIRST_CAPACITY,
                             .edge_capacity = FIRST_CAPACITY};
    diagram->nodes = clr_alloc(diagram->node_capacity, sizeof *diagram->nodes);
    diagram->edges = clr_alloc(diagram->edge_capacity, sizeof *diagram->edges);
    diagram->nodes[CLR_SET_EMPTY] = (clr_set_node){.level = level_count};
    diagram->nodes[CLR_SET_ALL] = (clr_set_node){.level = level_count, .points = 1};
    diagram->new_edges = clr_alloc(level_count, sizeof *diagram->new_edges);
    for (uint32_t level = 0; level < level_count; level++)
        diagram->new_edges[level] = clr_alloc(widths[level], sizeof(clr_edge));
}

void clr_diagram_free(clr_diagram *diagram)
{
    for (uint32_t level = 0; level < diagram->level_count; level++)
        free(diagram->new_edges[level]);
    free(diagram->new_edges);
    free(diagram->nodes);
    free(diagram->edges);
    clr_map_clear(&diagram->by_content);
    clr_memo_clear(&diagram->memo);
    *diagram = (clr_diagram){0};
}

double clr_set_points(const clr_diagram *diagram, clr_set set, uint32_t level)
{
    double points = diagram->nodes[set].points;
    for (; level < diagram->nodes[set].level; level++)
        points *= diagram->widths[level];
    return points;
}

static clr_set append_node(clr_diagram *d, clr_set_node node)
{
    if (d->node_count == d->node_capacity) {
        d->node_capacity *= 2;
        d->nodes = clr_must(realloc(d->nodes, d->node_capacity * sizeof *d->nodes));
    }
    if (d->edge_count + node.edge_count > d->edge_capacity) {
        d->edge_capacity = 2 * ((size_t)d->edge_count + node.edge_count);
        d->edges = clr_must(realloc(d->edges, d->edge_capacity * sizeof *d->edges));
    }
    const clr_edge *new_edges = d->new_edges[node.level];
    double points = 0;
    for (uint32_t e = 0; e < node.edge_count; e++) {
        if (!e || new_edges[e].child != new_edges[e - 1].child)
            points = clr_set_points(d, new_edges[e].child, node.level + 1);
        node.points += points;
    }
    node.first_edge = d->edge_count;
    memcpy(d->edges + d->edge_count, new_edges, node.edge_count * sizeof *new_edges);
    d->edge_count += node.edge_count;
    d->nodes[d->node_count] = node;
    return d->node_count++;
}

clr_set clr_diagram_make(clr_diagram *diagram, uint32_t level, uint32_t count)
{
    if (!count || diagram->exhausted)
        return CLR_SET_EMPTY;
    const clr_edge *new_edges = diagram->new_edges[level];
    bool indifferent = count == diagram->widths[level];
    uint64_t sum = level;
    for (uint32_t e = 0; e < count; e++) {
        indifferent &= new_edges[e].child == new_edges[0].child;
        sum = (sum + ((uint64_t)new_edges[e].value << 24) + new_edges[e].child) *
              UINT64_C(0x9E3779B97F4A7C15);
    }
    if (indifferent)
        return new_edges[0].child;
    /*
     * The map's value has the newest node in its low half. In its high half each node of the list
     * sets one bit, chosen by its hash, so that most new nodes need not walk the list.
     */
    uint64_t hash = clr_mix(sum), key = hash % CONTENT_KEYS,
             bit = UINT64_C(1) << (32 + (hash >> 59));
    uint64_t entry = clr_map_get(&diagram->by_content, key);
    clr_set newest = (clr_set)entry;
    for (clr_set set = entry & bit ? newest : CLR_SET_EMPTY; set; set = diagram->nodes[set].next) {
        const clr_set_node *node = &diagram->nodes[set];
        if (node->level == level && node->edge_count == count &&
            memcmp(clr_set_edges(diagram, set), new_edges, count * sizeof *new_edges) == 0)
            return set;
    }
    diagram->exhausted =
        diagram->node_count == MAX_NODES || diagram->edge_count + count > MAX_EDGES;
    if (!clr_diagram_spend(diagram, NODE_STEPS))
        return CLR_SET_EMPTY;
    clr_set set =
        append_node(diagram, (clr_set_node){.level = level, .edge_count = count, .next = newest});
    clr_must(clr_map_put(&diagram->by_content, key, (entry - newest) | bit | set));
    return set;
}

bool clr_diagram_needs_compacting(const clr_diagram *diagram)
{
    return diagram->node_count > MAX_NODES / 4 || diagram->edge_count > MAX_EDGES / 4;
}

void clr_diagram_compact(clr_diagram *diagram, clr_set *sets, size_t count)
{
    clr_diagram old = *diagram;
    clr_set *renamed = clr_alloc(old.node_count, sizeof *renamed);
    for (size_t i = 0; i < count; i++)
        renamed[sets[i]] = true;
    for (clr_set set = old.node_count - 1; set > CLR_SET_ALL; set--)
        for (uint32_t e = 0; renamed[set] && e < old.nodes[set].edge_count; e++)
            renamed[clr_set_edges(&old, set)[e].child] = true;
    renamed[CLR_SET_EMPTY] = CLR_SET_EMPTY;
    renamed[CLR_SET_ALL] = CLR_SET_ALL;

    /* Compacts in place: the live nodes are made again in order, so writes stay behind reads. */
    diagram->node_count = CLR_SET_ALL + 1;
    diagram->edge_count = 0;
    diagram->exhausted = false;
    diagram->budget = INT64_MAX;
    clr_memo_clear(&diagram->memo);
    clr_map_clear(&diagram->by_content);
    for (clr_set set = CLR_SET_ALL + 1; set < old.node_count; set++) {
        if (!renamed[set])
            continue;
        clr_set_node node = diagram->nodes[set];
        const clr_edge *edges = clr_set_edges(diagram, set);
        for (uint32_t e = 0; e < node.edge_count; e++)
            diagram->new_edges[node.level][e] = (clr_edge){edges[e].value, renamed[edges[e].child]};
        renamed[set] = clr_diagram_make(diagram, node.level, node.edge_count);
    }
    diagram->budget = old.budget - old.node_count - old.edge_count;
    for (size_t i = 0; i < count; i++)
        sets[i] = renamed[sets[i]];
    free(renamed);
}

static uint64_t key_of(uint32_t operation, clr_set a, clr_set b)
{
    return ((uint64_t)operation * MAX_NODES + a) * MAX_NODES + b;
}

/*
 * Steps through a set's edges at one level. A set whose node lies below that level acts as if every
 * value had an edge to the `whole` set.
 */
typedef struct cursor {
    clr_set whole;
    uint32_t at, end;
} cursor;

static cursor cursor_at(const clr_diagram *d, clr_set set, uint32_t level)
{
    const clr_set_node *node = &d->nodes[set];
    if (node->level != level)
        return (cursor){.whole = set};
    return (cursor){.at = node->first_edge, .end = node->first_edge + node->edge_count};
}

/* The least value from `value` on that has an edge, or UINT32_MAX. */
static uint32_t seek(const clr_diagram *d, cursor *c, uint32_t value)
{
    while (c->at < c->end && d->edges[c->at].value < value)
        c->at++;
    return c->whole ? value : c->at < c->end ? d->edges[c->at].value : UINT32_MAX;
}

static clr_set follow(const clr_diagram *d, cursor *c, uint32_t value)
{
    return seek(d, c, value) != value ? CLR_SET_EMPTY : c->whole ? c->whole : d->edges[c->at].child;
}

static clr_set combine(clr_diagram *d, uint32_t operation, clr_set one, clr_set other)
{
    clr_set a = one < other ? one : other, b = one < other ? other : one;
    if (a == b || a <= CLR_SET_ALL)
        return (a == CLR_SET_ALL) == (operation == INTERSECT) ? b : a;
    clr_set result;
    if (clr_memo_find(&d->memo, key_of(operation, a, b), &result))
        return result;
    uint32_t level = d->nodes[a].level < d->nodes[b].level ? d->nodes[a].level : d->nodes[b].level;
    cursor left = cursor_at(d, a, level), right = cursor_at(d, b, level);
    uint32_t count = 0;
    clr_diagram_spend(d, NODE_STEPS + left.end - left.at + right.end - right.at);
    for (uint32_t value = 0; clr_diagram_spend(d, 4); value++) {
        uint32_t x = seek(d, &left, value), y = seek(d, &right, value);
        value = (x > y) == (operation == INTERSECT) ? x : y;
        if (value >= d->widths[level])
            break;
        clr_set child = combine(d, operation, follow(d, &left, value), follow(d, &right, value));
        if (child)
            d->new_edges[level][count++] = (clr_edge){value, child};
    }
    result = clr_diagram_make(d, level, count);
    clr_memo_add(&d->memo, key_of(operation, a, b), result);
    return result;
}

clr_set clr_set_intersect(clr_diagram *diagram, clr_set a, clr_set b)
{
    return combine(diagram, INTERSECT, a, b);
}

clr_set clr_set_unite(clr_diagram *diagram, clr_set a, clr_set b)
{
    return combine(diagram, UNITE, a, b);
}

static clr_set project(clr_diagram *d, clr_set set, const bool *kept, uint32_t end_level)
{
    clr_set_node node = d->nodes[set];
    if (node.level >= end_level)
        return set ? CLR_SET_ALL : CLR_SET_EMPTY;
    clr_set result = CLR_SET_EMPTY;
    if (clr_memo_find(&d->memo, key_of(PROJECT, set, 0), &result))
        return result;
    clr_diagram_spend(d, NODE_STEPS);
    for (uint32_t e = 0; e < node.edge_count && result != CLR_SET_ALL && clr_diagram_spend(d, 4);
         e++) {
        clr_edge edge = d->edges[node.first_edge + e];
        edge.child = project(d, edge.child, kept, end_level);
        if (kept[node.level])
            d->new_edges[node.level][e] = edge;
        else
            result = combine(d, UNITE, result, edge.child);
    }
    if (kept[node.level])
        result = clr_diagram_make(d, node.level, node.edge_count);
    clr_memo_add(&d->memo, key_of(PROJECT, set, 0), result);
    return result;
}

clr_set clr_set_project(clr_diagram *diagram, clr_set set, const bool *kept)
{
    uint32_t end_level = diagram->level_count;
    while (end_level && !kept[end_level - 1])
        end_level--;
    clr_memo_clear(&diagram->memo); /* it may hold projections onto other levels */
    return project(diagram, set, kept, end_level);
}
