#include "cli/roofline/plot.h"

#include <math.h>
#include <string.h>

enum {
    HEIGHT = 17,
    MOST_WIDTH = 84,
    LEAST_WIDTH = 24,
    MARGIN = 9,
    BRAILLE = 0x2800, /* Its 256 letters are all patterns of four dots by two. */
};

static const char marks[] = "123456789abcdefghijk";

/* In powers of ten. */
struct axis {
    double low, high;
    int cells;
};

struct plot {
    struct axis across, up;
    struct spot {
        gunichar letter; /* 0 for a blank. */
        enum style style;
    } spots[HEIGHT][MOST_WIDTH];
};

char plot_mark(const struct roofline *roofline, uint32_t row)
{
    return row < sizeof marks && roofline->rows[row].operations > 0 ? marks[row] : '\0';
}

static void include(struct axis *axis, double value)
{
    axis->low = fmin(axis->low, log10(value));
    axis->high = fmax(axis->high, log10(value));
}

/* In cells, from the middle of the first. */
static double place_of(const struct axis *axis, double value)
{
    return (log10(value) - axis->low) / (axis->high - axis->low) * (axis->cells - 1);
}

static int cell_of(const struct axis *axis, double value)
{
    return (int)floor(place_of(axis, value) + 0.5);
}

static double value_at(const struct axis *axis, double cell)
{
    return pow(10, axis->low + (axis->high - axis->low) * cell / (axis->cells - 1));
}

static void put(struct plot *plot, int column, int row, struct spot spot)
{
    if (column >= 0 && column < plot->across.cells && row >= 0 && row < HEIGHT)
        plot->spots[row][column] = spot;
}

static void put_label(struct plot *plot, int column, int row, const char *label)
{
    for (; *label; label++)
        put(plot, column++, row, (struct spot){(gunichar)*label, STYLE_PLAIN});
}

static void put_dot(struct plot *plot, int half_column, double value)
{
    static const unsigned dots[2][4] = {{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}};
    int quarter = (int)floor(4 * (place_of(&plot->up, value) + 0.5));
    if (quarter < 0 || quarter >= 4 * HEIGHT)
        return;
    struct spot *spot = &plot->spots[quarter / 4][half_column / 2];
    *spot = (struct spot){spot->letter | BRAILLE | dots[half_column % 2][quarter % 4], STYLE_FAINT};
}

/* Loops that are far from the rest, or move no data, sit at the edge. */
static double shown_intensity(const struct roofline_row *row)
{
    double intensity = roofline_intensity(row, row->level);
    return isnan(intensity) ? 100 : CLAMP(intensity, 1e-3, 100);
}

static void choose_axes(struct plot *plot, const struct roofline *roofline, uint32_t row_count)
{
    const struct peaks *peaks = &roofline->ceilings->together;
    double slowest = peaks->bytes[LEVEL_MEMORY][MIX_TRIAD];
    include(&plot->across, 0.05);
    include(&plot->across, 2 * peaks->vector_flops / slowest);
    include(&plot->up, peaks->vector_flops / 1e9);
    for (uint32_t index = 0; index < row_count; index++) {
        if (!plot_mark(roofline, index))
            continue;
        include(&plot->across, shown_intensity(&roofline->rows[index]));
        include(&plot->up, fmax(roofline->rows[index].flops / 1e9, 1e-3));
    }
    plot->across.low = floor(plot->across.low);
    plot->across.high = ceil(plot->across.high);
    include(&plot->up, value_at(&plot->across, 0) * slowest / 1e9);
}

