#include "tests/fuzz/fuzz.h"
#include "tuner/hints/file.h"
#include "tuner/hints/give.h"
#include "tuner/replay/table.h"

#include <string.h>

enum { ROWS = 6 };
static const char TABLE[] = "A,B,C,D,time_ms\n1,1,x,0,1\n1,2,x,1,2\n2,4,y,0,3\n"
                            "4,1,y,1,4\n4,4,x,0,5\n8,2,y,1,6\n";

/* Whatever the hints say, a search tries each valid point once, and no other. */
static void search_with(const json_t *entries, const char *strategy, clrec_error *error)
{
    clr_time_table table = {0};
    clr_search *search;
    FUZZ_REQUIRE(clr_time_table_parse(TABLE, strlen(TABLE), &table, error) == CLREC_OK);
    FUZZ_REQUIRE(clr_search_create(&table.domain, &(clr_search_options){.strategy = strategy},
                                   &search, error) == CLREC_OK);
    json_t *shape = json_pack("{siss}", "n", 64, "kind", "plain");
    clr_hints_give(entries, &(clr_hint_place){"A card", "A vendor", shape}, &table.domain, search);
    uint32_t point[4];
    size_t tried = 0;
    for (; clr_search_ask(search, point) == CLR_SEARCH_TRY; tried++) {
        const clr_time_table_row *row = clr_time_table_find(&table, point);
        FUZZ_REQUIRE(row);
        clr_search_tell(search, point, row->time_ns);
    }
    FUZZ_REQUIRE(tried == ROWS);
    json_decref(shape);
    clr_search_destroy(search);
    clr_time_table_clear(&table);
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *entries = json_array();
    bool accepted = clr_hints_parse("input.hints", input, entries, error) == CLREC_OK;
    FUZZ_REQUIRE(accepted || !json_array_size(entries));
    if (accepted) {
        search_with(entries, "model", error);
        search_with(entries, "exhaustive", error);
        json_decref(clr_hinted_variants(entries, NULL));
    }
    json_decref(entries);
    return accepted;
}
