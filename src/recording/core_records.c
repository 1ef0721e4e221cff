#include "recording/writer.h"

#include "base/arch/architecture.h"
#include "base/arch/vectors.h"
#include "base/syscall.h"
#include "recording/processors.h"

static void put_arguments(struct record_buffer *buffer, const char *const *arguments)
{
    size_t count = 0;
    while (arguments && arguments[count])
        count++;
    record_put_number(buffer, count);
    for (size_t index = 0; index < count; index++)
        record_put_text(buffer, arguments[index]);
}

void record_launch(struct record_buffer *buffer, const struct launch_record *launch)
{
    record_begin(buffer, RECORD_LAUNCH);
    record_put_text(buffer, launch->identity);
    record_put_text(buffer, launch->engine);
    record_put_text(buffer, launch->sonde_version);
    record_put_text(buffer, launch->directory);
    record_put_number(buffer, launch->start);
    put_arguments(buffer, launch->arguments);
    record_put_number(buffer, launch->user);
    record_put_number(buffer, launch->without_source);
    record_end(buffer);
}

void record_image(struct record_buffer *buffer, const struct image_record *image)
{
    struct processor_mask own = {0};
    if (!image->other_machine)
        raw_syscall(SYS_sched_getaffinity, 0, sizeof own, &own);
    record_image_on(buffer, image, &own);
}

void record_image_on(struct record_buffer *buffer, const struct image_record *image,
                     const struct processor_mask *allowed)
{
    size_t allowed_size = 0, processors = 0;
    for (size_t bit = 0; bit < 8 * sizeof *allowed; bit++) {
        if (allowed->bits[bit / 8] >> bit % 8 & 1) {
            processors++;
            allowed_size = bit / 8 + 1;
        }
    }
    record_begin(buffer, RECORD_IMAGE);
    record_put_text(buffer, image->host);
    record_put_text(buffer, image->executable);
    record_put_number(buffer, image->pid);
    record_put_number(buffer, image->parent_pid);
    record_put_number(buffer, processors);
    record_put_number(buffer, image->start);
    put_arguments(buffer, image->arguments);
    record_put_span(buffer, allowed->bits, allowed_size);
    record_put_text(buffer, image->other_machine ?: ARCHITECTURE_NAME);
    record_put_number(buffer, image->other_machine ? 0 : widest_vector_bits());
    record_end(buffer);
}

void record_module(struct record_buffer *buffer, const struct module_record *module)
{
    record_begin(buffer, RECORD_MODULE);
    record_put_number(buffer, module->id);
    record_put_number(buffer, module->kind);
    record_put_text(buffer, module->path);
    record_put_span(buffer, module->build_id, module->build_id_size);
    record_put_number(buffer, module->file_size);
    record_put_number(buffer, module->modified);
    record_put_span(buffer, module->contents, module->contents_size);
    record_put_number(buffer, module->address);
    record_end(buffer);
}

void record_thread(struct record_buffer *buffer, const struct thread_record *thread)
{
    record_begin(buffer, RECORD_THREAD);
    record_put_number(buffer, thread->id);
    record_put_number(buffer, thread->tid);
    record_put_text(buffer, thread->name);
    record_put_number(buffer, thread->start);
    record_end(buffer);
}

void record_metrics(struct record_buffer *buffer, const struct metric_record *metrics, size_t count)
{
    record_begin(buffer, RECORD_METRICS);
    record_put_number(buffer, count);
    for (size_t index = 0; index < count; index++) {
        record_put_text(buffer, metrics[index].name);
        record_put_text(buffer, metrics[index].unit);
    }
    record_end(buffer);
}

void record_note(struct record_buffer *buffer, bool is_warning, const char *text)
{
    record_begin(buffer, RECORD_NOTE);
    record_put_number(buffer, is_warning);
    record_put_text(buffer, text);
    record_end(buffer);
}

void record_progress(struct record_buffer *buffer, uint64_t elapsed)
{
    record_begin(buffer, RECORD_PROGRESS);
    record_put_number(buffer, elapsed);
    record_end(buffer);
}

void record_ending(struct record_buffer *buffer, const struct end_record *end)
{
    record_begin(buffer, RECORD_END);
    record_put_number(buffer, end->how);
    record_put_number(buffer, end->code);
    record_put_number(buffer, end->elapsed);
    record_put_number(buffer, end->user_time);
    record_put_number(buffer, end->system_time);
    record_put_number(buffer, end->children_time);
    record_end(buffer);
}

void record_rank(struct record_buffer *buffer, uint32_t rank, uint32_t world_size, uint32_t job)
{
    record_begin(buffer, RECORD_RANK);
    record_put_number(buffer, rank);
    record_put_number(buffer, world_size);
    record_put_number(buffer, job);
    record_end(buffer);
}
