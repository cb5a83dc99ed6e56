#include "tuner/session/state.h"

void clr_session_choose_model(clr_session *session, size_t model)
{
    clr_pool_choose_model(session->pool, model);
    session->hw = clr_pool_hw(session->pool);
}

void clr_session_emit(const clr_session *session, const clr_session_event *event)
{
    if (session->options.on_event)
        session->options.on_event(session->options.context, event);
}

void clr_session_warn(const clr_session *session, const char *message)
{
    clr_session_emit(session,
                     &(clr_session_event){.kind = CLR_SESSION_WARNING, .message = message});
}

void clr_session_emit_result(const clr_session *session, json_t *result)
{
    clr_session_emit(session, &(clr_session_event){.kind = CLR_SESSION_RESULT, .result = result});
    json_decref(result);
}
