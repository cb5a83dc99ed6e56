#include "manage/review/kernel_key.h"

#include "records/op/source.h"
#include "support/base/alloc.h"

#include <stdlib.h>

/* Hashes a source twice over, one top-level declaration at a time. */
typedef struct source_hasher {
    const clr_pipeline *pipeline;
    bool *seen; /* for each step: whether the source has spelled its kernel's name */
    clr_hasher whole, launched_only;
    clr_text declaration; /* its tokens so far */
    size_t depth;
    bool is_kernel, is_launched;
} source_hasher;

static void end_declaration(source_hasher *self)
{
    const char *text = clr_text_string(&self->declaration);
    clr_hash_string(&self->whole, text);
    if (!self->is_kernel || self->is_launched)
        clr_hash_string(&self->launched_only, text);
    clr_text_consume(&self->declaration, self->declaration.size);
    self->is_kernel = self->is_launched = false;
}

static void take_token(source_hasher *self, const char *token, size_t length)
{
    clr_text_printf(&self->declaration, "%.*s ", (int)length, token);
    self->is_kernel |= clr_source_token_is(token, length, "kernel") ||
                       clr_source_token_is(token, length, "__kernel");
    for (size_t i = 0; i < self->pipeline->step_count; i++)
        if (clr_source_token_is(token, length, self->pipeline->steps[i].kernel))
            self->seen[i] = self->is_launched = true;
    self->depth += *token == '{';
    self->depth -= *token == '}' && self->depth;
    if (!self->depth && (*token == '}' || *token == ';'))
        end_declaration(self);
}

/* A directive counts wherever it is, but #line marks only follow the files' names and comments. */
static void take_line(source_hasher *self, const char *line)
{
    size_t length = clr_source_token(&line);
    if (*line != '#') {
        for (; length; length = clr_source_token(&line)) {
            take_token(self, line, length);
            line += length;
        }
        return;
    }
    line++;
    length = clr_source_token(&line);
    if (clr_source_token_is(line, length, "line"))
        return;
    clr_text_add(&self->declaration, "# ");
    for (; length; length = clr_source_token(&line)) {
        clr_hash_bytes(&self->whole, line, length);
        clr_hash_bytes(&self->launched_only, line, length);
        line += length;
    }
}

static clr_digest hash_source(const clr_pipeline *pipeline)
{
    source_hasher self = {.pipeline = pipeline,
                          .seen = clr_alloc(pipeline->step_count, sizeof(bool))};
    clr_hash_begin(&self.whole, "source");
    clr_hash_begin(&self.launched_only, "source");
    clr_text line = {0};
    for (const char *at = pipeline->source; *at;) {
        at = clr_source_line(at, &line);
        take_line(&self, clr_text_string(&line));
    }
    end_declaration(&self);
    clr_must(line.failed || self.declaration.failed ? NULL : &self);
    /* If a macro spells a kernel's name, any of the kernels may be that one. */
    bool all_seen = true;
    for (size_t i = 0; i < pipeline->step_count; i++)
        all_seen &= self.seen[i];
    clr_text_free(&line);
    clr_text_free(&self.declaration);
    free(self.seen);
    return clr_hash_end(all_seen ? &self.launched_only : &self.whole);
}

clr_digest clr_kernel_key(const clr_op *op)
{
    static const char *const launch_keys[] = {"defines", "kernel", "global",
                                              "local",   "offset", "steps"};
    static const char *const check_keys[] = {"fill", "expect", "tolerance", "compare"};
    clr_hasher hasher;
    clr_hash_begin(&hasher, "kernel");
    clr_hash_string(&hasher, hash_source(&op->pipeline).hex);
    clr_hash_string(&hasher, op->pipeline.options);
    for (size_t i = 0; i < CLR_COUNT(launch_keys); i++)
        clr_hash_json(&hasher, json_object_get(op->document, launch_keys[i]));
    const json_t *args = json_object_get(op->document, "args");
    for (size_t a = 0; a < json_array_size(args); a++) {
        json_t *arg = clr_must(json_copy(json_array_get(args, a)));
        for (size_t i = 0; i < CLR_COUNT(check_keys); i++)
            json_object_del(arg, check_keys[i]);
        clr_hash_json(&hasher, arg);
        json_decref(arg);
    }
    return clr_hash_end(&hasher);
}
