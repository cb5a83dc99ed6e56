#include "tuner/session/binary_cache.h"

#include "support/base/alloc.h"
#include "support/driver/native.h"

#include <stdlib.h>

void clr_binary_cache_mark_unused(clr_session *session, const clr_binary *binary)
{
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
        clr_text bytes = {0};
        json_t *notes = NULL;
        clrec_status status =
            clr_store_get_binary(session->store, &stored[i], &bytes, &notes, NULL);
        if (status == CLREC_OK) {
            clr_text_free(place);
            *place = bytes;
            json_decref(found->launched);
            found->launched = json_incref(json_object_get(notes, "launched"));
        } else {
            clr_text_free(&bytes);
            clr_binary_cache_mark_unused(session, &stored[i]);
        }
        json_decref(notes);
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

void clr_binaries_clear(clr_binaries *binaries)
{
    for (size_t i = 0; i < CLR_COUNT(binaries->of_kind); i++)
        clr_text_free(&binaries->of_kind[i]);
    json_decref(binaries->launched);
    binaries->launched = NULL;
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
    free(session->unused);
    session->unused = NULL;
    session->unused_count = 0;
    return status;
}
