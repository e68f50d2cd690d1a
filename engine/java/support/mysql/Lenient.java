package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * What MySQL does with a bad value where it only warns: in the condition of an IF or a loop, and everywhere in a
 * routine that was created without strict mode.
 */
public final class Lenient {

    private Lenient() {}

    /** As a divisor, so that dividing by zero gives NULL. */
    public static <T extends Number> T nullIfZero(T divisor) {
        return divisor == null || divisor.doubleValue() == 0 ? null : divisor;
    }

    /** The whole number that a text starts with, or 0. */
    public static Long leadingInteger(String text) {
        return text == null ? null : clipLong(NumberText.whole(text).toDecimal(), Long.MIN_VALUE, Long.MAX_VALUE);
    }

    public static LocalDate strToDateOrNull(String text, String format) {
        return Dates.date(strToDateTimeOrNull(text, format));
    }

    public static LocalDateTime strToDateTimeOrNull(String text, String format) {
        return text == null ? null : new DateScanner(text).scan(format);
    }

    /** NULL beyond the year 9999. */
    public static <T extends Temporal> T plusOrNull(T date, Number amount, ChronoUnit unit) {
        return orNull(() -> Dates.plus(date, amount, unit));
    }

    public static <T extends Temporal> T minusOrNull(T date, Number amount, ChronoUnit unit) {
        return plusOrNull(date, Dates.opposite(amount), unit);
    }

    public static String plusOrNull(String date, Number amount, ChronoUnit unit) {
        return date == null
                ? null
                : orNull(() -> Dates.plusAsText(DateCasts.find(date).value(), amount, unit));
    }

    public static String minusOrNull(String date, Number amount, ChronoUnit unit) {
        return plusOrNull(date, Dates.opposite(amount), unit);
    }

    public static byte[] unhexOrNull(String digits) {
        return orNull(() -> Encodings.unhex(digits));
    }

    /** The nearest integer within these limits. */
    public static Integer clipInt(Object value, int min, int max) {
        return value == null ? null : clipLong(value, min, max).intValue();
    }

    public static Long clipLong(Object value, long min, long max) {
        if (value == null) {
            return null;
        }
        Object plain = Casts.numberOrText(value);
        Number number = plain instanceof String text ? NumberText.rounded(text).toDecimal() : (Number) plain;
        return Casts.whole(number)
                .max(BigDecimal.valueOf(min))
                .min(BigDecimal.valueOf(max))
                .longValue();
    }

    /** The nearest value that a DECIMAL(precision, scale) holds. */
    public static BigDecimal clipDecimal(Object value, int precision, int scale) {
        if (value == null) {
            return null;
        }
        Object plain = Casts.numberOrText(value);
        BigDecimal number =
                plain instanceof String text ? NumberText.fractional(text).toDecimal() : Casts.toDecimal(plain);
        BigDecimal max = BigDecimal.TEN.pow(precision).subtract(BigDecimal.ONE).movePointLeft(scale);
        return number.setScale(scale, RoundingMode.HALF_UP).max(max.negate()).min(max);
    }

    /** The nearest value that a FLOAT or DOUBLE with this precision and scale holds. */
    public static Double clipDouble(Object value, int precision, int scale) {
        if (value == null) {
            return null;
        }
        double max = Math.pow(10, precision - scale) - 1 / Math.pow(10, scale);
        double clipped = Math.max(-max, Math.min(Casts.leadingNumber(value), max));
        return Math.abs(clipped) == max ? clipped : Casts.toDouble(clipped, precision + 1, scale);
    }

    /** For an UNSIGNED decimal or floating-point type. */
    public static Object zeroIfNegative(Object value) {
        return value != null && Casts.leadingNumber(value) < 0 ? 0 : value;
    }

    public static String enumOrEmpty(Object value, String... labels) {
        return value == null ? null : Objects.requireNonNullElse(orNull(() -> TextCasts.toEnum(value, labels)), "");
    }

    private static <T> T orNull(Supplier<T> result) {
        try {
            return result.get();
        } catch (RoutineException onlyAWarning) {
            return null;
        }
    }
}
