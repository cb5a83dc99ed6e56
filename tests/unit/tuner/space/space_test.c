/* Compares spaces with brute force: clr_env_check and clr_launch_check on every point. */
#include "support/base/alloc.h"
#include "tuner/space/space.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { AXES = 6 };

/* The texts use ' for JSON's quotes. */
static clr_op *parse_op(const char *members)
{
    char *text =
        clr_must(clr_format("{'format': 1, 'name': 'k', 'source': {'text': 'k'}, %s}", members));
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    json_t *document = json_loads(text, 0, NULL);
    cr_assert(document, "%s", text);
    clr_op *op;
    clrec_error error;
    cr_assert_eq(clr_op_parse(document, &op, &error), CLREC_OK, "%s: %s", error.message, text);
    json_decref(document);
    free(text);
    return op;
}

static const char plain_launch[] =
    "'steps': [{'kernel': 'k', 'global': [1], 'args': []}], 'args': []";

static clr_op *constrained(const char *params, const char *constraints)
{
    char *members =
        clr_format("'params': {%s}, 'constraints': [%s], %s", params, constraints, plain_launch);
    clr_op *op = parse_op(members);
    free(members);
    return op;
}

static bool next_point(const clr_domain *domain, uint32_t *point)
{
    for (size_t a = 0; a < domain->axis_count; a++) {
        if (++point[a] < domain->axes[a].count)
            return true;
        point[a] = 0;
    }
    return false;
}

typedef struct census {
    uint64_t valid, undefined, by_limit[CLR_LIMIT_COUNT];
} census;

/* `domain` may be that of another space with the same axes, unless `compare` is set. */
static census brute_force(const clr_op *op, const clr_limits *limits, const clr_domain *domain,
                          bool compare)
{
    census found = {0};
    clr_env *env;
    cr_assert_eq(clr_env_create(op, NULL, NULL, &env, NULL), CLREC_OK);
    uint32_t point[AXES] = {0};
    uint64_t disagreements = 0;
    do {
        for (size_t a = 0; a < domain->axis_count; a++)
            env->params[a] = domain->axes[a].values[point[a]];
        const clr_expr *broken;
        bool defined = clr_env_check(env, &broken, NULL) == CLREC_OK;
        bool valid = defined && !broken;
        clr_launch *launch;
        if (valid && limits && clr_launch_create(env, &launch, NULL) == CLREC_OK) {
            clr_limit limit = clr_launch_check(launch, limits, NULL);
            found.by_limit[limit]++;
            valid = limit == CLR_LIMIT_NONE;
            clr_launch_destroy(launch);
        }
        found.valid += valid;
        found.undefined += !defined;
        disagreements += compare && valid != domain->contains(domain->context, point);
    } while (next_point(domain, point));
    cr_expect_eq(disagreements, 0);
    clr_env_destroy(env);
    return found;
}

static void expect_numbered_once(const clr_domain *domain)
{
    bool *seen = clr_alloc((size_t)domain->total, sizeof *seen), right = true;
    for (uint64_t i = 0; i < domain->indexable && right; i++) {
        uint32_t point[AXES];
        domain->at(domain->context, i, point);
        size_t place = 0;
        for (size_t a = 0; a < domain->axis_count; a++)
            place = place * domain->axes[a].count + point[a];
        right = domain->contains(domain->context, point) && !seen[place];
        seen[place] = true;
    }
    cr_expect(right);
    free(seen);
}

static void expect_exact(const clr_space *space, uint64_t valid)
{
    const clr_domain *domain = clr_space_domain(space);
    cr_expect(!domain->estimated && domain->valid == (double)valid && domain->indexable == valid);
    expect_numbered_once(domain);
    const clr_rejection *rejections;
    double removed = 0;
    for (size_t i = clr_space_rejections(space, &rejections); i--;)
        removed += rejections[i].variants;
    cr_expect_eq(removed, domain->total - domain->valid);
}

/* Each # becomes a parameter. */
static void random_constraints(clr_random *random, clr_text *text)
{
    static const char *const terms[] = {"# <= #",
                                        "# * # < 12",
                                        "(# + #) % 3",
                                        "# != 2",
                                        "12 % (# + 1) == 0",
                                        "# + # + # + # <= 11",
                                        "(# > 1 or # < 2)",
                                        "# % # == 0",
                                        "#",
                                        "# in [1, 3, 4]",
                                        "# + # + # + # + # + # > 7",
                                        "6 // (# - 3) < 5"};
    for (uint64_t left = 1 + clr_random_below(random, 6); left; left--) {
        clr_text_add(text, text->size ? (clr_random_below(random, 2) ? " and " : "', '") : "'");
        for (const char *c = terms[clr_random_below(random, CLR_COUNT(terms))]; *c; c++)
            clr_text_printf(text, "%c", *c == '#' ? 'A' + (int)clr_random_below(random, AXES) : *c);
    }
    clr_text_add(text, "'");
}

