#include "tuner/audit/simulator_log.h"

#include "records/base/error.h"

#include <stdio.h>
#include <string.h>

/* The first row that fits a message's first line says what it is. */
static const struct {
    const char *start, *part;
    clr_finding finding;
} MESSAGES[] = {
    {"Read-write data race", "local memory", CLR_FINDING_LOCAL_RACE},
    {"Write-write data race", "local memory", CLR_FINDING_LOCAL_RACE},
    {"Read-write data race", "", CLR_FINDING_GLOBAL_RACE},
    {"Write-write data race", "", CLR_FINDING_GLOBAL_RACE},
    {"Invalid read of size", "global memory", CLR_FINDING_BUFFER_OVERRUN},
    {"Invalid write of size", "global memory", CLR_FINDING_BUFFER_OVERRUN},
    {"Invalid read of size", "", CLR_FINDING_ARRAY_OVERRUN},
    {"Invalid write of size", "", CLR_FINDING_ARRAY_OVERRUN},
    {"Index (", "exceeds static array size", CLR_FINDING_ARRAY_OVERRUN},
    {"Invalid memory ", "not aligned", CLR_FINDING_MISALIGNED},
    {"Work-group divergence detected", "", CLR_FINDING_DIVERGENCE},
    {"Work-item finished without waiting", "", CLR_FINDING_DIVERGENCE},
    {"Uninitialized value written", "", CLR_FINDING_UNSET_STORED},
    {"Uninitialized ", "", CLR_FINDING_UNSET_USED},
    {"Controlflow depends on uninitialized", "", CLR_FINDING_UNSET_USED},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static unsigned finding_of(const char *line, size_t size)
{
    for (size_t i = 0; i < CLR_COUNT(MESSAGES); i++)
        if (starts_with(line, MESSAGES[i].start) &&
            memmem(line, size, MESSAGES[i].part, strlen(MESSAGES[i].part)))
            return MESSAGES[i].finding;
    return 0;
}

/* The first place that a message names, in lines that are indented or empty, or NULL. */
static const char *find_place(const char *at)
{
    while (*at == '\n' && (at[1] == '\t' || at[1] == '\n')) {
        if (starts_with(at, "\n\tAt line "))
            return at + strlen("\n\tAt ");
        at += 1 + strcspn(at + 1, "\n");
    }
    return NULL;
}

/* An address means nothing outside that one run. */
static void describe(clr_simulator_report *report, const char *line, size_t size)
{
    const char *address = memmem(line, size, " address 0x", strlen(" address 0x"));
    const char *place = find_place(line + size);
    size_t shown = address ? (size_t)(address - line) : size;
    size_t place_size = place ? strcspn(place, "\n") : 0;
    place_size -= place_size && place[place_size - 1] == ':';
    snprintf(report->message, sizeof report->message, "%.*s%s%.*s", shown < 150 ? (int)shown : 150,
             line, place ? ", " : "", place_size < 150 ? (int)place_size : 150, place ? place : "");
}

clr_simulator_report clr_simulator_log_read(const char *log, unsigned ignored)
{
    clr_simulator_report report = {0};
    for (const char *line = log; *line && !report.gave_up;) {
        size_t size = strcspn(line, "\n");
        unsigned finding = finding_of(line, size) & ~ignored;
        if (finding && !report.findings)
            describe(&report, line, size);
        report.findings |= finding;
        /* What follows may be due to the work that it left undone. */
        report.gave_up = starts_with(line, "OCLGRIND FATAL ERROR");
        line += size + (line[size] != '\0');
    }
    return report;
}
