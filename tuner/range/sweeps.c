#include "tuner/range/sweeps.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/range/candidates.h"

#include <math.h>
#include <stdlib.h>

enum { SEED_COLUMNS = 48, OPEN_SWEEPS = 2, MAX_CELLS = 512 };
/* A row spreads from where it is within this of the best: while searching, and once it is kept. */
static const double REACH = 1.25, KEPT_REACH = 1.3, COSTLY_REACH = 1.1;
/* As shares of the time limit: a launch that is cheap, and one that takes too long. */
static const double CHEAP_SHARE = 4e-6, MAX_SHARE = 1e-3;
/* A shape is timed only if it has at most this many times the data of one that has been. */
static const double MAX_GROWTH = 8;
static const double BYTES_PER_SECOND_OF_LIMIT = 16e6;
static const double SWEEP_NS = 120e6, CELL_OVERHEAD_NS = 300e3, LAUNCHES_PER_CELL = 3;

typedef struct cell_index {
    size_t row, column;
} cell_index;

/* One job. */
typedef struct sweep {
    clr_range_tuning *tuning;
    size_t program;
    clr_digest program_id;
    cell_index cells[MAX_CELLS];
    size_t count;
    double cost_ns;
} sweep;

/* What may be timed at present. */
typedef struct allowance {
    double cheap_ns, max_ns, max_bytes;
    bool fills_gaps; /* also a shape with no time yet, whatever its neighbours say */
} allowance;

static allowance current_allowance(const clr_range_tuning *tuning)
{
    double limit_ns = (double)tuning->limit_ns, smallest = INFINITY;
    for (size_t i = 0; i < tuning->table.used_count; i++)
        if (tuning->table.columns[i].best_ns <= 0 &&
            tuning->shapes[i].bytes > tuning->roofline.largest_bytes)
            smallest = fmin(smallest, tuning->shapes[i].bytes);
    double memory = clr_json_number(tuning->session->hw, "global_mem_bytes", INFINITY);
    double room = fmin(BYTES_PER_SECOND_OF_LIMIT * limit_ns / 1e9, memory / 4);
    double reached = fmax(MAX_GROWTH * tuning->roofline.largest_bytes, smallest);
    return (allowance){
        .cheap_ns = fmax(CHEAP_SHARE * limit_ns, clr_range_expected_quantile(tuning, 0.6)),
        .max_ns = fmax(MAX_SHARE * limit_ns, clr_range_expected_quantile(tuning, 0.3)),
        .max_bytes = fmin(fmax(tuning->max_data_bytes, room), reached)};
}

/* One slow variant must not put a shape out of reach. */
static bool is_affordable(const clr_range_tuning *tuning, const allowance *allowed, size_t column)
{
    double expected_ns =
        fmin(clr_range_expected_ns(tuning, column), 4 * clr_range_ideal_ns(tuning, column));
    return tuning->table.columns[column].is_listed ||
           (expected_ns <= allowed->max_ns && tuning->shapes[column].bytes <= allowed->max_bytes);
}

static bool is_near_best_nearby(const clr_range_table *table, size_t row, size_t column,
                                double reach)
{
    const clr_column *own = &table->columns[column];
    for (size_t i = 0; i < own->neighbour_count; i++) {
        clr_cell cell = clr_table_get(table, row, own->neighbours[i]);
        if (cell.state == CLR_CELL_TIMED &&
            cell.time_ns <= reach * table->columns[own->neighbours[i]].best_ns)
            return true;
    }
    return false;
}

static bool is_due(const clr_range_tuning *tuning, const allowance *allowed, size_t row,
                   size_t column)
{
    const clr_range_table *table = &tuning->table;
    const clr_column *own = &table->columns[column];
    bool is_cheap = clr_range_expected_ns(tuning, column) <= allowed->cheap_ns;
    if (column == tuning->programs[table->rows[row].binary].origin ||
        (column < SEED_COLUMNS && (is_cheap || own->is_listed)) ||
        (allowed->fills_gaps && own->best_ns <= 0))
        return true;
    return is_near_best_nearby(table, row, column,
                               !is_cheap           ? COSTLY_REACH
                               : tuning->only_kept ? KEPT_REACH
                                                   : REACH);
}

/* Even where a spec's lists only guide, they tell which launches are absurd at a shape. */
static bool is_sensible(const clr_range_tuning *tuning, size_t row, size_t column)
{
    const clr_row *variant = &tuning->table.rows[row];
    return !tuning->spec->op->lists_only_guide ||
           row == tuning->programs[variant->binary].rows[0] ||
           clr_range_lists_hold(tuning, variant->params, column, true);
}

/* Another row of the program with the very same launch, whose time this one can share. */
static const clr_cell *find_twin(const clr_range_tuning *tuning, size_t row, size_t column)
{
    const clr_range_table *table = &tuning->table;
    const clr_range_program *program = &tuning->programs[table->rows[row].binary];
    uint64_t launch = clr_table_get(table, row, column).launch;
    for (size_t i = 0; i < program->row_count; i++) {
        const clr_row *other = &table->rows[program->rows[i]];
        if (column < other->cell_count && other->cells[column].state >= CLR_CELL_ASKED &&
            other->cells[column].launch == launch)
            return &other->cells[column];
    }
    return NULL;
}

