#include "tuner/session/binary_cache.h"

#include "support/base/alloc.h"
#include "support/driver/native.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_REMEMBERED = 1024, MAX_REMEMBERED_BYTES = 64 << 20 };

typedef struct clr_read_binary {
    uint64_t id;
    clr_text bytes;
    json_t *notes;
} read_binary;

static uint64_t id_of(const clr_binary *binary)
{
    return clr_digest_prefix(&binary->key) ^ clr_digest_prefix(&binary->sha256);
}

static void forget_read(clr_session *session)
{
    for (size_t i = 0; i < session->read_count; i++) {
        clr_text_free(&session->read[i].bytes);
        json_decref(session->read[i].notes);
    }
    free(session->read);
    session->read = NULL;
    session->read_count = session->read_bytes = 0;
}

/*
 * Many trials can share a binary, and reading one means hashing it, so it is remembered. The result
 * lasts until the next call. NULL if the binary is damaged.
 */
static const read_binary *read_once(clr_session *session, const clr_binary *binary)
{
    read_binary fresh = {.id = id_of(binary)};
    for (size_t i = 0; i < session->read_count; i++)
        if (session->read[i].id == fresh.id)
            return &session->read[i];
    if (clr_store_get_binary(session->store, binary, &fresh.bytes, &fresh.notes, NULL) !=
        CLREC_OK) {
        clr_text_free(&fresh.bytes);
        return NULL;
    }
    if (session->read_count == MAX_REMEMBERED || session->read_bytes > MAX_REMEMBERED_BYTES)
        forget_read(session);
    session->read = clr_grow(session->read, session->read_count, sizeof fresh);
    session->read[session->read_count] = fresh;
    session->read_bytes += fresh.bytes.size;
    return &session->read[session->read_count++];
}

void clr_binary_cache_mark_unused(clr_session *session, const clr_binary *binary)
{
    if (clr_map_get(&session->is_unused, id_of(binary)))
        return;
    clr_must(clr_map_put(&session->is_unused, id_of(binary), 1));
    session->unused = clr_grow(session->unused, session->unused_count, sizeof *binary);
    session->unused[session->unused_count++] = *binary;
}

clrec_status clr_binary_cache_put(clr_session *session, const clr_job *job, clrec_error *error)
{
    if (!job->binary.size)
        return CLREC_OK;
    json_t *notes = clr_must(json_pack("{sO*so*}", "launched", job->launched, "kept",
                                       session->options.keep_all ? json_true() : NULL));
    clr_binary binary;
    clrec_status status =
        clr_store_put_binary(session->store, &job->program, job->identity,
                             clr_binary_kind_of(job->binary.data, job->binary.size),
                             job->binary.data, job->binary.size, notes, &binary, error);
    json_decref(notes);
    if (status == CLREC_OK && !session->options.keep_all)
        clr_binary_cache_mark_unused(session, &binary);
    return status;
}

static bool covers(const json_t *launched, const json_t *code_keys)
{
    for (size_t i = 0; launched && i < json_array_size(code_keys); i++)
        if (!json_object_get(launched, json_string_value(json_array_get(code_keys, i))))
            return false;
    return true;
}

bool clr_binaries_cover(const clr_binaries *binaries, const json_t *code_keys)
{
    return clr_binaries_best(binaries) && covers(binaries->launched, code_keys);
}

static size_t list(clr_session *session, const clr_digest *build_key,
                   clr_binary stored[CLR_MAX_BINARIES])
{
    clr_digest key = clr_binary_key(build_key, clr_pool_identity(session->pool));
    size_t count = 0;
    bool listed = session->store &&
                  clr_store_find_binaries(session->store, &key, stored, &count, NULL) == CLREC_OK;
    return listed ? count : 0;
}

void clr_binary_cache_find(clr_session *session, const clr_digest *build_key,
                           const json_t *code_keys, clr_binaries *found)
{
    clr_binary stored[CLR_MAX_BINARIES];
    size_t count = list(session, build_key, stored);
    *found = (clr_binaries){0};
    for (size_t i = 0; i < count; i++) {
        clr_text *place = &found->of_kind[stored[i].kind];
        if (place->size && covers(found->launched, code_keys))
            continue;
        const read_binary *intact = read_once(session, &stored[i]);
        if (!intact) {
            clr_binary_cache_mark_unused(session, &stored[i]);
            continue;
        }
        clr_text_free(place);
        clr_text_append(place, intact->bytes.data, intact->bytes.size);
        clr_must(clr_text_reserve(place, 0));
        json_decref(found->launched);
        found->launched = json_incref(json_object_get(intact->notes, "launched"));
    }
}

void clr_binary_cache_mark_all_unused(clr_session *session, const clr_digest *build_key)
{
    clr_binary stored[CLR_MAX_BINARIES];
    for (size_t i = list(session, build_key, stored); i--;)
        clr_binary_cache_mark_unused(session, &stored[i]);
}

const clr_text *clr_binaries_best(const clr_binaries *binaries)
{
    const clr_text *native = &binaries->of_kind[CLR_BINARY_NATIVE];
    const clr_text *portable = &binaries->of_kind[CLR_BINARY_PORTABLE];
    return native->size ? native : portable->size ? portable : NULL;
}

clr_binaries clr_binaries_copy(const clr_binaries *binaries)
{
    clr_binaries copy = {.launched = json_incref(binaries->launched)};
    for (size_t i = 0; i < CLR_COUNT(binaries->of_kind); i++)
        if (binaries->of_kind[i].size)
            clr_text_append(&copy.of_kind[i], binaries->of_kind[i].data, binaries->of_kind[i].size);
    if (binaries->why_no_cubin)
        copy.why_no_cubin = clr_must(strdup(binaries->why_no_cubin));
    return copy;
}

void clr_binaries_clear(clr_binaries *binaries)
{
    for (size_t i = 0; i < CLR_COUNT(binaries->of_kind); i++)
        clr_text_free(&binaries->of_kind[i]);
    json_decref(binaries->launched);
    free(binaries->why_no_cubin);
    *binaries = (clr_binaries){0};
}

void clr_binary_cache_attach(const clr_session *session, const clr_text *binary, clr_job *job)
{
    job->payload_driver = clr_pool_identity(session->pool)->driver_key;
    if (!binary)
        return;
    clr_text_append(&job->payload, binary->data, binary->size);
    clr_must(job->payload.data);
}

static bool is_kept(const clr_session *session, const clr_binary *binary)
{
    clr_text bytes = {0};
    json_t *notes = NULL;
    bool kept = clr_store_get_binary(session->store, binary, &bytes, &notes, NULL) == CLREC_OK &&
                (session->options.keep_all || clr_json_flag(notes, "kept"));
    clr_text_free(&bytes);
    json_decref(notes);
    return kept;
}

clrec_status clr_binary_cache_sweep(clr_session *session, const char *name, clrec_error *error)
{
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < session->unused_count && status == CLREC_OK; i++)
        if (!is_kept(session, &session->unused[i]))
            status = clr_store_drop_binary(session->store, name, &session->unused[i], error);
    clr_binary_cache_clear(session);
    return status;
}

void clr_binary_cache_clear(clr_session *session)
{
    forget_read(session);
    clr_map_clear(&session->is_unused);
    free(session->unused);
    session->unused = NULL;
    session->unused_count = 0;
}
