#include "tuner/range/long_launches.h"

#include "support/base/alloc.h"
#include "tuner/range/searches.h"
#include "tuner/session/conditions.h"

#include <stdlib.h>

/* With so many rows too long at a shape and none short enough, the others are not tried there. */
enum { MAX_LONG_ROWS = 8 };

static bool is_hopeless(const clr_range_table *table, size_t column)
{
    size_t count = 0;
    for (size_t row = 0; table->columns[column].best_ns <= 0 && row < table->row_count; row++)
        count += clr_table_get(table, row, column).is_too_long;
    return count >= MAX_LONG_ROWS;
}

bool clr_range_ban_long_choices(clr_range_tuning *tuning)
{
    bool found = false;
    for (size_t i = 0; i < tuning->table.used_count; i++) {
        size_t choice = tuning->fitted.choices[i];
        if (choice == SIZE_MAX ||
            !clr_table_get(&tuning->table, tuning->fitted.rows[choice], i).is_too_long)
            continue;
        clr_table_ban(&tuning->table, tuning->fitted.rows[choice]);
        tuning->long_launch_shape = tuning->table.columns[i].shape;
        found = true;
        if (is_hopeless(&tuning->table, i)) {
            for (size_t program = 0; program < tuning->program_count; program++)
                clr_range_ban_program(tuning, program);
            break;
        }
    }
    return found;
}

/* A shape at which variants were too long, or NULL. */
static const json_t *find_long_shape(const clr_range_tuning *tuning)
{
    if (tuning->long_launch_shape)
        return tuning->long_launch_shape;
    for (size_t i = 0; i < tuning->search_count; i++)
        if (tuning->searches[i]->tuning.shape_searches->shortest_long_ns > 0)
            return tuning->table.columns[tuning->searches[i]->column].shape;
    return NULL;
}

void clr_range_warn_of_long_launches(const clr_range_tuning *tuning)
{
    if (!tuning->fitted.choices) {
        if (find_long_shape(tuning))
            clr_warn_of_long_launches(tuning->session, find_long_shape(tuning), 0,
                                      "; narrow the range or raise the limit");
        return;
    }
    size_t untimed = 0;
    for (size_t i = 0; tuning->session->max_launch_ns && i < tuning->table.used_count; i++) {
        size_t choice = tuning->fitted.choices[i];
        untimed +=
            choice != SIZE_MAX &&
            clr_table_get(&tuning->table, tuning->fitted.rows[choice], i).state != CLR_CELL_TIMED;
    }
    if (!untimed)
        return;
    char *message = clr_must(clr_format(
        "--max-launch-ms was not checked at %zu of %zu sampled shapes, which are too large to time "
        "in this --time-limit",
        untimed, tuning->table.used_count));
    clr_session_warn(tuning->session, message);
    free(message);
}
