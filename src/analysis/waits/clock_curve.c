#include "analysis/waits/clock_curve.h"

#include <math.h>

#include "support/array.h"

enum {
    SIGHTS_PER_KNOT = 32
};

static const double most_drift = 1e-3;
/* Bounds this near come from prompt messages both ways, whose latencies cancel. */
static const double tight_bounds = 20e3;
static const double crowd_share = 0.25;

static int compare_levels(const void *left, const void *right)
{
    return compare_values(((const struct sight *)left)->level,
                          ((const struct sight *)right)->level);
}

static double weight_of(const struct sight *sights, uint32_t count)
{
    double sum = 0;
    for (uint32_t index = 0; index < count; index++)
        sum += sights[index].weight;
    return sum;
}

/* Of sights in order of level: that below which a share of the weight lies. */
static const struct sight *quantile(const struct sight *sights, uint32_t count, double share)
{
    double left = share * weight_of(sights, count);
    while (--count > 0 && (left -= sights->weight) > 0)
        sights++;
    return sights;
}

/* The middle of the densest quarter. Exits that one caused the other agree closely; the others,
 * which may be most, differ by the ranks' varying work. Reorders the sights. */
static const struct sight *find_mode(struct sight *sights, uint32_t count)
{
    qsort(sights, count, sizeof *sights, compare_levels);
    double wanted = weight_of(sights, count) * (count < SIGHTS_PER_KNOT / 2 ? 1 : crowd_share);
    uint32_t best = 0, best_end = count;
    double held = 0;
    for (uint32_t first = 0, end = 0; first < count; held -= sights[first++].weight) {
        while (end < count && (held < wanted || end < first + FEWEST_SIGHTS))
            held += sights[end++].weight;
        if (held < wanted || end < first + FEWEST_SIGHTS)
            break;
        if (sights[end - 1].level - sights[first].level <
            sights[best_end - 1].level - sights[best].level) {
            best = first;
            best_end = end;
        }
    }
    return quantile(sights + best, best_end - best, 0.5);
}

static struct knot find_knot(const struct sight *sights, uint32_t count, double drift)
{
    g_autofree struct sight *copy = g_memdup2(sights, count * sizeof *sights);
    for (uint32_t index = 0; index < count; index++)
        copy[index].level = copy[index].offset - drift * copy[index].time;
    const struct sight *middle = find_mode(copy, count);
    double least = -INFINITY, most = INFINITY;
    for (const struct sight *each = sights; each < sights + count; each++) {
        least = MAX(least, each->least + drift * (middle->time - each->time));
        most = MIN(most, each->most + drift * (middle->time - each->time));
    }
    if (least <= most && most - least < tight_bounds && !middle->is_collective)
        return (struct knot){middle->time, (least + most) / 2};
    return (struct knot){middle->time,
                         least <= most ? CLAMP(middle->offset, least, most) : middle->offset};
}

/* Parts have equal weights. A remnant at the end joins the last. */
static void place_knots(struct curve *curve, const struct link *link)
{
    uint32_t weighty = 0;
    for (uint32_t index = 0; index < link->sight_count; index++)
        weighty += link->sights[index].weight > 0;
    double part = link->weight / CLAMP(weighty / SIGHTS_PER_KNOT, 3, KNOT_LIMIT);
    double weight = 0, left = link->weight;
    curve->count = 0;
    for (uint32_t first = 0, end = 1, count = 0; end <= link->sight_count; end++) {
        double added = link->sights[end - 1].weight;
        weight += added;
        left -= added;
        count += added > 0;
        if (end == link->sight_count || (weight >= part && count >= FEWEST_SIGHTS &&
                                         left >= part / 2 && curve->count < KNOT_LIMIT)) {
            curve->knots[curve->count++] =
                find_knot(link->sights + first, end - first, curve->drift);
            first = end;
            weight = count = 0;
        }
    }
}

double curve_at(const struct curve *curve, double time)
{
    const struct knot *knot = curve->knots, *last = knot + curve->count - 1;
    while (knot < last && knot[1].time <= time)
        knot++;
    double slope = knot == last || time < knot->time
                       ? curve->drift
                       : (knot[1].offset - knot->offset) / (knot[1].time - knot->time);
    return knot->offset + slope * (time - knot->time);
}

double fit_curve(struct curve *curve, const struct link *link)
{
    *curve = (struct curve){0};
    for (int pass = 0; pass < 3; pass++) {
        place_knots(curve, link);
        struct knot first = curve->knots[0], last = curve->knots[curve->count - 1];
        if (last.time > first.time) {
            double drift = (last.offset - first.offset) / (last.time - first.time);
            curve->drift = CLAMP(drift, -most_drift, most_drift);
        }
    }
    for (struct sight *each = link->sights; each < link->sights + link->sight_count; each++)
        each->level = fabs(each->offset - curve_at(curve, each->time));
    qsort(link->sights, link->sight_count, sizeof *link->sights, compare_levels);
    return 2 * quantile(link->sights, link->sight_count, crowd_share)->level;
}
