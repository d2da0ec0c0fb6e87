/* quantity.c - numbers as people read them.
 *
 * No program that links this calls setlocale, so printf always writes a point.
 */
#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "common/codec/schema.h"
#include "merge/report/words/quantity.h"

double quantity_of(int64_t value)
{
    return value == UNMEASURED ? NAN : (double)value;
}

static const char *three_digits(struct pool *pool, double value,
                                const char *suffix)
{
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;

    if (!isfinite(value))
        return "-";
    if (fabs(value) >= 1e9)
        return pool_printf(pool, "%.2g%s", value, suffix);
    return pool_printf(pool, "%.*f%s", value == 0 ? 0 : decimals, value,
                       suffix);
}

const char *quantity_seconds(struct pool *pool, double seconds)
{
    double size = fabs(seconds);

    if (size >= 7200)
        return three_digits(pool, seconds / 3600, " h");
    if (size < 5e-9)
        return "0 s";
    if (size >= 0.0995)
        return three_digits(pool, seconds, " s");
    if (size >= 0.0009995)
        return three_digits(pool, seconds * 1e3, " ms");
    return three_digits(pool, seconds * 1e6, " us");
}

const char *quantity_bytes(struct pool *pool, double bytes)
{
    static const char *const units[] = {" B",  " kB", " MB",
                                        " GB", " TB", " PB"};
    size_t unit = 0;

    if (fabs(bytes) < 999.5)
        return pool_printf(pool, "%.0f B", bytes);
    for (; fabs(bytes) >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    return three_digits(pool, bytes, units[unit]);
}

const char *quantity_count(struct pool *pool, double count)
{
    if (!isfinite(count))
        return "-";
    count = round(count);
    if (fabs(count) >= 1e9)
        return pool_printf(pool, "%.2e", count);
    if (fabs(count) < 1000)
        return pool_printf(pool, "%.0f", count + 0.0);
    return pool_printf(pool, "%s,%03.0f",
                       quantity_count(pool, trunc(count / 1000)),
                       fmod(fabs(count), 1000));
}

const char *quantity_share(struct pool *pool, double share)
{
    double percent = 100 * share;

    if (!isfinite(share))
        return "-";
    if (percent > 1e-9 && percent < 0.05)
        return "<0.1%";
    if (percent >= 99.05 && percent < 100 - 1e-9)
        return pool_printf(pool, "%.1f%%", fmin(percent, 99.9));
    if (fabs(percent) >= 0.05 && fabs(percent) < 9.95)
        return pool_printf(pool, "%.1f%%", percent);
    return pool_printf(pool, "%s%%", quantity_count(pool, percent));
}

const char *quantity_in(struct pool *pool, double value, const char *unit)
{
    if (!unit)
        unit = "";
    if (strcmp(unit, "s") == 0)
        return quantity_seconds(pool, value);
    if (strcmp(unit, "ns") == 0)
        return quantity_seconds(pool, value / 1e9);
    if (strcmp(unit, "bytes") == 0)
        return quantity_bytes(pool, value);
    if (strcmp(unit, "uJ") == 0)
        return three_digits(pool, value / 1e6, " J");
    if (strcmp(unit, "share") == 0)
        return quantity_share(pool, value);
    if (strcmp(unit, "count") == 0 || value == round(value))
        return quantity_count(pool, value);
    if (fabs(value) < 0.1)
        return pool_printf(pool, "%.3g", value);
    return three_digits(pool, value, "");
}

const char *quantity_plural(struct pool *pool, double count, const char *noun)
{
    return pool_printf(pool, "%s %s%s", quantity_count(pool, count), noun,
                       count == 1 ? "" : "s");
}
