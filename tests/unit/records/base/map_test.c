#include "records/base/map.h"

#include <criterion/criterion.h>

Test(map, agrees_with_an_array_through_random_changes)
{
    enum { KEYS = 300 };
    uint64_t wanted[KEYS] = {0};
    clr_map map = {0};
    clr_random random = {1};
    for (uint64_t step = 1; step <= 5000; step++) {
        uint64_t key = clr_random_below(&random, KEYS);
        wanted[key] = clr_random_below(&random, 3) ? step : 0;
        if (wanted[key])
            cr_assert(clr_map_put(&map, key, step));
        else
            clr_map_remove(&map, key);
        size_t count = 0, wrong = 0;
        for (uint64_t each = 0; each < KEYS; each++) {
            count += wanted[each] != 0;
            wrong += clr_map_get(&map, each) != wanted[each];
        }
        cr_assert(wrong == 0 && map.count == count);
    }
    clr_map_clear(&map);
    cr_assert_eq(clr_map_get(&map, 1), 0);
}
