#include "sampler/process/watcher_link.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/local_socket.h"
#include "sampler/kernel.h"
#include "sampler/process/image.h"
#include "sampler/process/output.h"
#include "sampler/process/settings.h"

/* Gives up on a `sonde record` that is stopped or stuck, and the program then runs unsampled. */
static bool is_granted(long link)
{
    enum {
        PATIENCE_IN_SECONDS = 10
    };
    struct pollfd source = {.fd = (int)link, .events = POLLIN};
    struct timespec patience = {.tv_sec = PATIENCE_IN_SECONDS};
    char answer;
    return raw_syscall(SYS_ppoll, &source, 1, &patience, NULL, 0) > 0 &&
           raw_syscall(SYS_read, link, &answer, sizeof answer) > 0;
}

static bool send_message(enum message_kind kind, int error, int task)
{
    long link = settings.watcher && !has_own_filter()
                    ? local_socket_connect(settings.watcher, SOCK_SEQPACKET | SOCK_NONBLOCK)
                    : -1;
    if (link < 0)
        return false;
    struct watcher_message message = {.kind = kind,
                                      .error = error,
                                      .task = task,
                                      .status_address = (uintptr_t)&image.status,
                                      .start = image.status.start,
                                      .monotonic_start = image.monotonic_start,
                                      .deadline = image.deadline,
                                      .earlier_user_time = image.earlier.user,
                                      .earlier_system_time = image.earlier.system,
                                      .roots = image.stacks.modules.roots};
    memcpy(message.file_name, output_name(), strlen(output_name()));
    bool is_sent = raw_syscall(SYS_sendto, link, &message, sizeof message, MSG_NOSIGNAL, 0, 0) > 0;
    if (kind == MESSAGE_STATIC_EXEC || kind == MESSAGE_STATIC_CHILD)
        is_sent = is_sent && is_granted(link);
    raw_syscall(SYS_close, link);
    return is_sent;
}

bool watcher_announce(void)
{
    return send_message(MESSAGE_STARTED, 0, 0);
}

bool watcher_follow(enum message_kind kind, int task)
{
    return send_message(kind, 0, task);
}

void watcher_report_failure(int error)
{
    static const char before[] = "sonde: cannot write to ";
    static const char after[] = "; the program goes on unrecorded.\n"
                                "Check the space, quota and permissions there, on every host.\n";
    static bool has_reported;
    if (!take_flag(&has_reported, 0) || send_message(MESSAGE_CANNOT_WRITE, error, 0))
        return;
    append_bytes(STDERR_FILENO, before, sizeof before - 1);
    append_bytes(STDERR_FILENO, settings.profile, strlen(settings.profile));
    append_bytes(STDERR_FILENO, after, sizeof after - 1);
}
