#include "records/base/json.h"
#include "records/load/nearest.h"
#include "records/store/bundle.h"
#include "tests/unit/records/store/fixture.h"

#include <math.h>

TestSuite(nearest, .init = set_up, .fini = tear_down);

/* Several times what one listing keeps. */
enum { ROWS = 20, COLUMNS = 12 };

static double distance_between(json_t *wanted, const json_t *stored)
{
    double distance = 1;
    for (const char *key = NULL; (key = clr_json_next_key(wanted, key));) {
        double a = clr_json_number(wanted, key, 0), b = clr_json_number(stored, key, NAN);
        distance *= isnan(b) ? 1e20 : 1 + fabs(a - b) / (1 + fmin(fabs(a), fabs(b)));
    }
    return distance;
}

/* A strict order, with the right count, also shows that none comes twice or is left out. */
static void check_order(clr_store *store, const char *text, size_t expected)
{
    const clr_digest *model = &the.record.identity.model_key;
    json_t *wanted = json_loads(text, 0, NULL);
    clr_neighbours neighbours = {0};
    MUST(clr_neighbours_find(store, "grid", model, wanted, NULL, &neighbours, &error));
    double last_distance = 0;
    const char *last_file = "", *file;
    size_t count = 0;
    for (;; count++, last_file = file) {
        MUST(clr_neighbours_take(&neighbours, &file, &error));
        if (!file)
            break;
        clr_record record;
        MUST(clr_store_get_listed_record(store, "grid", model, file, &record, &error));
        double distance = distance_between(wanted, record.shape);
        cr_assert(distance > last_distance ||
                      (distance == last_distance && strcmp(file, last_file) > 0),
                  "%s: %s after %s", text, file, last_file);
        last_distance = distance;
        clr_record_clear(&record);
    }
    cr_assert_eq(count, expected, "%s: %zu", text, count);
    clr_neighbours_clear(&neighbours);
    json_decref(wanted);
}

Test(nearest, every_other_shape_comes_once_and_in_order)
{
    for (int i = 0; i < ROWS * COLUMNS; i++)
        put_like("grid", json_pack("{si si si}", "m", 7 * (i % ROWS), "mm", 1 << i / ROWS, "k", 5));
    const char *odd[] = {"{\"m\": -20, \"mm\": 8}", "{\"m\": 20.5, \"mm\": 8}", "{\"mm\": 8}",
                         "{\"m\": 9223372036854775807}"};
    for (size_t i = 0; i < CLR_COUNT(odd); i++)
        put_like("grid", json_loads(odd[i], 0, NULL));
    clr_record_list list;
    clr_text bytes = {0};
    clr_store *stores[2] = {the.store};
    MUST(clr_store_list_records(the.store, "grid", NULL, NULL, &list, &error));
    MUST(clr_bundle_write(the.store, &list, false, &bytes, &error));
    MUST(clr_store_open_bundle(bytes.data, bytes.size, &stores[1], &error));

    const char *untuned[] = {"{\"mm\": 9, \"m\": 20, \"k\": 6}",
                             "{\"mm\": 100}",
                             "{\"k\": 5}",
                             "{\"m\": -3, \"mm\": 8}",
                             "{\"m\": 20.25, \"mm\": 8}",
                             "{\"l\": 1, \"m\": 50}"};
    for (size_t s = 0; s < CLR_COUNT(stores); s++) {
        check_order(stores[s], "{\"m\": 21, \"mm\": 8, \"k\": 5}", list.count - 1);
        for (size_t i = 0; i < CLR_COUNT(untuned); i++)
            check_order(stores[s], untuned[i], list.count);
    }
    clr_store_close(stores[1]);
    clr_text_free(&bytes);
    clr_record_list_clear(&list);
}
