#include "support/link/launcher_command.h"

#include "records/base/text.h"
#include "support/base/alloc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char SPACES[] = " \t\r\n";

/* Reads one word and returns where it ends, or NULL if a quote or an escape is left open. */
static const char *read_word(const char *at, clr_text *word)
{
    char quote = 0;
    for (; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at;
        } else if (*at == '\\' && quote != '\'' && (!quote || strchr("\"\\$`", at[1]))) {
            if (!*++at)
                return NULL;
            clr_text_append(word, at, *at != '\n');
        } else {
            clr_text_append(word, at, 1);
        }
    }
    return quote ? NULL : at;
}

char *clr_local_cltuner(void)
{
    char path[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    if (!slash)
        return strdup("cltuner");
    *slash = '\0';
    return clr_format("%s/cltuner", path);
}

/* These join their arguments into a command line for a shell at the other end. */
static bool uses_a_shell(const char *word)
{
    static const char *const launchers[] = {"ssh", "autossh", "dbclient", "rsh", "adb"};
    const char *slash = strrchr(word, '/');
    for (size_t i = 0; i < CLR_COUNT(launchers); i++)
        if (strcmp(slash ? slash + 1 : word, launchers[i]) == 0)
            return true;
    return false;
}

/* Replaces the path with what a shell reads back as that path. A leading ~/ keeps its meaning. */
static char *quote_path(char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    size_t tilde_length = strncmp(path, "~/", 2) == 0 ? 2 : 0;
    if (!path[tilde_length + strspn(path + tilde_length, plain)])
        return path;
    clr_text quoted = {0};
    clr_text_add(&quoted, tilde_length ? "~/'" : "'");
    for (const char *at = path + tilde_length; *at; at++)
        clr_text_append(&quoted, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    clr_text_add(&quoted, "'");
    free(path);
    return clr_must(clr_text_take(&quoted));
}

clrec_status clr_launcher_command(const char *via, const char *worker_path, char ***words,
                                  clrec_error *error)
{
    const char *at = via ? via : "";
    char **list = clr_alloc(strlen(at) + 3, sizeof *list);
    size_t count = 0;
    while (at && *(at += strspn(at, SPACES))) {
        if (strncmp(at, "\\\n", 2) == 0) {
            at += 2;
            continue;
        }
        clr_text word = {0};
        at = read_word(at, &word);
        list[count++] = clr_must(clr_text_take(&word));
    }
    if (!at || (via && !count)) {
        clr_words_free(list);
        return clr_fail(error, CLREC_BAD_INPUT, "--via %s: %s", via ? via : "",
                        at ? "the command is empty" : "a quote or an escape is left open");
    }
    char *program = clr_must(worker_path ? strdup(worker_path)
                             : via       ? strdup("cltuner")
                                         : clr_local_cltuner());
    for (size_t i = 0; i < count; i++)
        if (uses_a_shell(list[i]))
            program = quote_path(program);
    list[count++] = program;
    list[count] = clr_must(strdup("worker"));
    *words = list;
    return CLREC_OK;
}

void clr_words_free(char **words)
{
    for (size_t i = 0; words && words[i]; i++)
        free(words[i]);
    free(words);
}