static const char six_params[] = "'A': 'range(5)', 'B': [4, 2, 1], 'C': 'range(4)', 'D': [3], "
                                 "'E': 'range(6)', 'F': [0, 1, 2]";

Test(space, random_constraints_agree_with_brute_force)
{
    clr_op *free_op = constrained(six_params, "");
    clr_space *everything, *space;
    cr_assert_eq(clr_space_create(free_op, NULL, NULL, NULL, &everything, NULL), CLREC_OK);
    clr_random random = {1};
    int refused = 0, counted = 0, estimated = 0;
    for (int round = 0; round < 400; round++) {
        clr_text text = {0};
        random_constraints(&random, &text);
        clr_op *op = constrained(six_params, text.data);
        census truth = brute_force(op, NULL, clr_space_domain(everything), false);
        /* A small budget runs out at some random place. */
        int64_t budget =
            round % 4 ? CLR_SPACE_USUAL_BUDGET : (int64_t)clr_random_below(&random, 2000);
        clrec_status status = clr_space_create_within(op, NULL, NULL, NULL, budget, &space, NULL);
        cr_assert_eq(status, truth.undefined ? CLREC_BAD_INPUT : CLREC_OK, "%s", text.data);
        if (space) {
            const clr_domain *domain = clr_space_domain(space);
            brute_force(op, NULL, domain, true);
            if (domain->estimated)
                cr_expect_leq(fabs(domain->valid - (double)truth.valid), 1 + 0.04 * domain->valid);
            else
                expect_exact(space, truth.valid);
            ++*(domain->estimated ? &estimated : &counted);
        }
        refused += !space;
        clr_space_destroy(space);
        clr_op_destroy(op);
        clr_text_free(&text);
    }
    cr_expect(refused > 20 && counted > 200 && estimated > 10, "%d %d %d", refused, counted,
              estimated);
    clr_space_destroy(everything);
    clr_op_destroy(free_op);
}

/* Each # becomes an operand, and at the last depth a parameter or a number. */
static void random_arithmetic(clr_random *random, int depth, clr_text *text)
{
    static const char *const leaves[] = {"A", "B", "C", "A", "B", "C", "E", "0", "3", "17"};
    static const char *const forms[] = {
        "(# + #)",         "(# + #)",  "(# - #)",      "(# * #)",      "(# // #)",  "(# // 3)",
        "(# % #)",         "(# % 5)",  "(# >> 1)",     "(# ** 2)",     "(-#)",      "(not #)",
        "(# and #)",       "(# or #)", "(# != #)",     "(# < # <= #)", "min(#, #)", "max(#, #, #)",
        "(# if # else #)", "(# << C)", "(2 ** C + #)", "(# == #)"};
    if (!depth) {
        clr_text_add(text, leaves[clr_random_below(random, CLR_COUNT(leaves))]);
        return;
    }
    for (const char *c = forms[clr_random_below(random, CLR_COUNT(forms))]; *c; c++) {
        if (*c == '#')
            random_arithmetic(random, (int)clr_random_below(random, (uint64_t)depth), text);
        else
            clr_text_append(text, c, 1);
    }
}

Test(space, skipping_by_bounds_agrees_with_brute_force)
{
    static const char params[] =
        "'A': 'range(-9, 31)', 'B': [7, -2, 0, 1], 'C': 'range(1, 20)', 'E': [2, 1.5]";
    static const char *const relations[] = {"<", ">=", "==", "or", "and", "-"};
    clr_op *free_op = constrained(params, "");
    clr_space *everything, *space;
    cr_assert_eq(clr_space_create(free_op, NULL, NULL, NULL, &everything, NULL), CLREC_OK);
    clr_random random = {2};
    for (size_t round = 0; round < 900; round++) {
        clr_text text = {0};
        clr_text_add(&text, round % 5 ? "'" : "'(A + C) % 3', '");
        random_arithmetic(&random, 4, &text);
        clr_text_printf(&text, " %s ", relations[round % CLR_COUNT(relations)]);
        random_arithmetic(&random, 3, &text);
        clr_text_add(&text, "'");
        clr_op *op = constrained(params, text.data);
        clrec_status status = clr_space_create(op, NULL, NULL, NULL, &space, NULL);
        census truth = brute_force(op, NULL, clr_space_domain(space ? space : everything), space);
        cr_assert_eq(status, truth.undefined ? CLREC_BAD_INPUT : CLREC_OK, "%s", text.data);
        cr_assert(!space || clr_space_domain(space)->indexable == truth.valid, "%s", text.data);
        clr_space_destroy(space);
        clr_op_destroy(op);
        clr_text_free(&text);
    }
    clr_space_destroy(everything);
    clr_op_destroy(free_op);
}

