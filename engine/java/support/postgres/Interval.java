package procport.support;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.StringJoiner;

/**
 * An interval. Months, days and time are kept apart, since neither a month nor a day has a fixed length. To
 * {@link #compareTo}, as to the server, a month equals 30 days. The factories give null for null.
 */
public record Interval(int months, int days, long micros) implements Comparable<Interval> {

    static final long SECOND = 1_000_000;
    static final long MINUTE = 60 * SECOND;
    static final long HOUR = 60 * MINUTE;
    static final long DAY = 24 * HOUR;
    static final int DAYS_PER_MONTH = 30;

    public static Interval ofYears(Integer years) {
        return of(years, 0, 0, 0, 0, 0, 0.0);
    }

    public static Interval ofMonths(Integer months) {
        return months == null ? null : new Interval(months, 0, 0);
    }

    public static Interval ofDays(Integer days) {
        return days == null ? null : new Interval(0, days, 0);
    }

    public static Interval ofHours(Integer hours) {
        return hours == null ? null : new Interval(0, 0, hours * HOUR);
    }

    public static Interval ofMinutes(Integer minutes) {
        return minutes == null ? null : new Interval(0, 0, minutes * MINUTE);
    }

    public static Interval ofSeconds(Integer seconds) {
        return seconds == null ? null : new Interval(0, 0, seconds * SECOND);
    }

    /** The server's make_interval. */
    public static Interval of(
            Integer years,
            Integer months,
            Integer weeks,
            Integer days,
            Integer hours,
            Integer minutes,
            Double seconds) {
        if (years == null || months == null || weeks == null || days == null) {
            return null;
        }
        if (hours == null || minutes == null || seconds == null) {
            return null;
        }
        try {
            return new Interval(
                    Math.addExact(Math.multiplyExact(years, 12), months),
                    Math.addExact(Math.multiplyExact(weeks, 7), days),
                    Math.addExact(hours * HOUR + minutes * MINUTE, wholeMicros(seconds * SECOND)));
        } catch (ArithmeticException overflow) {
            throw Errors.timeOutOfRange("interval");
        }
    }

    /** Reads such as {@code 1 year 2 mons 03:00:00}, {@code 90 minutes} and {@code P1DT2H}. */
    public static Interval parse(String text) {
        return text == null ? null : new IntervalParser(text).parse();
    }

    @Override
    public int compareTo(Interval other) {
        return length().compareTo(other.length());
    }

    /** As the server prints it: {@code 1 year 2 mons -3 days +04:05:06}. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ");
        int[] amounts = {months / 12, months % 12, days};
        String[] units = {"year", "mon", "day"};
        boolean afterNegative = false;
        for (int part = 0; part < amounts.length; part++) {
            int amount = amounts[part];
            if (amount != 0) {
                text.add((afterNegative && amount > 0 ? "+" : "") + amount + " " + units[part]
                        + (amount == 1 ? "" : "s"));
                afterNegative = amount < 0;
            }
        }
        if (micros != 0 || text.length() == 0) {
            text.add((micros < 0 ? "-" : afterNegative ? "+" : "") + clock(micros));
        }
        return text.toString();
    }

    /** Hours, minutes and seconds without a sign, and with a fraction only where there is one. */
    static String clock(long micros) {
        return String.format(
                        Locale.ROOT,
                        "%02d:%02d:%02d.%06d",
                        Math.abs(micros / HOUR),
                        Math.abs(micros / MINUTE % 60),
                        Math.abs(micros / SECOND % 60),
                        Math.abs(micros % SECOND))
                .replaceFirst("\\.?0{0,6}$", "");
    }

    /** Throws an ArithmeticException where the nearest whole number is not a long. */
    static long wholeMicros(double micros) {
        if (!Double.isFinite(micros)) {
            throw new ArithmeticException("not finite");
        }
        return new BigDecimal(Math.rint(micros)).longValueExact();
    }

    private BigInteger length() {
        return BigInteger.valueOf((long) months * DAYS_PER_MONTH + days)
                .multiply(BigInteger.valueOf(DAY))
                .add(BigInteger.valueOf(micros));
    }
}
