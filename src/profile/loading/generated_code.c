#include "profile/loading/generated_code.h"

#include <string.h>

#include "support/array.h"

enum {
    WINDOW_BITS = 16,
    /* Trampolines on the stack differ only in an address, but can do so a million times. */
    VERSION_LIMIT = 64,
    FILLER = 0x90, /* One-byte no-ops keep a disassembly in step. */
};

struct code_window {
    uint64_t start;
    GByteArray *bytes;
    GByteArray *is_known;
    uint32_t module;
};

static uint64_t key_of(uint64_t address, uint32_t version)
{
    return (address >> WINDOW_BITS) * VERSION_LIMIT + version;
}

static bool agrees(const struct code_window *window, uint64_t address, struct byte_span bytes)
{
    for (size_t index = 0; index < bytes.size; index++) {
        uint64_t offset = address + index - window->start;
        if (offset < window->bytes->len && window->is_known->data[offset] &&
            window->bytes->data[offset] != bytes.data[index])
            return false;
    }
    return true;
}

static void widen(GByteArray *array, size_t before, size_t size, uint8_t filler)
{
    size_t old_size = array->len;
    g_byte_array_set_size(array, MAX(before + old_size, size));
    memmove(array->data + before, array->data, old_size);
    memset(array->data, filler, before);
    memset(array->data + before + old_size, filler, array->len - before - old_size);
}

static void store(struct code_window *window, uint64_t address, struct byte_span bytes)
{
    size_t before = address < window->start ? window->start - address : 0;
    window->start -= before;
    size_t offset = address - window->start;
    widen(window->bytes, before, offset + bytes.size, FILLER);
    widen(window->is_known, before, offset + bytes.size, false);
    memcpy(window->bytes->data + offset, bytes.data, bytes.size);
    memset(window->is_known->data + offset, true, bytes.size);
}

uint32_t generated_code_add(struct generated_code *code, uint64_t address, struct byte_span bytes)
{
    for (uint32_t version = 0; version < VERSION_LIMIT; version++) {
        uint32_t id =
            id_map_intern(&code->window_ids, key_of(address, version), code->window_count);
        if (id == code->window_count) {
            array_append(
                code->windows, code->window_count,
                (struct code_window){address, g_byte_array_new(), g_byte_array_new(), NO_ID});
        }
        if (agrees(&code->windows[id], address, bytes)) {
            store(&code->windows[id], address, bytes);
            return version;
        }
    }
    return VERSION_LIMIT - 1;
}

uint32_t generated_code_module(struct generated_code *code, struct profile *profile,
                               uint64_t address, uint32_t version, uint32_t otherwise)
{
    uint32_t id = id_map_find(&code->window_ids, key_of(address, version));
    if (id == NO_ID)
        return otherwise;
    struct code_window *window = &code->windows[id];
    if (window->module == NO_ID) {
        struct module module = profile->modules[otherwise];
        module.contents = (struct byte_span){window->bytes->data, window->bytes->len};
        module.contents_address = window->start;
        window->module = profile_intern_module(profile, module);
    }
    return window->module;
}

void generated_code_deinit(struct generated_code *code)
{
    for (uint32_t id = 0; id < code->window_count; id++) {
        g_byte_array_unref(code->windows[id].bytes);
        g_byte_array_unref(code->windows[id].is_known);
    }
    g_free(code->windows);
    id_map_deinit(&code->window_ids);
}