static void draw_ceilings(struct plot *plot, const struct peaks *peaks)
{
    int end = plot->across.cells, scalar = cell_of(&plot->up, peaks->scalar_flops / 1e9);
    for (int half = 0; half < 2 * end; half++) {
        double intensity = value_at(&plot->across, (half - 0.5) / 2);
        for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
            double limit = fmin(intensity * peaks->bytes[level][MIX_TRIAD], peaks->vector_flops);
            if (limit > 0)
                put_dot(plot, half, limit / 1e9);
        }
        if (half % 4 == 0 &&
            intensity * peaks->bytes[LEVEL_MEMORY][MIX_TRIAD] > peaks->scalar_flops)
            put_dot(plot, half, peaks->scalar_flops / 1e9);
    }
    put_label(plot, end - (int)strlen(" scalar"), scalar, " scalar");
    put_label(plot, end - (int)strlen(" compute"), cell_of(&plot->up, peaks->vector_flops / 1e9),
              " compute");
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        /* Slopes may lie close together, so each has its name in another place. */
        int column = level == LEVEL_L3 ? 6 : 0;
        double height = peaks->bytes[level][MIX_TRIAD] / 1e9 * value_at(&plot->across, column);
        if (height > 0)
            put_label(plot, column, cell_of(&plot->up, height), bound_name(level));
    }
}

static void print_rows(const struct terminal *terminal, const struct plot *plot)
{
    for (int row = HEIGHT; row-- > 0;) {
        double power = pow(10, round(log10(value_at(&plot->up, row))));
        if (cell_of(&plot->up, power) == row)
            terminal_print(terminal, STYLE_FAINT, "%*g ┤", MARGIN - 2, power);
        else
            terminal_print(terminal, STYLE_FAINT, "%*s │", MARGIN - 2, "");
        int end = plot->across.cells;
        while (end > 0 && !plot->spots[row][end - 1].letter)
            end--;
        for (const struct spot *spot = plot->spots[row]; spot < plot->spots[row] + end; spot++) {
            char text[8] = "";
            g_unichar_to_utf8(spot->letter ?: ' ', text);
            terminal_print(terminal, spot->style, "%s", text);
        }
        fputc('\n', terminal->stream);
    }
}

static void print_scale(const struct terminal *terminal, const struct axis *axis)
{
    g_autoptr(GString) rule = g_string_new(NULL);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int column = 0, power = (int)axis->low; column < axis->cells; column++) {
        bool is_tick = column == cell_of(axis, pow(10, power));
        g_string_append(rule, is_tick ? "┬" : "─");
        if (is_tick)
            g_string_append_printf(numbers, "%*s%g", MAX(column - (int)numbers->len, column > 0),
                                   "", pow(10, power++));
    }
    terminal_print(terminal, STYLE_FAINT, "%*s└%s\n%*s%s\n%*s\n", MARGIN - 1, "", rule->str, MARGIN,
                   "", numbers->str, MARGIN + axis->cells, "operations per byte");
}

void print_roofline_plot(const struct terminal *terminal, const struct roofline *roofline,
                         uint32_t row_count)
{
    while (row_count > 0 && !plot_mark(roofline, row_count - 1))
        row_count--;
    int width = MIN((int)terminal->width - MARGIN - 3, MOST_WIDTH);
    if (row_count == 0 || width < LEAST_WIDTH)
        return;
    g_autofree struct plot *plot = g_new0(struct plot, 1);
    plot->across = (struct axis){INFINITY, -INFINITY, width};
    plot->up = (struct axis){INFINITY, -INFINITY, HEIGHT};
    choose_axes(plot, roofline, row_count);
    draw_ceilings(plot, &roofline->ceilings->together);
    for (uint32_t index = 0; index < row_count; index++) {
        const struct roofline_row *row = &roofline->rows[index];
        if (!plot_mark(roofline, index))
            continue;
        int column = cell_of(&plot->across, shown_intensity(row));
        int height = cell_of(&plot->up, fmax(row->flops / 1e9, 1e-3));
        /* A loop that would hide a name or a costlier loop stands beside it. */
        int step = column < width / 2 ? 1 : -1;
        while (column + step >= 0 && column + step < width &&
               g_unichar_isalnum(plot->spots[height][column].letter))
            column += step;
        put(plot, column, height, (struct spot){(gunichar)plot_mark(roofline, index), STYLE_HOT});
    }
    terminal_print(terminal, STYLE_FAINT, "GFLOP/s\n");
    print_rows(terminal, plot);
    print_scale(terminal, &plot->across);
    fputc('\n', terminal->stream);
}
