/* The input is the files of a profile folder, one after the other, with the launch file first. */
#include <glib/gstdio.h>
#include <string.h>

#include "base/checksum.h"
#include "exercise.h"
#include "profile/naming/saved.h"

#define FOLDER "fuzzed.sonde"

/* Otherwise nearly every mutation would end at the checksum. */
static void mend_checksums(uint8_t *file, size_t size)
{
    struct byte_reader reader = bytes_reader(file, size);
    bytes_take(&reader, RECORDING_HEADER_SIZE);
    while (bytes_left(&reader) > 0) {
        uint64_t body_size = bytes_fixed(&reader, sizeof(uint32_t));
        uint8_t *stored = (uint8_t *)bytes_take(&reader, sizeof(uint32_t));
        const uint8_t *body = bytes_take(&reader, body_size);
        if (stored && body)
            memcpy(stored, &(uint32_t){checksum(body, body_size)}, sizeof(uint32_t));
    }
}

static void write_file(const uint8_t *data, size_t size, unsigned index)
{
    g_autoptr(GByteArray) file = g_byte_array_append(g_byte_array_new(), data, (unsigned)size);
    mend_checksums(file->data, size);
    size_t first_type = RECORDING_HEADER_SIZE + RECORD_FRAME_SIZE;
    bool has_symbols = size > first_type && data[first_type] / RECORD_FAMILY_SIZE ==
                                                RECORD_FAMILY_SYMBOLS / RECORD_FAMILY_SIZE;
    g_autofree char *path = index == 0 ? g_strdup(FOLDER "/" RECORDING_LAUNCH_FILE)
                            : has_symbols
                                ? g_strdup_printf(FOLDER "/" SYMBOLS_FILE_PREFIX "%u", index)
                                : g_strdup_printf(FOLDER "/%u" RECORDING_PROCESS_SUFFIX, index);
    FILE *stream = fopen(path, "w");
    g_assert_nonnull(stream);
    fwrite(file->data, 1, size, stream);
    fclose(stream);
}

static void empty_folder(void)
{
    g_mkdir(FOLDER, 0700);
    g_autoptr(GDir) entries = g_dir_open(FOLDER, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(FOLDER, name, NULL);
        g_unlink(path);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    empty_folder();
    for (unsigned index = 0; size > 0; index++) {
        const uint8_t *next = memmem(data + 1, size - 1, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
        size_t file_size = next ? (size_t)(next - data) : size;
        write_file(data, file_size, index);
        data += file_size;
        size -= file_size;
    }
    exercise_path(FOLDER, NULL);
    exercise_periods(FOLDER);
    return 0;
}
