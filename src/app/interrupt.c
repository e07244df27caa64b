#include "app/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t pending;

static void note(int signal_number)
{
    (void)signal_number;
    pending = 1;
}

void interrupt_install(void)
{
    struct sigaction action = { .sa_handler = note, .sa_flags = SA_RESETHAND | SA_RESTART };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupt_is_pending(void)
{
    return pending;
}
