/* Uses files in known ways. The argument names a scene. */
#define _GNU_SOURCE
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#include "../../work.h"

enum {
    INHERITED = 50
};

static char block[1 << 20];

static int create(const char *path)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(descriptor >= 0);
    return descriptor;
}

DISTINCT static void use_posix(void)
{
    int descriptor = create("é raw.bin");
    for (int count = 0; count < 3; count++)
        CHECK(write(descriptor, block, sizeof block) > 0); /* three blocks */
    CHECK(pwrite(descriptor, block, 100, 0) == 100);
    int copy = dup(descriptor);
    CHECK(writev(copy, (struct iovec[]){{block, 10}, {block, 20}}, 2) == 30);
    CHECK(pread(copy, block, 5000, 0) == 5000);
    struct aiocb request = {.aio_fildes = copy, .aio_buf = block, .aio_nbytes = 700};
    CHECK(aio_read(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        usleep(100);
    CHECK(aio_return(&request) == 700);
    close(copy);
    close(descriptor);
    struct stat status;
    CHECK(stat("./sub/../é raw.bin", &status) != 0 && errno == ENOENT);
    const char *volatile unreadable = (const char *)8;
    CHECK(open(unreadable, O_RDONLY) < 0 && errno == EFAULT);

    /* These get the numbers that the file had. */
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(write(ends[0], block, 77) == 77 && read(ends[1], block, 77) == 77);
}

DISTINCT static void use_streams(void)
{
    FILE *text = fopen("text", "w+");
    for (int line = 0; line < 10000; line++)
        fprintf(text, "%9d\n", line);
    rewind(text);
    while (getc_unlocked(text) != EOF)
        continue;
    fclose(text);
    FILE *wide = fopen("wide", "w");
    fputws(L"four", wide);
    fclose(wide);
    fputs("left for exit", fopen("unclosed", "w"));
}

DISTINCT static void write_steps(void)
{
    for (int step = 0; step < 12; step++) {
        char path[40];
        snprintf(path, sizeof path, "run7_step%d.nc", step);
        int descriptor = create(path);
        for (int pass = 0; pass < 2; pass++)
            CHECK(pwrite(descriptor, block, sizeof block, 0) > 0);
        close(descriptor);
    }
}

DISTINCT static void write_in_pieces(size_t size)
{
    int descriptor = create("pieces");
    for (size_t done = 0; done < sizeof block; done += size)
        CHECK(write(descriptor, block, size) > 0); /* a piece */
}

static void use_many(void)
{
    for (int count = 0; count < 20000; count++) {
        char path[] = {'x',
                       'a' + count % 26,
                       '/',
                       'a' + count / 26 % 26,
                       'a' + count / 676 % 26,
                       'a' + count / 17576,
                       0};
        CHECK(access(path, F_OK) != 0);
    }
    CHECK(write(create("result"), block, 1000) == 1000);
}

static void *write_in_thread(void *path)
{
    int descriptor = create(path);
    for (int count = 0; count < 500; count++)
        CHECK(write(descriptor, block, 10) == 10); /* in a thread */
    return NULL;
}

/* The child of vfork reuses the numbers of its parent's descriptors. */
static void use_family(char *program)
{
    pthread_t threads[2];
    for (int index = 0; index < 2; index++)
        pthread_create(&threads[index], NULL, write_in_thread, index ? "thread1" : "thread2");
    for (int index = 0; index < 2; index++)
        pthread_join(threads[index], NULL);
    CHECK(dup2(create("inherited"), INHERITED) == INHERITED);
    CHECK(write(INHERITED, block, 100) == 100);
    int own = create("parent");
    if (vfork() == 0) { // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        close(own);     // NOLINT(clang-analyzer-unix.Vfork)
        _exit(create("child") != own);
    }
    wait(NULL);
    CHECK(write(own, block, 7) == 7);
    execl(program, program, "successor", NULL);
}

static int log_file;
static volatile int logged;

static void log_signal(int number)
{
    (void)number;
    logged += write(log_file, block, 1) == 1;
}

/* Each depth is a new stack, for the handler too. */
DISTINCT static void write_at_depth(int descriptor, int depth)
{
    if (depth > 0)
        write_at_depth(descriptor, depth - 1);
    CHECK(write(descriptor, block, 1) == 1);
}

static void write_under_signals(void)
{
    log_file = create("log");
    signal(SIGALRM, log_signal);
    ualarm(100, 100);
    for (int round = 0; round < 100; round++)
        write_at_depth(create("deep"), 199);
    signal(SIGALRM, SIG_IGN);
    printf("%d", logged);
}

int main(int count, char **words)
{
    const char *scene = words[count - 1];
    if (strcmp(scene, "many") == 0) {
        use_many();
    } else if (strcmp(scene, "family") == 0) {
        use_family(words[0]);
    } else if (strcmp(scene, "successor") == 0) {
        CHECK(write(INHERITED, block, 20) == 20);
        CHECK(write(open("thread1", O_WRONLY | O_APPEND), block, 5) == 5);
        work(0.3);
        raise(SIGKILL);
    } else if (strcmp(scene, "signals") == 0) {
        write_under_signals();
    } else if (strcmp(scene, "all") == 0) {
        use_posix();
        pid_t child = fork();
        if (child == 0) {
            write_steps();
            _exit(0);
        }
        waitpid(child, NULL, 0);
        use_streams();
    } else {
        write_in_pieces((size_t)atol(scene));
    }
}
