package procport.support;

import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.Arrays;

/**
 * MySQL's comparisons. Each is true only where SQL gives TRUE, so with a NULL both {@code equal} and {@code notEqual}
 * are false. Text ignores letter case and accents, unless one side is marked with another {@link Collation}.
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
        return a != null && b != null && order(a, b) > 0;
    }

    public static boolean greaterOrEqual(Object a, Object b) {
        return a != null && b != null && order(a, b) >= 0;
    }

    public static boolean between(Object value, Object low, Object high) {
        return greaterOrEqual(value, low) && lessOrEqual(value, high);
    }

    public static boolean isAnyOf(Object value, Object... choices) {
        return Arrays.stream(choices).anyMatch(choice -> equal(value, choice));
    }

    /** NOT IN, which is never true if a choice is NULL. */
    public static boolean isNoneOf(Object value, Object... choices) {
        return Arrays.stream(choices).allMatch(choice -> notEqual(value, choice));
    }

    /** The operator {@code <=>}, for which two NULLs are equal. */
    public static boolean same(Object a, Object b) {
        return a == null ? b == null : equal(a, b);
    }

    /** NULL if any value is. */
    @SafeVarargs
    public static <T> T least(T first, T... others) {
        T least = first;
        for (T value : others) {
            least = value == null || lessThan(value, least) ? value : least;
        }
        return least;
    }

    /** NULL if any value is. */
    @SafeVarargs
    public static <T> T greatest(T first, T... others) {
        T greatest = first;
        for (T value : others) {
            greatest = value == null || greaterOrEqual(value, greatest) ? value : greatest;
        }
        return greatest;
    }

    /** STRCMP: -1, 0 or 1. */
    public static Integer strcmp(Object a, Object b) {
        return a == null || b == null ? null : Integer.signum(order(a, b));
    }

    private static int order(Object a, Object b) {
        if (a instanceof Collation.Collated marked) {
            return order(marked.text(), plain(b), marked.collation());
        }
        return order(plain(a), plain(b), b instanceof Collation.Collated marked ? marked.collation() : Collation.AI_CI);
    }

    private static int order(Object a, Object b, Collation collation) {
        if (a instanceof String left && b instanceof String right) {
            return collation.compare(left, right);
        }
        if (a instanceof Number || b instanceof Number) {
            return numericOrder(Casts.numberOrText(a), Casts.numberOrText(b));
        }
        if (a instanceof LocalTime || b instanceof LocalTime) {
            return DateCasts.toTime(a, 6).compareTo(DateCasts.toTime(b, 6));
        }
        if (a instanceof Temporal || b instanceof Temporal) {
            return moment(a).compareTo(moment(b));
        }
        return Arrays.compareUnsigned(TextCasts.toBytes(a), TextCasts.toBytes(b));
    }

    private static int numericOrder(Object a, Object b) {
        if (a instanceof String || b instanceof String || Casts.isApproximate(a) || Casts.isApproximate(b)) {
            return (int) Math.signum(Casts.leadingNumber(a) - Casts.leadingNumber(b));
        }
        return Casts.toDecimal(a).compareTo(Casts.toDecimal(b));
    }

    /** A text that is no date comes before every date. */
    private static LocalDateTime moment(Object value) {
        LocalDateTime moment = DateCasts.dateTimeOrNull(value);
        return moment == null ? LocalDateTime.MIN : moment;
    }

    private static Object plain(Object value) {
        if (value instanceof Collation.Collated marked) {
            return marked.text();
        }
        return value instanceof Boolean ? Casts.toInt(value) : DateText.modern(value);
    }
}
