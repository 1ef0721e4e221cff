/* A line that reads or writes a file in many small pieces. */
#include "analysis/advice/advisor.h"
#include "analysis/io/io.h"
#include "base/text.h"

enum {
    SMALL_CLASSES = 2, /* Under 4 KiB, the least that a buffer would hold. */
    LEAST_CALLS = 1000,
};

static const double least_share = 0.03;

void advise_on_small_io(struct advisor *advisor)
{
    OWNED(io_analysis) *io = io_analyse(advisor->view);
    uint64_t thread_time = advisor->facts.elapsed * MAX(advisor->facts.ranks, 1);
    for (uint32_t index = 0; io && index < io->site_count; index++) {
        const struct io_site *site = &io->sites[index];
        uint64_t calls = 0, bytes = 0, time = 0;
        for (int size_class = 0; size_class < SMALL_CLASSES; size_class++) {
            calls += site->amounts.sized_calls[size_class];
            bytes += site->amounts.sized_bytes[size_class];
            time += site->amounts.sized_time[size_class];
        }
        /* Reading a terminal or a pipe takes as long as its writer does. */
        const char *path = io->files[site->file].path;
        if (site->location == NO_ID || calls < LEAST_CALLS ||
            strcmp(path, "[standard input]") == 0 ||
            (double)time < least_share * (double)thread_time)
            continue;
        bool writes = site->amounts.calls[IO_WRITE] > site->amounts.calls[IO_READ];
        struct finding finding = finding_at(advisor, site->location);
        finding.kind = "small-io";
        finding.title = g_strdup("A file is read or written in small pieces");
        finding.evidence = g_strdup_printf(
            "This line %s %s with %s system calls of %s on average. They take %s.",
            writes ? "writes" : "reads", text_file_name(path), format_count(calls).text,
            format_bytes(bytes / calls).text, format_nanoseconds(time).text);
        finding.remedy = g_strdup("Pass whole arrays in one statement, or gather the pieces in a "
                                  "buffer. Leave out FLUSH, fflush and "
                                  "std::endl inside the loop, and keep the file open.");
        finding.cost.amount = MIN(time, thread_time);
        finding.thread_time = thread_time;
        finding.saving = (struct range){0.5, 1};
        add_finding(advisor, finding);
        advisor->explained_kernel_time += time;
    }
}
