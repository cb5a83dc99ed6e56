#include "tuner/worker/host.h"

#include "records/base/clock.h"
#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/process/resources.h"
#include "tuner/worker/child.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_MS = 50, MAX_LOCKS = 64 };

typedef struct host {
    clr_channel link;
    int shared_file;
    clr_child *children;
    size_t count;
    uint64_t tickets;
    int64_t released_ns[MAX_LOCKS]; /* when each device was last in use */
    int64_t ticked_ns, spoke_ns;
} host;

static volatile sig_atomic_t told_to_end;

static void note_signal(int number)
{
    told_to_end = number;
}

static clr_child *find_child(host *self, uint32_t number)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->children[i].number == number && !self->children[i].stopped)
            return &self->children[i];
    return NULL;
}

static void start_child(host *self, const clr_message *message)
{
    int *others = clr_alloc(3 * self->count, sizeof *others);
    for (size_t i = 0; i < self->count; i++) {
        others[3 * i] = self->children[i].channel.in;
        others[3 * i + 1] = self->children[i].grants;
        others[3 * i + 2] = self->children[i].output;
    }
    clr_child child = {.number = message->worker,
                       .lock = clr_json_int(message->head, "lock", 0) & (MAX_LOCKS - 1),
                       .exclusive = clr_json_flag(message->head, "exclusive")};
    clrec_error error;
    if (clr_child_start(&child, self->shared_file, others, 3 * self->count, &error) == CLREC_OK) {
        self->children = clr_grow(self->children, self->count, sizeof child);
        self->children[self->count++] = child;
    } else {
        json_t *died = json_pack("{ssso}", "type", "died", "how", clr_json_text(error.message));
        clr_channel_post(&self->link, message->worker, died, NULL, 0);
    }
    free(others);
}

static void from_coordinator(host *self, const clr_message *message)
{
    clr_child *child = find_child(self, message->worker);
    if (clr_message_is(message, "start") && !child) {
        start_child(self, message);
    } else if (child && clr_message_is(message, "stop")) {
        child->stopped = true;
        clr_child_kill(child);
    } else if (child) {
        clr_channel_post(&child->channel, child->number, json_incref(message->head),
                         message->payload, message->payload_size);
    }
}

static void from_child(host *self, clr_child *child, const clr_message *message)
{
    if (clr_message_is(message, "phase")) {
        json_decref(child->phase);
        child->phase = json_incref(message->head);
        child->left_ns = clr_json_int(message->head, "limit_ns", 0);
    } else if (clr_message_is(message, "lock")) {
        child->ticket = ++self->tickets;
        child->left_ns = 0;
    } else if (clr_message_is(message, "unlock")) {
        child->holds_lock = false;
        self->released_ns[child->lock] = clr_now_ns();
    } else {
        /* What it printed for this job must not be shown with a later variant's crash. */
        if (clr_message_is(message, "done")) {
            clr_fd_read_tail(&child->output, &child->output_tail);
            clr_text_free(&child->output_tail);
        }
        clr_channel_post(&self->link, child->number, json_incref(message->head), message->payload,
                         message->payload_size);
    }
}

static void read_child(host *self, clr_child *child)
{
    /* Its end of the channel closes as it dies, so its own exit status is on the way. */
    if (!clr_channel_read(&child->channel))
        clr_child_kill(child);
    while (!child->timed_out && !child->stopped) {
        clr_message message;
        if (clr_channel_next(&child->channel, &message, NULL) != CLREC_OK)
            clr_child_kill(child);
        if (!message.head)
            return;
        from_child(self, child, &message);
        json_decref(message.head);
    }
}

/* The worker that has waited longest for a lock that is free, or NULL. */
static clr_child *next_in_line(host *self)
{
    bool held[MAX_LOCKS] = {false};
    for (size_t i = 0; i < self->count; i++)
        held[self->children[i].lock] |= self->children[i].holds_lock;
    clr_child *next = NULL;
    for (size_t i = 0; i < self->count; i++) {
        clr_child *child = &self->children[i];
        if (child->ticket && !child->ending && !held[child->lock] &&
            (!next || child->ticket < next->ticket))
            next = child;
    }
    return next;
}

/* While a launch is timed on a CPU, the other workers are paused: they share its cores. */
static void update_pauses(host *self)
{
    bool exclusive = false;
    for (size_t i = 0; i < self->count; i++)
        exclusive |= self->children[i].holds_lock && self->children[i].exclusive;
    for (size_t i = 0; i < self->count; i++) {
        clr_child *child = &self->children[i];
        bool paused = exclusive && !child->holds_lock && !child->ticket && !child->ending;
        bool pausing = paused && !child->paused;
        clr_child_pause(child, paused);
        if (pausing)
            clr_child_await_pause(child);
    }
}

static void grant_locks(host *self)
{
    for (clr_child *child; (child = next_in_line(self));) {
        child->ticket = 0;
        child->holds_lock = true;
        update_pauses(self);
        int64_t idle_ns = clr_now_ns() - self->released_ns[child->lock];
        if (!clr_write_all(child->grants, &idle_ns, sizeof idle_ns))
            clr_child_kill(child);
    }
    update_pauses(self);
}

