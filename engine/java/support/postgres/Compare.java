package procport.support;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * SQL's comparisons. Each is true only where SQL gives TRUE, so with a NULL both {@code equal} and {@code notEqual}
 * are false. Numbers compare by value, whatever their class or scale.
 */
public final class Compare {

    private Compare() {}

    public static boolean equal(Object a, Object b) {
        return a != null && b != null && order(a, b) == 0;
    }

    public static boolean notEqual(Object a, Object b) {
        return a != null && b != null && order(a, b) != 0;
    }

    public static boolean lessThan(Object a, Object b) {
        return a != null && b != null && order(a, b) < 0;
    }

    public static boolean lessOrEqual(Object a, Object b) {
        return a != null && b != null && order(a, b) <= 0;
    }

    public static boolean greaterThan(Object a, Object b) {
        return lessThan(b, a);
    }

    public static boolean greaterOrEqual(Object a, Object b) {
        return lessOrEqual(b, a);
    }

    public static boolean between(Object value, Object low, Object high) {
        return lessOrEqual(low, value) && lessOrEqual(value, high);
    }

    /** IN. */
    public static boolean isAnyOf(Object value, Object... options) {
        return options != null && Arrays.stream(options).anyMatch(option -> equal(value, option));
    }

    /** NOT IN, which is never true when an option is NULL. */
    public static boolean isNoneOf(Object value, Object... options) {
        return options != null && Arrays.stream(options).allMatch(option -> notEqual(value, option));
    }

    /** IS NOT DISTINCT FROM: two NULLs are the same. */
    public static boolean same(Object a, Object b) {
        return a == b || equal(a, b);
    }

    /** Passes over NULLs. */
    @SafeVarargs
    public static <T> T greatest(T... values) {
        T best = null;
        for (T value : values) {
            best = best == null || greaterThan(value, best) ? value : best;
        }
        return best;
    }

    /** Passes over NULLs. */
    @SafeVarargs
    public static <T> T least(T... values) {
        T best = null;
        for (T value : values) {
            best = best == null || lessThan(value, best) ? value : best;
        }
        return best;
    }

    private static int order(Object a, Object b) {
        if (a instanceof Number x && b instanceof Number y) {
            // Adding zero turns -0.0 into 0.0. As on the server, NaN equals itself and is above all else.
            return Casts.isFloat(x) || Casts.isFloat(y)
                    ? Double.compare(x.doubleValue() + 0.0, y.doubleValue() + 0.0)
                    : Numbers.decimal(x).compareTo(Numbers.decimal(y));
        } else if (a instanceof String x && b instanceof String y) {
            return x.compareTo(y);
        } else if (a instanceof Boolean x && b instanceof Boolean y) {
            return x.compareTo(y);
        } else if (isMoment(a) && isMoment(b)) {
            return a instanceof OffsetDateTime || b instanceof OffsetDateTime
                    ? OffsetDateTime.timeLineOrder().compare(Casts.toTimestamptz(a), Casts.toTimestamptz(b))
                    : Casts.toTimestamp(a).compareTo(Casts.toTimestamp(b));
        } else if (a instanceof LocalTime x && b instanceof LocalTime y) {
            return x.compareTo(y);
        } else if (a instanceof Interval x && b instanceof Interval y) {
            return x.compareTo(y);
        } else if (a instanceof UUID && b instanceof UUID) {
            // UUID.compareTo reads the halves as signed.
            return a.toString().compareTo(b.toString());
        } else if (a instanceof byte[] x && b instanceof byte[] y) {
            return Arrays.compareUnsigned(x, y);
        } else if (a instanceof List<?> x && b instanceof List<?> y) {
            return Arrays.compare(x.toArray(), y.toArray(), Compare::orderNullsLast);
        }
        throw new IllegalArgumentException("Cannot compare " + a.getClass().getSimpleName() + " with "
                + b.getClass().getSimpleName());
    }

    private static int orderNullsLast(Object a, Object b) {
        return a == null || b == null ? Boolean.compare(a == null, b == null) : order(a, b);
    }

    private static boolean isMoment(Object value) {
        return value instanceof LocalDate || value instanceof LocalDateTime || value instanceof OffsetDateTime;
    }
}
