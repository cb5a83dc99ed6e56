#include "support/process/parallel.h"

#include "support/process/resources.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/* More threads than this would only wait for memory. */
enum { MAX_THREADS = 16, MIN_ITEMS_FOR_A_THREAD = 1 << 22, USUAL_PART_SIZE = 1 << 21 };

typedef struct loop {
    size_t part_size, count;
    clr_loop_part *part;
    const void *context;
    atomic_size_t next;
    atomic_bool has_failed;
} loop;

static void *take_parts(void *shared)
{
    loop *self = shared;
    for (size_t first; !self->has_failed &&
                       (first = atomic_fetch_add(&self->next, self->part_size)) < self->count;) {
        size_t end = self->count - first > self->part_size ? first + self->part_size : self->count;
        if (!self->part(self->context, first, end))
            self->has_failed = true;
    }
    return NULL;
}

/* Gives how many it started. Where that is fewer, the calling thread does more. */
static size_t start_helpers(loop *self, pthread_t *helpers, size_t wanted)
{
    size_t cores = (size_t)clr_usable_cores(), started = 0;
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started < wanted && started + 1 < cores && started + 1 < MAX_THREADS &&
           pthread_create(&helpers[started], NULL, take_parts, self) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

bool clr_parallel_for_parts_of(size_t part_size, size_t count, clr_loop_part *part,
                               const void *context)
{
    loop self = {.part_size = part_size, .count = count, .part = part, .context = context};
    pthread_t helpers[MAX_THREADS];
    size_t threads = count / MIN_ITEMS_FOR_A_THREAD;
    size_t helper_count = threads > 1 ? start_helpers(&self, helpers, threads - 1) : 0;
    take_parts(&self);
    while (helper_count--)
        pthread_join(helpers[helper_count], NULL);
    return !self.has_failed;
}

bool clr_parallel_for(size_t count, clr_loop_part *part, const void *context)
{
    return clr_parallel_for_parts_of(USUAL_PART_SIZE, count, part, context);
}
