#include "app/interrupt.h"

#include "script/guard.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_bool pending, is_prompting, came_at_prompt;

/* NOLINTBEGIN(bugprone-signal-handler): guard_interrupt only touches atomics. */
static void note(int signal_number)
{
    if (guard_interrupt() && signal_number == SIGINT) {
        return;
    }
    if (signal_number == SIGINT && is_prompting) {
        came_at_prompt = true;
    } else if (atomic_exchange(&pending, true)) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}
/* NOLINTEND(bugprone-signal-handler) */

void interrupt_install(void)
{
    struct sigaction action = { .sa_handler = note, .sa_flags = SA_RESTART };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A write past the limit on file sizes then fails, as it does on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupt_is_pending(void)
{
    return pending;
}

void interrupt_raise(void)
{
    pending = true;
}

void interrupt_set_prompting(bool prompting)
{
    is_prompting = prompting;
}

bool interrupt_take_from_prompt(void)
{
    return atomic_exchange(&came_at_prompt, false);
}
