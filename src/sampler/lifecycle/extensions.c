#include "sampler/extension.h"
#include "sampler/lifecycle/hook_libraries.h"
#include "sampler/mpi/gaps.h"
#include "sampler/mpi/intercept.h"
#include "sampler/mpi/operation_log.h"
#include "sampler/mpi/presence.h"
#include "sampler/mpi/totals.h"
#include "sampler/openmp/openmp.h"
#include "sampler/periods/phases.h"
#include "sampler/timeline/timeline.h"

void extensions_start_image(bool is_forked)
{
    if (is_forked) {
        mpi_totals_forget();
        timeline_forget();
    }
    openmp_start_image(is_forked);
    hook_libraries_start_image(is_forked);
}

void extensions_end_thread(struct sampled_thread *thread)
{
    mpi_end_thread(thread);
    timeline_end_thread(thread);
    openmp_end_thread(thread);
    hook_libraries_end_thread();
}

void extensions_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    openmp_note_sample(thread, sample);
    history_note_sample(thread, sample);
    presence_note_sample(thread, sample);
    timeline_note_sample(thread, sample);
}

void extensions_before_flush(void)
{
    phases_before_flush();
    openmp_before_flush();
}

static void flush_mpi(const struct flush *flush)
{
    if (!mpi_totals_is_open())
        return;
    uint32_t site_count = mpi_totals_site_count();
    mpi_totals_flush(flush);
    operation_log_flush(flush, site_count);
    gaps_flush(flush);
    presence_flush(flush, site_count);
}

void extensions_flush(const struct flush *flush)
{
    phases_flush(flush);
    flush_mpi(flush);
    openmp_flush(flush);
    timeline_flush(flush);
    hook_libraries_flush(flush);
}
