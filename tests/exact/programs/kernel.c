/* Uses what the engine emulates of the kernel, and prints what it finds. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char **own_arguments;

static void show(const char *what, long result)
{
    printf("%s: %ld %s\n", what, result, result < 0 ? strerror(errno) : "");
}

static void show_mask(int signal)
{
    sigset_t mask;
    stack_t stack;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaltstack(NULL, &stack);
    printf("signal %d, mask %lx, stack %d\n", signal, *(unsigned long *)&mask, stack.ss_flags);
}

static void masks(void)
{
    static char stack[1 << 16];
    sigset_t blocked, waiting;
    sigemptyset(&blocked), sigaddset(&blocked, SIGUSR1), sigaddset(&blocked, SIGHUP);
    sigemptyset(&waiting), sigaddset(&waiting, SIGQUIT);
    struct sigaction action = {.sa_handler = show_mask, .sa_flags = SA_ONSTACK};
    sigaddset(&action.sa_mask, SIGINT);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &action, NULL), sigaction(SIGHUP, &action, NULL);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    raise(SIGUSR1), show("sigsuspend", sigsuspend(&waiting));
    raise(SIGUSR1), show("pselect", pselect(0, NULL, NULL, NULL, NULL, &waiting));
    raise(SIGUSR1), raise(SIGHUP), sigprocmask(SIG_UNBLOCK, &blocked, NULL);

    action.sa_flags = SA_RESETHAND | SA_NODEFER;
    sigaction(SIGALRM, &action, NULL);
    int ends[2];
    show("pipe", pipe(ends));
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
    show("read", read(ends[0], stack, 1));
    show("bad action", syscall(SYS_rt_sigaction, SIGINT, 8, NULL, 8));
    show("uncatchable", sigaction(SIGKILL, &action, NULL));
    show_mask(0), fflush(stdout), raise(SIGALRM);
}

static void identity(void)
{
    char text[4096] = "";
    show("link", readlink("/proc/self/exe", text, sizeof text)), puts(text);
    prctl(PR_GET_NAME, text), puts(text), puts((const char *)getauxval(AT_EXECFN));
    int file = open("/proc/self/exe", O_RDONLY);
    show("descriptor", file), show("size", lseek(file, 0, SEEK_END));
    show("command line", read(open("/proc/self/cmdline", O_RDONLY), text, sizeof text));
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "LD_", 3) == 0 || strstr(*variable, "HANDOVER"))
            puts(*variable);
    }
    struct sigaction action;
    sigaction(SIGSEGV, NULL, &action), show("ignored", action.sa_handler == SIG_IGN), show_mask(0);
}

static void executing(void)
{
    char *arguments[] = {"another name", "identity", NULL};
    pid_t child;
    show("missing", execv("/nonexistent", arguments));
    show("folder", execv("/", arguments));
    show("bad list", syscall(SYS_execve, own_arguments[0], 8, NULL));
    show("spawn", posix_spawn(&child, "/nonexistent", NULL, NULL, arguments, NULL));
    sigset_t mask;
    sigemptyset(&mask), sigaddset(&mask, SIGUSR2), sigprocmask(SIG_BLOCK, &mask, NULL);
    signal(SIGSEGV, SIG_IGN), fflush(stdout);
    execve(own_arguments[0], arguments, (char *[]){"LD_BIND_NOW=1", "LD_UNKNOWN=", NULL});
}

static void *outlive(void *first)
{
    pthread_join(*(pthread_t *)first, NULL);
    puts("last thread");
    return NULL;
}

static void first_thread_ends(void)
{
    static pthread_t first, second;
    first = pthread_self();
    pthread_create(&second, NULL, outlive, &first);
    pthread_exit(NULL);
}

static void alone(void)
{
    show("unshare", unshare(CLONE_THREAD | CLONE_VM));
}

static int returned_by(unsigned char *code, unsigned char *writable, int value)
{
    const unsigned char load_and_return[] = {0xb8, value, 0, 0, 0, 0xc3};
    if (!writable)
        mprotect(code, 1, PROT_READ | PROT_WRITE);
    memcpy(writable ? writable : code, load_and_return, sizeof load_and_return);
    if (!writable)
        mprotect(code, 1, PROT_READ | PROT_EXEC);
    int sum = 0;
    for (int call = 0; call < 3; call++)
        sum += ((int (*)(void))code)();
    return sum;
}

static void generating(void)
{
    const int all = PROT_READ | PROT_WRITE | PROT_EXEC;
    unsigned char *open_page = mmap(NULL, 4096, all, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *guarded = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = memfd_create("code", 0);
    show("size", ftruncate(file, 4096));
    unsigned char *view = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    unsigned char *alias = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (int value = 1; value <= 5; value++) {
        show("open", returned_by(open_page, open_page, value));
        show("guarded", returned_by(guarded, NULL, value));
        show("aliased", returned_by(view, alias, value));
    }
    /* incb 1(%rip); mov $0, %eax; ret: it rewrites its own next instruction. */
    const unsigned char counter[] = {0xfe, 0x05, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
    memcpy(open_page, counter, sizeof counter);
    for (int call = 0; call < 3; call++)
        show("rewritten", ((int (*)(void))open_page)());
}

static void leaking(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 20});
    while (dup(STDOUT_FILENO) >= 0)
        continue;
    show("last", dup(STDOUT_FILENO));
    show("clock", clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0}));
}

static void using_gs(void)
{
    __asm__ volatile("mov %%gs:0, %%rax" ::: "rax");
}

int main(int count, char **arguments)
{
    const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"masks", masks},         {"identity", identity},
                     {"executing", executing}, {"first thread ends", first_thread_ends},
                     {"alone", alone},         {"generating", generating},
                     {"leaking", leaking},     {"using gs", using_gs}};
    own_arguments = arguments;
    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++) {
        if (strcmp(arguments[count - 1], scenarios[index].name) == 0)
            scenarios[index].run();
    }
    return 0;
}
