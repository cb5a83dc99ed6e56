#include "records/base/random.h"
#include "tuner/measure/unordered.h"

#include <criterion/criterion.h>
#include <math.h>

enum { COUNT = 6 };

/* Tries every pairing of the elements from `at` on with those that are not yet `taken`. */
static bool can_pair(const float *got, const float *wanted, size_t at, unsigned taken)
{
    for (size_t k = 0; at < COUNT && k < COUNT; k++)
        if (!(taken >> k & 1) && fabsf(got[2 * at] - wanted[2 * k]) <= 1 &&
            fabsf(got[2 * at + 1] - wanted[2 * k + 1]) <= 1 &&
            can_pair(got, wanted, at + 1, taken | 1U << k))
            return true;
    return at == COUNT;
}

Test(unordered, agrees_with_trying_every_pairing)
{
    clr_arg arg = {.name = "x", .access = CLR_OUT, .unordered = true};
    cr_assert(clr_type_parse("float2", &arg.type));
    clr_random random = {1};
    size_t matches = 0, rounds = 4000;
    for (size_t round = 0; round < rounds; round++) {
        float got[2 * COUNT], wanted[2 * COUNT];
        for (size_t i = 0; i < CLR_COUNT(got); i++) {
            got[i] = (float)clr_random_below(&random, 7) / 2;
            wanted[i] = (float)clr_random_below(&random, 7) / 2;
        }
        clr_data data = {
            .arg = &arg, .bytes = sizeof got, .expected = (unsigned char *)wanted, .atol = 1};
        size_t stray = COUNT;
        bool match = clr_unordered_match(&data, (const unsigned char *)got, &stray);
        cr_assert_eq(match, can_pair(got, wanted, 0, 0), "round %zu", round);
        cr_assert(match || stray < COUNT);
        matches += match;
    }
    cr_assert(matches > rounds / 20 && matches < rounds - rounds / 20, "%zu", matches);
}
