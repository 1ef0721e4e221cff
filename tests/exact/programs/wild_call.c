/* Calls through an overwritten pointer, and prints what the handler sees. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static void on_fault(int signal, siginfo_t *info, void *context)
{
    const greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    printf("code %d address %p trap %lld\n", info->si_code, info->si_addr, saved[REG_TRAPNO]);
    exit(signal);
}

int main(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    void (*volatile function)(void) = (void (*)(void))0xdeadbeefdeadbeef;
    function();
}
