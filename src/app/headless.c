#include "app/headless.h"

#include "app/interrupt.h"

bool headless_run(Session *session, Error *error)
{
    while (!session_is_over(session) && !scene_controls(session->scene)->paused &&
           !interrupt_is_pending()) {
        if (!session_step(session, error)) {
            return false;
        }
    }
    return true;
}
