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
    bool is_guess; /* it left questions open when it was last preprocessed */
    const char *macros, *compiler;
} clr_code_entry;

static json_t *answers_of(clr_code_table *table, const char *compiler)
{
    if (!table->answers)
        table->answers = clr_must(json_object());
    if (!json_object_get(table->answers, compiler))
        json_object_set_new(table->answers, compiler, json_object());
    return clr_must(json_object_get(table->answers, compiler));
}

/* Returns NULL if the preprocessor gave up. Adds the open questions to `questions`, if given. */
static char *preprocess(clr_code_table *table, clr_code_entry *entry, json_t *questions)
{
    clr_preprocess_input input = {.options = table->pipeline->options,
                                  .macros = entry->macros,
                                  .source = table->pipeline->source,
                                  .answers = answers_of(table, entry->compiler)};
    clr_text text = {0};
    json_t *open = clr_must(json_object());
    char *code = clr_preprocess(&input, &text, open) ? clr_must(clr_text_take(&text)) : NULL;
    entry->is_guess = json_object_size(open) > 0;
    if (questions && json_object_update(questions, open) != 0)
        clr_must(NULL);
    json_decref(open);
    clr_text_free(&text);
    return code;
}

/* The key in `by_code`. */
static uint64_t code_key(const clr_code_entry *entry, const char *code)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, code ? "code" : "code in doubt");
    clr_hash_string(&hasher, entry->compiler);
    clr_hash_string(&hasher, code ? code : entry->id.hex);
    clr_digest digest = clr_hash_end(&hasher);
    return clr_digest_prefix(&digest);
}

static void index_codes_again(clr_code_table *table)
{
    clr_map_clear(&table->by_code);
    for (size_t i = table->count; i--;) {
        char *code = preprocess(table, &table->entries[i], NULL);
        clr_must(clr_map_put(&table->by_code, code_key(&table->entries[i], code), i + 1));
        free(code);
    }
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

/* Takes over `code`. Returns the new entry's index plus one. */
static size_t append(clr_code_table *table, clr_code_entry entry, uint64_t key, char *code)
{
    entry.macros = clr_must(clr_arena_copy(&table->texts, entry.macros, strlen(entry.macros)));
    /* The key of its answers serves as the one copy of each compiler's name. */
    entry.compiler = json_object_iter_key(json_object_iter_at(table->answers, entry.compiler));
    table->entries = clr_grow(table->entries, table->count, sizeof entry);
    table->entries[table->count++] = entry;
    clr_must(clr_map_put(&table->by_code, key, table->count));
    free(table->newest_code);
    table->newest_code = code;
    if (entry.is_guess) {
        free(code);
        table->newest_code = NULL;
    }
    return table->count;
}

/* Sets *found to the index plus one of an entry that surely has this code, or else of a new one. */
static clrec_status find_or_add(clr_code_table *table, const clr_launch *launch, size_t *found,
                                clrec_error *error)
{
    clr_code_entry wanted = {
        .id = launch->build_key, .macros = launch->macros, .compiler = launch->compiler};
    clrec_status status = CLREC_OK;
    for (bool in_doubt = true; in_doubt && status == CLREC_OK;) {
        json_t *questions = clr_must(json_object());
        char *code = preprocess(table, &wanted, questions);
        uint64_t key = code_key(&wanted, code);
        *found = (size_t)clr_map_get(&table->by_code, key);
        if (*found && table->entries[*found - 1].is_guess)
            free(preprocess(table, &table->entries[*found - 1], questions));
        in_doubt = *found && json_object_size(questions);
        if (*found)
            free(code);
        else
            *found = append(table, wanted, key, code);
        if (in_doubt)
            status = ask(table, wanted.compiler, questions, error);
        json_decref(questions);
    }
    return status;
}

clrec_status clr_code_table_id(clr_code_table *table, const clr_launch *launch, clr_digest *id,
                               clrec_error *error)
{
    uint64_t build_key = clr_digest_prefix(&launch->build_key);
    size_t found = (size_t)clr_map_get(&table->by_build_key, build_key);
    if (!found) {
        CLR_TRY(find_or_add(table, launch, &found, error));
        clr_must(clr_map_put(&table->by_build_key, build_key, found));
    }
    *id = table->entries[found - 1].id;
    return CLREC_OK;
}

clrec_status clr_code_table_text(clr_code_table *table, const clr_digest *id, char **code,
                                 clrec_error *error)
{
    size_t found = (size_t)clr_map_get(&table->by_build_key, clr_digest_prefix(id));
    clr_code_entry entry = table->entries[found - 1];
    *code = NULL;
    if (strcmp(entry.compiler, CLR_DRIVER_COMPILER) != 0)
        return CLREC_OK;
    if (found == table->count && table->newest_code) {
        *code = clr_must(strdup(table->newest_code));
        return CLREC_OK;
    }
    clrec_status status = CLREC_OK;
    do {
        json_t *questions = clr_must(json_object());
        *code = preprocess(table, &entry, questions);
        if (entry.is_guess) {
            free(*code);
            *code = NULL;
            status = ask(table, entry.compiler, questions, error);
        }
        json_decref(questions);
    } while (entry.is_guess && status == CLREC_OK);
    return status;
}

void clr_code_table_clear(clr_code_table *table)
{
    free(table->entries);
    clr_arena_free(&table->texts);
    free(table->newest_code);
    clr_map_clear(&table->by_build_key);
    clr_map_clear(&table->by_code);
    json_decref(table->answers);
    *table = (clr_code_table){0};
}
