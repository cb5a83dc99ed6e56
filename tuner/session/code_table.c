/*
 * Asking the driver costs a build, so codes are first compared on the preprocessor's guesses. It is
 * asked only when two then look the same, and that is needed before they count as the same.
 */
#include "tuner/session/code_table.h"

#include "support/base/alloc.h"
#include "tuner/session/binary_cache.h"
#include "tuner/share/preprocess.h"

#include <stdlib.h>
#include <string.h>

typedef struct clr_code_entry {
    clr_digest id;
    char *macros, *compiler;
} clr_code_entry;

static json_t *answers_of(clr_code_table *table, const char *compiler)
{
    if (!table->answers)
        table->answers = clr_must(json_object());
    if (!json_object_get(table->answers, compiler))
        json_object_set_new(table->answers, compiler, json_object());
    return clr_must(json_object_get(table->answers, compiler));
}

static bool preprocess(clr_code_table *table, const clr_code_entry *entry, clr_text *code,
                       json_t *questions)
{
    clr_preprocess_input input = {.options = table->pipeline->options,
                                  .macros = entry->macros,
                                  .source = table->pipeline->source,
                                  .answers = answers_of(table, entry->compiler)};
    return clr_preprocess(&input, code, questions);
}

/* The key in `by_code`. `questions` may be NULL. */
static uint64_t code_key(clr_code_table *table, const clr_code_entry *entry, json_t *questions)
{
    clr_text code = {0};
    json_t *ignored = clr_must(json_object());
    bool known = preprocess(table, entry, &code, questions ? questions : ignored);
    clr_hasher hasher;
    clr_hash_begin(&hasher, known ? "code" : "code in doubt");
    clr_hash_string(&hasher, entry->compiler);
    clr_hash_string(&hasher, known ? clr_text_string(&code) : entry->id.hex);
    clr_digest digest = clr_hash_end(&hasher);
    clr_text_free(&code);
    json_decref(ignored);
    return clr_digest_prefix(&digest);
}

static void index_codes_again(clr_code_table *table)
{
    clr_map_clear(&table->by_code);
    for (size_t i = table->count; i--;)
        clr_must(clr_map_put(&table->by_code, code_key(table, &table->entries[i], NULL), i + 1));
}

static clr_job *question_job(clr_code_table *table, const char *compiler, json_t *questions)
{
    clr_job *job = clr_job_create("kernel_names", NULL);
    json_object_set_new(job->request, "compiler", json_string(compiler));
    json_object_set_new(job->request, "options", json_string(table->pipeline->options));
    clr_text source = {0};
    clr_questions_source(questions, &source);
    clr_binary_cache_attach(table->session, &source, job);
    clr_text_free(&source);
    job->needs_driver = true;
    return job;
}

/* Workers with different drivers might answer differently, so then nothing has an answer. */
static clrec_status ask(clr_code_table *table, const char *compiler, json_t *questions,
                        clrec_error *error)
{
    clr_pool *pool = table->session->pool;
    json_t *answers = answers_of(table, compiler);
    clr_job *job = question_job(table, compiler, questions);
    clrec_status status = clr_pool_has_one_driver(pool) ? clr_pool_run(pool, job, error) : CLREC_OK;
    clr_questions_answer(questions, job->binary.data, answers);
    clr_job_destroy(job);
    bool as_guessed = true;
    const char *question;
    json_t *unused;
    json_object_foreach (questions, question, unused)
        as_guessed &= json_is_false(json_object_get(answers, question));
    if (!as_guessed)
        index_codes_again(table);
    return status;
}

/* Sets *found to the index plus one of an entry that surely has this code. Else 0, and *key. */
static clrec_status find(clr_code_table *table, const clr_code_entry *wanted, uint64_t *key,
                         size_t *found, clrec_error *error)
{
    clrec_status status = CLREC_OK;
    for (bool in_doubt = true; in_doubt && status == CLREC_OK;) {
        json_t *questions = clr_must(json_object());
        *key = code_key(table, wanted, questions);
        *found = (size_t)clr_map_get(&table->by_code, *key);
        if (*found)
            code_key(table, &table->entries[*found - 1], questions);
        in_doubt = *found && json_object_size(questions);
        if (in_doubt)
            status = ask(table, wanted->compiler, questions, error);
        json_decref(questions);
    }
    return status;
}

static clrec_status add(clr_code_table *table, const clr_launch *launch, size_t *found,
                        clrec_error *error)
{
    clr_code_entry entry = {launch->build_key, clr_must(strdup(launch->macros)),
                            clr_must(strdup(launch->compiler))};
    uint64_t key;
    clrec_status status = find(table, &entry, &key, found, error);
    if (status != CLREC_OK || *found) {
        free(entry.macros);
        free(entry.compiler);
        return status;
    }
    table->entries = clr_grow(table->entries, table->count, sizeof entry);
    table->entries[table->count] = entry;
    *found = ++table->count;
    clr_must(clr_map_put(&table->by_code, key, *found));
    return CLREC_OK;
}

clrec_status clr_code_table_id(clr_code_table *table, const clr_launch *launch, clr_digest *id,
                               clrec_error *error)
{
    uint64_t build_key = clr_digest_prefix(&launch->build_key);
    size_t found = (size_t)clr_map_get(&table->by_build_key, build_key);
    if (!found) {
        CLR_TRY(add(table, launch, &found, error));
        clr_must(clr_map_put(&table->by_build_key, build_key, found));
    }
    *id = table->entries[found - 1].id;
    return CLREC_OK;
}

clrec_status clr_code_table_text(clr_code_table *table, const clr_digest *id, char **code,
                                 clrec_error *error)
{
    const clr_code_entry *entry =
        &table->entries[clr_map_get(&table->by_build_key, clr_digest_prefix(id)) - 1];
    clrec_status status = CLREC_OK;
    *code = NULL;
    for (bool more = strcmp(entry->compiler, CLR_DRIVER_COMPILER) == 0;
         more && status == CLREC_OK;) {
        json_t *questions = clr_must(json_object());
        clr_text text = {0};
        bool known = preprocess(table, entry, &text, questions);
        more = json_object_size(questions) > 0;
        if (more)
            status = ask(table, entry->compiler, questions, error);
        else if (known)
            *code = clr_must(clr_text_take(&text));
        clr_text_free(&text);
        json_decref(questions);
    }
    return status;
}

void clr_code_table_clear(clr_code_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->entries[i].macros);
        free(table->entries[i].compiler);
    }
    free(table->entries);
    clr_map_clear(&table->by_build_key);
    clr_map_clear(&table->by_code);
    json_decref(table->answers);
    *table = (clr_code_table){0};
}
