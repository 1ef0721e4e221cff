/* Allows only its own system calls and those in ALLOWED, on pain of death. Then it works on in this
 * thread, in a new one that sleeps too, and in a child. */
#include <pthread.h>
#include <sys/wait.h>

#include "../../transparency/programs/filter.h"

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

#ifndef ALLOWED
#define ALLOWED ALLOW(SYS_write)
#endif

enum {
    RSEQ = 334,
    CLONE3 = 435
};

DEFINE_WORK(in_main, 0.3)
DEFINE_WORK(in_thread, 0.3)
DEFINE_WORK(in_child, 0.1)

static void *run_thread(void *unused)
{
    usleep(30000);
    in_thread();
    return unused;
}

int main(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOWED,
        ALLOW(SYS_clone),
        ALLOW(CLONE3),
        ALLOW(RSEQ),
        ALLOW(SYS_set_robust_list),
        ALLOW(SYS_rt_sigaction),
        ALLOW(SYS_brk),
        ALLOW(SYS_getrandom),
        ALLOW(SYS_madvise),
        ALLOW(SYS_futex),
        ALLOW(SYS_clock_nanosleep),
        ALLOW(SYS_wait4),
        ALLOW(SYS_exit),
        ALLOW(SYS_exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    printf("in_main 0.3\nin_thread 0.3\nin_child 0.1\n");
    fflush(stdout);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                &(struct sock_fprog){sizeof steps / sizeof *steps, steps}) == 0);
    CHECK(!fopen("absent", "r"));
    in_main();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_thread, NULL) == 0);
    pthread_join(thread, NULL);
    int status = -1;
    if (fork() == 0)
        in_child();
    else
        CHECK(wait(&status) > 0 && status == 0);
}