static const char pipeline[] =
    "'params': {'X': [0, 1, 2, 3, 8, 16, 32], 'Y': [1, 2, 8, 16, null], 'MODE': [0, 1, 2, 3], "
    "           'TILE': [0, 8, 100, 300], 'T': [1, 30, 70, 300], 'Z': [1, null]},"
    "'constraints': ['TILE != 8 or T != 30'],"
    "'args': [{'name': 'out', 'type': 'float', 'size': 64, 'access': 'out'},"
    "  {'name': 'weights', 'type': 'float', 'size': 16, 'memory': 'constant'},"
    "  {'name': 'tile', 'type': 'float3', 'size': 'TILE', 'memory': 'local'},"
    "  {'name': 'row', 'type': 'int', 'size': 'X * 4', 'memory': 'local'},"
    "  {'name': 'between', 'type': 'float', 'size': 'T * 8', 'access': 'temp'},"
    "  {'name': 'picture', 'type': 'image2d', 'width': 'T', 'height': 1, 'access': 'temp'}],"
    "'steps': [{'kernel': 'a', 'when': 'MODE & 1', 'global': [96, '32 / 2'],"
    "           'local': ['X if Z else None', 'Y'], 'args': ['out', 'tile', 'row', 'between']},"
    "          {'kernel': 'b', 'when': 'MODE & 2', 'global': ['T - 1'],"
    "           'args': ['out', 'weights', 'picture', 'tile']}]";

Test(space, limits_agree_with_the_check_of_a_launch)
{
    static const clr_limits devices[] = {
        {0},
        {.work_group_size = 64, .work_item_sizes = {16, 8, 1}, .local_mem_bytes = 1632},
        {.local_mem_bytes = 31, .alloc_bytes = 2240, .constant_mem_bytes = 64},
        {.constant_mem_bytes = 63},
        {.image_width = 70, .image_height = 1},
        {.alloc_bytes = 255},
    };
    clr_op *op = parse_op(pipeline);
    uint64_t met[CLR_LIMIT_COUNT] = {0};
    for (size_t d = 0; d < CLR_COUNT(devices); d++) {
        clr_space *space;
        clrec_error error;
        cr_assert_eq(clr_space_create(op, NULL, NULL, &devices[d], &space, &error), CLREC_OK, "%s",
                     error.message);
        census truth = brute_force(op, &devices[d], clr_space_domain(space), true);
        expect_exact(space, truth.valid);
        for (size_t limit = 0; limit < CLR_LIMIT_COUNT; limit++)
            met[limit] += truth.by_limit[limit];
        clr_space_destroy(space);
    }
    for (size_t limit = 0; limit < CLR_LIMIT_COUNT; limit++)
        cr_expect_gt(met[limit], 0, "no point breaks limit %zu", limit);
    clr_op_destroy(op);
}

/* A <= B leaves 5 points with A = 0 and one with A = 4, which a draw by axis would favour. */
static void expect_uniform(const char *params, int64_t budget)
{
    enum { DRAWS = 15000, POINTS = 15 };
    clr_op *op = constrained(params, "'A <= B'");
    clr_space *space;
    cr_assert_eq(clr_space_create_within(op, NULL, NULL, NULL, budget, &space, NULL), CLREC_OK);
    const clr_domain *domain = clr_space_domain(space);
    clr_random random = {7};
    double hits[5][5] = {{0}}, chi_square = 0, mean = (double)DRAWS / POINTS;
    uint32_t point[8];
    for (int i = 0; i < DRAWS && domain->sample(domain->context, &random, point); i++)
        hits[point[0]][point[1]]++;
    for (int a = 0; a < 5; a++)
        for (int b = a; b < 5; b++)
            chi_square += (hits[a][b] - mean) * (hits[a][b] - mean) / mean;
    cr_expect_lt(chi_square, 36.1, "%s", params); /* 14 degrees of freedom, p = 0.001 */
    clr_space_destroy(space);
    clr_op_destroy(op);
}

Test(space, samples_are_uniform)
{
    expect_uniform("'A': 'range(5)', 'B': 'range(5)'", CLR_SPACE_USUAL_BUDGET);
    expect_uniform("'A': 'range(5)', 'B': 'range(5)'", 0);
    expect_uniform("'A': 'range(5)', 'B': 'range(5)', 'C': 'range(9999)', 'D': 'range(9999)', "
                   "'E': 'range(9999)', 'F': 'range(9999)', 'G': 'range(9999)'",
                   CLR_SPACE_USUAL_BUDGET);
}

Test(space, points_and_params_go_both_ways)
{
    clr_op *op = constrained("'A': '[1, 1.0, 2, 1, [3]]', 'B': ['x', 'y']", "");
    clr_space *space;
    cr_assert_eq(clr_space_create(op, NULL, NULL, NULL, &space, NULL), CLREC_OK);
    const clr_domain *domain = clr_space_domain(space);
    cr_assert_eq(domain->axes[0].count, 4);
    uint32_t point[AXES] = {0}, back[AXES] = {0};
    do {
        json_t *params = clr_domain_params(domain, point);
        cr_expect(clr_domain_point(domain, params, back) && memcmp(point, back, sizeof back) == 0);
        json_object_set_new(params, "A", json_integer(9));
        cr_expect_not(clr_domain_point(domain, params, back));
        json_decref(params);
    } while (next_point(domain, point));
    clr_space_destroy(space);
    clr_op_destroy(op);
}
