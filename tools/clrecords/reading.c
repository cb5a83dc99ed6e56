#include "tools/clrecords/reading.h"

#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/source/source_root.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

clr_selection clr_cli_selection(const clr_arguments *arguments)
{
    return (clr_selection){
        .name = clr_json_string(arguments->options, "name", NULL),
        .shapes = json_object_get(arguments->options, "shape"),
        .model = clr_json_string(arguments->options, "model", NULL),
    };
}

static void warn_of_damage(void *context, const clrec_error *damage)
{
    clr_cli_warn_of_damage(context, damage->message);
}

clr_damage_sink clr_cli_damage_sink(size_t *count)
{
    *count = 0;
    return (clr_damage_sink){warn_of_damage, count};
}

int clr_cli_print_records(const clr_arguments *arguments, clr_records_printer print)
{
    clr_selected_records selected = {.selection = clr_cli_selection(arguments)};
    if (arguments->operand_count > 1)
        selected.selection.name = arguments->operands[1];
    clr_damage_sink sink = clr_cli_damage_sink(&selected.damaged);
    clrec_error error;
    clrec_status status = clr_store_open(arguments->operands[0], false, &selected.store, &error);
    if (status == CLREC_OK)
        status = clr_select_records(selected.store, &selected.selection, &sink, &selected.records,
                                    &error);
    if (status == CLREC_OK)
        status = print(&selected, clr_json_flag(arguments->options, "json"), &error);
    clr_record_list_clear(&selected.records);
    clr_store_close(selected.store);
    if (status != CLREC_OK)
        return clr_cli_fail(&error);
    return selected.damaged ? CLR_EXIT_FAILED : CLR_EXIT_DONE;
}

void clr_cli_print_text(const clr_text *text)
{
    for (size_t i = 0; i < text->size; i++) {
        unsigned char c = (unsigned char)text->data[i];
        putchar(c < ' ' && c != '\n' ? '?' : c);
    }
}

const char *clr_cli_out_path(const clr_arguments *arguments, const char *otherwise)
{
    const char *out = clr_json_string(arguments->options, "out", otherwise);
    return strcmp(out, "-") == 0 ? NULL : out;
}

clrec_status clr_cli_prepare_out(const char *path, clrec_error *error)
{
    if (!path)
        return CLREC_OK;
    size_t length = clr_path_folder_length(path);
    struct stat info;
    if ((length && !path[length]) || (stat(path, &info) == 0 && S_ISDIR(info.st_mode)))
        return clr_fail(error, CLREC_IO, "cannot write %s: --out takes a file, not a folder", path);
    if (length <= 1)
        return CLREC_OK;
    char *folder = clr_must(strndup(path, length - 1));
    clrec_status status = clr_folder_make(folder, error);
    free(folder);
    return status;
}

clrec_status clr_cli_write_out(const char *path, const clr_text *text, clrec_error *error)
{
    struct stat info;
    if (path && (lstat(path, &info) != 0 || S_ISREG(info.st_mode)))
        return clr_file_publish(path, text->data, text->size, error);
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDOUT_FILENO;
    clrec_status status = CLREC_OK;
    if (fd < 0 || !clr_write_all(fd, text->data, text->size))
        status = clr_fail_errno(error, "cannot write %s", path ? path : "to stdout");
    if (path && fd >= 0)
        close(fd);
    return status;
}
