/* The encodings of the format, against published values and round trips. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "base/checksum.h"
#include "base/id_map.h"
#include "recording/reader.h"
#include "recording/writer.h"

static void checksum_gives_the_check_value_of_crc32c(void **state)
{
    (void)state;
    assert_int_equal(checksum("123456789", 9), 0xe3069283);
}

static void numbers_are_leb128(void **state)
{
    (void)state;
    /* From the tables in section 7.6 of DWARF 5. */
    struct byte_reader reader =
        bytes_reader((const uint8_t[]){0xb9, 0x64, 0x81, 0x7f, 0xff, 0x7e}, 6);
    assert_int_equal(bytes_number(&reader), 12857);
    assert_int_equal(bytes_signed(&reader), -127);
    assert_int_equal(bytes_signed(&reader), -129);
    assert_false(reader.failed);
    assert_int_equal(bytes_number(&reader), 0);
    assert_true(reader.failed);
}

static uint64_t random_bits(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bits >> g_rand_int_range(random, 0, 64);
}

static void fields_come_back_as_written(void **state)
{
    (void)state;
    enum {
        COUNT = 20000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct record_buffer buffer = {0};
    record_begin(&buffer, 200);
    for (int index = 0; index < COUNT; index++) {
        uint64_t bits = random_bits(random);
        record_put_number(&buffer, bits);
        record_put_signed(&buffer, (int64_t)bits);
        record_put_signed(&buffer, (int64_t)~bits);
    }
    record_end(&buffer);

    struct byte_reader file = bytes_reader(buffer.data, buffer.size);
    struct record record;
    assert_int_equal(recording_read_record(&file, &record), RECORD_GOOD);
    assert_int_equal(record.type, 200);
    g_rand_set_seed(random, 1);
    for (int index = 0; index < COUNT; index++) {
        uint64_t bits = random_bits(random);
        assert_int_equal(bytes_number(&record.fields), bits);
        assert_int_equal(bytes_signed(&record.fields), bits);
        assert_int_equal(bytes_signed(&record.fields), ~bits);
    }
    assert_false(record.fields.failed);
    assert_int_equal(recording_read_record(&file, &record), RECORD_NONE_LEFT);
    record_buffer_deinit(&buffer);
}

static void no_cut_or_flipped_bit_passes_as_a_good_record(void **state)
{
    (void)state;
    struct record_buffer buffer = {0};
    record_note(&buffer, true, "a sentence that is long enough to matter");
    struct record record;
    for (size_t size = 1; size < buffer.size; size++) {
        struct byte_reader file = bytes_reader(buffer.data, size);
        assert_int_equal(recording_read_record(&file, &record), RECORD_TORN);
    }
    for (size_t bit = 0; bit < 8 * buffer.size; bit++) {
        buffer.data[bit / 8] ^= 1 << bit % 8;
        struct byte_reader file = bytes_reader(buffer.data, buffer.size);
        assert_int_not_equal(recording_read_record(&file, &record), RECORD_GOOD);
        buffer.data[bit / 8] ^= 1 << bit % 8;
    }
    record_buffer_deinit(&buffer);
}

static void id_map_keeps_the_first_id_of_each_key(void **state)
{
    (void)state;
    enum {
        COUNT = 50000
    };
    struct id_map map = {0};
    assert_int_equal(id_map_find(&map, 0), NO_ID);
    for (uint32_t index = 0; index < 2 * COUNT; index++)
        assert_int_equal(id_map_intern(&map, id_pair(index % COUNT, 0), index), index % COUNT);
    assert_int_equal(map.count, COUNT);
    assert_int_equal(id_map_find(&map, id_pair(COUNT, 0)), NO_ID);
    id_map_deinit(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checksum_gives_the_check_value_of_crc32c),
        cmocka_unit_test(numbers_are_leb128),
        cmocka_unit_test(fields_come_back_as_written),
        cmocka_unit_test(no_cut_or_flipped_bit_passes_as_a_good_record),
        cmocka_unit_test(id_map_keeps_the_first_id_of_each_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