static void add_cell(sweep *self, size_t row, size_t column)
{
    clr_table_cell(&self->tuning->table, row, column)->state = CLR_CELL_ASKED;
    self->cells[self->count++] = (cell_index){row, column};
    self->cost_ns +=
        CELL_OVERHEAD_NS + LAUNCHES_PER_CELL * clr_range_expected_ns(self->tuning, column);
}

/* Returns whether it took a twin's time, after which more cells may be due. */
static bool gather_column(sweep *self, const allowance *allowed, size_t column)
{
    clr_range_tuning *tuning = self->tuning;
    const clr_range_program *program = &tuning->programs[self->program];
    bool has_copied = false;
    for (size_t i = 0; i < program->row_count && self->count < MAX_CELLS; i++) {
        size_t row = program->rows[i];
        const clr_row *variant = &tuning->table.rows[row];
        uint8_t state = clr_table_get(&tuning->table, row, column).state;
        if (variant->is_banned || (tuning->only_kept && !variant->is_kept) ||
            (state != CLR_CELL_UNKNOWN && state != CLR_CELL_VALID) ||
            !is_due(tuning, allowed, row, column) || !clr_range_is_valid(tuning, row, column))
            continue;
        const clr_cell *twin = find_twin(tuning, row, column);
        if (!twin && !tuning->only_kept && !is_sensible(tuning, row, column))
            continue;
        if (!twin) {
            add_cell(self, row, column);
            if (allowed->fills_gaps)
                break;
        } else if (twin->state == CLR_CELL_TIMED) {
            clr_table_set_time(&tuning->table, row, column, twin->time_ns);
            has_copied = true;
        }
    }
    return has_copied;
}

static void gather(sweep *self, const allowance *allowed)
{
    clr_range_tuning *tuning = self->tuning;
    for (bool again = true; again && !self->count;) {
        again = false;
        for (size_t i = 0; i < tuning->table.used_count && self->cost_ns < SWEEP_NS; i++)
            if (i == tuning->programs[self->program].origin || is_affordable(tuning, allowed, i))
                again |= gather_column(self, allowed, i);
    }
}

static void take_time(clr_range_tuning *tuning, cell_index cell, double time_ns)
{
    const clr_sampled_shape *shape = &tuning->shapes[cell.column];
    clr_roofline *roofline = &tuning->roofline;
    clr_table_set_time(&tuning->table, cell.row, cell.column, time_ns);
    roofline->launch_ns = roofline->launch_ns > 0 ? fmin(roofline->launch_ns, time_ns) : time_ns;
    roofline->flops_per_ns = fmax(roofline->flops_per_ns, shape->flops / time_ns);
    roofline->bytes_per_ns = fmax(roofline->bytes_per_ns, shape->bytes / time_ns);
    roofline->largest_bytes = fmax(roofline->largest_bytes, shape->bytes);
}

/* A failure that costs a worker would cost one for each remaining cell, so those are taken back. */
static void abandon_rest(clr_job *job)
{
    json_t *items = json_object_get(job->request, "items");
    while (json_array_size(items) > job->result_count)
        json_array_remove(items, json_array_size(items) - 1);
}

/* A native binary that has never run may be at fault, and the portable one then takes its place. */
static bool gets_other_binary(const sweep *self, clr_range_program *program,
                              const clr_job_result *result)
{
    bool is_suspect = !program->has_run || result->outcome == CLR_TRIAL_BUILD_FAILED;
    return !clr_digest_equal(&program->id, &self->program_id) ||
           (is_suspect && clr_range_drop_native(program, result->message));
}

static void on_result(clr_job *job, size_t item)
{
    const sweep *self = job->context;
    clr_range_tuning *tuning = self->tuning;
    clr_range_program *program = &tuning->programs[self->program];
    const clr_job_result *result = &job->results[item];
    cell_index cell = self->cells[item];
    clrec_error error;
    if (result->outcome == CLR_TRIAL_OK) {
        program->has_run = true;
        take_time(tuning, cell, (double)result->time_ns);
    } else if (result->cause == CLR_CAUSE_LAUNCH_TOO_LONG) {
        clr_table_cell(&tuning->table, cell.row, cell.column)->is_too_long = true;
        tuning->long_launch_shape = tuning->table.columns[cell.column].shape;
    } else if (gets_other_binary(self, program, result)) {
        clr_table_cell(&tuning->table, cell.row, cell.column)->state = CLR_CELL_VALID;
    } else if (result->cause == CLR_CAUSE_LAUNCH_REFUSED) {
        clr_table_ban(&tuning->table, cell.row);
    } else if (result->outcome == CLR_TRIAL_BUILD_FAILED) {
        clr_table_cell(&tuning->table, cell.row, cell.column)->state = CLR_CELL_VALID;
        clr_range_ban_program(tuning, self->program);
    } else {
        abandon_rest(job);
        clr_range_warn_of_drop(tuning, cell.row, tuning->table.columns[cell.column].shape,
                               result->message);
        clr_range_ban_program(tuning, self->program);
        if (clr_range_refute(tuning, cell.row, tuning->table.columns[cell.column].shape, result,
                             &error) != CLREC_OK)
            clr_range_note_failure(tuning, &error);
    }
}

