package procport.support;

import static procport.support.Interval.DAY;
import static procport.support.Interval.DAYS_PER_MONTH;
import static procport.support.Interval.SECOND;

import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;

/** Arithmetic on intervals. NULL in gives NULL out. */
public final class Intervals {

    private static final int SECONDS_PER_DAY = 86_400;

    private Intervals() {}

    public static Interval plus(Interval a, Interval b) {
        if (a == null || b == null) {
            return null;
        }
        return checked(() -> new Interval(
                Math.addExact(a.months(), b.months()),
                Math.addExact(a.days(), b.days()),
                Math.addExact(a.micros(), b.micros())));
    }

    public static Interval minus(Interval a, Interval b) {
        return plus(a, negated(b));
    }

    public static Interval negated(Interval span) {
        if (span == null) {
            return null;
        }
        return checked(() -> new Interval(
                Math.negateExact(span.months()), Math.negateExact(span.days()), Math.negateExact(span.micros())));
    }

    /** A fraction of a month spills into days, and one of a day into time. */
    public static Interval times(Interval span, Number factor) {
        if (span == null || factor == null) {
            return null;
        }
        if (Double.isInfinite(factor.doubleValue())) {
            throw Errors.unsupported("An infinite interval");
        }
        return checked(() -> scaled(span, amount -> amount * factor.doubleValue()));
    }

    public static Interval dividedBy(Interval span, Number divisor) {
        if (span == null || divisor == null) {
            return null;
        }
        if (divisor.doubleValue() == 0) {
            throw Errors.divisionByZero();
        }
        return checked(() -> scaled(span, amount -> amount / divisor.doubleValue()));
    }

    /** Turns each 30 days into a month. */
    public static Interval justifyDays(Interval span) {
        if (span == null) {
            return null;
        }
        long days = (long) span.months() * DAYS_PER_MONTH + span.days();
        return checked(() ->
                new Interval(Math.toIntExact(days / DAYS_PER_MONTH), (int) (days % DAYS_PER_MONTH), span.micros()));
    }

    /** Turns each 24 hours into a day. */
    public static Interval justifyHours(Interval span) {
        if (span == null) {
            return null;
        }
        long days = span.days() + span.micros() / DAY;
        long micros = span.micros() % DAY;
        int borrowed = Long.signum(days) == -Long.signum(micros) ? Long.signum(days) : 0;
        return checked(() -> new Interval(span.months(), Math.toIntExact(days - borrowed), micros + borrowed * DAY));
    }

    /** In the server's order of floating-point steps, so that the last microsecond agrees. */
    private static Interval scaled(Interval span, DoubleUnaryOperator scaling) {
        double months = scaling.applyAsDouble(span.months());
        double days = scaling.applyAsDouble(span.days());
        double spilledDays = toSixPlaces((months - (long) months) * DAYS_PER_MONTH);
        double seconds = toSixPlaces((days - (long) days + spilledDays - (long) spilledDays) * SECONDS_PER_DAY);
        long carriedDays = (long) (seconds / SECONDS_PER_DAY);
        seconds -= carriedDays * SECONDS_PER_DAY;
        return new Interval(
                wholePart(months),
                Math.toIntExact(wholePart(days) + carriedDays + (long) spilledDays),
                Interval.wholeMicros(scaling.applyAsDouble(span.micros()) + seconds * SECOND));
    }

    private static int wholePart(double value) {
        if (value < Integer.MIN_VALUE) {
            throw new ArithmeticException("below the least int");
        }
        return Math.toIntExact((long) value);
    }

    private static double toSixPlaces(double value) {
        return Math.rint(value * SECOND) / SECOND;
    }

    private static Interval checked(Supplier<Interval> exact) {
        try {
            return exact.get();
        } catch (ArithmeticException overflow) {
            throw Errors.timeOutOfRange("interval");
        }
    }
}
