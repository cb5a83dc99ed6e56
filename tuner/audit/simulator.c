#include "tuner/audit/simulator.h"

#include "support/base/alloc.h"
#include "support/link/launcher_command.h"
#include "tuner/pool/pool.h"
#include "tuner/worker/protocol.h"

#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_S = 30, MAX_MESSAGES = 40 };

/*
 * An optimiser drops or moves the very accesses that are looked for. Without it, an `inline`
 * function gets no body, and forced inlining leaves markers that Oclgrind 21.10 cannot run.
 */
#define BUILD_OPTIONS \
    "-cl-opt-disable -Dinline= -D__inline= -D__inline__= -Dalways_inline= -D__always_inline__="

struct clr_simulator {
    const clr_env *tuned;
    const json_t *params;
    const clr_text *blobs;
    const char *program;
    clr_limits limits;
    bool tracks_values; /* with --uninitialized */
    bool needs_restart;
    json_t *options;
    clr_pool *pool; /* NULL if it did not start */
    clr_env **envs; /* of the pool's cases */
    size_t env_count;
};

static void add_quoted(clr_text *command, const char *word)
{
    clr_text_add(command, "'");
    for (const char *at = word; *at; at++)
        clr_text_append(command, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    clr_text_add(command, "'");
}

/* Oclgrind reads these as 32 bits. */
static void add_limit(clr_text *command, const char *option, uint64_t limit)
{
    if (limit)
        clr_text_printf(command, " --%s %u", option, limit < 1 << 30 ? (unsigned)limit : 1 << 30);
}

static json_t *pool_options(const clr_simulator *self)
{
    const clr_limits *limits = &self->limits;
    clr_text command = {0};
    add_quoted(&command, self->program);
    clr_text_printf(&command, " --data-races%s --build-options '" BUILD_OPTIONS "' --max-errors %d",
                    self->tracks_values ? " --uninitialized" : "", MAX_MESSAGES);
    add_limit(&command, "max-wgsize", limits->work_group_size);
    add_limit(&command, "local-mem-size", limits->local_mem_bytes);
    add_limit(&command, "constant-mem-size", limits->constant_mem_bytes);
    char *cltuner = clr_must(clr_local_cltuner());
    json_t *options = clr_must(json_pack(
        "{s[o] so ss si si}", "via", clr_json_text(clr_text_string(&command)), "worker-path",
        clr_json_text(cltuner), "device", "Oclgrind", "jobs", 1, "timeout", TIMEOUT_S));
    free(cltuner);
    clr_text_free(&command);
    return options;
}

static void ignore_warning(void *context, const char *message)
{
    (void)context, (void)message;
}

static bool start(clr_simulator *self)
{
    clr_pool_close(self->pool);
    self->pool = NULL;
    self->needs_restart = false;
    json_decref(self->options);
    self->options = pool_options(self);
    clrec_error error;
    return clr_pool_open(self->options, ignore_warning, NULL, &self->pool, &error) == CLREC_OK;
}

/* Oclgrind takes most of an image's pixels for uninitialised. */
static bool launches_with_image(const clr_env *tuned, const json_t *params)
{
    clr_env *env = NULL;
    clr_launch *launch = NULL;
    clrec_error error;
    bool found = false;
    if (clr_env_create(tuned->op, tuned->shape, tuned->hw, &env, &error) == CLREC_OK &&
        clr_env_set_params(env, params, &error) == CLREC_OK &&
        clr_launch_create(env, &launch, &error) == CLREC_OK)
        for (size_t i = 0; i < tuned->op->arg_count; i++)
            found |= tuned->op->args[i].kind == CLR_ARG_IMAGE && launch->args[i].used;
    clr_launch_destroy(launch);
    clr_env_destroy(env);
    return found;
}

clr_simulator *clr_simulator_open(const clr_env *tuned, const json_t *params, const clr_text *blobs,
                                  const clr_limits *limits)
{
    const char *program = getenv(CLR_OCLGRIND_VARIABLE);
    if (program && !*program)
        return NULL;
    clr_simulator *self = clr_alloc(1, sizeof *self);
    *self = (clr_simulator){.tuned = tuned,
                            .params = params,
                            .blobs = blobs,
                            .program = program ? program : "oclgrind",
                            .limits = *limits,
                            .tracks_values = !launches_with_image(tuned, params)};
    if (start(self))
        return self;
    clr_simulator_close(self);
    return NULL;
}

/* Oclgrind cannot tell these from sound code. */
static unsigned doubtful_findings(const clr_op *op)
{
    unsigned findings = 0;
    /* It does not see that a fence and an atomic counter put work-groups in order. */
    const char *source = op->pipeline.source;
    if ((strstr(source, "mem_fence") || strstr(source, "item_fence")) && strstr(source, "atom"))
        findings |= CLR_FINDING_GLOBAL_RACE;
    /* A struct's padding, and the fourth lane of a vector of three, are never set. */
    for (size_t i = 0; i < op->arg_count; i++) {
        const clr_arg *arg = &op->args[i];
        if (arg->kind == CLR_ARG_BUFFER && arg->access != CLR_IN &&
            (arg->raw || arg->type.fields || arg->type.lanes != arg->type.stored_lanes))
            findings |= CLR_FINDING_UNSET_STORED;
    }
    return findings;
}

static clrec_status add_case(clr_simulator *self, const json_t *shape, clr_job **job,
                             clrec_error *error)
{
    const json_t *params = self->params;
    clr_case_plan plan = {.blobs = self->blobs, .reference_kind = CLR_EXPECTED_UNCHECKED};
    CLR_TRY(clr_env_create(self->tuned->op, shape, self->tuned->hw, &plan.env, error));
    self->envs = clr_grow(self->envs, self->env_count, sizeof(clr_env *));
    self->envs[self->env_count++] = plan.env;
    int case_id;
    clr_launch *launch = NULL;
    CLR_TRY(clr_pool_add_case(self->pool, &plan, &case_id, NULL, error));
    CLR_TRY(clr_env_set_params(plan.env, params, error));
    CLR_TRY(clr_launch_create(plan.env, &launch, error));
    *job = clr_job_create("simulate", &launch->build_key);
    (*job)->for_finals_worker = true;
    clr_job_flag(*job, "untimed", true);
    clr_job_add_item(*job, case_id, params);
    clr_launch_destroy(launch);
    return CLREC_OK;
}

clr_simulator_report clr_simulator_run(clr_simulator *self, const json_t *shape, int64_t *cpu_ns)
{
    clr_simulator_report report = {.gave_up = true};
    clr_job *job = NULL;
    clrec_error error;
    bool broke_down = false;
    bool is_running = self->needs_restart ? start(self) : self->pool != NULL;
    if (is_running && add_case(self, shape, &job, &error) == CLREC_OK &&
        clr_pool_run(self->pool, job, &error) == CLREC_OK && job->result_count) {
        const clr_job_result *result = &job->results[0];
        /* A faulty kernel may never end. The message then has the last of what was printed. */
        report = clr_simulator_log_read(result->message, doubtful_findings(self->tuned->op));
        /* Oclgrind falls silent for good after MAX_MESSAGES, which would look like a pass. */
        self->needs_restart = result->message[0] != '\0';
        *cpu_ns += result->time_ns;
        broke_down = report.gave_up || result->outcome == CLR_TRIAL_CRASHED;
        report.gave_up |= result->outcome != CLR_TRIAL_OK;
    }
    clr_job_destroy(job);
    if (!broke_down || !self->tracks_values)
        return report;
    /* Its tracking of values knows fewer built-ins than the rest of it, and crashes on some. */
    self->tracks_values = false;
    self->needs_restart = true;
    return clr_simulator_run(self, shape, cpu_ns);
}

void clr_simulator_close(clr_simulator *self)
{
    if (!self)
        return;
    clr_pool_close(self->pool);
    for (size_t i = 0; i < self->env_count; i++)
        clr_env_destroy(self->envs[i]);
    free(self->envs);
    json_decref(self->options);
    free(self);
}