static void tick(host *self)
{
    int64_t now_ns = clr_now_ns();
    /* If the host itself was suspended, that time does not count against any limit. */
    int64_t passed_ns = now_ns - self->ticked_ns;
    passed_ns = passed_ns < 4 * TICK_MS * CLR_NS_PER_MS ? passed_ns : TICK_MS * CLR_NS_PER_MS;
    self->ticked_ns = now_ns;
    for (size_t i = 0; i < self->count; i++) {
        clr_child *child = &self->children[i];
        if (!child->left_ns || child->paused || child->ending)
            continue;
        child->left_ns = child->left_ns > passed_ns ? child->left_ns - passed_ns : 1;
    }
    if (now_ns - self->spoke_ns > CLR_NS_PER_S) {
        clr_channel_post(&self->link, 0, json_pack("{ss}", "type", "alive"), NULL, 0);
        self->spoke_ns = now_ns;
    }
}

static void end_children(host *self)
{
    for (size_t i = 0; i < self->count; i++) {
        clr_child *child = &self->children[i];
        if (child->left_ns == 1 && !child->ending) {
            child->timed_out = true;
            clr_child_kill(child);
        }
        json_t *died = child->ending ? clr_child_reap(child, false) : NULL;
        if (!died)
            continue;
        if (child->stopped)
            json_decref(died);
        else
            clr_channel_post(&self->link, child->number, died, NULL, 0);
        clr_child_clear(child);
        self->children[i--] = self->children[--self->count];
    }
}

static struct pollfd *wait_for_events(host *self)
{
    struct pollfd *fds = clr_alloc(2 * self->count + 2, sizeof *fds);
    int limit_ms = TICK_MS;
    for (size_t i = 0; i < self->count; i++) {
        const clr_child *child = &self->children[i];
        short events = clr_channel_has_queued(&child->channel) ? POLLIN | POLLOUT : POLLIN;
        fds[2 * i] =
            (struct pollfd){.fd = child->ending ? -1 : child->channel.in, .events = events};
        fds[2 * i + 1] = (struct pollfd){.fd = child->output, .events = POLLIN};
        limit_ms = child->ending ? 2 : limit_ms;
    }
    bool writing = clr_channel_has_queued(&self->link);
    fds[2 * self->count] = (struct pollfd){.fd = self->link.in, .events = POLLIN};
    fds[2 * self->count + 1] =
        (struct pollfd){.fd = writing ? self->link.out : -1, .events = POLLOUT};
    poll(fds, 2 * self->count + 2, limit_ms);
    return fds;
}

/* CLREC_NOT_FOUND once the link has closed. */
static clrec_status serve_once(host *self, clrec_error *error)
{
    struct pollfd *fds = wait_for_events(self);
    tick(self);
    for (size_t i = 0; i < self->count; i++) {
        clr_child *child = &self->children[i];
        if (fds[2 * i].revents & ~POLLOUT)
            read_child(self, child);
        if (fds[2 * i + 1].revents)
            clr_fd_read_tail(&child->output, &child->output_tail);
    }
    bool open = !fds[2 * self->count].revents || clr_channel_read(&self->link);
    free(fds);
    for (clr_message message;; json_decref(message.head)) {
        CLR_TRY(clr_channel_next(&self->link, &message, error));
        if (!message.head)
            break;
        from_coordinator(self, &message);
    }
    end_children(self);
    grant_locks(self);
    for (size_t i = 0; i < self->count; i++)
        if (!self->children[i].ending)
            clr_channel_flush(&self->children[i].channel);
    return open && clr_channel_flush(&self->link) && !told_to_end ? CLREC_OK : CLREC_NOT_FOUND;
}

clrec_status clr_host_serve(clrec_error *error)
{
    host self = {.link = {.in = STDIN_FILENO, .out = STDOUT_FILENO},
                 .shared_file = clr_shared_file(),
                 .ticked_ns = clr_now_ns()};
    if (self.shared_file < 0)
        return clr_fail_errno(error, "cannot make a file for the workers' data");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGTERM, note_signal);
    signal(SIGHUP, note_signal);
    clr_fd_never_block(self.link.in);
    clr_fd_never_block(self.link.out);
    clr_text_printf(&self.link.queued, "\n" CLR_GREETING "%d " CLR_VERSION "\n", CLR_PROTOCOL);
    clr_channel_post(&self.link, 0,
                     json_pack("{sssIsI}", "type", "hello", "cores", (json_int_t)clr_usable_cores(),
                               "memory_bytes", (json_int_t)clr_usable_memory_bytes()),
                     NULL, 0);
    clrec_status status;
    while ((status = serve_once(&self, error)) == CLREC_OK)
        ;
    for (size_t i = 0; i < self.count; i++)
        clr_child_kill(&self.children[i]);
    for (size_t i = 0; i < self.count; i++) {
        json_decref(clr_child_reap(&self.children[i], true));
        clr_child_clear(&self.children[i]);
    }
    free(self.children);
    clr_text_free(&self.link.received);
    clr_text_free(&self.link.queued);
    close(self.shared_file);
    return status == CLREC_NOT_FOUND ? CLREC_OK : status;
}
