#include "tuner/range/fit/split.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* How far behind a poor variant is does not matter. */
static const float MAX_LOSS = 0.4F;

typedef enum question_kind { SIZE, PRODUCT, QUOTIENT, VOLUME, REMAINDER } question_kind;

/* Asks whether a measure of the shape is at most `threshold`. */
typedef struct question {
    question_kind kind;
    size_t axis, other; /* `other` is a second axis, or the divisor */
    double threshold, score;
} question;

typedef struct measured {
    double measure;
    clr_fit_point point;
} measured;

typedef struct splitter {
    const clr_range_table *table;
    measured *items;
    size_t count, variant_count, min_count;
    double *total, *below; /* for each variant: sums of weighted losses */
    double total_weight;
    size_t total_listed;
    question best;
} splitter;

static double measure(const splitter *self, const question *asked, const double *sizes)
{
    double product = 1;
    switch (asked->kind) {
    case SIZE:
        return sizes[asked->axis];
    case PRODUCT:
        return sizes[asked->axis] * sizes[asked->other];
    case QUOTIENT:
        return sizes[asked->axis] / sizes[asked->other];
    case REMAINDER:
        return fmod(sizes[asked->axis], (double)asked->other) != 0;
    case VOLUME:
        for (size_t i = 0; i < self->table->axis_count; i++)
            product *= sizes[i];
    }
    return product;
}

static void write_question(const clr_range_table *table, const question *asked, clr_text *out)
{
    clr_text_add(out, table->axes[asked->axis].name);
    if (asked->kind == REMAINDER) {
        clr_text_printf(out, " %% %zu == 0", asked->other);
        return;
    }
    if (asked->kind == PRODUCT || asked->kind == QUOTIENT)
        clr_text_printf(out, " %c %s", asked->kind == PRODUCT ? '*' : '/',
                        table->axes[asked->other].name);
    for (size_t i = 1; asked->kind == VOLUME && i < table->axis_count; i++)
        clr_text_printf(out, " * %s", table->axes[i].name);
    clr_text_printf(out, " <= %.15g", asked->threshold);
}

/* A round number in [low, high): kernels change their ways at multiples of powers of two. */
static double round_threshold(double low, double high)
{
    for (int exponent = ilogb(fmax(fabs(low), fabs(high)));; exponent--) {
        double step = ldexp(1, exponent), multiple = ceil(low / step) * step;
        if (multiple < high)
            return multiple + 0.0; /* never -0 */
    }
}

static int by_measure(const void *left, const void *right)
{
    const measured *a = left, *b = right;
    if (a->measure != b->measure)
        return a->measure < b->measure ? -1 : 1;
    return (a->point.column > b->point.column) - (a->point.column < b->point.column);
}

static void sort_by(splitter *self, const question *asked)
{
    for (size_t i = 0; i < self->count; i++)
        self->items[i].measure = measure(self, asked, self->items[i].point.column->sizes);
    qsort(self->items, self->count, sizeof *self->items, by_measure);
}

static void add_losses(const splitter *self, const clr_fit_point *point, double *sums)
{
    for (size_t v = 0; v < self->variant_count; v++) {
        float loss = point->predictions[v].loss;
        sums[v] += point->column->weight * (loss < MAX_LOSS ? loss : MAX_LOSS);
    }
}

/* The higher this is, the less the losses vary within the two parts. */
static double score(const splitter *self, double weight_below)
{
    double below = 0, above = 0;
    for (size_t v = 0; v < self->variant_count; v++) {
        below += self->below[v] * self->below[v];
        above += (self->total[v] - self->below[v]) * (self->total[v] - self->below[v]);
    }
    return below / weight_below + above / (self->total_weight - weight_below);
}

static void try_question(splitter *self, question asked)
{
    sort_by(self, &asked);
    double weight = 0;
    size_t listed = 0;
    for (size_t v = 0; v < self->variant_count; v++)
        self->below[v] = 0;
    for (size_t below = 1; below < self->count; below++) {
        const measured *last = &self->items[below - 1];
        add_losses(self, &last->point, self->below);
        weight += last->point.column->weight;
        listed += last->point.column->is_listed;
        if (last[0].measure == last[1].measure || (!listed && below < self->min_count) ||
            (listed == self->total_listed && self->count - below < self->min_count))
            continue;
        asked.score = score(self, weight);
        if (asked.score > self->best.score * (1 + 1e-9)) {
            asked.threshold = round_threshold(last[0].measure, last[1].measure);
            self->best = asked;
        }
    }
}

static void try_questions(splitter *self)
{
    const clr_range_table *table = self->table;
    double largest_volume = 1;
    for (size_t i = 0; i < table->axis_count; i++) {
        try_question(self, (question){.kind = SIZE, .axis = i});
        for (size_t divisor = 2; divisor <= 32; divisor *= 2)
            try_question(self, (question){.kind = REMAINDER, .axis = i, .other = divisor});
        largest_volume *= fmax(fabs((double)table->axes[i].low), fabs((double)table->axes[i].high));
    }
    for (size_t i = 0; i < table->axis_count; i++) {
        for (size_t k = i + 1; k < table->axis_count && table->axes[i].low > 0; k++) {
            if (table->axes[k].low <= 0)
                continue;
            if ((double)table->axes[i].high * (double)table->axes[k].high < 0x1p62)
                try_question(self, (question){.kind = PRODUCT, .axis = i, .other = k});
            try_question(self, (question){.kind = QUOTIENT, .axis = i, .other = k});
        }
    }
    /* An expression's integers have 64 bits. */
    if (table->axis_count > 2 && largest_volume < 0x1p62)
        try_question(self, (question){.kind = VOLUME});
}

size_t clr_split(const clr_range_table *table, clr_fit_point *points, size_t count,
                 size_t variant_count, size_t min_count, clr_text *condition)
{
    splitter self = {.table = table,
                     .items = clr_alloc(count, sizeof(measured)),
                     .count = count,
                     .variant_count = variant_count,
                     .min_count = min_count,
                     .total = clr_alloc(variant_count, sizeof(double)),
                     .below = clr_alloc(variant_count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        self.items[i].point = points[i];
        add_losses(&self, &points[i], self.total);
        self.total_weight += points[i].column->weight;
        self.total_listed += points[i].column->is_listed;
    }
    try_questions(&self);
    size_t below = 0;
    if (self.best.score > 0) {
        sort_by(&self, &self.best);
        for (size_t i = 0; i < count; i++) {
            points[i] = self.items[i].point;
            below += self.items[i].measure <= self.best.threshold;
        }
        write_question(table, &self.best, condition);
    }
    free(self.items);
    free(self.total);
    free(self.below);
    return below;
}
