#include "sampler/extension.h"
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
}

void extensions_end_thread(struct sampled_thread *thread)
{
    timeline_end_thread(thread);
    openmp_end_thread(thread);
}

void extensions_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    openmp_note_sample(sample);
    timeline_note_sample(thread, sample);
}

void extensions_before_flush(void)
{
    phases_before_flush();
}

void extensions_flush(const struct flush *flush)
{
    phases_flush(flush);
    mpi_totals_flush(flush);
    openmp_flush(flush);
    timeline_flush(flush);
}
