/* Turns the events of a file, listed or derived, into metrics. */
#include <string.h>

#include "formats/callgrind/dialect.h"
#include "formats/callgrind/reader.h"

static const char *unit_of(const char *event)
{
    static const struct {
        const char *unit;
        const char *events;
    } units[] = {
        {"instructions", " Ir Ge "},
        {"reads", " Dr "},
        {"writes", " Dw "},
        {"misses", " I1mr D1mr D1mw ILmr DLmr DLmw I2mr D2mr D2mw ILdmr DLdmr DLdmw "},
        {"branches", " Bc Bi "},
        {"mispredictions", " Bcm Bim "},
        {"operations", " Flops VecFlops "},
    };
    g_autofree char *word = g_strconcat(" ", event, " ", NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++) {
        if (strstr(units[index].events, word))
            return units[index].unit;
    }
    return NULL;
}

static uint32_t intern_event(struct reader *reader, char *name)
{
    if (reader->producer != PRODUCER_SONDE || !g_str_has_suffix(name, CALLGRIND_TIME_SUFFIX))
        return profile_intern_metric(reader->profile, name, unit_of(name));
    name[strlen(name) - strlen(CALLGRIND_TIME_SUFFIX)] = '\0';
    return profile_intern_metric(reader->profile, name, UNIT_SECONDS);
}

static uint32_t column_of(const struct reader *reader, uint32_t metric)
{
    for (uint32_t column = 0; column < reader->header.event_count; column++) {
        if (reader->header.metrics[column] == metric)
            return column;
    }
    return NO_ID;
}

bool events_read_list(struct reader *reader, const char *list)
{
    struct part_header *header = &reader->header;
    header->event_count = 0;
    for (size_t size; (size = strcspn(list, " \t")) > 0; list = skip_blanks(list + size)) {
        g_autofree char *name = g_strndup(list, size);
        uint32_t metric = intern_event(reader, name);
        if (metric == NO_ID)
            return reader_reject(reader, "there are more events than the limit of %d",
                                 METRIC_LIMIT);
        if (column_of(reader, metric) != NO_ID)
            return reader_reject(reader, "an event is named twice");
        header->metrics[header->event_count++] = metric;
    }
    return header->event_count > 0 || reader_reject(reader, "no event is named");
}

bool events_read_definition(struct reader *reader, const char *definition)
{
    struct part_header *header = &reader->header;
    size_t name_size = strcspn(definition, " \t=:");
    const char *formula = skip_blanks(definition + name_size);
    if (*formula++ != '=' || name_size == 0)
        return true;
    const char *name = profile_span_text(
        reader->profile, (struct byte_span){(const uint8_t *)definition, name_size});
    uint32_t index = 0;
    while (index < header->derived_count && header->derived[index].name != name)
        index++;
    if (index == METRIC_LIMIT)
        return reader_reject(reader, "there are more events than the limit of %d", METRIC_LIMIT);
    header->derived_count = MAX(header->derived_count, index + 1);
    g_autofree char *terms = g_strndup(formula, strcspn(formula, ":"));
    header->derived[index] =
        (struct derived_event){.name = name, .formula = profile_text(reader->profile, terms)};
    return true;
}

/* A term is a listed event or one derived earlier, after an optional factor. */
static bool add_term(struct reader *reader, struct derived_event *event, char *term)
{
    uint64_t factor = 1;
    const char *name = g_strstrip(term);
    if (g_ascii_isdigit(*name) && !(name = scan_number(name, &factor)))
        return false;
    name = skip_blanks(name);
    name = skip_blanks(name + (*name == '*'));
    uint32_t metric = profile_find_metric(reader->profile, name);
    uint32_t column = column_of(reader, metric);
    if (column != NO_ID) {
        event->factors[column] += factor;
        return true;
    }
    for (struct derived_event *earlier = reader->header.derived; earlier < event; earlier++) {
        if (metric == NO_ID || earlier->metric != metric)
            continue;
        for (column = 0; column < reader->header.event_count; column++)
            event->factors[column] += factor * earlier->factors[column];
        return true;
    }
    return false;
}

void events_resolve_definitions(struct reader *reader)
{
    for (uint32_t index = 0; index < reader->header.derived_count; index++) {
        struct derived_event *event = &reader->header.derived[index];
        memset(event->factors, 0, sizeof event->factors);
        g_auto(GStrv) terms = g_strsplit(event->formula, "+", -1);
        bool is_usable = terms[0] && column_of(reader, profile_find_metric(reader->profile,
                                                                           event->name)) == NO_ID;
        for (char **term = terms; *term && is_usable; term++)
            is_usable = add_term(reader, event, *term);
        event->metric =
            is_usable ? profile_intern_metric(reader->profile, event->name, NULL) : NO_ID;
    }
}

static bool part_has_metric(const struct reader *reader, uint32_t metric)
{
    for (uint32_t index = 0; index < reader->header.derived_count; index++) {
        if (reader->header.derived[index].metric == metric)
            return true;
    }
    return column_of(reader, metric) != NO_ID;
}

void events_check_agreement(struct reader *reader)
{
    struct profile *profile = reader->profile;
    for (uint32_t metric = 0; metric < profile->metric_count && profile->thread_count; metric++) {
        if (metric >= reader->earlier_metric_count || !part_has_metric(reader, metric)) {
            profile_add_note(profile, true,
                             "Not all of the summed files and parts have %s, so it covers only "
                             "some of the run.",
                             profile->metrics[metric].name);
            break;
        }
    }
    reader->earlier_metric_count = profile->metric_count;
}
