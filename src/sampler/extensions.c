#include "sampler/extension.h"
#include "sampler/mpi/ledger.h"

void extensions_start_image(bool is_forked)
{
    if (is_forked)
        ledger_forget();
}

void extensions_end_thread(struct sampled_thread *thread)
{
    (void)thread;
}

void extensions_note_sample(struct sampled_thread *thread, const struct sample *sample)
{
    (void)thread;
    (void)sample;
}

void extensions_flush(const struct flush *flush)
{
    ledger_flush(flush);
}