static void on_done(clr_job *job)
{
    sweep *self = job->context;
    self->tuning->open_sweeps--;
    self->tuning->programs[self->program].is_settled = false;
    if (job->failure.status != CLREC_OK)
        clr_range_note_failure(self->tuning, &job->failure);
    free(self);
    clr_job_destroy(job);
}

/* The worker's buffers are made large enough for every shape that is within reach. */
static json_t *reserve_json(const clr_range_tuning *tuning)
{
    allowance allowed = current_allowance(tuning);
    json_t *reserve = clr_must(json_array());
    for (size_t arg = 0; arg < tuning->spec->op->arg_count; arg++) {
        size_t bytes = 0;
        for (size_t i = 0; i < tuning->table.column_count; i++)
            if (tuning->shapes[i].data->args[arg].bytes > bytes &&
                is_affordable(tuning, &allowed, i))
                bytes = tuning->shapes[i].data->args[arg].bytes;
        json_array_append_new(reserve, json_integer((json_int_t)bytes));
    }
    return reserve;
}

static void submit(sweep *self)
{
    clr_range_tuning *tuning = self->tuning;
    const clr_range_program *program = &tuning->programs[self->program];
    clr_job *job = clr_job_create("sweep", &program->id);
    self->program_id = program->id;
    for (size_t i = 0; i < self->count; i++) {
        const clr_column *column = &tuning->table.columns[self->cells[i].column];
        json_t *item = clr_job_add_item(job, tuning->sweep_case,
                                        tuning->table.rows[self->cells[i].row].params);
        json_object_set(item, "shape", column->shape);
        json_object_set_new(item, "best_ns", json_real(column->best_ns));
    }
    json_t *blob_sizes = clr_must(json_array());
    for (size_t i = 0; i < tuning->spec->op->blob_count; i++) {
        const clr_text *blob = &tuning->spec->blobs[i];
        json_array_append_new(blob_sizes, json_integer((json_int_t)blob->size));
        clr_text_append(&job->payload, blob->data, blob->size);
    }
    json_object_set_new(job->request, "blob_sizes", blob_sizes);
    json_object_set_new(job->request, "reserve", reserve_json(tuning));
    clr_job_flag(job, "binary_only", true);
    clr_binary_cache_attach(tuning->session, clr_binaries_best(&program->binaries), job);
    job->for_finals_worker = true;
    job->on_result = on_result;
    job->on_done = on_done;
    job->context = self;
    tuning->open_sweeps++;
    clr_pool_submit(tuning->session->pool, job);
}

static sweep *sweep_create(clr_range_tuning *tuning, size_t program)
{
    sweep *self = clr_alloc(1, sizeof *self);
    self->tuning = tuning;
    self->program = program;
    return self;
}

void clr_range_sweep_cell(clr_range_tuning *tuning, size_t row, size_t column)
{
    allowance allowed = current_allowance(tuning);
    if (clr_table_get(&tuning->table, row, column).state != CLR_CELL_VALID ||
        !is_affordable(tuning, &allowed, column))
        return;
    sweep *self = sweep_create(tuning, tuning->table.rows[row].binary);
    add_cell(self, row, column);
    submit(self);
}

/* The programs take turns, so that each is measured against good times from early on. */
static bool submit_next(clr_range_tuning *tuning, const allowance *allowed)
{
    for (size_t tried = 0; tried < tuning->program_count; tried++) {
        size_t index = tuning->next_sweep++ % tuning->program_count;
        clr_range_program *program = &tuning->programs[index];
        if (program->state != CLR_PROGRAM_READY || (program->is_settled && !allowed->fills_gaps))
            continue;
        sweep *self = sweep_create(tuning, index);
        gather(self, allowed);
        if (self->count) {
            submit(self);
            return true;
        }
        program->is_settled = true;
        free(self);
    }
    return false;
}

void clr_range_unsettle(clr_range_tuning *tuning)
{
    for (size_t i = 0; i < tuning->program_count; i++)
        tuning->programs[i].is_settled = false;
}

bool clr_range_sweep(clr_range_tuning *tuning)
{
    if (tuning->open_sweeps >= OPEN_SWEEPS)
        return true;
    bool has_news = false;
    for (size_t i = 0; i < tuning->program_count; i++)
        has_news |=
            tuning->programs[i].state == CLR_PROGRAM_READY && !tuning->programs[i].is_settled;
    if (!has_news)
        return tuning->open_sweeps;
    allowance allowed = current_allowance(tuning);
    while (tuning->open_sweeps < OPEN_SWEEPS && submit_next(tuning, &allowed))
        continue;
    /* A program may have settled before larger shapes came within reach. */
    if (!tuning->open_sweeps) {
        clr_range_unsettle(tuning);
        allowed.fills_gaps = !submit_next(tuning, &allowed);
    }
    return tuning->open_sweeps || submit_next(tuning, &allowed);
}
