#include "support/process/process.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <unistd.h>

/* Starts a shell script in its own group, and returns a socket that is its stdin and stdout. */
static int start_script(char *script, clr_process *process)
{
    int ends[2];
    cr_assert(clr_process_socket_pair(ends));
    clr_process_options options = {.name = "sh",
                                   .streams = {ends[1], ends[1], CLR_NULL_STREAM},
                                   .parent_death_signal = SIGKILL,
                                   .own_group = true};
    clrec_status status = clr_process_fork(&options, process, NULL);
    if (status == CLREC_OK && !process->pid)
        clr_process_exec((char *[]){(char[]){"sh"}, (char[]){"-c"}, script, NULL});
    cr_assert_eq(status, CLREC_OK);
    close(ends[1]);
    return ends[0];
}

Test(process, a_running_child_is_not_reaped_and_a_killed_one_names_its_signal)
{
    clr_process process;
    clr_process_end end;
    int socket = start_script((char[]){"read line"}, &process);
    cr_assert_not(clr_process_reap(&process, 5, &end));
    clr_process_signal(&process, SIGKILL);
    cr_assert(clr_process_reap(&process, CLR_WAIT_FOREVER, &end));
    cr_assert_eq(process.pid, 0);
    cr_assert_eq(end.exit_code, 137);
    clr_process_end_text how = clr_process_describe_end(end);
    cr_assert_str_eq(how.text, "signal 9, Killed");
    close(socket);
}

Test(process, reaping_gives_the_exit_status_and_ends_the_rest_of_the_group, .timeout = 100)
{
    clr_process process;
    clr_process_end end;
    int socket = start_script((char[]){"sleep 200 & exit 3"}, &process);
    cr_assert(clr_process_reap(&process, CLR_WAIT_FOREVER, &end));
    clr_process_end_text how = clr_process_describe_end(end);
    cr_assert_str_eq(how.text, "exit status 3");
    char byte;
    cr_assert_eq(read(socket, &byte, 1), 0, "sleep has the other end open until it dies");
    close(socket);
}

Test(process, sockets_do_not_take_the_number_of_a_closed_stream)
{
    int ends[2];
    close(STDIN_FILENO);
    cr_assert(clr_process_socket_pair(ends));
    cr_assert(ends[0] > STDERR_FILENO && ends[1] > STDERR_FILENO);
}
