#include "tuner/session/conditions.h"

#include "records/base/json.h"
#include "support/text/label.h"

void clr_conditions_note(const clr_session *session, json_t *notes)
{
    if (session->cold_cache)
        json_object_set_new(notes, "cold_cache", json_true());
    if (session->max_launch_ns)
        json_object_set_new(notes, "max_launch_ns", json_integer(session->max_launch_ns));
}

bool clr_conditions_match(const clr_session *session, const clr_record *record)
{
    return clr_json_flag(record->notes, "cold_cache") == session->cold_cache &&
           clr_json_int(record->notes, "max_launch_ns", 0) == session->max_launch_ns;
}

bool clr_run_is_too_long(const clr_session *session, double time_ns, size_t step_count)
{
    return session->max_launch_ns && time_ns > (double)session->max_launch_ns * (double)step_count;
}

double clr_long_launch_ns(const clr_session *session, const clr_problem *problem,
                          const json_t *params, double time_ns)
{
    clr_launch *launch = NULL;
    bool is_too_long = clr_run_is_too_long(session, time_ns, 1) &&
                       clr_problem_launch(problem, params, &launch, NULL) == CLREC_OK &&
                       clr_run_is_too_long(session, time_ns, launch->step_count);
    double launch_ns = is_too_long ? time_ns / (double)launch->step_count : 0;
    clr_launch_destroy(launch);
    return launch_ns;
}

void clr_warn_of_long_launches(const clr_session *session, const json_t *shape, double shortest_ns,
                               const char *consequence)
{
    clr_text text = {0};
    clr_text_add(&text, "no variant that was tried is short enough for --max-launch-ms");
    clr_text_add(&text, json_object_size(shape) ? " at " : "");
    clr_json_assignments(&text, shape);
    if (shortest_ns > 0)
        clr_text_printf(&text, "; the shortest needs %s", clr_label_time(shortest_ns).text);
    clr_text_add(&text, consequence);
    clr_session_warn(session, clr_text_string(&text));
    clr_text_free(&text);
}
